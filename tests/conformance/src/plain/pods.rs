//! The cluster's pods, with those of each node at hand.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use super::pod::Pod;

/// Reads as a slice. Only its own methods change a pod, so `by_node` stays true.
#[derive(Default)]
pub struct Pods {
    all: Vec<Pod>,
    /// Positions in `all`. Without it, each binding would scan every pod once for each node.
    by_node: BTreeMap<String, BTreeSet<usize>>,
}

impl Pods {
    pub fn on(&self, node: &str) -> impl Iterator<Item = &Pod> {
        self.by_node.get(node).into_iter().flatten().map(|&at| &self.all[at])
    }

    pub fn push(&mut self, pod: Pod) {
        if let Some(node) = &pod.node {
            self.by_node.entry(node.clone()).or_default().insert(self.all.len());
        }
        self.all.push(pod);
    }

    pub fn bind(&mut self, at: usize, node: &str) {
        assert_eq!(self.all[at].node.replace(node.into()), None, "the pod is bound already");
        self.by_node.entry(node.into()).or_default().insert(at);
    }

    /// For any other change.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Vec<Pod>) -> T) -> T {
        let mut all = std::mem::take(&mut self.all);
        let result = change(&mut all);
        *self = all.into_iter().collect();
        result
    }
}

impl Deref for Pods {
    type Target = [Pod];

    fn deref(&self) -> &[Pod] {
        &self.all
    }
}

impl FromIterator<Pod> for Pods {
    fn from_iter<I: IntoIterator<Item = Pod>>(all: I) -> Self {
        let mut pods = Self::default();
        all.into_iter().for_each(|pod| pods.push(pod));
        pods
    }
}
