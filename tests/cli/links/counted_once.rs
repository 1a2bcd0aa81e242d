//! A request counts once, wherever its session goes.

use std::fs;

use super::*;
use crate::ledger::{remote, teammate};
use crate::support::{lines_at, report, rows, write};

fn total(repo: &Repo) -> (i64, bool) {
    let report = report(repo, &[]);
    (cents(&report["total_usd"]), report["partial"] == true)
}

fn run_and_sync(repos: &[&Repo]) {
    for repo in repos {
        for command in ["run", "sync"] {
            repo.decide(&[command]).success();
        }
    }
}

#[test]
fn a_session_in_two_clones_is_whole_in_their_ledger() {
    let remote = remote();
    let one = teammate(&remote, "dev");
    let two = one.sandbox.clone_repo(&remote, "second");
    two.git(&["config", "decide.ledger.share", "true"]);
    session(&one, "s", "09:00")
        .write("tax", &code("tax"))
        .at(&at("10:00"))
        .folder(&two.path)
        .replies(2)
        .write("cart", &code("cart"))
        .save(&one.sandbox);
    let tax = one.commit(&at("09:05"), "Add tax", &[("tax", &code("tax"))]);
    let cart = two.commit(&at("10:05"), "Add cart", &[("cart", &code("cart"))]);
    run_and_sync(&[&one, &two, &one, &two]);
    let settled = lines_at(&two, LEDGER);
    assert_eq!(total(&two), (40, false));
    assert_costs(&one, "main", &[(&tax, 10)]);
    assert_costs(&two, "main", &[(&cart, 30)]);
    run_and_sync(&[&one, &two]);
    assert_eq!(lines_at(&two, LEDGER), settled);
}

#[test]
fn two_machines_that_go_on_from_a_copy_are_partial_until_the_overlap_is_known() {
    let remote = remote();
    let [desk, laptop] = ["dev", "dev"].map(|name| teammate(&remote, name));
    // Both have the checkout at one path, so nothing marks where the copy was made.
    laptop.git(&["config", "decide.path", desk.path.to_str().unwrap()]);
    let mut original = session(&desk, "s", "09:00");
    let mut copy = original.replies(3).copied_to("laptop");
    original.prompt("More").replies(5).save(&desk.sandbox);
    copy.at(&at("11:00"))
        .prompt("Other")
        .replies(2)
        .save(&laptop.sandbox);
    run_and_sync(&[&desk, &laptop]);
    assert_eq!(total(&laptop), (100, true));
    let shown = laptop.decide(&["report"]).success().stdout;
    assert!(shown.contains("went on in two places"), "{shown}");

    copy.replies(10).save(&laptop.sandbox);
    run_and_sync(&[&laptop, &desk, &laptop]);
    let settled = lines_at(&laptop, LEDGER);
    run_and_sync(&[&desk, &laptop]);
    assert_eq!([total(&desk), total(&laptop)], [(200, false); 2]);
    assert_eq!(lines_at(&laptop, LEDGER), settled);

    desk.decide(&["sync", "--retract", "s"]).success();
    assert_eq!(report(&desk, &[])["sessions"], serde_json::json!([]));
}

#[test]
fn work_for_a_submodule_counts_there_even_if_it_was_recorded_before_it_showed() {
    let repo = project();
    let inner = repo.sandbox.repo("shop/lib");
    let mut both = session(&repo, "both", "09:00");
    both.write("tax", &code("tax"))
        .replies(2)
        .save(&repo.sandbox);
    let mut only = session(&repo, "only", "10:00");
    only.replies(1).save(&repo.sandbox);
    assert_eq!(session_cents(&repo).into_values().sum::<i64>(), 40);

    both.write("lib/rates", &code("rates")).save(&repo.sandbox);
    only.write("lib/fees", &code("fees")).save(&repo.sandbox);
    let rates = inner.commit(&at("09:10"), "Add rates", &[("rates", &code("rates"))]);
    let fees = inner.commit(&at("10:10"), "Add fees", &[("fees", &code("fees"))]);
    assert_costs(&inner, "main", &[(&rates, 30), (&fees, 20)]);
    repo.decide(&["run"]).success();
    assert_eq!([total(&repo), total(&inner)], [(10, false), (50, false)]);
}

#[test]
fn another_repositorys_part_stays_there_when_its_folder_is_gone() {
    let repo = project();
    let blog = repo.sandbox.repo("blog");
    let mut both = Transcript::new("both", repo.path.parent().unwrap(), &at("09:00"));
    both.prompt("Do both")
        .write("blog/post", &code("post"))
        .write("shop/tax", &code("tax"))
        .save(&repo.sandbox);
    assert_eq!(session_cents(&repo)["both"], 10);
    fs::remove_dir_all(&blog.path).unwrap();
    both.replies(1).save(&repo.sandbox);
    assert_eq!(session_cents(&repo)["both"], 20);
}

#[test]
fn a_jj_workspace_is_a_checkout() {
    let repo = project();
    let workspace = repo.sandbox.open("shop-rates");
    write(repo.path.join(".jj/repo/store/git_target"), "../../../.git");
    write(workspace.path.join(".jj/repo"), "../../shop/.jj/repo");
    session(&workspace, "s", "09:00")
        .write("tax", &code("tax"))
        .save(&repo.sandbox);
    let tax = repo.commit(&at("09:05"), "Add tax", &[("tax", &code("tax"))]);
    assert_costs(&repo, "main", &[(&tax, 10)]);
}

#[test]
fn a_long_session_is_written_in_parts_that_stay_as_they_are() {
    let repo = project();
    let mut long = session(&repo, "long", "09:00");
    // Each change of branch ends a segment.
    let mut grow = |segments: usize| {
        for branch in ["one", "two"].into_iter().cycle().take(segments) {
            long.branch(branch).replies(1);
        }
        long.save(&repo.sandbox);
        session_cents(&repo)["long"]
    };
    assert_eq!(grow(450), 4500);
    let before = rows(&repo, "session").len();
    assert!(before > 1);
    assert_eq!(grow(2), 4520);
    assert_eq!(grow(2), 4540);
    let rows = rows(&repo, "session");
    let sizes = rows
        .iter()
        .map(|row| row["segments"].as_array().unwrap().len());
    assert_eq!(sizes.sum::<usize>(), 450 + 2 + 4);
}
