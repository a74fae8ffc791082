//! The user data with which an instance joins the cluster, in the form that its image reads.

mod al2023;
mod bottlerocket;
mod mime;
mod scripts;

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Taint;

use crate::api::node_class::{Family, Kubelet};

/// EC2's limit, before base64.
pub const MOST_BYTES: usize = 16_384;

/// What a node is told about its cluster and itself.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub cluster: String,
    pub endpoint: String,
    /// In base64.
    pub ca_bundle: String,
    pub service_cidr: String,
    pub labels: BTreeMap<String, String>,
    pub taints: Vec<Taint>,
    pub kubelet: Kubelet,
    pub raid0: bool,
    /// The alias's version or the image's name, from which Bottlerocket's version is read.
    pub image_version: String,
    /// The class's `spec.userData`.
    pub custom: String,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(
        "The user data comes to {total} bytes, of which spec.userData is {custom}, and EC2 allows {MOST_BYTES}. Move long scripts into the image, or have the node download them."
    )]
    TooLong { total: usize, custom: usize },
    #[error("spec.userData is not valid TOML for Bottlerocket: {0}")]
    Toml(String),
    #[error("spec.userData starts as MIME, but is not a multipart archive with at least one part.")]
    Mime,
    #[error("The {what} {text:?} has a character that cannot be passed to the kubelet.")]
    Character { what: &'static str, text: String },
}

pub fn render(family: Family, node: &Node) -> Result<String, Error> {
    let fitting = |text: String| match text.len() {
        total if total > MOST_BYTES => Err(Error::TooLong { total, custom: node.custom.len() }),
        _ => Ok(text),
    };
    let write = match family {
        Family::Custom => return fitting(node.custom.clone()),
        Family::Al2023 => al2023::write,
        Family::Al2 => scripts::al2,
        Family::Bottlerocket => bottlerocket::write,
        Family::Windows(_) => scripts::windows,
    };
    let mut node = node.clone();
    node.labels.retain(|key, _| !within(key, "kubernetes.io") && !within(key, "k8s.io"));
    check_characters(&node)?;
    fitting(write(&node)?).or_else(|_| {
        // Every label is set again at registration, and until then a taint keeps pods off.
        node.labels.retain(|key, _| within(key, "karpenter.sh"));
        fitting(write(&node)?)
    })
}

/// Whether a label's prefix is the domain or one under it.
fn within(key: &str, domain: &str) -> bool {
    let start = key.split_once('/').and_then(|(prefix, _)| prefix.strip_suffix(domain));
    start.is_some_and(|start| start.is_empty() || start.ends_with('.'))
}

/// The images' own scripts paste these into unit files and command lines, where no quoting of ours
/// survives. Whatever Kubernetes accepts passes.
fn check_characters(node: &Node) -> Result<(), Error> {
    let check = |what, text: &String, others: &str| {
        let plain = text.chars().all(|it| it.is_ascii_alphanumeric() || others.contains(it));
        if plain { Ok(()) } else { Err(Error::Character { what, text: text.clone() }) }
    };
    for text in node.labels.iter().flat_map(|(key, value)| [key, value]) {
        check("label", text, "-_./")?;
    }
    for text in node.taints.iter().flat_map(|it| [&it.key, &it.effect].into_iter().chain(&it.value)) {
        check("taint", text, "-_./")?;
    }
    let it = &node.kubelet;
    let tables = [
        &it.system_reserved,
        &it.kube_reserved,
        &it.eviction_hard,
        &it.eviction_soft,
        &it.eviction_soft_grace_period,
    ];
    for text in tables.into_iter().flatten().flatten().flat_map(|(key, value)| [key, value]) {
        check("kubelet setting", text, "-_.%+")?;
    }
    it.cluster_dns.iter().flatten().try_for_each(|text| check("DNS address", text, ".:"))
}

fn joined<'a>(pairs: impl IntoIterator<Item = (&'a String, &'a String)>, between: char) -> String {
    pairs.into_iter().map(|(key, value)| format!("{key}{between}{value}")).collect::<Vec<_>>().join(",")
}

impl Node {
    fn dns(&self) -> Option<&String> {
        self.kubelet.cluster_dns.as_ref()?.first()
    }

    fn labels_flag(&self) -> String {
        format!("--node-labels=\"{}\"", joined(&self.labels, '='))
    }
}
