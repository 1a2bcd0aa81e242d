//! A scratch repository with made-up transcripts, to run the main job on.
