//! Putting a scenario into the cluster, with every pending pod marked Unschedulable.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use dryfit_engine::Replicas;
use serde_json::{Value, json};

use super::wait;
use crate::control_plane::Client;
use crate::karpenter::objects::{condition, id, is_deleting, items, kind, name, of_kind, text, workload_of};
use crate::karpenter::prediction::Prediction;
use crate::karpenter::recording::Recording;

/// What kube-controller-manager runs to make the pods.
pub const CONTROLLERS: &str =
    "deployment-controller,replicaset-controller,statefulset-controller,horizontal-pod-autoscaler-controller";
/// How long the pods must stay the same before it is believed that dryfit expects the wrong number.
const QUIET: Duration = Duration::from_secs(5);

pub fn unschedulable() -> Value {
    json!({"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]})
}

/// A controller comes after the pods or ReplicaSets that it adopts, or it would make its own.
fn turn(object: &Value) -> usize {
    let late = ["Pod", "ReplicaSet", "Deployment", "StatefulSet", "HorizontalPodAutoscaler"];
    late.iter().position(|it| *it == kind(object)).map_or(0, |at| at + 1)
}

/// Unless it `disrupts`, Karpenter is to keep the nodes as they are.
pub fn create_all(client: &Client, recording: &Recording, disrupts: bool) -> Result<()> {
    let mut objects: Vec<&Value> = recording.objects.iter().filter(|it| kind(it) != "Scenario").collect();
    objects.sort_by_key(|object| turn(object));
    let mut uids = BTreeMap::new();
    for given in objects {
        let Some(mut object) = prepared(given, recording, &uids) else { continue };
        if kind(given) == "NodePool" && !disrupts {
            object["spec"]["disruption"] = json!({"consolidateAfter": "Never", "budgets": [{"nodes": "0"}]});
        }
        let created =
            client.create(&object).with_context(|| format!("creating {} {}", kind(given), name(given)))?;
        uids.insert((kind(given), name(given)), created["metadata"]["uid"].clone());
        if is_deleting(given) {
            client.delete(&created)?;
        }
        if kind(given) == "ReplicaSet" {
            wait("a ReplicaSet to adopt its pods", || {
                Ok(client
                    .get(given)?
                    .filter(|it| it["status"]["availableReplicas"] == it["spec"]["replicas"]))
            })?;
        }
    }
    Ok(())
}

/// Returns how many pods are pending.
pub fn stage(client: &Client, recording: &Recording, prediction: &Prediction) -> Result<u32> {
    create_all(client, recording, false)?;
    let mut waiting = await_pods(client, recording, prediction)?;
    for binding in &prediction.pass.early_bindings {
        let workload = workload_of(&recording.objects, &binding.pod);
        let at = waiting.iter().position(|pod| workload_of(&recording.objects, &id(pod)) == workload);
        client.bind(
            &waiting.remove(at.with_context(|| format!("{workload} has no pod to bind"))?),
            &binding.node,
        )?;
    }
    for pod in waiting.iter().filter(|pod| condition(pod, "PodScheduled").is_none()) {
        client.patch_status(pod, &unschedulable())?;
    }
    Ok(waiting.len() as u32)
}

/// The object as it is created. The changes stand for dryfit's options.
fn prepared(given: &Value, recording: &Recording, uids: &BTreeMap<(&str, &str), Value>) -> Option<Value> {
    let mut object = given.clone();
    let metadata = object["metadata"].as_object_mut()?;
    metadata.remove("deletionTimestamp");
    if let Some(mut owners) = metadata.remove("ownerReferences")
        && let Some(uid) = uids.get(&(kind(&owners[0]), text(&owners[0]["name"]))).cloned()
    {
        owners[0]["uid"] = uid;
        metadata.insert("ownerReferences".into(), owners);
    }
    let (scale, spec) = (recording.options.scale.get(&id(given)), &given["spec"]);
    match (kind(given), scale, recording.options.replicas) {
        // A role would have to exist in IAM, and plays no part in scheduling.
        ("EC2NodeClass", ..) => {
            object["spec"].as_object_mut()?.remove("role");
            object["spec"]["instanceProfile"] = json!("nodes");
        }
        ("Deployment", Some(replicas), _) => object["spec"]["replicas"] = json!(replicas),
        ("HorizontalPodAutoscaler", Some(_), _) => return None,
        // There are no metrics, so the autoscaler is held at the bound.
        ("HorizontalPodAutoscaler", _, Replicas::Min) => {
            object["spec"]["maxReplicas"] = spec["minReplicas"].clone()
        }
        ("HorizontalPodAutoscaler", _, Replicas::Max) => {
            object["spec"]["minReplicas"] = spec["maxReplicas"].clone()
        }
        _ => {}
    }
    Some(object)
}

/// The unbound pods, once the controllers have made theirs. dryfit's count only shortens the wait: a
/// recording during which the pods change is discarded.
fn await_pods(client: &Client, recording: &Recording, prediction: &Prediction) -> Result<Vec<Value>> {
    let pass = &prediction.pass;
    let given: BTreeSet<String> = of_kind(&recording.objects, "Pod").map(id).collect();
    let claimed = pass.claims.iter().flat_map(|claim| &claim.pods);
    let placed = pass.nominated.iter().chain(&pass.early_bindings).map(|binding| &binding.pod);
    let controllers: BTreeSet<String> = recording.objects.iter().filter(|it| turn(it) > 1).map(id).collect();
    let made =
        |pod: &String| !given.contains(pod) && controllers.contains(&workload_of(&recording.objects, pod));
    let expected =
        claimed.chain(placed).chain(&pass.failed).chain(&pass.deferred).filter(|pod| made(pod)).count();

    let (mut seen, mut since) = (BTreeSet::new(), Instant::now());
    wait("the controllers' pods", || {
        let autoscalers = client.list("autoscaling/v2", "HorizontalPodAutoscaler")?;
        let mut pods = client.list("v1", "Pod")?;
        let names: BTreeSet<String> = pods.iter().map(id).collect();
        let scaled = autoscalers.iter().all(|it| !items(&it["status"]["conditions"]).is_empty());
        if names != seen || !scaled {
            (seen, since) = (names, Instant::now());
        }
        let complete =
            scaled && (seen.iter().filter(|pod| made(pod)).count() == expected || since.elapsed() > QUIET);
        pods.retain(|pod| pod["spec"]["nodeName"].is_null() && !is_deleting(pod));
        Ok(complete.then_some(pods))
    })
}

/// What must not change while Karpenter's passes are recorded.
pub fn census(client: &Client) -> Result<BTreeSet<String>> {
    let objects = [client.list("v1", "Pod")?, client.list("v1", "Node")?].concat();
    Ok(objects
        .iter()
        .map(|it| format!("{} {} {}", id(it), it["spec"]["nodeName"], is_deleting(it)))
        .collect())
}

/// Also removes the kinds that only controllers create.
pub fn clear(client: &Client) -> Result<()> {
    let remove_all = |api_version, kinds: &[&str]| -> Result<()> {
        for kind in kinds {
            wait(kind, || {
                let left = client.list(api_version, kind)?;
                left.iter().try_for_each(|object| client.remove(object))?;
                Ok(left.is_empty().then_some(()))
            })?;
        }
        Ok(())
    };
    remove_all("apps/v1", &["Deployment", "StatefulSet", "ReplicaSet", "ControllerRevision"])?;
    client.wipe()?;
    remove_all("v1", &["PersistentVolumeClaim", "Event"])
}
