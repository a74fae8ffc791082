//! The least that any plan could pay for the pods that this one puts on new nodes.
//!
//! It keeps only what is sure to bind: requests, DaemonSets, taints, required labels, anti-affinity on
//! the hostname, pool weights and the cap on size. Leaving a constraint out can only lower it.

use alloc::vec::Vec;

use super::market::{Market, Rules, Wish};
use super::search::{Parts, Search, Tie};
use super::units::{Order, Unit};
use crate::base::order::Order as _;
use crate::base::symbol::Sym;
use crate::base::{Map, Set, names};
use crate::catalog::Price;
use crate::cluster::class::Role;
use crate::cluster::daemons::{DaemonGroup, alternatives};
use crate::cluster::pool::Pool;
use crate::cluster::{ClassId, Cluster};
use crate::options::Cheapest;
use crate::scheduling::constraint::Constraint;
use crate::scheduling::matching::{Tolerance, port_clash};
use crate::scheduling::requirements::Requirements;
use crate::scheduling::resources::Resources;
use crate::supply::offerings::is_offering_key;

/// For a cluster at rest, with the steps that it took. Static pools and reservations are taken as they are.
/// `crowded` has, by DaemonSet, the nodes that lack its pod.
pub fn lower_bound(cluster: &Cluster, crowded: &Map<usize, Vec<Sym>>, mut options: Cheapest) -> (Price, u64) {
    let (pools, symbols) = (&cluster.pools, &cluster.symbols);
    let (mut fixed, mut pods) = (0, Vec::<(ClassId, u32)>::new());
    for (id, node) in cluster.nodes() {
        let Some((launch, pool)) = node.launch.as_ref().zip(node.pool) else { continue };
        if launch.reservation.is_some() || !pools[pool].provisions() {
            fixed += launch.price.0;
            continue;
        }
        options.max_node_cpu = options.max_node_cpu.map(|cap| cap.max(node.vcpus(symbols)));
        let classes = cluster.usage(id).pods.iter().map(|&pod| cluster.pod(pod).class);
        pods.extend(
            classes
                .filter(|&it| cluster.class(it).role == Role::Regular)
                .map(|it| (it, pools[pool].weight())),
        );
    }
    pods.order();

    let mut order = Order::empty(cluster);
    for alike in pods.chunk_by(|a, b| a.0 == b.0) {
        let ((id, lightest), class) = (alike[0], cluster.class(alike[0].0));
        let labels = Requirements::from_labels(&class.spec.node_selector, symbols);
        let mut wish = Wish { labels, ..Wish::default() };
        for terms in class.volumes.iter().map(|it| &it.terms).chain([&class.spec.required_terms]) {
            if let [only] = &terms[..] {
                wish.labels = wish.labels.with(&only.expressions, symbols);
            }
        }
        let takes = |pool: &Pool| {
            pool.provisions()
                && pool.weight() >= lightest
                && Tolerance::lenient(&class.spec).bears_all(&pool.spec.taints, symbols)
        };
        wish.pools = (0..pools.len()).filter(|&at| takes(&pools[at])).collect();
        let mut unit = Unit { requests: class.requests.clone(), wish: order.wish(wish), ..Unit::default() };
        for (term, &selector) in class.spec.anti_affinity.iter().zip(&class.anti_affinity) {
            let counter = selector.index();
            let is_apart = term.weight.is_none() && term.topology_key.value == names::HOSTNAME;
            if is_apart && cluster.selectors.selects(selector, id) && unit.ties.is_empty() {
                unit.tie(Tie { counter, cap: 1, adds: 1, owns: true });
                order.counters = order.counters.max(counter + 1);
            }
        }
        order.units.extend(alike.iter().map(|_| unit.clone()));
    }
    order.list_resources();

    let mut items = order.items().kinds;
    let new: Set<Sym> = cluster.nodes().filter(|it| it.1.launch.is_some()).map(|it| it.1.name).collect();
    let absent: Vec<usize> =
        crowded.iter().filter(|it| it.1.iter().any(|node| new.contains(node))).map(|it| *it.0).collect();
    let rules = Rules { options, remaining: None, absent: &absent };
    let market = Market::new(cluster, &order.wishes, &order.resources, &items, rules);
    let search = Search::new(&market.bins, order.resources.len(), order.counters);
    let mut homeless = market.homeless(&search, &items).into_iter();
    items.retain(|_| homeless.next() == Some(false));
    if items.is_empty() {
        return (Price(fixed), 0);
    }
    // A free type is priced at one millionth.
    let excess = if market.bins[0].price == 1.0 { pods.len() as f64 } else { 0.0 };
    let (bound, steps) = Parts::lower_bound(&search, &items, options.budget() / 4);
    // Prices are whole, so the bound may be rounded up.
    (Price(fixed + (bound - excess + 0.999) as u64), market.steps + steps)
}

/// What a group's DaemonSets take of a node: the most they might, or for a bound only what they surely do.
pub(super) fn overhead(cluster: &Cluster, pool: &Pool, group: &DaemonGroup, rules: Rules) -> Resources {
    let (all, symbols, mut sum) = (cluster.types_of(pool), &cluster.symbols, Resources::default());
    let is_settled = |(key, wanted): (Sym, &Constraint)| match pool.requirements.get(key) {
        _ if all.defines(key) && !is_offering_key(key) && key != names::TENANCY => true,
        Some(own) => key != names::HOSTNAME && own.is_within(wanted, symbols),
        None => !names::is_well_known(key) && wanted.is_negative() && wanted.is_open(),
    };
    let ports = |at: usize| {
        let class = cluster.class(cluster.daemons[at].class);
        [&class.ports[..], &class.sidecar_ports[..]].concat()
    };
    let has_rival =
        |at| group.daemons.iter().any(|&it| it != at && port_clash(&ports(at), &ports(it)).is_some());
    for &at in &group.daemons {
        let daemon = &cluster.daemons[at];
        let (class, mut requests) = (cluster.class(daemon.class), daemon.requests.clone());
        let spec = &class.spec;
        if rules.remaining.is_some() {
            requests.raise_to(&class.requests);
            sum.add(&requests);
        } else if alternatives(spec, symbols).iter().all(|labels| labels.iter().all(is_settled))
            && spec.required_terms.iter().all(|term| term.fields.is_empty())
            && spec.affinity.len() + spec.anti_affinity.len() + spec.spreads.len() == 0
            && class.ignored.is_none()
            && !rules.absent.contains(&at)
            && !has_rival(at)
        {
            sum.add(&class.requests);
        }
    }
    sum
}
