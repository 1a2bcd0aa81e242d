//! Cost limits: when they act, and who can lift a block.

use super::*;
use crate::ledger::{
    self, Basis, Choice, Event, Finding, Gate, Happening, Question, Reason, Topic, Workflow,
};
use crate::policy::Verdict;
use crate::usage::Usd;

const BLOCK: &str = "limit = 'block over $25'\nmax_questions = 0";

fn blocked() -> Story {
    let mut story = Story::new(BLOCK);
    story.session("big", &[(40.0, 0.99)]);
    assert!(story.is_blocked());
    story
}

#[test]
fn with_no_config_nothing_is_said_or_written() {
    let mut story = Story::new("");
    story.session("big", &[(400.0, 0.99)]);
    let outcome = story.run();
    assert_eq!((outcome.notice + &outcome.form).as_str(), "");
    assert!(outcome.status.is_none() && outcome.label.is_none() && outcome.assessment.is_none());
    assert_eq!(story.state.events.values().count(), 0);
}

#[test]
fn a_pull_request_over_its_limit_is_blocked_and_asks() {
    let outcome = blocked().run();
    insta::assert_snapshot!(outcome.notice + &outcome.form, @r"
    ⛔ Agent cost of $40.00 is over the $25.00 limit. This pull request is blocked. See Q1.

    💬 **Q1｜Continue over the cost limit? (single-select)**

    Agent cost of $40.00 is over the $25.00 limit.

    | Option | Approach | Effect |
    |---|---|---|
    | A | Continue | Allowed up to $50.00; the block is lifted |
    | B | Adjust | The author reworks the change; it stays blocked |
    | C | Split | The author divides it into smaller ones; it stays blocked |

    💡 **Input needed**

    Reason: whether the work is worth its cost is the team's call.

    ---

    Anyone with write access can answer in a comment, such as `/decide Q1: A`. That is only an example: nothing is decided until someone replies.
    ");
}

#[test]
fn a_run_with_nothing_new_writes_nothing() {
    let mut story = blocked();
    story.reply("Q1: A");
    story.run();
    let tip = |story: &Story| Ledger::open(&story.repo, &story.config).unwrap().tip();
    let before = tip(&story);
    assert_eq!(story.apply(story.last_comment), None);
    story.run();
    assert_eq!(tip(&story), before);
}

#[test]
fn an_approval_holds_up_to_its_ceiling() {
    let mut story = blocked();
    assert_eq!(story.reply("Q1: A").recorded, ["Q1: Continue"]);
    story.session("small", &[(10.0, 0.99)]);
    let outcome = story.run();
    assert!(!outcome.status.unwrap().blocked && outcome.questions.is_empty());
    assert!(
        outcome
            .notice
            .contains("Ruled by maintainer: continue, up to $50.00.")
    );

    story.session("more", &[(1.0, 0.99)]);
    assert!(story.is_blocked());
    assert_eq!(story.open_numbers(), [2]);
}

#[test]
fn a_lower_cost_lifts_the_block_and_the_number_waits() {
    let mut story = blocked();
    let dear = std::mem::replace(&mut story.head, story.base);
    story.session("lean", &[(5.0, 0.99)]);
    let outcome = story.run();
    assert!(!outcome.status.unwrap().blocked && outcome.notice.is_empty());
    story.head = dear;
    story.reword();
    assert_eq!(story.open_numbers(), [1]);
}

#[test]
fn a_rejection_keeps_the_block_and_is_not_asked_again() {
    let mut story = blocked();
    story.reply("q1 split");
    let outcome = story.run();
    assert!(outcome.status.unwrap().blocked && outcome.questions.is_empty());
    story.reply("Q1: A (Continue)");
    assert!(!story.is_blocked());
}

#[test]
fn an_unclear_reply_rules_nothing_and_says_why() {
    let mut story = blocked();
    for (reply, why) in [
        ("yes", "begin with a question's number"),
        ("do not Q1: A", "begin with a question's number"),
        ("Q1", "no option was given"),
        ("Q1: A+B", "choose only one"),
        (
            "Q1: A or B",
            "not plainly one of A (Continue), B (Adjust), C (Split)",
        ),
        ("Q1: a smaller one please", "not plainly"),
        ("Q1: A?", "not plainly"),
        ("Q1: D", "not plainly"),
        ("Q1: A; Q1: B", "two different ways"),
        ("Q1: revoke", "no ruling to revoke"),
        ("Q99999999999: A", "no such question"),
    ] {
        let unclear = story.reply(reply).unclear;
        assert!(
            unclear.len() == 1 && unclear[0].contains(why),
            "{reply}: {unclear:?}"
        );
    }
    assert_eq!(story.reply(""), Acknowledgement::default());
    assert_eq!(story.state.rulings.values().count(), 0);
    let mixed = story.reply("Q1: A; Q2: A");
    assert_eq!((mixed.recorded.len(), mixed.unclear.len()), (1, 1));
}

#[test]
fn an_approval_lasts_only_while_its_comment_does() {
    let mut story = blocked();
    story.reply("Q1: A");
    story.comments.clear();
    assert!(story.is_blocked());
    assert_eq!(story.open_numbers(), [1]);
}

#[test]
fn a_forged_ruling_changes_nothing_either_way() {
    let mut story = blocked();
    story.reply("Q1: C");
    let real = story.only_ruling();
    let stranger = Basis::Comment {
        pull: story.pull,
        id: 500,
    };
    let happening = Happening::Replied {
        comment: 500,
        numbers: vec![1],
    };
    story.state.add(Event {
        pull: story.pull,
        happening,
    });
    for (generation, basis) in (1..).zip([real.basis, stranger, Basis::Terminal]) {
        let choice = Choice::Continue;
        assert!(story.state.add(Ruling {
            choice,
            basis,
            generation,
            ..real.clone()
        }));
        let outcome = story.run();
        assert!(outcome.status.unwrap().blocked && outcome.notice.contains("maintainer: split"));
    }
    story.last_comment = 500;
    story.reply("Q1: A");
    assert!(story.state.add(Ruling {
        generation: 9,
        ..real
    }));
    assert!(!story.is_blocked());
}

#[test]
fn a_row_cannot_bring_back_a_revoked_approval() {
    let mut story = blocked();
    story.reply("Q1: A");
    let approval = story.only_ruling();
    story.reply("Q1: revoke");
    let revoked = story.only_ruling();
    assert_eq!(
        (revoked.status, revoked.reason),
        (ledger::Status::Invalidated, Reason::Revoked)
    );
    assert!(story.state.add(Ruling {
        generation: 9,
        ..approval
    }));
    assert!(story.is_blocked());
}

#[test]
fn a_row_cannot_give_an_answered_number_another_meaning() {
    let mut story = blocked();
    story.reply("Q1: A");
    let workflow = Workflow::Pull(story.pull);
    let day = story.today;
    let gate = Gate::Cost {
        finding: Finding::OverBudget,
        up_to: Usd::from_cents(900_000),
    };
    let subject = ledger::Subject::Gate {
        workflow: workflow.clone(),
        gate: gate.clone(),
    };
    let forged = Ruling {
        subject,
        choice: Choice::Continue,
        ..story.only_ruling()
    };
    let topic = Topic::Gate { workflow, gate };
    assert!(
        story.state.add(forged)
            && story.state.add(Question {
                pull: 7,
                number: 1,
                day,
                topic
            })
    );
    story.session("huge", &[(900.0, 0.99)]);
    assert!(story.is_blocked());
    assert_eq!(story.open_numbers(), [2]);
}

#[test]
fn a_forge_that_cannot_be_asked_ends_the_review() {
    let mut story = blocked();
    story.reply("Q1: A");
    let mut down = |_| Err(crate::error::Error::new("io.read", "down"));
    let mut verifier = trust::Verifier::new(&story.state, story.pull, &mut down);
    assert!(verifier.gate_rulings(&story.state).is_err());
}

#[test]
fn weak_evidence_abstains_keeps_the_action_and_asks() {
    for (parts, why) in [
        (&[(25.3, 0.99)][..], "too near the limit"),
        (
            &[(22.0, 0.99), (8.0, 0.6)],
            "anywhere from $22.00 to $30.00",
        ),
        (
            &[(10.0, 0.99), (30.0, 0.6)],
            "only $10.00 of the $40.00 rests on sure links",
        ),
    ] {
        let mut story = Story::new(BLOCK);
        story.session("doubtful", parts);
        let outcome = story.run();
        assert!(
            outcome.notice.contains("The policy would block, but") && outcome.notice.contains(why),
            "{}",
            outcome.notice
        );
        assert_eq!(outcome.assessment.unwrap().verdict, Verdict::Abstain);
        assert!(!outcome.status.unwrap().blocked && outcome.questions.len() == 1);
        story.reply("Q1: B");
        assert!(story.is_blocked());
    }
}

#[test]
fn weak_evidence_says_nothing_where_no_action_was_proposed() {
    let mut story = Story::new(BLOCK);
    story.session("near", &[(24.9, 0.99), (30.0, 0.4)]);
    let outcome = story.run();
    assert!(outcome.notice.is_empty() && outcome.questions.is_empty());
}

#[test]
fn what_is_plainly_over_is_acted_on_however_odd_the_rest() {
    let mut story = Story::new(BLOCK);
    story.session("history", &[(1.0, 0.99); 12]);
    story.base = story.head;
    story.session("odd", &[(30.0, 0.99), (300.0, 0.6)]);
    let outcome = story.run();
    assert!(outcome.status.unwrap().blocked);
    let checks = &outcome.assessment.unwrap().decisions[0].checks;
    assert_eq!(
        checks
            .iter()
            .filter(|check| !check.passed && check.advisory)
            .count(),
        2
    );
}

#[test]
fn no_data_degrades_and_blocks_nothing() {
    let mut story = Story::new(BLOCK);
    story.commit(&["by-hand.rs"]);
    let outcome = story.run();
    assert!(!outcome.status.unwrap().blocked && !outcome.needs_comment);
    assert_eq!(outcome.assessment.unwrap().verdict, Verdict::Degrade);
}

#[test]
fn warn_and_label_neither_ask_nor_block() {
    for (verb, label) in [("warn", None), ("label", Some(true))] {
        let mut story = Story::new(&format!("limit = '{verb} over $25'"));
        story.session("big", &[(40.0, 0.99)]);
        let outcome = story.run();
        assert_eq!(
            outcome.notice,
            "⚠️ Agent cost of $40.00 is over the $25.00 limit.\n\n"
        );
        assert!(outcome.status.is_none() && outcome.questions.is_empty());
        assert_eq!(outcome.label.map(|label| label.wanted), label);
    }
}

#[test]
fn a_policy_counts_pushes_and_not_runs() {
    let mut story = Story::new(
        "limit = 25\npolicy = 'test(over_budget); act(comment); test(over_budget); act(block)'",
    );
    story.session("big", &[(40.0, 0.99)]);
    assert!(!story.is_blocked() && !story.is_blocked());
    story.commit(&["more.rs"]);
    assert!(story.is_blocked());
    story.reply("Q1: A");
    assert!(!story.is_blocked());
}

#[test]
fn a_policy_that_cannot_make_progress_always_abstains() {
    let mut story =
        Story::new("limit = 25\npolicy = 'test(over_budget); act(block); test(outlier)*'");
    story.session("big", &[(40.0, 0.99)]);
    let outcome = story.run();
    assert!(!outcome.status.unwrap().blocked && outcome.notice.contains("cannot make progress"));
}
