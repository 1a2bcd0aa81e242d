//! Lets `ask` and `stage --ask` take text that starts with a dash, such as a list or a diff.
//!
//! clap's `allow_hyphen_values` would also take a misspelt flag, and in `--ask` every later one,
//! for text. No flag's name holds white space, so such an argument is marked before clap sees it.

use std::convert::Infallible;
use std::ffi::OsString;

const COMMANDS: [&str; 2] = ["ask", "stage"];
/// No real argument can hold it.
const MARK: char = '\0';

/// The whole command line, with its prose marked.
pub fn mark(mut args: Vec<OsString>) -> Vec<OsString> {
    let command = (args.iter().skip(1)).find(|arg| !arg.as_encoded_bytes().starts_with(b"-"));
    if command.is_some_and(|command| COMMANDS.iter().any(|name| command == name)) {
        for arg in args.iter_mut().skip(1) {
            if let Some(text) = arg.to_str().filter(|text| is_dashed_prose(text)) {
                *arg = format!("{MARK}{text}").into();
            }
        }
    }
    args
}

/// The value parser of an argument that may be prose.
pub fn parse(arg: &str) -> Result<String, Infallible> {
    Ok(arg.strip_prefix(MARK).unwrap_or(arg).to_owned())
}

fn is_dashed_prose(arg: &str) -> bool {
    let name = arg.split_once('=').map_or(arg, |(name, _)| name);
    name.starts_with('-') && name.contains(char::is_whitespace)
}
