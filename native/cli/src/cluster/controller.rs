//! Finds dryfit's controller in the cluster, and asks it for its live catalog.

use std::time::Duration;

use dryfit_engine::Catalog;
use serde_json::Value;

use super::{Cluster, Failure, REQUEST_TIMEOUT, tell};
use crate::terminal::Terminal;

/// By the label that the chart gives it.
const SERVICES: &str = "/api/v1/services?labelSelector=app.kubernetes.io%2Fname%3Ddryfit-controller";
/// A firewall between the API server and the pod shows as silence.
const CATALOG_TIMEOUT: Duration = Duration::from_secs(15);

pub struct Controller {
    namespace: String,
    name: String,
    /// It launches the cluster's nodes, so Karpenter's faults do not apply.
    pub provisions: bool,
}

impl Cluster {
    pub fn controller(&self, terminal: &Terminal) -> Option<Controller> {
        let list = self.get(SERVICES, REQUEST_TIMEOUT).map_err(|failure| {
            let cause = match failure {
                Failure::Refused(403, _) => "you may not list Services".into(),
                other => other.cause(),
            };
            tell(terminal, &format!("Cannot look for dryfit's controller and its live prices: {cause}."));
        });
        let list: Value = serde_json::from_str(&list.ok()?).ok()?;
        let found = list["items"].as_array()?.iter().filter_map(|service| {
            let meta = &service["metadata"];
            let provisions = meta["labels"]["dryfit/mode"] == "provision";
            Some(Controller {
                namespace: meta["namespace"].as_str()?.into(),
                name: meta["name"].as_str()?.into(),
                provisions,
            })
        });
        let controller = found.min_by_key(|it| !it.provisions)?;
        if controller.provisions {
            tell(terminal, "dryfit's controller provisions this cluster, so --corrected is the default.");
        }
        Some(controller)
    }

    /// `None`, with the reason on standard error, if it has none for `region`.
    pub fn catalog(
        &self,
        controller: &Controller,
        region: Option<&str>,
        terminal: &Terminal,
    ) -> Option<Catalog> {
        let Controller { namespace, name, .. } = controller;
        let path = format!("/api/v1/namespaces/{namespace}/services/{name}:metrics/proxy/catalog");
        let catalog = self.get(&path, CATALOG_TIMEOUT).map_err(|it| it.cause()).and_then(|text| {
            let catalog = Catalog::parse(&text).map_err(|it| format!("line {}: {}", it.line, it.cause))?;
            match region.filter(|&it| it != catalog.region) {
                Some(region) => Err(format!("it is of {}, not of {region}", catalog.region)),
                None => Ok(catalog),
            }
        });
        let message = match &catalog {
            Ok(catalog) => format!("Using the catalog of {} from {namespace}/{name}.", catalog.region),
            Err(cause) => format!("Not using the live catalog of {namespace}/{name}: {cause}."),
        };
        tell(terminal, &message);
        catalog.ok()
    }
}
