//! Short ways to write a running cluster, and to ask what consolidation makes of it.

use dryfit_engine::report::{Consolidation, KeptReason};
use dryfit_engine::{Options, Time};

use crate::support::*;

/// A Monday.
pub const NOW: &str = "2026-03-02T12:00:00Z";
pub const SIZES: &str = "m5.large, m5.xlarge, m5.2xlarge";
pub const PROTECTED: &str = "annotations: {karpenter.sh/do-not-disrupt: 'true'}";

pub fn now() -> Time {
    NOW.parse().unwrap()
}

/// NodePool general: on-demand m5 nodes of 2, 4 and 8 CPUs, at 0.096 for each 2.
pub fn general(disruption: &str) -> String {
    let after = if disruption.contains("consolidateAfter") { "" } else { "consolidateAfter: 0s," };
    let budgets = if disruption.contains("budgets") { "" } else { "budgets: [{nodes: 100%}]," };
    pool_with(
        "general",
        &[ON_DEMAND, &is_in(TYPE, SIZES)],
        "",
        &format!("disruption: {{{after} {budgets}\n  {disruption}}}"),
    )
}

/// A Node of that pool in zone a, and its NodeClaim, which is a day old. `status` is more of the claim's.
pub fn member_with(name: &str, instance_type: &str, status: &str) -> String {
    let labels = format!(
        "karpenter.sh/nodepool: general, karpenter.sh/capacity-type: on-demand, {TYPE}: {instance_type}, {ZONE}: us-east-2a, \
         karpenter.sh/initialized: 'true'"
    );
    format!(
        "apiVersion: v1\nkind: Node\nmetadata: {{name: {name}, labels: {{{labels}}}}}\nspec: {{providerID: i-{name}}}\n---\n\
         apiVersion: karpenter.sh/v1\nkind: NodeClaim\n\
         metadata: {{name: claim-{name}, creationTimestamp: '2026-03-01T12:00:00Z', labels: {{{labels}}}}}\n\
         spec: {{requirements: [], nodeClassRef: {{group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}}}}\n\
         status: {{providerID: i-{name}, nodeName: {name}, {status}}}\n"
    )
}

pub fn member(name: &str, instance_type: &str) -> String {
    member_with(name, instance_type, "")
}

pub fn drifted(name: &str, instance_type: &str, since: &str) -> String {
    let condition =
        format!("{{type: Drifted, status: 'True', reason: AMIDrift, lastTransitionTime: '{since}'}}");
    member_with(name, instance_type, &format!("conditions: [{condition}]"))
}

/// Pod `on-NODE`, labelled `app: web`.
pub fn resident(node: &str, cpu: &str, metadata: &str) -> String {
    bound_pod(
        &format!("on-{node}"),
        node,
        &format!("labels: {{app: web}}, {metadata}"),
        &format!("cpu: {cpu}"),
    )
}

pub fn with_spec(pod: &str, fields: &str) -> String {
    pod.replace("spec: {", &format!("spec: {{{fields}, "))
}

pub fn pod_budget(name: &str, rule: &str, status: &str) -> String {
    let body = format!("spec: {{selector: {{matchLabels: {{app: web}}}}, {rule}}}\nstatus: {{{status}}}");
    object("policy/v1", "PodDisruptionBudget", name, &body)
}

pub struct Preview {
    pub text: String,
    pub report: Consolidation,
}

pub fn preview(documents: &[&str]) -> Preview {
    preview_with(documents, NOW, |_| {})
}

pub fn preview_with(documents: &[&str], at: &str, configure: impl FnOnce(&mut Options)) -> Preview {
    let Run { text, mut simulation, plan } = run_with(documents, configure);
    let report = simulation.consolidate(at.parse().unwrap());
    assert_eq!(simulation.plan(), plan, "the simulation is left as it was");
    assert!(report.kept.iter().map(|it| &it.node).eq(report.after.iter().map(|it| &it.name)));
    assert!(report.kept.iter().all(|it| !it.reasons.is_empty()));
    Preview { text, report }
}

impl Preview {
    /// Each as `METHOD NODE… > TYPE…`.
    pub fn steps(&self) -> Vec<String> {
        let steps = self.report.actions.iter().map(|it| {
            let types = it.replacements.iter().map(|it| format!(" {}", it.instance_type.as_ref().unwrap()));
            let arrow = if it.replacements.is_empty() { "" } else { " >" };
            format!("{} {}{arrow}{}", it.method.as_str(), it.nodes.join(" "), types.collect::<String>())
        });
        steps.collect()
    }

    fn reasons(&self, node: &str) -> &[KeptReason] {
        let kept = self.report.kept.iter().find(|it| it.node == node);
        &kept.unwrap_or_else(|| panic!("{node} is not kept: {:?}", self.steps())).reasons
    }

    pub fn codes(&self, node: &str) -> Vec<&str> {
        self.reasons(node).iter().map(|it| it.code.as_str()).collect()
    }

    /// The node's first reason has this code and these words, and cites this text.
    #[track_caller]
    pub fn assert_kept(&self, node: &str, code: &str, words: &str, cited: &str) {
        let reason = &self.reasons(node)[0];
        let texts: Vec<&str> =
            reason.locations.iter().map(|it| &self.text[it.start as usize..it.end as usize]).collect();
        let holds = reason.code == code
            && reason.message.contains(words)
            && texts.iter().any(|it| it.contains(cited));
        assert!(holds, "{}: {} {texts:?}", reason.code, reason.message);
    }
}
