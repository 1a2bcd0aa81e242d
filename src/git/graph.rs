//! What a walk through history needs of each commit, kept between runs.
//!
//! Reading a commit from a pack takes some twenty times as long as reading it from here.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;
use git2::Oid;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::commit::{author_key, subject_of, text_of, timestamp};
use super::path_key::PathKey;
use super::{Repo, message};
use crate::cache::{self, Stamp};
use crate::link::CommitKeys;

/// Reading fewer commits than this again is quicker than writing the file anew.
const WORTH_SAVING: usize = 32;

/// An object's id, in a form that can be stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StoredId([u8; 20]);

impl From<Oid> for StoredId {
    fn from(id: Oid) -> Self {
        Self(id.as_bytes().try_into().expect("only SHA-1 is opened"))
    }
}

impl From<StoredId> for Oid {
    fn from(id: StoredId) -> Self {
        Self::from_bytes(&id.0).expect("twenty bytes make an id")
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Person {
    pub name: String,
    pub email: String,
}

impl From<git2::Signature<'_>> for Person {
    fn from(signature: git2::Signature<'_>) -> Self {
        Self {
            name: String::from_utf8_lossy(signature.name_bytes()).into_owned(),
            email: String::from_utf8_lossy(signature.email_bytes()).into_owned(),
        }
    }
}

/// A commit without its diff, and with only the gist of its message.
#[derive(Debug, Serialize, Deserialize)]
pub struct Node {
    id: StoredId,
    parents: Vec<StoredId>,
    pub(super) tree: StoredId,
    pub author: Person,
    pub committer: Person,
    pub(super) author_seconds: i64,
    /// When it was committed.
    pub(super) seconds: i64,
    pub author_key: String,
    pub(super) subject: String,
    /// The number and the title of the pull request that its message says it landed.
    pub(super) landed: Option<(u64, Option<String>)>,
    pub(super) reverts: Vec<String>,
    pub(super) agent_trailer: Option<String>,
    pub(super) checkpoints: Vec<String>,
    /// These two are filled in once they have been needed.
    pub(super) paths: RefCell<Option<Vec<PathKey>>>,
    pub(super) patch_id: RefCell<Option<String>>,
    #[serde(skip)]
    is_used: Cell<bool>,
}

impl Node {
    pub fn of(commit: &git2::Commit<'_>) -> Self {
        let text = text_of(commit);
        let title = || message::pull_title(&text).map(str::to_owned);
        let checkpoints = message::trailers(&text, "entire-checkpoint");
        Self {
            id: commit.id().into(),
            parents: commit.parent_ids().map(StoredId::from).collect(),
            tree: commit.tree_id().into(),
            author: commit.author().into(),
            committer: commit.committer().into(),
            author_seconds: commit.author().when().seconds(),
            seconds: commit.time().seconds(),
            author_key: author_key(commit),
            subject: subject_of(commit),
            landed: message::landed_pull(&text).map(|number| (number, title())),
            reverts: message::reverts(&text).map(str::to_owned).collect(),
            agent_trailer: message::agent(&text).map(str::to_owned),
            checkpoints: checkpoints.map(str::to_owned).collect(),
            paths: RefCell::default(),
            patch_id: RefCell::default(),
            is_used: Cell::default(),
        }
    }

    pub fn id(&self) -> Oid {
        self.id.into()
    }

    pub fn parents(&self) -> impl ExactSizeIterator<Item = Oid> {
        self.parents.iter().map(|&id| id.into())
    }

    pub fn first_parent(&self) -> Option<Oid> {
        self.parents().next()
    }

    pub fn is_merge(&self) -> bool {
        self.parents.len() > 1
    }

    pub fn authored(&self) -> Timestamp {
        timestamp(git2::Time::new(self.author_seconds, 0))
    }

    pub fn committed(&self) -> Timestamp {
        timestamp(git2::Time::new(self.seconds, 0))
    }

    /// They lack the patch id, which costs a diff.
    pub fn keys(&self) -> CommitKeys {
        CommitKeys {
            sha: hex::encode(self.id.0),
            authored: self.authored(),
            patch_id: None,
            author_key: self.author_key.clone(),
        }
    }
}

#[derive(Default)]
pub(super) struct Graph {
    known: OnceCell<RefCell<Known>>,
    /// How much has been learnt since the file was read.
    learnt: Cell<usize>,
}

#[derive(Default)]
struct Known {
    /// Where a shallow clone ends decides which parents a commit has.
    boundary: u64,
    /// By the id of the commit, or of a tag of it.
    nodes: HashMap<StoredId, Rc<Node>>,
}

/// The nodes, and each tag with its commit.
type Stored<N> = (Vec<N>, Vec<(StoredId, StoredId)>);

impl Graph {
    pub fn note_learnt(&self, count: usize) {
        self.learnt.set(self.learnt.get() + count);
    }
}

impl Repo {
    /// The commit may since have been pruned, unless a ref leads to it.
    pub(super) fn node(&self, id: Oid) -> Option<Rc<Node>> {
        self.node_or(id, || {
            Some(Rc::new(Node::of(&self.raw().find_commit(id).ok()?)))
        })
    }

    /// The commit that a tag of either kind names.
    pub(super) fn tagged_node(&self, id: Oid) -> Option<Rc<Node>> {
        self.node_or(id, || {
            let tagged = self.raw().find_object(id, None).ok()?;
            self.node(tagged.peel_to_commit().ok()?.id())
        })
    }

    fn node_or(&self, id: Oid, read: impl FnOnce() -> Option<Rc<Node>>) -> Option<Rc<Node>> {
        let known = self.graph.known.get_or_init(|| self.read_graph().into());
        let found = known.borrow().nodes.get(&id.into()).cloned();
        let node = found.or_else(|| {
            let node = read()?;
            known.borrow_mut().nodes.insert(id.into(), Rc::clone(&node));
            self.graph.note_learnt(1);
            Some(node)
        })?;
        node.is_used.set(true);
        Some(node)
    }

    /// Forgets the nodes if a fetch has since deepened the clone.
    pub(super) fn check_graph(&self) {
        if let Some(known) = self.graph.known.get()
            && known.borrow().boundary != self.boundary()
        {
            known.replace(self.read_graph());
        }
    }

    /// Keeps the commits that this run has looked at for the next.
    pub fn save_graph(&self) {
        let Some(known) = self.graph.known.get() else {
            return;
        };
        if self.graph.learnt.take() < WORTH_SAVING {
            return;
        }
        let known = known.borrow();
        // A hook looks at less than a report does, so a few unused ones are kept too.
        let used = known.nodes.values().filter(|it| it.is_used.get()).count();
        let keeps_all = known.nodes.len() <= 4 * used;
        let mut stored = Stored::<&Node>::default();
        for (&id, node) in &known.nodes {
            match keeps_all || node.is_used.get() {
                true if id == node.id => stored.0.push(node),
                true => stored.1.push((id, node.id)),
                false => {}
            }
        }
        self.cached("commits", known.boundary).write(&stored);
    }

    fn read_graph(&self) -> Known {
        let boundary = self.boundary();
        let stored = self.cached("commits", boundary).read();
        let (nodes, tags): Stored<Node> = stored.unwrap_or_default();
        let nodes = nodes.into_iter().map(|node| (node.id, Rc::new(node)));
        let mut nodes: HashMap<StoredId, Rc<Node>> = nodes.collect();
        for (tag, commit) in tags {
            nodes.extend(nodes.get(&commit).cloned().map(|node| (tag, node)));
        }
        Known { boundary, nodes }
    }

    pub(super) fn boundary(&self) -> u64 {
        let stamp = |file| Stamp::of(&self.raw().commondir().join(file), &[]).ok();
        cache::key(["shallow", "info/grafts"].map(stamp))
    }
}
