//! Picks the winner: the caller's, the stated recommendation, a vendor's, or the top score.

use super::choice::{Choice, Contest, Ground, Verdict};
use super::evidence::Scores;
use super::read::Recommendation;
use super::{Job, vendor};
use crate::decide::Policy;
use crate::error::Result;

impl Contest<'_, '_> {
    pub fn choose(&mut self, job: &Job, policy: &Policy) -> Result<Verdict> {
        if !job.task.pick.is_empty() {
            return Ok(Ok(Choice {
                labels: job.task.pick.clone(),
                ground: Ground::Caller,
            }));
        }
        let recommendation = Recommendation::of(self.document, self.reading, None);
        // A recommendation that is not trusted enough to decide is still not a vendor's to
        // overrule.
        let is_open = !matches!(recommendation, Recommendation::Stated { .. });
        let mut verdict = Choice::stated(recommendation, policy);
        if is_open && let (Err(reason), Some(ladder)) = (&verdict, &job.task.vendor) {
            verdict = vendor::consult(self, ladder, policy.clone(), job)?
                .map_err(|also| format!("{reason}, and {also}"));
        }
        Ok(verdict.or_else(|reason| self.top_scorer().filter(|_| job.task.best).ok_or(reason)))
    }

    fn top_scorer(&self) -> Option<Choice> {
        let leader = Scores::leader(self.evidence.iter().map(|evidence| evidence.scores))?;
        Some(Choice {
            labels: vec![self.reading.options[leader].label],
            ground: Ground::Score,
        })
    }
}
