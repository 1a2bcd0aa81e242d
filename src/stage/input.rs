//! An analyze stage's sessions and commits, as `run --in` records them.

use std::path::Path;

use serde::de::DeserializeOwned;

use super::files;
use crate::error::{Error, Result};
use crate::link::ImpactRow;
use crate::points::json;
use crate::usage::{Summary, Usd};

pub struct StageFiles {
    pub sessions: Vec<Summary>,
    pub impact: Vec<ImpactRow>,
}

/// Everything is checked here, before anything is recorded or paid for.
pub fn read(folder: &Path) -> Result<StageFiles> {
    let sessions = folder.join("sessions.jsonl");
    if !sessions.exists() {
        return Err(
            Error::new("input.missing", "there is no sessions.jsonl in this folder")
                .in_file(folder)
                .with_hint(
                    "name the folder that your analyze stage, or `git decide export`, wrote",
                ),
        );
    }
    Ok(StageFiles {
        sessions: rows(&sessions, check_session)?,
        impact: rows(&folder.join("impact.jsonl"), check_impact)?,
    })
}

fn rows<T: DeserializeOwned>(
    path: &Path,
    check: fn(&T) -> Result<(), &'static str>,
) -> Result<Vec<T>> {
    let invalid = |cause: &str| {
        Error::new("input.invalid", cause)
            .with_hint("each line is one JSON object in UTF-8; schemas/ describes its fields")
    };
    files::read_lines(path, |line| {
        let row = files::decode(&json::respell(line, without_empty_fraction))
            .map_err(|fault| invalid(&fault.cause))?;
        check(&row).map_err(invalid)?;
        Ok(row)
    })
}

/// Data frames write a count as `10.0`. An amount reads the same with or without its point.
fn without_empty_fraction(number: &[u8]) -> Option<&[u8]> {
    let (whole, fraction) = std::str::from_utf8(number).ok()?.split_once('.')?;
    let is_empty = !fraction.is_empty() && fraction.bytes().all(|digit| digit == b'0');
    is_empty.then_some(whole.as_bytes())
}

fn check_session(row: &Summary) -> Result<(), &'static str> {
    let cost = row.cost;
    let parts = [cost.input, cost.output, cost.cache_read, cost.cache_write];
    if row.session_id.is_empty() {
        Err("`session_id` is empty")
    } else if row.end < row.start {
        Err("`end` is before `start`")
    } else if (parts.iter().chain([&cost.total, &row.subagent_cost])).any(|usd| *usd < Usd::ZERO) {
        Err("a cost is negative")
    } else {
        Ok(())
    }
}

fn check_impact(row: &ImpactRow) -> Result<(), &'static str> {
    match row.link_p {
        Some(p) if !(0.0..=1.0).contains(&p) => Err("`link_p` is not between 0 and 1"),
        _ => Ok(()),
    }
}
