//! Whether Karpenter's other controllers have had their say. Each answers nothing until they have.

use anyhow::Result;
use serde_json::Value;

use crate::control_plane::Client;
use crate::karpenter::objects::{condition, name};

pub fn pools(client: &Client) -> Result<Option<Vec<Value>>> {
    let classes = client.list("karpenter.k8s.aws/v1", "EC2NodeClass")?;
    if classes.iter().any(|class| condition(class, "Ready").is_none()) {
        return Ok(None);
    }
    let pools = client.list("karpenter.sh/v1", "NodePool")?;
    let judged = |pool: &Value| {
        let wanted = &pool["spec"]["template"]["spec"]["nodeClassRef"]["name"];
        let class_ready =
            classes.iter().any(|it| *wanted == name(it) && condition(it, "Ready") == Some(true));
        condition(pool, "NodeClassReady") == Some(class_ready)
            && condition(pool, "ValidationSucceeded")
                .is_some_and(|valid| condition(pool, "Ready") == Some(valid && class_ready))
    };
    Ok(pools.iter().all(judged).then_some(pools))
}

pub fn overlays(client: &Client) -> Result<Option<()>> {
    let overlays = client.list("karpenter.sh/v1alpha1", "NodeOverlay")?;
    Ok(overlays.iter().all(|it| condition(it, "ValidationSucceeded").is_some()).then_some(()))
}

pub fn buffered_pods(client: &Client) -> Result<Option<u32>> {
    let buffers = client.list("autoscaling.x-k8s.io/v1beta1", "CapacityBuffer")?;
    let pods = |buffer: &Value| {
        let replicas = buffer["status"]["replicas"].as_u64().unwrap_or_default() as u32;
        condition(buffer, "ReadyForProvisioning").map(|ready| if ready { replicas } else { 0 })
    };
    Ok(buffers.iter().map(pods).sum())
}
