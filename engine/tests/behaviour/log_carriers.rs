//! One message in everything that carries it, and text that only looks like one.

use dryfit_engine::decode_messages;

use crate::log_shapes::{assert_has, exported, paste, told};

const ERROR: &str = r#"incompatible with nodepool "blue", daemonset overhead={"cpu":"150m","pods":"2"}, incompatible requirements, key gen, gen In [2] not in gen Exists >4; incompatible with nodepool "red", daemonset overhead={"cpu":"150m","pods":"2"}, did not tolerate team=ml:NoSchedule"#;
const POD: &str = "cart-7c9d5f6b8-x2x4z";

/// As kubectl folds a long scalar.
fn folded(text: &str, indent: &str) -> String {
    let lines = text.split(' ').collect::<Vec<_>>().chunks(3).map(|it| it.join(" ")).collect::<Vec<_>>();
    lines.join(&format!("\n{indent}"))
}

fn carriers() -> Vec<String> {
    let event = format!("Failed to schedule pod, {ERROR}");
    let json = format!(
        r#"{{"level":"ERROR","message":"could not schedule pod","Pod":{{"name":"{POD}","namespace":"shop"}},"error":{ERROR:?},"errorCauses":[{{"error":{ERROR:?}}}]}}"#
    );
    let object = |key: &str, field: &str| serde_json::json!({"kind": "Event", "metadata": {"name": "e.1", "namespace": "other"}, field: event, key: {"kind": "Pod", "name": POD, "namespace": "shop"}});
    let pretty = |json: &str| {
        serde_json::to_string_pretty(&serde_json::from_str::<serde_json::Value>(json).unwrap()).unwrap()
    };
    let other = "- involvedObject: {kind: Pod, name: other-0, namespace: shop}\n  message: Started\n";
    vec![
        json.replace('>', "\\u003e"),
        json.replace(' ', "\u{a0}"),
        pretty(&json),
        json.as_bytes()
            .chunks(80)
            .map(|it| format!("{}\n", str::from_utf8(it).unwrap().trim_end()))
            .collect(),
        format!(r#"{{"log":{json:?},"stream":"stdout","pod":"karpenter-5d"}}"#),
        format!("1700000000,\"{}\"\n", json.replace('"', "\"\"")),
        format!("It says:\r\n```\r\n[pod/karpenter-0] {json}\r\n```\r\nWhy?\r\n"),
        format!(
            "2031-01-02T03:04:05Z\t\u{1b}[31mERROR\u{1b}[0m\tcontroller\tCould not schedule pod, {ERROR}\t{{\"commit\": \"abc\", \"pod\": \"shop/{POD}\"}}\n"
        ),
        format!(
            "NAMESPACE  LAST SEEN  TYPE  REASON  OBJECT  MESSAGE\nshop   2m   Warning   FailedScheduling   pod/{POD}   {event}\n"
        ),
        format!(
            "Name:         {POD}\nNamespace:    shop\nEvents:\n  Type  Reason  Age  From  Message\n  Warning  FailedScheduling  2m (x3 over 9m)  karpenter  {event}\n"
        ),
        format!(
            "$ kubectl describe pod {POD} -n shop\n  Warning  FailedScheduling  2m  karpenter  {}\n",
            event.replace("; ", ";\n\n")
        ),
        format!(
            "items:\n{other}- involvedObject:\n    kind: Pod\n    name: {POD}\n    namespace: shop\n  kind: Event\n  message: '{}'\n{other}",
            folded(&event, "    ")
        ),
        format!(
            "kind: Event\nnote: >-\n  {}\nreason: FailedScheduling\nregarding:\n  kind: Pod\n  name: {POD}\n  namespace: shop\n",
            folded(&event, "  ")
        ),
        format!(
            r#"{{"items":[{{"involvedObject":{{"kind":"Pod","name":"other-0"}}}},{}]}}"#,
            object("involvedObject", "message")
        ),
        pretty(&object("regarding", "note").to_string()),
        format!("> {}\n", json.replace(r#"\"blue\""#, "“blue”").replace(", ", ",\u{a0}")),
    ]
}

#[test]
fn every_carrier_gives_the_same_message_and_pod() {
    let expected = decode_messages(&format!("Failed to schedule pod, {ERROR}\n")).messages.remove(0).said;
    assert_has(&format!("{expected:?}"), &["blue", "(Gt, 4)", "red", "team"]);
    for text in carriers() {
        let messages = decode_messages(&text).messages;
        assert_eq!(messages.len(), 1, "{text}");
        let (message, pod) =
            (&messages[0], messages[0].pods.first().unwrap_or_else(|| panic!("no pod in {text}")));
        assert_eq!(
            (&message.said, pod.namespace.as_str(), pod.name.as_str()),
            (&expected, "shop", POD),
            "{text}"
        );
        assert!(text[message.span.clone()].replace('\n', "").ends_with("team=ml:NoSchedule"), "{text}");
        exported(&text);
    }
}

#[test]
fn a_carrier_cut_at_either_end_names_no_other_pod() {
    for text in carriers() {
        for at in (0..text.len()).filter(|&at| text.is_char_boundary(at)) {
            let messages = [&text[..at], &text[at..]].into_iter().flat_map(|it| decode_messages(it).messages);
            messages.flat_map(|it| it.pods).for_each(|pod| assert_eq!(pod.name, POD, "cut at {at}: {text}"));
        }
    }
}

#[test]
fn repeats_make_one_finding_at_the_first() {
    let line = |pod: &str| format!("ERROR Could not schedule pod, {ERROR} {{\"pod\": \"shop/{pod}\"}}\n");
    let text =
        [line(POD), line("cart-7c9d5f6b8-b7b8c"), line(POD), format!("Failed to schedule pod, {ERROR}\n")]
            .concat();
    let run = paste(&[&text]);
    assert_eq!((told(&run).len(), run.counts()), (1, (0, 2, 0)));
    assert_has(&told(&run)[0], &["(4 times)"]);
    assert_eq!(run.cited("log-message"), [format!("Could not schedule pod, {ERROR}")]);
    assert_eq!(run.finding("log-message").locations[0].line, 1);
}

#[test]
fn a_condition_is_about_the_pod_that_it_stands_in() {
    let pod = |name: &str, status: &str| {
        format!(
            "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {name}\nspec:\n  containers: [{{name: main}}]\n{status}"
        )
    };
    let status = "status:\n  conditions:\n  - message: '0/4 nodes are available: 4 node(s) didn''t match Pod''s\n      node affinity/selector.'\n    status: \"False\"\n    type: PodScheduled\n";
    let run = paste(&[&pod("first", ""), &pod("second", status), &pod("third", "")]);
    assert_has(&told(&run)[0], &["pod default/second", "4 did not match its node selector"]);
}

#[test]
fn a_claims_condition_tells_of_its_launch() {
    let condition = "status:\n  conditions:\n  - message: An instance was requested that would exceed your VCPU\n      quota\n    reason: VCPULimitExceeded\n    status: Unknown\n    type: Launched\n";
    let described = "  Conditions:\n    Message:  creating instance, with fleet error(s), VcpuLimitExceeded: You have\n    Reason:   LaunchFailed\n";
    for text in [condition, described] {
        assert_has(&told(&paste(&[text]))[0], &["log-launch-failed", "vCPU quota"]);
    }
}

#[test]
fn nothing_private_is_taken_for_a_log() {
    let line = "Failed to schedule pod, did not tolerate hunter2=x:NoSchedule";
    let hidden = [
        format!("data:\n  log: |\n    {line}\n\n    {line}\nkind: ConfigMap\n"),
        format!("stringData:\n  message: {line}\n"),
        format!("containers:\n- env:\n  - name: A\n    value: {line}\n"),
        format!("  args:\n  - --x\n# why\n  - {line}\n"),
        format!("spec:\n  userData: |\n    #!/bin/sh\n    echo {line}\n"),
        format!("spec: {{containers: [{{env: [{{name: \"]\", value: \"{line}\"}}]}}]}}\n"),
        format!("{{\"kind\":\"Secret\",\"stringData\":{{\"a\":\"}}\\\"\",\n\"b\":\"{line}\"}}}}\n"),
        format!("x: \"{{\\\"env\\\":[{{\\\"value\\\":\\\"{line}\\\"}}]}}\"\n"),
        format!("    Environment:\n      NOTE:  {line}\n"),
        format!("Name: c\n\nData\n====\nlog:\n----\n{line}\n\nEvents:  <none>\n"),
        format!("  user_data = <<EOT\n{line}\nEOT\n"),
    ];
    for text in hidden {
        let decoded = format!("{:?}", decode_messages(&format!("{text}ERROR no nodepools found\n")));
        assert!(!decoded.contains("hunter2") && decoded.contains("no nodepools found"), "{text}: {decoded}");
    }
}

#[test]
fn prose_comments_and_alert_rules_hold_no_message() {
    let texts = [
        "We often get could not schedule pod, or no instance type satisfied resources.\n",
        "How do we avoid InsufficientInstanceCapacity when 0/3 nodes are available?\n",
        "# Without this: did not tolerate gpu=true:NoSchedule\n",
        "expr: count({app=\"karpenter\"} |= \"no nodepools found\")\n",
        "The NodePool \"blue\" is invalid: spec.template.spec.requirements: Too many: 104: must have at most 100 items\n",
    ];
    for text in texts {
        assert!(decode_messages(text).messages.is_empty(), "{text}");
    }
}

#[test]
fn distinct_messages_past_the_limit_are_counted() {
    let text: String =
        (1..=600).map(|nodes| format!("0/{nodes} nodes are available: 1 Too many pods.\n")).collect();
    assert_has(told(&paste(&[&text])).last().unwrap(), &["580 more messages"]);
}

#[test]
fn one_line_can_refuse_the_claims_of_several_pools() {
    let refusal = |pool: &str| {
        format!(
            r#"creating node claim, NodeClaim.karpenter.sh "{pool}-x2x4z" is invalid: [spec.requirements: Too many: 32: must have at most 30 items]"#
        )
    };
    let told = told(&paste(&[&format!("ERROR {}; {}\n", refusal("blue"), refusal("red"))]));
    assert_has(&told.concat(), &["of pool blue", "of pool red"]);
}
