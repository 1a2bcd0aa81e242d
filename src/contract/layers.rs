//! The import rules of `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

/// Lowest first. A module may use its own layer and those below, and no cycle is allowed.
const LAYERS: [&[&str]; 7] = [BASE, LOGIC, EDGES, &["query"], &["report"], JOBS, COMMANDS];
const BASE: &[&str] = &["digest", "error", "text"];
const LOGIC: &[&str] = &[
    "agents", "analysis", "decide", "link", "points", "policy", "settings", "usage",
];
const EDGES: &[&str] = &[
    "applied",
    "cache",
    "config",
    "files",
    "git",
    "github",
    "http",
    "ledger",
    "process",
    "transcripts",
    "ui",
    "vendors",
];
const JOBS: &[&str] = &[
    "apply", "ci", "demo", "doctor", "hooks", "issue", "linker", "review", "run", "stage", "status",
];
const COMMANDS: &[&str] = &["cli", "serve", "fuzzing"];

/// Edges that any other edge may use. Of the rest, only `ledger` may use `git`.
const SHARED_EDGES: &[&str] = &["cache", "config", "files", "http", "process", "ui"];

/// An agent's reader lies in the agent's folder, and is a part of `transcripts`.
fn module_of(path: &Path) -> String {
    let path = path.with_extension("");
    match Vec::from_iter(path.iter().map(|part| part.to_str().unwrap()))[..] {
        ["agents", _, "reader", ..] => "transcripts".to_owned(),
        ref parts => parts[0].to_owned(),
    }
}

fn layer_of(module: &str) -> usize {
    let layer = LAYERS.iter().position(|layer| layer.contains(&module));
    layer.unwrap_or_else(|| panic!("`{module}` is in no layer"))
}

fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let pattern = Regex::new(r"crate::(?:(\w+)|\{([^;]*)\};)").unwrap();
    let mut imports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (path, code) in super::sources() {
        let module = module_of(&path);
        if module == "lib" || module == "main" {
            continue;
        }
        let lists = pattern
            .captures_iter(&code)
            .map(|found| found.get(1).or(found.get(2)).unwrap().as_str());
        let used = lists
            .flat_map(|list| list.split(','))
            .filter_map(|item| item.trim().split("::").next());
        let used = used
            .filter(|used| !["", "testing", &module].contains(used))
            .map(str::to_owned);
        imports.entry(module.clone()).or_default().extend(used);
    }
    imports
}

#[test]
fn no_module_uses_a_layer_above_its_own_or_a_neighbouring_edge() {
    let mut faults = Vec::new();
    for (module, used) in imports() {
        for used in used {
            let module = module.as_str();
            let used = used.as_str();
            let neighbours =
                EDGES.contains(&module) && EDGES.contains(&used) && !SHARED_EDGES.contains(&used);
            if layer_of(used) > layer_of(module)
                || (neighbours && (module, used) != ("ledger", "git"))
            {
                faults.push(format!("{module} uses {used}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn modules_form_no_cycle() {
    let mut left = imports();
    assert!(
        left["run"].contains("ledger"),
        "imports are not being found"
    );
    while let Some(leaf) = left
        .keys()
        .find(|module| left[*module].iter().all(|used| !left.contains_key(used)))
    {
        left.remove(&leaf.clone());
    }
    assert!(
        left.is_empty(),
        "these are in a cycle, or use one: {:?}",
        left.keys()
    );
}

#[test]
fn logic_touches_no_file_network_environment_or_clock() {
    let io = Regex::new(r"std::(fs|env|net|process)\b|\b(git2|reqwest|tokio)::|::now\(|\.(exists|canonicalize|is_dir|is_file)\(").unwrap();
    for (path, code) in super::sources() {
        if [BASE, LOGIC].concat().contains(&module_of(&path).as_str()) {
            assert_eq!(
                io.find(&code).map(|found| found.as_str()),
                None,
                "in {}",
                path.display()
            );
        }
    }
}

#[test]
fn only_transcripts_uses_the_readers_or_their_parts() {
    let parts = "changes|draft|escapes|faults|format|json|log|records|sqlite|time";
    let pattern = Regex::new(&format!(r"\breader::|transcripts::({parts})\b")).unwrap();
    for (path, code) in super::sources() {
        let is_allowed = module_of(&path) == "transcripts" || !pattern.is_match(&code);
        assert!(is_allowed, "in {}", path.display());
    }
}

/// Anywhere else, such a call would find nothing in a reftable.
#[test]
fn only_one_file_asks_libgit2_about_refs() {
    let calls = r"\.(find_reference|refname_to_id|revparse\w*|reflog|find_note|find_branch|\w+_glob|push_head|push_ref)\(|raw\(\)\s*\.(head|references|branches)\(";
    let calls = Regex::new(calls).unwrap();
    // The demo makes its own repository.
    let may_ask = |path: &Path| path.ends_with("git/refs.rs") || module_of(path) == "demo";
    for (path, code) in super::sources() {
        let found = calls.find(&code).filter(|_| !may_ask(&path));
        assert_eq!(found.map(|it| it.as_str()), None, "in {}", path.display());
    }
}
