//! The report at a terminal: one screen, the news first.

use anstyle::Style;

use super::screen::{Row, Screen};
use super::{groups, period, sources, words};
use crate::analysis::Advice;
use crate::points::Verdict;
use crate::query::{BranchCost, CommitCost, Comparison, Groups, Report, SessionCost};
use crate::text::{self, count};
use crate::ui::{CAUTION, FAINT, GOOD, STRONG};
use crate::usage::Usd;

const CAUSE_ROWS: usize = 4;
const KIND_ROWS: usize = 6;
pub const TOP_ROWS: usize = 3;
const COMMIT_ROWS: usize = 6;
const NAME_CHARS: usize = 44;

pub fn render(report: &Report, width: usize) -> String {
    let mut screen = Screen::new(width);
    screen.paragraph(STRONG, &words::headline(report));
    screen.paragraph(Style::new(), &words::basis(report));
    if report.range.is_none() && report.has_cost() {
        screen.paragraph(Style::new(), &fates(report));
    }
    let about_period = match report.groups.first() {
        Some(groups) => period::sentences_for(report, groups),
        None => period::sentences(report),
    };
    let sentences = words::related(report).into_iter().chain(about_period);
    for sentence in sentences.chain(super::forecast::plain(report)) {
        screen.paragraph(Style::new(), &sentence);
    }
    for warning in words::warnings(report) {
        screen.paragraph(CAUTION, &warning);
    }
    if report.session_count() == 0 {
        return screen.finish();
    }
    if let Some(groups) = report.groups.first() {
        screen.section(&format!("By {}", groups.by.noun), group_rows(groups));
        return screen.finish();
    }

    causes(&mut screen, report);
    if report.is_dated {
        for (title, changes) in period::changes(report, CAUSE_ROWS) {
            let row = |(name, usd): (String, Usd)| Row::new(format!("{usd:+}"), name);
            screen.section(&title, changes.into_iter().map(row));
        }
    }
    advice(&mut screen, report);
    let (title, dearest) = if report.range.is_some() || report.branches.len() < 2 {
        ("Dearest commits", commits(report))
    } else {
        let branches = report.branches.iter().take(TOP_ROWS);
        let rows = branches.map(|it| branch(report, it));
        ("Dearest branches", rows.collect())
    };
    let outliers = Vec::from_iter(outliers(report).map(|row| {
        // A branch of one session has said it already.
        let is_said = dearest.iter().any(|said| said.detail == row.detail);
        Row {
            detail: row.detail.filter(|_| !is_said),
            ..row
        }
    }));
    screen.section(title, dearest);
    screen.section("Unusually dear sessions", outliers);
    screen.gap();
    screen.paragraph(FAINT, &small_print(report));
    screen.finish()
}

/// "$40.00 shipped, $5.10 open, $2.00 unattributed". The parts add up to the total.
fn fates(report: &Report) -> String {
    let fates = words::fates(report);
    let parts = Usd::round_together(&fates.map(|(_, usd)| usd));
    let named = fates
        .into_iter()
        .zip(parts)
        .filter(|(_, usd)| !usd.is_zero());
    let shown = named.map(|((fate, _), usd)| format!("{usd} {fate}"));
    shown.collect::<Vec<_>>().join(", ")
}

fn group_rows(groups: &Groups) -> Vec<Row> {
    let row = |shown: groups::Shown| {
        let line = format!("{}  {}", shown.name(), shown.about());
        Row {
            detail: shown.remarks(),
            ..Row::new(
                format!("{} {:>3}%", shown.cost(), shown.percent),
                line.trim_end(),
            )
        }
    };
    groups::shown(groups).into_iter().map(row).collect()
}

fn causes(screen: &mut Screen, report: &Report) {
    if let Some(comparison) = report.comparison() {
        let (title, causes) = words::gap(report.usd(), comparison, CAUSE_ROWS);
        screen.section(
            &title,
            causes
                .into_iter()
                .map(|(cause, usd)| Row::new(format!("{usd:+}"), cause)),
        );
    }
    let rows = if report.comparison().is_some() {
        CAUSE_ROWS
    } else {
        KIND_ROWS
    };
    screen.section("Where it went", sources::screen_rows(&report.work, rows));
    let unusual = sources::larger_than_usual(&report.work, &report.sources.usual);
    if let Some(unusual) = unusual.filter(|_| report.range.is_some()) {
        screen.paragraph(Style::new(), &format!("{unusual}."));
    }
}

fn advice(screen: &mut Screen, report: &Report) {
    let open = report
        .recommendations
        .iter()
        .filter(|one| one.verdict() != Some(Verdict::Skip));
    let suggested = open
        .clone()
        .filter(|one| one.verdict() == Some(Verdict::Suggest))
        .count();
    let rows: Vec<Row> = (open.take(TOP_ROWS.max(suggested)))
        .map(|one| {
            let suggest = one.verdict() == Some(Verdict::Suggest);
            let mut line = format!(
                "{}: {}",
                words::advice_title(report, one),
                words::verdict(one)
            );
            if report.range.is_some() && one.saving_here.is_some() {
                line += &format!("; here {}", words::saving_here(one));
            }
            Row {
                style: if suggest { GOOD } else { Style::new() },
                detail: match (suggest, &one.advice) {
                    (
                        true,
                        Advice {
                            is_setting: true,
                            trade,
                            ..
                        },
                    ) => Some(format!("Run {}. {trade}", super::advice::how(report, one))),
                    (true, advice) => Some(format!("{} {}", advice.action, advice.trade)),
                    // The title alone does not say which file, command or server is meant.
                    (false, advice) => advice.names_source.then(|| advice.action.clone()),
                },
                ..Row::new(words::saving(one.advice.saving, one.advice.ceiling), line)
            }
        })
        .collect();
    match words::no_advice(report).filter(|_| rows.is_empty()) {
        Some(sentence) => {
            screen.gap();
            screen.paragraph(Style::new(), &sentence);
        }
        None => screen.section_under(
            "What to change, and the team's saving over 30 days",
            super::advice::plan(report),
            rows,
        ),
    }
    let taken = report.recommendations.iter().filter_map(|one| {
        let effect = || one.effect.as_ref().map(ToString::to_string);
        let needs_attention = super::advice::needs_attention(one);
        Some(Row {
            detail: Some(super::advice::progress(report, one).or_else(effect)?),
            style: if needs_attention {
                crate::ui::CAUTION
            } else {
                Style::new()
            },
            ..Row::new(words::verdict(one), words::advice_title(report, one))
        })
    });
    screen.section_under("Advice that was taken", super::advice::saved(report), taken);
}

fn branch(report: &Report, branch: &BranchCost) -> Row {
    let name = text::shorten(&branch.name, NAME_CHARS);
    let pull = branch
        .pull
        .filter(|pull| branch.name != format!("PR {pull}") && branch.comparison.is_some());
    let name = pull.map_or(name.to_string(), |pull| format!("{name} (#{pull})"));
    let mut line = format!("{name}, {}", count(branch.commits, "commit"));
    if let Some(comparison) = &branch.comparison {
        line += &format!(", {}", words::beside_usual(branch.work.usd(), comparison));
    }
    let is_dear = |it: &Comparison| branch.work.usd().dollars() > 1.5 * it.usual.dollars();
    let unusual = sources::larger_than_usual(&branch.work, &report.sources.usual);
    Row {
        detail: unusual.filter(|_| branch.comparison.as_ref().is_some_and(is_dear)),
        ..Row::new(words::cost(&branch.work, branch.work.usd()), line)
    }
}

fn commits(report: &Report) -> Vec<Row> {
    let mut commits: Vec<&CommitCost> = report.commits.iter().collect();
    commits.sort_by_key(|commit| -commit.work.usd());
    let limit = if report.range.is_some() {
        COMMIT_ROWS
    } else {
        TOP_ROWS
    };
    commits.truncate(limit);
    let mut costs = Vec::from_iter(commits.iter().map(|commit| commit.work.usd()));
    let others = report.usd() - report.unattributed - costs.iter().copied().sum();
    costs.extend([others, report.unattributed]);
    let costs = Usd::round_together(&costs);
    let mut rows: Vec<Row> = (commits.iter().zip(&costs))
        .map(|(commit, &usd)| {
            let subject = text::shorten(
                commit.subject.as_deref().unwrap_or_default(),
                NAME_CHARS + 16,
            );
            let unsure = if commit.has_unsure_link {
                " (unsure link)"
            } else {
                ""
            };
            let line = format!("{} {subject}{unsure}", words::short_sha(&commit.sha));
            Row::new(words::cost(&commit.work, usd), line)
        })
        .collect();
    if report.commit_count() > limit {
        let others = count(report.commit_count() - limit, "other commit");
        rows.push(Row::new(costs[limit], others));
    }
    rows
}

fn outliers(report: &Report) -> impl Iterator<Item = Row> {
    report.outliers.iter().take(TOP_ROWS).map(|explained| {
        let outlier = &explained.outlier;
        let session = words::short_session(&outlier.session.id);
        let line = format!(
            "{session} on {}, {}",
            outlier.day,
            words::outlier(explained)
        );
        let covered = report.sessions.iter().find(|it| it.key == outlier.session);
        let unusual =
            |it: &SessionCost| sources::larger_than_usual(&it.work, &report.sources.usual);
        Row {
            detail: covered.and_then(unusual),
            ..Row::new(outlier.usd, line)
        }
    })
}

fn small_print(report: &Report) -> String {
    let mut notes = Vec::new();
    if report.range.as_ref().is_some_and(|it| it.note.is_none()) {
        notes.push(words::range_basis(report));
    }
    if report
        .recommendations
        .iter()
        .any(|one| one.verdict() != Some(Verdict::Skip))
    {
        notes.push(words::ADVICE_CAVEAT.into());
    }
    notes.extend(words::footnotes(report));
    if let Some(prices) = report.caveats.prices.last() {
        notes.push(format!("Prices of {prices}."));
    }
    notes.push("For the evidence: git decide explain <session|commit|advice>".into());
    notes.join(" ")
}
