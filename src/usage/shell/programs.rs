//! Well-known programs. Only these names and subcommands may leave the machine: the name of any
//! other command may be that of a private script.

use std::sync::LazyLock;

use foldhash::HashMap;

/// A program to a line, followed by its subcommands. Those with none share lines under `*`.
const LIST: &str = include_str!("programs.txt");

static SUBCOMMANDS: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut programs = HashMap::default();
    for line in LIST.lines() {
        let mut words = line.split_whitespace();
        match words.next() {
            Some("*") => programs.extend(words.map(|program| (program, Vec::new()))),
            Some(program) => programs.entry(program).or_default().extend(words),
            None => {}
        }
    }
    programs
});

/// The program, with its subcommand if that is a well-known one.
pub fn name(program: &str, arguments: &[String]) -> String {
    let known = SUBCOMMANDS.get(program).map_or(&[][..], Vec::as_slice);
    let mut may_be_value = false;
    for word in arguments {
        if known.contains(&word.as_str()) {
            return format!("{program} {word}");
        }
        let is_flag = word.starts_with(['-', '+']);
        if !is_flag && !may_be_value {
            break;
        }
        may_be_value = is_flag && !word.contains('=');
    }
    program.to_owned()
}

pub fn is_well_known(name: &str) -> bool {
    match name.split_once(' ') {
        Some((program, subcommand)) => {
            (SUBCOMMANDS.get(program)).is_some_and(|known| known.contains(&subcommand))
        }
        None => SUBCOMMANDS.contains_key(name),
    }
}
