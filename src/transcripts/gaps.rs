//! Warns of work that sessions are known to have done, and whose tokens are recorded nowhere.

use crate::error::Error;
use crate::text::count;
use crate::usage::Gaps;

/// At most one warning of each kind, however many sessions there are.
pub fn gap_warnings(sessions: impl Iterator<Item = Gaps> + Clone) -> Vec<Error> {
    let tally = |pick: fn(Gaps) -> usize, noun: &str| {
        let numbers = sessions.clone().map(pick).filter(|&number| number > 0);
        let affected = numbers.clone().count();
        let things = count(numbers.sum::<usize>(), noun);
        (affected > 0).then(|| format!("{things} in {}", count(affected, "session")))
    };
    let subagents = tally(|gaps| gaps.missing_subagents, "subagent").map(|which| {
        let cause = format!("no transcript was found for {which}, so costs are too low");
        Error::new("transcript.subagent_missing", cause)
            .with_hint("if you copied the sessions here, copy their subagents' files too")
    });
    let input = tally(|gaps| gaps.requests_without_input, "request").map(|which| {
        let cause = format!("only the output of {which} is recorded, so costs are far too low");
        Error::new("transcript.no_usage", cause)
            .with_hint("the agent writes the rest when it exits; a newer version writes it at once")
    });
    subagents.into_iter().chain(input).collect()
}
