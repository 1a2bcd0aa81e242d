use proptest::prelude::*;

use super::*;
use crate::analysis::{Segment, Source};
use crate::link::{Evidence, MatchedBy};
use crate::usage::{AgentId, CostBasis, Usd, day_of};

fn minute(minute: i64) -> Timestamp {
    Timestamp::from_second(1_772_442_000 + minute * 60).unwrap()
}

fn key(session: usize) -> SessionKey {
    SessionKey {
        agent: AgentId::CODEX,
        id: session.to_string(),
    }
}

/// Segments are (the minute of their end, cents).
fn session(id: usize, segments: &[(i64, i64)]) -> Snapshot {
    let segment = |&(end, cents): &(i64, i64)| {
        let mut work = Work::default();
        work.cost.output = Usd::from_cents(cents);
        let end = minute(end);
        Segment {
            end,
            branch: None,
            work,
            unpriced: Vec::new(),
            sources: Vec::new(),
        }
    };
    Snapshot {
        session: key(id),
        source: Source::Transcript,
        records: 1,
        parser: 1,
        prices: String::new(),
        cost_basis: CostBasis::ListPrice,
        user: None,
        start: minute(0),
        end: minute(0),
        marks: Vec::new(),
        coverage: Default::default(),
        active_minutes: 0.0,
        observed: None,
        errors: 0,
        retries: 0,
        models: Default::default(),
        tools: Default::default(),
        mcp: Default::default(),
        sources: Vec::new(),
        limits: Vec::new(),
        segments: segments.iter().map(segment).collect(),
    }
}

fn commit(sha: &str, patch: &str, authored: i64) -> CommitKeys {
    CommitKeys {
        sha: sha.into(),
        authored: minute(authored),
        patch_id: Some(patch.into()),
        author_key: authored.to_string(),
    }
}

fn link(session: usize, commit: CommitKeys, lines: u64, p: f64) -> Link {
    Link {
        session: key(session),
        session_day: day_of(minute(0)),
        session_records: 1,
        linker: 1,
        cut: commit.authored,
        set_aside: Vec::new(),
        commit,
        files: 1,
        added: lines,
        deleted: 0,
        evidence: Evidence {
            lines_from_session: lines,
            ..Evidence::default()
        },
        p,
    }
}

fn weighed(links: &[Link]) -> Vec<Weighed<'_>> {
    let weigh = |link| Weighed {
        link,
        p: link.p,
        ruled: false,
    };
    links.iter().map(weigh).collect()
}

fn cents(attribution: &Attribution) -> Vec<i64> {
    let of = |change: &Change| change.shares.iter().map(|s| s.work.usd()).sum::<Usd>();
    let dollars = attribution.changes.iter().map(|c| of(c).dollars());
    dollars.map(|usd| (usd * 100.0).round() as i64).collect()
}

fn found(changes: &[usize], by: MatchedBy) -> Match {
    let changes = changes.to_vec();
    Match::Found { changes, by }
}

#[test]
fn work_goes_to_the_next_accepted_commit_and_the_tail_to_none() {
    let session = session(0, &[(10, 100), (20, 20), (30, 3), (40, 7)]);
    let links = [
        link(0, commit("a", "1", 10), 5, 0.9),
        link(0, commit("b", "2", 20), 5, 0.49),
        link(0, commit("c", "3", 35), 5, 0.5),
    ];
    let attribution = attribute(&[&session], &weighed(&links), &[]);
    assert_eq!(cents(&attribution), [100, 23]);
    assert_eq!(attribution.unattributed[&key(0)].usd(), Usd::from_cents(7));
}

#[test]
fn commits_made_by_hand_afterwards_share_the_work_by_their_lines() {
    let links = [
        link(0, commit("a", "1", 300), 30, 0.9),
        link(0, commit("b", "2", 302), 10, 0.9),
    ];
    let attribution = attribute(&[&session(0, &[(10, 100)])], &weighed(&links), &[]);
    assert_eq!(cents(&attribution), [75, 25]);
}

#[test]
fn an_amended_commit_is_one_change_and_a_ruling_holds_for_its_copies() {
    let session = session(0, &[(10, 100), (20, 20)]);
    let mut links = [
        link(0, commit("a", "1", 10), 5, 0.9),
        link(0, commit("z", "2", 10), 8, 0.9),
    ];
    links[1].cut = minute(20);
    let amend = Rewrite::between(&links[0].commit, &links[1].commit);
    let mut weighed = weighed(&links);
    let attribution = attribute(&[&session], &weighed, &[&amend]);
    assert_eq!(cents(&attribution), [120]);
    assert_eq!(attribution.changes[0].commits[0].sha, "z");
    assert_eq!(attribution.changes[0].added, 8);

    (weighed[0].p, weighed[0].ruled) = (0.0, true);
    assert_eq!(attribute(&[&session], &weighed, &[&amend]).changes, []);
}

#[test]
fn a_weak_link_to_a_squash_does_not_undo_the_link_to_its_part() {
    let links = [
        link(0, commit("a", "1", 10), 5, 0.9),
        link(0, commit("s", "2", 90), 0, 0.2),
    ];
    let squash = Rewrite::between(&links[0].commit, &links[1].commit);
    let attribution = attribute(&[&session(0, &[(10, 100)])], &weighed(&links), &[&squash]);
    assert_eq!(cents(&attribution), [100]);
}

#[test]
fn a_small_commit_is_no_copy_of_the_large_one_that_swallowed_it() {
    let links = [
        link(0, commit("a", "1", 10), 5, 0.9),
        link(1, commit("s", "2", 90), 500, 0.9),
    ];
    let squash = Rewrite::between(&links[0].commit, &links[1].commit);
    let attribution = attribute(
        &[&session(0, &[]), &session(1, &[])],
        &weighed(&links),
        &[&squash],
    );
    assert_eq!(
        attribution.find(&[commit("a", "1", 10)]),
        [found(&[0], MatchedBy::Id)]
    );
    assert_eq!(
        attribution.find(&[commit("s", "2", 90)]),
        [found(&[0, 1], MatchedBy::Id)]
    );
}

#[test]
fn each_key_finds_a_rewritten_commit() {
    let links = [
        link(0, commit("a", "1", 10), 5, 0.9),
        link(0, commit("b", "2", 20), 5, 0.9),
    ];
    let squash = commit("s", "3", 90);
    let moved = commit("t", "4", 95);
    let rewrites = [
        &Rewrite::between(&links[0].commit, &squash),
        &Rewrite::between(&links[1].commit, &squash),
        &Rewrite::between(&squash, &moved),
        &Rewrite::between(&moved, &squash),
    ];
    let attribution = attribute(&[&session(0, &[])], &weighed(&links), &rewrites);
    for (commit, expected) in [
        (commit("a", "1", 10), found(&[0], MatchedBy::Id)),
        (moved, found(&[0, 1], MatchedBy::Rewrite)),
        (commit("x", "2", 50), found(&[1], MatchedBy::PatchId)),
        (commit("x", "9", 20), found(&[1], MatchedBy::AuthorKey)),
        (commit("x", "2", 5000), Match::None),
    ] {
        assert_eq!(attribution.find(&[commit]), [expected]);
    }
}

#[test]
fn a_key_that_collides_is_no_link() {
    let links = [
        link(0, commit("a", "1", 10), 5, 0.9),
        link(0, commit("b", "2", 10), 5, 0.9),
        link(0, commit("c", "3", 20), 5, 0.9),
    ];
    let attribution = attribute(&[&session(0, &[])], &weighed(&links), &[]);
    assert_eq!(
        attribution.find(&[commit("x", "9", 10)]),
        [Match::Ambiguous]
    );
    assert_eq!(
        attribution.find(&[commit("x", "8", 20), commit("y", "9", 20)]),
        [Match::Ambiguous, Match::Ambiguous]
    );
    assert_eq!(
        attribution.find(&[commit("c", "3", 20), commit("y", "3", 25)]),
        [found(&[2], MatchedBy::Id), Match::None]
    );
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn every_dollar_is_in_one_place_whatever_the_order_of_rows(
        segments in prop::collection::vec(prop::collection::vec((0..40i64, 0..9999i64), 0..8), 3),
        pairs in prop::collection::btree_map((0..4usize, 0..9i64), (0..50u64, 0.0..1.0), 0..16),
        rewrites in prop::collection::vec((0..9i64, 0..9i64), 0..6),
    ) {
        let numbered = |n: i64| commit(&n.to_string(), &(n % 4).to_string(), n / 2 * 8);
        let sessions: Vec<Snapshot> = (0..).zip(&segments).map(|(id, s)| session(id, s)).collect();
        let sessions: Vec<&Snapshot> = sessions.iter().collect();
        let links = pairs.iter().map(|(&(id, n), &(lines, p))| link(id, numbered(n), lines, p));
        let mut links: Vec<Link> = links.collect();
        let rewrites = rewrites.iter().map(|&(a, b)| Rewrite::between(&numbered(a), &numbered(b)));
        let rewrites: Vec<Rewrite> = rewrites.collect();
        let mut rewrites: Vec<&Rewrite> = rewrites.iter().collect();

        let attribution = attribute(&sessions, &weighed(&links), &rewrites);
        let shares = attribution.changes.iter().flat_map(|change| &change.shares);
        let parts = shares.map(|share| &share.work).chain(attribution.unattributed.values());
        prop_assert_eq!(
            parts.map(Work::usd).sum::<Usd>(),
            sessions.iter().map(|session| session.usd()).sum::<Usd>()
        );

        links.reverse();
        rewrites.reverse();
        let reversed = attribute(&sessions, &weighed(&links), &rewrites);
        prop_assert_eq!(cents(&reversed), cents(&attribution));
    }
}
