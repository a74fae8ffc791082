//! The pools that messages show and the input lacks.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Rebuilder, exists, pods};
use crate::base::names;
use crate::base::order::Order;
use crate::base::origin::At;
use crate::base::quantity::Quantity;
use crate::base::version::Version;
use crate::logs::message::{Cause, Entry, Requirement, Topology};
use crate::manifest::model::{Amount, ApiVersion, Meta, NodePool, Operator, Shut, Taint};

const MOST_POOLS: usize = 100;

impl Rebuilder<'_> {
    pub(super) fn pools(&mut self) {
        let symbols = &self.manifests.symbols;
        let refused = self.manifests.refused_pools(symbols);
        let given = self.manifests.pools.iter().map(|it| it.meta.name).chain(refused.map(|it| it.name));
        let given: Vec<&str> = given.map(|it| &symbols[it]).collect();

        // No release serves both, so such a message is from before an upgrade.
        let has_v1 = self.manifests.pools.iter().any(|it| it.api.value == ApiVersion::V1);
        let mut sightings: BTreeMap<String, Vec<(usize, Entry)>> = BTreeMap::new();
        let (mut nameless, mut wanted_keys): (Vec<&Entry>, Vec<String>) = Default::default();
        for at in self.current() {
            let entries = self.logs.seen[at].message.said.entries();
            wanted_keys.extend(
                pods::stated(entries)
                    .into_iter()
                    .filter(|it| it.operator != Operator::DoesNotExist)
                    .map(|it| it.key),
            );
            let shows_pool = |it: &&Entry| {
                pods::can_replay(it)
                    || (it.pool.is_some()
                        && (it.is_of_packing() || matches!(it.causes[..], [Cause::Topology(_)])))
            };
            for entry in entries.iter().filter(shows_pool).filter(|it| !(has_v1 && it.is_provisioner)) {
                let name = match &entry.pool {
                    Some(name) if given.contains(&name.as_str()) => continue,
                    Some(name) => name.clone(),
                    // It may be any of the input's.
                    None if !given.is_empty()
                        || nameless.len() == MOST_POOLS
                        || nameless.contains(&entry) =>
                    {
                        continue;
                    }
                    None => {
                        nameless.push(entry);
                        format!("unnamed-{}", nameless.len())
                    }
                };
                sightings.entry(name).or_default().push((at, entry.clone()));
            }
        }
        wanted_keys.order();
        wanted_keys.dedup();
        let has_own = !given.is_empty();
        for (name, sightings) in sightings.iter().take(MOST_POOLS) {
            self.pool(name, sightings, &wanted_keys, has_own);
        }
    }

    fn pool(&mut self, name: &str, sightings: &[(usize, Entry)], wanted_keys: &[String], has_own: bool) {
        let entries: Vec<&Entry> = sightings.iter().map(|(_, entry)| entry).collect();
        let (kind, api) = match self.logs.version {
            _ if entries[0].is_provisioner => ("Provisioner", ApiVersion::V1alpha5),
            Some(last) if last.value < Version::new(1, 0, 0) => ("NodePool", ApiVersion::V1beta1),
            _ => ("NodePool", ApiVersion::V1),
        };
        let origin = self.origin(&format!("{kind}/{name}"), sightings[0].0);
        let meta = Meta { name: self.manifests.symbols.intern(name), origin, ..Meta::default() };
        let mut pool = NodePool { meta, api: At::new(api, origin), ..NodePool::default() };

        let causes = || entries.iter().flat_map(|it| &it.causes);
        let mut requirements = requirements(&entries);
        // What a pod was not refused for, the pool is taken to have.
        let is_unknown = |key: &str| {
            causes().any(|it| matches!(it, Cause::UnknownKey { key: unknown, .. } if unknown == key))
        };
        let listed = entries.iter().filter_map(|it| it.types()).flat_map(|it| &it.requirements);
        let listed =
            listed.filter(|it| !it.is_added() && it.operator != Operator::DoesNotExist).map(|it| &it.key);
        for key in wanted_keys.iter().chain(listed).filter(|key| !is_unknown(key)) {
            let is_custom = !names::is_well_known(super::key(key, &mut self.manifests.symbols));
            if is_custom && !exists(key).is_added() && requirements.iter().all(|it| it.key != *key) {
                requirements.push(exists(key));
            }
        }
        pool.requirements = requirements.iter().flat_map(|it| self.expressions(it, origin)).collect();
        for cause in causes() {
            let Cause::Taint(logged) = cause else { continue };
            let [key, value] = [&logged.key, &logged.value].map(|it| self.manifests.symbols.intern(it));
            let is_new = |&effect: &_| pool.taints.iter().all(|it| (it.key, it.effect) != (key, effect));
            pool.taints.extend(logged.effect.filter(is_new).map(|effect| Taint {
                key,
                value,
                effect,
                origin,
            }));
        }

        pool.shut = match entries[0].causes[..] {
            [Cause::Limits { .. }] => Some(Shut::AtLimits),
            // It would take any pod that the input's own pools rightly refuse.
            _ if has_own && entries.iter().all(|it| it.types().is_none()) => Some(Shut::TypesUnknown),
            _ => None,
        };
        pool.limits.extend(pool.shut.map(|_| Amount {
            resource: names::CPU,
            quantity: Quantity::ZERO,
            origin,
        }));

        let lists = entries.iter().filter_map(|it| it.types()).flat_map(|it| &it.requirements);
        let named = lists.filter(|it| it.key.ends_with("nodeclass")).find_map(|it| it.values.first());
        let named = named.map(|it| self.manifests.symbols.intern(it));
        let classes = self
            .manifests
            .node_classes
            .iter()
            .filter(|it| !it.inline && it.api.value.is_alpha() == api.is_alpha());
        let classes: Vec<_> = classes.map(|it| it.meta.name).collect();
        // A class that the input lacks would make the pool unready, which the message disproves.
        let class = match named {
            Some(name) => Some(name).filter(|it| classes.is_empty() || classes.contains(it)),
            None => classes.first().copied(),
        };
        pool.node_class = class.map(|it| At::new(it, origin));
        self.manifests.pools.push(pool);
    }
}

/// A type error lists the pool's and the pod's together, so the pool gets what all such lists share.
fn requirements(entries: &[&Entry]) -> Vec<Requirement> {
    let mut all: Vec<Requirement> = Vec::new();
    for cause in entries.iter().flat_map(|it| &it.causes) {
        let allowed = match cause {
            Cause::Conflict { allowed: Some(it), .. } => it,
            Cause::Topology(Topology { node_domains: Some(it), .. }) if it.operator != Operator::Exists => it,
            _ => continue,
        };
        if !allowed.is_added() && all.iter().all(|it| it.key != allowed.key) {
            all.push(allowed.clone());
        }
    }
    let lists: Vec<_> = entries.iter().filter_map(|it| it.types()).collect();
    for candidate in lists.iter().max_by_key(|it| it.whole).iter().flat_map(|it| &it.requirements) {
        let is_shared = lists.iter().all(|it| !it.whole || it.requirements.contains(candidate));
        if is_shared && !candidate.is_added() && all.iter().all(|it| it.key != candidate.key) {
            all.push(candidate.clone());
        }
    }
    all
}
