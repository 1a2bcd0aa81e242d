//! What one value of a setting is worth to a team over the window.

use jiff::{Span, Timestamp};

use super::{Advice, WINDOW_DAYS, compact_earlier, key_at, named_as_premium, teams};
use crate::agents::Level;
use crate::analysis::{Saving, Snapshot};

impl Advice {
    /// The advice priced for a value that a person chose. `None` if that value is no step down.
    /// `sessions` are those that the advice came from.
    pub fn at_level(mut self, level: &Level, sessions: &[&Snapshot]) -> Option<Self> {
        match *level {
            Level::Model(ref name) if named_as_premium(name) => return None,
            Level::Threshold(chosen) => {
                let replayed = compact_earlier::THRESHOLDS.into_iter();
                self.target.threshold = replayed.min_by_key(|it| it.abs_diff(chosen))?;
                self.key = key_at(self.id, self.target.threshold);
                self.saving = Saving::default();
                self.by_session.clear();
                for sample in teams(sessions, self.day).get(&self.agent)? {
                    let saving = sample.saving(&self.key);
                    self.saving += saving;
                    (self.by_session).insert(sample.session.session.clone(), saving);
                }
                self.saving = self.saving.ordered();
            }
            Level::Model(_) | Level::On => {}
        }
        Some(self)
    }

    /// For a setting that was made at `since`: what it saved in the window, and what it would have
    /// saved in the part of the window before that.
    pub fn worth(&self, sessions: &[&Snapshot], level: &Level, since: Timestamp) -> Saving {
        let first_day = self.day.saturating_sub(Span::new().days(WINDOW_DAYS - 1));
        let mut sessions = sessions.to_vec();
        sessions.retain(|it| it.start < since || it.last_day() >= first_day);
        let progress = self.progress_of_setting(&sessions, level, since);
        let mut worth = progress.and_then(|it| it.realised).unwrap_or_default();
        let earlier = sessions.iter().filter(|it| it.start < since);
        let replayed = earlier.filter_map(|it| self.by_session.get(&it.session));
        replayed.for_each(|&saving| worth += saving);
        worth
    }
}
