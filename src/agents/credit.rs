//! Tells which agent a commit's message credits.

use super::profiles;
use super::unread::UNREAD;

/// A review bot is credited for a suggestion that a person accepted.
const REVIEW_BOT: &str = "gemini-code-assist";

pub fn credited<'a>(
    message: &str,
    mut co_authors: impl Iterator<Item = &'a str>,
) -> Option<&'static str> {
    let signer = || profiles().find(|profile| (profile.has_signed)(message));
    let co_author = co_authors.find_map(named);
    co_author.or_else(|| Some(signer()?.id.as_str()))
}

fn named(co_author: &str) -> Option<&'static str> {
    let co_author = co_author.to_lowercase();
    if co_author.contains(REVIEW_BOT) {
        return None;
    }
    let words = co_author.split(|c: char| !c.is_alphanumeric() && c != '-');
    words.enumerate().find_map(|(index, word)| {
        // So short a name could be a person's surname.
        let is = |name: &str| match name.len() {
            ..=2 => index == 0 && word == name,
            _ => word == name || word.split('-').next() == Some(name),
        };
        let known = profiles().map(|it| (it.id.as_str(), it.co_author_words));
        let mut agents = known.chain(UNREAD.iter().map(|it| (it.id, it.co_author_words)));
        let (id, _) = agents.find(|(_, words)| words.iter().any(|name| is(name)))?;
        Some(id)
    })
}
