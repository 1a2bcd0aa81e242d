//! The pieces that Markdown is built from. An empty block stands for nothing to say.

pub fn table(header: &str, alignment: &str, rows: impl Iterator<Item = String>) -> String {
    let rows = Vec::from_iter(rows.map(|row| format!("| {row} |")));
    if rows.is_empty() {
        return String::new();
    }
    format!("| {header} |\n|{alignment}|\n{}", rows.join("\n"))
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items.into_iter().map(|item| format!("- {item}"))).join("\n")
}

pub fn quote(line: impl std::fmt::Display) -> String {
    format!("> {line}")
}

pub fn folded(summary: &str, blocks: &[String]) -> String {
    if lines(blocks) == 0 {
        return String::new();
    }
    format!(
        "<details><summary>{summary}</summary>\n\n{}\n</details>",
        join(blocks)
    )
}

pub fn join<'a>(blocks: impl IntoIterator<Item = &'a String>) -> String {
    let blocks = blocks.into_iter().map(|block| block.trim_end());
    Vec::from_iter(blocks.filter(|block| !block.is_empty())).join("\n\n") + "\n"
}

/// How many lines of them hold text.
pub fn lines<'a>(blocks: impl IntoIterator<Item = &'a String>) -> usize {
    let lines = blocks.into_iter().flat_map(|block| block.lines());
    lines.filter(|line| !line.is_empty()).count()
}
