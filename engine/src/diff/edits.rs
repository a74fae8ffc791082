//! The edits to pools and classes that remove running nodes, whichever there are.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::base::Map;
use crate::base::order::Order;
use crate::base::origin::Origin;
use crate::manifest::model::{ApiVersion, Drifting, NodePool, Reach};
use crate::simulation::Simulation;

pub struct Edit {
    pub reach: Reach,
    /// A placeholder may stand for what was there before.
    pub is_certain: bool,
    /// As in `userData of EC2NodeClass default`.
    pub field: String,
    /// In the new input.
    pub origin: Origin,
}

pub struct Edits<'a> {
    pub deleted_pools: Vec<&'a str>,
    /// Pools that have any, each with the furthest-reaching first.
    pub by_pool: Vec<(&'a str, Vec<Edit>)>,
    /// Classes whose other fields could not be compared.
    pub half_seen: Vec<&'a str>,
}

type Fields<'a> = Map<(&'a str, &'static str), &'a Drifting>;

pub fn between<'a>(old: &'a Simulation, new: &'a Simulation) -> Edits<'a> {
    let mut edits = Edits { deleted_pools: Vec::new(), by_pool: Vec::new(), half_seen: Vec::new() };
    let (before, after, is_exported) =
        (fields(old), fields(new), old.given.is_exported || new.given.is_exported);
    for (name, was) in pools(old) {
        let Some((_, pool)) = pools(new).find(|it| it.0 == name) else {
            // The API server keeps a pool whose update it refuses.
            let is_refused =
                new.given.refused_pools.iter().any(|it| [name, ""].contains(&&new.cluster.symbols[it.name]));
            edits.deleted_pools.extend((!is_refused).then_some(name));
            continue;
        };
        let class = pool.node_class.map_or("", |it| &new.cluster.symbols[it.value]);
        let mut own = Vec::new();
        for (kind, name) in [("NodePool", name), ("EC2NodeClass", class)] {
            let id = format!("{kind}/{name}");
            for it in new.given.drifting.iter().filter(|it| new.cluster.symbols[it.object] == id) {
                let key = (&new.cluster.symbols[it.object], it.path);
                // Of two objects of one name, the later counts.
                let Some(was) = before
                    .get(&key)
                    .filter(|was| core::ptr::eq(after[&key], it) && was.value.value != it.value.value)
                else {
                    continue;
                };
                if is_exported && !it.survives_export {
                    edits
                        .half_seen
                        .extend((kind != "NodePool" && !edits.half_seen.contains(&class)).then_some(class));
                    continue;
                }
                let field = format!(
                    "{} of {kind} {name}",
                    it.path.trim_start_matches("template.spec.").trim_start_matches("template.metadata.")
                );
                own.push(Edit {
                    reach: it.reach,
                    is_certain: it.has_placeholder == was.has_placeholder,
                    field,
                    origin: it.value.origin,
                });
            }
        }
        let mut certain = |field, origin: Origin| {
            own.push(Edit { reach: Reach::All, is_certain: true, field, origin: origin.or(pool.meta.origin) })
        };
        let lifetimes = [
            ("expireAfter", was.lifetime.expire_after, pool.lifetime.expire_after),
            ("terminationGracePeriod", was.lifetime.grace, pool.lifetime.grace),
        ];
        for (field, was, is) in lifetimes {
            if was.value != is.value && pool.api.value == ApiVersion::V1 {
                certain(format!("{field} of NodePool {name}"), is.origin);
            }
        }
        let family = |side: &Simulation| {
            side.given.ami_families.iter().find(|it| &side.cluster.symbols[it.0] == class).map(|it| it.1)
        };
        if family(old).zip(family(new)).is_some_and(|(was, is)| was != is) {
            let meta = new.given.node_classes.iter().find(|it| &new.cluster.symbols[it.name] == class);
            certain(
                format!("the AMI family of EC2NodeClass {class}"),
                meta.map_or(Origin::NONE, |it| it.origin),
            );
        }
        own.order_by_key(|it| (it.reach, !it.is_certain));
        edits.by_pool.extend((!own.is_empty()).then_some((name, own)));
    }
    edits
}

fn pools(side: &Simulation) -> impl Iterator<Item = (&str, &NodePool)> {
    let given = side.cluster.pools.iter().filter(|it| !it.assumed);
    given.map(|it| (&side.cluster.symbols[it.name()], &it.spec))
}

fn fields(side: &Simulation) -> Fields<'_> {
    side.given.drifting.iter().map(|it| ((&side.cluster.symbols[it.object], it.path), it)).collect()
}
