//! The page's advice: each saving as a bar from its low figure to its high one.

use maud::{Markup, html};

use super::chart::{self, Part};
use super::layout::{folded, prose, row, rows, section};
use crate::analysis::WINDOW_DAYS;
use crate::points::Verdict;
use crate::query::{Recommendation, Report};
use crate::report::words;
use crate::usage::Usd;

pub fn advice(report: &Report) -> Markup {
    let is_shown =
        |one: &&Recommendation| one.verdict() != Some(Verdict::Skip) || one.effect.is_some();
    let (shown, skipped): (Vec<_>, Vec<_>) = report.recommendations.iter().partition(is_shown);
    if report.recommendations.is_empty() {
        return html! {};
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
        let verdict = html! { p.faint { (words::verdict(one)) } };
        row(words::advice_title(report, one), saving, verdict)
    };
    let body = html! {
        p.faint { (note) }
        (rows(shown.into_iter().map(|one| recommendation(report, one, most))))
        (folded("Advice to skip", rows(skipped.into_iter().map(skipped_row))))
    };
    section("What to change", body)
}

fn recommendation(report: &Report, one: &Recommendation, most: Usd) -> Markup {
    let advice = &one.advice;
    let is_suggested = one.verdict() == Some(Verdict::Suggest);
    let [dark, pale] = match is_suggested {
        true => ["green", "pale-green"],
        false => ["grey", "pale-grey"],
    };
    let sure = advice.saving.low.max(Usd::ZERO);
    let parts = [
        Part::new("At least", dark, sure),
        Part::new("perhaps another", pale, advice.saving.high - sure),
    ];
    let title = html! {
        b { (words::advice_title(report, one)) } " "
        span.badge.suggest[is_suggested] { (words::verdict(one)) }
    };
    let detail = html! {
        (chart::bar(&parts, most))
        p { (prose(&advice.action)) }
        @if report.range.is_some() { p.faint { "On these commits: " (words::saving_here(one)) "." } }
        @if let Some(effect) = &one.effect { p.faint { (effect) } }
    };
    row(title, words::saving(advice.saving, advice.ceiling), detail)
}
