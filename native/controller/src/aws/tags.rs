//! The tags that say whose a resource is, and the filters that find it.

use aws_sdk_ec2::types::{Filter, Tag};

use crate::api::node_class::{Ec2NodeClass, Tags};

pub const CLUSTER: &str = "eks:eks-cluster-name";
pub const NODE_POOL: &str = "karpenter.sh/nodepool";
pub const NODE_CLASS: &str = "karpenter.k8s.aws/ec2nodeclass";
pub const CLAIM: &str = "karpenter.sh/nodeclaim";
/// A claim's name can come round again; its UID cannot.
pub const CLAIM_UID: &str = "dryfit/nodeclaim-uid";
const OWNER_PREFIX: &str = "kubernetes.io/cluster/";
/// EC2's 50, less the six above and `Name`.
pub const MOST_OF_A_CLASS: usize = 43;

pub fn is_reserved(key: &str) -> bool {
    [CLUSTER, NODE_POOL, NODE_CLASS, CLAIM, CLAIM_UID].contains(&key)
        || key.starts_with(OWNER_PREFIX)
        || key.starts_with("aws:")
}

/// The tags of everything that is made for a class.
pub fn of_class(cluster: &str, class: &Ec2NodeClass) -> Tags {
    let mut tags = class.spec.tags.clone();
    tags.insert(format!("{OWNER_PREFIX}{cluster}"), "owned".into());
    tags.insert(CLUSTER.into(), cluster.into());
    tags.insert(NODE_CLASS.into(), class.metadata.name.clone().unwrap_or_default());
    tags
}

pub fn list(tags: &Tags) -> Vec<Tag> {
    tags.iter().map(|(key, value)| Tag::builder().key(key).value(value).build()).collect()
}

pub fn value<'a>(tags: &'a [Tag], key: &str) -> Option<&'a str> {
    tags.iter().find(|tag| tag.key() == Some(key)).map(|tag| tag.value().unwrap_or_default())
}

pub fn filter(name: &str, values: impl IntoIterator<Item = impl Into<String>>) -> Filter {
    Filter::builder().name(name).set_values(Some(values.into_iter().map(Into::into).collect())).build()
}

/// A value of `*` asks only for the key.
pub fn having(key: &str, value: &str) -> Filter {
    if value == "*" { filter("tag-key", [key]) } else { filter(&format!("tag:{key}"), [value]) }
}
