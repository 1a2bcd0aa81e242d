//! What a check found.

use crate::error::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Sound,
    /// Figures may be incomplete.
    Doubtful,
    /// Something does not work.
    Broken,
}

#[derive(Debug)]
pub struct Finding {
    pub topic: &'static str,
    pub health: Health,
    pub what: String,
    pub hint: Option<String>,
}

/// The findings on one topic.
pub struct Notes<'a> {
    pub topic: &'static str,
    pub findings: &'a mut Vec<Finding>,
}

impl Notes<'_> {
    pub fn sound(&mut self, what: impl Into<String>) {
        self.add(Health::Sound, what.into(), None);
    }

    pub fn doubtful(&mut self, what: impl Into<String>, hint: impl Into<String>) {
        self.add(Health::Doubtful, what.into(), Some(hint.into()));
    }

    pub fn broken(&mut self, what: impl Into<String>, hint: impl Into<String>) {
        self.add(Health::Broken, what.into(), Some(hint.into()));
    }

    pub fn relay(&mut self, health: Health, error: &Error) {
        self.add(
            health,
            format!("{error} [{}]", error.code()),
            error.hint().map(Into::into),
        );
    }

    fn add(&mut self, health: Health, what: String, hint: Option<String>) {
        let topic = self.topic;
        self.findings.push(Finding {
            topic,
            health,
            what,
            hint,
        });
    }
}
