//! The chart's values and CRDs. Every other test runs under its roles.

use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::ensure_eq;
use crate::harness::chart::{self, NAME, helm, helm_ok};
use crate::harness::objects::small_pool;
use crate::harness::{Json, World, controller};

/// `DRYFIT_WRITE_DOCS` makes it so.
pub fn its_crds_are_those_of_the_types() -> Result<()> {
    let (file, output) =
        (chart::folder().join("files/crds.yaml"), Command::new(controller::binary()).arg("crds").output()?);
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    if env::var_os("DRYFIT_WRITE_DOCS").is_some() {
        fs::write(&file, &output.stdout)?;
    }
    ensure!(
        fs::read(&file)? == output.stdout,
        "run `dryfit-controller crds > native/controller/chart/files/crds.yaml`"
    );
    let meta: Value = serde_yaml::from_slice(&fs::read(chart::folder().join("Chart.yaml"))?)?;
    ensure_eq!([meta["version"].text(), meta["appVersion"].text()], [env!("CARGO_PKG_VERSION"); 2]);
    Ok(())
}

pub fn wrong_values_are_refused(world: &mut World) -> Result<()> {
    let folder = chart::folder().display().to_string();
    for (values, complaint) in [
        ("mode=provison", "mode"),
        ("clustername=test", "clustername"),
        ("mode=provision", "needs clusterName"),
        ("mode=provision,clusterName=test,aws.enabled=false", "needs AWS"),
        ("settings.MODE=provision", "sets MODE itself"),
    ] {
        let output = helm(&world.plane, &["template", NAME, &folder, "--set", values])?;
        let said = String::from_utf8(output.stderr)?;
        ensure!(!output.status.success() && said.contains(complaint), "{values} gives {said:?}");
    }
    world.install(chart::PROVISION)?;
    let second =
        helm(&world.plane, &["install", "second", &folder, "--set", "mode=provision,clusterName=test"])?;
    let said = String::from_utf8(second.stderr)?;
    ensure!(!second.status.success() && said.contains("only-one-release-may-provision"), "{said:?}");
    let rendered = helm_ok(&world.plane, &["template", NAME, &folder, "--include-crds"])?;
    ensure!(rendered.contains("value: \"advise\""), "the default is not advise");
    ensure!(
        !rendered.contains("CustomResourceDefinition"),
        "what `helm template` prints could replace Karpenter's CRDs"
    );
    Ok(())
}

/// Whether they are the chart's or Karpenter's, no install, upgrade or uninstall changes them.
pub fn crds_outlive_the_release(world: &mut World) -> Result<()> {
    world.create(&[small_pool()])?;
    world.install("mode=advise,crds.install=false")?;
    helm_ok(&world.plane, &["uninstall", NAME])?;
    world.install(chart::PROVISION)?;
    let gist = |all: &[Value]| -> Vec<String> {
        let fields = |it: &Value| {
            ["name", "uid", "generation", "annotations", "deletionTimestamp"]
                .map(|key| it["metadata"][key].to_string())
        };
        all.iter().map(|it| fields(it).join(" ")).collect()
    };
    let now = world.client().list("apiextensions.k8s.io/v1", "CustomResourceDefinition")?;
    ensure_eq!(now.len(), 4);
    ensure_eq!(gist(&now), gist(&world.definitions));
    ensure!(world.client().get(&small_pool())?.is_some(), "the pool went with the release");
    Ok(())
}
