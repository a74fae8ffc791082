//! The API server's own record of what each ServiceAccount asked for.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::Json;

pub struct Audit {
    log: PathBuf,
    start: u64,
}

#[derive(Debug)]
pub struct Request {
    pub verb: String,
    /// As in `pods/eviction`; empty for a path such as `/version`.
    pub resource: String,
    pub name: String,
    pub uri: String,
    pub status: u64,
    /// RBAC turned it down.
    pub denied: bool,
    /// When it was answered, in RFC 3339.
    pub time: String,
}

impl Request {
    pub fn is_write(&self) -> bool {
        !["get", "list", "watch"].contains(&&*self.verb)
    }
}

impl Audit {
    /// Also returns the API server's flags.
    pub fn new(folder: &Path) -> Result<(Self, [String; 2])> {
        let (policy, log) = (folder.join("audit-policy.json"), folder.join("audit.log"));
        let rules = json!({
            "apiVersion": "audit.k8s.io/v1",
            "kind": "Policy",
            "omitStages": ["RequestReceived"],
            "rules": [{"level": "Metadata", "userGroups": ["system:serviceaccounts"]}, {"level": "None"}],
        });
        fs::write(&policy, rules.to_string())?;
        fs::write(&log, "")?;
        let flags = [
            format!("--audit-policy-file={}", policy.display()),
            format!("--audit-log-path={}", log.display()),
        ];
        Ok((Self { log, start: 0 }, flags))
    }

    pub fn forget(&mut self) -> Result<()> {
        self.start = fs::metadata(&self.log)?.len();
        Ok(())
    }

    pub fn requests(&self) -> Result<Vec<Request>> {
        let (mut file, mut text) = (File::open(&self.log)?, String::new());
        file.seek(SeekFrom::Start(self.start))?;
        file.read_to_string(&mut text)?;
        // The first or the last line may be cut short.
        Ok(text.lines().filter_map(|line| serde_json::from_str(line).ok()).map(|it| request(&it)).collect())
    }
}

fn request(event: &Value) -> Request {
    let object = &event["objectRef"];
    let parts: Vec<&str> =
        ["resource", "subresource"].iter().filter_map(|key| object[key].as_str()).collect();
    Request {
        verb: event["verb"].text().into(),
        resource: parts.join("/"),
        name: object["name"].text().into(),
        uri: event["requestURI"].text().into(),
        status: event["responseStatus"]["code"].as_u64().unwrap_or(0),
        denied: event["annotations"]["authorization.k8s.io/decision"] == "forbid",
        time: event["stageTimestamp"].text().into(),
    }
}
