//! A cost beside the usual one, and the causes of the gap.

use super::figures::{fold, probability, times};
use crate::analysis::{self, Cause, Work};
use crate::points::UNSURE;
use crate::query::{Basis, Comparison, ExplainedOutlier, Report};
use crate::text::count;
use crate::usage::Usd;

const MOSTLY_UNKNOWN: &str = "Too much of its cost is unknown to compare it with the usual.";

/// "2.6× the usual PR".
pub fn multiple(usd: Usd, comparison: &Comparison) -> String {
    let usual = usual_title(comparison.basis);
    format!("{} {usual}", times(usd, comparison.usual))
}

pub fn usual_title(basis: Basis) -> String {
    match basis {
        Basis::MergedPulls => "the usual PR".into(),
        Basis::Branches => "the usual branch".into(),
        Basis::Commits => "the usual commit".into(),
        Basis::Sessions(0 | 1) => "the usual session".into(),
        Basis::Sessions(sessions) => format!("the usual for {sessions} sessions"),
    }
}

/// "2.6× the usual $3.10: more prompts (+$4.10)". Views differ in what is usual, so it is named.
pub fn beside_usual(usd: Usd, comparison: &Comparison) -> String {
    let usual = comparison.usual;
    let times = format!("{} the usual {usual}", times(usd, usual));
    match comparison.netted(usd).first() {
        Some((cause, part)) => format!("{times}: {} ({part:+})", cause.title().to_lowercase()),
        None => times,
    }
}

/// What "the usual" is for a range, or why there is none.
pub fn range_basis(report: &Report) -> String {
    match report.is_mostly_unlinked() {
        true => MOSTLY_UNKNOWN.into(),
        false => usual_basis(report.comparison(), &report.work),
    }
}

/// The same for any work.
pub fn usual_basis(comparison: Option<&Comparison>, work: &Work) -> String {
    let Some(Comparison { basis, peers, .. }) = comparison else {
        return match work.is_priced() {
            true => "The ledger has too little history to say what is usual.".into(),
            false => MOSTLY_UNKNOWN.into(),
        };
    };
    match basis {
        Basis::MergedPulls => format!("The usual is learnt from {}.", count(*peers, "merged PR")),
        Basis::Branches => format!("The usual is learnt from {peers} recent branches."),
        Basis::Commits => format!("The usual is learnt from {peers} recent commits."),
        Basis::Sessions(_) => format!("The usual is learnt from {peers} other sessions."),
    }
}

/// A table's title and rows for the gap to the usual. The rows add up to the gap, to the cent.
pub fn gap(usd: Usd, comparison: &Comparison, rows: usize) -> (String, Vec<(&'static str, Usd)>) {
    let (side, causes) = match usd > comparison.usual {
        true => ("Above", comparison.netted(usd)),
        false => ("Below", comparison.causes.clone()),
    };
    let causes = cause_rows(&causes, rows);
    (format!("{side} the usual {}", comparison.usual), causes)
}

/// The largest causes in the order given, and the rest as one row.
pub fn cause_rows(causes: &[(Cause, Usd)], rows: usize) -> Vec<(&'static str, Usd)> {
    let titled = |&(cause, usd): &(Cause, Usd)| (cause.title_for(usd), usd);
    let in_order: Vec<_> = causes.iter().map(titled).collect();
    let mut by_size = in_order.clone();
    by_size.sort_by_key(|(_, usd)| -usd.abs());
    let mut causes = fold(by_size, rows, "Other causes");
    let position = |title| in_order.iter().position(|row| row.0 == title);
    causes.sort_by_key(|row| position(row.0).unwrap_or(usize::MAX));
    causes
}

/// "9.3× the usual: the agent went round and round (0.91)".
pub fn outlier(ExplainedOutlier { outlier, answer }: &ExplainedOutlier) -> String {
    let cause = match answer {
        None => "cause not asked yet".into(),
        Some(answer) if answer.choice == UNSURE => "unsure of the cause".into(),
        Some(answer) => {
            let p = answer
                .probabilities
                .get(&answer.choice)
                .copied()
                .unwrap_or_default();
            let title = analysis::outlier_title(&answer.choice).to_lowercase();
            format!("{title} ({})", probability(p))
        }
    };
    format!("{} the usual: {cause}", times(outlier.usd, outlier.usual))
}
