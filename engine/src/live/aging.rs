//! Which NodeClaims have drifted from their pools, and which have expired.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Situation;
use crate::base::names;
use crate::base::time::Time;
use crate::disrupt::aging::{self, Drift};
use crate::disrupt::wording;

/// Names are NodeClaims'. Those that are deleted are left out.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Aging {
    pub drifted: Vec<Drifted>,
    pub expired: Vec<String>,
    pub next_expiry: Option<Time>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Drifted {
    pub claim: String,
    /// `NodePoolDrifted` or `RequirementsDrifted`.
    pub reason: &'static str,
    pub message: String,
}

impl Situation {
    /// Needs only pools and claims among the objects. A claim's own `Drifted` condition has no say.
    pub fn aging(&self, now: Time) -> Aging {
        let (manifests, mut all) = (self.read(false).0.manifests, Aging::default());
        let symbols = &manifests.symbols;
        for claim in manifests.node_claims.iter().filter(|it| !it.meta.deleting) {
            let (name, labels) = (&symbols[claim.meta.name], &claim.meta.labels);
            let pool = manifests.pools.iter().find(|it| Some(it.meta.name) == labels.get(names::NODE_POOL));
            if pool.is_some_and(|it| it.auto_mode.is_some()) {
                continue;
            }
            let after = claim.lifetime.and_then(|it| it.expire_after.value);
            match Time::parse(&symbols[claim.meta.created])
                .zip(after)
                .map(|(created, after)| created.plus(after))
            {
                Some(end) if end <= now => all.expired.push(name.into()),
                Some(end) => all.next_expiry = Some(all.next_expiry.map_or(end, |it| it.min(end))),
                None => {}
            }
            // Until it is launched, it lacks the labels of its type.
            let Some(pool) = pool.filter(|_| claim.provider_id != names::EMPTY) else { continue };
            all.drifted.extend(aging::drift(pool, Some(claim), labels, true, symbols).map(|drift| {
                let (why, _) =
                    wording::drift(drift, &format!("NodePool {}", &symbols[pool.meta.name]), symbols);
                let reason = if matches!(drift, Drift::Template(..)) {
                    "NodePoolDrifted"
                } else {
                    "RequirementsDrifted"
                };
                Drifted { claim: name.into(), reason, message: format!("It has drifted: {why}.") }
            }));
        }
        all
    }
}
