//! A period's report, as the team's pinned issue shows it: cost, trend, sources and the plan.

use super::blocks::{folded, join, list, quote, table};
use super::{Extras, tables};
use crate::points::Verdict;
use crate::query::{Groups, Recommendation, Report};
use crate::report::{advice, groups, period, words};
use crate::text;
use crate::usage::Usd;

const CHANGE_ROWS: usize = 5;
const BRANCH_ROWS: usize = 5;

/// `rows` limits the long tables in the fold.
pub fn blocks(report: &Report, extras: &Extras, rows: usize) -> Vec<String> {
    let mut blocks = vec![opening(report)];
    blocks.extend(words::related(report));
    blocks.extend(period::sentences(report));
    blocks.extend(words::warnings(report).into_iter().map(quote));
    blocks.extend(extras.notices.iter().map(quote));
    blocks.extend(extras.alerts.iter().cloned());
    if let Some(groups) = report.groups.first() {
        blocks.push(group_table(groups));
        return blocks;
    }
    let others = report.recommendations.iter();
    let others =
        others.filter(|one| one.verdict() != Some(Verdict::Suggest) && one.progress.is_none());
    blocks.extend([
        tables::where_it_went(report),
        plan(report),
        taken(report),
        branches(report),
        folded("The change, by cause and by source", &changes(report)),
        folded("Other verdicts", &[tables::verdicts(report, others)]),
        folded(
            "Sessions and commits",
            &tables::sessions_and_commits(report, rows),
        ),
        folded("How this was decided", &[tables::method(report)]),
    ]);
    blocks.extend(extras.folded.iter().cloned());
    blocks
}

pub fn opening(report: &Report) -> String {
    format!("### {}\n{}", words::headline(report), words::basis(report))
}

pub fn suggested(report: &Report) -> impl Iterator<Item = &Recommendation> {
    let all = report.recommendations.iter();
    all.filter(|one| one.verdict() == Some(Verdict::Suggest))
}

/// A suggestion, what it saves the team, and how to follow it.
pub fn suggestion(report: &Report, one: &Recommendation) -> String {
    format!(
        "**{}** ({}): {} a month. {}",
        words::advice_title(report, one),
        words::probability(one.p_yes().unwrap_or_default()),
        words::saving(one.advice.saving, one.advice.ceiling),
        advice::how(report, one),
    )
}

fn plan(report: &Report) -> String {
    if suggested(report).next().is_none() {
        let is_open = |one: &Recommendation| one.verdict() != Some(Verdict::Skip);
        return match report.recommendations.iter().any(is_open) {
            true => "No advice is sure enough to suggest.".into(),
            false => words::no_advice(report).unwrap_or_default(),
        };
    }
    let item = |one: &Recommendation| {
        let suggestion = suggestion(report, one);
        format!("{}. {}", suggestion.trim_end_matches('.'), one.advice.trade)
    };
    section(
        "What to change",
        advice::plan(report),
        list(suggested(report).map(item)),
    )
}

fn taken(report: &Report) -> String {
    let item = |one: &Recommendation| {
        let effect = || one.effect.as_ref().map(ToString::to_string);
        let outcome = advice::progress(report, one).or_else(effect)?;
        let mark = if advice::needs_attention(one) {
            "⚠️ "
        } else {
            ""
        };
        let title = words::advice_title(report, one);
        Some(format!(
            "{mark}**{title}**: {}. {outcome}",
            words::verdict(one)
        ))
    };
    let items = list(report.recommendations.iter().filter_map(item));
    section("Advice that was taken", advice::saved(report), items)
}

fn section(title: &str, lead: Option<String>, items: String) -> String {
    if items.is_empty() {
        return items;
    }
    join(&[format!("#### {title}"), lead.unwrap_or_default(), items])
}

fn changes(report: &Report) -> Vec<String> {
    let changes = period::changes(report, CHANGE_ROWS).into_iter();
    let row = |(name, usd): &(String, Usd)| format!("{} | {usd:+}", text::markdown(name));
    Vec::from_iter(
        changes.map(|(title, rows)| table(&format!("{title} |"), "---|--:", rows.iter().map(row))),
    )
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
    let branches = report.branches.iter().take(BRANCH_ROWS);
    let rows = branches.filter(|_| report.range.is_none()).map(|branch| {
        let cost = words::cost(&branch.work, branch.work.usd());
        let name = text::markdown(&branch.name);
        format!("{name} | {} | {cost}", branch.commits)
    });
    table("Dearest branches | Commits | Cost", "---|--:|--:", rows)
}
