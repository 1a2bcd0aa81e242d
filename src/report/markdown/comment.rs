//! A pull request's comment. Reviewers see one on every pull request, so it has three lines when
//! all is usual, and each further line must give them something to do.

use super::blocks::{folded, lines, quote, table};
use super::{Extras, largest, tables};
use crate::points::Verdict;
use crate::query::{Recommendation, Report};
use crate::report::{advice, forecast, gaps, words};
use crate::text::{code_span, count};
use crate::usage::Usd;

const FOLD: &str = "Sources, verdicts and questions";
/// The most lines outside the fold, counting the fold's own. Only alerts and notices can exceed it.
const MOST_LINES: usize = 14;
const MOST_ADVICE: usize = 2;
const SOURCE_ROWS: usize = 4;
/// A table's header, and the rule under it.
const TABLE_HEAD: usize = 2;

/// A cost within this factor of the usual one, either way, is about the usual.
const USUAL_WITHIN: f64 = 1.5;
const DEAR_MULTIPLE: f64 = 2.0;
/// With nothing to compare it with, a pull request is dear from this cost.
const DEAR_ALONE: Usd = Usd::from_cents(2000);
/// No excess or saving under this is worth a reviewer's time.
const WORTH_A_LINE: Usd = Usd::from_cents(100);
/// Advice is shown if it surely saves this share of the cost.
const ADVICE_SHARE: f64 = 0.1;

/// `rows` limits the long tables in the fold.
pub fn blocks(report: &Report, extras: &Extras, rows: usize) -> Vec<String> {
    let forecast = forecast::lines(report);
    let mut top = vec![opening(report, !forecast.is_empty())];
    if !report.has_cost() {
        top.extend(words::warnings(report).into_iter().map(quote));
    }
    top.extend(extras.notices.iter().map(quote));
    top.extend(extras.alerts.iter().cloned());

    let room = (MOST_LINES - 1).saturating_sub(lines(top.iter().chain(&forecast)));
    let mut changes = changes(report);
    changes.truncate(room.min(MOST_ADVICE));
    if is_dear(report) {
        if changes.is_empty() && room > 0 {
            changes.extend(largest::where_to_look(report));
        }
        let room = room.saturating_sub(changes.len() + TABLE_HEAD);
        top.push(largest::sources(report, room.min(SOURCE_ROWS)));
    }
    [top, changes, forecast, vec![fold(report, extras, rows)]].concat()
}

fn multiple(report: &Report) -> Option<f64> {
    Some(report.usd().dollars() / report.comparison()?.usual.dollars())
}

fn is_dear(report: &Report) -> bool {
    let usd = report.usd();
    match report.comparison() {
        Some(it) => {
            usd.dollars() >= DEAR_MULTIPLE * it.usual.dollars() && usd - it.usual >= WORTH_A_LINE
        }
        None => usd >= DEAR_ALONE,
    }
}

/// The heading, and the line under it.
fn opening(report: &Report, has_forecast: bool) -> String {
    if has_forecast && report.sessions.is_empty() && !report.has_unlinked_commits() {
        return "### Agent cost: this changes what later sessions cost".into();
    }
    if !report.has_cost() {
        return format!("### {}\n{}", words::headline(report), words::basis(report));
    }
    let remark = match is_dear(report) {
        true => chief_cause(report),
        false => largest::file_or_command(report),
    };
    let line = Vec::from_iter([basis(report)].into_iter().chain(remark)).join(" ");
    format!("### {}\n{line}", heading(report))
}

fn heading(report: &Report) -> String {
    let usd = report.usd();
    let estimate = gaps::estimate(report).map(|estimate| format!("plus {estimate}"));
    // Commits with no session may have cost something too, so a low figure is then no good news.
    let is_mostly_recorded = 2 * report.commits.len() >= all_commits(report);
    let comparison = report.comparison();
    let comparison = comparison.filter(|_| is_mostly_recorded || is_dear(report));
    let is_usual = |multiple| (1.0 / USUAL_WITHIN..=USUAL_WITHIN).contains(&multiple);
    let beside_usual = comparison.map(|it| match multiple(report).is_some_and(is_usual) {
        true => "about the usual".into(),
        false => words::multiple(usd, it),
    });
    let parts = [Some(format!("Agent cost: {usd}")), estimate, beside_usual];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

fn all_commits(report: &Report) -> usize {
    report.range.as_ref().map_or(0, |range| range.commits)
}

/// What the figure rests on, and in a few words what it leaves out. The fold says more.
fn basis(report: &Report) -> String {
    let range = report.range.as_ref();
    let unlinked = range.map_or(0, |it| it.unrecorded.len() + it.ambiguous.len());
    let unpriced = report.work.unpriced_requests;
    let left_out = [
        (unlinked > 0).then(|| format!("{} by an agent", count(unlinked, "commit"))),
        (unpriced > 0).then(|| count(unpriced, "unpriced request")),
        (!report.caveats.skipped.is_empty()).then(|| "unreadable ledger rows".to_owned()),
    ];
    let left_out = match Vec::from_iter(left_out.into_iter().flatten()).join(" and ") {
        left_out if left_out.is_empty() => left_out,
        left_out => format!(", not counting {left_out}"),
    };
    format!(
        "{} behind {} of {}; list prices{left_out}.",
        count(report.sessions.len(), "session"),
        report.commits.len(),
        count(all_commits(report), "commit")
    )
}

pub fn chief_cause(report: &Report) -> Option<String> {
    let comparison = report.comparison()?;
    let &(cause, usd) = comparison.netted(report.usd()).first()?;
    let lead = match usd + usd >= report.usd() - comparison.usual {
        true => "Mostly",
        false => "Largest cause:",
    };
    Some(format!(
        "{lead} {} ({usd:+}).",
        cause.title().to_lowercase()
    ))
}

/// The advice that would have paid on this very work, surest saving first. A setting is made once
/// and then falls silent. A habit would come up for ever, so it waits for a dear pull request.
fn changes(report: &Report) -> Vec<String> {
    if multiple(report).is_some_and(|multiple| multiple < 1.0 / USUAL_WITHIN) {
        return Vec::new();
    }
    let least = Usd::from_dollars(ADVICE_SHARE * report.usd().dollars()).max(WORTH_A_LINE);
    let is_apt = |one: &&Recommendation| {
        one.verdict() == Some(Verdict::Suggest)
            && (one.advice.is_setting || is_dear(report))
            && !report.forecast.changes(&one.advice)
    };
    let apt = report.recommendations.iter().filter(is_apt);
    let mut paying = Vec::from_iter(apt.filter_map(|one| Some((one, one.saving_here?))));
    paying.retain(|(_, here)| here.low >= least);
    paying.sort_by_key(|(_, here)| -here.low);
    let line = |(one, _): &(&Recommendation, _)| {
        let team = one.advice.saving;
        let monthly = match one.saving_here.is_some_and(|here| here.high < team.high) {
            true => format!(", {} a month", words::saving(team, one.advice.ceiling)),
            false => String::new(),
        };
        format!(
            "✅ **{}** ({}): {} here{monthly}. {}",
            words::advice_title(report, one),
            words::probability(one.p_yes().unwrap_or_default()),
            words::saving_here(one),
            advice::how(report, one)
        )
    };
    paying.iter().map(line).collect()
}

fn fold(report: &Report, extras: &Extras, rows: usize) -> String {
    let mut blocks = Vec::new();
    if report.has_cost() {
        blocks.extend(words::warnings(report).into_iter().map(quote));
    }
    blocks.extend(words::related(report));
    blocks.extend([
        tables::where_it_went(report),
        largest::unnamed_files(report),
        tables::causes(report),
        forecast_rows(report),
        tables::verdicts(report, report.recommendations.iter()),
    ]);
    blocks.extend(extras.folded.iter().cloned());
    blocks.extend(tables::sessions_and_commits(report, rows));
    blocks.push(tables::method(report));
    folded(FOLD, &blocks)
}

/// Each file's part, unless the line above the fold has said it all.
fn forecast_rows(report: &Report) -> String {
    let files = &report.forecast.instructions;
    if files.len() == 1 && report.forecast.instructions_matter() {
        return String::new();
    }
    let rows = files.iter().filter(|it| it.usd.abs() >= Usd::from_cents(1));
    let rows = rows.map(|it| format!("{} | {:+} a month", code_span(&it.path), it.usd));
    table("Changes to the instructions | Team", "---|--:", rows)
}
