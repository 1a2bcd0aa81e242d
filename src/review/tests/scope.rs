//! Scope review, and the life of a ruling on the file count.

use super::*;
use crate::ledger::Reason;

/// Three files are allowed, and the pull request has four.
fn reviewed() -> Story {
    let mut story = Story::new("max_files = 3");
    story.commit(&["src/old/a.rs", "src/old/b.rs", "tests/a.rs", ".decide.toml"]);
    story.commit(&["src/old/a.rs"]);
    assert!(story.open_numbers().is_empty());
    story.commit(&["src/old/c.rs"]);
    let outcome = story.run();
    assert!(outcome.status.is_none() && outcome.questions[0].recommended == Some('A'));
    story
}

fn approved() -> Story {
    let mut story = reviewed();
    story.reply("Q1: A");
    story
}

#[test]
fn a_ruling_on_the_count_is_reused_and_each_reuse_is_reported() {
    let mut story = approved();
    story.commit(&["src/older/d.rs", "tests/schema.sql"]);
    story.reword();
    let outcome = story.run();
    assert!(outcome.questions.is_empty());
    insta::assert_snapshot!(outcome.notice, @"✅ This change has 6 files, over the threshold of 3: 4 source, 2 test. Path rules found no sign of a new module, public interface, schema, new capability, work across modules or architectural risk. Ruled by maintainer: continue on the file count only, for files of these kinds. To take it back: `/decide Q1: revoke`.");
}

#[test]
fn silence_and_an_unverified_ruling_skip_no_review() {
    assert_eq!(reviewed().open_numbers(), [1]);
    let mut story = approved();
    story.comments.clear();
    assert_eq!(story.open_numbers(), [1]);
}

#[test]
fn each_signal_ends_the_ruling_for_good() {
    for (paths, signal) in [
        (&["db/001.sql"][..], "a schema (db/001.sql)"),
        (&["src/fresh/mod.rs"], "a new module (src/fresh)"),
        (&["src/old/api/users.rs"], "a public interface"),
        (&["src/old/commands/purge.rs"], "a new capability"),
        (
            &["src/older/mod.rs", "src/oldest/mod.rs"],
            "work across modules (src/old and 2 more)",
        ),
        (&["Cargo.toml"], "architectural risk"),
    ] {
        let mut story = approved();
        let before = story.head;
        story.commit(paths);
        let asked = story.run().questions.remove(0);
        assert!(
            asked.number == 2 && asked.facts.contains(signal),
            "{}",
            asked.facts
        );
        assert_eq!(
            (asked.recommended, story.only_ruling().reason),
            (None, Reason::Signal)
        );
        story.head = before;
        assert_eq!(story.open_numbers(), [1]);
    }
}

#[test]
fn another_kind_of_file_or_another_purpose_ends_it_too() {
    let mut story = approved();
    story.commit(&["docs/guide.md"]);
    assert_eq!(
        (story.open_numbers(), story.only_ruling().reason),
        (vec![2], Reason::OutsideCategories)
    );

    let mut story = approved();
    story.purpose = "release";
    assert_eq!(
        (story.open_numbers(), story.only_ruling().reason),
        (vec![2], Reason::ScopeChanged)
    );
}

#[test]
fn a_ruling_is_for_one_pull_request() {
    let mut story = approved();
    story.pull = 8;
    assert_eq!(story.open_numbers(), [1]);
}

#[test]
fn a_full_review_covers_only_the_signals_that_it_listed() {
    let mut story = reviewed();
    story.commit(&["db/001.sql"]);
    assert_eq!(story.open_numbers(), [2]);
    story.reply("Q2: A");
    story.commit(&["db/001.sql", "src/old/e.rs"]);
    assert!(story.open_numbers().is_empty());
    story.commit(&["db/002.sql"]);
    assert_eq!(story.open_numbers(), [3]);
}

#[test]
fn a_path_is_shown_as_text_and_never_stored() {
    let mut story = reviewed();
    story.commit(&["db/@team|<b>.sql"]);
    let form = story.run().form;
    assert!(form.contains("&lt;b&gt;") && !form.contains("@team"));
    let questions: Vec<_> = story.state.questions.values().collect();
    assert!(!json!(questions).to_string().contains(".sql"));
}
