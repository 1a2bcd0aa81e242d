//! The output folder: `decisions.jsonl`, which is also the cache, and what is written beside it.
//!
//! Replies come in any order, but the file is in asking order. So each paid answer goes to a
//! journal on arrival and moves to the file at the end; a run that finds a journal finishes the
//! move. The lock on `decisions.jsonl` is held throughout, and covers the whole folder.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::Date;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::calls::CallLedger;
use super::questions::Questions;
use super::{DecisionLine, decision_line};
use crate::error::{Error, Result};
use crate::points::json::{self, Style};
use crate::points::{Answer, Item, Point, STUB};
use crate::ui::Ui;
use crate::vendors::{Ladder, LineFile, Lines};

const DECISIONS: &str = "decisions.jsonl";
const JOURNAL: &str = ".decisions.journal";
const DECIDED: &str = "analysis.decided.json";

/// The answers that count for this run's vendor, oldest first.
pub struct Decisions<'a> {
    ladder: &'a Ladder,
    by_hash: HashMap<(Point, String), Vec<Answer>>,
}

pub struct Store {
    folder: PathBuf,
    decisions: LineFile,
    journal: Option<LineFile>,
    calls: CallLedger,
}

impl<'a> Decisions<'a> {
    /// Reads the folder without waiting for a run, or changing anything.
    pub fn peek(folder: &Path, ladder: &'a Ladder) -> Result<Self> {
        let mut decisions = Self::new(Lines::peek(&folder.join(DECISIONS))?, ladder)?;
        let journaled = Lines::peek(&folder.join(JOURNAL))?.rows;
        journaled
            .into_iter()
            .filter_map(to_answer)
            .for_each(|answer| decisions.add(answer));
        Ok(decisions)
    }

    fn new(lines: Lines<DecisionLine>, ladder: &'a Ladder) -> Result<Self> {
        if let Some(damage) = lines.damaged.into_iter().next() {
            return Err(damage);
        }
        let mut decisions = Self {
            ladder,
            by_hash: HashMap::new(),
        };
        lines
            .rows
            .into_iter()
            .filter_map(to_answer)
            .for_each(|answer| decisions.add(answer));
        Ok(decisions)
    }

    /// An embedded vendor's answer counts only while that vendor is the one named.
    pub fn add(&mut self, answer: Answer) {
        if answer.is_remote() || self.ladder.has(&answer.vendor) {
            let answers = self
                .by_hash
                .entry((answer.point, answer.state_sha.clone()))
                .or_default();
            answers.reserve_exact(1);
            answers.push(answer);
        }
    }

    pub fn known(&self, item: &Item) -> &[Answer] {
        self.by_hash
            .get(&(item.point, item.state_sha.clone()))
            .map_or(&[], Vec::as_slice)
    }

    /// The last line wins, but no embedded answer over a paid one.
    pub fn latest(&self, item: &Item) -> Option<&Answer> {
        self.known(item)
            .iter()
            .max_by_key(|answer| (answer.is_remote(), answer.vendor != STUB))
    }

    fn holds(&self, answer: &Answer) -> bool {
        let known = self.by_hash.get(&(answer.point, answer.state_sha.clone()));
        known.is_some_and(|known| known.contains(answer))
    }
}

impl Store {
    /// Waits for any other run in `folder`, and takes in what an interrupted one had paid for.
    pub fn open<'a>(folder: &Path, ladder: &'a Ladder, ui: &Ui) -> Result<(Self, Decisions<'a>)> {
        let calls = CallLedger::open(ladder, ui)?;
        let waiting = ui.progress("Waiting for another run", None);
        let (file, lines) = LineFile::open(&folder.join(DECISIONS))?;
        waiting.finish_and_clear();
        file.warning().inspect(|warning| ui.warn(warning));
        let mut decisions = Decisions::new(lines, ladder)?;
        let mut store = Self {
            folder: folder.to_owned(),
            decisions: file,
            journal: None,
            calls,
        };

        let journaled = Lines::<Box<RawValue>>::peek(&folder.join(JOURNAL))?.rows;
        let (lines, answers): (Vec<_>, Vec<_>) = (journaled.iter())
            .filter_map(|line| {
                Some((
                    line.to_string(),
                    to_answer(serde_json::from_str(line.get()).ok()?)?,
                ))
            })
            .filter(|(_, answer)| !decisions.holds(answer))
            .unzip();
        if !answers.is_empty() {
            let recovered = crate::text::count(answers.len(), "answer");
            ui.note(format!("Recovered {recovered} from an interrupted run."));
        }
        store.commit(lines, &answers)?;
        answers.into_iter().for_each(|answer| decisions.add(answer));
        Ok((store, decisions))
    }

    pub fn keep(&mut self, item: &Item, answer: &Answer) -> Result<()> {
        let journal = match &mut self.journal {
            Some(journal) => journal,
            none => none.insert(LineFile::open::<IgnoredAny>(&self.folder.join(JOURNAL))?.0),
        };
        journal.append([decision_line(item, answer, Timestamp::now())])
    }

    pub fn append(&mut self, questions: &Questions, answers: &[Answer]) -> Result<()> {
        let now = Timestamp::now();
        let line = |answer| decision_line(questions.item_of(answer), answer, now);
        self.commit(answers.iter().map(line), answers)
    }

    /// A reader sees the old file or the new one, never half of either.
    pub fn write_decided(&self, document: &Value) -> Result<()> {
        let path = self.folder.join(DECIDED);
        let draft = self.folder.join(format!(".{DECIDED}.new"));
        fs::write(&draft, json::to_string(document, Style::Indented))
            .and_then(|()| fs::rename(&draft, &path))
            .map_err(|cause| Error::writing(&path, cause))
    }

    fn commit(
        &mut self,
        lines: impl IntoIterator<Item = String>,
        answers: &[Answer],
    ) -> Result<()> {
        if !answers.is_empty() {
            self.decisions.append(lines)?;
        }
        self.journal = None;
        let journal = self.folder.join(JOURNAL);
        if journal.exists() {
            fs::remove_file(&journal).map_err(|cause| Error::writing(&journal, cause))?;
        }
        let paid = answers.iter().filter(|answer| answer.is_remote());
        self.calls.add(paid.map(|answer| match answer.point {
            Point::CommitLink => ("impact", &*answer.vendor),
            _ => ("decide", &*answer.vendor),
        }));
        Ok(())
    }
}

/// `None` for a point that is not ours, such as `intent`.
fn to_answer(line: DecisionLine) -> Option<Answer> {
    Some(Answer {
        point: Point::ALL
            .into_iter()
            .find(|point| point.to_string() == line.point)?,
        subject: line.subject.into_owned(),
        state_sha: line.state_sha.into_owned(),
        vendor: line.vendor.into_owned(),
        probabilities: line.probabilities.into_owned(),
        choice: line.choice.into_owned(),
        // In the stage, only the vendor's name tells answers apart.
        day: Date::ZERO,
        requested_model: String::new(),
        method: String::new(),
        model: String::new(),
        generation: 0,
    })
}
