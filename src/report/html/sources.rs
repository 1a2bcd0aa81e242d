//! The page's sections on what the money bought.

use maud::{Markup, html};

use super::layout::{row, section, top_rows};
use super::treemap::{colour, treemap};
use crate::analysis::Itemised;
use crate::query::{Report, SourceCost};
use crate::report::{sources, words};
use crate::usage::{SourceKind, Usd};

const NAMES_SHOWN: usize = 5;
const NAMES_FOLDED: usize = 40;
const MOMENTS: usize = 3;

pub fn bill(report: &Report) -> Markup {
    if !sources::is_itemised(&report.work) {
        return html! {};
    }
    let is_choice = |it: &&SourceCost| it.id.is_named() && it.id.kind != SourceKind::Opening;
    let named = report.sources.rows.iter().filter(is_choice);
    let named = Vec::from_iter(named.take(NAMES_FOLDED));
    let source = |it: &&SourceCost| {
        let share = words::percent(it.usd, report.usd());
        let detail = html! { p.faint { (share) ": " (sources::usage(it)) } };
        let title = html! { (swatch(it.id.kind)) (sources::label(&it.id)) };
        row(title, it.usd.to_string(), detail)
    };
    let unusual = sources::larger_than_usual(&report.work, &report.sources.usual);
    let body = html! {
        @if let Some(unusual) = unusual.filter(|_| report.range.is_some()) { p { (unusual) "." } }
        (treemap(&report.work))
        (top_rows(&named, NAMES_SHOWN, source))
    };
    section("Where it went, by source", body)
}

/// Only the machine that had a session's transcript knows its single requests.
pub fn contexts(report: &Report) -> Markup {
    let bills = report.sources.bills.iter();
    let bills = Vec::from_iter(bills.filter(|(_, _, bill)| bill.timeline.len() > 1));
    if bills.is_empty() {
        return html! {};
    }
    let is_shown = |kind: &SourceKind| {
        let mut points = bills.iter().flat_map(|(_, _, bill)| &bill.timeline);
        points.any(|point| point.get(*kind as usize) > Some(&0))
    };
    let body = html! {
        ul.legend {
            @for kind in SourceKind::ALL.into_iter().filter(is_shown) {
                li { (swatch(kind)) (kind.title()) }
            }
        }
        ul.rows {
            @for (key, usd, bill) in &bills {
                @let title = html! { code { (words::short_session(&key.id)) } " " (key.agent.title()) };
                (row(title, usd.to_string(), context_over_time(bill)))
            }
        }
    };
    section("The context of the dearest sessions, in tokens", body)
}

fn swatch(kind: SourceKind) -> Markup {
    html! { i.swatch style={ "background:" (colour(kind)) } {} }
}

fn context_over_time(bill: &Itemised) -> Markup {
    let up_to = |kinds: usize| {
        let points = bill.timeline.iter();
        points.map(move |point| {
            point
                .iter()
                .take(kinds)
                .copied()
                .map(u64::from)
                .sum::<u64>()
        })
    };
    let top = up_to(usize::MAX).max().unwrap_or(0).max(1);
    let last = bill.timeline.len() - 1;
    // Each area is filled down to the axis, and the lower ones are drawn over it.
    let outline = |kinds: usize| {
        let points = up_to(kinds).enumerate();
        let points = points.map(|(x, tokens)| format!("{x},{} ", 1000 - 1000 * tokens / top));
        format!("0,1000 {}{last},1000", String::from_iter(points))
    };
    let has_area = |&kind: &SourceKind| up_to(kind as usize).ne(up_to(kind as usize + 1));
    html! {
        div.chart.context {
            div.amounts { @for tokens in [top, top / 2, 0] { span { (sources::tokens(tokens)) } } }
            svg viewBox={ "0 0 " (last) " 1000" } preserveAspectRatio="none" role="img" {
                @for kind in SourceKind::ALL.into_iter().rev().filter(has_area) {
                    polygon points=(outline(kind as usize + 1)) style={ "fill:" (colour(kind)) } {
                        title { (kind.title()) }
                    }
                }
            }
            div.dates { span { "first request" } span { "request " (bill.requests) } }
        }
        @for moment in sources::chief_moments(&bill.moments, MOMENTS) {
            p.faint {
                (sources::moment(moment))
                @if moment.usd > Usd::ZERO { " (" (moment.usd) ")" }
            }
        }
    }
}
