//! Writes the answers into the analysis, and leaves the rest of it as it was.

use serde_json::{Value, json};

use super::questions::{Questions, Target};
use super::store::Decisions;
use crate::points::{Answer, Verdict};

/// `document` has been checked, so its lists are there and hold objects.
pub fn decided(mut document: Value, questions: &Questions, decisions: &Decisions) -> Value {
    for (item, target) in questions.items.iter().zip(&questions.targets) {
        match (target, decisions.latest(item)) {
            (Target::Outlier(at), Some(answer)) => {
                document["outliers"][at]["decision"] = json!({
                    "choice": answer.choice,
                    "probabilities": answer.probabilities,
                    "state_sha": answer.state_sha,
                    "vendor": answer.vendor,
                });
            }
            (Target::Recommendation(at), Some(answer)) => {
                judge(&mut document["recommendations"][at], answer);
            }
            (Target::NewRecommendation(row), answer) => {
                let mut row = row.clone();
                if let Some(answer) = answer {
                    judge(&mut row, answer);
                }
                if let Some(rows) = document["recommendations"].as_array_mut() {
                    rows.push(row);
                }
            }
            (Target::Nothing, _) | (_, None) => {}
        }
    }
    document
}

fn judge(row: &mut Value, answer: &Answer) {
    row["p_yes"] = json!(answer.p_yes());
    row["verdict"] = json!(answer.p_yes().map(Verdict::of));
}
