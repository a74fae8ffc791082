//! Starting Karpenter's controller, with the rights to plan and create but not to remove anything.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::log::Log;
use crate::control_plane::{ControlPlane, Process};
use crate::karpenter::objects::text;
use crate::karpenter::recording::Recording;

const USER: &str = "karpenter";

/// Without `delete` and evictions, nodes that are being deleted keep their pods, and a NodeClaim that
/// cannot be launched stays to be read.
pub fn grant_rights(plane: &ControlPlane) -> Result<()> {
    let api = "rbac.authorization.k8s.io";
    let rules = json!([
        {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch", "update", "patch"]},
        {"apiGroups": ["*"], "resources": ["nodeclaims", "events"], "verbs": ["create"]},
    ]);
    let role = json!({"apiVersion": format!("{api}/v1"), "kind": "ClusterRole", "metadata": {"name": USER}, "rules": rules});
    let binding = json!({
        "apiVersion": format!("{api}/v1"),
        "kind": "ClusterRoleBinding",
        "metadata": {"name": USER},
        "roleRef": {"apiGroup": api, "kind": "ClusterRole", "name": USER},
        "subjects": [{"apiGroup": api, "kind": "User", "name": USER}],
    });
    for object in [role, binding] {
        plane.client().keep(&plane.client().create(&object)?);
    }
    let mut kubeconfig: Value = serde_json::from_slice(&fs::read(plane.kubeconfig())?)?;
    kubeconfig["users"][0]["user"]["as"] = json!(USER);
    Ok(fs::write(plane.folder().join(USER), kubeconfig.to_string())?)
}

pub fn start(
    binary: &Path,
    plane: &ControlPlane,
    aws: &str,
    recording: &Recording,
) -> Result<(Process, Log)> {
    let mut command = Command::new(binary);
    command.env_clear().env("KUBECONFIG", plane.folder().join(USER)).env("HOME", plane.folder()).envs([
        // This one endpoint stands for every service.
        ("AWS_ENDPOINT_URL", aws),
        ("AWS_REGION", recording.region()),
        ("AWS_ACCESS_KEY_ID", "local"),
        ("AWS_SECRET_ACCESS_KEY", "local"),
        ("AWS_EC2_METADATA_DISABLED", "true"),
        ("CLUSTER_NAME", "dryfit"),
        ("CLUSTER_ENDPOINT", "https://127.0.0.1"),
        ("EKS_CONTROL_PLANE", "true"),
        // With dry runs, a Windows class crashes its reconciler in a region that does not sell m5.large.
        ("DISABLE_DRY_RUN", "true"),
        ("DISABLE_LEADER_ELECTION", "true"),
        ("DISABLE_CLUSTER_STATE_OBSERVABILITY", "true"),
        ("LOG_LEVEL", "debug"),
        // All pods are there before a pass can start, so there is nothing to wait for.
        ("BATCH_IDLE_DURATION", "5ms"),
        ("BATCH_MAX_DURATION", "50ms"),
        ("GOGC", "400"),
        ("GOMAXPROCS", "1"),
    ]);
    let settings = recording.scenario_spec()["karpenter"]["settings"].as_object();
    command.envs(settings.into_iter().flatten().map(|(name, value)| (name, text(value))));
    let process = Process::start("karpenter", &mut command, plane.folder())?;
    Ok((process, Log::open(&plane.folder().join("karpenter.log"))?))
}
