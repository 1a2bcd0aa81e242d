//! Chooses the sources that a comment names. Each must be large enough to be worth changing.

use super::blocks::table;
use crate::query::{Report, SourceCost};
use crate::report::sources::{by_kind, code_label, is_itemised, tokens};
use crate::report::words;
use crate::text::{self, code_span};
use crate::usage::{SourceKind, Usd};

const NAMED_ROWS: usize = 3;
/// The shares of the cost from which a table has its first name, its other names, and a whole kind.
const FIRST_NAME_SHARE: f64 = 0.01;
const NAME_SHARE: f64 = 0.03;
const KIND_SHARE: f64 = 0.1;
/// A quiet comment names a source from this share of the cost, and from this amount.
const QUIET_SHARE: f64 = 0.05;
const QUIET_LEAST: Usd = Usd::from_cents(25);

/// One sentence. Instructions are left out, since they would be named on every pull request.
pub fn file_or_command(report: &Report) -> Option<String> {
    let mut rows = named(report, QUIET_SHARE).filter(|row| row.usd >= QUIET_LEAST);
    let dearest = rows.find(|row| matches!(row.id.kind, SourceKind::File | SourceKind::Command))?;
    let kind = dearest.id.kind.id();
    let name = code_label(&dearest.id);
    Some(format!("Dearest {kind}: {name}, {}.", dearest.usd))
}

/// A table of the dearest names and the largest of all else, so that they are seen in proportion.
pub fn sources(report: &Report, rows: usize) -> String {
    let mut names = Vec::from_iter(named(report, NAME_SHARE));
    // An agent's own tools are not the team's to change.
    let is_ours = |row: &&SourceCost| row.id.kind != SourceKind::Tool;
    if !names.iter().any(is_ours) {
        names.extend(named(report, FIRST_NAME_SHARE).find(is_ours));
    }
    names.truncate(NAMED_ROWS.min(rows));

    let kinds = by_kind(&report.work).into_iter();
    let kinds = kinds.filter(|it| it.kind != SourceKind::Other);
    let mut rests = Vec::from_iter(kinds.map(|it| {
        let own = names.iter().filter(|row| row.id.kind == it.kind);
        let taken: Usd = own.map(|row| row.usd).sum();
        let title = match (taken.is_zero(), it.kind) {
            (true, kind) => kind.title().to_owned(),
            (false, SourceKind::Mcp) => "Other MCP results".to_owned(),
            (false, kind) => format!("Other {}", kind.title().to_lowercase()),
        };
        (title, it.usd - taken)
    }));
    rests.retain(|&(_, usd)| has_share(report, usd, KIND_SHARE));
    rests.sort_by_key(|&(_, usd)| -usd);
    rests.truncate(rows - names.len());

    let mut shown = Vec::from_iter(
        names
            .iter()
            .map(|row| (with_size(row), row.usd))
            .chain(rests),
    );
    shown.sort_by_key(|&(_, usd)| -usd);
    let rows = shown.iter().map(|(name, usd)| format!("{name} | {usd}"));
    table("Largest sources |", "---|--:", rows)
}

/// The ledger holds less than the author's machine, which has the files' names and the moments at
/// which the context jumped.
pub fn where_to_look(report: &Report) -> Option<String> {
    let dearest = report.sessions.first().filter(|it| is_itemised(&it.work))?;
    let session = words::short_session(&dearest.key.id);
    let share = match report.sessions.len() {
        1 => String::new(),
        _ => format!(
            "Session {} spent {} of it. ",
            text::markdown(session),
            dearest.work.usd()
        ),
    };
    let command = code_span(&format!("git decide explain {session}"));
    Some(format!(
        "🔎 {share}For its files and dearest moments, the author can run {command}."
    ))
}

/// Says why, where much went to files and none has a name.
pub fn unnamed_files(report: &Report) -> String {
    let rows = report.sources.rows.iter();
    match Vec::from_iter(rows.filter(|row| row.id.kind == SourceKind::File))[..] {
        [rest] if !rest.id.is_named() && has_share(report, rest.usd, KIND_SHARE) => {
            "Files are named here if their author has set `git config decide.ledger.shareFiles \
             true`, which shares hashes of the dearest tracked paths."
                .into()
        }
        _ => String::new(),
    }
}

/// The sources that someone could shorten, quieten or drop, dearest first.
fn named(report: &Report, share: f64) -> impl Iterator<Item = &SourceCost> {
    use SourceKind::{Command, File, Instructions, Mcp, Tool};
    report.sources.rows.iter().filter(move |row| {
        let is_choice = matches!(row.id.kind, Command | File | Instructions | Mcp | Tool);
        is_choice && row.id.is_named() && has_share(report, row.usd, share)
    })
}

fn has_share(report: &Report, usd: Usd, share: f64) -> bool {
    usd.dollars() >= share * report.usd().dollars()
}

/// A session's count of uses may include other pull requests', so only their size is given.
fn with_size(row: &SourceCost) -> String {
    let label = code_label(&row.id);
    let each = match row.id.kind {
        SourceKind::File => "a read",
        SourceKind::Command => "a run",
        SourceKind::Tool | SourceKind::Mcp => "a call",
        _ if row.id.is_instruction_file() => "in every request",
        _ => "a load",
    };
    match row.usual_tokens() {
        Some(size) => format!("{label}, {} tokens {each}", tokens(size)),
        None => label,
    }
}
