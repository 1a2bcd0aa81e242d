//! The workflow file that `init` writes.

const TEMPLATE: &str = include_str!("workflow.yml");
const USUAL_BRANCHES: &str = "[main, master]";

/// It listens for pushes to the default branch, which is how a fork's merge gets recorded.
pub fn workflow(default_branch: Option<&str>) -> String {
    let Some(name) = default_branch.filter(|name| !matches!(*name, "main" | "master" | "HEAD"))
    else {
        return TEMPLATE.to_owned();
    };
    // Of the characters that mean something in a branch filter, git allows only these two in a
    // name.
    let filter = name.replace('+', "\\+").replace('!', "\\!");
    TEMPLATE.replace(
        USUAL_BRANCHES,
        &format!("['{}']", filter.replace('\'', "''")),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_names_this_version_of_the_action() {
        let repository = env!("CARGO_PKG_REPOSITORY").trim_start_matches("https://github.com/");
        let version = env!("CARGO_PKG_VERSION");
        assert!(TEMPLATE.contains(&format!("uses: {repository}@v{version} ")));
    }

    #[test]
    fn it_listens_on_the_default_branch_whatever_its_name() {
        for (name, branches) in [
            (None, USUAL_BRANCHES),
            (Some("master"), USUAL_BRANCHES),
            (Some("1.10"), "['1.10']"),
            (Some("!ann's,c++"), r"['\!ann''s,c\+\+']"),
        ] {
            assert!(workflow(name).contains(&format!("branches: {branches}\n")));
        }
    }
}
