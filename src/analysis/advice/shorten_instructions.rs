//! An instruction file is in every request, so what it has grown by is paid for again and again.

use super::recommendation::{Finding, How, Recommendation, Replay};
use crate::analysis::{Saving, Snapshot};
use crate::usage::{SourceKind, Usd};

/// Makers advise about 200 lines. A file is never asked to shrink below the first of these, and
/// counts as too long from the second even if it has not grown.
const SHORT_TOKENS: u64 = 1000;
const LONG_TOKENS: u64 = 4000;
/// A smaller change is within the error of a size that is worked out from characters.
const GROWN: f64 = 1.3;
/// How much of the excess might go.
const LEAST: f64 = 0.5;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-shorten-instructions",
    title: "Shorten the instructions",
    trade: "In return, the agent has to look up what was moved out.",
    action: How::Anywhere("Move what few tasks need out of the instruction file, into skills."),
    ceiling: false,
    replay: Replay::Finding(find),
    from_totals: None,
    follow_up: None,
};

fn find(sessions: &[&Snapshot]) -> Option<Finding> {
    let files = sessions.first()?.session.agent.profile().instruction_files;
    let findings = files.iter().filter_map(|file| excess(sessions, file));
    findings.max_by_key(|finding| finding.savings.iter().map(|it| it.high).sum::<Usd>())
}

fn excess(sessions: &[&Snapshot], file: &str) -> Option<Finding> {
    let id = SourceKind::Instructions.named(file);
    let size = |session: &Snapshot| {
        let used = session.sources.iter().find(|used| used.id == id)?;
        used.tokens.checked_div(used.uses)
    };
    let sizes = Vec::from_iter(sessions.iter().filter_map(|it| Some((it.day(), size(it)?))));
    let &(_, then) = sizes.first()?;
    let &(_, now) = sizes.last()?;
    let aim = then.clamp(SHORT_TOKENS, LONG_TOKENS);
    let has_grown = |tokens: u64, from: u64| tokens as f64 > from as f64 * GROWN;
    if !has_grown(now, aim) {
        return None;
    }
    let thousands = |tokens: u64| format!("{:.1}k", tokens as f64 / 1000.0);
    let grown = sizes.iter().find(|(_, tokens)| has_grown(*tokens, then));
    let history = match grown.filter(|_| has_grown(now, then)) {
        Some((day, _)) => format!(", and grew from {} around {day}", thousands(then)),
        None => String::new(),
    };
    let saving = |session: &&Snapshot| {
        let excess = size(session).map_or(0.0, |tokens| 1.0 - aim as f64 / tokens.max(aim) as f64);
        Saving::between(session.usd_of(&id), LEAST * excess, excess)
    };
    Some(Finding {
        action: format!(
            "`{file}` puts {} tokens in every request{history}. Bring it towards {}, by moving \
             what few tasks need into skills.",
            thousands(now),
            thousands(aim)
        ),
        savings: sessions.iter().map(saving).collect(),
    })
}
