//! The local AWS, in the tests' terms.

use std::path::PathBuf;

use anyhow::{Context, Result};
use dryfit_conformance::local_aws::{self, LocalAws};
use serde_json::{Value, json};

use super::{Json, root};

/// Its catalog is among the smaller ones.
pub const REGION: &str = "eu-north-1";

pub fn python() -> Result<PathBuf> {
    local_aws::python().context("the local AWS has no Python")
}

pub struct Aws(pub LocalAws);

impl Aws {
    pub fn start() -> Result<Self> {
        Ok(Self(LocalAws::start(&python()?, &root().join("catalog-snapshots"), REGION)?))
    }

    pub fn list(&self, what: &str) -> Result<Vec<Value>> {
        self.0.get(what)
    }

    pub fn send(&self, method: &str, what: &str, body: Value) -> Result<Value> {
        self.0.send(method, what, &body)
    }

    /// Terminated ones too.
    pub fn instances(&self) -> Result<Vec<Value>> {
        self.list("instances")
    }

    pub fn running(&self) -> Result<Vec<Value>> {
        Ok(self.instances()?.into_iter().filter(|it| it["state"] != "terminated").collect())
    }

    /// Those that are no dry runs.
    pub fn calls_of(&self, action: &str) -> Result<Vec<Value>> {
        Ok(self
            .list("calls")?
            .into_iter()
            .filter(|it| it["action"] == action && it["dryRun"] != true)
            .collect())
    }

    pub fn add_fault(&self, fault: Value) -> Result<()> {
        self.send("POST", "faults", fault).map(drop)
    }

    pub fn is_holding(&self) -> Result<bool> {
        Ok(!self.list("holds")?.is_empty())
    }

    pub fn release_holds(&self) -> Result<()> {
        self.send("DELETE", "holds", json!({})).map(drop)
    }
}

pub fn provider_id(instance: &Value) -> String {
    format!("aws:///{}/{}", instance["zone"].text(), instance["id"].text())
}
