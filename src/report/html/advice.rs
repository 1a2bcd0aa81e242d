//! The page's advice: each saving as a bar from its low figure to its high one.

use maud::{Markup, html};

use super::chart::{self, Part};
use super::layout::{folded, prose, row, rows, section};
use crate::analysis::WINDOW_DAYS;
use crate::points::Verdict;
use crate::query::{Recommendation, Report};
use crate::report::{advice as sentences, words};
use crate::usage::Usd;

pub fn advice(report: &Report) -> Markup {
    let open = report.recommendations.iter().filter(|one| !is_taken(one));
    let is_shown = |one: &&Recommendation| one.verdict() != Some(Verdict::Skip);
    let (shown, skipped): (Vec<_>, Vec<_>) = open.partition(is_shown);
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
        @if let Some(plan) = sentences::plan(report) { p { b { (plan) } } }
        p.faint { (note) }
        (rows(shown.into_iter().map(|one| recommendation(report, one, most))))
        (folded("Advice to skip", rows(skipped.into_iter().map(skipped_row))))
    };
    section("What to change", body)
}

/// What has become of the advice that was taken.
pub fn taken(report: &Report) -> Markup {
    let taken = Vec::from_iter(report.recommendations.iter().filter(|one| is_taken(one)));
    if taken.is_empty() {
        return html! {};
    }
    let taken_row = |one: &Recommendation| {
        let detail = html! {
            @if let Some(progress) = sentences::progress(report, one) { p { (prose(&progress)) } }
            @if let Some(effect) = &one.effect { p.faint { (effect) } }
        };
        row(
            words::advice_title(report, one),
            words::verdict(one),
            detail,
        )
    };
    let body = html! {
        @if let Some(saved) = sentences::saved(report) { p { b { (saved) } } }
        (rows(taken.into_iter().map(taken_row)))
    };
    section("Advice that was taken", body)
}

fn is_taken(one: &Recommendation) -> bool {
    one.is_settled() && (one.progress.is_some() || one.effect.is_some())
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
        p { (prose(&advice.action)) " " (advice.trade) }
        @if advice.is_setting { p { code { (sentences::command(report, one)) } } }
        @if report.range.is_some() { p.faint { "On these commits: " (words::saving_here(one)) "." } }
        @if let Some(effect) = &one.effect { p.faint { (effect) } }
    };
    row(title, words::saving(advice.saving, advice.ceiling), detail)
}
