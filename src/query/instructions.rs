//! Finds the instruction files that an agent would put in its opening prompt at some commit.

use std::path::Path;
use std::sync::LazyLock;

use git2::{Blob, ObjectType, Oid, Tree, TreeWalkMode, TreeWalkResult};
use regex::Regex;

use crate::git::Repo;
use crate::text;
use crate::usage::{AgentId, join_path};

const MAX_IMPORT_DEPTH: usize = 4;
const MAX_FILES: usize = 200;
const MAX_LINKS: usize = 4;
const LINK_MODE: i32 = 0o120_000;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->"));
/// Code comes first in the pattern, so that an `@` inside it is passed over.
static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)```.*?```|`[^`\n]*`|(?:^|\s)@([^\s`]+)"));
/// A rule that names paths is loaded only when one of them is read.
static LAZY_RULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\A---\s*\n(?:[^-].*\n)*paths:"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("tests compile every pattern")
}

/// Each file's path, and the characters of it that are sent.
pub fn opening_instructions(repo: &Repo, commit: Oid, agent: AgentId) -> Vec<(String, usize)> {
    let Ok(tree) = repo.raw().find_commit(commit).and_then(|it| it.tree()) else {
        return Vec::new();
    };
    let profile = agent.profile();
    let loading = &profile.instruction_loading;
    let read = |path: &str| Some((path.to_owned(), read(repo, &tree, path)?, 0));
    let main = profile.instruction_files.iter().find_map(|path| read(path));
    let rules = loading.also.iter().flat_map(|path| list(repo, &tree, path));
    let rules = rules.filter_map(|path| read(&path));
    let rules = rules.filter(|(_, text, _)| !LAZY_RULE.is_match(text));

    let mut open = Vec::from_iter(rules.take(MAX_FILES).chain(main));
    let mut files: Vec<(String, usize)> = Vec::new();
    while let Some((path, mut text, depth)) = open.pop() {
        if files.len() == MAX_FILES || files.iter().any(|(known, _)| *known == path) {
            continue;
        }
        if loading.drops_comments {
            text = COMMENT.replace_all(&text, "").into_owned();
        }
        if loading.follows_imports && depth < MAX_IMPORT_DEPTH {
            let folder = join_path(&path, "..");
            let imports = IMPORT.captures_iter(&text).filter_map(|found| found.get(1));
            let imports = imports.filter_map(|import| read(&join_path(&folder, import.as_str())));
            let deeper = |(path, text, _)| (path, text, depth + 1);
            open.extend(imports.take(MAX_FILES).map(deeper));
        }
        let sent = &text[..text.floor_char_boundary(loading.max_bytes)];
        files.push((path, sent.chars().count()));
    }
    files
}

/// The path of the file that `path` links to, or `path` itself.
pub fn link_target(repo: &Repo, commit: Oid, path: &str) -> Option<String> {
    let tree = repo.raw().find_commit(commit).and_then(|it| it.tree());
    Some(follow(repo, &tree.ok()?, path)?.0)
}

/// The text of a file, or of the one that it links to.
fn read(repo: &Repo, tree: &Tree, path: &str) -> Option<String> {
    let (_, blob) = follow(repo, tree, path)?;
    Some(text::strip_bom(&String::from_utf8_lossy(blob.content())).to_owned())
}

fn follow<'r>(repo: &'r Repo, tree: &Tree, path: &str) -> Option<(String, Blob<'r>)> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let entry = tree.get_path(Path::new(&path)).ok()?;
        let blob = repo.raw().find_blob(entry.id()).ok()?;
        if entry.filemode() != LINK_MODE {
            return Some((path, blob));
        }
        let target = String::from_utf8_lossy(blob.content());
        path = join_path(&join_path(&path, ".."), &target);
    }
    None
}

/// The path itself, or the Markdown files under it if it is a folder.
fn list(repo: &Repo, tree: &Tree, path: &str) -> Vec<String> {
    let entry = tree.get_path(Path::new(path));
    let Ok(folder) = entry.and_then(|entry| repo.raw().find_tree(entry.id())) else {
        return vec![path.to_owned()];
    };
    let mut files = Vec::new();
    // A partial clone may lack a subfolder, which then adds nothing.
    let _ = folder.walk(TreeWalkMode::PreOrder, |parent, entry| {
        let name = String::from_utf8_lossy(entry.name_bytes());
        if entry.kind() == Some(ObjectType::Blob) && name.ends_with(".md") {
            files.push(format!("{path}/{parent}{name}"));
        }
        TreeWalkResult::Ok
    });
    files
}
