//! `--ask`: one question, with no files and no cache.

use std::time::Instant;

use indexmap::{IndexMap, IndexSet};

use super::calls::CallLedger;
use crate::decide::{Candidate, Probabilities, Question, Request};
use crate::error::{Error, Result};
use crate::points::json::{self, Style};
use crate::points::{LOCAL, NO, UNSURE, YES, choose};
use crate::ui::Ui;
use crate::vendors::{Asker, Climb, Job, Ladder, Scored, Step};

/// A question that climbs until one option leads clearly.
struct Single<'a> {
    ladder: &'a Ladder,
    state: &'a str,
    question: &'a Question,
    /// Each vendor that answered, in order. The last one's figures count.
    answers: Vec<(&'a str, Probabilities)>,
    /// Why the last vendor that was asked did not answer.
    failure: Option<Error>,
}

impl<'a> Asker<'a> for Single<'a> {
    fn open(&mut self, step: Step<'a>) -> Vec<Job<'a>> {
        let is_settled = self.answers.iter().any(|(_, p)| choose(p) != UNSURE);
        // Beside a remote vendor, word overlap settles nothing.
        let is_asked = !is_settled && step.rung.is_remote() == self.ladder.has_remote();
        Vec::from_iter(is_asked.then(|| Job::new(self.state, self.question.clone())))
    }

    fn record(&mut self, step: Step<'a>, mut scored: Scored<'a>) {
        let scoring = scored.scorings.swap_remove(0);
        self.failure = scoring.as_ref().err().cloned();
        (self.answers).extend(scoring.map(|it| (step.rung.name(), it.probabilities)));
    }
}

/// Prints each option's probability. With no options it is a yes or no.
/// If a higher rung fails, so does this, after printing a lower one's figures.
pub fn ask_once(
    ladder: &Ladder,
    max_calls: u64,
    state: &str,
    text: &str,
    options: &[String],
    ui: &Ui,
) -> Result<()> {
    let names: IndexSet<&str> = options.iter().map(String::as_str).collect();
    // Word overlap reads only descriptions; a remote vendor is sent none.
    let described =
        |name: &&str| Candidate::new(*name, if ladder.has_remote() { "" } else { name });
    let (question, names) = match names.len() {
        0 => (Question::boolean("q", text), [YES, NO].into()),
        // Vendors refuse a choice of one.
        1 => return print(names, [1.0], ui),
        _ => (
            Question::choice("q", text, names.iter().map(described).collect()),
            names,
        ),
    };
    if ladder.has(LOCAL) && !ladder.has_remote() {
        ui.note("With no remote vendor, these figures are only word overlap.");
    }
    let calls = CallLedger::open(ladder, ui)?;
    let request = Request::new(state, vec![question]);
    request.validate()?;
    let budget = ladder.budget(Some(max_calls));
    let climb = Climb {
        deadline: Some(Instant::now() + request.time_limit()),
        ..Climb::new(ladder, &budget)
    };
    let mut single = Single {
        ladder,
        state: &request.state.render(),
        question: &request.questions[0],
        answers: Vec::new(),
        failure: None,
    };
    climb.run(&mut single);
    if ladder.has_remote() {
        calls.add(single.answers.iter().map(|(vendor, _)| ("decide", *vendor)));
    }
    if let Some((_, probabilities)) = single.answers.last() {
        print(names, probabilities.values().copied(), ui)?;
    }
    single.failure.map_or(Ok(()), Err)
}

fn print(names: IndexSet<&str>, figures: impl IntoIterator<Item = f64>, ui: &Ui) -> Result<()> {
    let probabilities: IndexMap<_, _> = names.into_iter().zip(figures).collect();
    ui.print(json::to_string(&probabilities, Style::Indented) + "\n")
}
