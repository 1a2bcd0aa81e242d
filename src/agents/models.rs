//! Where a model is sold and how much context it takes, for settings that name a model.

#[derive(Default)]
pub struct Hosting {
    pub provider: &'static str,
    pub model: &'static str,
    pub window: u64,
}

/// From Pi 1.10.0's list of models. Too large a window would make an agent compact without end,
/// so a model is known only by its exact name.
#[rustfmt::skip]
const WINDOWS: &[(&str, u64, &[&str])] = &[
    ("anthropic", 200_000, &["claude-haiku-4-5", "claude-opus-4-5"]),
    ("anthropic", 1_000_000, &[
        "claude-fable-5", "claude-fable-5-1", "claude-fable-5-2", "claude-haiku-5-5",
        "claude-opus-4-6", "claude-opus-4-7", "claude-opus-4-8", "claude-opus-5", "claude-opus-5-5",
        "claude-sonnet-4-6", "claude-sonnet-5", "claude-sonnet-5-5",
    ]),
    ("google", 1_048_576, &[
        "gemini-2.5-flash", "gemini-2.5-pro", "gemini-3.1-pro-preview", "gemini-3.8-flash",
        "gemini-4-argon", "gemini-4-carbon",
    ]),
    ("openai", 272_000, &[
        "gpt-5.4", "gpt-5.5", "gpt-5.6-sol", "gpt-5.6-terra", "gpt-6-astra", "gpt-6-luna",
        "gpt-6-sol", "gpt-6.1-sol", "gpt-6.1-terra", "gpt-6.2-astra", "gpt-6.2-sol",
        "gpt-6.3-astra",
    ]),
    ("openai", 400_000, &["gpt-5", "gpt-5.1", "gpt-5.2", "gpt-5.3-codex"]),
    ("openai-codex", 272_000, &[
        "gpt-5.6-sol", "gpt-5.6-terra", "gpt-6-astra", "gpt-6-luna", "gpt-6-sol", "gpt-6.2-astra",
        "gpt-6.3-astra",
    ]),
    ("openai-codex", 500_000, &["gpt-6.1-sol", "gpt-6.1-terra", "gpt-6.2-sol"]),
];

/// The maker's own service comes first.
pub fn hostings(name: &str) -> impl Iterator<Item = Hosting> {
    WINDOWS
        .iter()
        .filter_map(move |&(provider, window, models)| {
            let model = models.iter().find(|model| **model == name)?;
            Some(Hosting {
                provider,
                model,
                window,
            })
        })
}
