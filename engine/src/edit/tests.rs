use alloc::string::String;

use super::{Draft, Editor, Splice};
use crate::base::origin::{Origins, Place, Source, Span};
use crate::base::remedy::{Change, Literal, Spot};
use crate::base::symbol::Symbols;

/// `changes` start from the top of the text's only object.
fn edited(text: &str, changes: impl FnOnce(&dyn Fn(&str) -> Spot) -> Vec<Change>) -> Option<String> {
    let (mut origins, mut symbols) = (Origins::default(), Symbols::default());
    let start = text.find("kind").unwrap() as u32 - u32::from(text.contains("\"kind"));
    let span = Some(Span { source: 0, start, end: start });
    let origin = origins.add(Place { object: Default::default(), path: symbols.intern("kind"), span });
    let spot = |path: &str| {
        path.split('.').fold(Spot::at(origin).root(), |spot, step| match step.parse() {
            Ok(index) => spot.index(index),
            Err(_) => spot.key(step),
        })
    };
    let sources = [Source::new("input", text)];
    let draft =
        Editor { origins: &origins, symbols: &symbols }.apply(&Draft::new(&sources), &changes(&spot))?;
    let (mut discreetly, edits) = (String::from(text), draft.discreet_edits(&sources).unwrap());
    edits.iter().rev().for_each(|it| discreetly.replace_range(it.start as usize..it.end as usize, &it.text));
    assert_eq!(discreetly, *draft.sources[0].text);
    assert!(edits.iter().all(|it| !it.text.contains("canary")), "{edits:?}");
    let mut by_edits = String::from(text);
    draft.splices.iter().rev().for_each(|it| by_edits.replace_range(it.start..it.end, &it.text));
    assert_eq!(by_edits, *draft.sources[0].text);
    Some(by_edits)
}

#[track_caller]
fn check(body: &str, change: impl Fn(&dyn Fn(&str) -> Spot) -> Change, expected: &str) {
    for newline in ["\n", "\r\n"] {
        let [text, expected] =
            [body, expected].map(|it| format!("# top\nkind: A\n{it}\n---\nnext: 1\n").replace('\n', newline));
        assert_eq!(edited(&text, |at| vec![change(at)]), Some(expected));
    }
}

fn pair() -> Literal {
    Literal::map([("key", "k".into()), ("values", Literal::list(["1", "on"]))])
}

#[test]
fn a_new_value_keeps_the_quotes_and_the_comment() {
    check("a: 'x' # why", |at| Change::Set(at("a"), "y".into()), "a: 'y' # why");
    check("a: [\"x\", z]", |at| Change::Set(at("a.0"), "y".into()), "a: [\"y\", z]");
    check("a: x", |at| Change::Set(at("a"), "8".into()), "a: \"8\"");
    check("a: x", |at| Change::Set(at("a"), "b: \"c\"\n".into()), r#"a: "b: \"c\"\u000a""#);
    check("a: x", |at| Change::Set(at("a"), Literal::list(["x"])), "a: [x]");
    check("a:\nb: 1", |at| Change::Set(at("a"), "x".into()), "a: x\nb: 1");
}

#[test]
fn missing_keys_are_written_on_the_way() {
    check(
        "a:\n    b: 1 # one\n# last",
        |at| Change::Set(at("a.c.d"), Literal::bare(2)),
        "a:\n    b: 1 # one\n    c:\n      d: 2\n# last",
    );
    check("a: {b: 1}", |at| Change::Set(at("a.c.d"), "x".into()), "a: {b: 1, c: {d: x}}");
    check("a: {}", |at| Change::Set(at("a.c"), "x".into()), "a:\n  c: x");
    check("a:\n  b:\nz: 1", |at| Change::Set(at("a.c"), "x".into()), "a:\n  b:\n  c: x\nz: 1");
    check(
        "a:\n  b: |\n    text\nz: 1",
        |at| Change::Set(at("a.c"), "x".into()),
        "a:\n  b: |\n    text\n  c: x\nz: 1",
    );
}

#[test]
fn a_new_item_is_written_like_the_one_before() {
    check("a: [\"x\"]", |at| Change::Append(at("a"), "y".into()), "a: [\"x\", \"y\"]");
    check("a:\n- x # one", |at| Change::Append(at("a"), "z".into()), "a:\n- x # one\n- z");
    check(
        "a:\n  - {key: j}",
        |at| Change::Append(at("a"), pair()),
        "a:\n  - {key: j}\n  - {key: k, values: [\"1\", \"on\"]}",
    );
    check(
        "a:\n- key: j",
        |at| Change::Append(at("b"), pair()),
        "a:\n- key: j\nb:\n- key: k\n  values: [\"1\", \"on\"]",
    );
    check("a: []", |at| Change::Append(at("a"), pair()), "a:\n  - key: k\n    values: [\"1\", \"on\"]");
}

#[test]
fn a_removal_takes_its_lines_and_what_it_leaves_empty() {
    check("a: [x, y, z]", |at| Change::Remove(at("a.1")), "a: [x, z]");
    check("a: [x, y]", |at| Change::Remove(at("a.1")), "a: [x]");
    check("a:\n- b: 1\n  c: 2\n# next\n- d", |at| Change::Remove(at("a.0")), "a:\n# next\n- d");
    check("a:\n- b: 1\n  c: 2", |at| Change::Remove(at("a.0.b")), "a:\n- c: 2");
    check("a:\n  b:\n  - c\nz: 1", |at| Change::Remove(at("a.b.0")), "z: 1");
    check("requirements:\n- c\nz: 1", |at| Change::Remove(at("requirements.0")), "requirements: []\nz: 1");
}

#[test]
fn a_moved_field_keeps_its_comments() {
    let moved = |at: &dyn Fn(&str) -> Spot| Change::Move(at("b"), at("a.s.b"));
    check(
        "a:\n  z: 1\nb: # why\n  # how\n  - x",
        moved,
        "a:\n  z: 1\n  s:\n    b: # why\n      # how\n      - x",
    );
    check("a: {z: 1}\nb:\n  - x", moved, "a: {z: 1, s: {b: [x]}}");
    check(
        "r:\n  cpu: 1",
        |at| Change::Move(at("r.cpu"), at("r.requests.cpu")),
        "r:\n  requests:\n    cpu: 1",
    );
}

#[test]
fn a_block_that_changes_shape_keeps_its_comments() {
    check("a:\n  b: 1 # one\n  c: 2", |at| Change::Wrap(at("a")), "a:\n- b: 1 # one\n  c: 2");
    check("a: {b: 1}", |at| Change::Wrap(at("a")), "a: [{b: 1}]");
    let flat = |at: &dyn Fn(&str) -> Spot| Change::Set(at("a"), Literal::map([("b", "#1".into())]));
    check("a: # why\n- b: '#1' # one\n- c: 2 # two", flat, "a:\n  # why\n  # one\n  b: \"#1\" # two");
}

#[test]
fn json_stays_json() {
    let text = "{\n\t\"kind\": \"A\",\n\t\"a\": [\n\t\t\"x\"\n\t],\n\t\"b\": 1\n}";
    let changes = |at: &dyn Fn(&str) -> Spot| {
        vec![
            Change::Append(at("a"), "y".into()),
            Change::Rename(at("b"), "c".into()),
            Change::Set(at("d.e"), "f".into()),
        ]
    };
    let expected = "{\n\t\"kind\": \"A\",\n\t\"a\": [\n\t\t\"x\",\n\t\t\"y\"\n\t],\n\t\"c\": 1,\n\t\"d\": {\"e\": \"f\"}\n}";
    assert_eq!(edited(text, changes).unwrap(), expected);
}

#[test]
fn nothing_that_is_written_is_lost() {
    let text = "kind: A\na: 1\nb: [x]\n";
    assert_eq!(edited(text, |at| vec![Change::Rename(at("a"), "b".into())]), None);
    assert_eq!(edited(text, |at| vec![Change::Move(at("a"), at("b"))]), None);
    assert_eq!(edited(text, |at| vec![Change::Set(at("a.c"), "x".into())]), None);
    assert_eq!(edited(text, |at| vec![Change::Append(at("a"), "x".into())]), None);
}

#[test]
fn splices_in_turn_come_to_the_same_as_their_sum() {
    let mut state = 1_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    for _ in 0..500 {
        let mut text = String::from("abcdefghijklmnopqrstuvwxyz");
        let mut draft = Draft::new(&[Source::new("input", text.as_str())]);
        for _ in 0..5 {
            let length = draft.sources[0].text.len();
            let start = below(length + 1);
            draft.splice(Splice {
                source: 0,
                start,
                end: length.min(start + below(4)),
                text: "XYZ"[below(4)..].into(),
            });
        }
        assert!(draft.splices.windows(2).all(|pair| pair[0].end <= pair[1].start));
        draft.splices.iter().rev().for_each(|it| text.replace_range(it.start..it.end, &it.text));
        assert_eq!(text, *draft.sources[0].text);
    }
}

#[test]
fn private_text_moves_without_being_repeated() {
    let moved = |at: &dyn Fn(&str) -> Spot| Change::Move(at("c"), at("a.c"));
    check(
        "a:\n  z: é\nm: 1\nc:\n- env:\n  - {value: canary}\n  args: [canary é]",
        moved,
        "a:\n  z: é\n  c:\n  - env:\n    - {value: canary}\n    args: [canary é]\nm: 1",
    );
    check(
        "c:\n  userData: |\n    # canary\n    canary\nm: 1\na:\n  z: 1",
        moved,
        "m: 1\na:\n  z: 1\n  c:\n    userData: |\n      # canary\n      canary",
    );
    check("a: {z: 1}\nc:\n  args:\n  - canary", moved, "a: {z: 1, c: {args: [canary]}}");
    check("a:\n  env:\nenv: [canary]", |at| Change::Move(at("env"), at("a.env")), "a:\n  env: [canary]");
}

#[test]
fn a_new_object_follows_in_the_form_of_the_one_before() {
    let resource = |name: &str, kind: &str| {
        format!("resource \"k\" \"{name}\" {{\n  body = <<-Y\n    kind: {kind}\n    spec: 1\n  Y\n}}")
    };
    let forms = [
        ("kind: A\nspec: 1 # one\n".into(), "kind: A\nspec: 1 # one\n---\nkind: B\nspec: 1@\n".into()),
        ("{kind: A, spec: 1}".into(), "{kind: A, spec: 1}\n---\n{kind: B, spec: 1}".into()),
        (
            r#"{"kind": "A", "spec": 1}"#.into(),
            "{\"kind\": \"A\", \"spec\": 1}\n{\"kind\": \"B\", \"spec\": 1}".into(),
        ),
        (
            "items:\n- kind: A\n  spec: 1\n".into(),
            "items:\n- kind: A\n  spec: 1\n- kind: B\n  spec: 1\n".into(),
        ),
        ("[{kind: A, spec: 1}]".into(), "[{kind: A, spec: 1}, {kind: B, spec: 1}]".into()),
        (resource("a", "A"), format!("{}\n\n{}", resource("a", "A"), resource("a_2", "B"))),
    ];
    let object = Literal::map([("kind", "B".into()), ("spec", Literal::bare(1))]);
    for (text, expected) in forms as [(String, String); 6] {
        let added = edited(&text, |at| vec![Change::Add(at("kind"), object.clone())]);
        assert_eq!(added, Some(expected.replace('@', "")));
        let copied =
            edited(&text, |at| vec![Change::Copy(at("kind"), vec![Change::Set(at("kind"), "B".into())])]);
        assert_eq!(copied, Some(expected.replace('@', " # one")));
    }
}
