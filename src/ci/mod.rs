//! What the Action runs.

/// The workflow that `init` writes.
pub const WORKFLOW: &str = include_str!("workflow.yml");

#[cfg(test)]
mod tests {
    #[test]
    fn the_workflow_names_this_version_of_the_action() {
        let reference = concat!("git-decide/git-decide@v", env!("CARGO_PKG_VERSION"), " ");
        assert!(super::WORKFLOW.contains(reference));
    }
}
