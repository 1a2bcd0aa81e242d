//! Our lines in somebody else's file, between markers, so that they can be found and taken out.

const OPENS: &str = "# >>> git-decide";
const CLOSES: &str = "# <<< git-decide <<<";

pub fn around(lines: &str) -> String {
    format!("{OPENS}: `git decide uninstall` removes these lines >>>\n{lines}{CLOSES}\n")
}

/// `text` without our block, if it has one.
pub fn without(text: &str) -> Option<String> {
    let (before, rest) = text.split_once(OPENS)?;
    let (_, rest) = rest.split_once(CLOSES)?;
    let after = rest.split_once('\n').map_or("", |(_, after)| after);
    Some([before, after].concat())
}

/// `text` with our block at its end, in place of any that it had.
pub fn appended(text: &str, lines: &str) -> String {
    let rest = without(text).unwrap_or_else(|| text.to_owned());
    let gap = if rest.is_empty() || rest.ends_with('\n') {
        ""
    } else {
        "\n"
    };
    format!("{rest}{gap}{}", around(lines))
}
