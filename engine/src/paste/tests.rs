use serde_json::{Value as Json, json};

use super::{About, Values, read};
use crate::yaml::tests::to_json;

/// Each document, or null if it does not parse.
fn filled(text: &str, values: &[(&str, &str)]) -> (Vec<Json>, Vec<About>) {
    let values: Values = values.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    let paste = read(text, &values);
    let documents =
        paste.documents.iter().map(|it| it.parse(&mut drop).map_or(Json::Null, |it| to_json(&it.root)));
    (documents.collect(), paste.remarks.iter().map(|it| it.about).collect())
}

fn documents(text: &str) -> Vec<Json> {
    filled(text, &[]).0
}

const POD: &str = "apiVersion: v1\nkind: Pod\nspec:\n  a: [b]";

fn pod() -> Json {
    json!({"apiVersion": "v1", "kind": "Pod", "spec": {"a": ["b"]}})
}

const PROSE: [&str; 32] = [
    "Here is my pool:",
    "Note: it fails",
    "NodePool:",
    "pool.yaml:",
    "Output:",
    "error: error validating \"x.yaml\": it's wrong",
    "$ kubectl get pods -o yaml",
    "user@host:~$ cat pod.yaml",
    "PS C:\\> kubectl apply -f -",
    "❯ k get nodepool",
    "- [x] I've read the docs",
    "- Question: which pool?",
    "* a bullet",
    "**Note:** bold",
    "1. Apply it",
    "[a link](https://example.com)",
    "[",
    "https://example.com/a",
    "<details>",
    "<!-- a comment -->",
    "| a | b |",
    "> a quotation",
    "\"Why\", I ask",
    "'tis so",
    "NAME   READY\nweb    0/1",
    "Events:\n  Type     Reason\n  ----     ------\n  Warning  FailedScheduling  0/3 nodes: a",
    "2026-01-02T03:04:05Z\tERROR\tcontroller\tno instance type\t{\"kind\": \"Pod\"}",
    "{\"level\":\"ERROR\",\"kind\":\"NodePool\",\"requirements\":\"a\"}",
    "{\"level\":\"ERROR\",\"message\":\"cut sho",
    "{\"level\":\"ERROR\",",
    "{\n  \"level\": \"INFO\",\n  \"spec\": 1\n}",
    "}",
];

#[test]
fn prose_and_logs_are_passed_over_wherever_they_stand() {
    let indented = POD.lines().map(|line| format!("    {line}")).collect::<Vec<_>>().join("\n");
    let mut wrong = Vec::new();
    for prose in PROSE {
        for (gap, object) in ["\n", "\n\n"].into_iter().flat_map(|it| [(it, POD), (it, &indented)]) {
            let text = [prose, object, prose, object, prose].join(gap);
            if filled(&text, &[]) != (vec![pod(), pod()], vec![]) {
                wrong.push(text);
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn wrappers_need_no_line_of_their_own() {
    for text in [
        format!("```{POD}```"),
        format!("see <pre><code>{POD}</code></pre>"),
        format!("echo '{POD}\n' | kubectl apply -f -"),
        format!("echo '{POD}' | kubectl apply -f -"),
        format!("`{POD}`"),
        format!("[me@host ~]$ cat pod.yaml\n{POD}[me@host ~]$ "),
        format!("  body = <<-YAML\n{POD}\n  YAML\n  depends_on = [a]\n}}"),
        format!("% cat <<EOF\nheredoc> {}\nheredoc> EOF", POD.replace('\n', "\nheredoc> ")),
        POD.replace('\n', "\n    "),
        POD.replace(": ", "：").replace("Pod", "Ｐｏｄ"),
    ] {
        assert_eq!(documents(&text), [pod()], "{text}");
    }
}

#[test]
fn a_slip_inside_an_object_does_not_cut_it_short() {
    for slip in ["spec\n  b: 1", "spce\n  b: 1", "wrapped line\n  b: 1", "kind Pod", "stray\nmetadata: {}"] {
        assert_eq!(documents(&format!("{POD}\n{slip}\n")), [Json::Null], "{slip}");
    }
    assert_eq!(documents(&format!("{POD}\nStatus:\n  b: 1"))[0]["Status"], json!({"b": 1}));
    assert_eq!(documents(&format!("{POD}\n\tb: 1")), [Json::Null]);
}

#[test]
fn a_value_of_several_words_is_no_prose() {
    let text = "kind: PriorityClass\ndescription: For batch jobs\nnote: and more\nvalue: 7\n";
    assert_eq!(documents(text)[0]["value"], 7);
}

#[test]
fn a_manifest_that_cannot_be_read_is_pointed_out() {
    for text in [
        "manifest = {\n  apiVersion = \"v1\"\n  kind = \"Pod\"\n}",
        "2031-01-02T03:04:05Z apiVersion: v1\n2031-01-02T03:04:05Z kind: Pod",
        "\u{1b}[36mapiVersion\u{1b}[0m: v1",
        "requirements = [\n  {\n    key = \"a\"\n  }\n]",
        "Name:  a\nLabels:  <none>\nAPI Version:  karpenter.sh/v1\nKind:  NodePool\nSpec:\n  Weight:  1",
        "+apiVersion: v1\n+kind: Pod",
        " 1 apiVersion: v1\n 2 kind: Pod",
        "echo '{\"apiVersion\":\"v1\",\"kind\":\"Pod\"}' | kubectl apply -f -",
    ] {
        assert_eq!(filled(text, &[]), (vec![], vec![About::Unread]), "{text}");
    }
}

#[test]
fn placeholders_are_scalars_wherever_they_stand() {
    for (written, meant) in [
        ("{{ a }}", json!("{{ a }}")),
        ("{{ a }}-{{ b }} # c", json!("{{ a }}-{{ b }}")),
        ("\"{{ include \"a\" . }}\"", json!("{{ include \"a\" . }}")),
        ("'{{ a['b'] }}'", json!("{{ a['b'] }}")),
        ("${a ? \"b\" : \"c\"}", json!("${a ? \"b\" : \"c\"}")),
        ("[${A}, {{ b }}, <c>, $D]", json!(["${A}", "{{ b }}", "<c>", "$D"])),
        ("{${A}: {{ b }}}", json!({"${A}": "{{ b }}"})),
        ("\n  {{ a }}: b", json!({"{{ a }}": "b"})),
        ("\n  {{- toYaml .a | nindent 2 }}", json!("{{- toYaml .a | nindent 2 }}")),
        ("{{- include \"a\" . | nindent 2 }}\n  b: c", json!({"b": "c"})),
        ("\n{{ toYaml .a | indent 2 }}", json!("{{ toYaml .a | indent 2 }}")),
        ("***", json!("***")),
        ("[REDACTED]", json!("[REDACTED]")),
        ("[$(A), <%= @b %>, ...]", json!(["$(A)", "<%= @b %>", "<others>"])),
        ("[\"{{\", \"}}\"]", json!(["{{", "}}"])),
    ] {
        assert_eq!(
            documents(&format!("spec: {written}\nkind: A")),
            [json!({"spec": meant, "kind": "A"})],
            "{written}"
        );
    }
}

#[test]
fn the_first_branch_is_read_and_logic_is_reported_where_it_matters() {
    let body = "{{- if a }}\n  b: 1\n{{- else }}\n{{- if c }}\n  b: 2\n{{- end }}\n  b: 3\n{{- end }}\n  \
                {{- include \"d\" . }}\n{{/* a\nb: 4 */}}\n  e: 5";
    let read = |key| filled(&format!("kind: A\n{key}:\n{body}"), &[]);
    assert_eq!(read("spec"), (vec![json!({"kind": "A", "spec": {"b": 1, "e": 5}})], vec![About::Logic; 3]));
    assert_eq!(read("tags").1, []);
}

#[test]
fn values_fill_placeholders_as_their_renderers_would() {
    let text = "spec: [$N, \"${N}\", {{ .Values.N | quote }}, ${var.N}Gi, <N>, ${N:-1}, {{ N | upper }}, ${L}]\n\
                userData: ${N}";
    let spec = json!([2, "2", "2", "2Gi", 2, 2, "{{ N | upper }}", ["a", "b"]]);
    assert_eq!(filled(text, &[("N", "2"), ("L", "[a, b]")]).0, [json!({"spec": spec, "userData": "${N}"})]);
}

#[test]
fn an_indented_line_after_an_object_is_not_taken_into_it() {
    let tails = [
        "\n\n Any ideas why?",
        "\n\n    thanks in advance",
        "\n  Warning  FailedScheduling  2m  karpenter  a: b",
    ];
    for tail in tails {
        assert_eq!(
            documents(&format!("{POD}\n  c: d{tail}\n"))[0]["spec"],
            json!({"a": ["b"], "c": "d"}),
            "{tail}"
        );
    }
    let named = POD.replace("spec", "metadata: {}\nspec");
    for indent in ["\n  ", "\n      "] {
        assert_eq!(
            documents(&format!("{named}{indent}{}", named.replace('\n', indent))),
            documents(&[&*named; 2].join("\n---\n"))
        );
    }
    let nested = format!("{POD}\n  c:\n    {}", named.replace('\n', "\n    "));
    assert_eq!(documents(&nested)[0]["spec"]["c"]["kind"], "Pod");
}

#[test]
fn dots_and_remarks_that_people_add_are_passed_over() {
    let added = [
        (POD.replace("spec:", "spec:\n..."), About::Elision),
        (POD.replace("spec:", "...\nspec:"), About::Elision),
        (POD.replace("Pod", "Pod   <--- this one"), About::Aside),
        (format!("{POD} // as above"), About::Aside),
        (format!("{POD} (edited)"), About::Aside),
    ];
    for (text, about) in added {
        assert_eq!(filled(&text, &[]), (vec![pod()], vec![about]), "{text}");
    }
    assert_eq!(documents(&format!("{POD}\n...\n{POD}")), [pod(), pod()]);
}
