//! Questions about links.

use super::*;
use crate::ledger::Basis;

#[test]
fn an_unsure_link_is_asked_about_and_the_answer_moves_the_cost() {
    let mut story = Story::new("");
    story.session("maybe", &[(6.2, 0.35)]);
    let sha = story.head.to_string();
    insta::assert_snapshot!(story.run().form.replace(&sha[..7], "1a2b3c4"), @r#"
    💬 **Q1｜Did this session write 1a2b3c4 "Work"? (single-select)**

    The claude-code session maybe of 2026-03-02 edited 2 of the commit's 5 files, 40 minutes earlier, and wrote 0 of its 30 distinctive lines. $6.20 is at stake.

    | Option | Approach | Effect |
    |---|---|---|
    | A | Link it | 1a2b3c4 carries the $6.20 |
    | B | Leave it out | 1a2b3c4 carries none of it |

    💡 **Recommended answer: B (Leave it out)**

    Reason: the evidence gives the link a chance of 35%.

    ---

    Anyone with write access can answer in a comment, such as `/decide Q1: A`. That is only an example: nothing is decided until someone replies.
    "#);
    assert_eq!(story.report().usd().dollars(), 0.0);

    story.reply("Q1: yes");
    assert_eq!(story.report().usd().dollars(), 6.2);
    story.reword();
    assert_eq!(
        (story.open_numbers(), story.report().usd().dollars()),
        (vec![], 6.2)
    );

    story.reply("revoke Q1");
    assert_eq!(
        (story.open_numbers(), story.report().usd().dollars()),
        (vec![1], 0.0)
    );
}

#[test]
fn only_the_few_with_most_at_stake_are_asked() {
    let mut story = Story::new("max_questions = 2");
    for (id, usd) in [("a", 3.0), ("b", 9.0), ("c", 1.9), ("d", 5.0)] {
        story.session(id, &[(usd, 0.55)]);
    }
    let questions = story.run().questions;
    assert!(
        questions.len() == 2
            && questions[0].facts.contains("$9.00")
            && questions[1].facts.contains("$5.00")
    );
    assert_eq!(questions[0].recommendation(), "Input needed");
    story.reply("Q1: A; Q2: B");
    assert_eq!(story.open_numbers(), [3]);
}

#[test]
fn competing_commits_make_one_multi_select_question() {
    let mut story = Story::new("");
    story.session("spread", &[(1.0, 0.55), (2.0, 0.55), (4.0, 0.55)]);
    let outcome = story.run();
    assert!(outcome.form.contains("(multi-select)") && outcome.form.contains("| D | None |"));
    assert!(story.reply("Q1: A+D").unclear[0].contains("None cannot be chosen"));
    assert_eq!(
        story.reply("Q1: A+C").recorded,
        ["Q1: 2 of 3 commits linked"]
    );
    assert_eq!(story.report().commits.len(), 2);
    story.reply("Q1: none");
    assert_eq!(story.report().commits.len(), 0);
}

#[test]
fn a_number_follows_its_commit_through_a_force_push() {
    let mut story = Story::new("");
    story.session("maybe", &[(6.0, 0.55)]);
    assert_eq!(story.open_numbers(), [1]);
    story.reword();
    let commit = story.repo.describe(story.head).unwrap().keys;
    let relinked = Link {
        commit,
        ..story.state.links.values().next().unwrap().clone()
    };
    story.state.add(relinked);
    let questions = story.run().questions;
    assert!(questions.len() == 1 && questions[0].number == 1);
    assert!(questions[0].question.contains(&story.head.to_string()[..7]));
    story.reply("Q1: B");
    assert_eq!(
        (story.open_numbers(), story.report().usd().dollars()),
        (vec![], 0.0)
    );
}

#[test]
fn only_a_link_ruled_out_in_a_comment_lowers_what_the_guardrail_sees() {
    let mut story = Story::new("limit = 'block over $25'");
    story.session("sure", &[(20.0, 0.99)]);
    story.session("maybe", &[(20.0, 0.6)]);
    assert_eq!(story.open_numbers(), [1, 2]);
    story.reply("Q1: B; Q2: B");
    assert!(!story.is_blocked());

    let on_link = story
        .state
        .rulings
        .values()
        .find(|ruling| ruling.session().is_some());
    let unverified = Ruling {
        basis: Basis::Terminal,
        generation: 5,
        ..on_link.unwrap().clone()
    };
    story.state.add(unverified);
    assert_eq!(story.report().usd().dollars(), 20.0);
    let outcome = story.run();
    assert!(
        outcome.status.unwrap().blocked
            && outcome.notice.contains("counts $20.00 that was ruled out")
    );
}
