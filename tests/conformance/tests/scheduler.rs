//! Tests that need a real control plane.

use std::env;

use anyhow::{Result, ensure};
use dryfit_conformance::control_plane::{Components, ControlPlane, Programs, wait_for};
use serde_json::json;

/// Whether the programs are there. Only CI must have them.
fn has_programs() -> Result<bool> {
    let Err(error) = Programs::find() else { return Ok(true) };
    ensure!(!env::var("CI").is_ok_and(|ci| ci == "true"), error);
    eprintln!("Skipped: {error}");
    Ok(false)
}

#[test]
fn a_control_plane_runs_its_components_and_is_wiped() -> Result<()> {
    if !has_programs()? {
        return Ok(());
    }
    let components = Components { scheduler: Some(json!({})), controllers: vec!["job-controller".into()] };
    let plane = ControlPlane::start(&components)?;
    let client = plane.client();
    let objects = [
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": "widgets.example.com"},
            "spec": {
                "group": "example.com",
                "scope": "Cluster",
                "names": {"kind": "Widget", "plural": "widgets"},
                "versions": [{
                    "name": "v1", "served": true, "storage": true, "subresources": {"status": {}},
                    "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
                }],
            },
        }),
        json!({
            "apiVersion": "example.com/v1",
            "kind": "Widget",
            "metadata": {"name": "held", "finalizers": ["example.com/hold"]},
            "status": {"ready": true},
        }),
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}),
        json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}, "status": {"allocatable": {"pods": "1"}}}),
        json!({
            "apiVersion": "batch/v1",
            "kind": "Job",
            "metadata": {"name": "report", "namespace": "shop"},
            "spec": {"template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "app"}]}}},
        }),
    ];
    for object in &objects {
        client.create(object)?;
    }
    assert_eq!(client.list("example.com/v1", "Widget")?[0]["status"]["ready"], true);
    wait_for("the Job's pod to be bound", || {
        Ok(client.list("v1", "Pod")?.into_iter().find(|pod| pod["spec"]["nodeName"] == "a"))
    })?;

    client.wipe()?;
    for object in &objects[1..] {
        assert_eq!(client.get(object)?, None);
    }
    Ok(())
}
