//! Words the Decision Rationale that is written into an issue.

use jiff::civil::Date;

use super::choice::{Choice, Contest, Ground};
use super::evidence::{DIMENSIONS, Evidence, Existing};
use crate::text;

const NAMES_SHOWN: usize = 3;

pub fn write(contest: &Contest, choice: &Choice, today: Date) -> String {
    let entries = || contest.reading.options.iter().zip(&contest.evidence);
    let winners: Vec<_> = contest
        .reading
        .each_of(&choice.labels)
        .map(|option| option.title.as_str())
        .collect();
    let columns = DIMENSIONS.map(|(name, _)| name);

    let mut lines = vec![
        "### Decision Rationale\n".to_owned(),
        format!("Decided by `git decide issue` on {today}.\n"),
        format!("**Selected**: {}\n", winners.join(" + ")),
        format!(
            "**Reasoning**: {} {}\n",
            ground(&choice.ground),
            standing(contest, choice)
        ),
        "#### Scoring Summary\n".to_owned(),
        format!("| Option | {} | Total |", columns.join(" | ")),
        format!(
            "|--------|{}|-------|",
            columns.map(|name| "-".repeat(name.len() + 2)).join("|")
        ),
    ];
    lines.extend(entries().map(|(option, Evidence { scores, .. })| {
        let cells = scores.each().map(|score| format!("{score}/3")).join(" | ");
        let title = option.title.replace("\\|", "|").replace('|', "\\|");
        format!("| {title} | {cells} | {}/12 |", scores.total)
    }));
    lines.push("\n**Key evidence**:".to_owned());
    lines.extend(
        entries()
            .map(|(option, evidence)| format!("- {}: {}", option.title, key_evidence(evidence))),
    );
    lines.join("\n")
}

fn ground(ground: &Ground) -> String {
    match ground {
        Ground::Caller => "The caller chose it with `--pick`.".to_owned(),
        Ground::Person => "A person chose it at the terminal.".to_owned(),
        Ground::Recommendation { .. } => "The issue's own text recommends it.".to_owned(),
        Ground::Vendor {
            vendor,
            model,
            confidence,
        } => {
            format!(
                "The vendor `{vendor}` ({}) chose it with confidence {confidence:.2}.",
                code(model)
            )
        }
        Ground::Score => "It has the top score, which `--best` accepts as the choice.".to_owned(),
    }
}

fn standing(contest: &Contest, choice: &Choice) -> String {
    let best_total = |of_winners: bool| {
        let entries = contest.reading.options.iter().zip(&contest.evidence);
        let side =
            entries.filter(|(option, _)| choice.labels.contains(&option.label) == of_winners);
        side.map(|(_, evidence)| evidence.scores.total).max()
    };
    let own = best_total(true).unwrap_or(0);
    let rival = best_total(false).map_or_else(String::new, |rival| {
        format!(", and the best other option {rival}/12")
    });
    let source = match &contest.scored_by {
        Some(vendor) => format!("In the view of `{vendor}`"),
        None => "On counted evidence".to_owned(),
    };
    let part = match choice.ground {
        Ground::Score => "",
        _ => " The scores did not make the choice.",
    };
    format!("{source} it scores {own}/12{rival}.{part}")
}

fn key_evidence(evidence: &Evidence) -> String {
    let reuse = listing("Can reuse", evidence.existing.iter().map(describe));
    let lack = listing(
        "Not in the repository:",
        evidence.missing.iter().map(|name| code(name)),
    );
    let sentences: Vec<_> = reuse.into_iter().chain(lack).collect();
    if sentences.is_empty() {
        return "The repository offers no evidence on it.".to_owned();
    }
    sentences.join(" ")
}

fn describe(found: &Existing) -> String {
    let name = code(&found.name);
    let place = code(&found.at.to_string());
    match found.at.line {
        None => place,
        Some(_) => format!("{name} ({place}; {})", found.counts()),
    }
}

fn listing(lead: &str, mut items: impl Iterator<Item = String>) -> Option<String> {
    let shown: Vec<_> = items.by_ref().take(NAMES_SHOWN).collect();
    let more = match items.count() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    (!shown.is_empty()).then(|| format!("{lead} {}{more}.", shown.join(", ")))
}

/// A code span that a file's or a model's name cannot break out of.
fn code(name: &str) -> String {
    format!("`{}`", text::terminal(name).replace('`', "'"))
}
