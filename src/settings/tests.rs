use proptest::prelude::*;
use serde_json::json;

use super::*;

fn editor(syntax: Syntax) -> Editor<'static> {
    let file = Path::new("settings");
    Editor { file, syntax }
}

fn set(syntax: Syntax, text: &str, path: &str) -> Result<String> {
    let path = Vec::from_iter(path.split('.').map(String::from));
    editor(syntax).edit(text, &path, Some(&json!(1)))
}

#[test]
fn a_json_key_takes_the_layout_of_its_file() {
    for (before, after) in [
        ("", "{\n  \"a\": {\n    \"b\": 1\n  }\n}\n"),
        ("// x", "// x\n{\n  \"a\": {\n    \"b\": 1\n  }\n}\n"),
        ("{\"x\": 0}", "{\"x\": 0, \"a\": {\"b\": 1}}"),
        ("{\"a\":{\"b\": 7 }}", "{\"a\":{\"b\": 1 }}"),
        (
            "\u{feff}{\r\n\t\"a\": {}\r\n}",
            "\u{feff}{\r\n\t\"a\": {\r\n\t\t\"b\": 1\r\n\t}\r\n}",
        ),
        (
            "{\n \"a\": {\n  \"x\": 0 // a, b \n }\n}",
            "{\n \"a\": {\n  \"x\": 0, // a, b \n  \"b\": 1\n }\n}",
        ),
        (
            "{\n \"a\": {\n  \"x\": 0,\n },\n}",
            "{\n \"a\": {\n  \"x\": 0,\n  \"b\": 1,\n },\n}",
        ),
    ] {
        assert_eq!(set(Syntax::Json, before, "a.b").unwrap(), after);
    }
}

#[test]
fn a_toml_key_lands_in_its_own_table() {
    for (before, path, after) in [
        ("", "a.b", "[a]\nb = 1\n"),
        ("x = 0\r\n[t]\ny = 0", "b", "x = 0\r\nb = 1\r\n[t]\ny = 0"),
        ("\u{feff}x = 0", "b", "\u{feff}x = 0\nb = 1\n"),
        ("b  = 7 # why\r\n", "b", "b  = 1 # why\r\n"),
        ("[a]\n\n[t]\n", "a.b", "[a]\nb = 1\n\n[t]\n"),
        ("a.x = 0\n", "a.b", "a.x = 0\na.b = 1\n"),
    ] {
        assert_eq!(set(Syntax::Toml, before, path).unwrap(), after);
    }
}

#[test]
fn a_file_that_cannot_take_the_key_is_refused_at_its_line() {
    for (syntax, text, place) in [
        (Syntax::Json, "{\n\"x\": 0\n\"y\": 0}", "settings:"),
        (Syntax::Json, "\n[]", "settings:2"),
        (Syntax::Json, "{\n\n\"a\": []}", "settings:3"),
        (Syntax::Toml, "x = 0\ny =\n", "settings:2"),
        (Syntax::Toml, "a = 0\n", "settings:1"),
    ] {
        let error = set(syntax, text, "a.b").unwrap_err();
        assert!(error.to_string().starts_with(place), "{error}");
    }
}

#[test]
fn each_syntax_has_what_it_will_not_accept() {
    let faults = |text| {
        [Syntax::Json, Syntax::JsonWithComments, Syntax::Jsonc]
            .map(|syntax| editor(syntax).unaccepted(text).is_some())
    };
    assert_eq!(faults("{\"url\": \"http://x\"}"), [false; 3]);
    assert_eq!(faults("{} // x"), [true, false, false]);
    assert_eq!(faults("{\"x\": 0,}"), [true, true, false]);
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn a_new_json_key_only_adds_to_the_text(
        gaps in prop::collection::vec(
            prop::sample::select(&["", " ", "\n", "\r\n\t", " // é, }\n", "/* ,\n */", "/**/"][..]),
            12,
        ),
        inner in prop::sample::select(&["", "\"x\": [0,]", "\"x\": {},"][..]),
        path in prop::sample::select(&["a.b", "b", "c.d.e"][..]),
    ) {
        let tokens = ["", "{", "\"a\"", ":", "{", inner, "}", "}"];
        let text: String = tokens.iter().zip(&gaps).flat_map(|(a, b)| [*a, *b]).collect();
        let edited = set(Syntax::Jsonc, &text, path).unwrap();
        let mut rest = edited.chars();
        prop_assert!(text.chars().all(|kept| rest.any(|it| it == kept)), "{edited}");

        let editor = editor(Syntax::Jsonc);
        let first_new = path.split('.').take(1 + usize::from(path == "a.b"));
        let first_new = Vec::from_iter(first_new.map(String::from));
        let removed = editor.edit(&edited, &first_new, None).unwrap();
        prop_assert_eq!(editor.parse(&removed), editor.parse(&text));
    }
}
