//! What the repository says about each option: what it can reuse, who uses that, what tests it,
//! and what is missing.
//!
//! The counts inform a person or a vendor. They predict the recorded choice no better than chance,
//! so nothing is decided on them unless the caller asks for it.

mod names;
mod scores;
mod search;
mod tally;

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

pub use self::scores::{DIMENSIONS, Scores};
use super::read::{Candidate, Document};
use crate::error::Result;
use crate::git::Repo;
use crate::text;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Evidence {
    /// The names in the option's code spans that the repository has.
    pub existing: Vec<Existing>,
    /// The names that the repository lacks.
    pub missing: Vec<String>,
    pub scores: Scores,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Existing {
    pub name: String,
    /// The file of a path. For an identifier, its definition, or else its first use.
    pub at: Place,
    /// The other lines, outside tests, that hold the identifier.
    pub uses: Sightings,
    /// The lines of tests that hold it.
    pub tests: Sightings,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
pub struct Sightings {
    pub count: usize,
    /// The first few, in the order of paths.
    pub first: Vec<Place>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Place {
    /// From the top of the work tree.
    pub file: String,
    /// From 1. `null` when the whole file is meant.
    pub line: Option<usize>,
}

impl Existing {
    /// "2 other uses, 1 in tests".
    pub fn counts(&self) -> String {
        format!(
            "{}, {} in tests",
            text::count(self.uses.count, "other use"),
            self.tests.count
        )
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// The evidence for each of `options`, from one pass over the tracked files. With no repository
/// nothing is known to exist or to be missing.
pub fn gather(
    document: &Document,
    options: &[Candidate],
    repo: Option<&Repo>,
    issues_folder: &Path,
) -> Result<Vec<Evidence>> {
    let issues_folder = issues_folder.strip_prefix(".").unwrap_or(issues_folder);
    let spans = || options.iter().map(|option| document.span(&option.lines));
    let named: Vec<_> = spans()
        .map(|span| names::in_code(document.code_in(span)))
        .collect();
    let wanted: BTreeSet<_> = named.iter().flatten().copied().collect();
    let found = repo
        .map(|repo| search::find(repo, &wanted, issues_folder))
        .transpose()?;

    let evidence = named.iter().zip(spans()).map(|(names, span)| {
        let mut existing = Vec::new();
        let mut missing = Vec::new();
        for name in names {
            match found.as_ref().map(|found| found.get(name)) {
                Some(Some(found)) => existing.push(found.clone()),
                Some(None) => missing.push(name.text().to_owned()),
                None => {}
            }
        }
        let scores = Scores::count(&existing, missing.len(), &document.prose(span));
        Evidence {
            existing,
            missing,
            scores,
        }
    });
    Ok(evidence.collect())
}
