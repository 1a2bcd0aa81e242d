//! What the fuzz targets share.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// The scratch home that `run` made. Without one a target would read the real home's transcripts.
pub fn scratch() -> &'static Path {
    static HOME: LazyLock<PathBuf> = LazyLock::new(|| {
        let home = std::env::home_dir().filter(|home| home.join(".fuzzing").exists());
        home.expect("start the targets with tests/fuzz/run")
    });
    &HOME
}
