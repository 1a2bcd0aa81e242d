//! The part of an explanation that says what the money bought.

use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::{Moment, Work};
use crate::query::SourceCost;
use crate::report::screen::{Row, Screen};
use crate::report::sources;
use crate::usage::Usd;

const KIND_ROWS: usize = 5;
const MOMENT_ROWS: usize = 4;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Bill {
    /// Dearest first. They add up to `usd`.
    sources: Vec<SourceRow>,
    /// For a session whose transcript this machine has read: its main thread's largest jumps in
    /// context, cold caches and compactions.
    moments: Vec<Moment>,
    #[serde(skip)]
    work: Work,
    #[serde(skip)]
    unusual: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "ExplainedSource")]
struct SourceRow {
    kind: &'static str,
    name: String,
    usd: Usd,
    /// Reads, runs or calls, in the whole of the sessions.
    uses: u64,
    /// What those added to the context.
    tokens: u64,
}

impl Bill {
    pub fn new(work: &Work, rows: &[SourceCost], usual: &Work, moments: Vec<Moment>) -> Self {
        let row = |cost: &SourceCost| SourceRow {
            kind: cost.id.kind.id(),
            name: cost.id.to_string(),
            usd: cost.usd,
            uses: cost.uses,
            tokens: cost.tokens,
        };
        Self {
            sources: rows.iter().map(row).collect(),
            moments,
            work: work.clone(),
            unusual: sources::larger_than_usual(work, usual),
        }
    }

    pub fn show(&self, screen: &mut Screen) {
        screen.section("Where it went", sources::screen_rows(&self.work, KIND_ROWS));
        if let Some(unusual) = &self.unusual {
            screen.paragraph(anstyle::Style::new(), &format!("{unusual}."));
        }
        let row = |moment: &Moment| {
            let cost = (moment.usd > Usd::ZERO).then(|| moment.usd.to_string());
            Row::new(cost.unwrap_or_default(), sources::moment(moment))
        };
        let moments = sources::chief_moments(&self.moments, MOMENT_ROWS);
        screen.section("Moments that mattered (UTC)", moments.into_iter().map(row));
    }
}
