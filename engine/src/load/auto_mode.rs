//! Pools of EKS Auto Mode.

use alloc::format;
use alloc::vec::Vec;

use crate::base::finding::Finding;
use crate::base::symbol::{Sym, Symbols};
use crate::base::{names, text};
use crate::manifest::model::NodePool;

/// Gives them the label that all their nodes have, and says what is assumed of them.
pub fn adapt(pools: &mut [NodePool], symbols: &mut Symbols, findings: &mut Vec<Finding>) {
    let Some(origin) = pools.iter().find_map(|pool| pool.auto_mode) else { return };
    let [key, value] = ["eks.amazonaws.com/compute-type", "auto"].map(|it| symbols.intern(it));
    for pool in pools.iter_mut().filter(|pool| pool.auto_mode.is_some()) {
        pool.labels.set(key, value);
        for expression in &mut pool.requirements {
            expression.key.value = well_known(expression.key.value, symbols);
        }
    }
    let list = text::and(symbols.sorted(pools.iter().filter_map(|it| it.auto_mode.map(|_| it.meta.name))));
    let message = format!(
        "EKS Auto Mode ({list}) is planned as Karpenter with Bottlerocket's reservations, since AWS publishes \
         neither its version nor its own. From AWS's user guide: only the listed instance families, with 2 or \
         more vCPUs and no nano, micro or small; at most 110 pods a node; and 80Gi of ephemeral storage unless \
         the NodeClass or a larger local NVMe disk says otherwise."
    );
    findings.push(Finding::note("assumed-auto-mode", message).at(origin));
    if !symbols.is_auto_mode() {
        let message = format!(
            "The input has pools of EKS Auto Mode ({list}) beside Karpenter's own. Two controllers would each \
             launch nodes for a pod that suits both. dryfit plans them as one, and gives every new node \
             karpenter.k8s.aws/ labels in place of eks.amazonaws.com/instance-… ones. Plan each set of pools alone."
        );
        findings.push(Finding::warning("auto-mode-not-modelled", message).at(origin));
    }
}

/// Beside Karpenter's own pools the well-known keys have Karpenter's names, and Auto Mode's become those.
fn well_known(key: Sym, symbols: &Symbols) -> Sym {
    let name = symbols[key].strip_prefix(names::AUTO_MODE_PREFIX);
    let same = |it: &Sym| name.is_some() && symbols[*it].strip_prefix(names::PROVIDER_PREFIX) == name;
    names::well_known().find(same).unwrap_or(key)
}
