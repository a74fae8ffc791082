//! Manifests that have been read, before a catalog is chosen for them.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::base::origin::Source;
use crate::load::region::{self, DEFAULT_REGION};
use crate::logs;
use crate::manifest::{self, model::Manifests};
use crate::options::Options;
use crate::present::Locator;
use crate::report::Finding;

#[derive(Clone, Debug)]
pub struct Input {
    pub(crate) sources: Vec<Source>,
    pub(crate) namespace: String,
    pub(crate) manifests: Manifests,
}

/// The first source with text in it, if none names a kind: a renderer's error, or the wrong file.
pub fn stray_text(sources: &[Source]) -> Option<&Source> {
    let is_filler = |line: &str| ["", "---", "..."].contains(&line) || line.starts_with('#');
    let has_text =
        |it: &&Source| !it.text.trim_start_matches('\u{feff}').lines().map(str::trim).all(is_filler);
    let names_kind = |it: &Source| it.text.contains("kind:") || it.text.contains("\"kind\"");
    sources.iter().find(has_text).filter(|_| !sources.iter().any(names_kind))
}

impl Input {
    /// Never fails: what cannot be read is a finding, and the rest is kept.
    pub fn read(sources: &[Source]) -> Self {
        Self::read_in(sources, "default")
    }

    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// Objects that name no namespace are in this one, as with `kubectl apply --namespace`.
    pub fn read_in(sources: &[Source], namespace: &str) -> Self {
        Self::read_telling(sources, namespace, &|_| {})
    }

    /// As [`Self::read_in`], with placeholders filled from [`Options::set`].
    pub fn read_with(sources: &[Source], namespace: &str, options: &Options) -> Self {
        Self::read_with_progress(sources, namespace, options, &|_| {})
    }

    /// As [`Self::read_with`]. At each object, `progress` gets the bytes read so far of all the sources.
    /// The count may start over once.
    pub fn read_with_progress(
        sources: &[Source],
        namespace: &str,
        options: &Options,
        progress: &dyn Fn(u64),
    ) -> Self {
        Self::read_telling(&with_values(sources, options), namespace, progress)
    }

    fn read_telling(sources: &[Source], namespace: &str, progress: &dyn Fn(u64)) -> Self {
        let mut manifests = manifest::read_afresh(sources, namespace, &manifest::progress(sources, progress));
        if !manifests.too_large {
            logs::read(sources, namespace, &mut manifests);
        }
        Self { sources: sources.into(), namespace: namespace.into(), manifests }
    }

    /// Whether it holds no workload, pod, node, pool, node class or log message, nor a Scenario that
    /// picks a region.
    pub fn is_empty(&self) -> bool {
        let it = &self.manifests;
        let counts = [
            it.workloads.len(),
            it.pods.len(),
            it.nodes.len(),
            it.node_claims.len(),
            it.pools.len(),
            it.node_classes.len(),
            it.logs.seen.len(),
        ];
        counts.iter().all(|&count| count == 0) && it.scenario.region.is_none()
    }

    /// What the reader found. Every report includes these.
    pub fn findings(&self) -> Vec<Finding> {
        Locator::new(&self.sources, &self.manifests.origins, &self.manifests.symbols)
            .findings(&self.manifests.findings)
    }

    /// The region to load a catalog for: the one in `options`, else the Scenario's, else the one that
    /// zone names point to, else us-east-1.
    pub fn region(&self, options: &Options) -> String {
        let inferred = || region::infer(&self.manifests).map_or(DEFAULT_REGION, |region| region.code).into();
        options.region.clone().unwrap_or_else(inferred)
    }
}

pub(crate) fn with_values(sources: &[Source], options: &Options) -> Vec<Source> {
    let values = Arc::new(options.set.clone());
    sources.iter().map(|it| Source { values: values.clone(), ..it.clone() }).collect()
}
