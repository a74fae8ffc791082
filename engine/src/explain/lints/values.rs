//! Label values that nothing has.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Linter, Use, about, families};
use crate::base::finding::Finding;
use crate::base::order::Order;
use crate::base::origin::{At, Origin};
use crate::base::quantity::Quantity;
use crate::base::remedy::{Change, Intent, Remedy, Spot};
use crate::base::symbol::Sym;
use crate::base::{Map, names, spelling, text};
use crate::catalog::Region;
use crate::explain::remedies::{is_label, rename_key};
use crate::explain::wording;
use crate::manifest::model::{Expression, Operator};
use crate::scheduling::validation::known_values;

/// Real on other clouds, where a chart may also run.
const OTHER_ARCHITECTURES: [&str; 6] = ["arm", "386", "ppc64le", "s390x", "riscv64", "loong64"];

fn is_size(text: &str) -> bool {
    let large = text.trim_start_matches(|it: char| it.is_ascii_digit()) == "xlarge";
    large
        || text.starts_with("metal-")
        || ["nano", "micro", "small", "medium", "large", "metal"].contains(&text)
}

/// Whether a value that the region lacks is a real one elsewhere; `None` if there is no telling.
fn exists_elsewhere(key: Sym, value: &str, here: &[&str]) -> Option<bool> {
    Some(match key {
        names::INSTANCE_FAMILY => families::all().any(|it| it == value),
        names::INSTANCE_CATEGORY => {
            families::all().any(|it| {
                it.strip_prefix(value)
                    .is_some_and(|rest| !rest.starts_with(|it: char| it.is_ascii_lowercase()))
            }) && value.bytes().all(|it| it.is_ascii_lowercase())
        }
        names::INSTANCE_SIZE => is_size(value),
        names::INSTANCE_TYPE => value.split_once('.').is_some_and(|(family, size)| {
            let sold = here.iter().any(|it| it.split('.').next() == Some(family));
            !sold && is_size(size) && families::all().any(|it| it == family)
        }),
        names::ARCH => OTHER_ARCHITECTURES.contains(&value),

        // Another region has a finding of its own.
        names::ZONE | names::ZONE_ID | names::REGION => {
            Region::find(value).or(Region::of_zone(value)).is_some_and(|it| {
                let is_local = value
                    .strip_prefix(it.code)
                    .is_some_and(|rest| rest.starts_with('-') && rest.matches('-').count() > 1);
                is_local
                    || !here.iter().any(|zone| Region::of_zone(zone).is_some_and(|own| own.code == it.code))
            }) && !(key == names::ZONE && Region::find(value).is_some())
        }
        names::OS | names::CAPACITY_TYPE | names::TENANCY => false,
        _ if spelling::meant(value, here.iter().copied()).is_some_and(|it| spelling::alike(it, value)) => {
            false
        }
        _ if here.iter().all(|it| it.parse::<i64>().is_ok()) && value.parse::<i64>().is_err() => false,
        _ => return None,
    })
}

/// In nanos. `None` for bare metal.
fn scale(size: &str) -> Option<u32> {
    match ["nano", "micro", "small", "medium", "large", "xlarge"].iter().position(|it| *it == size) {
        Some(at) => Some(1 << at),
        None => size.strip_suffix("xlarge")?.parse::<u32>().ok()?.checked_mul(32),
    }
}

fn family(instance_type: &str) -> &str {
    instance_type.split('.').next().unwrap_or_default()
}

fn is_graviton(instance_type: &str) -> bool {
    family(instance_type).split(|it: char| it.is_ascii_digit()).nth(1).is_some_and(|it| it.starts_with('g'))
}

/// For a size that the family lacks, its next size up, or else its largest.
fn nearest_size<'k>(value: &str, here: &[&'k str]) -> Option<&'k str> {
    let size = |name: &str| scale(name.split_once('.')?.1);
    let (wanted, own) = (size(value)?, here.iter().filter(|it| family(it) == family(value)));
    let sized = own.filter_map(|&it| Some((size(it)?, it)));
    sized.min_by_key(|&(size, _)| (size < wanted, size.abs_diff(wanted))).map(|(_, it)| it)
}

pub fn nearest<'k>(key: Sym, value: &str, here: &[&'k str]) -> Option<&'k str> {
    let lower = value.to_ascii_lowercase();
    let same = |text: &str| here.iter().copied().find(|it| *it == text);
    let meant = match key {
        names::ARCH
            if lower.contains("86") || lower.contains("x64") || lower == "intel" || lower == "amd" =>
        {
            same("amd64")
        }
        names::ARCH if lower.contains("aarch") || lower.contains("graviton") || lower.starts_with("arm") => {
            same("arm64")
        }
        names::INSTANCE_MEMORY | names::GPU_MEMORY if value.parse::<i64>().is_err() => {
            let size = Quantity::parse(&value.trim_end_matches('B').replace('G', "Gi").replace("ii", "i"));
            size.and_then(|it| same(&format!("{}", it.0 / Quantity::mebi(1).0)))
        }
        names::INSTANCE_MEMORY | names::GPU_MEMORY => {
            value.parse::<i64>().ok().and_then(|it| same(&format!("{}", it.saturating_mul(1024))))
        }
        names::INSTANCE_TYPE => nearest_size(&lower, here).or_else(|| {
            spelling::meant(value, here.iter().copied().filter(|it| family(it) == family(&lower)))
        }),
        names::INSTANCE_FAMILY => same(lower.split('.').next().unwrap_or_default()),
        names::INSTANCE_CATEGORY => {
            same(lower.split(|it: char| it.is_ascii_digit()).next().unwrap_or_default())
        }
        _ => None,
    };
    let is_number = value.parse::<i64>().is_ok();
    meant.or_else(|| spelling::meant(value, here.iter().copied()).filter(|_| !is_number))
}

/// What it takes for granted to write one real type or family for a name that may have meant another.
fn guess(key: Sym, operator: Operator, old: &str, meant: &str) -> Option<String> {
    if ![names::INSTANCE_TYPE, names::INSTANCE_FAMILY].contains(&key) || spelling::alike(old, meant) {
        None
    } else if operator == Operator::NotIn {
        Some(format!("{meant} is to be ruled out"))
    } else {
        (is_graviton(meant) && !is_graviton(&old.to_ascii_lowercase()))
            .then(|| format!("the images of the pods that may run on {meant} are built for arm64"))
    }
}

impl<'a> Linter<'a> {
    /// The values that a new or a given node can have. None for a key whose values dryfit cannot list.
    fn real_values(&self, key: Sym) -> Vec<At<Sym>> {
        let cluster = self.explainer.cluster;
        let (all, zones) = (cluster.supply.all(), || cluster.supply.zones.iter());
        let assumed = |values: &mut dyn Iterator<Item = Sym>| values.map(At::assumed).collect::<Vec<_>>();
        let mut values = match (key, known_values(key)) {
            (_, Some(known)) => assumed(&mut known.iter().copied()),
            (names::ZONE, _) => assumed(&mut zones().map(|it| it.name)),
            (names::ZONE_ID, _) => assumed(&mut zones().map(|it| it.id)),
            (names::OS, _) => assumed(&mut [names::LINUX, names::WINDOWS].into_iter()),
            (names::NODE_POOL, _) => {
                cluster.pools.iter().map(|it| At::new(it.name(), it.spec.meta.origin)).collect()
            }
            _ if key == names::WINDOWS_BUILD
                || (names::RESERVATION_ID..=names::PLACEMENT_PARTITION).contains(&key) =>
            {
                return Vec::new();
            }
            _ if names::is_well_known(key) => {
                assumed(&mut cluster.instance_types.iter().take(1).flat_map(|it| it.values_among(key, &all)))
            }
            _ => {
                let own = self.uses.iter().filter(|it| it.pod.is_none() && it.expression.key.value == key);
                own.filter(|it| it.expression.operator == Operator::In)
                    .flat_map(|it| it.expression.values.clone())
                    .collect()
            }
        };
        values.extend(self.on_nodes.get(&key).into_iter().flatten().copied().map(At::assumed));
        values.order_by_key(|it| &cluster.symbols[it.value]);
        values
    }

    pub(super) fn values(&self) -> Vec<Finding> {
        let mut real: Map<Sym, Vec<At<Sym>>> = Map::default();
        let listing =
            self.uses.iter().filter(|it| matches!(it.expression.operator, Operator::In | Operator::NotIn));
        let found = listing.filter_map(|it| {
            let key = names::unalias(it.expression.key.value);
            self.stray_values(it, key, real.entry(key).or_insert_with(|| self.real_values(key)))
        });
        found.take(super::MOST_OF_A_KIND).collect()
    }

    /// The other key that has all of these values.
    fn key_for(&self, expression: &Expression) -> Option<Sym> {
        let mut keys = [
            names::INSTANCE_TYPE,
            names::INSTANCE_FAMILY,
            names::INSTANCE_CATEGORY,
            names::INSTANCE_SIZE,
            names::ZONE,
            names::ZONE_ID,
            names::REGION,
        ]
        .into_iter();
        keys.find(|&key| {
            let real = self.real_values(key);
            names::is_well_known(expression.key.value) && expression.values.iter().all(|it| real.contains(it))
        })
    }

    fn stray_values(&self, it: &Use<'a>, key: Sym, real: &[At<Sym>]) -> Option<Finding> {
        let (cluster, symbols, expression) =
            (self.explainer.cluster, &self.explainer.cluster.symbols, &it.expression);
        let (matched, strays): (Vec<&At<Sym>>, Vec<_>) =
            expression.values.iter().partition(|it| real.contains(it));
        let (all_stray, listed) = (
            matched.is_empty() && expression.operator == Operator::In,
            names::is_well_known(key) && key != names::NODE_POOL,
        );
        // With no valid value, Karpenter's own check finds it.
        if strays.is_empty() || real.is_empty() || (all_stray && known_values(key).is_some() && !it.preferred)
        {
            return None;
        }
        let here = symbols.sorted(real.iter().map(|it| it.value));
        let strays = strays.into_iter().map(|it| (it, nearest(key, &symbols[it.value], &here)));
        let strays: Vec<(&At<Sym>, Option<&str>)> = strays
            .filter(|(it, meant)| match listed {
                true => !exists_elsewhere(key, &symbols[it.value], &here).unwrap_or(!all_stray),
                // Other pools may not have been pasted, and `r1` and `r2` are both likely names.
                false => meant.is_some_and(|meant| spelling::is_slip(&symbols[it.value], meant)),
            })
            .collect();
        let &(first, meant) = strays.first()?;

        let holder = match key {
            names::ZONE | names::ZONE_ID => format!("no zone of {} is", cluster.supply.catalog.region),
            names::NODE_POOL => "no pool of the input is".into(),
            names::CAPACITY_TYPE | names::ARCH | names::OS | names::TENANCY => "no node can have".into(),
            _ if listed => format!("no instance type in {} has", cluster.supply.catalog.region),
            _ => "no pool of the input has".into(),
        };
        let other_key = all_stray.then(|| self.key_for(expression)).flatten().map(|it| &symbols[it]);
        let listed_too = |meant: &str| matched.iter().any(|it| &symbols[it.value] == meant);
        let hint = match meant.filter(|it| !listed_too(it)) {
            _ if let Some(key) = other_key => format!(" Did you mean {key}?"),
            Some(meant) => format!(" Did you mean {meant}?"),
            None if here.len() <= 8 => format!(" There are {}.", text::list(&here, 8, "and")),
            None => String::new(),
        };
        let (title, names) = (
            self.explainer.written.title(first.origin),
            text::or(strays.iter().map(|(it, _)| &symbols[it.value])),
        );
        let message =
            format!("{title} has {}, but {holder} {names}.{hint}", wording::expression(expression, symbols));

        let rekey = |key: &str| {
            Remedy::new(
                Intent::Slip,
                format!("Write {key} for {}.", &symbols[expression.key.value]),
                [rename_key(expression, key)],
            )
        };
        let mut remedies: Vec<Remedy> = other_key.map(rekey).into_iter().collect();
        let (respelt, removed): (Vec<_>, Vec<_>) = strays
            .iter()
            .map(|&(it, meant)| (it, meant.filter(|it| !listed_too(it))))
            .partition(|(_, meant)| meant.is_some());
        if removed.is_empty() || (!is_label(expression) && !matched.is_empty()) {
            let respelt = || respelt.iter().filter_map(|&(it, meant)| Some((it, &symbols[it.value], meant?)));
            let pairs = text::and(respelt().map(|(_, old, meant)| format!("{meant} for {old}")));
            let gone = text::and(removed.iter().map(|(it, _)| &symbols[it.value]));
            let description = match (respelt().next(), removed.first()) {
                (Some(_), None) => format!("Write {pairs}."),
                (Some(_), Some(_)) => format!("Write {pairs}, and remove {gone}."),
                (None, _) => format!("Remove {gone}."),
            };
            let changes = respelt()
                .map(|(it, _, meant)| Change::Set(Spot::at(it.origin), meant.into()))
                .chain(removed.iter().map(|(it, _)| Change::Remove(Spot::at(it.origin))));
            let guesses = respelt().filter_map(|(_, old, meant)| guess(key, expression.operator, old, meant));
            remedies.push(Remedy::new(Intent::Slip, description, changes).assuming(guesses));
        }
        let model =
            real.iter().find(|it| Some(&symbols[it.value]) == meant).map_or(Origin::NONE, |it| it.origin);
        let finding =
            Finding::warning("unmatched-value", message).at_all(strays.iter().map(|(it, _)| it.origin));
        Some(about(finding.near([model]).mended_by(remedies), it.pod))
    }
}
