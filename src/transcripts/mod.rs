//! Reads agents' transcripts into sessions.
