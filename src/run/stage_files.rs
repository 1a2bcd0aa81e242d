//! Reads the files that a team's own analyze stage wrote.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::link::ImpactRow;
use crate::text;
use crate::usage::{Summary, Usd};

pub struct StageFiles {
    pub sessions: Vec<Summary>,
    pub impact: Vec<ImpactRow>,
}

/// Everything is checked here, before anything is recorded or paid for.
pub fn read(folder: &Path) -> Result<StageFiles> {
    let sessions = rows(&folder.join("sessions.jsonl"), check_session)?.ok_or_else(|| {
        Error::new("input.missing", "there is no sessions.jsonl in this folder")
            .in_file(folder)
            .with_hint("name the folder that your analyze stage, or `git decide export`, wrote")
    })?;
    let impact = rows(&folder.join("impact.jsonl"), check_impact)?.unwrap_or_default();
    Ok(StageFiles { sessions, impact })
}

/// `None` if there is no such file.
fn rows<T: DeserializeOwned>(
    path: &Path,
    check: fn(&T) -> Result<(), &'static str>,
) -> Result<Option<Vec<T>>> {
    let file = match File::open(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened.map_err(|cause| Error::reading(path, cause))?,
    };
    let mut rows = Vec::new();
    for (index, line) in BufReader::new(file).lines().enumerate() {
        let invalid = |cause: &dyn std::fmt::Display| {
            Error::new("input.invalid", cause)
                .at_line(path, index + 1)
                .with_hint("each line is one JSON object in UTF-8; schemas/ describes its fields")
        };
        let line = line.map_err(|cause| invalid(&cause))?;
        let line = text::strip_bom(&line).trim();
        if !line.is_empty() {
            let row = serde_json::from_str(line).map_err(|cause| invalid(&cause))?;
            check(&row).map_err(|cause| invalid(&cause))?;
            rows.push(row);
        }
    }
    Ok(Some(rows))
}

fn check_session(row: &Summary) -> Result<(), &'static str> {
    let cost = row.cost;
    match () {
        () if row.session_id.is_empty() => Err("`session_id` is empty"),
        () if row.end < row.start => Err("`end` is before `start`"),
        () if [
            cost.input,
            cost.output,
            cost.cache_read,
            cost.cache_write,
            cost.total,
            row.subagent_cost,
        ]
        .iter()
        .any(|usd| *usd < Usd::ZERO) =>
        {
            Err("a cost is negative")
        }
        () => Ok(()),
    }
}

fn check_impact(row: &ImpactRow) -> Result<(), &'static str> {
    match row.link_p {
        Some(p) if !(0.0..=1.0).contains(&p) => Err("`link_p` is not between 0 and 1"),
        _ => Ok(()),
    }
}
