mod generated;

use serde_json::{Value as Json, json};

use super::*;
use crate::paste::{self, Values};

fn documents(text: &str) -> Vec<Extent> {
    paste::read(text, &Values::new()).documents.iter().map(|it| it.extent).collect()
}

fn whole(text: &str) -> Extent {
    Extent::new(text.len() - text.trim_start_matches('\u{feff}').len(), text.len())
}

fn try_tree(text: &str) -> Result<Tree<'_>, Error> {
    parse(text, whole(text), &mut |_| panic!("no List was expected"))
}

fn tree(text: &str) -> Tree<'_> {
    try_tree(text).unwrap()
}

pub fn to_json(node: &Node) -> Json {
    match &node.value {
        Value::Null => Json::Null,
        Value::Scalar(Scalar::String, text) => json!(text),
        Value::Scalar(Scalar::Bool(flag), _) => json!(flag),
        Value::Scalar(Scalar::Integer(number), _) => json!(number),
        Value::Scalar(Scalar::Float(number), _) => json!(number),
        Value::Sequence(items) => items.iter().map(to_json).collect(),
        Value::Mapping(entries) => {
            entries.iter().map(|entry| (entry.key.to_string(), to_json(&entry.node))).collect()
        }
    }
}

#[test]
fn an_entry_spans_its_key_and_value_and_nothing_after() {
    let entries = [
        "plain: größe",
        "quoted: \"日本 \\\" 語\"",
        "single: 'it''s'",
        "flow: {a: [1, 2], b: [c: d]}",
        "empty: []",
        "block: |\n  one\n  twö",
        "nested:\n  a:\n    - b: 1",
        "unindented:\n- a\n- b",
        "anchored: &name value",
        "alias: *name",
        "\"in quotes\": 1",
    ];
    for (start, newline) in [("", "\n"), ("\u{feff}", "\r\n"), ("# é\n--- # ü\n", "\n")] {
        let wanted = entries.map(|entry| entry.replace('\n', newline));
        let ending = |entry: &String| if entry.starts_with("block") { "" } else { "  # ß" };
        let lines: Vec<String> =
            wanted.iter().map(|entry| format!("{entry}{}{newline}{newline}", ending(entry))).collect();
        let text = format!("{start}{}", lines.concat());
        let tree = tree(&text);
        let found: Vec<&str> = tree.root.entries().iter().map(|entry| entry.extent().of(&text)).collect();
        assert_eq!(found, wanted);
    }
}

#[test]
fn an_entry_with_no_value_stays_on_its_line() {
    let text = "a:\n\n# note\nb: 1\n";
    assert_eq!(tree(text).root.entries()[0].extent().of(text).trim_end_matches(':'), "a");
}

#[test]
fn scalars_mean_what_they_mean_to_kubectl() {
    let text = "[yes, On, y, NO, off, 'yes', yEs, ~, null, 010, 0o10, 0x1F, -0b11, 1_000, 08, 1e3, .5, 1.2.3, \
                1:30, 2026-01-02, 1e999, +inf, '-', 500m, !!str 2, !!int '2']";
    let wanted = json!([
        true,
        true,
        true,
        false,
        false,
        "yes",
        "yEs",
        null,
        null,
        8,
        8,
        31,
        -3,
        1000,
        8.0,
        1000.0,
        0.5,
        "1.2.3",
        "1:30",
        "2026-01-02",
        "1e999",
        "+inf",
        "-",
        "500m",
        "2",
        2
    ]);
    assert_eq!(to_json(&tree(text).root), wanted);
    assert_eq!(to_json(&tree("{on: a, 0x10: b}").root), json!({"true": "a", "16": "b"}));
}

#[test]
fn merges_apply_in_the_order_written() {
    let text = "a: &a {k: a, only: a}\nb: &b {k: b}\nbelow: {<<: *a, k: own}\nabove: {k: own, <<: *b}\n\
                both: {<<: [*b, *a]}\ninline: {<<: {k: in}, k: own}\nquoted: {'<<': 1}";
    let tree = tree(text);
    let json = to_json(&tree.root);
    assert_eq!(json["below"], json!({"k": "own", "only": "a"}));
    assert_eq!(json["above"], json!({"k": "b"}));
    assert_eq!(json["both"], json!({"k": "b", "only": "a"}));
    assert_eq!(json["quoted"], json!({"<<": 1}));
    assert!(tree.duplicates.is_empty(), "{:?}", tree.duplicates);
}

#[test]
fn the_later_of_two_keys_wins_in_small_and_large_mappings() {
    for others in [0, 100] {
        let filler: String = (0..others).map(|index| format!("    k{index}: 0\n")).collect();
        let text = format!("list:\n  - x: 1\n{filler}    x: 2\n");
        let tree = tree(&text);
        assert_eq!(to_json(&tree.root)["list"][0]["x"], 2);
        let [duplicate] = &tree.duplicates[..] else { panic!("{:?}", tree.duplicates) };
        assert_eq!(duplicate.path, "list[0].x");
        assert_eq!((duplicate.earlier.of(&text), duplicate.later.of(&text)), ("x: 1", "x: 2"));
    }
}

#[test]
fn items_are_handed_over_and_not_kept() {
    let text = "items:\n- {a: 1, a: 2}\n- {items: [kept]}\nkind: List\n";
    let mut items = Vec::new();
    let list = parse(text, whole(text), &mut |item| items.push((to_json(&item.root), item.duplicates.len())));
    assert_eq!(items, [(json!({"a": 2}), 1), (json!({"items": ["kept"]}), 0)]);
    assert_eq!(to_json(&list.unwrap().root), json!({"items": [], "kind": "List"}));
}

#[test]
fn documents_are_cut_at_markers_only() {
    let text = "%YAML 1.1\n---\nspec: |\n  ---\n---\n# empty\n---\nkind: 1\n...\n---c: 2\nspec: 2\n\u{feff}--- {kind: 3}";
    let roots: Vec<Json> = documents(text)
        .into_iter()
        .map(|document| to_json(&parse(text, document, &mut drop).unwrap().root))
        .collect();
    assert_eq!(
        roots,
        [json!({"spec": "---\n"}), json!({"kind": 1}), json!({"---c": 2, "spec": 2}), json!({"kind": 3})]
    );
}

#[test]
fn nested_aliases_run_out_of_budget() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(","));
    let text = format!("a0: &a0 x\n{}", (1..30).map(level).collect::<String>());
    assert!(matches!(try_tree(&text).unwrap_err().problem, Problem::TooManyAliases(_)));
}

#[test]
fn depth_is_limited_even_through_aliases() {
    let chain: String = (1..200).map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1)).collect();
    for text in ["[".repeat(100_000), "- ".repeat(100_000), format!("a0: &a0 x\n{chain}")] {
        assert!(matches!(try_tree(&text).unwrap_err().problem, Problem::TooDeep));
    }
}

#[test]
fn what_json_cannot_hold_is_refused() {
    assert!(matches!(try_tree("a: &a [*a]").unwrap_err().problem, Problem::Cycle));
    assert!(matches!(try_tree("a: {{ .Values.a }}").unwrap_err().problem, Problem::ComplexKey));
    assert!(matches!(try_tree("<<: 1").unwrap_err().problem, Problem::BadMerge));
}

#[test]
fn serde_yaml_reads_the_same_trees() {
    let sample = include_str!("../../manifest/tests/cluster.yaml");
    let styles = "folded: >-\n  a\n  b\n\n  c\nkept: |+\n  x\n\nplain: a\n  b\nescaped: \"\\u00e9\\t\\\\\"\n\
                  ? explicit\n: [1, -2.5, {a: ~}]\nbase: &base {a: 1, b: 2}\nmerged: {<<: *base, b: 3}\n";
    for text in documents(sample).into_iter().map(|document| document.of(sample)).chain([styles]) {
        let mut second: serde_yaml::Value = serde_yaml::from_str(text).unwrap();
        second.apply_merge().unwrap();
        let second = serde_json::to_value(second).unwrap();
        assert_eq!(to_json(&tree(text).root), second);
        for json in [second.to_string(), format!("{second:#}"), format!("{second:#}").replace("\n  ", "\n\t")]
        {
            assert_eq!(to_json(&tree(&json).root), second);
        }
    }
}
