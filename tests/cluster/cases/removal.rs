//! Draining, terminating, and collecting what has leaked.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::ensure_eq;
use crate::harness::aws::provider_id;
use crate::harness::chart::PROVISION;
use crate::harness::objects::*;
use crate::harness::{Json, World};

pub fn a_deleted_claim_is_drained_within_its_budget(world: &mut World) -> Result<()> {
    const PODS: usize = 3;
    world.create(&[
        class("general"),
        small_pool(),
        disruption_budget("web"),
        deployment("web", PODS, "500m"),
    ])?;
    world.wait_until_unschedulable("web", PODS)?;
    let _controller = world.run(PROVISION)?;
    world.wait_until_running("web", PODS)?;
    let claims = world.claims()?;
    let [claim] = &claims[..] else { anyhow::bail!("the pods are on {} nodes, not on one", claims.len()) };
    let on_old_node = || -> Result<usize> {
        let pods = world.client().list("v1", "Pod")?;
        Ok(pods.iter().filter(|it| it["spec"]["nodeName"] == claim["status"]["nodeName"]).count())
    };
    let evictions = |status| -> Result<usize> {
        Ok(world
            .audit
            .requests()?
            .iter()
            .filter(|it| it.resource == "pods/eviction" && it.status == status)
            .count())
    };

    let attachment = world.client().create(&json!({
        "apiVersion": "storage.k8s.io/v1",
        "kind": "VolumeAttachment",
        "metadata": {"name": "data"},
        "spec": {"attacher": "ebs.csi.aws.com", "nodeName": claim["status"]["nodeName"], "source": {"persistentVolumeName": "data"}},
    }))?;

    // Each new pod becomes Ready only when the test allows, so the budget lets one old pod go at a time.
    world.kubelet.state().may_ready = Some(0);
    world.aws.add_fault(json!({"kind": "hold-before", "action": "TerminateInstances"}))?;
    world.client().delete(claim)?;
    for gone in 1..PODS {
        world.until("a pod to be evicted", || Ok(on_old_node()? <= PODS - gone))?;
        let refused = evictions(429)?;
        world.until("the budget to refuse another eviction", || {
            Ok(evictions(429)? > refused || world.aws.is_holding()?)
        })?;
        ensure!(!world.aws.is_holding()?, "the instance was to be terminated with its pods on it");
        ensure_eq!(on_old_node()?, PODS - gone);
        world.kubelet.state().may_ready = Some(1);
    }
    world.wait_for_event("Node", "AwaitingVolumeDetachment", "")?;
    ensure!(!world.aws.is_holding()?, "the instance was to be terminated with a volume attached");
    world.client().delete(&attachment)?;
    world.until("TerminateInstances", || world.aws.is_holding())?;
    ensure_eq!((on_old_node()?, evictions(201)?), (0, PODS));
    ensure!(
        !world.audit.requests()?.iter().any(|it| it.verb == "delete" && it.resource == "pods"),
        "a pod was deleted"
    );
    let has_node =
        || Ok::<_, anyhow::Error>(world.nodes()?.iter().any(|it| claim["status"]["nodeName"] == it.name()));
    ensure!(
        has_node()? && world.client().get(claim)?.is_some(),
        "the Node or the claim went before the instance"
    );

    world.kubelet.state().may_ready = None;
    world.aws.release_holds()?;
    world
        .until("the Node and the claim to go", || Ok(!has_node()? && world.client().get(claim)?.is_none()))?;
    ensure!(
        world.aws.running()?.iter().all(|it| claim["status"]["providerID"] != provider_id(it)),
        "the instance runs on"
    );
    world.wait_until_running("web", PODS).map(drop)
}

pub fn a_deleted_node_keeps_a_protected_pod_until_its_deadline(world: &mut World) -> Result<()> {
    let (mut pool, mut job) = (small_pool(), deployment("job", 1, "1"));
    pool["spec"]["template"]["spec"]["terminationGracePeriod"] = json!("1h");
    job["spec"]["template"]["metadata"]["annotations"] = json!({"karpenter.sh/do-not-disrupt": "true"});
    world.create(&[class("general"), pool, job])?;
    let _controller = world.run(PROVISION)?;
    let pod = world.wait_until_running("job", 1)?.remove(0);
    let (claim, node) = (world.claims()?.remove(0), world.nodes()?.remove(0));

    world.client().delete(&node)?;
    world.wait_for_event("Node", "FailedDraining", "do-not-disrupt")?;
    let node = world.client().get(&node)?.context("the Node went with its pod on it")?;
    ensure!(node["spec"]["taints"].items().iter().any(|it| it["key"] == "karpenter.sh/disrupted"), "{node}");
    ensure!(world.pods("job")?.iter().any(|it| it.name() == pod.name()), "the pod was removed early");

    let annotations = json!({"karpenter.sh/nodeclaim-termination-timestamp": "2020-01-01T00:00:00Z"});
    world.client().patch(&claim, &json!({"metadata": {"annotations": annotations}}))?;
    world.until("the claim to go", || Ok(world.client().get(&claim)?.is_none()))?;
    world.wait_for_event("Pod", "Disrupted", "terminationGracePeriod")?;
    ensure!(world.client().get(&node)?.is_none(), "the Node outlived its claim");
    ensure!(
        world.aws.running()?.iter().all(|it| claim["status"]["providerID"] != provider_id(it)),
        "the instance runs on"
    );
    world.wait_until_running("job", 1).map(drop)
}

/// An old instance with all the tags of `cluster`'s, and no claim. Returns its id.
pub fn plant(world: &World, cluster: &str) -> Result<Value> {
    let tags = json!({
        format!("kubernetes.io/cluster/{cluster}"): "owned",
        "eks:eks-cluster-name": cluster,
        "karpenter.sh/nodepool": "general",
        "karpenter.k8s.aws/ec2nodeclass": "general",
    });
    plant_with(world, tags)
}

fn plant_with(world: &World, tags: Value) -> Result<Value> {
    let instance = json!({"type": "m5.large", "zone": "eu-north-1a", "tags": tags, "ageSeconds": 3600});
    Ok(world.aws.send("POST", "instances", instance)?["id"].take())
}

pub fn leaks_are_collected_and_strangers_are_not(world: &mut World) -> Result<()> {
    let leak = plant(world, CLUSTER_NAME)?;
    let node_group = json!({"kubernetes.io/cluster/test": "owned", "eks:eks-cluster-name": CLUSTER_NAME});
    let strangers = [plant(world, "other")?, plant_with(world, node_group)?, plant_with(world, json!({}))?];
    world.create(&[class("general"), small_pool(), deployment("web", 1, "1")])?;
    let mut controller = world.run(PROVISION)?;
    world.wait_until_running("web", 1)?;
    let runs = |id: &Value| Ok::<_, anyhow::Error>(world.aws.running()?.iter().any(|it| it["id"] == *id));
    world.until("the leak to be terminated", || Ok(!runs(&leak)?))?;

    // A claim that cannot be read, here for a time out of range, still has its instance.
    let claim = world.claims()?.remove(0);
    let id = claim["status"]["providerID"].text().rsplit('/').next().context("no instance")?;
    let mut conditions = claim["status"]["conditions"].clone();
    conditions[0]["lastTransitionTime"] = json!("9999-12-31T23:59:59Z");
    world.client().patch_status(&claim, &json!({"conditions": conditions}))?;
    controller.wait_for_a_round("dryfit_errors_total{task=\"collect\"}")?;
    ensure!(runs(&json!(id))?, "its instance was taken for a leak");
    world.client().patch_status(&claim, &json!({"conditions": claim["status"]["conditions"]}))?;

    // The other way round: a claim whose instance EC2 has taken away.
    // Its replacement must not join as it is terminated: only a cloud controller removes such a Node.
    world.kubelet.state().is_booting = true;
    world.aws.send("DELETE", &format!("instances/{id}"), json!({}))?;
    let node = world.nodes()?.remove(0);
    world.until("the claim to go", || {
        // What kube-controller-manager does after 50 seconds of silence. The Node may be gone already.
        let _ = world
            .client()
            .patch_status(&node, &json!({"conditions": [{"type": "Ready", "status": "Unknown"}]}));
        Ok(world.client().get(&claim)?.is_none())
    })?;

    // Deleting a pool takes its nodes with it, and then the class can go.
    world.client().delete(&small_pool())?;
    world.client().delete(&class("general"))?;
    world.until("the class to go", || Ok(world.client().get(&class("general"))?.is_none()))?;
    controller.wait_for_a_round("dryfit_gc_runs_total")?;
    let left: Vec<Value> = world.aws.running()?.iter().map(|it| it["id"].clone()).collect();
    ensure_eq!(left, strangers);
    ensure_eq!((world.claims()?.len(), world.nodes()?.len(), world.aws.list("templates")?.len()), (0, 0, 0));
    Ok(())
}
