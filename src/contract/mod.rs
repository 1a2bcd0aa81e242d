//! Tests that hold the project to its word: generated files are fresh, the released surface is
//! whole, and the layers keep their rules. `UPDATE=1 cargo test contract` rewrites the files.

mod layers;
mod reference;
mod schemas;
mod surface;

use std::fs;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(file: &str) -> String {
    fs::read_to_string(root().join(file))
        .unwrap_or_default()
        .replace("\r\n", "\n")
}

#[track_caller]
fn assert_fresh(file: &str, expected: &str) {
    if std::env::var_os("UPDATE").is_some() {
        fs::create_dir_all(root().join(file).parent().unwrap()).unwrap();
        fs::write(root().join(file), expected).unwrap();
    }
    assert!(
        read(file) == expected,
        "{file} is stale: run `UPDATE=1 cargo test contract`"
    );
}

/// Each file of the product under `src`, by its path from there, without its tests or comments.
fn sources() -> Vec<(PathBuf, String)> {
    let source = root().join("src");
    let files = walkdir::WalkDir::new(&source)
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap);
    files
        .map(|entry| entry.path().strip_prefix(&source).unwrap().to_owned())
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .filter(|path| {
            !path.iter().any(|part| {
                ["contract", "testing.rs", "tests", "tests.rs"]
                    .iter()
                    .any(|test| part == *test)
            })
        })
        .map(|path| {
            let text = fs::read_to_string(source.join(&path))
                .unwrap()
                .replace("\r\n", "\n");
            let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let code = product
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"));
            (path, code.collect::<Vec<_>>().join("\n"))
        })
        .collect()
}
