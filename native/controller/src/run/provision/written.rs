//! A planned claim as the object that is written.

use dryfit_engine::report;
use kube::api::ObjectMeta;
use kube::{Resource, ResourceExt};

use crate::api::common::Resources;
use crate::api::names;
use crate::api::node_claim::{NodeClaim, NodeClaimSpec, Requests};
use crate::api::node_pool::{HASH_VERSION, NodePool};

/// Those that Kubernetes draws generated names from, which spell no words.
const LETTERS: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
const MOST_STEM: usize = 57;

/// The name is drawn here and not by the API server, so that it is known even if the reply is lost.
pub fn claim(pool: &NodePool, planned: report::Claim) -> NodeClaim {
    let (template, pool_name) = (pool.spec.template.clone(), pool.name_any());
    let stem = format!("{}-", pool_name[..pool_name.floor_char_boundary(MOST_STEM)].trim_end_matches('.'));
    let suffix: String = (0..5).map(|_| char::from(LETTERS[fastrand::usize(..LETTERS.len())])).collect();
    let mut annotations = template.metadata.unwrap_or_default().annotations;
    annotations.insert(names::POOL_HASH.into(), pool.template_hash());
    annotations.insert(names::POOL_HASH_VERSION.into(), HASH_VERSION.into());
    let mut owner = pool.owner_ref(&());
    owner.iter_mut().for_each(|it| it.block_owner_deletion = Some(true));
    NodeClaim {
        metadata: ObjectMeta {
            name: Some(format!("{stem}{suffix}")),
            generate_name: Some(stem),
            labels: Some(planned.labels),
            annotations: Some(annotations),
            owner_references: Some(owner.into_iter().collect()),
            finalizers: Some(vec![names::FINALIZER.into()]),
            ..ObjectMeta::default()
        },
        spec: NodeClaimSpec {
            node_class_ref: template.spec.node_class_ref,
            requirements: planned.requirements.into_iter().map(Into::into).collect(),
            resources: Some(Requests { requests: Resources(planned.requests) }),
            taints: template.spec.taints,
            startup_taints: template.spec.startup_taints,
            expire_after: template.spec.expire_after,
            termination_grace_period: template.spec.termination_grace_period,
        },
        status: None,
    }
}
