//! The other ways to write a model's id. Only decoration is ever taken off: a model is never
//! matched to one that merely looks like it.

/// Each returns the id less one decoration, or `None` if it has none of that kind.
const STEPS: [fn(&str) -> Option<String>; 8] = [
    |id| Some(id.strip_suffix(']')?.rsplit_once('[')?.0.to_owned()),
    |id| Some(id.rsplit_once('/')?.1.to_owned()),
    |id| {
        Some(
            id.trim_end_matches("-internal")
                .strip_suffix("-1m")?
                .to_owned(),
        )
    },
    without_bedrock_version,
    |id| Some(id.split_once('@')?.0.to_owned()),
    without_date,
    // Bedrock's region and maker. A region has a price of its own, so they go late.
    |id| {
        ["anthropic.", "openai."]
            .iter()
            .find_map(|it| Some(id.split_once(it)?.1.to_owned()))
    },
    |id| id.starts_with("claude-").then(|| id.replace('.', "-")),
];

/// In lower case, from the exact id to the plainest.
pub fn spellings(model: &str) -> Vec<String> {
    let mut ids = vec![model.trim().to_lowercase()];
    for step in STEPS {
        ids.extend(ids.last().and_then(|id| step(id)));
    }
    ids
}

/// The id without provider, region, version or date.
pub fn plain_model_id(model: &str) -> String {
    spellings(model).pop().unwrap_or_default()
}

/// `-v1` or `-v1:0`. Elsewhere, as in `deepseek-v3`, that is part of the name.
fn without_bedrock_version(id: &str) -> Option<String> {
    let (name, version) = id.rsplit_once("-v")?;
    let is_number = version
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b':');
    (is_number && (name.contains("claude") || version.contains(':'))).then(|| name.to_owned())
}

fn without_date(id: &str) -> Option<String> {
    ["-20######", "-20##-##-##"].iter().find_map(|shape| {
        let (name, date) = id.split_at_checked(id.len().checked_sub(shape.len())?)?;
        let fits = |(byte, wanted): (u8, u8)| match wanted {
            b'#' => byte.is_ascii_digit(),
            _ => byte == wanted,
        };
        date.bytes()
            .zip(shape.bytes())
            .all(fits)
            .then(|| name.to_owned())
    })
}
