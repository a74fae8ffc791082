//! Drift and expiry: whether a node is no longer what its pool asks for, or has had its time.

use super::facts::{Facts, Record};
use crate::base::names;
use crate::base::origin::{At, Origin};
use crate::base::symbol::{Sym, Symbols};
use crate::base::time::Time;
use crate::cluster::Cluster;
use crate::cluster::node::Node;
use crate::manifest::model::{Expression, Labels, Lifetime, NodeClaim, NodePool};
use crate::scheduling::constraint::Constraint;

#[derive(Clone, Copy)]
pub enum Drift {
    /// This field of the pool's template is not the claim's.
    Template(&'static str, Origin),
    /// The pool's requirement on this key rules out the node's value, if it has one.
    Requirement(At<Sym>, Option<Sym>),
    /// The reason of the claim's condition.
    Condition(At<Sym>),
}

/// The labels that drift is judged by, and whether they are complete.
pub fn labels<'a>(facts: &Facts, claim: Option<&'a NodeClaim>, node: &'a Node) -> (&'a Labels, bool) {
    // A claim that Karpenter has stamped is as it wrote it. Any other may have been cut down.
    let whole = claim.filter(|it| facts.whole || it.stamp.is_some());
    (whole.map_or(&node.labels, |it| &it.meta.labels), whole.is_some())
}

/// The first of its pool's requirements that a running node breaks.
pub fn broken_requirement(cluster: &Cluster, facts: &Facts, node: &Node) -> Option<Drift> {
    let (labels, complete) = labels(facts, facts.record(node.name)?.claim.as_ref(), node);
    drift(&cluster.pools[node.pool?].spec, None, labels, complete, &cluster.symbols)
}

/// What a claim and its pool show by themselves. `labels` are those of the claim, or else of its Node.
/// Unless they are `complete`, one that is missing proves nothing.
pub fn drift(
    pool: &NodePool,
    claim: Option<&NodeClaim>,
    labels: &Labels,
    complete: bool,
    symbols: &Symbols,
) -> Option<Drift> {
    let value = |item: &Expression| labels.get(names::unalias(item.key.value));
    let broken = pool.requirements.iter().find(|item| {
        let (value, constraint) = (value(item), Constraint::from_expression(item, symbols));
        (complete || value.is_some()) && !constraint.accepts(value.as_slice(), symbols)
    });
    let requirement =
        broken.map(|item| Drift::Requirement(At::new(item.key.value, item.origin), value(item)));
    claim.and_then(|claim| template(pool, claim)).or(requirement)
}

/// Karpenter compares hashes. A pool that was edited since has a stale one or none, so the fields that
/// a claim copies are compared too.
fn template(pool: &NodePool, claim: &NodeClaim) -> Option<Drift> {
    let (hash, version) = claim.stamp?;
    let label = pool.labels.iter().find(|it| claim.meta.labels.get(it.key) != Some(it.value));
    let differ =
        |wanted: &[_], own: &[_]| wanted.len() != own.len() || wanted.iter().any(|it| !own.contains(it));
    let (lifetime, class) = (claim.lifetime.unwrap_or(pool.lifetime), pool.node_class.unwrap_or_default());
    let fields = [
        ("labels", label.is_some(), label.map(|it| it.origin)),
        ("taints", differ(&pool.taints, &claim.taints), pool.taints.first().map(|it| it.origin)),
        (
            "startupTaints",
            differ(&pool.startup_taints, &claim.startup_taints),
            pool.startup_taints.first().map(|it| it.origin),
        ),
        ("nodeClassRef", class.value != claim.node_class, Some(class.origin)),
        (
            "expireAfter",
            lifetime.expire_after != pool.lifetime.expire_after,
            Some(pool.lifetime.expire_after.origin),
        ),
        ("terminationGracePeriod", lifetime.grace != pool.lifetime.grace, Some(pool.lifetime.grace.origin)),
        ("hash", pool.stamp.is_some_and(|it| it.1 == version && it.0 != hash), Some(hash.origin)),
    ];
    let &(field, _, origin) = fields.iter().find(|it| it.1)?;
    Some(Drift::Template(field, origin.unwrap_or_default().or(pool.meta.origin)))
}

impl Record {
    /// Its claim's, or else its pool's.
    pub fn lifetime(&self, pool: &NodePool) -> Lifetime {
        self.claim.as_ref().and_then(|it| it.lifetime).unwrap_or(pool.lifetime)
    }

    pub fn expiry(&self, pool: &NodePool) -> Option<At<Time>> {
        let after = self.lifetime(pool).expire_after;
        Some(At::new(self.created?.plus(after.value?), after.origin))
    }
}
