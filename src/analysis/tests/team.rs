//! Seeded made-up teams, whose sessions vary around shared habits.

use fastrand::Rng;

use super::script::{SONNET, Script, march};
use crate::analysis::Snapshot;
use crate::usage::Thread;

#[derive(Clone, Copy)]
pub struct Habits {
    pub prompts: f64,
    pub requests_per_prompt: f64,
    /// Tokens in the first request.
    pub opening: f64,
    /// Tokens that each request adds.
    pub growth: f64,
    pub output: f64,
    /// The share of requests that find the cache empty.
    pub misses: f64,
    /// Between prompts.
    pub pause_minutes: i64,
    pub subagent_requests_per_prompt: f64,
    pub model: &'static str,
}

impl Habits {
    /// Short pauses, a small context and a standard model: nothing to advise on.
    pub const LEAN: Self = Self {
        prompts: 5.0,
        requests_per_prompt: 6.0,
        opening: 25_000.0,
        growth: 600.0,
        output: 250.0,
        misses: 0.01,
        pause_minutes: 1,
        subagent_requests_per_prompt: 0.0,
        model: SONNET,
    };

    /// `noise` is the standard deviation of the logarithm of each habit.
    pub fn varied(mut self, noise: f64, random: &mut Rng) -> Self {
        for habit in [
            &mut self.prompts,
            &mut self.requests_per_prompt,
            &mut self.opening,
            &mut self.growth,
            &mut self.output,
            &mut self.subagent_requests_per_prompt,
        ] {
            let normal = (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
            *habit *= (noise * normal).exp();
        }
        self
    }

    pub fn session(self, id: &str, minute: i64, seed: u64) -> Script {
        let mut random = Rng::with_seed(seed);
        let mut script = Script::new(id, march(minute));
        script.model = self.model;
        let opening = self.opening as u64;
        let growth = self.growth as u64;
        let mut cached = 0;
        let mut context = opening;
        for prompt in 0..(self.prompts.round() as u64).max(1) {
            if prompt > 0 {
                script.prompt_after(self.pause_minutes);
                cached = if self.pause_minutes > 5 { 0 } else { cached };
            }
            for _ in 0..((self.requests_per_prompt + random.f64()) as u64).max(1) {
                if context > opening + 140_000 {
                    script.compact();
                    (cached, context) = (opening, opening + 25_000);
                }
                let read = if random.f64() < self.misses {
                    0
                } else {
                    cached
                };
                script.request(read, context - read, self.output as u64);
                (cached, context) = (context, context + growth);
            }
            script.thread = Thread::Subagent(prompt);
            for request in 0..self.subagent_requests_per_prompt.round() as u64 {
                let (read, write) = if request % 10 == 0 {
                    (0, 15_000)
                } else {
                    (20_000, 1500)
                };
                script.request(read, write, self.output as u64);
            }
            script.thread = Thread::Main;
        }
        script
    }

    /// Sessions spread over the first four weeks of March.
    pub fn team(self, sessions: i64, noise: f64, seed: u64) -> Vec<Snapshot> {
        let mut random = Rng::with_seed(seed);
        let session = |index| {
            let id = format!("{seed}-{index}");
            let minute = index * FOUR_WEEKS / sessions;
            let habits = self.varied(noise, &mut random);
            habits.session(&id, minute, random.u64(..)).snapshot()
        };
        (0..sessions).map(session).collect()
    }
}

pub const FOUR_WEEKS: i64 = 28 * 24 * 60;

pub fn refs(sessions: &[Snapshot]) -> Vec<&Snapshot> {
    sessions.iter().collect()
}
