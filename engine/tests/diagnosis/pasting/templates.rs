//! A placeholder equals itself, and neither refuses an object nor strands a pod for certain.

use dryfit_engine::report::{Plan, Severity};
use dryfit_engine::{Effort, Input, Options, Simulation, Source};

use super::{REGION, fix};
use crate::support::{CONFIGURATIONS, catalog, complaints, plan};

fn codes(plan: &Plan) -> Vec<&str> {
    complaints(plan).map(|it| &*it.code).collect()
}

fn changed(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(CONFIGURATIONS["zonal-spread.yaml"].clone(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    })
}

fn selecting(pool: &str, pod: &str) -> String {
    changed(&[
        (
            "  template:\n    spec:",
            &format!("  template:\n    metadata:\n      labels:\n        {pool}\n    spec:"),
        ),
        ("      containers:", &format!("      nodeSelector:\n        {pod}\n      containers:")),
    ])
}

#[test]
fn a_value_that_is_needed_is_left_out_with_one_warning() {
    for (old, new) in [
        ("replicas: 6", "replicas: {{ .Values.replicas }}"),
        ("cpu: 500m", "cpu: ${CPU}"),
        ("memory: 512Mi", "memory: \"<size>Mi\""),
        ("maxSkew: 1", "maxSkew: $SKEW"),
        ("topologyKey: topology.kubernetes.io/zone", "topologyKey: ${KEY}"),
        ("DoNotSchedule", "{{ policy }}"),
        ("[amd64]", "[${ARCH}]"),
        ("[on-demand]", "[\"{{ capacity }}\"]"),
        ("[c, m, r]", "${jsonencode(var.categories)}"),
        ("[\"4\"]", "[\"${GENERATION}\"]"),
        ("us-west-2c", "${AWS_REGION}c"),
        ("operator: Gt", "operator: ${OPERATOR}"),
        ("      containers:", "      nodeSelector: {kubernetes.io/arch: ${ARCH}}\n      containers:"),
        (
            "      containers:",
            "      affinity:\n        {{- toYaml .Values.affinity | nindent 8 }}\n      containers:",
        ),
    ] {
        let text = changed(&[(old, new)]);
        let plan = plan(&text, REGION, Effort::None);
        assert_eq!(codes(&plan), ["placeholder-decides"], "{new}");
        assert!(plan.summary.scheduled > 0 && plan.summary.pending == 0, "{new}");
        let at = &complaints(&plan).next().unwrap().locations[0];
        assert!(text[at.start as usize..at.end as usize].contains(['$', '{', '<']), "{new}");
    }
}

#[test]
fn a_placeholder_that_decides_nothing_gets_only_the_note() {
    let names = changed(&[
        ("checkout", "{{ include \"web.name\" . }}"),
        ("name: standard", "name: ${CLUSTER}-nodes"),
        ("name: general", "name: <your-name>"),
        ("al2023@latest", "al2023@${ALIAS_VERSION}"),
        ("apiVersion: apps/v1", "apiVersion: {{ template \"api\" . }}"),
    ]);
    for text in
        [names, selecting("team: $TEAM", "team: \"${TEAM}\""), selecting("{{a}}/b: c", "{{ a }}/b: c")]
    {
        let plan = plan(&text, REGION, Effort::None);
        assert_eq!((codes(&plan), plan.summary.scheduled), (vec![], 6), "{text}");
        assert_eq!(plan.findings.iter().filter(|it| it.code == "placeholders").count(), 1);
    }
}

#[test]
fn no_single_placeholder_refuses_an_object_or_strands_a_pod_for_certain() {
    for name in ["dedicated-pool.yaml", "kubelet-settings.yaml", "stateful-volumes.yaml", "provisioner.yaml"]
    {
        let lines: Vec<&str> = CONFIGURATIONS[name].lines().collect();
        for (at, line) in lines.iter().enumerate() {
            let Some((key, _)) =
                line.split_once(": ").filter(|it| !it.0.contains(['#', '{']) && it.0 != "kind")
            else {
                continue;
            };
            let text = [&lines[..at], &[&format!("{key}: ${{X}}")], &lines[at + 1..]].concat().join("\n");
            let plan = plan(&text, REGION, Effort::None);
            for error in plan.findings.iter().filter(|it| it.severity == Severity::Error) {
                assert!(
                    error.message.ends_with("once the template is rendered."),
                    "{name}, {line}: {}",
                    error.message
                );
            }
        }
    }
}

#[test]
fn a_value_fills_its_placeholder_and_an_unused_one_is_named() {
    let text = selecting("team: shop", "team: ${TEAM}");
    assert!(codes(&plan(&text, REGION, Effort::None)).contains(&"placeholder-decides"));
    let mut options = Options::default();
    options.set =
        [("TEAM", "shop"), ("TAEM", "shop")].map(|(name, value)| (name.into(), value.into())).into();
    let input = Input::read_with(&[Source::new("input.yaml", text)], "default", &options);
    let plan = Simulation::run(input, catalog(REGION), &options).unwrap().plan();
    assert_eq!((codes(&plan), plan.summary.scheduled), (vec![], 6));
    let note = plan.findings.iter().find(|it| it.code == "unused-value").unwrap();
    assert!(note.message.contains("for TAEM, but"), "{}", note.message);
}

#[test]
fn a_fix_keeps_the_template() {
    let template = |key| {
        changed(&[(
            "      containers:",
            &format!(
                "{{{{- if .a }}}}\n      {key}: [{{key: {{{{ .b }}}}}}]\n{{{{- end }}}}\n      containers:"
            ),
        )])
    };
    assert!(
        fix(&template("toleratons")).texts[0]
            .contains("{{- if .a }}\n      tolerations: [{key: {{ .b }}}]\n{{- end }}\n")
    );
}

#[test]
fn scripts_and_annotations_hold_no_placeholders() {
    let text = changed(&[
        ("  role:", "  userData: |\n    cat <<EOF\n    ${A} {{ b }}\n    EOF\n  role:"),
        ("  name: checkout\n", "  name: checkout\n  annotations: {a: \"{{ $labels.b }}\"}\n"),
    ]);
    assert!(Input::read(&[Source::new("input.yaml", text)]).findings().is_empty());
}

#[test]
fn a_fix_adds_nothing_under_a_condition_that_it_does_not_need() {
    let pool = changed(&[(
        "      requirements:",
        "      taints: [{key: own, effect: NoSchedule}]\n      requirements:",
    )]);
    let text = format!(
        "{}\n      {{{{- if .a }}}}\n      hostNetwork: false\n      {{{{- end }}}}\n",
        pool.trim_end()
    );
    let fixed = fix(&text).texts.remove(0);
    assert!(fixed.contains("false\n      {{- end }}\n      tolerations:"), "{fixed}");
}

#[test]
fn an_exported_template_can_still_be_filled() {
    let text = changed(&[
        ("replicas: 6", "replicas: {{ .Values.n }}"),
        ("[\"4\"]", "[\"${n}\"]"),
        ("[c, m, r]", "${LIST}"),
    ]);
    let export = dryfit_engine::export(&[Source::new("input.yaml", text)], &Options::default(), &|_| {}).text;
    let mut options = Options::default();
    options.set = [("n", "5"), ("LIST", "[m]")].map(|(name, value)| (name.into(), value.into())).into();
    let input = Input::read_with(&[Source::new("export.yaml", export)], "default", &options);
    let plan = Simulation::run(input, catalog(REGION), &options).unwrap().plan();
    assert_eq!((codes(&plan), plan.summary.scheduled), (vec![], 5));
}
