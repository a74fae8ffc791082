//! The domains of a spread: their counts, and why some count although nothing can be launched there.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Explainer;
use super::funnel::{self, Funnel, Question};
use super::reasons::Reasons;
use super::wording;
use crate::base::order::Order;
use crate::base::origin::Origin;
use crate::base::symbol::Sym;
use crate::base::{Map, names};
use crate::bind::spread_counts;
use crate::cluster::pool::Pool;
use crate::cluster::{ClassId, NodeId};
use crate::manifest::model::{Expression, Label, PodSpec};
use crate::scheduling::constraint::Constraint;
use crate::scheduling::matching::Tolerance;
use crate::scheduling::requirements::Undefined;
use crate::solve::form::Form;

pub struct Domain {
    pub name: Sym,
    pub count: u32,
    pub launchable: bool,
    /// Without one, it counts for Karpenter alone.
    pub has_node: bool,
    source: Source,
}

/// What first makes a domain count.
enum Source {
    Node(NodeId),
    Pool(usize),
}

impl Explainer<'_> {
    /// The domains of one of a class's spreads, by name.
    pub fn domains(&self, id: ClassId, at: usize) -> Vec<Domain> {
        self.domains_and_vacant_hosts(id, at).0
    }

    /// Hosts with no counted pod are only numbered, since they may be most of the cluster.
    pub fn domains_and_vacant_hosts(&self, id: ClassId, at: usize) -> (Vec<Domain>, usize) {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        let spec = &cluster.class(id).spec;
        let (spread, key) = (&spec.spreads[at], spec.spreads[at].topology_key.value);
        let with_nodes = spread_counts(cluster, id, at);
        let counted = with_nodes.iter().filter(|(_, (count, _))| key != names::HOSTNAME || *count > 0);
        let mut sources: Map<Sym, _> =
            counted.map(|(&name, &(count, node))| (name, (count, Source::Node(node)))).collect();
        let vacant = with_nodes.len() - sources.len();

        let forms = Form::last_resorts(&Form::all(cluster, id), symbols);
        let wanted = |domain| {
            forms.iter().any(|form| form.required[0].get(key).is_none_or(|it| it.allows(domain, symbols)))
        };
        for (position, pool) in cluster.pools.iter().enumerate().filter(|(_, pool)| pool.provisions()) {
            if key != names::HOSTNAME
                && (!spread.honor_taints || Tolerance::strict(spec).bears_all(&pool.spec.taints, symbols))
            {
                for domain in cluster.pool_domains(pool, key).into_iter().filter(|&domain| wanted(domain)) {
                    let (_, source) = sources.entry(domain).or_insert((0, Source::Pool(position)));
                    // A node of the plan has no line, and would not be there but for its pool.
                    if matches!(source, Source::Node(id) if cluster.node(*id).launch.is_some()) {
                        *source = Source::Pool(position);
                    }
                }
            }
        }
        let pools = || cluster.pools.iter().filter(|pool| pool.provisions());
        let domain = |(name, (count, source))| {
            // A host that exists needs no launch.
            let launchable = key == names::HOSTNAME
                || pools().any(|pool| forms.iter().any(|form| self.can_launch(form, pool, key, name)));
            Domain { name, count, launchable, has_node: with_nodes.contains_key(&name), source }
        };
        let mut domains: Vec<Domain> = sources.into_iter().map(domain).collect();
        domains.order_by_key(|domain| &symbols[domain.name]);
        (domains, vacant)
    }

    fn can_launch(&self, form: &Form, pool: &Pool, key: Sym, domain: Sym) -> bool {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        let mut wanted = form
            .volumes
            .iter()
            .fold(form.requirements.clone(), |all, (it, _)| all.joined(it, symbols).into_owned());
        let (key, domain) = (names::unalias(key), Constraint::exactly(domain));
        if !wanted.get(key).is_none_or(|own| own.agrees(&domain, symbols)) {
            return false;
        }
        wanted.add(key, &domain, symbols);
        if form.class.ignored.is_some()
            || !form.tolerance().bears_all(&pool.spec.taints, symbols)
            || !pool.requirements.admits_all(&wanted, Undefined::PassesIfWellKnown, symbols)
        {
            return false;
        }
        let (all, mut types) = (cluster.types_of(pool), pool.eligible.clone());
        pool.room.keep_fitting(&form.class.requests, &mut types);
        pool.room.keep_port_free(&form.class.ports, &mut types);
        all.narrow(
            &pool.requirements,
            &pool.requirements.joined(&wanted, symbols),
            cluster.taken(),
            &mut types,
            symbols,
        );
        !types.is_subset(&all.imageless)
    }

    /// Whether what makes the domain count has a taint that the pod does not tolerate.
    pub(super) fn is_behind_taint(&self, spec: &PodSpec, domain: &Domain) -> bool {
        let taints = match domain.source {
            Source::Node(id) => &self.cluster.node(id).taints,
            Source::Pool(position) => &self.cluster.pools[position].spec.taints,
        };
        !Tolerance::lenient(spec).bears_all(taints, &self.cluster.symbols)
    }

    /// The value in a pool's requirements that makes the domain count, if the pool has no subnet there.
    pub(super) fn listed_in_vain(&self, key: Sym, domain: &Domain) -> Option<Origin> {
        let Source::Pool(position) = domain.source else { return None };
        let types = self.cluster.types_of(&self.cluster.pools[position]);
        let origin = self.why_it_counts(key, domain).1;
        let offered = types.values_among(key, &self.cluster.supply.all()).any(|it| it == domain.name);
        (!offered && self.written.path(origin).ends_with(']')).then_some(origin)
    }

    /// To follow `it counts because`, with its line.
    pub fn why_it_counts(&self, key: Sym, domain: &Domain) -> (String, Origin) {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        match domain.source {
            Source::Node(id) => {
                let node = cluster.node(id);
                let tainted =
                    node.taints.first().map(|taint| format!(" (tainted {})", wording::taint(taint, symbols)));
                let origin = node.labels.find(key).map_or(Origin::NONE, |label| label.origin).or(node.origin);
                (format!("it holds node {}{}", &symbols[node.name], tainted.unwrap_or_default()), origin)
            }
            Source::Pool(position) => {
                let pool = &cluster.pools[position];
                let on_key = pool.spec.requirements.iter().filter(|it| names::unalias(it.key.value) == key);
                let listed = on_key
                    .flat_map(|it| &it.values)
                    .find(|value| value.value == domain.name)
                    .map(|value| value.origin);
                let name = wording::pool(pool, symbols);
                match listed.or(pool.spec.labels.find(key).map(|label| label.origin)) {
                    Some(origin) => (format!("{name} names it"), origin),
                    None if key == names::ZONE && cluster.types_of(pool).resolved.subnets_assumed => (
                        format!("{name} allows it and is assumed to have a subnet there"),
                        pool.spec.meta.origin,
                    ),
                    None => (
                        format!("{name} does not rule it out by {}", wording::short_key(key, symbols)),
                        pool.spec.meta.origin,
                    ),
                }
            }
        }
    }

    /// A sentence on why the pool that comes closest cannot launch a node for the class in the domain.
    pub fn why_not_launchable(&self, id: ClassId, key: Sym, domain: Sym) -> Option<String> {
        let cluster = self.cluster;
        let forms = Form::last_resorts(&Form::all(cluster, id), &cluster.symbols);
        let asked = Expression::from_label(&Label { key, value: domain, origin: Origin::NONE });
        let questions = (0..cluster.pools.len()).flat_map(|pool| forms.iter().map(move |form| (pool, form)));
        let mut funnels = questions
            .map(|(pool, form)| {
                Funnel::new(
                    cluster,
                    Question { form: Some(form), domain: Some(&asked), ..Question::about(pool) },
                )
            })
            .peekable();
        funnels.peek()?;
        let closest = funnel::furthest(funnels);
        let cause = Reasons::new(cluster, &closest).cause()?;
        let (pool, domain) =
            (wording::pool(&cluster.pools[closest.pool], &cluster.symbols), &cluster.symbols[domain]);
        let lead = match cluster.pools.len() {
            1 => format!("Nothing can be launched in {domain} from {pool}"),
            _ => format!("No pool has a node for the pod in {domain}, and {pool} comes closest"),
        };
        Some(format!("{lead}: {}", cause.text))
    }
}
