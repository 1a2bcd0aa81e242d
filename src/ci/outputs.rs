//! What a job leaves for the steps after it.

use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::github::Runner;
use crate::query::Report;
use crate::report::json;
use crate::review::PullReview;

const REPORT_FILE: &str = "git-decide-report.json";

pub fn write(runner: &Runner, report: &Report, review: Option<&PullReview>) -> Result<()> {
    let open_questions = review.map_or(0, |review| review.questions.len());
    let assessment = review.and_then(|review| review.assessment.as_ref());
    let document = serde_json::to_value(json::document(report).with_guardrail(assessment))
        .map_err(|cause| Error::new("io.output", cause))?;
    let cost = report.has_cost().then(|| report.usd().to_string());
    let cost = cost.map(|shown| shown.replace(['<', '$', ','], ""));
    let mut outputs = vec![
        ("cost", cost.unwrap_or_default()),
        ("verdicts", verdicts(&document).to_string()),
        ("open-questions", open_questions.to_string()),
    ];
    if let Some(folder) = runner.temporary_folder() {
        let path = folder.join(REPORT_FILE);
        std::fs::write(&path, format!("{document:#}\n"))
            .map_err(|cause| Error::writing(&path, cause))?;
        outputs.push(("report", path.to_string_lossy().into_owned()));
    }
    runner.set_outputs(&outputs)
}

/// Where advice is weighed for several agents, the first verdict is the strongest.
fn verdicts(document: &Value) -> Value {
    let mut verdicts = Map::new();
    for advice in document["recommendations"].as_array().into_iter().flatten() {
        let id = advice["id"].as_str().unwrap_or_default();
        verdicts
            .entry(id)
            .or_insert_with(|| advice["verdict"].clone());
    }
    verdicts.into()
}
