//! Plants one cause in an otherwise usual session, and counts how often it is the one named.
//! It prints the figures that `docs/verdicts.md` quotes.

use std::io::Write;

use fastrand::Rng;

use super::script::{HAIKU, OPUS, SONNET};
use super::team::{FOUR_WEEKS, Habits, refs};
use crate::analysis::{Cause, Snapshot, outlier_distribution, outliers};
use crate::usage::Usd;

const LEAD: f64 = 0.2;

fn plant(mut habits: Habits, cause: Cause, strength: f64) -> (Habits, &'static str) {
    let option = match cause {
        Cause::Prompts => {
            habits.prompts *= strength;
            "long_session"
        }
        Cause::Requests => {
            habits.requests_per_prompt *= strength;
            "agent_loop"
        }
        Cause::Context => {
            habits.opening *= strength;
            habits.growth *= strength;
            "heavy_context"
        }
        Cause::CacheRewrites => {
            habits.misses = (0.05 * strength).min(1.0);
            "cache_churn"
        }
        Cause::Output => {
            habits.output *= strength * 3.0;
            "verbose_output"
        }
        Cause::ModelPrice => {
            habits.model = if strength < 4.0 { SONNET } else { OPUS };
            "expensive_model"
        }
        Cause::Subagents => {
            habits.subagent_requests_per_prompt += strength * 3.0;
            "subagent_fanout"
        }
    };
    (habits, option)
}

/// The weakest planting that makes the session cost `times` what it would have.
fn planted(habits: Habits, cause: Cause, times: f64, seed: u64) -> (Snapshot, &'static str) {
    let session = |habits: Habits| habits.session("planted", FOUR_WEEKS, seed);
    let cost = |habits| {
        let requests = session(habits).session.requests;
        requests
            .iter()
            .map(|request| request.cost.total())
            .sum::<Usd>()
            .dollars()
    };
    let goal = times * cost(habits);
    let mut plantings = (0..16).map(|step| plant(habits, cause, 2.0 * 1.2f64.powi(step)));
    let strongest = plantings.clone().next_back().unwrap();
    let (habits, option) = plantings
        .find(|&(habits, _)| cost(habits) >= goal)
        .unwrap_or(strongest);
    (session(habits).snapshot(), option)
}

#[derive(Debug, Default)]
struct Score {
    right: u32,
    wrong: u32,
    unsure: u32,
    missed: u32,
    /// The sum of the probabilities of the options that were picked.
    claimed: f64,
}

impl Score {
    fn add(&mut self, subject: &Snapshot, team: &[Snapshot], planted: &str) {
        let Some(outlier) = outliers(&[subject], &refs(team)).pop() else {
            self.missed += 1;
            return;
        };
        let mut ranked = outlier_distribution(&outlier.facts);
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        if ranked[0].1 - ranked[1].1 < LEAD {
            self.unsure += 1;
            return;
        }
        self.claimed += ranked[0].1;
        *if ranked[0].0 == planted {
            &mut self.right
        } else {
            &mut self.wrong
        } += 1;
    }
}

#[test]
fn the_planted_cause_is_named() {
    let mut random = Rng::with_seed(1);
    let mut score = Score::default();
    let mut usual_sessions = 0;
    let mut false_alarms = 0;
    for noise in [0.1, 0.2, 0.3] {
        for sessions in [12, 30, 80] {
            for times in [3.0, 5.0, 10.0] {
                let habits = Habits {
                    model: HAIKU,
                    subagent_requests_per_prompt: f64::from(random.u8(0..2)),
                    ..Habits::LEAN.varied(0.2, &mut random)
                };
                let team = habits.team(sessions, noise, random.u64(..));
                usual_sessions += sessions;
                false_alarms += outliers(&refs(&team), &refs(&team)).len() as i64;
                for cause in Cause::ALL {
                    let usual = habits.varied(noise / 2.0, &mut random);
                    let (subject, option) = planted(usual, cause, times, random.u64(..));
                    score.add(&subject, &team, option);
                }
            }
        }
    }
    let figures = format!("{score:?}; {false_alarms} of {usual_sessions} usual sessions flagged");
    writeln!(std::io::stderr(), "{figures}").unwrap();
    let trials = score.right + score.wrong + score.unsure + score.missed;
    assert!(
        score.right * 10 >= trials * 9 && score.wrong * 20 <= trials,
        "{figures}"
    );
    assert!(
        score.claimed <= f64::from(score.right),
        "overconfident: {figures}"
    );
    assert!(false_alarms * 50 <= usual_sessions, "{figures}");
}

#[test]
fn two_close_causes_are_left_undecided() {
    let habits = Habits {
        growth: 0.0,
        misses: 0.0,
        ..Habits::LEAN
    };
    let both = Habits {
        prompts: 20.0,
        requests_per_prompt: 24.0,
        ..habits
    };
    let mut score = Score::default();
    let subject = both.session("both", FOUR_WEEKS, 1).snapshot();
    score.add(&subject, &habits.team(20, 0.05, 1), "long_session");
    assert_eq!(score.unsure, 1, "{score:?}");
}

#[test]
fn a_cheap_session_is_no_outlier_however_odd() {
    let team = Habits::LEAN.team(20, 0.1, 1);
    let odd = Habits {
        prompts: 1.0,
        requests_per_prompt: 3.0,
        misses: 1.0,
        ..Habits::LEAN
    };
    let subject = odd.session("cheap", FOUR_WEEKS, 1).snapshot();
    assert_eq!(outliers(&[&subject], &refs(&team)), []);
}

#[test]
fn only_the_thirty_days_before_a_session_are_its_peers() {
    let team = Habits::LEAN.team(20, 0.1, 1);
    let long = Habits {
        prompts: 50.0,
        ..Habits::LEAN
    };
    let peers = |minute| {
        let subject = long.session("long", minute, 1).snapshot();
        outliers(&[&subject], &refs(&team))
            .pop()
            .map(|outlier| outlier.peers)
    };
    assert_eq!(peers(0), None);
    assert_eq!(peers(FOUR_WEEKS / 2), Some(10));
    assert_eq!(peers(FOUR_WEEKS), Some(20));
    assert_eq!(peers(FOUR_WEEKS * 2), None);
}
