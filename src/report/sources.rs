//! The bill by source in words, for every format.

use std::collections::BTreeMap;

use super::screen::Row;
use super::words;
use crate::analysis::{self, Moment, MomentKind, Work};
use crate::query::SourceCost;
use crate::text::{code_span, count};
use crate::usage::{SourceId, SourceKind, Usd};

const NAMES_IN_A_LINE: usize = 3;
const NAME_CHARS: usize = 40;
/// A name with less than this share of the whole is not worth its place in a line.
const MIN_NAME_SHARE: f64 = 0.002;
/// A kind with this share of the whole has a row, however many others do.
const LARGE_SHARE: f64 = 0.15;
/// What has a name can be acted on, so it counts this much more in the contest for a row.
const NAME_WEIGHT: f64 = 3.0;
const UNUSUAL_SOURCES: usize = 2;

/// One kind's part of some work.
pub struct KindCost<'a> {
    pub kind: SourceKind,
    pub usd: Usd,
    /// Dearest first.
    pub sources: Vec<(&'a SourceId, Usd)>,
}

/// Dearest first.
pub fn by_kind(work: &Work) -> Vec<KindCost<'_>> {
    let mut kinds: BTreeMap<SourceKind, Vec<_>> = BTreeMap::new();
    for (id, &usd) in work.sources.iter().filter(|(_, usd)| **usd > Usd::ZERO) {
        kinds.entry(id.kind).or_default().push((id, usd));
    }
    let mut kinds = Vec::from_iter(kinds.into_iter().map(|(kind, mut sources)| {
        sources.sort_by_key(|&(_, usd)| -usd);
        let usd = sources.iter().map(|&(_, usd)| usd).sum();
        KindCost { kind, usd, sources }
    }));
    kinds.sort_by_key(|kind| -kind.usd);
    kinds
}

/// False for work that was recorded without its sources.
pub fn is_itemised(work: &Work) -> bool {
    work.sources.keys().any(|id| id.kind != SourceKind::Other)
}

/// The dearest kinds, each with its dearest names. The rows add up to the total, to the cent.
pub fn where_it_went(work: &Work, rows: usize) -> Vec<(String, Usd)> {
    if !is_itemised(work) {
        let parts = words::spending(work, rows);
        let percents = words::percents(&Vec::from_iter(parts.iter().map(|(_, usd)| *usd)));
        let row = |((title, usd), percent)| (format!("{title} ({percent}%)"), usd);
        return parts.into_iter().zip(percents).map(row).collect();
    }
    let mut kinds = by_kind(work);
    let is_notable = |&&(id, usd): &&(&SourceId, Usd)| {
        let is_choice = id.is_named() && id.kind != SourceKind::Opening;
        is_choice && usd.dollars() >= MIN_NAME_SHARE * work.usd().dollars()
    };
    let mut by_worth = Vec::from_iter(kinds.iter().map(|it| {
        let has_names = it.sources.iter().any(|source| is_notable(&source));
        (
            it.kind,
            it.usd.dollars() * if has_names { NAME_WEIGHT } else { 1.0 },
        )
    }));
    by_worth.sort_by(|a, b| b.1.total_cmp(&a.1));
    by_worth.truncate(if kinds.len() > rows { rows - 1 } else { rows });
    let is_large = |usd: Usd| usd.dollars() >= LARGE_SHARE * work.usd().dollars();
    kinds.retain(|it| is_large(it.usd) || by_worth.iter().any(|&(kind, _)| kind == it.kind));

    let mut amounts = Vec::from_iter(kinds.iter().map(|kind| kind.usd));
    amounts.push(work.usd() - amounts.iter().copied().sum());
    let percents = words::percents(&amounts);
    let amounts = Usd::round_together(&amounts);
    let line = |((kind, percent), &shown): ((&KindCost, &i64), &Usd)| {
        let names = kind.sources.iter().filter(is_notable).take(NAMES_IN_A_LINE);
        // Rounding may take a cent from the row, and no name may then outgrow it.
        let name = |&(id, usd): &(&SourceId, Usd)| format!("{} {}", short_name(id), usd.min(shown));
        let names = Vec::from_iter(names.map(name));
        let colon = if names.is_empty() { "" } else { ": " };
        format!(
            "{} ({percent}%){colon}{}",
            kind.kind.title(),
            names.join(", ")
        )
    };
    let rest = format!("Everything else ({}%)", percents[kinds.len()]);
    let lines = kinds.iter().zip(&percents).zip(&amounts).map(line);
    let rows = lines.chain([rest]).zip(amounts.iter().copied());
    rows.filter(|(_, usd)| !usd.is_zero()).collect()
}

/// The same for a terminal, and under it the parts that cut across the sources.
pub fn screen_rows(work: &Work, rows: usize) -> Vec<Row> {
    let lines = where_it_went(work, rows).into_iter();
    let mut rows = Vec::from_iter(lines.map(|(line, usd)| Row::new(usd, line)));
    let across = [
        (work.drivers.rewrites, "went to cache rewrites"),
        (work.subagents, "was spent by subagents"),
    ];
    let is_large = |(usd, _): &(Usd, _)| usd.dollars() > 0.05 * work.usd().dollars();
    let across = across.into_iter().filter(is_large);
    let across = Vec::from_iter(across.map(|(usd, words)| format!("{usd} {words}")));
    if let Some(last) = rows
        .last_mut()
        .filter(|_| is_itemised(work) && !across.is_empty())
    {
        last.detail = Some(format!("Of all this, {}.", across.join(" and ")));
    }
    rows
}

/// "Larger than usual: cargo test output, $12.10 (34% of this, 4% of the team's)."
pub fn larger_than_usual(work: &Work, usual: &Work) -> Option<String> {
    let found = analysis::unusual_sources(work, usual);
    let phrases = Vec::from_iter(found.iter().take(UNUSUAL_SOURCES).map(|it| {
        let title = match it.id.is_named() {
            true => label(&it.id),
            false if it.id.kind == SourceKind::Mcp => it.id.kind.title().to_owned(),
            false => it.id.kind.title().to_lowercase(),
        };
        // Teammates may not share the name, so its absence does not show that it costs them nothing.
        let beside = match it.usual_share {
            ..0.005 => String::new(),
            share => format!(", usually {:.0}%", 100.0 * share),
        };
        let share = words::percent(it.usd, work.usd());
        format!("{title} {} ({share}{beside})", it.usd)
    }));
    (!phrases.is_empty()).then(|| format!("Larger than usual: {}", phrases.join("; ")))
}

/// A source where nothing beside it says what kind it is.
pub fn label(id: &SourceId) -> String {
    labelled(id, short_name(id))
}

/// The same in Markdown, for a source with a name.
pub fn code_label(id: &SourceId) -> String {
    match id.kind {
        SourceKind::Instructions if id.path().is_none() => id.to_string(),
        _ => labelled(id, code_span(&short_name(id))),
    }
}

pub fn full_label(id: &SourceId) -> String {
    labelled(id, id.to_string())
}

fn labelled(id: &SourceId, name: String) -> String {
    match id.kind {
        SourceKind::Instructions | SourceKind::File => name,
        SourceKind::Command | SourceKind::Tool | SourceKind::Mcp if !id.is_named() => name,
        SourceKind::Command => format!("{name} output"),
        SourceKind::Tool => format!("{name} results"),
        SourceKind::Mcp => format!("MCP server {name}"),
        SourceKind::Opening if id.is_named() => format!("{name}'s system prompt and tools"),
        _ if id.is_named() => name,
        kind => kind.title().to_lowercase(),
    }
}

/// A long path loses its start, since its end says most.
fn short_name(id: &SourceId) -> String {
    let name = id.to_string();
    let excess = name.chars().count().saturating_sub(NAME_CHARS);
    match name.char_indices().nth(excess + 1).filter(|_| excess > 0) {
        Some((start, _)) => {
            let end = &name[start..];
            format!("…{}", &end[end.find('/').unwrap_or(0)..])
        }
        None => name,
    }
}

/// "12 reads of about 8.1k tokens, in 4 sessions".
pub fn usage(cost: &SourceCost) -> String {
    let sessions = count(cost.sessions, "session");
    let noun = match cost.id.kind {
        SourceKind::Opening | SourceKind::Instructions => "load",
        SourceKind::File => "read",
        SourceKind::Command => "run",
        SourceKind::Tool | SourceKind::Mcp => "call",
        SourceKind::Summary => "compaction",
        _ => return format!("in {sessions}"),
    };
    match cost.usual_tokens() {
        Some(size) => {
            let uses = count(cost.uses, noun);
            format!("{uses} of about {} tokens, in {sessions}", tokens(size))
        }
        None => format!("in {sessions}"),
    }
}

/// "640", "8.1k", "142k".
pub fn tokens(tokens: u64) -> String {
    match tokens {
        ..1000 => tokens.to_string(),
        1000..9950 => format!("{:.1}k", tokens as f64 / 1e3),
        9950..999_500 => format!("{:.0}k", tokens as f64 / 1e3),
        _ => format!("{:.1}M", tokens as f64 / 1e6),
    }
}

/// The dearest moments and the largest compaction, in order of time.
pub fn chief_moments(moments: &[Moment], limit: usize) -> Vec<&Moment> {
    let compactions = moments
        .iter()
        .filter(|it| it.kind == MomentKind::Compaction);
    let mut chief = Vec::from_iter(moments.iter().filter(|it| it.usd >= Usd::from_cents(1)));
    chief.sort_by_key(|moment| -moment.usd);
    chief.splice(..0, compactions.max_by_key(|it| it.tokens));
    chief.truncate(limit);
    chief.sort_by_key(|moment| moment.request);
    chief
}

pub fn moment(moment: &Moment) -> String {
    let size = tokens(moment.tokens);
    let what = match (moment.kind, &moment.source, moment.pause_minutes) {
        (MomentKind::Jump, Some(source), _) => format!("+{size} tokens, chiefly {}", label(source)),
        (MomentKind::Jump, None, _) => format!("+{size} tokens"),
        (MomentKind::ColdCache, _, Some(minutes @ ..120)) => {
            format!("cold cache after {minutes} minutes, {size} tokens sent again")
        }
        (MomentKind::ColdCache, _, Some(minutes)) => {
            let hours = minutes / 60;
            format!("cold cache after {hours} hours, {size} tokens sent again")
        }
        (MomentKind::ColdCache, _, None) => format!("cache missed, {size} tokens sent again"),
        (MomentKind::Compaction, ..) => format!("compacted by {size} tokens"),
    };
    let time = moment.time.strftime("%H:%M");
    format!("{time}, request {}: {what}", moment.request)
}
