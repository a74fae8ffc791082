//! Remedies for a pool that Karpenter skips, and for a pod that it ignores.

use alloc::format;
use alloc::vec::Vec;

use super::Adviser;
use crate::base::names;
use crate::base::origin::At;
use crate::base::remedy::{Change, Intent, Spot};
use crate::base::symbol::Sym;
use crate::base::{spelling, text};
use crate::cluster::class::{Ignored, VolumeFaultKind};
use crate::cluster::pool::Unready;
use crate::explain::lints::keys::meant_key;
use crate::explain::reasons::Reasons;
use crate::manifest::model::Meta;
use crate::scheduling::validation::Invalid;

impl Adviser<'_> {
    pub(super) fn make_ready(&mut self, why: &Unready) {
        let Reasons { cluster, all, symbols, .. } = self.reasons;
        match why {
            Unready::Invalid(invalid) => self.make_valid(invalid),
            Unready::MissingClass(wanted, _) => {
                self.refer_to_another(*wanted, "node class", self.written.given.node_classes.iter());
            }
            Unready::NoSubnets(_) => {
                let tags = || cluster.supply.scenario.subnets.iter().flat_map(|it| it.tags.iter());
                for own in all.resolved.class.subnet_terms.iter().flat_map(|term| term.tags.iter()) {
                    let keys = tags().map(|it| &symbols[it.key]);
                    let key = spelling::nearest(&symbols[own.key], keys).and_then(|it| symbols.find(it));
                    let Some(tag) =
                        tags().find(|it| Some(it.key) == key && (it.key, it.value) != (own.key, own.value))
                    else {
                        continue;
                    };
                    let (key, value) = (&symbols[tag.key], &symbols[tag.value]);
                    let rename =
                        (tag.key != own.key).then(|| Change::Rename(Spot::at(own.origin), key.into()));
                    let changes = [Change::Set(Spot::at(own.origin), value.into())].into_iter().chain(rename);
                    self.advice.related.extend([own.origin, tag.origin]);
                    self.offer(Intent::Slip, format!("Select subnets by the tag {key}: {value}."), changes);
                }
            }
            _ => {}
        }
    }

    pub(super) fn heed(&mut self, why: &Ignored) {
        let namespace = self.pod().map_or(names::EMPTY, |pod| pod.namespace);
        let objects = self.written.given;
        match why {
            Ignored::Invalid(invalid) => self.make_valid(invalid),
            Ignored::Volume(fault) => match fault.kind {
                VolumeFaultKind::Missing => {
                    self.refer_to_another(
                        fault.claim,
                        "claim",
                        objects.claims.iter().filter(|it| it.namespace == namespace),
                    );
                }
                VolumeFaultKind::MissingClass(at) => {
                    self.refer_to_another(at, "StorageClass", objects.storage_classes.iter())
                }
                VolumeFaultKind::MissingVolume(at) => {
                    self.refer_to_another(at, "PersistentVolume", objects.volumes.iter())
                }
                VolumeFaultKind::Immediate(at) => {
                    let name = &self.reasons.symbols[at.value];
                    let change = Change::Set(
                        Spot::at(at.origin).root().key("volumeBindingMode"),
                        "WaitForFirstConsumer".into(),
                    );
                    self.offer(
                        Intent::Spelled,
                        format!("Let StorageClass {name} wait for the pod."),
                        [change],
                    );
                    self.assuming(Some(
                        "the StorageClass is created anew, since that field cannot change".into(),
                    ));
                }
                _ => {}
            },
            _ => {}
        }
    }

    /// A name that is spelt like another was a slip for it. Any other may belong to an object that was not pasted.
    fn refer_to_another<'m>(&mut self, wanted: At<Sym>, what: &str, others: impl Iterator<Item = &'m Meta>) {
        let (symbols, mut others) = (self.reasons.symbols, others.collect::<Vec<_>>());
        let old = &symbols[wanted.value];
        let near = spelling::nearest(old, others.iter().map(|it| &symbols[it.name]));
        others.retain(|it| near.is_none_or(|near| &symbols[it.name] == near));
        for other in others.into_iter().take(3) {
            let (name, intent) =
                (&symbols[other.name], if near.is_some() { Intent::Slip } else { Intent::Replaced });
            self.advice.related.push(other.origin);
            self.offer(
                intent,
                format!("Refer to {what} {name}."),
                [Change::Set(Spot::at(wanted.origin), name.into())],
            );
            self.assuming(near.is_none().then(|| format!("the cluster has no {what} {old}")));
        }
    }

    fn make_valid(&mut self, invalid: &Invalid) {
        let symbols = self.reasons.symbols;
        match invalid {
            Invalid::RestrictedKey(key) | Invalid::KeySyntax(key) => {
                let (spot, old) = (Spot::at(key.origin), &symbols[key.value]);
                let is_item = self.written.path(key.origin).ends_with("].key");
                let current = (key.value == names::PROVISIONER_NAME).then_some(names::NODE_POOL);
                if let Some(meant) = current.or(meant_key(old, symbols)).map(|it| &symbols[it]) {
                    let change = if is_item {
                        Change::Set(spot.clone(), meant.into())
                    } else {
                        Change::Rename(spot.clone(), meant.into())
                    };
                    self.offer(Intent::Slip, format!("Write {meant} for {old}."), [change]);
                }
                self.offer(
                    Intent::Dropped,
                    format!("Remove {old}."),
                    [Change::Remove(if is_item { spot.up() } else { spot })],
                );
            }
            Invalid::UnknownValues { expression, known } => {
                let meant = |value: &At<Sym>| {
                    spelling::meant(&symbols[value.value], known.iter().map(|&it| &symbols[it]))
                };
                let pairs: Vec<_> = expression
                    .values
                    .iter()
                    .filter_map(|it| Some((it, meant(it).filter(|_| !known.contains(&it.value))?)))
                    .collect();
                if let Some((first, meant)) = pairs.first() {
                    let changes =
                        pairs.iter().map(|(it, meant)| Change::Set(Spot::at(it.origin), (*meant).into()));
                    self.offer(
                        Intent::Slip,
                        format!("Write {meant} for {}.", &symbols[first.value]),
                        changes,
                    );
                }
            }
            Invalid::ValueSyntax { value, .. } if self.written.path(value.origin).ends_with(']') => {
                let parts: Vec<&str> =
                    symbols[value.value].split([',', ' ']).filter(|it| !it.is_empty()).collect();
                let Some((first, rest)) = parts.split_first() else { return };
                let more = rest.iter().map(|&it| Change::Append(Spot::at(value.origin).up(), it.into()));
                let changes = [Change::Set(Spot::at(value.origin), (*first).into())].into_iter().chain(more);
                self.offer(
                    Intent::Slip,
                    format!("List {} as values of their own.", text::and(&parts)),
                    changes,
                );
            }
            Invalid::RepeatedTaint(taint) => {
                self.offer(
                    Intent::Slip,
                    "Remove the repeated taint.".into(),
                    [Change::Remove(Spot::at(taint.origin))],
                );
            }
            _ => {}
        }
    }
}
