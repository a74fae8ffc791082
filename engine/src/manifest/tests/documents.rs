//! Lists, several documents and recovery.

use std::sync::Arc;

use super::{pod, read};
use crate::base::origin::Source;

#[test]
fn a_syntax_error_costs_only_its_own_document() {
    for broken in
        ["  a: \"open", "  a: [1, {b: 2", "\ta: 1", "  half-typed\n  b: 1", "  a: b: c", "  a: *unknown"]
    {
        let read = read(&format!("{}---\n{}{broken}\n---\n{}", pod("first"), pod("broken"), pod("last")));
        let names: Vec<&str> = read.all.pods.iter().map(|pod| &read.all.symbols[pod.meta.name]).collect();
        assert_eq!(names, ["first", "last"], "{broken}");
        assert_eq!(read.codes(), ["yaml-syntax"]);
        assert_eq!(read.refused(), ["Pod/broken"]);
        let blamed = read.place(read.all.findings[0].origins[0]).2;
        assert!(!blamed.is_empty() && broken.contains(blamed), "{broken}: {blamed}");
    }
}

#[test]
fn a_broken_document_is_named_as_far_as_it_can_be() {
    for (text, refused) in [
        (
            "spec: [\n  kind: Inner\nkind: NodePool\nmetadata:\n  labels:\n    name: no\n  name: 'a' # b",
            "NodePool/a",
        ),
        ("kind: Job\nmetadata: {namespace: x, name: a}\nspec: ]", "Job/a"),
        ("{\"kind\":\"Node\",\"metadata\":{\"name\":\"a\"},\"spec\":{", "Node/a"),
        ("{\n  \"kind\": \"Node\",\n  \"metadata\": {\n    \"name\": \"a\"\n", "Node/a"),
        ("kind: Pod\nspec:\n  env:\n  - name: \"SECRET", "Pod/"),
        ("]", "/"),
    ] {
        assert_eq!(read(text).refused(), [refused], "{text}");
    }
}

#[test]
fn a_list_keeps_the_items_before_a_syntax_error() {
    let item = |name| format!("- {}\n", pod(name).trim_end().replace('\n', "\n  "));
    let read = read(&format!("items:\n{}{}  status: ]\nkind: List", item("whole"), item("broken")));
    assert_eq!(read.all.pods.len(), 1);
    assert_eq!(read.refused(), ["Pod/broken"]);
}

#[test]
fn items_take_their_kind_from_the_list_wherever_it_stands() {
    let items = "items: [{metadata: {name: a}}, {metadata: {name: b}}]";
    let node = |name| format!("{{apiVersion: v1, kind: Node, metadata: {{name: {name}}}}}");
    for text in [
        format!("apiVersion: v1\n{items}\nkind: NodeList"),
        format!("kind: NodeList\napiVersion: v1\n{items}"),
        format!("{{kind: List, items: [{{kind: NodeList, apiVersion: v1, {items}}}]}}"),
        format!("[{}, {}]", node("a"), node("b")),
    ] {
        let read = read(&text);
        assert_eq!((read.all.nodes.len(), read.codes()), (2, vec![]), "{text}");
        assert_eq!(read.place(read.all.nodes[1].meta.origin), ("Node/b", "metadata.name", "name: b"));
    }
}

#[test]
fn the_later_of_two_objects_wins_across_sources() {
    let later = format!("{}  nodeName: ip-1\n", pod("a"));
    let all = crate::manifest::read(
        &[Source::new("one", pod("a")), Source::new("two", later)],
        "default",
        Default::default(),
    );
    assert!(all.pods.len() == 1 && all.pods[0].node.is_some());
    let [finding] = &all.findings[..] else { panic!() };
    let sources: Vec<u32> =
        finding.origins.iter().map(|&origin| all.origins.get(origin).unwrap().span.unwrap().source).collect();
    assert_eq!((finding.code, sources), ("duplicate-object", vec![1, 0]));
}

#[test]
fn objects_that_share_a_generate_name_all_count() {
    let one = pod("run-").replace("  name:", "  generateName:");
    let read = read(&format!("{one}---\n{one}"));
    assert_eq!(read.all.symbols.sorted(read.all.pods.iter().map(|pod| pod.meta.name)), ["run-", "run-2"]);
}

#[test]
fn a_missing_separator_is_pointed_out() {
    let read = read(&format!("{}apiVersion: v1\nkind: Service\n", pod("a")));
    assert!(read.all.findings.iter().any(|finding| finding.message.contains("`---` missing")));
}

#[test]
fn kinds_that_do_not_matter_share_one_note() {
    let read =
        read("kind: Service\n---\n---\n# nothing\n---\nkind: ConfigMap\n---\nkind: Service\n---\nkind: Role");
    let [note] = &read.all.findings[..] else { panic!("{:?}", read.all.findings) };
    assert!(note.message.ends_with("1 ConfigMap, 1 Role, 2 Service."), "{}", note.message);
}

#[test]
fn pods_of_one_owner_share_an_equal_spec_and_its_origins() {
    let owned = |name, owner, cpu| {
        format!(
            "---\napiVersion: v1\nkind: Pod\nmetadata: {{name: {name}, ownerReferences: [{{kind: Job, name: {owner}}}]}}\n\
             spec: {{nodeName: {name}, containers: [{{resources: {{requests: {{cpu: {cpu}}}}}}}]}}\n"
        )
    };
    let pods = [owned("a", "one", 1), owned("b", "one", 1), owned("c", "one", 2), owned("d", "two", 1)];
    let all = read(&pods.concat());
    let shares: Vec<bool> =
        all.all.pods.iter().map(|pod| Arc::ptr_eq(&pod.spec, &all.all.pods[0].spec)).collect();
    assert_eq!(shares, [true, true, false, false]);
    assert_eq!(
        all.place(all.all.pods[1].node.unwrap().origin),
        ("Pod/default/b", "spec.nodeName", "nodeName: b")
    );
    let origins = |second: usize| read(&format!("{}{}", pods[0], pods[second])).all.origins.count();
    assert!(origins(1) < origins(2));
}
