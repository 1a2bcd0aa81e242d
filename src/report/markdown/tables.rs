//! The detail that the comment and the overview share.

use std::collections::BTreeSet;

use super::blocks::{list, table};
use crate::analysis::WINDOW_DAYS;
use crate::points::Verdict;
use crate::query::{Recommendation, Report, SessionShare};
use crate::report::{sources, words};
use crate::text::{self, count};
use crate::usage::Usd;

const SOURCE_ROWS: usize = 6;
const CAUSE_ROWS: usize = 5;
const OUTLIER_ROWS: usize = 5;
const SUBJECT_CHARS: usize = 60;
const MOST_NAMES: usize = 10;

pub fn where_it_went(report: &Report) -> String {
    let rows = sources::where_it_went(&report.work, SOURCE_ROWS).into_iter();
    let rows = rows.map(|(line, usd)| format!("{} | {usd}", text::markdown(&line)));
    let unusual = sources::larger_than_usual(&report.work, &report.sources.usual);
    let unusual = unusual.filter(|_| report.range.is_some());
    let unusual = unusual.map(|it| format!("\n\n{}.", text::markdown(&it)));
    table("Where it went |", "---|--:", rows) + &unusual.unwrap_or_default()
}

/// Empty at or below the usual cost, where there is nothing to put right.
pub fn causes(report: &Report) -> String {
    let Some(comparison) = report.comparison() else {
        return String::new();
    };
    let rows = words::cause_rows(&comparison.netted(report.usd()), CAUSE_ROWS);
    let rows = rows.iter().map(|(cause, usd)| format!("{cause} | {usd:+}"));
    let header = format!("Above the usual {} |", comparison.usual);
    table(&header, "---|--:", rows)
}

/// A range gets its own savings, since the team's would be the same on every pull request.
pub fn verdicts<'a>(report: &Report, advice: impl Iterator<Item = &'a Recommendation>) -> String {
    let is_range = report.range.is_some();
    let row = |one: &Recommendation| {
        let sign = match one.verdict() {
            _ if one.made.is_some() => "☑️",
            Some(Verdict::Suggest) => "✅",
            Some(Verdict::Unsure) | None => "❔",
            Some(Verdict::Skip) => "➖",
        };
        let (verdict, saving) = match is_range {
            // What a setting has done since is the team's news, and a shallow clone cannot date it.
            true if one.made.is_some() => ("set".to_owned(), words::saving_here(one)),
            true => (words::verdict(one), words::saving_here(one)),
            false => (
                words::verdict(one),
                words::saving(one.advice.saving, one.advice.ceiling),
            ),
        };
        let title = words::advice_title(report, one);
        format!("{sign} {verdict} | {title} | {saving}")
    };
    let header = match is_range {
        true => "Verdict | Advice | Saving here",
        false => "Verdict | Advice | Saving a month",
    };
    table(header, "---|---|--:", advice.map(row))
}

/// At most `limit` of each.
pub fn sessions_and_commits(report: &Report, limit: usize) -> Vec<String> {
    let mut blocks = vec![
        outliers(report),
        sessions(report, limit),
        commits(report, limit),
    ];
    if report.sessions.len().max(report.commits.len()) > limit {
        blocks.push("Some sessions or commits were left out to fit.".into());
    }
    blocks
}

/// A session's whole cost is not given, since the report may cover only a part of it.
fn outliers(report: &Report) -> String {
    list(report.outliers.iter().take(OUTLIER_ROWS).map(|explained| {
        let session = text::markdown(words::short_session(&explained.outlier.session.id));
        let why = words::outlier(explained);
        format!("As a whole, session {session} cost {why}")
    }))
}

fn sessions(report: &Report, limit: usize) -> String {
    let costs = Vec::from_iter(report.sessions.iter().map(|session| session.work.usd()));
    let sessions = report.sessions.iter().zip(Usd::round_together(&costs));
    let rows = sessions.take(limit).map(|(session, usd)| {
        format!(
            "{} | {} | {} | {} | {}",
            text::markdown(words::short_session(&session.key.id)),
            session.key.agent.title(),
            text::markdown(session.model.as_deref().unwrap_or_default()),
            session.work.requests,
            words::cost(&session.work, usd),
        )
    });
    let header = "Session | Agent | Model | Requests | Cost";
    table(header, "---|---|---|--:|--:", rows)
}

fn commits(report: &Report, limit: usize) -> String {
    let costs = report.commits.iter().map(|commit| commit.work.usd());
    let costs = Usd::round_together(&Vec::from_iter(costs.chain([report.unattributed])));
    let commits = report.commits.iter().zip(&costs);
    let rows = commits.take(limit).map(|(commit, &usd)| {
        let links = BTreeSet::from_iter(commit.shares.iter().map(link));
        let subject = commit.subject.as_deref().unwrap_or_default();
        format!(
            "{} {} | {} | {}",
            text::markdown(words::short_sha(&commit.sha)),
            text::markdown(&text::shorten(subject, SUBJECT_CHARS)),
            Vec::from_iter(links.into_iter().take(limit)).join(", "),
            words::cost(&commit.work, usd),
        )
    });
    let unattributed = costs.last().filter(|usd| !usd.is_zero());
    let unattributed = unattributed.map(|usd| format!("No commit yet | | {usd}"));
    let header = "Commit | Session (link confidence) | Cost";
    table(header, "---|---|--:", rows.chain(unattributed))
}

fn link(share: &SessionShare) -> String {
    let session = text::markdown(words::short_session(&share.link.session.id));
    match (share.ruled, share.is_unsure()) {
        (true, _) => format!("{session} (ruled)"),
        (_, true) => format!("{session} (unsure, {})", words::probability(share.p)),
        _ => format!("{session} ({})", words::probability(share.p)),
    }
}

pub fn method(report: &Report) -> String {
    if report.sessions.is_empty() {
        return String::new();
    }
    let mut lines =
        vec!["Costs are list-price equivalents and a floor, not an invoice.".to_owned()];
    if !report.caveats.prices.is_empty() {
        lines.push(format!("Price table: {}.", names(&report.caveats.prices)));
    }
    lines.extend(words::footnotes(report));
    if let Some(range) = &report.range {
        lines.extend(range.note.is_none().then(|| words::range_basis(report)));
        if range.low < range.high {
            let links = count(report.unsure_links.len(), "unsure link");
            let higher = match range.high > report.usd() {
                true => ", or be higher",
                false => "",
            };
            lines.push(match range.low < report.usd() {
                true => format!(
                    "With {links}, the cost could fall to {}{higher}.",
                    range.low
                ),
                false => format!("With {links}, the cost could be higher."),
            });
        }
    }
    let answers = (report.recommendations.iter().map(|one| &one.answer))
        .chain(report.outliers.iter().map(|one| &one.answer))
        .flatten();
    let vendors = BTreeSet::from_iter(answers.map(|answer| &answer.vendor));
    if !vendors.is_empty() {
        lines.push(format!(
            "Verdicts are by vendor {}, on the team's last {WINDOW_DAYS} days: suggest from 0.70, \
             skip up to 0.30, unsure between. {}",
            names(vendors),
            words::ADVICE_CAVEAT,
        ));
    }
    lines.push(
        "`git decide explain` shows the evidence behind any session, commit or advice.".into(),
    );
    list(lines)
}

fn names<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let names = names.into_iter().take(MOST_NAMES);
    Vec::from_iter(names.map(|name| text::markdown(name))).join(", ")
}
