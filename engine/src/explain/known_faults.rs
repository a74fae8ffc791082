//! Faults of particular Karpenter releases that this input would meet. The `known-fault` reference
//! says how a row is established.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};

use super::{Explainer, wording};
use crate::base::finding::Finding;
use crate::base::origin::Origin;
use crate::base::symbol::Sym;
use crate::base::version::Version;
use crate::base::{Set, names, text};
use crate::cluster::Cluster;
use crate::cluster::class::{PodClass, Role};
use crate::cluster::daemons::{Daemon, alternatives};
use crate::cluster::node::Node;
use crate::cluster::pool::Pool;
use crate::manifest::model::{AmiFamily, ApiVersion, Operator, PodSpec};
use crate::scheduling::requirements::Undefined;
use crate::settings::Settings;

struct Fault {
    /// Of the AWS provider. Each range ends at the release that mends it.
    releases: &'static [Range<Version>],
    met: fn(&Explainer) -> Option<Meeting>,
    /// `{}` stands for the meeting's subject.
    sentence: &'static str,
    /// Under `https://github.com/`.
    link: &'static str,
}

/// What in the input meets a fault, and at which line.
type Meeting = (String, Origin);

const fn v(major: u32, minor: u32, patch: u32) -> Version {
    Version::new(major, minor, patch)
}

/// Ends the range of a fault that the modelled release still has.
const UNMENDED: Version = Version { patch: Version::MODELLED.patch + 1, ..Version::MODELLED };

const FAULTS: [Fault; 10] = [
    Fault {
        releases: &[v(0, 27, 0)..v(1, 1, 0)],
        met: |it| {
            let lacking = |family: &str| CHINA_LATE.contains(&family) || CHINA_NEWEST.contains(&family);
            unpriced(it, "cn-north-1", lacking, spot_may_be_unpriced(it))
                .find(|(families, _)| families.iter().any(|family| CHINA_LATE.contains(family)))
                .map(listed)
        },
        sentence: "its built-in prices for cn-north-1 lack {}, and it launches no type without a price. That \
                   matters if it cannot reach AWS's pricing API, as in a private VPC",
        link: "aws/karpenter-provider-aws/issues/7322",
    },
    Fault {
        releases: &[v(0, 27, 0)..UNMENDED],
        met: |it| unpriced(it, "cn-north-1", is_newest, spot_may_be_unpriced(it)).next().map(listed),
        sentence: "its built-in prices for cn-north-1 are older than {}, and it launches no type without a price. \
                   That matters if it cannot reach AWS's pricing API, as in a private VPC",
        link: "aws/karpenter-provider-aws/issues/7322",
    },
    Fault {
        releases: &[v(0, 27, 0)..v(0, 36, 0)],
        met: |it| unpriced(it, "cn-northwest-1", is_newest, false).next().map(listed),
        sentence: "it looks up the on-demand prices of cn-northwest-1 in the wrong currency, and its built-in prices \
                   lack {}, so it does not launch them",
        link: "aws/karpenter-provider-aws/issues/5695",
    },
    Fault {
        releases: &[
            v(0, 32, 0)..v(0, 33, 6),
            v(0, 34, 0)..v(0, 34, 7),
            v(0, 35, 0)..v(0, 35, 6),
            v(0, 36, 0)..v(0, 36, 3),
            v(0, 37, 0)..v(0, 37, 1),
        ],
        met: claim_over_thirty,
        sentence: "its CRD allows a NodeClaim only 30 requirement items, template labels included, and {}",
        link: "aws/karpenter-provider-aws/issues/6387",
    },
    Fault {
        releases: &[v(1, 0, 0)..v(1, 0, 3)],
        met: accelerated_al2023,
        sentence: "it swaps the NVIDIA and Neuron images of AL2023, so {} would boot without its drivers",
        link: "aws/karpenter-provider-aws/pull/6976",
    },
    Fault {
        releases: &[v(0, 27, 0)..v(1, 1, 1)],
        met: daemon_by_later_term,
        sentence: "it reads only the first node-affinity term of {}, so it leaves that no room on new nodes",
        link: "kubernetes-sigs/karpenter/pull/1727",
    },
    Fault {
        releases: &[v(0, 27, 0)..v(1, 14, 0)],
        met: daemon_after_registration,
        sentence: "it leaves no room on new nodes for {}, which selects a label that nodes get only once they have joined",
        link: "kubernetes-sigs/karpenter/pull/2161",
    },
    Fault {
        releases: &[v(1, 4, 0)..v(1, 13, 0)],
        met: port_on_several_nodes,
        sentence: "a pool's new NodeClaims share one record of host ports, so {} gets only one node from each pool in each pass",
        link: "kubernetes-sigs/karpenter/pull/3022",
    },
    Fault {
        releases: &[v(1, 7, 0)..v(1, 7, 1)],
        met: rule_without_selector,
        sentence: "it panics on a spread or an affinity term with no labelSelector, and {} has one",
        link: "kubernetes-sigs/karpenter/pull/2511",
    },
    Fault {
        releases: &[v(1, 8, 4)..v(1, 8, 5)],
        met: spread_in_an_empty_pool,
        sentence: "it finds no domain for the spread of {}, which selects a pool with no nodes by name, so its pods stay Pending",
        link: "kubernetes-sigs/karpenter/issues/2785",
    },
];

/// Families sold in cn-north-1 that the built-in prices gained in v1.1.0.
const CHINA_LATE: [&str; 7] = ["c6gn", "c7g", "g5", "i4i", "m7g", "r7g", "t1"];
/// Families that came to China after those prices were last generated.
const CHINA_NEWEST: [&str; 13] = [
    "c8g", "c8gd", "c8gn", "c8i", "c8i-flex", "i7ie", "m8g", "m8i", "m8i-flex", "r8g", "r8gd", "r8i",
    "r8i-flex",
];

pub fn findings(explainer: &Explainer) -> Vec<Finding> {
    let settings = &explainer.cluster.settings;
    let possible = possible_releases(settings);
    let found = FAULTS.iter().filter_map(|fault| {
        let releases =
            fault.releases.iter().rfind(|it| it.start <= *possible.end() && *possible.start() < it.end)?;
        let (subject, origin) = (fault.met)(explainer)?;
        let lead = match possible.start() == possible.end() {
            true => format!("Karpenter {} has a known fault", possible.start()),
            false => "Going by the input's API versions, your Karpenter may have a known fault".into(),
        };
        let mend = match releases.end {
            UNMENDED => "No release mends it yet".into(),
            release => format!("Upgrading to {release} mends it"),
        };
        let (sentence, link) = (fault.sentence.replace("{}", &subject), fault.link);
        let message = format!("{lead}: {sentence}. {mend}; see https://github.com/{link}");
        Some(Finding::warning("known-fault", message).at(origin.or(settings.version.origin)))
    });
    found.collect()
}

/// An old API version tells only which releases serve it.
fn possible_releases(settings: &Settings) -> RangeInclusive<Version> {
    let version = settings.version.value;
    if !settings.version_inferred || version == Version::MODELLED {
        return version..=version;
    }
    let first = if settings.since(0, 33) { v(0, 32, 0) } else { v(0, 0, 0) };
    first..=Version { patch: u32::MAX, ..version }
}

/// Each pod on a node that the plan launched, with that node and its pool's position.
fn launched_pods(cluster: &Cluster, role: Role) -> impl Iterator<Item = (&PodClass, &Node, usize)> {
    cluster.pods().filter_map(move |(_, pod)| {
        let (class, node) = (cluster.class(pod.class), cluster.node(pod.node?));
        (class.role == role && node.launch.is_some()).then_some((class, node, node.pool?))
    })
}

fn title(explainer: &Explainer, class: &PodClass) -> String {
    let workload = &explainer.workloads[class.workload.index()];
    format!("{} {}", workload.kind, workload.id)
}

/// The first line of a pod or its pool that names one of the keys.
fn line_on(keys: &[Sym], spec: &PodSpec, pool: &Pool) -> Origin {
    let selected = spec.node_selector.iter().map(|it| (it.key, it.origin));
    let expressions =
        spec.required_terms.iter().flat_map(|it| &it.expressions).chain(&pool.spec.requirements);
    let mut lines = selected.chain(expressions.map(|it| (it.key.value, it.origin)));
    lines.find(|(key, _)| keys.contains(key)).map_or(pool.spec.meta.origin, |(_, origin)| origin)
}

fn is_newest(family: &str) -> bool {
    CHINA_NEWEST.contains(&family)
}

/// From v0.36, spot prices come from EC2 even in an isolated VPC.
fn spot_may_be_unpriced(explainer: &Explainer) -> bool {
    *possible_releases(&explainer.cluster.settings).start() < v(0, 36, 0)
}

/// For each workload that its pool can serve only from families that lack a price: those families.
fn unpriced<'a>(
    explainer: &'a Explainer,
    region: &str,
    lacking: impl Fn(&str) -> bool + 'a,
    spot_too: bool,
) -> impl Iterator<Item = (Vec<&'a str>, Origin)> + 'a {
    let (cluster, symbols) = (explainer.cluster, &explainer.cluster.symbols);
    let applies = &*cluster.supply.catalog.region == region && !cluster.settings.corrected;
    let mut seen = Set::default();
    let pods = launched_pods(cluster, Role::Regular).take_while(move |_| applies);
    pods.filter_map(move |(class, node, position)| {
        let capacity_type = node.labels.get(names::CAPACITY_TYPE)?;
        let exposed = capacity_type == names::ON_DEMAND || (spot_too && capacity_type == names::SPOT);
        let family = &symbols[node.labels.get(names::INSTANCE_FAMILY)?];
        if !exposed || !lacking(family) || !seen.insert((class.workload, position)) {
            return None;
        }
        let (pool, types) = (&cluster.pools[position], explainer.funnel(class.workload, position).survivors);
        let families = symbols.sorted(cluster.types_of(pool).values_among(names::INSTANCE_FAMILY, &types));
        let keys =
            [names::INSTANCE_TYPE, names::INSTANCE_FAMILY, names::INSTANCE_GENERATION, names::GPU_NAME];
        let stranded = !families.is_empty() && families.iter().all(|family| lacking(family));
        stranded.then(|| (families, line_on(&keys, &class.spec, pool)))
    })
}

fn listed((families, origin): (Vec<&str>, Origin)) -> Meeting {
    (format!("the {} types", text::and(families)), origin)
}

/// `versions` speaks for a release that is only inferred.
fn claim_over_thirty(explainer: &Explainer) -> Option<Meeting> {
    let cluster = explainer.cluster;
    let mut pools = cluster.pools.iter().enumerate().filter(|_| !cluster.settings.version_inferred);
    pools.find_map(|(position, pool)| {
        let items = *explainer.outcome.most_items.get(&position)?;
        let origin = pool.spec.labels.iter().next().map_or(pool.spec.meta.origin, |label| label.origin);
        let subject = format!("those of {} have {items}", wording::pool(pool, &cluster.symbols));
        (pool.spec.api.value != ApiVersion::V1alpha5 && (31..=100).contains(&items))
            .then_some((subject, origin))
    })
}

fn accelerated_al2023(explainer: &Explainer) -> Option<Meeting> {
    let cluster = explainer.cluster;
    launched_pods(cluster, Role::Regular).find_map(|(pod, node, pool)| {
        let class = &cluster.types_of(&cluster.pools[pool]).resolved.class;
        let by_alias = class.ami_family.value == AmiFamily::Al2023 && class.custom_images.is_none();
        let devices = [names::NVIDIA_GPU, names::NEURON, names::NEURON_CORE];
        let name = &cluster.symbols[node.labels.get(names::INSTANCE_TYPE)?];
        (by_alias && devices.iter().any(|&device| pod.requests.get(device).0 > 0))
            .then(|| (format!("the {name} for {}", title(explainer, pod)), class.ami_family.origin))
    })
}

/// The first DaemonSet in which `line` finds fault, given a pool on whose new nodes it runs.
fn in_daemons(explainer: &Explainer, line: impl Fn(&Daemon, &Pool) -> Option<Origin>) -> Option<Meeting> {
    let cluster = explainer.cluster;
    let mut seen = Set::default();
    let pods = launched_pods(cluster, Role::Daemon);
    pods.filter(|(class, _, pool)| seen.insert((class.workload, *pool))).find_map(|(class, _, pool)| {
        let daemon = cluster.daemons.iter().find(|it| cluster.class(it.class).workload == class.workload)?;
        line(daemon, &cluster.pools[pool]).map(|origin| (title(explainer, class), origin))
    })
}

fn daemon_by_later_term(explainer: &Explainer) -> Option<Meeting> {
    let symbols = &explainer.cluster.symbols;
    in_daemons(explainer, |daemon, pool| {
        let second = daemon.spec.required_terms.get(1)?;
        let first = &alternatives(&daemon.spec, symbols)[0];
        (!pool.requirements.admits_all(first, Undefined::PassesIfWellKnown, symbols)).then_some(second.origin)
    })
}

fn daemon_after_registration(explainer: &Explainer) -> Option<Meeting> {
    let late = |key: Sym| key == names::REGISTERED || key == names::INITIALIZED;
    in_daemons(explainer, |daemon, _| {
        let selected = daemon.spec.node_selector.iter().find(|it| late(it.key)).map(|it| it.origin);
        let lines: Option<Vec<Origin>> = (daemon.spec.required_terms.iter())
            .map(|term| {
                let positive = |operator| matches!(operator, Operator::In | Operator::Exists);
                Some(term.expressions.iter().find(|it| late(it.key.value) && positive(it.operator))?.origin)
            })
            .collect();
        selected.or(lines.and_then(|lines| lines.first().copied()))
    })
}

/// Two pods of one workload with a host port need a node each.
fn port_on_several_nodes(explainer: &Explainer) -> Option<Meeting> {
    let mut seen = Set::default();
    launched_pods(explainer.cluster, Role::Regular).find_map(|(class, _, pool)| {
        let port = class.ports.first()?;
        (!seen.insert((class.workload, pool))).then(|| (title(explainer, class), port.origin))
    })
}

fn rule_without_selector(explainer: &Explainer) -> Option<Meeting> {
    launched_pods(explainer.cluster, Role::Regular).find_map(|(class, ..)| {
        let spreads = class.spec.spreads.iter().map(|it| (&it.selector, it.origin));
        let terms = class.spec.affinity.iter().chain(&class.spec.anti_affinity);
        let (_, origin) =
            spreads.chain(terms.map(|it| (&it.selector, it.origin))).find(|it| it.0.is_none())?;
        Some((title(explainer, class), origin))
    })
}

fn spread_in_an_empty_pool(explainer: &Explainer) -> Option<Meeting> {
    let cluster = explainer.cluster;
    let given = cluster.nodes().filter(|(_, node)| node.launch.is_none());
    let occupied: Set<usize> = given.filter_map(|(_, node)| node.pool).collect();
    launched_pods(cluster, Role::Regular).find_map(|(class, _, pool)| {
        let named = class.spec.node_selector.find(names::NODE_POOL)?;
        let mut spreads = class.spec.spreads.iter();
        let needs_domains =
            spreads.any(|it| it.hard && it.honor_affinity && it.topology_key.value != names::HOSTNAME);
        (needs_domains && !occupied.contains(&pool)).then(|| (title(explainer, class), named.origin))
    })
}
