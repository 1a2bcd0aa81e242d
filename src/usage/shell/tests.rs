use proptest::prelude::*;

use super::*;

fn printed(line: &str) -> String {
    let outputs = outputs(line, "/shop").into_iter();
    Vec::from_iter(outputs.map(|output| output.source.to_string())).join(", ")
}

#[test]
fn a_read_through_the_shell_names_its_file() {
    for (line, files) in [
        ("cat a.rs 'b c.rs' 2>&1", "/shop/a.rs, /shop/b c.rs"),
        ("sed -n '1,260p' src/a.rs", "/shop/src/a.rs"),
        ("sed -n -e 1p -e 9p a.rs", "/shop/a.rs"),
        ("nl -b a ../a.rs | sed -n '5,9p'", "/a.rs"),
        ("cd src && head -n 40 a.rs 2>/dev/null", "/shop/src/a.rs"),
        ("(cd web; tail -5 a); cat a", "/shop/web/a, /shop/a"),
        ("bash -lc 'echo ---; cat \"a.rs\"' # cat b", "/shop/a.rs"),
        (
            "for f in a b; do cat \"${f}.md\"; done",
            "/shop/a.md, /shop/b.md",
        ),
        (r"Get-Content -Tail 9 C:\shop\a.rs", "C:/shop/a.rs"),
        ("cat src/*.rs", "other files"),
        ("cd \"$dir\"; cat a.rs", "other files"),
    ] {
        assert_eq!(printed(line), files, "{line}");
    }
}

#[test]
fn a_command_is_seen_through_what_wraps_it() {
    for (line, names) in [
        (
            "cd a && timeout 60s cargo +nightly test -q 2>&1 | tail",
            "cargo test",
        ),
        (
            "CI=1 env -u HOME A=b /usr/bin/git -C x \\\n diff main",
            "git diff",
        ),
        ("mise exec node@22 -- pnpm --filter web test", "pnpm test"),
        ("uv run --with x python3.12 -m pytest -x", "pytest"),
        ("npm run deploy-acme", "npm run"),
        ("git acme status", "git"),
        ("bash scripts/acme.sh --all", "acme.sh"),
        ("echo '{}' | gh api graphql --input -", "gh api"),
        (
            "git add . && git commit -m \"$(cat <<'E'\nIt's (\nE\n)\"; ls",
            "git commit, ls",
        ),
        ("cat > a.py <<E\ncat secret\nE\npython a.py", "python"),
        ("sed -i s/a/b/ a.rs", "sed"),
        ("mkdir -p a", "mkdir"),
        ("make > log || tail log", "/shop/log"),
        ("", "other commands"),
    ] {
        assert_eq!(printed(line), names, "{line}");
    }
}

#[test]
fn several_outputs_are_weighed_by_the_lines_asked_for() {
    let line = "sed -n '1,200p;301,320p' a; git log | head -5; make";
    let lines = Vec::from_iter(outputs(line, "").iter().map(|output| output.lines));
    assert_eq!(lines, [220, 5, USUAL_LINES]);
}

#[test]
fn only_listed_words_are_well_known() {
    assert!(is_well_known("cargo test") && is_well_known("rg"));
    assert!(!is_well_known("acme.sh") && !is_well_known("cargo acme") && !is_well_known("*"));
}

#[test]
fn deep_nesting_ends_the_reading() {
    assert_eq!(printed(&format!("ls; {}", "$(".repeat(100_000))), "ls, $");
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn any_text_gives_a_bounded_answer(
        line in "(cat|sed|env|sh|for|-c|-n|é|[ \n;&|()<>'\"`$#=\\\\12]){0,40}",
    ) {
        prop_assert!((1..=MAX_OUTPUTS).contains(&outputs(&line, "").len()));
    }
}
