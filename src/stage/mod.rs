//! The decide stage, on files.
