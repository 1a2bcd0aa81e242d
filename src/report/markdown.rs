//! The report as a pull request comment: one sentence carries the news, and detail is folded.

use std::collections::BTreeSet;

use super::{groups, period, sources, words};
use crate::points::Verdict;
use crate::query::{Groups, Recommendation, Report};
use crate::text::{self, count};
use crate::usage::Usd;

const CAUSE_ROWS: usize = 5;
const BRANCH_ROWS: usize = 10;
const OUTLIER_ROWS: usize = 5;
const SUBJECT_CHARS: usize = 60;
/// The lengths to try for the folded tables, until the comment fits.
const DETAIL_ROWS: [usize; 3] = [usize::MAX, 50, 10];

/// What the caller adds. All of it is Markdown, already escaped.
#[derive(Debug, Default)]
pub struct Extras {
    /// Lines under the headline.
    pub notices: Vec<String>,
    /// Blocks between the verdicts and the folded detail, such as questions.
    pub sections: Vec<String>,
    /// Over this size, detail goes first.
    pub limit_bytes: Option<usize>,
}

pub fn render(report: &Report, extras: &Extras) -> String {
    let fits = |body: &String| extras.limit_bytes.is_none_or(|limit| body.len() <= limit);
    let mut blocks = vec![format!(
        "### {}\n{}",
        words::headline(report),
        words::basis(report)
    )];
    blocks.extend(words::related(report));
    blocks.extend(period::sentences(report));
    let warnings = words::warnings(report)
        .into_iter()
        .chain(extras.notices.iter().cloned());
    blocks.extend(warnings.map(|warning| format!("> {warning}")));
    if let Some(groups) = report.groups.first() {
        blocks.push(group_table(groups));
        return join(blocks.iter().chain(&extras.sections));
    }
    blocks.extend([
        causes(report),
        where_it_went(report),
        change(report),
        branches(report),
        outliers(report),
        verdicts(report),
    ]);
    blocks.extend(extras.sections.iter().cloned());

    let with_detail = |rows| {
        let detail = [
            sessions_and_commits(report, rows),
            skipped_advice(report),
            method(report),
        ];
        join(blocks.iter().chain(&detail))
    };
    if let Some(body) = DETAIL_ROWS.into_iter().map(with_detail).find(fits) {
        return body;
    }
    let cut = "Detail was left out to fit; `git decide report` has it all.".to_owned();
    loop {
        let body = join(blocks.iter().chain([&cut]));
        if fits(&body) || blocks.len() == 1 {
            return body;
        }
        blocks.pop();
    }
}

fn where_it_went(report: &Report) -> String {
    let is_compared = report.comparison().is_some();
    if is_compared && !sources::is_itemised(&report.work) {
        return String::new();
    }
    let rows = sources::where_it_went(&report.work, CAUSE_ROWS).into_iter();
    let rows = rows.map(|(line, usd)| format!("{} | {usd}", text::markdown(&line)));
    let unusual = sources::larger_than_usual(&report.work, &report.sources.usual);
    let unusual = unusual.filter(|_| report.range.is_some());
    let unusual = unusual.map(|it| format!("\n\n{}.", text::markdown(&it)));
    table("Where it went |", "---|--:", rows) + &unusual.unwrap_or_default()
}

fn causes(report: &Report) -> String {
    let Some(comparison) = report.comparison() else {
        return String::new();
    };
    let (title, causes) = words::gap(report.usd(), comparison, CAUSE_ROWS);
    let rows = causes.into_iter();
    let rows = rows.map(|(cause, usd)| format!("{cause} | {usd:+}"));
    table(&format!("{title} |"), "---|--:", rows)
}

fn change(report: &Report) -> String {
    let tables = period::changes(report, CAUSE_ROWS)
        .into_iter()
        .map(|(title, changes)| {
            let row = |(name, usd): &(String, Usd)| format!("{} | {usd:+}", text::markdown(name));
            table(&format!("{title} |"), "---|--:", changes.iter().map(row))
        });
    join(&Vec::from_iter(tables))
}

fn group_table(groups: &Groups) -> String {
    let rows = groups::shown(groups).into_iter().map(|shown| {
        let about = [Some(shown.about()), shown.remarks()].into_iter().flatten();
        let about = Vec::from_iter(about.filter(|it| !it.is_empty())).join("; ");
        let name = text::markdown(shown.name());
        format!(
            "{name} | {} | {}% | {}",
            shown.cost(),
            shown.percent,
            text::markdown(&about)
        )
    });
    let header = format!("{} | Cost | Share |", words::capitalise(groups.by.noun));
    table(&header, "---|--:|--:|---", rows)
}

fn branches(report: &Report) -> String {
    let branches = report
        .branches
        .iter()
        .take(BRANCH_ROWS)
        .filter(|_| report.range.is_none());
    let rows = branches.map(|branch| {
        let cost = words::cost(&branch.work, branch.work.usd());
        format!(
            "{} | {} | {cost}",
            text::markdown(&branch.name),
            branch.commits
        )
    });
    table("Dearest branches | Commits | Cost", "---|--:|--:", rows)
}

fn outliers(report: &Report) -> String {
    let lines = report.outliers.iter().take(OUTLIER_ROWS).map(|explained| {
        let session = text::markdown(words::short_session(&explained.outlier.session.id));
        format!(
            "- Session {session} cost {} in all, {}",
            explained.outlier.usd,
            words::outlier(explained)
        )
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn verdicts(report: &Report) -> String {
    let open = || {
        report
            .recommendations
            .iter()
            .filter(|advice| advice.verdict() != Some(Verdict::Skip))
    };
    let mut blocks = vec![advice_table(report, open())];
    if open().next().is_none() {
        blocks.extend(words::no_advice(report));
    }
    let suggested = open().filter(|advice| advice.verdict() == Some(Verdict::Suggest));
    let actions = suggested.map(|one| {
        format!(
            "- **{}.** {}",
            words::advice_title(report, one),
            one.advice.action
        )
    });
    let effects = report.recommendations.iter().filter_map(|one| {
        Some(format!(
            "- **{}** was adopted. {}",
            words::advice_title(report, one),
            one.effect.as_ref()?
        ))
    });
    blocks.push(actions.chain(effects).collect::<Vec<_>>().join("\n"));
    join(&blocks).trim_end().to_owned()
}

fn advice_table<'a>(report: &Report, advice: impl Iterator<Item = &'a Recommendation>) -> String {
    let rows = advice.map(|one| {
        let sign = match one.verdict() {
            Some(Verdict::Suggest) => "✅",
            Some(Verdict::Unsure) | None => "❔",
            Some(Verdict::Skip) => "➖",
        };
        format!(
            "{sign} {} | {} | {} | {}",
            words::verdict(one),
            words::advice_title(report, one),
            words::saving_here(one),
            words::saving(one.advice.saving, one.advice.ceiling),
        )
    });
    let here = if report.range.is_some() {
        "This PR"
    } else {
        "This report"
    };
    table(
        &format!("Verdict | Advice | {here} | Team, 30 days"),
        "---|---|--:|--:",
        rows,
    )
}

fn sessions_and_commits(report: &Report, limit: usize) -> String {
    let costs: Vec<Usd> = report
        .sessions
        .iter()
        .map(|session| session.work.usd())
        .collect();
    let sessions = report
        .sessions
        .iter()
        .zip(Usd::round_together(&costs))
        .map(|(session, usd)| {
            format!(
                "{} | {} | {} | {} | {}",
                text::markdown(words::short_session(&session.key.id)),
                session.key.agent.title(),
                text::markdown(session.model.as_deref().unwrap_or_default()),
                session.work.requests,
                words::cost(&session.work, usd),
            )
        });

    let costs = report
        .commits
        .iter()
        .map(|commit| commit.work.usd())
        .chain([report.unattributed]);
    let costs = Usd::round_together(&costs.collect::<Vec<_>>());
    let commits = report.commits.iter().zip(&costs).map(|(commit, &usd)| {
        let links = commit.shares.iter().map(|share| {
            let session = text::markdown(words::short_session(&share.link.session.id));
            match (share.ruled, share.is_unsure()) {
                (true, _) => format!("{session} (ruled)"),
                (_, true) => format!("{session} (unsure, {})", words::probability(share.p)),
                _ => format!("{session} ({})", words::probability(share.p)),
            }
        });
        format!(
            "{} {} | {} | {}",
            text::markdown(words::short_sha(&commit.sha)),
            text::markdown(&text::shorten(
                commit.subject.as_deref().unwrap_or_default(),
                SUBJECT_CHARS
            )),
            links
                .collect::<BTreeSet<_>>()
                .into_iter()
                .take(limit)
                .collect::<Vec<_>>()
                .join(", "),
            words::cost(&commit.work, usd),
        )
    });
    let unattributed = costs
        .last()
        .filter(|usd| !usd.is_zero())
        .map(|usd| format!("No commit yet | | {usd}"));

    let left_out = report.sessions.len().max(report.commits.len()) > limit;
    folded(
        "Sessions and commits",
        &[
            table(
                "Session | Agent | Model | Requests | Cost",
                "---|---|---|--:|--:",
                sessions.take(limit),
            ),
            table(
                "Commit | Session (link confidence) | Cost",
                "---|---|--:",
                commits.take(limit).chain(unattributed),
            ),
            if left_out {
                format!("Only the first {limit} of each are listed.")
            } else {
                String::new()
            },
        ],
    )
}

fn skipped_advice(report: &Report) -> String {
    let skipped = report
        .recommendations
        .iter()
        .filter(|one| one.verdict() == Some(Verdict::Skip));
    folded(
        "Advice that would not pay",
        &[advice_table(report, skipped)],
    )
}

fn method(report: &Report) -> String {
    if report.sessions.is_empty() {
        return String::new();
    }
    let list = |names: &mut dyn Iterator<Item = &String>| {
        names
            .take(10)
            .map(|name| text::markdown(name))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let mut lines = vec!["Costs are list-price equivalents, not an invoice.".to_owned()];
    if !report.caveats.prices.is_empty() {
        lines.push(format!(
            "Price table: {}.",
            list(&mut report.caveats.prices.iter())
        ));
    }
    lines.extend(words::footnotes(report));
    if let Some(range) = &report.range {
        let usual = || words::usual_basis(range.comparison.as_ref(), &report.work);
        lines.extend(range.note.is_none().then(usual));
        if range.low < range.high {
            let links = count(report.unsure_links.len(), "unsure link");
            lines.push(format!(
                "With {links}, the cost lies between {} and {}.",
                range.low, range.high
            ));
        }
    }
    let answers = (report.recommendations.iter().map(|one| &one.answer))
        .chain(report.outliers.iter().map(|one| &one.answer))
        .flatten();
    let vendors: BTreeSet<_> = answers.map(|answer| &answer.vendor).collect();
    if !vendors.is_empty() {
        lines.push(format!(
            "Verdicts are by vendor {}: suggest from 0.70, skip up to 0.30, unsure between. {}",
            list(&mut vendors.into_iter()),
            words::ADVICE_CAVEAT,
        ));
    }
    lines.push(
        "`git decide explain` shows the evidence behind any session, commit or advice.".into(),
    );
    let lines: Vec<_> = lines.iter().map(|line| format!("- {line}")).collect();
    folded("How this was decided", &[lines.join("\n")])
}

/// Empty when there are no rows.
fn table(header: &str, alignment: &str, rows: impl Iterator<Item = String>) -> String {
    let rows: Vec<String> = rows.map(|row| format!("| {row} |")).collect();
    if rows.is_empty() {
        return String::new();
    }
    format!("| {header} |\n|{alignment}|\n{}", rows.join("\n"))
}

fn folded(summary: &str, blocks: &[String]) -> String {
    if blocks.iter().all(String::is_empty) {
        return String::new();
    }
    format!(
        "<details><summary>{summary}</summary>\n\n{}\n</details>",
        join(blocks)
    )
}

fn join<'a>(blocks: impl IntoIterator<Item = &'a String>) -> String {
    let blocks = blocks
        .into_iter()
        .map(|block| block.trim_end())
        .filter(|block| !block.is_empty());
    blocks.collect::<Vec<_>>().join("\n\n") + "\n"
}
