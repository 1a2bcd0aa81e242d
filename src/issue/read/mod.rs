//! What an issue says: its structure, its options, and what it recommends. Nothing here does I/O.

mod candidate;
mod document;
mod front_matter;
mod label;
mod options;
mod patterns;
mod provisional;
mod recommendation;

pub use candidate::Candidate;
pub use document::{Document, Section};
pub use front_matter::{FLAG, FrontMatter, Slot};
pub use label::Label;
pub use options::{Doubt, Reading};
pub use provisional::{OpenQuestions, Provisional};
pub use recommendation::Recommendation;

/// A regular expression that is compiled when first used.
macro_rules! pattern {
    ($source:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new($source).expect("the pattern is a valid literal")
        });
        &*COMPILED
    }};
}
pub(super) use pattern;
