//! The input as it is written, which messages quote and remedies start from.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::base::origin::{Origin, Origins, Source};
use crate::base::symbol::{Sym, Symbols};
use crate::manifest::model::{AmiFamily, Drifting, Immutable, Manifests, Meta, Refused};

/// What outlasts the manifests: their text, and the objects that others refer to by name.
#[derive(Debug)]
pub struct Given {
    pub sources: Vec<Source>,
    pub origins: Origins,
    pub node_classes: Vec<Meta>,
    /// Of the same classes, by name.
    pub ami_families: Vec<(Sym, AmiFamily)>,
    pub claims: Vec<Meta>,
    pub volumes: Vec<Meta>,
    pub storage_classes: Vec<Meta>,
    /// Pools that are left out for their errors. A name is empty if it could not be told.
    pub refused_pools: Vec<Refused>,
    pub immutable: Vec<Immutable>,
    pub drifting: Vec<Drifting>,
    /// Its pools and classes lack what an export leaves out.
    pub is_exported: bool,
}

impl Given {
    pub fn take(sources: Vec<Source>, manifests: &mut Manifests, symbols: &Symbols) -> Self {
        let classes = manifests.node_classes.iter().filter(|it| !it.inline);
        Self {
            is_exported: manifests.has_exported_class || sources.iter().any(|it| it.stored.is_some()),
            sources,
            origins: core::mem::take(&mut manifests.origins),
            node_classes: classes.clone().map(|it| it.meta.clone()).collect(),
            ami_families: classes.map(|it| (it.meta.name, it.ami_family.value)).collect(),
            claims: manifests.volume_claims.iter().map(|it| it.meta.clone()).collect(),
            volumes: manifests.volumes.iter().map(|it| it.meta.clone()).collect(),
            storage_classes: manifests.storage_classes.iter().map(|it| it.meta.clone()).collect(),
            refused_pools: manifests.refused_pools(symbols).cloned().collect(),
            immutable: core::mem::take(&mut manifests.immutable),
            drifting: core::mem::take(&mut manifests.drifting),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub given: &'a Given,
    pub symbols: &'a Symbols,
}

impl<'a> Written<'a> {
    /// Empty for a value that dryfit supplied.
    pub fn path(self, origin: Origin) -> &'a str {
        self.given.origins.get(origin).map_or("", |place| &self.symbols[place.path])
    }

    /// As in `Deployment shop/web`.
    pub fn title(self, origin: Origin) -> String {
        let object = self.given.origins.get(origin).map_or("", |place| &self.symbols[place.object]);
        object.split_once('/').map_or(object.into(), |(kind, name)| format!("{kind} {name}"))
    }

    /// An entry's text, from its key on.
    pub fn entry(self, origin: Origin) -> &'a str {
        let span = self.given.origins.get(origin).and_then(|place| place.span);
        span.and_then(|it| {
            self.given.sources[it.source as usize].text.get(it.start as usize..it.end as usize)
        })
        .unwrap_or_default()
    }

    /// The scalar of an entry, and whether it is in quotes.
    pub fn value(self, origin: Origin) -> (&'a str, bool) {
        let value = self.entry(origin).rsplit(':').next().unwrap_or_default().trim();
        (value.trim_matches(['"', '\'']), value.starts_with(['"', '\'']))
    }
}
