//! `analysis.json`: the parts that questions are made from, and the whole, to be written back.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Number, Value};

use super::{files, shape};
use crate::error::Result;

pub struct Analysis {
    /// With its key order and number types.
    pub document: Value,
    pub parts: Parts,
}

#[derive(Debug, Deserialize)]
#[serde(expecting = "an analysis")]
pub struct Parts {
    pub period: Period,
    pub metrics: Vec<Metric>,
    pub outliers: Vec<Outlier>,
    pub recommendations: Vec<Recommendation>,
}

#[derive(Debug, Deserialize)]
pub struct Period {
    pub days: Number,
}

#[derive(Debug, Deserialize)]
pub struct Metric {
    pub id: String,
    pub definition: String,
}

#[derive(Debug, Deserialize)]
pub struct Outlier {
    pub metric: String,
    pub group: Option<String>,
    pub session_id: Option<String>,
    pub value: Number,
    pub baseline: Number,
    pub score: Number,
    pub n: Number,
}

#[derive(Debug, Deserialize)]
pub struct Recommendation {
    pub id: String,
    pub candidate: String,
    pub harness: Option<String>,
    pub evidence: Vec<Evidence>,
}

#[derive(Debug, Deserialize)]
pub struct Evidence {
    pub metric: String,
    pub value: Value,
}

impl Analysis {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path).map_err(|error| {
            error.with_hint("run the analyze stage first, or name its folder with --in")
        })?;
        let parts = files::parse(&bytes, path)?;
        let document = files::parse(&bytes, path)?;
        shape::ANALYSIS
            .check(&document)
            .map_err(|fault| files::invalid(fault).in_file(path))?;
        Ok(Self { document, parts })
    }
}
