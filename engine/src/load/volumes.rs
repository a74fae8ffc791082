//! From a pod's claims to where its volumes are, or can be created.
//!
//! People paste part of a cluster. So an object that the input lacks counts as missing only if the
//! input has others of its kind; otherwise it is taken to exist and to constrain nothing.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::base::origin::At;
use crate::base::symbol::{Sym, Symbols};
use crate::base::{Map, Set, names};
use crate::cluster::class::{Sight, VolumeFault, VolumeFaultKind as Kind, VolumeTopology};
use crate::cluster::{Attachment, Sharing};
use crate::manifest::model::{
    Expression, Manifests, NodeTerm, Operator, StorageClass, Volume, VolumeClaim, VolumeClaimSpec,
};

/// One claim that a pod mounts.
pub struct Mount<'a> {
    pub name: At<Sym>,
    /// The name and the spec of the template that the claim is created from, if it does not exist.
    pub template: Option<(Sym, &'a VolumeClaimSpec)>,
}

#[derive(Default)]
pub struct Resolved {
    pub topologies: Vec<VolumeTopology>,
    pub attachments: Vec<Attachment>,
    pub fault: Option<VolumeFault>,
}

pub struct Storage<'a> {
    claims: Map<(Sym, Sym), &'a VolumeClaim>,
    namespaces_with_claims: Set<Sym>,
    volumes: Map<Sym, &'a Volume>,
    /// By the claim that its `claimRef` names, each volume's own name.
    promised: Map<(Sym, Sym), At<Sym>>,
    classes: &'a [StorageClass],
    whole: bool,
    /// The first EBS class that creates a template's volumes before their pods are placed.
    pub early: Option<At<Sym>>,
    /// What was taken to exist, as in `StorageClass gp3`.
    pub assumed: Vec<At<String>>,
}

/// Where a volume can be, and who attaches it.
struct Backing<'a> {
    terms: Cow<'a, [NodeTerm]>,
    driver: Sym,
    sight: Sight,
    exists: bool,
}

const UNCONSTRAINED: Backing =
    Backing { terms: Cow::Borrowed(&[]), driver: names::EBS_DRIVER, sight: Sight::Whole, exists: false };

impl<'a> Storage<'a> {
    pub fn new(manifests: &'a Manifests) -> Self {
        let claims = || manifests.volume_claims.iter();
        Self {
            claims: claims().map(|claim| ((claim.meta.namespace, claim.meta.name), claim)).collect(),
            namespaces_with_claims: claims().map(|claim| claim.meta.namespace).collect(),
            volumes: manifests.volumes.iter().map(|volume| (volume.meta.name, volume)).collect(),
            promised: (manifests.volumes.iter())
                .filter_map(|it| {
                    it.claim.map(|(namespace, claim)| {
                        ((namespace, claim.value), At::new(it.meta.name, claim.origin))
                    })
                })
                .collect(),
            classes: &manifests.storage_classes,
            whole: manifests.whole,
            early: None,
            assumed: Vec::new(),
        }
    }

    pub fn resolve(&mut self, namespace: Sym, mounts: &[Mount], symbols: &mut Symbols) -> Resolved {
        let mut resolved = Resolved::default();
        for mount in mounts {
            let claim = self.claims.get(&(namespace, mount.name.value)).copied();
            let spec = claim.map(|claim| &claim.spec).or(mount.template.map(|(_, spec)| spec));
            // Claims yet to be created go by their template's name, so that their pods share a class.
            let name = mount.template.filter(|_| claim.is_none()).map_or(mount.name.value, |(name, _)| name);
            let volume = spec
                .and_then(|it| it.volume_name)
                .or(self.promised.get(&(namespace, mount.name.value)).copied());
            let backing = match (claim, volume, spec) {
                (Some(claim), ..) if claim.meta.deleting => Err(Kind::Deleting),
                (Some(claim), ..) if claim.lost => Err(Kind::Lost),
                (_, Some(volume), _) => self.existing(volume, claim, symbols),
                (_, None, Some(spec)) => self.provisioned(spec, claim, symbols),
                _ if self.whole || self.namespaces_with_claims.contains(&namespace) => Err(Kind::Missing),
                _ => {
                    Ok(Backing { exists: true, ..self.assume("PersistentVolumeClaim", mount.name, symbols) })
                }
            };
            let backing = match backing {
                Ok(backing) => backing,
                Err(kind) => {
                    resolved
                        .fault
                        .get_or_insert(VolumeFault { claim: At::new(name, mount.name.origin), kind });
                    continue;
                }
            };
            if !backing.terms.is_empty() {
                resolved.topologies.push(VolumeTopology {
                    claim: name,
                    terms: backing.terms.to_vec(),
                    sight: backing.sight,
                });
            }
            let sharing = Sharing {
                same_zone: !backing.exists && mount.template.is_none() && backing.driver == names::EBS_DRIVER,
                exclusive: spec.is_some_and(|spec| spec.single_pod),
            };
            let claim = symbols.intern(&format!("{}/{}", &symbols[namespace], &symbols[mount.name.value]));
            resolved.attachments.push(Attachment { claim, driver: backing.driver, sharing });
        }
        resolved
    }

    fn existing(
        &mut self,
        name: At<Sym>,
        claim: Option<&VolumeClaim>,
        symbols: &Symbols,
    ) -> Result<Backing<'a>, Kind> {
        match self.volumes.get(&name.value) {
            None if self.whole || !self.volumes.is_empty() => Err(Kind::MissingVolume(name)),
            Some(volume) if volume.meta.deleting => Err(Kind::DeletingVolume(name)),
            _ if claim.is_some_and(|it| it.live && !it.bind_completed) => Err(Kind::BindingIncomplete(name)),
            Some(volume) => {
                let (terms, sight) = match (volume.node_affinity.as_slice(), volume.local) {
                    ([], _) => (zone_label_terms(volume, symbols).into(), Sight::Nothing),
                    (terms, true) => (terms.into(), Sight::AllButHostname),
                    (terms, false) => (terms.into(), Sight::Whole),
                };
                Ok(Backing { terms, driver: volume.driver, sight, exists: true })
            }
            None => Ok(Backing { exists: true, ..self.assume("PersistentVolume", name, symbols) }),
        }
    }

    fn provisioned(
        &mut self,
        spec: &VolumeClaimSpec,
        claim: Option<&VolumeClaim>,
        symbols: &Symbols,
    ) -> Result<Backing<'a>, Kind> {
        let unknown = self.classes.is_empty() && !self.whole;
        let class = match spec.storage_class {
            Some(name) if name.value == names::EMPTY => return Err(Kind::NoClass),
            Some(name) if unknown => return Ok(self.assume("StorageClass", name, symbols)),
            Some(name) => {
                self.classes.iter().find(|it| it.meta.name == name.value).ok_or(Kind::MissingClass(name))?
            }
            None if unknown => {
                return Ok(self.assume("StorageClass", At::new(names::DEFAULT, spec.origin), symbols));
            }
            None => self.classes.iter().rfind(|class| class.is_default).ok_or(Kind::NoClass)?,
        };
        if !class.waits_for_consumer.value {
            let at = At::new(class.meta.name, class.waits_for_consumer.origin.or(class.meta.origin));
            let zonal = class.provisioner.value == names::EBS_DRIVER;
            // A claim that is seen unbound waits for a volume whose zone decides the plan. A new one
            // gets its volume in a moment.
            if claim.is_some_and(|it| it.live || zonal) {
                return Err(Kind::Immediate(at));
            }
            self.early = self.early.or(zonal.then_some(at));
        }
        Ok(Backing {
            terms: (&class.allowed_topologies).into(),
            driver: class.provisioner.value,
            ..UNCONSTRAINED
        })
    }

    fn assume(&mut self, kind: &str, name: At<Sym>, symbols: &Symbols) -> Backing<'a> {
        self.assumed.push(At::new(format!("{kind} {}", &symbols[name.value]), name.origin));
        // What is not known to be EBS may well be shared between zones.
        Backing { driver: names::EMPTY, ..UNCONSTRAINED }
    }
}

/// A zone label on a volume admits the zones that it lists, and any node that has no zone.
fn zone_label_terms(volume: &Volume, symbols: &Symbols) -> Vec<NodeTerm> {
    let labels = &volume.meta.labels;
    let Some(label) = labels.find(names::ZONE).or(labels.find(names::BETA_ZONE)) else { return Vec::new() };
    let zones = symbols[label.value].split("__").filter_map(|zone| symbols.find(zone));
    let on_zone = |operator, values| {
        let expression = Expression {
            key: At::new(names::ZONE, label.origin),
            operator,
            values,
            ..Expression::from_label(label)
        };
        NodeTerm { expressions: alloc::vec![expression], origin: label.origin, ..NodeTerm::default() }
    };
    let zones = zones.map(|zone| At::new(zone, label.origin)).collect();
    alloc::vec![on_zone(Operator::In, zones), on_zone(Operator::DoesNotExist, Vec::new())]
}
