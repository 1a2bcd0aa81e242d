//! Advice is the whole team's, so it is asked once.

use jiff::ToSpan;

use super::*;
use crate::analysis::Saving;
use crate::usage::Usd;

/// Sessions of $10, of which the advice would save $4 in each that `helps`.
fn add_sessions(story: &mut Story, count: usize, helps: fn(usize) -> bool) {
    let low = Usd::from_cents(400);
    let high = Usd::from_cents(400);
    for index in 0..count {
        story.clock += SignedDuration::from_hours(1);
        let saving = if helps(index) {
            Saving { low, high }
        } else {
            Saving::default()
        };
        let work = json!({"requests": 10, "cost": {"output": 10}, "savings": {"rec-fresh-after-break": saving}});
        story.snapshot(
            &story.clock.as_second().to_string(),
            story.clock,
            vec![json!({"end": story.clock, "work": work})],
        );
    }
}

fn team(helps: fn(usize) -> bool) -> Story {
    let mut story = Story::new("");
    add_sessions(&mut story, 60, helps);
    story.session("here", &[(1.0, 0.99)]);
    story
}

#[test]
fn it_is_asked_on_one_pull_request_until_a_month_has_passed() {
    let mut story = team(|_| true);
    assert_eq!(
        story.run().questions[0].recommendation(),
        "Recommended answer: A (Adopt)"
    );
    assert_eq!(story.open_numbers(), [1]);
    story.pull = 8;
    assert!(story.open_numbers().is_empty());
    story.today += 30.days();
    assert_eq!(story.open_numbers(), [1]);
}

#[test]
fn it_is_not_recommended_where_related_sessions_disagree() {
    let asked = team(|index| index % 4 != 0).run().questions.remove(0);
    assert_eq!(asked.recommended, None);
    assert_eq!(
        asked.reason,
        "it helps in some of a person's sessions and not in the next."
    );
}

#[test]
fn once_dismissed_it_is_quiet_until_the_saving_has_doubled() {
    let mut story = team(|_| true);
    story.run();
    add_sessions(&mut story, 20, |_| true);
    assert_eq!(story.open_numbers(), [1]);
    story.reply("Q1: dismiss");
    add_sessions(&mut story, 70, |_| true);
    assert!(story.open_numbers().is_empty());
    add_sessions(&mut story, 20, |_| true);
    assert_eq!(story.open_numbers(), [1]);
}

#[test]
fn later_means_a_month() {
    let mut story = team(|_| true);
    story.run();
    story.reply("Q1: later");
    story.today += 29.days();
    assert!(story.open_numbers().is_empty());
    story.today += 1.days();
    assert_eq!(story.open_numbers(), [1]);
}
