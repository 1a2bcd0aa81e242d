//! The sentences on what a range's changes will cost the team. Each is safe as Markdown.

use super::words;
use crate::analysis::Saving;
use crate::query::{Forecast, Report, SettingChange};
use crate::text::{code_span, count};
use crate::usage::Usd;

/// The changes that matter, each with whether it raises the cost.
fn sentences(report: &Report) -> Vec<(bool, String)> {
    let forecast = &report.forecast;
    let (made, undone): (Vec<_>, Vec<_>) =
        forecast.settings_that_matter().partition(|it| it.is_made);
    let sentences = [
        instructions(forecast),
        settings("applies", &made, forecast.together),
        settings("undoes", &undone, None),
    ];
    sentences.into_iter().flatten().collect()
}

/// The same with no bold type.
pub fn plain(report: &Report) -> impl Iterator<Item = String> {
    let sentences = sentences(report).into_iter();
    sentences.map(|(_, sentence)| sentence.replace("**", ""))
}

/// The same for a comment.
pub fn lines(report: &Report) -> Vec<String> {
    let line = |(raises, sentence)| format!("{} {sentence}", if raises { "📈" } else { "📉" });
    sentences(report).into_iter().map(line).collect()
}

fn instructions(forecast: &Forecast) -> Option<(bool, String)> {
    let usd = forecast.instructions_usd();
    let raises = usd > Usd::ZERO;
    let files = &forecast.instructions;
    let chief = files.iter().find(|it| (it.usd > Usd::ZERO) == raises);
    let chief = chief.filter(|_| forecast.instructions_matter())?;
    let (verb, preposition) = if raises {
        ("adds", "to")
    } else {
        ("cuts", "from")
    };
    let others = match files.len() - 1 {
        0 => String::new(),
        others => format!(", and changes {}", count(others, "other instruction file")),
    };
    let size = size(chief.chars.unsigned_abs());
    let path = code_span(&chief.path);
    let monthly = match usd.abs().dollars() {
        dollars @ 5.0.. => format!("${dollars:.0}"),
        _ => usd.abs().to_string(),
    };
    let less = if raises { "" } else { " less" };
    let change = format!("This {verb} {size} {preposition} {path}{others}");
    Some((
        raises,
        format!("{change}: about **{monthly} a month**{less} for the team."),
    ))
}

/// `together` is their joint saving, if that was replayed.
fn settings(
    verb: &str,
    changes: &[&SettingChange],
    together: Option<Saving>,
) -> Option<(bool, String)> {
    let size = |change: &&&SettingChange| change.expected().abs();
    let largest = changes.iter().max_by_key(size)?;
    let ids = Vec::from_iter(changes.iter().map(|it| format!("`{}`", it.advice.id)));
    // Savings overlap, so with no joint replay the largest stands for them all.
    let (saving, share) = match (together, changes.len()) {
        (_, 1) => (largest.saving, ""),
        (Some(together), _) => (together, "together that"),
        (None, _) => (largest.saving, "the largest alone"),
    };
    let raises = saving.low + saving.high < Usd::ZERO;
    let (effect, amount) = match raises {
        true => ("costs", saving.scaled(-1.0).ordered()),
        false => ("saves", saving),
    };
    let is_ceiling = changes.iter().all(|it| it.advice.ceiling);
    let amount = words::saving(amount, is_ceiling);
    let subject = if share.is_empty() { "that" } else { share };
    let mut sentence = format!(
        "This {verb} {}: {subject} {effect} the team **{amount} a month**.",
        ids.join(" and ")
    );
    if let Some(fault) = largest.unaccepted {
        let agent = largest.advice.agent.title();
        sentence += &format!(" {agent} ignores `{}`, which has {fault}.", largest.path);
    }
    Some((raises, sentence))
}

fn size(chars: u64) -> String {
    match chars {
        ..1000 => count(chars, "character"),
        1000..9950 => format!("{:.1} KB", chars as f64 / 1e3).replace(".0", ""),
        _ => format!("{:.0} KB", chars as f64 / 1e3),
    }
}
