//! Outages that the options ask about, applied to the manifests before they are loaded.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::base::finding::{Finding, Severity};
use crate::base::origin::Origin;
use crate::base::symbol::Sym;
use crate::base::{Set, names, text};
use crate::manifest::model::{Effect, Labels, Manifests, Meta, Outage, Pod, Taint};
use crate::options::Options;
use crate::scheduling::matching::{selects, tolerates};

/// What an outage does to the nodes and pods of the input.
#[derive(Default)]
struct Toll {
    nodes: usize,
    replaced: usize,
    stateful: bool,
    /// Pods that no controller replaces.
    lost: Vec<Sym>,
}

/// Returns a finding for each outage, which says what it is taken to mean.
pub fn apply(manifests: &mut Manifests, options: &Options) -> Vec<Finding> {
    let zones = options.zones_down.iter().map(|zone| manifests.symbols.intern(zone)).collect();
    manifests.scenario.outage = Outage { zones, spot: options.no_spot };
    let mut findings = Vec::new();
    for (at, zone) in options.zones_down.iter().enumerate() {
        if !options.zones_down[..at].contains(zone) {
            findings.push(take_down(manifests, zone));
        }
    }
    if options.no_spot {
        findings.push(reclaim_spot(manifests));
    }
    findings
}

/// How the finding about this zone begins.
pub fn opening(zone: &str) -> String {
    format!("{zone} is taken to be down")
}

/// The Node objects stay, so that the zone still counts toward spreads and limits.
fn take_down(manifests: &mut Manifests, name: &str) -> Finding {
    let zone = manifests.symbols.intern(name);
    let key = manifests.symbols.intern("node.kubernetes.io/unreachable");
    let taints = [Effect::NoSchedule, Effect::NoExecute].map(|effect| Taint {
        key,
        value: names::EMPTY,
        effect,
        origin: Origin::NONE,
    });
    let is_there = |labels: &Labels| labels.get(names::ZONE).or(labels.get(names::BETA_ZONE)) == Some(zone);
    let cut_off = |meta: &mut Meta, own: &mut Vec<Taint>| {
        own.retain(|taint| taint.key != key);
        own.extend(taints);
        // Or else the plan would wait for a starting node, and clear its taints.
        meta.labels.set(names::INITIALIZED, names::TRUE);
    };

    let mut nodes = Set::default();
    for node in manifests.nodes.iter_mut().filter(|node| is_there(&node.meta.labels)) {
        cut_off(&mut node.meta, &mut node.taints);
        nodes.insert(node.meta.name);
    }
    // An instance that has not joined the cluster never will.
    manifests.node_claims.retain(|claim| claim.node_name != names::EMPTY || !is_there(&claim.meta.labels));
    for claim in manifests.node_claims.iter_mut().filter(|claim| is_there(&claim.meta.labels)) {
        cut_off(&mut claim.meta, &mut claim.taints);
        nodes.insert(claim.node_name);
    }
    let toll = evict(manifests, &nodes, &taints);
    let mut message =
        format!("{}: nothing can be launched there, but it still counts toward spreads.", opening(name));
    if toll.nodes > 0 {
        message += &format!(
            " The input has {} there: unreachable, and still counted toward limits.",
            text::count(toll.nodes, "node")
        );
    }
    let stateful = " A StatefulSet replaces a pod there only once it, or its Node, is deleted by force.";
    toll.finding("zone-down", message, stateful, manifests)
}

/// Karpenter drains a spot node on EC2's warning, so the nodes go as any that are being deleted.
fn reclaim_spot(manifests: &mut Manifests) -> Finding {
    let [eks_key, eks_spot] =
        ["eks.amazonaws.com/capacityType", "SPOT"].map(|it| manifests.symbols.intern(it));
    let is_spot = |labels: &Labels| {
        labels.get(names::CAPACITY_TYPE) == Some(names::SPOT) || labels.get(eks_key) == Some(eks_spot)
    };
    let own_name = manifests.nodes.iter_mut().map(|node| (node.meta.name, &mut node.meta));
    let by_claim = manifests.node_claims.iter_mut().map(|claim| (claim.node_name, &mut claim.meta));
    let mut nodes = Set::default();
    for (name, meta) in own_name.chain(by_claim).filter(|(_, meta)| is_spot(&meta.labels)) {
        meta.deleting = true;
        nodes.insert(name);
    }
    nodes.remove(&names::EMPTY);
    let toll = evict(manifests, &nodes, &[]);
    let mut message = String::from("EC2 is taken to have no spot capacity, so no spot node can be launched.");
    if toll.nodes > 0 {
        message += &format!(" It reclaims {} of the input.", text::count(toll.nodes, "spot node"));
    }
    toll.finding("no-spot", message, "", manifests)
}

/// Unbinds the pods that a controller would replace, and drops those that nothing would. A pod that
/// tolerates all of `taints` stays, if there are any.
fn evict(manifests: &mut Manifests, nodes: &Set<Sym>, taints: &[Taint]) -> Toll {
    let Manifests { pods, workloads, symbols, .. } = manifests;
    let mut toll = Toll { nodes: nodes.len(), ..Toll::default() };
    let is_adopted = |pod: &Pod| {
        let neighbours = workloads.iter().filter(|it| it.meta.namespace == pod.meta.namespace);
        neighbours
            .filter_map(|it| it.selector.as_ref())
            .any(|it| !it.expressions.is_empty() && selects(&it.expressions, &pod.meta.labels, symbols))
    };
    pods.retain_mut(|pod| {
        if pod.finished || pod.meta.deleting || pod.node.is_none_or(|node| !nodes.contains(&node.value)) {
            return true;
        }
        let owner = pod.meta.owner.map(|owner| &symbols[owner.kind]);
        let bears = |taint| tolerates(&pod.spec.tolerations, taint, symbols);
        if matches!(owner, Some("DaemonSet" | "Node")) || (!taints.is_empty() && taints.iter().all(bears)) {
            return true;
        }
        if owner.is_none() && !is_adopted(pod) {
            toll.lost.push(pod.meta.name);
            return false;
        }
        toll.replaced += 1;
        toll.stateful |= owner == Some("StatefulSet");
        pod.node = None;
        true
    });
    toll
}

impl Toll {
    fn finding(
        self,
        code: &'static str,
        mut message: String,
        stateful: &str,
        manifests: &Manifests,
    ) -> Finding {
        if self.replaced > 0 {
            message += &format!(" The plan replaces {}.", text::count(self.replaced, "evicted pod"));
        }
        if self.stateful {
            message += stateful;
        }
        if self.lost.is_empty() {
            return Finding::note(code, message);
        }
        let lost = text::and(manifests.symbols.sorted(self.lost));
        Finding::new(Severity::Warning, code, format!("{message} No controller replaces Pod {lost}."))
    }
}
