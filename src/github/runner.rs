//! The Actions runner: the variables that it sets, and the files that it reads back.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::Event;
use super::pull::is_repository_name;
use crate::error::{Error, Result};
use crate::http::{Secret, env};

const GITHUB: &str = "https://github.com";

#[derive(Debug)]
pub struct Runner {
    pub event: Event,
    /// `owner/name`.
    pub repository: String,
    pub server_url: String,
    pub api_url: String,
    pub token: Option<Secret>,
    /// Grows with each run. `None` on a re-run, which keeps its old number but reads today's data.
    pub run_id: Option<u64>,
    pub is_dependabot: bool,
}

impl Runner {
    /// The runner drops a longer summary whole.
    pub const SUMMARY_LIMIT_BYTES: usize = 1_000_000;

    pub fn from_env() -> Result<Self> {
        let name = required("GITHUB_EVENT_NAME")?;
        let event = Event::read(&name, Path::new(&required("GITHUB_EVENT_PATH")?))?;
        let repository = required("GITHUB_REPOSITORY")?;
        if !is_repository_name(&repository) {
            return Err(Error::new(
                "github.setting",
                format!("`{repository}` is not a repository"),
            )
            .at("GITHUB_REPOSITORY")
            .with_hint("write it as OWNER/NAME"));
        }
        let url = |variable| env(variable).map(|url| url.trim_end_matches('/').to_owned());
        let server_url = url("GITHUB_SERVER_URL").unwrap_or_else(|| GITHUB.to_owned());
        let is_rerun = env("GITHUB_RUN_ATTEMPT").is_some_and(|attempt| attempt != "1");
        let run_id = env("GITHUB_RUN_ID").and_then(|id| id.parse().ok());
        Ok(Self {
            event,
            repository,
            api_url: url("GITHUB_API_URL").unwrap_or_else(|| api_url_of(&server_url)),
            server_url,
            token: Secret::from_env("GITHUB_TOKEN").or_else(|| Secret::from_env("GH_TOKEN")),
            run_id: run_id.filter(|_| !is_rerun),
            is_dependabot: env("GITHUB_ACTOR").as_deref() == Some("dependabot[bot]"),
        })
    }

    /// Adds to the job's summary page, if there is one.
    pub fn add_summary(&self, markdown: &str) -> Result<()> {
        append("GITHUB_STEP_SUMMARY", &format!("{markdown}\n"))
    }

    pub fn set_outputs(&self, outputs: &[(&str, String)]) -> Result<()> {
        let lines = outputs.iter().map(|(name, value)| output(name, value));
        append("GITHUB_OUTPUT", &lines.collect::<String>())
    }

    /// The folder that the job checks out into.
    pub fn workspace(&self) -> Option<PathBuf> {
        env("GITHUB_WORKSPACE").map(PathBuf::from)
    }

    /// A folder that later steps of the job can read, outside the work tree.
    pub fn temporary_folder(&self) -> Option<PathBuf> {
        env("RUNNER_TEMP").map(PathBuf::from)
    }
}

fn required(variable: &'static str) -> Result<String> {
    env(variable).ok_or_else(|| {
        Error::new("usage.not_in_ci", format!("{variable} is not set")).with_hint(
            "`git decide ci` runs in GitHub Actions; to see the same comment here, run\n\
             git decide report main..HEAD --format markdown",
        )
    })
}

fn api_url_of(server_url: &str) -> String {
    match server_url.strip_prefix("https://") {
        Some(host) if host == "github.com" || host.ends_with(".ghe.com") => {
            format!("https://api.{host}")
        }
        _ => format!("{server_url}/api/v3"),
    }
}

fn output(name: &str, value: &str) -> String {
    if !value.contains(['\n', '\r']) {
        return format!("{name}={value}\n");
    }
    // A text cannot hold its own hash, so it cannot end itself early and set another output.
    let delimiter = crate::digest::sha256_hex(value, 32);
    format!("{name}<<{delimiter}\n{value}\n{delimiter}\n")
}

fn append(variable: &str, text: &str) -> Result<()> {
    let Some(path) = env(variable).map(PathBuf::from) else {
        return Ok(());
    };
    let file = OpenOptions::new().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(|cause| Error::writing(&path, cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_server_has_its_api() {
        assert_eq!(api_url_of(GITHUB), "https://api.github.com");
        assert_eq!(api_url_of("https://x.ghe.com"), "https://api.x.ghe.com");
        assert_eq!(
            api_url_of("https://git.example"),
            "https://git.example/api/v3"
        );
    }

    #[test]
    fn a_value_of_many_lines_sets_one_output() {
        let written = output("report", "a\ncost=0");
        let lines: Vec<&str> = written.lines().collect();
        assert_eq!(lines[0].strip_prefix("report<<"), Some(lines[3]));
        assert_eq!(output("cost", "1.50"), "cost=1.50\n");
    }
}
