//! Runs the `git` program, for all that needs the network or the user's credentials.
