//! The page's advice: each saving as a bar from its low figure to its high one.

use super::chart::{self, Part};
use super::layout::{folded, note_line, row, rows, section};
use super::markup::{Html, element, prose, text};
use crate::analysis::WINDOW_DAYS;
use crate::points::Verdict;
use crate::query::{Recommendation, Report};
use crate::report::words;
use crate::usage::Usd;

pub fn advice(report: &Report) -> Html {
    let is_shown =
        |one: &&Recommendation| one.verdict() != Some(Verdict::Skip) || one.effect.is_some();
    let (shown, skipped): (Vec<_>, Vec<_>) = report.recommendations.iter().partition(is_shown);
    if report.recommendations.is_empty() {
        return Html::default();
    }
    let most = shown
        .iter()
        .map(|one| one.advice.saving.high)
        .max()
        .unwrap_or_default();
    let note = match shown.is_empty() {
        true => words::no_advice(report).unwrap_or_default(),
        false => format!(
            "What the team would have saved in {WINDOW_DAYS} days. {}",
            words::ADVICE_CAVEAT
        ),
    };
    let skipped_row = |one: &Recommendation| {
        let saving = words::saving(one.advice.saving, one.advice.ceiling);
        row(
            text(words::advice_title(report, one)),
            saving,
            note_line(words::verdict(one)),
        )
    };
    section(
        "What to change",
        [
            note_line(note),
            rows(
                shown
                    .into_iter()
                    .map(|one| recommendation(report, one, most)),
            ),
            folded("Advice to skip", rows(skipped.into_iter().map(skipped_row))),
        ]
        .into(),
    )
}

fn recommendation(report: &Report, one: &Recommendation, most: Usd) -> Html {
    let advice = &one.advice;
    let (badge, colours) = match one.verdict() {
        Some(Verdict::Suggest) => ("span.badge.suggest", ["green", "pale-green"]),
        _ => ("span.badge", ["grey", "pale-grey"]),
    };
    let sure = advice.saving.low.max(Usd::ZERO);
    let parts = [
        Part {
            name: "At least",
            colour: colours[0],
            usd: sure,
        },
        Part {
            name: "perhaps another",
            colour: colours[1],
            usd: advice.saving.high - sure,
        },
    ];
    let here = report
        .range
        .as_ref()
        .map(|_| format!("On these commits: {}.", words::saving_here(one)));
    let effect = one.effect.as_ref().map(ToString::to_string);
    let title = [
        element("b", text(words::advice_title(report, one))),
        text(" "),
        element(badge, text(words::verdict(one))),
    ];
    row(
        title.into(),
        words::saving(advice.saving, advice.ceiling),
        [
            chart::bar(&parts, most),
            element("p", prose(&advice.action)),
            here.into_iter().chain(effect).map(note_line).collect(),
        ]
        .into(),
    )
}
