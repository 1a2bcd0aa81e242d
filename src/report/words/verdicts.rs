//! A recommendation's title, verdict and saving.

use super::figures::{capitalise, probability};
use crate::analysis::{AdviceState, Saving, WINDOW_DAYS};
use crate::ledger::AdviceChoice;
use crate::points::Verdict;
use crate::query::{Recommendation, Report};
use crate::usage::Usd;

pub const ADVICE_CAVEAT: &str =
    "Savings overlap, so do not add them. The effect on the work's quality is not measured.";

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
}
