use proptest::prelude::*;

use super::script::{OPUS, Script, march};
use super::team::Habits;
use crate::analysis::{Cause, Snapshot, Usual, Work, causes};
use crate::usage::Usd;

/// Requests that read `context` tokens at $0.50 a million.
fn reading(prompts: u64, requests: usize, context: u64) -> Work {
    let work = Script::new("s", march(0))
        .reads(requests, context)
        .snapshot()
        .work();
    Work { prompts, ..work }
}

fn named(work: &Work, usual: &Usual) -> Vec<(Cause, Usd)> {
    let causes = causes(work, usual).into_iter();
    causes.filter(|(_, amount)| !amount.is_zero()).collect()
}

#[test]
fn two_causes_share_what_they_add_together() {
    let usual = Usual::of(&vec![reading(2, 20, 100_000); 5]).unwrap();
    assert_eq!(usual.usd(), Usd::from_cents(100));
    // Three times the prompts add 2, twice the context adds 1, and the two together 2 more.
    assert_eq!(
        named(&reading(6, 60, 200_000), &usual),
        [
            (Cause::Prompts, Usd::from_cents(300)),
            (Cause::Context, Usd::from_cents(200))
        ]
    );
    assert_eq!(
        named(&Work::default(), &usual),
        [(Cause::Prompts, Usd::from_cents(-100))]
    );
}

#[test]
fn several_ordinary_pieces_together_are_usual_although_most_pieces_are_cheap() {
    let branch = [(1, 2), (1, 2), (1, 2), (1, 2), (20, 40)];
    let branch = branch.map(|(prompts, requests)| reading(prompts, requests, 100_000));
    let usual = Usual::of_several(&branch, 5).unwrap();
    // The median of $0.10, and four times the mean of $0.48. The branch costs $2.40.
    assert_eq!(usual.usd(), Usd::from_cents(202));
}

#[test]
fn a_model_whose_rates_are_in_other_proportions_is_still_the_one_cause() {
    let work = |model| {
        let habits = Habits {
            model,
            misses: 0.1,
            ..Habits::LEAN
        };
        habits.session("s", 0, 1).snapshot().work()
    };
    for (usual, odd) in [
        ("claude-opus-5-5", OPUS),
        ("claude-sonnet-5-5", "claude-sonnet-4-6"),
        (OPUS, "claude-fable-5-1"),
    ] {
        let usual = Usual::of(&vec![work(usual); 5]).unwrap();
        let mut causes = named(&work(odd), &usual);
        causes.retain(|(_, usd)| usd.abs() >= Usd::from_dollars(0.0001));
        assert_eq!(
            Vec::from_iter(causes.iter().map(|it| it.0)),
            [Cause::ModelPrice]
        );
    }
}

#[test]
fn the_same_tokens_on_a_dearer_model_have_one_cause() {
    let work = |model| {
        Habits {
            model,
            ..Habits::LEAN
        }
        .session("s", 0, 1)
        .snapshot()
        .work()
    };
    let usual = Usual::of(&vec![work(Habits::LEAN.model); 5]).unwrap();
    assert_eq!(
        named(&work(OPUS), &usual),
        [(Cause::ModelPrice, work(OPUS).usd() - usual.usd())]
    );
}

#[test]
fn little_or_unpriced_history_gives_no_usual() {
    let mut works = vec![reading(1, 1, 1000); 4];
    works.push(Work {
        requests: 9,
        unpriced_requests: 8,
        ..reading(1, 1, 1000)
    });
    assert_eq!(Usual::of(&works), None);
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn causes_add_up_for_any_share_of_any_work(
        seed in any::<u64>(),
        weights in prop::collection::vec(0u64..50, 1..5),
    ) {
        let habits = Habits { prompts: 2.0, misses: 0.2, subagent_requests_per_prompt: 1.0, ..Habits::LEAN };
        let mut works: Vec<Work> = habits.team(6, 0.5, seed).iter().map(Snapshot::work).collect();
        let usual = Usual::of(&works).unwrap();
        let shares = works[0].split(&weights);
        prop_assert_eq!(&shares.iter().sum::<Work>(), &works[0]);
        for share in &shares {
            let total: Usd = causes(share, &usual).into_iter().map(|(_, usd)| usd).sum();
            prop_assert_eq!(total, share.usd() - usual.usd());
            prop_assert_eq!(share.spending().into_iter().map(|(_, usd)| usd).sum::<Usd>(), share.usd());
        }
        works.reverse();
        prop_assert_eq!(Usual::of(&works), Some(usual));
    }
}
