use super::*;

fn read(body: &str) -> Reading {
    Reading::of(&Document::parse(&format!(
        "## Proposed Solution\n\n{body}\n"
    )))
}

fn titles(body: &str) -> Vec<String> {
    read(body)
        .options
        .into_iter()
        .map(|option| option.title)
        .collect()
}

#[test]
fn each_shape_gives_its_titles() {
    for (body, expected) in [
        (
            "### Option A: Poll\n### option b: Push ##",
            ["Option A: Poll", "option b: Push"],
        ),
        (
            "#####\u{a0}(a) Poll\n##### (b) Push",
            ["(a) Poll", "(b) Push"],
        ),
        (
            "**Option 1:** Poll\n**Option 2** Push",
            ["Option 1", "Option 2"],
        ),
        (
            "**A. Poll** x\n\n**B) Push\nit** y",
            ["A. Poll", "B) Push it"],
        ),
        (
            "__Approach A__: x\n\n__Approach B__: y",
            ["Approach A", "Approach B"],
        ),
        ("**1. Poll**\n\n**2. Push**", ["1. Poll", "2. Push"]),
        (
            "1. **Option A** x\n1. **Option B** y",
            ["Option A", "Option B"],
        ),
        (
            "1. The lazy approach. Slow.\n2. An eager approach",
            ["The lazy approach", "An eager approach"],
        ),
        (
            "* (a) Poll `a. b` often. Slow.\n* **(b) Push** y",
            ["(a) Poll `a. b` often", "(b) Push"],
        ),
    ] {
        assert_eq!(titles(body), expected, "{body}");
        assert_eq!(read(body).doubt, None, "{body}");
    }
}

#[test]
fn steps_examples_and_struck_text_are_not_options() {
    for body in [
        "1. Add the flag.\n2. Test it (recommended).",
        "Two options:\n\n1. Poll\n2. Push",
        "### Options\n### Option parsing",
        "<!--\n**Option A**: x\n**Option B**: y\n-->",
        "- Step:\n\n  ```\n  **Option A**\n  **Option B**\n  ```",
        "~~**Option A**~~\n\n~~**Option B**~~",
        "- Approach a user first.",
        "1. Note the old approach.\n2. Add the new approach.\n3. Test it.",
        "### A. Server\n### B. Client",
        "### 1. Build\n### 2. Ship (recommended)",
        "Option A is fast.\n\nOption B is slow.",
    ] {
        assert!(titles(body).is_empty(), "{body}");
    }
}

#[test]
fn a_numbered_list_counts_when_its_author_treats_it_as_options() {
    assert_eq!(titles("Pick one:\n\n1. Poll\n2. Push (preferred)").len(), 2);
    assert_eq!(
        titles("Options:\n1. Poll\n2. Push\n\nWe prefer Option 1.").len(),
        2
    );
}

#[test]
fn usual_sections_come_first_and_bold_steps_last() {
    let options = "**Option A** x\n\n**Option B** y";
    let text = format!("## Notes\n- (a) x\n- (b) y\n- (c) z\n## Implementation status\n{options}");
    assert_eq!(titles(&text), ["Option A", "Option B"]);
    let text = format!("**1. Build**\n\n**2. Ship**\n\n## Notes\n{options}");
    assert_eq!(titles(&text), ["Option A", "Option B"]);
}

#[test]
fn remarks_on_options_are_neither_options_nor_a_second_decision() {
    let body = "**Option A**: x\n\n**Option A risks**: few\n\n**Option B**: y\n\n**Option A \
                evidence**: p\n\n**Option B evidence**: q";
    assert_eq!(titles(body), ["Option A", "Option B"]);
    assert_eq!(read(body).doubt, None);
}

#[test]
fn a_second_run_is_a_second_decision() {
    let reading = read("- (a) x\n- (b) y\n\nAnd:\n\n- (a) p\n- (b) q");
    assert_eq!(reading.doubt, Some(Doubt::SecondDecision { line: 7 }));
}

#[test]
fn a_single_option_is_trusted_only_with_no_sign_of_another() {
    assert_eq!(read("**Option A**: x").doubt, None);
    for body in [
        "**Option A**: x\n\n**Option C**: y",
        "**Option A**: x, or (b) y",
        "**Option A**: x\n\n**Option A**: y",
        "**Option A**: x\n\nAlternatively, y.",
        "**Option A**: x\n\nOr we could push.",
        "### Option 1: x\n### Second option: y",
        "### Option A: x (rejected)",
        "**Option B**: x",
        "- Option A and B differ little.",
    ] {
        assert!(read(body).doubt.is_some(), "{body}");
    }
}

#[test]
fn descriptions_stop_where_the_option_does() {
    let last = |body| read(body).options.pop().unwrap().lines;
    assert_eq!(
        last("### Option A\n### Option B\n#### Cost\nx\n### Tests"),
        3..6
    );
    assert_eq!(
        last("**Option A**\n**Option B**\nx\n**Recommended**: (a)"),
        3..5
    );
    assert_eq!(
        last("1. **Option A**\n2. **Option B**\n   x\n\nAfter."),
        3..5
    );
    assert_eq!(last("- (a) x\n- (b) y\n  - z\n- other"), 3..5);
}

#[test]
fn unusual_forms_count_where_the_usual_ones_give_nothing() {
    for (body, second) in [
        (
            "## Option A: Poll\nx\n## Option B: Push\ny",
            "Option B: Push",
        ),
        ("Option A: Poll.\n\nOption B: Push.", "Option B: Push"),
        (
            "### 🅰️ Option A: Poll\n### ✅ Option B: Push",
            "Option B: Push",
        ),
        (
            "- [ ] Option A: Poll\n- [x] Option B: Push",
            "Option B: Push",
        ),
        ("### Option A: Poll\n### B: Push", "B: Push"),
        ("- **A.** Poll\n- **B.** Push (recommended)", "B"),
        (
            "## Options\n### 1. Poll\n### 2. Push (recommended)",
            "2. Push (recommended)",
        ),
        (
            "| Option | How | Cost |\n|-|-|-|\n| A | Poll | 1 |\n| B | Push | 2 |",
            "B: Push",
        ),
        (
            "Option A: x\n\nOption B: y\n## Notes\n- (a) Poll\n- (b) Push",
            "(b) Push",
        ),
    ] {
        assert_eq!(
            titles(body).get(1).map(String::as_str),
            Some(second),
            "{body}"
        );
    }
}

#[test]
fn numbered_decisions_are_two_however_their_options_are_labelled() {
    for body in [
        "### Decision 1\n**Option A**\n**Option B**\n### Decision 2\n**Option C**\n**Option D**",
        "## Decision 1\n**Option A**\n**Option B**\n## Decision 2\n**Option A**\n**Option B**",
    ] {
        assert_eq!(read(body).doubt, Some(Doubt::SecondDecision { line: 6 }));
    }
}
