//! `git decide sessions`.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use comfy_table::{CellAlignment, Table};

use super::{Context, Exit};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::ledger::{Ledger, State};
use crate::linker::claim;
use crate::report::words;
use crate::run;
use crate::text;
use crate::transcripts::{self, Found, Listed, Options, Searched};
use crate::ui::FAINT;
use crate::usage::{AgentId, CostBasis, Prices, Summary, Tokens, Unpriced, Usd};

/// List agent sessions and what each cost
///
/// Reads the transcripts on this machine and lists the sessions that worked in this repository,
/// oldest first. Costs are list-price equivalents. Nothing is sent or committed.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// List every session on this machine; works outside a repository
    #[arg(long)]
    all: bool,
    /// Print one row of `sessions.jsonl` for each session
    #[arg(long)]
    json: bool,
    /// Read only this agent's transcripts
    #[arg(long = "harness", value_name = "ID", value_parser = super::agent_id())]
    agent: Option<AgentId>,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let ui = &context.ui;
    let repo = if args.all {
        Repo::discover().ok().flatten()
    } else {
        Some(context.repo()?)
    };
    let config = context.config(repo.as_ref())?;
    let prices = config.prices.table()?;
    let home = std::env::home_dir();
    let found = match repo.filter(|_| !args.all) {
        None => transcripts::list(args.agent, &prices, ui),
        Some(repo) => {
            let options = Options {
                agent: args.agent,
                scope: Some(claim::checkouts(&repo, &config)),
                // A session whose folder is gone is claimed by its edits.
                evidence: true,
                ..Options::default()
            };
            let found = transcripts::read(&options, &prices, ui);
            let ledger = Ledger::open(&repo, &config)?;
            let mut state = State::default();
            let ours = claim::select(&repo, &config, &ledger, &mut state, found.sessions)?;
            let mut ours = run::own_work(ours, &ledger, &mut state)?;
            ours.sort_by_key(|session| (session.agent, session.start()));
            Found {
                sessions: Vec::from_iter(ours.iter().map(|it| Listed::of(it, home.as_deref()))),
                warnings: found.warnings,
                searched: found.searched,
            }
        }
    };
    let gaps = transcripts::gap_warnings(found.sessions.iter().map(|it| it.gaps));
    let unpriced = unpriced(&found.sessions, &prices);
    for warning in found.warnings.iter().chain(&gaps).chain(&unpriced) {
        ui.warn(warning);
    }

    let title = |it: &Listed| Some((it.summary.session_id.clone(), it.title.clone()?));
    let titles = found.sessions.iter().filter_map(title).collect();
    let rows = summaries(found.sessions, home.as_deref());
    if rows.is_empty() {
        ui.note(nothing_found(&found.searched, args.all));
    } else if args.json {
        ui.print(json_lines(&rows)?)?;
    } else {
        ui.print_styled(&table(rows, &titles, &prices))?;
    }
    Ok(Exit::Done)
}

fn summaries(sessions: Vec<Listed>, home: Option<&Path>) -> Vec<Summary> {
    let mut roots = HashMap::new();
    let mut root_of = |folder: PathBuf| {
        let root = roots
            .entry(folder)
            .or_insert_with_key(|it| work_tree(it, home));
        root.clone()
    };
    let row = |listed: Listed| Summary {
        repo: listed.folder.and_then(&mut root_of),
        ..listed.summary
    };
    sessions.into_iter().map(row).collect()
}

/// The work tree that holds `folder`, with the home folder written as `~`.
fn work_tree(folder: &Path, home: Option<&Path>) -> Option<String> {
    let is_root = |it: &&Path| it.join(".git").is_file() || it.join(".git/HEAD").exists();
    let root = folder
        .ancestors()
        .filter(|it| it.is_absolute())
        .find(is_root)?;
    let short: PathBuf = match home.and_then(|home| root.strip_prefix(home).ok()) {
        Some(rest) => Path::new("~").iter().chain(rest).collect(),
        None => root.to_owned(),
    };
    Some(short.to_string_lossy().into_owned())
}

fn unpriced(sessions: &[Listed], prices: &Prices) -> Option<Error> {
    let mut models = BTreeMap::<&str, Tokens>::new();
    for (model, tokens) in sessions.iter().flat_map(|session| &session.unpriced) {
        *models.entry(model).or_default() += *tokens;
    }
    let models = models.into_iter();
    let models = Vec::from_iter(models.map(|(model, tokens)| Unpriced::of(model, tokens, prices)));
    let alias = models.iter().max_by_key(|model| model.tokens)?.alias();
    let names = Vec::from_iter(models.iter().map(Unpriced::to_string)).join(", ");
    let names = text::shorten(&names, 200);
    let cause = format!("no price for {names}, so costs are too low");
    let hint = format!("set a price, or an alias such as {alias}; see docs/prices.md");
    Some(Error::new("prices.unpriced", cause).with_hint(hint))
}

fn nothing_found(searched: &[Searched], all: bool) -> String {
    if searched.is_empty() {
        return "That agent has no reader; its sessions come only from `git decide --in`.".into();
    }
    let mut note = format!(
        "No sessions {}. Looked in:",
        if all { "found" } else { "in this repository" }
    );
    for Searched {
        agent,
        folder,
        files,
    } in searched
    {
        let title = agent.title();
        let files = text::count(*files, "file");
        let _ = write!(note, "\n  {title}: {} ({files})", folder.display());
    }
    if !all && searched.iter().any(|it| it.files > 0) {
        note + "\n`git decide sessions --all` lists those of other projects."
    } else {
        note + "\n`git decide demo` shows what a report looks like."
    }
}

fn json_lines(rows: &[Summary]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for row in rows {
        serde_json::to_writer(&mut bytes, row).map_err(|cause| Error::new("io.output", cause))?;
        bytes.push(b'\n');
    }
    Ok(bytes)
}

fn table(mut rows: Vec<Summary>, titles: &HashMap<String, String>, prices: &Prices) -> String {
    rows.sort_by_key(|row| row.start);
    let costs: Vec<Usd> = rows.iter().map(|row| row.cost.total).collect();
    let zone = jiff::tz::TimeZone::system();
    let mut table = Table::new();
    table.load_style(comfy_table::presets::NOTHING);
    let title = if titles.is_empty() { "" } else { "Title" };
    table.set_header([
        "Started", "Session", "Agent", "Project", "Model", "Requests", "Cost", title,
    ]);
    for (row, cents) in rows.iter().zip(Usd::round_together(&costs)) {
        // A cost that rounds to nothing is still shown as more than that.
        let cost = if cents.is_zero() {
            row.cost.total.min(Usd::from_dollars(0.001))
        } else {
            cents
        };
        let model = row.models.iter().max_by_key(|(_, cost)| **cost);
        let cell = |text: &str, width| text::terminal(&text::shorten(text, width)).into_owned();
        table.add_row([
            zone.to_datetime(row.start)
                .strftime("%Y-%m-%d %H:%M")
                .to_string(),
            cell(words::short_session(&row.session_id), 20),
            row.agent.title().to_owned(),
            cell(&row.project, 20),
            cell(model.map_or("", |(name, _)| name), 20),
            row.calls.to_string(),
            shown_cost(cost, row.cost_basis == CostBasis::Unknown),
            cell(titles.get(&row.session_id).map_or("", String::as_str), 40),
        ]);
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((u16::from(index > 0), 0));
        if (5..=6).contains(&index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    let partly = rows.iter().any(|row| row.cost_basis == CostBasis::Unknown);
    format!(
        "{}\n\n{}: {} {FAINT}(list prices of {}){FAINT:#}\n",
        table.trim_fmt(),
        text::count(rows.len(), "session"),
        shown_cost(costs.into_iter().sum(), partly),
        prices.version(),
    )
}

fn shown_cost(cost: Usd, partly_unpriced: bool) -> String {
    match (partly_unpriced, cost.is_zero()) {
        (false, _) => cost.to_string(),
        (true, true) => "unpriced".to_owned(),
        (true, false) => format!("{cost} + unpriced"),
    }
}
