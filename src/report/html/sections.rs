//! The parts of the page. One with nothing to show is empty.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::chart::{self, Part};
use super::layout::{folded, prose, row, rows, section, top_rows};
use crate::analysis::Cause;
use crate::query::{BranchCost, CommitCost, Comparison, ExplainedOutlier, Report};
use crate::report::{forecast, period, words};
use crate::text::count;
use crate::usage::Usd;

const BRANCHES: usize = 6;
const OUTLIERS: usize = 6;
const COMMITS: usize = 200;
const CAUSES: usize = 3;

pub fn header(report: &Report, guardrail: &[String]) -> Markup {
    let fates = words::fates(report).map(|(fate, usd)| (words::capitalise(fate), usd));
    let fates = fates
        .iter()
        .zip(["green", "yellow", "orange", "red", "grey"]);
    let fates = Vec::from_iter(fates.map(|((fate, usd), colour)| Part::new(fate, colour, *usd)));
    let headline = words::headline(report);
    let (cost, context) = headline.split_once(", ").unwrap_or((&headline, ""));
    html! {
        header {
            p.faint { (report.repository.name) @if let Some(range) = &report.range { ", " (range.name) } }
            h1 { (cost) " " span { (context) } }
            p { (words::basis(report)) }
            @for sentence in words::related(report).into_iter().chain(period::sentences(report)) {
                p { (prose(&sentence)) }
            }
            @for sentence in forecast::plain(report) { p { (prose(&sentence)) } }
            @for warning in words::warnings(report) { p.warning { (prose(&warning)) } }
            @for sentence in guardrail { p.warning { (sentence) } }
            @if !report.usd().is_zero() { (chart::bar(&fates, report.usd())) (chart::legend(&fates)) }
        }
    }
}

pub fn over_time(report: &Report) -> Markup {
    let Some((columns, period)) = chart::columns(&report.daily) else {
        return html! {};
    };
    let legend = chart::legend(&chart::spending(&report.work));
    section(
        format!("Where it went, by {period}"),
        html! { (columns) (legend) },
    )
}

pub fn gap(report: &Report) -> Markup {
    let Some(comparison) = report.comparison() else {
        return html! {};
    };
    let (title, causes) = words::gap(report.usd(), comparison, Cause::ALL.len());
    section(title, cause_rows(&causes))
}

pub fn change(report: &Report) -> Markup {
    html! {
        @for (title, changes) in period::changes(report, Cause::ALL.len()) {
            @let changes = Vec::from_iter(changes.iter().map(|(name, usd)| (name.as_str(), *usd)));
            (section(title, cause_rows(&changes)))
        }
    }
}

pub fn branches(report: &Report) -> Markup {
    let most = report.branches.first().map(|branch| branch.work.usd());
    let branch = |branch: &BranchCost| {
        let usd = branch.work.usd();
        let parts = [
            Part::new("Shipped", "green", branch.shipped),
            Part::new("Not shipped", "yellow", usd - branch.shipped),
        ];
        let detail = html! {
            (chart::bar(&parts, most.unwrap_or_default()))
            p.faint {
                (count(branch.commits, "commit"))
                @if branch.shipped < usd { ", " (parts[1].usd) " not shipped" }
                @if let Some(usual) = &branch.comparison { ", " (words::beside_usual(usd, usual)) }
            }
        };
        row(&branch.name, words::cost(&branch.work, usd), detail)
    };
    section("By branch", top_rows(&report.branches, BRANCHES, branch))
}

pub fn outliers(report: &Report) -> Markup {
    let outlier = |explained: &ExplainedOutlier| {
        let outlier = &explained.outlier;
        let (_, causes) = words::gap(outlier.usd, &Comparison::of_outlier(outlier), CAUSES);
        let title = html! {
            code { (words::short_session(&outlier.session.id)) }
            " on " (outlier.day) ", " (words::outlier(explained))
        };
        row(title, outlier.usd.to_string(), cause_rows(&causes))
    };
    section(
        "Unusually dear sessions",
        top_rows(&report.outliers, OUTLIERS, outlier),
    )
}

pub fn commits(report: &Report) -> Markup {
    let mut commits: Vec<&CommitCost> = report.commits.iter().collect();
    commits.sort_by_key(|commit| Reverse(commit.work.usd()));
    let summary = match commits.len() {
        ..=COMMITS => format!("{}, dearest first", count(commits.len(), "commit")),
        all => format!("The dearest {COMMITS} of {all} commits"),
    };
    let costs = commits
        .iter()
        .map(|it| it.work.usd())
        .chain([report.unattributed]);
    let costs = Usd::round_together(&Vec::from_iter(costs));
    let commit = |(commit, usd): (&CommitCost, Usd)| {
        let title = html! {
            code { (words::short_sha(&commit.sha)) }
            " " (commit.subject.as_deref().unwrap_or_default()) " "
            @if commit.shares.iter().any(|share| share.is_unsure()) { span.badge { "unsure link" } }
        };
        row(title, words::cost(&commit.work, usd), html! {})
    };
    let commits = rows(commits.into_iter().zip(costs).take(COMMITS).map(commit));
    section("By commit", folded(summary, commits))
}

pub fn footer(report: &Report) -> Markup {
    let usual = |_| words::range_basis(report);
    let mut notes = Vec::from_iter(
        report
            .range
            .as_ref()
            .filter(|it| it.note.is_none())
            .map(usual),
    );
    notes.extend(words::footnotes(report));
    notes.extend((report.caveats.prices.last()).map(|date| format!("Prices of {date}.")));
    notes.push("For the evidence behind a verdict, run `git decide explain`.".into());
    html! { footer.faint { (prose(&notes.join(" "))) } }
}

fn cause_rows(causes: &[(&str, Usd)]) -> Markup {
    let most = causes.iter().map(|(_, usd)| usd.abs()).max();
    rows(causes.iter().map(|&(name, usd)| {
        let colour = if usd > Usd::ZERO { "orange" } else { "teal" };
        let part = Part::new(name, colour, usd.abs());
        let bar = chart::bar(&[part], most.unwrap_or_default());
        row(name, format!("{usd:+}"), bar)
    }))
}
