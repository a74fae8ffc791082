//! Warnings for an older Karpenter, whose rules dryfit does not simulate.

use alloc::format;
use alloc::vec::Vec;

use super::Explainer;
use super::wording;
use crate::base::finding::{Finding, Severity};
use crate::base::names;
use crate::base::origin::{At, Origin};
use crate::base::symbol::{Sym, Symbols};
use crate::base::version::Version;
use crate::cluster::Cluster;
use crate::cluster::class::{PodClass, Role, Sight};
use crate::cluster::pool::Unready;
use crate::manifest::model::{ApiVersion, ContainerRole, Expression, Operator};
use crate::scheduling::validation::Invalid;

/// A rule that changed: its first minor release, what came before, and where the input rests on it.
type Change = ((u32, u32), &'static str, fn(&Cluster) -> Option<Origin>);

const CHANGES: [Change; 16] = [
    ((0, 34), "does not count sidecars toward a pod's requests", |cluster| {
        in_pods(cluster, |it| {
            Some(it.spec.containers.iter().find(|it| it.role == ContainerRole::Sidecar)?.origin)
        })
    }),
    ((0, 35), "has no minValues", |cluster| requirements(cluster).find_map(|it| Some(it.min_values?.origin))),
    ((1, 5), "also ignores a pod whose preferred node affinity names a hostname", |cluster| {
        in_pods(cluster, |class| {
            let mut preferred = class.spec.preferred_terms.iter().flat_map(|(_, term)| &term.expressions);
            Some(preferred.find(|it| it.key.value == names::HOSTNAME)?.origin)
        })
    }),
    ((1, 3), "ignores nodeTaintsPolicy, nodeAffinityPolicy and matchLabelKeys in a spread", |cluster| {
        in_pods(cluster, |class| {
            let mut spreads = class.spec.spreads.iter();
            Some(
                spreads
                    .find(|it| it.honor_taints || !it.honor_affinity || !it.match_label_keys.is_empty())?
                    .origin,
            )
        })
    }),
    ((1, 3), "does not count a domain toward a spread merely because a node is there", |cluster| {
        let foreign = cluster.nodes().any(|(_, node)| node.pool.is_none());
        in_pods(cluster, |class| {
            Some(
                class
                    .spec
                    .spreads
                    .iter()
                    .find(|it| foreign && it.topology_key.value != names::HOSTNAME)?
                    .origin,
            )
        })
    }),
    ((1, 4), "does not count DaemonSets' host ports on a new node", |cluster| {
        let taken = cluster.pools.iter().flat_map(|pool| &pool.room.groups).flat_map(|group| &group.ports);
        let taken: Vec<u16> = taken.map(|port| port.port).collect();
        let regular = cluster.classes().iter().filter(|class| class.role == Role::Regular);
        Some(regular.flat_map(|class| &class.ports).find(|port| taken.contains(&port.port))?.origin)
    }),
    (
        (1, 5),
        "takes a pool with an unknown capacity type to be ready, though it matches no type",
        |cluster| {
            cluster.pools.iter().flat_map(|pool| &pool.unready).find_map(|why| match why {
                Unready::Invalid(fault @ Invalid::UnknownValues { .. }) => Some(fault.origin()),
                _ => None,
            })
        },
    ),
    ((1, 8), "ignores pod-level resources", |cluster| {
        in_pods(cluster, |class| Some(class.spec.requests.first()?.origin))
    }),
    ((1, 7), "does not know instance-capability-flex", |cluster| {
        Some(requirements(cluster).find(|it| it.key.value == names::INSTANCE_FLEX)?.origin)
    }),
    ((1, 9), "lets a pod's volumes narrow the domains of its spreads", |cluster| {
        in_pods(cluster, |class| {
            Some(class.spec.spreads.first().filter(|_| !class.volumes.is_empty())?.origin)
        })
    }),
    ((1, 11), "does not hold a dynamic pool to limits.nodes", |cluster| {
        let mut limits =
            cluster.pools.iter().filter(|pool| pool.provisions()).flat_map(|pool| &pool.spec.limits);
        Some(limits.find(|limit| limit.resource == names::NODES)?.origin)
    }),
    ((1, 9), "has no Gte or Lte", |cluster| {
        Some(requirements(cluster).find(|it| matches!(it.operator, Operator::Gte | Operator::Lte))?.origin)
    }),
    ((1, 9), "refuses most custom keys under kubernetes.io and k8s.io", |cluster| {
        let labels = cluster
            .pools
            .iter()
            .flat_map(|pool| pool.spec.labels.iter())
            .map(|it| At::new(it.key, it.origin));
        let mut keys = labels.chain(requirements(cluster).map(|it| it.key));
        Some(keys.find(|key| was_restricted(names::unalias(key.value), &cluster.symbols))?.origin)
    }),
    ((1, 9), "also takes evictionSoft off allocatable", |cluster| {
        cluster
            .instance_types
            .iter()
            .find_map(|types| Some(types.resolved.kubelet.eviction_soft.first()?.1.origin))
    }),
    ((1, 13), "reads only the first of a volume's topology terms", |cluster| {
        in_pods(cluster, |class| {
            Some(
                class
                    .volumes
                    .iter()
                    .find_map(|it| it.terms.get(1).filter(|_| it.sight != Sight::Nothing))?
                    .origin,
            )
        })
    }),
    ((1, 14), "charges a DaemonSet to every type of a pool, even those it does not run on", |cluster| {
        cluster.pools.iter().find_map(|pool| {
            let groups = || pool.room.groups.iter().filter(|group| !group.types.is_disjoint(&pool.eligible));
            let partial = groups()
                .flat_map(|group| &group.daemons)
                .find(|at| groups().any(|it| !it.daemons.contains(at)))?;
            Some(cluster.daemons[*partial].origin)
        })
    }),
];

fn was_restricted(key: Sym, symbols: &Symbols) -> bool {
    let domain = symbols[key].split_once('/').map_or("", |(domain, _)| domain);
    let under = |parents: &[&str]| parents.iter().any(|parent| domain.ends_with(parent));
    !names::is_well_known(key)
        && under(&["kubernetes.io", "k8s.io"])
        && !under(&["node.kubernetes.io", "node-restriction.kubernetes.io", "kops.k8s.io"])
}

fn in_pods(cluster: &Cluster, find: impl Fn(&PodClass) -> Option<Origin>) -> Option<Origin> {
    cluster.classes().iter().find_map(find)
}

fn requirements(cluster: &Cluster) -> impl Iterator<Item = &Expression> {
    cluster.pools.iter().flat_map(|pool| &pool.spec.requirements)
}

pub fn findings(explainer: &Explainer) -> Vec<Finding> {
    let (cluster, settings) = (explainer.cluster, &explainer.cluster.settings);
    let (version, modelled) = (settings.version.value, Version::MODELLED);
    if (version.major, version.minor) == (modelled.major, modelled.minor) {
        return Vec::new();
    }
    let which = match settings.version_inferred {
        true if settings.version_logged => {
            format!("v{}.{} or older, as the wording of its log shows", version.major, version.minor)
        }
        true => format!("v{}.{} or older, as the input's API versions show", version.major, version.minor),
        false => format!("{version}"),
    };
    let message = format!(
        "Karpenter is {which}. That sets the keys on a NodeClaim and their cap; all other rules are those of {modelled}."
    );
    // Nothing is known of what a later release changes.
    let severity = if version > modelled { Severity::Warning } else { Severity::Note };
    let mut findings =
        alloc::vec![Finding::new(severity, "other-version", message).at(settings.version.origin)];
    for ((major, minor), before, rests_on) in CHANGES {
        if let Some(origin) = rests_on(cluster).filter(|_| !settings.since(major, minor)) {
            let message = format!(
                "Before v{major}.{minor}, Karpenter {before}. The plan follows {modelled}, so yours may differ."
            );
            findings.push(Finding::warning("rule-changed", message).at(origin));
        }
    }
    for (position, pool) in cluster.pools.iter().enumerate() {
        let items = explainer.outcome.most_items.get(&position).copied().unwrap_or(0);
        if settings.version_inferred
            && pool.spec.api.value == ApiVersion::V1beta1
            && (31..=100).contains(&items)
        {
            let message = format!(
                "The NodeClaims of {} have {items} requirement items, its template labels included. The early releases of v1beta1 (to v0.37.0) \
                 allow 30 and would launch nothing; say which you run.",
                wording::pool(pool, &cluster.symbols)
            );
            findings.push(Finding::warning("claim-over-cap", message).at(pool.spec.api.origin));
        }
    }
    findings
}
