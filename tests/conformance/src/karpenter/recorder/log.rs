//! Karpenter's log, read as it grows: its passes, and how each launch failed.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::karpenter::objects::text;

/// What one reconciliation of the provisioner logged. Pods are `namespace/name`.
#[derive(Debug, Default)]
pub struct LoggedPass {
    id: String,
    /// Whether it began after the setup was complete, and saw all of it.
    pub settled: bool,
    pub pending: u32,
    pub on_deleting_nodes: u32,
    pub ignored: Vec<String>,
    pub failed: Vec<String>,
    pub deferred: u32,
    pub unready_pools: BTreeSet<String>,
    pub no_pools: bool,
    pub planned_claims: u32,
    pub claimed_pods: u32,
    pub claims: Vec<String>,
    pub error: Option<String>,
}

impl LoggedPass {
    fn read(&mut self, line: &Value) {
        let number = |field: &str| line[field].as_u64().unwrap_or_default() as u32;
        let pod = || format!("{}/{}", text(&line["Pod"]["namespace"]), text(&line["Pod"]["name"]));
        match text(&line["message"]) {
            "computing scheduling decision for provisionable pod(s)" => {
                (self.pending, self.on_deleting_nodes) = (number("pending-pods"), number("deleting-pods"));
            }
            "ignoring pod" => self.ignored.push(pod()),
            "could not schedule pod" | "failed getting volume topology requirements" => {
                self.failed.push(pod())
            }
            "ignoring nodepool, not ready" => {
                _ = self.unready_pools.insert(text(&line["NodePool"]["name"]).into())
            }
            "no dynamic nodepools found" => self.no_pools = true,
            "skipping, awaiting nodeoverlay evaluation" => self.settled = false,
            "computed new nodeclaim(s) to fit pod(s)" => {
                (self.planned_claims, self.claimed_pods) = (number("nodeclaims"), number("pods"));
            }
            "created nodeclaim" => self.claims.push(text(&line["NodeClaim"]["name"]).into()),
            "Reconciler error" => self.error = Some(text(&line["error"]).into()),
            other if other.starts_with("skipping pod with Dynamic") => self.failed.push(pod()),
            other if other.starts_with("deferring scheduling decision") => {
                // As in `a, b, c, d, e and 3 other(s)`.
                let list = text(&line["Pods"]);
                let others =
                    list.strip_suffix(" other(s)").and_then(|it| it.rsplit(' ').next()?.parse().ok());
                self.deferred = list.split(", ").count() as u32 + others.unwrap_or(0);
            }
            _ => {}
        }
    }

    fn has_ended(&self) -> bool {
        self.no_pools
            || self.error.is_some()
            || (self.planned_claims > 0 && self.claims.len() as u32 == self.planned_claims)
    }
}

pub struct Log {
    reader: BufReader<File>,
    line: String,
    passes: VecDeque<LoggedPass>,
    /// Set once the setup is complete.
    pub settled: bool,
    /// By NodeClaim: the fleet that was noted for it, or none if it failed before CreateFleet.
    pub launches: BTreeMap<String, Option<String>>,
}

impl Log {
    pub fn open(file: &Path) -> Result<Self> {
        let reader = BufReader::new(File::open(file)?);
        Ok(Self {
            reader,
            line: String::new(),
            passes: VecDeque::new(),
            settled: false,
            launches: BTreeMap::new(),
        })
    }

    pub fn catch_up(&mut self) -> Result<()> {
        while self.reader.read_line(&mut self.line)? > 0 && self.line.ends_with('\n') {
            let line: Value = serde_json::from_str(&self.line).unwrap_or_default();
            self.line.clear();
            match text(&line["controller"]) {
                "provisioner" => self.read_pass(&line),
                "nodeclaim.lifecycle" => self.read_launch(&line),
                _ => {}
            }
        }
        Ok(())
    }

    fn read_pass(&mut self, line: &Value) {
        let id = text(&line["reconcileID"]);
        if let Some(pass) = self.passes.back_mut().filter(|pass| pass.id == id) {
            pass.read(line);
        } else if line["message"] == "ignoring pod" {
            // Every pass starts by ignoring the trigger pod.
            let mut pass = LoggedPass { id: id.into(), settled: self.settled, ..LoggedPass::default() };
            pass.read(line);
            self.passes.push_back(pass);
        }
    }

    fn read_launch(&mut self, line: &Value) {
        let error = text(&line["error"]);
        if line["message"] == "failed launching nodeclaim" || error.starts_with("launching nodeclaim") {
            let fleet =
                error.split_once("Noted as <").and_then(|(_, rest)| Some(rest.split_once('>')?.0.into()));
            self.launches.entry(text(&line["NodeClaim"]["name"]).into()).or_insert(fleet);
        }
    }

    /// The oldest pass that is over. One that plans no claim logs no end, so the next one shows it.
    pub fn next_pass(&mut self) -> Option<LoggedPass> {
        let over = self.passes.len() > 1 || self.passes.front()?.has_ended();
        over.then(|| self.passes.pop_front()).flatten()
    }
}
