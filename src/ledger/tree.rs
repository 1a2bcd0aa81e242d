//! The ledger's files as git trees: listing them, comparing them, and committing more.

use std::collections::BTreeMap;

use git2::{Commit, FileMode, ObjectType, Oid, Repository, Signature, Tree};

use crate::digest::sha256_hex;
use crate::error::{Error, Result};

/// Our own paths have five parts. The rest is room for later formats.
pub(super) const MAX_DEPTH: usize = 8;

const AUTHOR: &str = "git-decide";

/// Blobs by path.
pub(super) type Files = BTreeMap<String, Oid>;

/// A file is named after its content, so two writers never want one name for different things.
pub(super) fn file_name(content: &[u8]) -> String {
    sha256_hex(content, 32) + ".jsonl"
}

/// The names and ids of the entries of one kind in `tree`.
pub(super) fn entries(tree: &Tree<'_>, kind: ObjectType) -> Vec<(String, Oid)> {
    let of_kind = tree.iter().filter(|entry| entry.kind() == Some(kind));
    of_kind
        .filter_map(|entry| Some((str::from_utf8(entry.name_bytes()).ok()?.into(), entry.id())))
        .collect()
}

pub(super) fn subtree<'r>(
    repo: &'r Repository,
    tree: Option<&Tree<'r>>,
    path: &str,
) -> Result<Option<Tree<'r>>> {
    // `get_path` cannot tell a name that is absent from a folder that is lost.
    let mut found = tree.cloned();
    for name in path.split('/') {
        let entry = found.as_ref().and_then(|folder| folder.get_name(name));
        let id = entry
            .filter(|it| it.kind() == Some(ObjectType::Tree))
            .map(|it| it.id());
        found = id
            .map(|id| repo.find_tree(id))
            .transpose()
            .map_err(damaged)?;
    }
    Ok(found)
}

pub(super) fn of_commit(repo: &Repository, commit: Option<Oid>) -> Result<Option<Tree<'_>>> {
    let root = commit.map(|id| repo.find_commit(id)?.tree());
    root.transpose().map_err(damaged)
}

/// Commits `files` on top of `parent`, and moves no ref. `None`: it has them all already.
pub(super) fn commit(
    repo: &Repository,
    parent: Option<Oid>,
    files: &Files,
    message: &str,
) -> Result<Option<Oid>> {
    if files.is_empty() {
        return Ok(None);
    }
    let before = of_commit(repo, parent)?;
    let files: Vec<_> = files
        .iter()
        .map(|(path, id)| (path.as_str(), *id))
        .collect();
    let after = repo.find_tree(with_files(repo, before.as_ref(), &files)?)?;
    if before.is_some_and(|before| before.id() == after.id()) {
        return Ok(None);
    }
    write_commit(repo, parent, &after, message).map(Some)
}

/// A ledger with no rows and no history.
pub(super) fn empty(repo: &Repository) -> Result<Oid> {
    let nothing = repo.find_tree(repo.treebuilder(None)?.write()?)?;
    write_commit(repo, None, &nothing, "Start again")
}

fn write_commit(
    repo: &Repository,
    parent: Option<Oid>,
    tree: &Tree<'_>,
    message: &str,
) -> Result<Oid> {
    // The commit gives away neither the user's address nor their time zone.
    let now = git2::Time::new(jiff::Timestamp::now().as_second(), 0);
    let author = Signature::new(AUTHOR, "git-decide@invalid", &now)?;
    let parent = parent.map(|id| repo.find_commit(id)).transpose()?;
    let parents: Vec<&Commit<'_>> = parent.iter().collect();
    let message = format!("{message}\n");
    let commit = repo.commit(None, &author, &author, &message, tree, &parents);
    commit.map_err(unwritable)
}

/// Whether two commits differ only in their time and message.
pub(super) fn is_same_change(repo: &Repository, one: Oid, other: Oid) -> Result<bool> {
    let one = repo.find_commit(one)?;
    let other = repo.find_commit(other)?;
    Ok(one.tree_id() == other.tree_id() && one.parent_ids().eq(other.parent_ids()))
}

/// Every other entry is carried over untouched, unless it stands where one of `files` must go.
fn with_files(repo: &Repository, tree: Option<&Tree<'_>>, files: &[(&str, Oid)]) -> Result<Oid> {
    let mut builder = repo.treebuilder(tree)?;
    let mut folders = BTreeMap::<&str, Vec<_>>::new();
    for &(path, id) in files {
        match path.split_once('/') {
            Some((folder, rest)) => folders.entry(folder).or_default().push((rest, id)),
            None => drop(
                builder
                    .insert(path, id, FileMode::Blob.into())
                    .map_err(unwritable)?,
            ),
        }
    }
    for (folder, files) in folders {
        let id = with_files(repo, subtree(repo, tree, folder)?.as_ref(), &files)?;
        builder
            .insert(folder, id, FileMode::Tree.into())
            .map_err(unwritable)?;
    }
    builder.write().map_err(unwritable)
}

/// The files of commit `ours` that none of the commits `theirs` has at the same path.
/// Folders that they share are not opened, so the cost follows the difference.
pub(super) fn only_in(repo: &Repository, ours: Option<Oid>, theirs: &[Oid]) -> Result<Files> {
    let mut files = Files::new();
    let Some(ours) = of_commit(repo, ours)? else {
        return Ok(files);
    };
    let theirs = theirs.iter().map(|id| repo.find_commit(*id)?.tree());
    let theirs: Vec<_> = theirs.collect::<Result<_, _>>().map_err(damaged)?;
    collect_missing(repo, &ours, &theirs, "", &mut files)?;
    Ok(files)
}

fn collect_missing(
    repo: &Repository,
    ours: &Tree<'_>,
    theirs: &[Tree<'_>],
    prefix: &str,
    files: &mut Files,
) -> Result<()> {
    let they_have = |name: &str, id| {
        (theirs.iter()).any(|tree| tree.get_name(name).is_some_and(|entry| entry.id() == id))
    };
    for (name, id) in entries(ours, ObjectType::Blob) {
        if !they_have(&name, id) {
            files.insert(format!("{prefix}{name}"), id);
        }
    }
    for (name, id) in entries(ours, ObjectType::Tree) {
        if !they_have(&name, id) && prefix.matches('/').count() < MAX_DEPTH {
            let below = theirs.iter().map(|tree| subtree(repo, Some(tree), &name));
            let below: Vec<_> = below.filter_map(Result::transpose).collect::<Result<_>>()?;
            let prefix = format!("{prefix}{name}/");
            collect_missing(
                repo,
                &repo.find_tree(id).map_err(damaged)?,
                &below,
                &prefix,
                files,
            )?;
        }
    }
    Ok(())
}

pub(super) fn is_ours(commit: &Commit<'_>) -> bool {
    commit.author().name_bytes() == AUTHOR.as_bytes()
}

pub(super) fn damaged(cause: impl Into<Error>) -> Error {
    let cause = format!("cannot read the ledger: {}", cause.into());
    Error::new("ledger.damaged", cause).with_hint(
        "`git decide sync --repair` keeps the rows that can be read, and fetches the team's again;\n\
         then `git decide` records what your transcripts still hold",
    )
}

pub(super) fn unwritable(cause: impl Into<Error>) -> Error {
    Error::new(
        "ledger.write",
        format!("cannot write the ledger: {}", cause.into()),
    )
    .with_hint("check the git folder's permissions, and that no `git gc` is running")
}
