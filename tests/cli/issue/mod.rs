//! `git decide issue`.

mod deciding;
mod evidence;
mod finding;
mod vendor;

use std::fs;

use crate::support::{Repo, Sandbox};

const FILE: &str = ".issues/bugs/P2-BUG-7-slow-lookup.md";
const TIME: &str = "2026-03-04T05:06:07Z";

const OPEN: &str = "\
---
id: BUG-7
decision_needed: true
---

# Lookups are slow

## Proposed Solution

**Option A**: Build a new `SearchIndex` in `src/index.py`.

**Option B**: Wrap `find_berth` in `harbour.py` with `memoize`.

## Session Log
- filed
";

fn recommending(words: &str) -> String {
    OPEN.replace("## Session Log", &format!("{words}\n\n## Session Log"))
}

/// A repository with a little code, and `issue` committed at [`FILE`].
fn repo_with(issue: &str) -> Repo {
    let repo = Sandbox::new().repo("repo");
    let files = [
        (FILE, issue),
        (
            "src/app.py",
            "import harbour\n\nharbour.find_berth(find_berth)\nfind_berths()\n",
        ),
        (
            "src/harbour.py",
            "# é\r\n\r\n@memoize\r\ndef find_berth(ship):\r\n    pass\r\n",
        ),
        (
            "tests/test_harbour.py",
            "def test_it():\n    assert find_berth(1)\n",
        ),
        ("docs/design.html", "SearchIndex"),
        ("README.md", "SearchIndex"),
        ("logo.png", "\0 SearchIndex"),
    ];
    repo.commit(TIME, "Start", &files);
    repo
}

fn issue_in(repo: &Repo) -> String {
    fs::read_to_string(repo.path.join(FILE)).unwrap()
}
