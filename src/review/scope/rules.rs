//! The path rules by which files are counted and signals are raised.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::config::{PathRules, REPOSITORY_FILE};
use crate::error::{Error, Result};
use crate::ledger::{Category, Signal};
use crate::text;

const MAX_PATTERNS: usize = 200;
const MAX_PATTERN_BYTES: usize = 256;

const IGNORE: &[&str] = &[".DS_Store", ".idea/**", ".vscode/**"];
const GENERATED: &[&str] = &[
    "*.lock",
    "*-lock.{json,yaml}",
    "go.sum",
    "*.snap",
    "*.min.{js,css}",
    "*.pb.go",
    "*_pb2.py",
    "*.generated.*",
    "**/{dist,generated,vendor}/**",
];
const TESTS: &[&str] = &[
    "**/{test,tests,spec,__tests__,testdata,fixtures}/**",
    "*_test.*",
    "test_*",
    "*.{test,spec}.*",
    "tests.rs",
];
const DOCS: &[&str] = &[
    "{doc,docs}/**",
    "*.{md,mdx,rst,adoc}",
    "{LICENSE,CHANGELOG,README}*",
];
const CONFIG: &[&str] = &[
    "*.{toml,yaml,yml,json,ini,cfg,conf}",
    ".*",
    "{Dockerfile,Makefile}",
    "requirements*.txt",
];
const MODULES: &[&str] = &["{src,lib,crates,packages,apps,services,internal,pkg}/*"];
const INTERFACE: &[&str] = &[
    "**/{api,include}/**",
    "{openapi,swagger}.*",
    "*.d.ts",
    "action.{yml,yaml}",
];
const SCHEMA: &[&str] = &[
    "**/{migrations,migrate,schema,schemas}/**",
    "*.{sql,proto,graphql,prisma,avsc,xsd}",
    "schema.*",
    "*.schema.*",
];
const CAPABILITY: &[&str] = &["**/{bin,cmd,commands,routes,handlers,plugins}/**"];
const ARCHITECTURE: &[&str] = &[
    "{Cargo.toml,package.json,go.mod,pyproject.toml,pom.xml,Gemfile}",
    "build.gradle*",
    "Dockerfile*",
    "*.tf",
    ".github/workflows/**",
];

pub struct Rules {
    ignore: GlobSet,
    /// The first that matches decides.
    categories: Vec<(Category, GlobSet)>,
    signals: Vec<(Signal, GlobSet)>,
    modules: GlobSet,
}

impl Rules {
    pub fn new(set: &PathRules) -> Result<Self> {
        Ok(Self {
            ignore: globs("ignore", &set.ignore, IGNORE)?,
            categories: vec![
                (
                    Category::Generated,
                    globs("generated", &set.generated, GENERATED)?,
                ),
                (Category::Tests, globs("tests", &set.tests, TESTS)?),
                (Category::Docs, globs("docs", &set.docs, DOCS)?),
                (Category::Config, globs("config", &set.config, CONFIG)?),
            ],
            signals: vec![
                (
                    Signal::PublicInterface,
                    globs("interface", &set.interface, INTERFACE)?,
                ),
                (Signal::Schema, globs("schema", &set.schema, SCHEMA)?),
                (
                    Signal::NewCapability,
                    globs("capability", &set.capability, CAPABILITY)?,
                ),
                (
                    Signal::Architecture,
                    globs("architecture", &set.architecture, ARCHITECTURE)?,
                ),
            ],
            modules: globs("modules", &set.modules, MODULES)?,
        })
    }

    /// `None` for a file that is not counted.
    pub fn category(&self, path: &str) -> Option<Category> {
        let is_ours = path == REPOSITORY_FILE || path.starts_with(".github/workflows/git-decide.");
        if is_ours || self.ignore.is_match(path) {
            return None;
        }
        let found = self
            .categories
            .iter()
            .find(|(_, globs)| globs.is_match(path));
        Some(found.map_or(Category::Source, |(category, _)| *category))
    }

    pub fn signals(&self, path: &str, is_new: bool) -> impl Iterator<Item = Signal> {
        let matching = self
            .signals
            .iter()
            .filter(move |(_, globs)| globs.is_match(path));
        matching
            .map(|(signal, _)| *signal)
            .filter(move |&signal| is_new || signal != Signal::NewCapability)
    }

    /// The outermost module folder above a file.
    pub fn module<'a>(&self, path: &'a str) -> Option<&'a str> {
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders.find(|folder| self.modules.is_match(folder))
    }
}

/// As in `.gitignore`: a pattern with no slash matches a name at any depth, and one that ends in
/// a slash matches all that the folder holds.
fn globs(key: &str, set: &Option<Vec<String>>, default: &[&str]) -> Result<GlobSet> {
    let invalid = |cause: String| {
        Error::new("config.invalid", cause)
            .at(format!("review.paths.{key}"))
            .with_hint("write patterns such as `*.sql` or `db/**`")
    };
    let patterns = set.as_ref().map_or_else(
        || default.to_vec(),
        |set| set.iter().map(String::as_str).collect(),
    );
    if patterns.len() > MAX_PATTERNS
        || patterns
            .iter()
            .any(|pattern| pattern.len() > MAX_PATTERN_BYTES)
    {
        return Err(invalid(format!(
            "it may hold {MAX_PATTERNS} patterns of {MAX_PATTERN_BYTES} bytes"
        )));
    }
    let mut globs = GlobSetBuilder::new();
    for pattern in patterns {
        let name = pattern.trim().trim_end_matches('/');
        let anywhere = if name.contains('/') { "" } else { "**/" };
        let within = if pattern.ends_with('/') && key != "modules" {
            "/**"
        } else {
            ""
        };
        let whole = format!(
            "{anywhere}{}{within}",
            name.trim_start_matches("./").trim_start_matches('/')
        );
        let glob = GlobBuilder::new(&whole).literal_separator(true).build();
        globs.add(glob.map_err(|cause| {
            invalid(format!(
                "`{}`: {}",
                text::shorten(pattern, 60),
                cause.kind()
            ))
        })?);
    }
    globs
        .build()
        .map_err(|cause| invalid(cause.kind().to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_fall_into_one_category_and_ours_into_none() {
        let rules = Rules::new(&PathRules::default()).unwrap();
        for (path, category) in [
            ("src/main.rs", Some(Category::Source)),
            ("pkg/a/a_test.go", Some(Category::Tests)),
            ("tests/README.md", Some(Category::Tests)),
            ("README.md", Some(Category::Docs)),
            ("web/.eslintrc", Some(Category::Config)),
            ("web/package-lock.json", Some(Category::Generated)),
            (".decide.toml", None),
        ] {
            assert_eq!(rules.category(path), category, "{path}");
        }
    }

    #[test]
    fn a_list_that_is_set_replaces_the_built_in_one() {
        let schema = Some(vec!["models/".to_owned(), "/db.rb".to_owned()]);
        let rules = Rules::new(&PathRules {
            schema,
            ..PathRules::default()
        })
        .unwrap();
        let is_schema = |path| {
            rules
                .signals(path, true)
                .any(|signal| signal == Signal::Schema)
        };
        let paths = ["app/models/user.rb", "db.rb", "lib/db.rb", "a.sql"];
        assert_eq!(paths.map(is_schema), [true, true, false, false]);
    }
}
