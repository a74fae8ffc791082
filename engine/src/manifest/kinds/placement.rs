//! A pod's affinities, spread constraints and tolerations.

use alloc::vec::Vec;

use super::common::EFFECTS;
use super::expression::{label_selector, node_term, node_terms};
use crate::base::remedy::{Intent, Literal, Remedy};
use crate::base::{Set, names};
use crate::manifest::field::{Field, Keys, MAX_COUNT, keys};
use crate::manifest::model::{AffinityTerm, PodSpec, Spread, Toleration, TolerationOperator};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
pub const RULES: Keys = &[REQUIRED, PREFERRED];
pub const TOLERATION: Keys = keys!(key operator value effect tolerationSeconds);
pub const AFFINITY: Keys = keys!(nodeAffinity podAffinity podAntiAffinity);
pub const TERM: Keys =
    keys!(topologyKey labelSelector namespaces namespaceSelector matchLabelKeys mismatchLabelKeys);
pub const SPREAD: Keys = keys!(
    maxSkew topologyKey whenUnsatisfiable labelSelector minDomains matchLabelKeys nodeAffinityPolicy nodeTaintsPolicy
);

pub fn read_affinity(field: Field, spec: &mut PodSpec) {
    field.with_keys(AFFINITY);
    let rules = |key| field.get(key).with_keys(RULES);
    let node = rules("nodeAffinity");
    spec.required_terms = node_terms(node.get(REQUIRED));
    spec.preferred_terms = node.get(PREFERRED).list(|item| {
        item.with_keys(keys!(weight preference));
        let (weight, term) = (weight(item), node_term(item.get("preference").required()));
        Some((weight?, term))
    });
    spec.affinity = pod_terms(rules("podAffinity"));
    spec.anti_affinity = pod_terms(rules("podAntiAffinity"));
}

fn weight(item: Field) -> Option<u32> {
    item.get("weight").required_like(|| Some(Literal::bare(100))).on_scale(1, 100)
}

fn pod_terms(rules: Field) -> Vec<AffinityTerm> {
    let mut terms = rules.get(REQUIRED).list(|term| pod_term(term, None));
    terms.extend(rules.get(PREFERRED).list(|item| {
        item.with_keys(keys!(weight podAffinityTerm));
        pod_term(item.get("podAffinityTerm").required(), weight(item))
    }));
    terms
}

fn pod_term(term: Field, weight: Option<u32>) -> Option<AffinityTerm> {
    term.with_keys(TERM);
    Some(AffinityTerm {
        weight,
        selector: label_selector(term.get("labelSelector")),
        namespaces: term.get("namespaces").words().map(|it| it.at(it.sym())).collect(),
        namespace_selector: label_selector(term.get("namespaceSelector")),
        match_label_keys: term.get("matchLabelKeys").syms(),
        mismatch_label_keys: term.get("mismatchLabelKeys").syms(),
        topology_key: term.get("topologyKey").unless_unknown().required_name()?,
        origin: term.origin(),
    })
}

pub fn spreads(field: Field) -> Vec<Spread> {
    let mut seen = Set::default();
    field.list(|item| {
        let spread = spread(item)?;
        if !seen.insert((spread.topology_key.value, spread.hard)) {
            item.fault("invalid-value", "repeats the topologyKey and whenUnsatisfiable of an earlier constraint, but each pair must be unique").mended_by([item.remove(Intent::Dropped)]);
        }
        Some(spread)
    })
}

fn spread(item: Field) -> Option<Spread> {
    item.with_keys(SPREAD);
    let positive = |field: Field| field.on_scale(1, MAX_COUNT).map(|count| field.at(count));
    let honors = |key| item.get(key).choice(&[("Honor", true), ("Ignore", false)]);
    let topology_key = item.get("topologyKey").unless_unknown().required_name();
    let max_skew = positive(item.get("maxSkew").required_like(|| Some(Literal::bare(1))));
    let hard = item
        .get("whenUnsatisfiable")
        .required_like(|| Some("DoNotSchedule".into()))
        .choice(&[("DoNotSchedule", true), ("ScheduleAnyway", false)]);
    let min_domains = positive(item.get("minDomains"));
    if min_domains.is_some() && hard == Some(false) {
        item.get("minDomains")
            .fault("invalid-value", "is set with ScheduleAnyway, but needs whenUnsatisfiable: DoNotSchedule")
            .mended_by([item.get("minDomains").remove(Intent::Dropped)]);
    }
    Some(Spread {
        min_domains,
        selector: label_selector(item.get("labelSelector")),
        match_label_keys: item.get("matchLabelKeys").syms(),
        honor_affinity: honors("nodeAffinityPolicy").unwrap_or(true),
        honor_taints: honors("nodeTaintsPolicy").unwrap_or(false),
        topology_key: topology_key?,
        max_skew: max_skew?,
        hard: hard?,
        origin: item.origin(),
    })
}

pub fn tolerations(field: Field) -> Vec<Toleration> {
    use TolerationOperator::{Equal, Exists, Gt, Lt};
    field.list(|item| {
        item.with_keys(TOLERATION).mapping()?;
        let (key, value) = (item.get("key").sym(), item.get("value").sym());
        let effect = item.get("effect").unless_blank().choice(EFFECTS);
        let written = item.get("operator").unless_blank();
        let operator = match written.present() {
            Some(written) => {
                written.choice(&[("Equal", Equal), ("Exists", Exists), ("Gt", Gt), ("Lt", Lt)])?
            }
            None => Equal,
        };
        if operator != Exists && !item.get("key").unless_blank().is_present() {
            let any =
                (value == names::EMPTY).then(|| Remedy { intent: Intent::Widened, ..written.set("Exists") });
            written.invalid("Exists when there is no key").mended_by(any);
        } else if operator == Exists && value != names::EMPTY {
            item.get("value")
                .invalid("empty for the operator Exists")
                .mended_by([written.set("Equal"), item.get("value").remove(Intent::Widened)]);
        } else if matches!(operator, Gt | Lt)
            && item.get("value").str().is_none_or(|text| text.parse::<i64>().is_err())
        {
            item.get("value").invalid("an integer for the operators Gt and Lt");
        }
        Some(Toleration { key, operator, value, effect, origin: item.origin() })
    })
}
