//! A drop-in for the decide stage of OpenTokenMini: files in, files out, and no git.
//!
//! It keeps that stage's bytes, order and counting, so that answers already paid for stay valid.
//! Every input is read and checked before the first question is asked. [`input`] and [`export`]
//! take the same files into a ledger and out of it.

mod analysis;
mod apply;
mod calls;
pub mod export;
mod facts;
mod files;
pub mod input;
mod line;
mod local;
mod number;
mod once;
mod questions;
mod records;
mod settings;
mod store;
mod tables;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use self::analysis::Analysis;
pub use self::line::DecisionLine;
use self::line::decision_line;
pub use self::once::ask_once;
use self::questions::Questions;
pub use self::settings::Settings;
use self::store::{Decisions, Store};
pub use self::tables::Tables;
use crate::error::Result;
use crate::points::{Item, UNSURE};
use crate::ui::Ui;
use crate::vendors::{Ladder, Rules};

/// OpenTokenMini's way of counting calls and keeping answers.
pub const RULES: Rules = Rules {
    counts_resending: false,
    rescales: false,
    keeps_any_paid_answer: true,
    local: local::decide,
};

pub struct Stage<'a> {
    pub input: PathBuf,
    pub output: PathBuf,
    /// Keep only the items about this harness.
    pub harness: Option<&'a str>,
    pub settings: &'a Settings,
    pub tables: Tables,
    pub ladder: &'a Ladder,
}

/// Items count duplicates; answers do not.
#[derive(Debug, Serialize)]
pub struct Summary {
    items: usize,
    asked: usize,
    unsure: usize,
    unsure_asked: usize,
    unanswered: usize,
}

#[derive(Debug, Serialize)]
pub struct Forecast {
    items: usize,
    to_ask: usize,
}

impl Stage<'_> {
    pub fn run(&self, max_calls: u64, ui: &Ui) -> Result<Summary> {
        let (analysis, questions) = self.read()?;
        let items = &questions.items;
        let (mut store, mut decisions) = Store::open(&self.output, self.ladder, ui)?;

        let budget = self.ladder.budget(Some(max_calls));
        let progress = ui.progress("Asking", None);
        let asked = self.ladder.ask(
            items,
            &|item| decisions.known(item).to_vec(),
            &budget,
            false,
            &mut |answer| store.keep(questions.item_of(answer), answer),
        );
        progress.finish_and_clear();
        asked.warnings.iter().for_each(|warning| ui.warn(warning));
        if budget.spent().calls > 0 {
            ui.note(format!("Spent {}.", budget.spent()));
        }
        store.append(&questions, &asked.answers)?;

        let is_unsure = |choice: &&String| *choice == UNSURE;
        let unsure_asked = asked
            .answers
            .iter()
            .map(|answer| &answer.choice)
            .filter(is_unsure)
            .count();
        let asked = asked
            .answers
            .into_iter()
            .map(|answer| decisions.add(answer))
            .count();
        store.write_decided(&apply::decided(analysis.document, &questions, &decisions))?;

        let choices = || {
            items
                .iter()
                .filter_map(|item| Some(&decisions.latest(item)?.choice))
        };
        Ok(Summary {
            items: items.len(),
            asked,
            unsure: choices().filter(is_unsure).count(),
            unsure_asked,
            unanswered: items.len() - choices().count(),
        })
    }

    /// Counts what a run with no cap would ask. It creates nothing.
    pub fn forecast(&self) -> Result<Forecast> {
        let (_, Questions { items, .. }) = self.read()?;
        let decisions = Decisions::peek(&self.output, self.ladder)?;
        let known = |item: &Item| decisions.known(item).to_vec();
        let planned = self
            .ladder
            .plan(&items, &known, &self.ladder.budget(Some(u64::MAX)), false);
        let distinct: HashSet<usize> = planned.iter().map(|planned| planned.item).collect();
        Ok(Forecast {
            items: items.len(),
            to_ask: distinct.len(),
        })
    }

    fn read(&self) -> Result<(Analysis, Questions)> {
        self.settings.refuse_reserved_points()?;
        let file = |name| Path::join(&self.input, name);
        let ((analysis, impacts), sessions) = rayon::join(
            || {
                (
                    Analysis::read(&file("analysis.json")),
                    files::read_rows(&file("impact.jsonl")),
                )
            },
            || files::read_rows(&file("sessions.jsonl")),
        );
        let analysis = analysis?;
        let questions = Questions::new(self, &analysis, &sessions?, &impacts?);
        Ok((analysis, questions))
    }
}
