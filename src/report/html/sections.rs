//! The parts of the page. One with nothing to show is empty.

use std::cmp::Reverse;

use super::chart::{self, Part};
use super::layout::{folded, note_line, row, rows, section};
use super::markup::{Html, element, prose, text};
use crate::analysis::Cause;
use crate::query::{Basis, BranchCost, CommitCost, Comparison, ExplainedOutlier, Fate, Report};
use crate::report::words;
use crate::text::count;
use crate::usage::Usd;

const BRANCHES: usize = 6;
const OUTLIERS: usize = 6;
const COMMITS: usize = 200;
const CAUSES: usize = 3;

pub fn header(report: &Report, guardrail: &[String]) -> Html {
    let scope = report
        .range
        .as_ref()
        .map_or("git-decide", |range| &range.name);
    let part = |name, colour, usd| Part { name, colour, usd };
    let fates = [
        part("Shipped", "green", report.usd_of(Fate::Shipped)),
        part("Unmerged", "yellow", report.usd_of(Fate::Unmerged)),
        part("Reverted", "red", report.usd_of(Fate::Reverted)),
        part("Unattributed", "grey", report.unattributed),
    ];
    let warnings = words::warnings(report);
    let headline = words::headline(report);
    let (cost, context) = headline.split_once(", ").unwrap_or((&headline, ""));
    element(
        "header",
        [
            element("p.faint", text(scope)),
            element(
                "h1",
                [
                    text(format_args!("{cost} ")),
                    element("span", text(context)),
                ],
            ),
            element("p", text(words::basis(report))),
            warnings
                .iter()
                .map(|warning| element("p.warning", prose(warning)))
                .collect(),
            guardrail
                .iter()
                .map(|sentence| element("p.warning", text(sentence)))
                .collect(),
            match report.usd().is_zero() {
                true => Html::default(),
                false => [chart::bar(&fates, report.usd()), chart::legend(&fates)].into(),
            },
        ],
    )
}

pub fn over_time(report: &Report) -> Html {
    let Some((columns, period)) = chart::columns(&report.daily) else {
        return Html::default();
    };
    let legend = chart::legend(&chart::spending(&report.work));
    section(
        format_args!("Where it went, by {period}"),
        [columns, legend].into(),
    )
}

pub fn gap(report: &Report) -> Html {
    let Some(comparison) = report
        .range
        .as_ref()
        .and_then(|range| range.comparison.as_ref())
    else {
        return Html::default();
    };
    let (title, causes) = words::gap(report.usd(), comparison, Cause::ALL.len());
    section(title, cause_rows(&causes))
}

pub fn branches(report: &Report) -> Html {
    let most = report
        .branches
        .iter()
        .map(|branch| branch.work.usd())
        .max()
        .unwrap_or_default();
    let branch = |branch: &BranchCost| {
        let usd = branch.work.usd();
        let parts = [
            Part {
                name: "Shipped",
                colour: "green",
                usd: branch.shipped,
            },
            Part {
                name: "Not shipped",
                colour: "yellow",
                usd: usd - branch.shipped,
            },
        ];
        let mut facts = vec![count(branch.commits, "commit")];
        facts.extend((branch.shipped < usd).then(|| format!("{} not shipped", parts[1].usd)));
        facts.extend(
            branch
                .comparison
                .as_ref()
                .map(|usual| beside_usual(usd, usual)),
        );
        let detail = [chart::bar(&parts, most), note_line(facts.join(", "))];
        row(
            text(&branch.name),
            words::cost(&branch.work, usd),
            detail.into(),
        )
    };
    let (top, rest) = report
        .branches
        .split_at(report.branches.len().min(BRANCHES));
    let others = folded(
        format_args!("{} more", rest.len()),
        rows(rest.iter().map(branch)),
    );
    section(
        "By branch or pull request",
        [rows(top.iter().map(branch)), others].into(),
    )
}

fn beside_usual(usd: Usd, comparison: &Comparison) -> String {
    let times = format!("{} the usual", words::times(usd, comparison.usual));
    match comparison.causes.first().filter(|_| usd > comparison.usual) {
        Some((cause, part)) => format!("{times}: {} ({part:+})", cause.title().to_lowercase()),
        None => times,
    }
}

pub fn outliers(report: &Report) -> Html {
    let outlier = |explained: &ExplainedOutlier| {
        let outlier = &explained.outlier;
        let comparison = Comparison::sorted(
            Basis::Sessions,
            outlier.peers,
            outlier.usd,
            outlier.usual,
            outlier.causes.clone(),
        );
        let (_, causes) = words::gap(outlier.usd, &comparison, CAUSES);
        let title = [
            element("code", text(words::short_session(&outlier.session.id))),
            text(format_args!(
                " on {}, {}",
                outlier.day,
                words::outlier(explained)
            )),
        ];
        row(title.into(), outlier.usd, cause_rows(&causes))
    };
    let (top, rest) = report
        .outliers
        .split_at(report.outliers.len().min(OUTLIERS));
    let others = folded(
        format_args!("{} more", rest.len()),
        rows(rest.iter().map(outlier)),
    );
    section(
        "Unusually dear sessions",
        [rows(top.iter().map(outlier)), others].into(),
    )
}

pub fn commits(report: &Report) -> Html {
    let mut commits: Vec<&CommitCost> = report.commits.iter().collect();
    commits.sort_by_key(|commit| Reverse(commit.work.usd()));
    let summary = match commits.len() {
        ..=COMMITS => format!("{}, dearest first", count(commits.len(), "commit")),
        all => format!("The dearest {COMMITS} of {all} commits"),
    };
    let commit = |commit: &CommitCost| {
        let unsure = commit.shares.iter().any(|share| share.is_unsure());
        let title = [
            element("code", text(words::short_sha(&commit.sha))),
            text(format_args!(
                " {} ",
                commit.subject.as_deref().unwrap_or_default()
            )),
            unsure
                .then(|| element("span.badge", text("unsure link")))
                .into_iter()
                .collect(),
        ];
        row(
            title.into(),
            words::cost(&commit.work, commit.work.usd()),
            Html::default(),
        )
    };
    section(
        "By commit",
        folded(summary, rows(commits.into_iter().take(COMMITS).map(commit))),
    )
}

pub fn footer(report: &Report) -> Html {
    let range = report.range.as_ref();
    let mut notes = Vec::from_iter(
        range.map(|range| words::usual_basis(range.comparison.as_ref(), &report.work)),
    );
    notes.extend(words::footnotes(report));
    notes.extend(
        report
            .caveats
            .prices
            .last()
            .map(|date| format!("Prices of {date}.")),
    );
    notes.push("For the evidence behind a verdict, run `git decide explain`.".into());
    element("footer.faint", prose(&notes.join(" ")))
}

fn cause_rows(causes: &[(&str, Usd)]) -> Html {
    let most = causes
        .iter()
        .map(|(_, usd)| usd.abs())
        .max()
        .unwrap_or_default();
    rows(causes.iter().map(|&(name, usd)| {
        let colour = if usd > Usd::ZERO { "orange" } else { "teal" };
        let bar = chart::bar(
            &[Part {
                name,
                colour,
                usd: usd.abs(),
            }],
            most,
        );
        row(text(name), format_args!("{usd:+}"), bar)
    }))
}
