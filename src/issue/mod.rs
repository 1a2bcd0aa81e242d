//! Settles the options in a markdown issue.
//!
//! `read` says what the issue holds, `outcome` what follows from that, and `choice` which option
//! wins when several compete. All changes are planned as `edit`s first, so a preview and a write
//! cannot differ, and a run that decides nothing has nothing to write.

mod choice;
mod edit;
mod evidence;
mod file;
mod folder;
mod rationale;
mod read;
mod record;
mod render;
mod report;
mod resolution;
mod vendor;
mod winner;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use self::choice::{Choice, Contest, Ground};
pub use self::file::IssueFile;
pub use self::folder::Folder;
#[cfg(test)]
pub use self::folder::IssueList;
pub use self::read::Label;
use self::read::{Document, Reading};
pub use self::render::list as render_list;
pub use self::report::Report;
pub use self::resolution::Resolution;
use self::resolution::Settlement;
use crate::config::Config;
use crate::decide::Policy;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::ui::Ui;
use crate::vendors::Ladder;

/// The caller's options for one issue.
#[derive(Default)]
pub struct Task {
    pub auto: bool,
    pub dry_run: bool,
    pub validate_only: bool,
    pub best: bool,
    /// Empty unless the caller has chosen.
    pub pick: Vec<Label>,
    /// Only the command line may name a vendor, since it is sent the issue's text.
    pub vendor: Option<Ladder>,
    pub json: bool,
}

pub struct Job<'a> {
    pub task: &'a Task,
    pub file: &'a IssueFile,
    /// The repository that holds the issue, or else the one that the user is in.
    pub repo: Option<&'a Repo>,
    pub config: &'a Config,
    pub ui: &'a Ui,
}

impl Job<'_> {
    /// Settles the issue as far as it can be settled, and prints the report.
    pub fn run(&self) -> Result<Resolution> {
        let document = Document::parse(&self.file.text);
        let reading = Reading::of(&document);
        self.check_pick(&reading)?;
        let policy = choice::policy(&self.config.issues)?;
        let mut report = Report::of(self, &document, &reading);
        let mut page = Page::new(self);

        let mut settlement =
            match resolution::without_contest(&document, &reading, self.task, &policy) {
                Some(settlement) => {
                    page.add(render::findings(&report));
                    settlement
                }
                None => self.hold_contest(&document, &reading, &policy, &mut report, &mut page)?,
            };
        if !settlement.edits.is_empty() {
            settlement.edits.log(local_time());
        }
        report.conclude(&document, &settlement);
        page.add(render::conclusion(&report));

        if !settlement.edits.is_empty() && self.may_write(&settlement, &mut page)? {
            let edited = settlement.edits.apply();
            self.file.replace(&edited)?;
            report.note_written(&Document::parse(&edited));
            record::after_write(self, &report, Timestamp::now());
        }
        page.add(render::result(&report));
        page.flush()?;
        if self.task.json {
            self.ui.print_json(&report)?;
        }
        Ok(report.outcome)
    }

    fn check_pick(&self, reading: &Reading) -> Result<()> {
        let labels = reading.labels();
        let Some(unknown) = self.task.pick.iter().find(|label| !labels.contains(label)) else {
            return Ok(());
        };
        let hint = match &labels[..] {
            [] => "it has no options; label them `**Option A**`, `**Option B**`".to_owned(),
            labels => format!("pick one of {}", Label::join(labels, ", ")),
        };
        let error = Error::new(
            "usage.unknown_option",
            format!("it has no option {unknown}"),
        );
        Err(error.in_file(&self.file.shown).with_hint(hint))
    }

    fn hold_contest<'d>(
        &self,
        document: &'d Document<'d>,
        reading: &Reading,
        policy: &Policy,
        report: &mut Report,
        page: &mut Page,
    ) -> Result<Settlement<'d>> {
        let evidence = evidence::gather(
            document,
            &reading.options,
            self.repo,
            &self.config.issues.folder,
        )?;
        let mut contest = Contest {
            document,
            reading,
            evidence,
            scored_by: None,
        };
        let mut choice = contest.choose(self, policy)?;
        report.add_evidence(&contest);
        page.add(render::findings(report));
        if let Err(reason) = &choice
            && self.may_ask()
        {
            page.flush()?;
            choice = self.ask(report, reason)?.ok_or_else(|| reason.clone());
        }
        Ok(resolution::of_contest(
            &contest,
            choice,
            local_time().date(),
        ))
    }

    /// Nothing is preselected and nothing is recommended: the evidence has just failed to decide.
    fn ask(&self, report: &Report, reason: &str) -> Result<Option<Choice>> {
        self.ui.note(render::question(reason));
        let options = report.options.iter();
        let menu: Vec<_> = options
            .map(|option| format!("{}  {}", option.label, option.summary))
            .collect();
        let answer = self.ui.select(
            "💬 Q1｜Which option should this issue take? (single-select)",
            &menu,
        )?;
        let picked = answer.and_then(|position| report.options.get(position));
        Ok(picked.map(|option| Choice {
            labels: vec![option.label],
            ground: Ground::Person,
        }))
    }

    fn may_ask(&self) -> bool {
        let Task {
            auto,
            dry_run,
            json,
            ..
        } = self.task;
        !auto && !dry_run && !json && self.ui.is_interactive()
    }

    fn may_write(&self, settlement: &Settlement, page: &mut Page) -> Result<bool> {
        if !self.may_ask() {
            return Ok(self.task.auto && !self.task.dry_run);
        }
        if settlement.ground == Some(Ground::Person) {
            return Ok(true);
        }
        page.flush()?;
        self.ui.confirm("Write these edits?")
    }
}

/// Times in an issue are local, since its author reads them by their own clock.
fn local_time() -> DateTime {
    TimeZone::system().to_datetime(Timestamp::now())
}

/// Holds the text report back until a person must read it, so that a closed pipe stops no write.
struct Page<'a> {
    job: &'a Job<'a>,
    unprinted: String,
}

impl<'a> Page<'a> {
    fn new(job: &'a Job<'a>) -> Self {
        Self {
            job,
            unprinted: String::new(),
        }
    }

    fn add(&mut self, text: String) {
        if !self.job.task.json {
            self.unprinted += &text;
        }
    }

    fn flush(&mut self) -> Result<()> {
        self.job
            .ui
            .print_styled(&std::mem::take(&mut self.unprinted))
    }
}
