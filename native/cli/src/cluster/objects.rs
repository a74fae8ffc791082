//! Lists each kind that the engine reads, a page at a time.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use dryfit_engine::{Source, Stored};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Cluster, Failure, REQUEST_TIMEOUT, tell};
use crate::sources::CLUSTER_NAME;
use crate::terminal::Terminal;
use crate::text::words;

const PAGE_SIZE: usize = 500;
/// A list starts over when the API server has forgotten the moment of its first page.
const MOST_STARTS: usize = 3;

#[derive(Default, Deserialize)]
struct Group {
    resources: Vec<Resource>,
}

#[derive(Deserialize)]
struct Resource {
    name: String,
    kind: String,
}

#[derive(Deserialize)]
struct Page {
    #[serde(default)]
    metadata: Position,
    items: Option<Vec<IgnoredAny>>,
}

#[derive(Default, Deserialize)]
struct Position {
    #[serde(default, rename = "continue")]
    next: String,
}

impl Cluster {
    /// Says on standard error what it read, and what it could not.
    pub fn objects(&self, terminal: &Terminal) -> Result<Source> {
        let (mut stored, mut groups) = (Stored::default(), BTreeMap::new());
        let (mut count, mut absent, mut forbidden) = (0, Vec::new(), Vec::new());
        for (kind, versions) in Stored::kinds() {
            let Some(path) = self.locate(kind, versions, &mut groups)? else {
                absent.push(kind);
                continue;
            };
            match self.list(&path, &mut stored) {
                Ok(listed) => count += listed,
                Err(Failure::Refused(403, _)) => forbidden.push(kind),
                Err(failure) => return Err(self.error(failure)),
            }
        }
        let mut message = format!("Read {} from {}.", words::count(count, "object"), self.title);
        for (lead, kinds) in [("It does not serve", &absent), ("You may not list", &forbidden)] {
            if !kinds.is_empty() {
                message += &format!(" {lead} these kinds: {}.", kinds.join(", "));
            }
        }
        tell(terminal, &message);
        forbidden.iter().for_each(|kind| stored.forbid(kind));
        Ok(stored.into_source(CLUSTER_NAME))
    }

    /// The path of the first of `versions` that is served. A list could not tell, since RBAC answers first.
    fn locate<'a>(
        &self,
        kind: &str,
        versions: &[&'a str],
        groups: &mut BTreeMap<&'a str, Group>,
    ) -> Result<Option<String>> {
        for &version in versions {
            let root = format!("/{}/{version}", if version.contains('/') { "apis" } else { "api" });
            if !groups.contains_key(version) {
                let group = match self.get(&root, REQUEST_TIMEOUT) {
                    Ok(text) => serde_json::from_str(&text).ok().with_context(|| {
                        format!("{} does not answer as a Kubernetes API server.", self.server)
                    })?,
                    Err(Failure::Refused(404, _)) if version != "v1" => Group::default(),
                    Err(failure) => return Err(self.error(failure)),
                };
                groups.insert(version, group);
            }
            let mut resources = groups[version].resources.iter();
            if let Some(resource) = resources.find(|it| it.kind == kind && !it.name.contains('/')) {
                return Ok(Some(format!("{root}/{}", resource.name)));
            }
        }
        Ok(None)
    }

    fn list(&self, path: &str, stored: &mut Stored) -> Result<usize, Failure> {
        let (mut own, mut count, mut next, mut starts) = (Stored::default(), 0, String::new(), 1);
        loop {
            let position = utf8_percent_encode(&next, NON_ALPHANUMERIC);
            let text =
                match self.get(&format!("{path}?limit={PAGE_SIZE}&continue={position}"), REQUEST_TIMEOUT) {
                    Err(Failure::Refused(410, _)) if starts < MOST_STARTS => {
                        (own, count, next, starts) = (Stored::default(), 0, String::new(), starts + 1);
                        continue;
                    }
                    answer => answer?,
                };
            let (added, position) =
                add_page(&text, &mut own).context(path.to_owned()).map_err(Failure::Other)?;
            (count, next) = (count + added, position);
            if next.is_empty() {
                stored.append(own);
                return Ok(count);
            }
        }
    }
}

/// Returns the number of objects, and where the next page starts.
fn add_page(text: &str, stored: &mut Stored) -> Result<(usize, String)> {
    let page: Page = serde_json::from_str(text).context("the answer is not a list")?;
    let listed = page.items.map_or(0, |items| items.len());
    let added = if listed == 0 { 0 } else { stored.add(text) };
    ensure!(added == listed, "only {added} of a page's {listed} objects could be read");
    Ok((added, page.metadata.next))
}
