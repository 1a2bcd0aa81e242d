//! The sentences that every format shares. They are plain text: each renderer escapes them.

use jiff::civil::Date;

use super::gaps;
use crate::analysis::{self, AdviceState, Cause, Saving, WINDOW_DAYS, Work};
use crate::ledger::AdviceChoice;
use crate::link::MatchedBy;
use crate::points::{UNSURE, Verdict};
use crate::query::{Basis, Comparison, ExplainedOutlier, Fate, Recommendation, Report};
use crate::text::count;
use crate::usage::Usd;

pub const ADVICE_CAVEAT: &str =
    "Savings overlap, so do not add them. The effect on the work's quality is not measured.";
const MOSTLY_UNKNOWN: &str = "Too much of its cost is unknown to compare it with the usual.";

/// The news, in one line.
pub fn headline(report: &Report) -> String {
    let cost = match (report.has_cost(), gaps::estimate(report)) {
        (false, None) => return "Agent cost: unknown".into(),
        (false, Some(estimate)) => return format!("Agent cost: {estimate}"),
        (true, None) => format!("Agent cost: {}", report.usd()),
        (true, Some(estimate)) => format!("Agent cost: {}, plus {estimate}", report.usd()),
    };
    let comparison = report.comparison();
    match (comparison, &report.range, report.days) {
        (Some(comparison), ..) => format!("{cost}, {}", multiple(report.usd(), comparison)),
        (None, None, Some((first, last))) => format!("{cost}, {}", days(first, last)),
        _ => cost,
    }
}

/// What the headline rests on.
pub fn basis(report: &Report) -> String {
    let sessions = count(report.session_count(), "session");
    let behind = match &report.range {
        Some(range) if range.commits == 0 => {
            return "There are no commits here, or only merges.".into();
        }
        Some(_) if report.sessions.is_empty() && report.is_dated => {
            return "No session behind these commits is recorded for these days.".into();
        }
        Some(range) if report.sessions.is_empty() => {
            return format!(
                "No recorded session is behind the {} here.",
                count(range.commits, "commit")
            );
        }
        None if report.session_count() == 0 => {
            return "No session is recorded for these days.".into();
        }
        Some(range) => format!(
            "{} of {}",
            report.commits.len(),
            count(range.commits, "commit")
        ),
        None => count(report.commit_count(), "commit"),
    };
    if report.work.requests == 0 {
        return format!("{sessions} behind {behind}, with no requests.");
    }
    if !report.has_cost() {
        return format!("{sessions} behind {behind}, all on models with no price.");
    }
    format!("{sessions} behind {behind}. List prices; at least this much.")
}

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

pub fn times(usd: Usd, usual: Usd) -> String {
    match usd.dollars() / usual.dollars().max(0.01) {
        ratio if ratio < 0.05 => "under 0.1×".into(),
        ratio if ratio < 9.95 => format!("{ratio:.1}×"),
        ratio => format!("{ratio:.0}×"),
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

/// What became of the work. The parts add up to the total.
pub fn fates(report: &Report) -> [(&'static str, Usd); 5] {
    let abandoned = report.abandoned_usd();
    [
        ("shipped", report.usd_of(Fate::Shipped)),
        ("open", report.usd_of(Fate::Unmerged) - abandoned),
        ("abandoned", abandoned),
        ("reverted", report.usd_of(Fate::Reverted)),
        ("unattributed", report.unattributed),
    ]
}

/// Where the money went, largest first. The rows add up to the total, to the cent.
pub fn spending(work: &Work, rows: usize) -> Vec<(&'static str, Usd)> {
    let mut parts = work.spending();
    parts.sort_by_key(|(_, usd)| -*usd);
    fold(parts, rows, "Everything else")
}

/// At most `rows` rows, rounded together: the first ones, and the rest as one.
pub fn fold<T>(mut parts: Vec<(T, Usd)>, rows: usize, rest: T) -> Vec<(T, Usd)> {
    let rounded = Usd::round_together(&parts.iter().map(|(_, usd)| *usd).collect::<Vec<_>>());
    parts
        .iter_mut()
        .zip(rounded)
        .for_each(|(part, usd)| part.1 = usd);
    parts.retain(|(_, usd)| !usd.is_zero());
    if parts.len() > rows {
        let tail = parts.split_off(rows - 1);
        parts.push((rest, tail.into_iter().map(|(_, usd)| usd).sum()));
    }
    parts
}

/// A cost, or "unpriced" where nothing of it is known.
pub fn cost(work: &Work, shown: Usd) -> String {
    match (work.usd().is_zero(), shown.is_zero()) {
        (true, _) if work.unpriced_requests > 0 => "unpriced".into(),
        (false, true) => "<$0.01".into(),
        _ => shown.to_string(),
    }
}

/// For a report whose advice is all to be skipped. That rests on other days than it may cover.
pub fn no_advice(report: &Report) -> Option<String> {
    if report.work.is_mostly_unpriced() {
        return Some("Too much of this work is unpriced to tell what would save money.".into());
    }
    let last = report.recommendations.first()?.advice.day;
    let any_taken = report
        .recommendations
        .iter()
        .any(Recommendation::is_settled);
    let open = if any_taken { "other " } else { "" };
    Some(format!(
        "No {open}advice would have saved the team enough to matter in the {WINDOW_DAYS} days to {last}."
    ))
}

/// "$5-8", "up to $12" or "none".
pub fn saving(Saving { low, high }: Saving, ceiling: bool) -> String {
    let figure = |usd: Usd| match usd.dollars().abs() {
        dollars if high.dollars() >= 5.0 || dollars == 0.0 => format!("{dollars:.0}"),
        dollars => format!("{dollars:.2}"),
    };
    let from = figure(low);
    let to = figure(high);
    if high < Usd::from_cents(1) {
        "none".into()
    } else if ceiling {
        format!("up to ${to}")
    } else if low < Usd::ZERO && from.contains(|digit| ('1'..='9').contains(&digit)) {
        format!("-${from} to ${to}")
    } else if from == to {
        format!("${to}")
    } else {
        format!("${from}-{to}")
    }
}

pub fn saving_here(one: &Recommendation) -> String {
    one.saving_here
        .map_or("n/a".into(), |here| saving(here, one.advice.ceiling))
}

/// "suggest (0.93)", or what a person made of it.
pub fn verdict(recommendation: &Recommendation) -> String {
    if recommendation.made.is_some() {
        let state = recommendation.progress.as_ref().map(|it| it.state);
        return state_of_setting(state.unwrap_or(AdviceState::Set)).into();
    }
    if let Some(ruling) = recommendation
        .ruling
        .as_ref()
        .filter(|_| recommendation.is_settled())
    {
        return match ruling.choice {
            AdviceChoice::Adopted => "adopted".into(),
            AdviceChoice::Dismissed => "dismissed".into(),
            AdviceChoice::Later => "put off".into(),
        };
    }
    match recommendation.p_yes().map(|p| (Verdict::of(p), p)) {
        Some((Verdict::Suggest, p)) => format!("suggest ({})", probability(p)),
        Some((Verdict::Unsure, p)) => format!("unsure ({})", probability(p)),
        Some((Verdict::Skip, p)) => format!("skip ({})", probability(p)),
        None => "not asked".into(),
    }
}

fn state_of_setting(state: AdviceState) -> &'static str {
    match state {
        AdviceState::Open => "open",
        AdviceState::Set => "set",
        AdviceState::InForce => "in force",
        AdviceState::NotInForce => "not in force",
    }
}

/// Two decimals, and never a certainty that only rounding gave.
pub fn probability(p: f64) -> String {
    format!("{:.2}", if p < 1.0 { p.min(0.99) } else { p })
}

/// The advice's title, with its agent where the report covers several.
pub fn advice_title(report: &Report, recommendation: &Recommendation) -> String {
    let advice = &recommendation.advice;
    let title = capitalise(advice.title);
    if report
        .recommendations
        .iter()
        .all(|other| other.advice.agent == advice.agent)
    {
        return title;
    }
    format!("{title} ({})", advice.agent.title())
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

pub fn matched_by(by: MatchedBy) -> &'static str {
    match by {
        MatchedBy::Id => "its id",
        MatchedBy::Rewrite => "a recorded rewrite or squash",
        MatchedBy::PatchId => "its patch id",
        MatchedBy::AuthorKey => "its author and author time",
    }
}

/// What a reader must know before trusting the total. `code spans` mark commands.
pub fn warnings(report: &Report) -> Vec<String> {
    let caveats = &report.caveats;
    let mut warnings = Vec::new();
    if let Some(range) = &report.range {
        warnings.extend(range.note.clone());
        let unrecorded = range
            .unrecorded
            .len()
            .saturating_sub(caveats.unread_agents.values().sum());
        if unrecorded > 0 {
            warnings.push(format!(
                "{} with an agent's trailer but no recorded session: cost unknown. Whoever made \
                 them can add it with `git decide init`.",
                count(unrecorded, "commit")
            ));
        }
        if !range.ambiguous.is_empty() {
            warnings.push(format!(
                "{} matched more than one recorded change: ambiguous, so not linked.",
                count(range.ambiguous.len(), "commit")
            ));
        }
    }
    warnings.extend(gaps::unpriced(report));
    warnings.extend(gaps::unread(report));
    if !caveats.skipped.is_empty() {
        warnings.push(format!("Totals are partial: {}.", caveats.skipped));
    }
    if caveats.coarse_sessions > 0 {
        warnings.push(format!(
            "Verdicts are coarser for {} from an analyze stage, whose files have no single \
             requests.",
            count(caveats.coarse_sessions, "session")
        ));
    }
    warnings
}

/// The small print.
pub fn footnotes(report: &Report) -> Vec<String> {
    let mut notes = Vec::new();
    if report.work.unrecorded_output >= Usd::from_cents(1) {
        notes.push(format!(
            "The total is a floor: output that the agent did not record would add about {}.",
            report.work.unrecorded_output
        ));
    }
    if report.caveats.retracted > 0 {
        notes.push(format!(
            "Retracted and left out: {}.",
            count(report.caveats.retracted, "session")
        ));
    }
    notes
}

/// "2026-01-05 to 2026-02-12".
pub fn days(first: Date, last: Date) -> String {
    if first == last {
        format!("on {first}")
    } else {
        format!("{first} to {last}")
    }
}

/// Enough of a commit's id to name it.
pub fn short_sha(sha: &str) -> &str {
    sha.get(..7).unwrap_or(sha)
}

/// Enough of a session's id to name it to `explain`. Ids that start with a time, as
/// version 7 UUIDs do, differ at the end.
pub fn short_session(id: &str) -> &str {
    let short = match id.len() {
        ..=20 => None,
        36 if id.as_bytes()[14] != b'7' => id.get(..8),
        length => id.get(length - 12..),
    };
    short.unwrap_or(id)
}

pub fn percent(part: Usd, whole: Usd) -> String {
    format!(
        "{:.0}%",
        100.0 * part.dollars() / whole.dollars().max(f64::MIN_POSITIVE)
    )
}

/// Each part's share of their sum, in whole percent that add up to 100.
pub fn percents(parts: &[Usd]) -> Vec<i64> {
    let whole = parts
        .iter()
        .copied()
        .sum::<Usd>()
        .dollars()
        .max(f64::MIN_POSITIVE);
    let of_a_dollar = parts
        .iter()
        .map(|it| Usd::from_dollars(it.dollars() / whole));
    let cents = Usd::round_together(&Vec::from_iter(of_a_dollar)).into_iter();
    cents
        .map(|it| (it.dollars() * 100.0).round() as i64)
        .collect()
}

/// The work beside a range that its total leaves out.
pub fn related(report: &Report) -> Option<String> {
    let related = report.range.as_ref()?.related;
    (related >= Usd::from_cents(1))
        .then(|| format!("Sessions on this branch that made no commit cost another {related}."))
}

pub fn capitalise(text: &str) -> String {
    let mut characters = text.chars();
    characters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(characters)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn savings_read_as_ranges() {
        let shown = |low, high, ceiling| {
            saving(
                Saving {
                    low: Usd::from_dollars(low),
                    high: Usd::from_dollars(high),
                },
                ceiling,
            )
        };
        assert_eq!(shown(5.2, 8.4, false), "$5-8");
        assert_eq!(shown(0.1, 0.9, false), "$0.10-0.90");
        assert_eq!(shown(-4.0, 27.0, false), "-$4 to $27");
        assert_eq!(shown(-0.2, 27.0, false), "$0-27");
        assert_eq!(shown(0.0, 123.0, true), "up to $123");
        assert_eq!(shown(33.0, 33.0, false), "$33");
        assert_eq!(shown(-25.0, -25.0, false), "none");
    }

    #[test]
    fn folded_rows_keep_their_sum() {
        let parts = ["a", "b", "c", "d"].map(|name| (name, Usd::from_dollars(1.004)));
        let rows = fold(parts.into(), 3, "rest");
        assert_eq!(
            rows.iter().map(|row| row.0).collect::<Vec<_>>(),
            ["a", "b", "rest"]
        );
        assert_eq!(
            rows.iter().map(|row| row.1).sum::<Usd>(),
            Usd::from_cents(402)
        );
    }
}
