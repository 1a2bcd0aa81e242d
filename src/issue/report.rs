//! The result of one run. `--json` prints it as it is, and the text report is made from it.

use schemars::JsonSchema;
use serde::Serialize;

use super::choice::{Contest, Ground};
use super::edit::Edit;
use super::evidence::Evidence;
use super::read::{Document, Label, Reading};
use super::resolution::{Resolution, Settlement};
use super::{Job, Task, folder};

/// The result of `git decide issue FILE --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Report {
    /// The version of this format.
    pub v: u32,
    pub file: String,
    pub id: Option<String>,
    pub title: Option<String>,
    pub mode: Mode,
    pub outcome: Resolution,
    /// Why, in words for a person.
    pub reason: String,
    pub options: Vec<ReportedOption>,
    /// The vendor that gave the scores. `null` if they were counted.
    pub scored_by: Option<String>,
    /// What this run chose: labels, or the code that a tentative phrase named.
    pub selected: Vec<String>,
    /// What chose among the options.
    pub ground: Option<Ground>,
    /// The flag before the run. `null` if the issue had none.
    pub decision_needed_before: Option<bool>,
    /// The flag as the file has it now.
    pub decision_needed: Option<bool>,
    /// Made if `changed`, and otherwise only previewed.
    pub edits: Vec<ReportedEdit>,
    pub changed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    ValidateOnly,
    DryRun,
    Auto,
    Interactive,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ReportedOption {
    pub label: Label,
    pub title: String,
    /// The title, or the option's first sentence if that says more.
    pub summary: String,
    /// From 1, before the edits.
    pub line: usize,
    /// `null` unless options competed.
    pub evidence: Option<Evidence>,
}

/// Whole lines of the file.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ReportedEdit {
    /// From 1, before the edits: the first line removed, or the line that the new ones follow.
    pub line: usize,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

impl Report {
    /// The report as it stands before anything is decided.
    pub fn of(job: &Job, document: &Document, reading: &Reading) -> Self {
        let options = reading.options.iter().map(|option| ReportedOption {
            label: option.label,
            title: option.title.clone(),
            summary: option.summary.clone(),
            line: option.lines.start + 1,
            evidence: None,
        });
        Self {
            v: 1,
            file: job.file.shown.display().to_string(),
            id: folder::id_of(document, &job.file.real),
            title: document.title().map(str::to_owned),
            mode: Mode::of(job.task),
            outcome: Resolution::Abstained,
            reason: String::new(),
            options: options.collect(),
            scored_by: None,
            selected: Vec::new(),
            ground: None,
            decision_needed_before: document.flag(),
            decision_needed: document.flag(),
            edits: Vec::new(),
            changed: false,
        }
    }

    pub fn add_evidence(&mut self, contest: &Contest) {
        for (option, evidence) in self.options.iter_mut().zip(&contest.evidence) {
            option.evidence = Some(evidence.clone());
        }
        self.scored_by.clone_from(&contest.scored_by);
    }

    pub fn conclude(&mut self, document: &Document, settlement: &Settlement) {
        self.outcome = settlement.outcome;
        self.reason.clone_from(&settlement.reason);
        self.selected.clone_from(&settlement.selected);
        self.ground.clone_from(&settlement.ground);
        let share_a_line = |one: &Edit, next: &Edit| {
            document.line_at(one.span.end) == document.line_at(next.span.start)
        };
        let groups = settlement.edits.list().chunk_by(share_a_line);
        self.edits = groups
            .map(|edits| ReportedEdit::of(document, edits))
            .collect();
    }

    pub fn note_written(&mut self, edited: &Document) {
        self.changed = true;
        self.decision_needed = edited.flag();
    }
}

impl Mode {
    fn of(task: &Task) -> Self {
        match task {
            Task {
                validate_only: true,
                ..
            } => Self::ValidateOnly,
            Task { dry_run: true, .. } => Self::DryRun,
            Task { auto: true, .. } => Self::Auto,
            _ => Self::Interactive,
        }
    }
}

impl ReportedEdit {
    /// `edits` is not empty.
    fn of(document: &Document, edits: &[Edit]) -> Self {
        let first = document.line_at(edits[0].span.start);
        let lines = first..document.line_at(edits[edits.len() - 1].span.end) + 1;
        let edited = Edit::apply_all(edits, document.text, document.span(&lines));
        let mut added: Vec<_> = edited.split(document.newline).map(str::to_owned).collect();
        let mut removed: Vec<_> = lines.map(|line| document.line(line).to_owned()).collect();
        if added.starts_with(&removed) {
            added.drain(..removed.len());
            removed.clear();
        }
        Self {
            line: first + 1,
            removed,
            added,
        }
    }
}
