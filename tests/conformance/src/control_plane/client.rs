//! A blocking client for any kind of object, as JSON.
//!
//! A method that acts on one object reads only its `apiVersion`, `kind`, namespace and name, so it
//! takes either the object or a [`reference`].

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::Request;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::wipe::Ledger;
use super::{PATIENCE, wait_for};

/// The API server's answer to a request that it turns down. Find it with `downcast_ref`.
#[derive(Debug)]
pub struct Refusal {
    pub code: u16,
    pub message: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.message, self.code)
    }
}

impl std::error::Error for Refusal {}

/// Names an object. The namespace of a cluster-scoped kind is ignored.
pub fn reference(api_version: &str, kind: &str, namespace: &str, name: &str) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": namespace, "name": name}})
}

/// How the API serves a kind.
#[derive(Clone, Debug)]
struct Resource {
    plural: String,
    namespaced: bool,
    has_status: bool,
}

#[derive(Debug)]
pub struct Client {
    agent: Agent,
    server: String,
    authorization: String,
    resources: Mutex<BTreeMap<(String, String), Resource>>,
    pub(super) ledger: Mutex<Ledger>,
}

impl Client {
    pub(super) fn new(server: &str, token: &str, certificate: &[u8]) -> Self {
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::new_with_certs(&[Certificate::from_der(certificate).to_owned()]))
            .unversioned_rustls_crypto_provider(Arc::new(cryptography()));
        let config = Agent::config_builder().tls_config(tls.build()).proxy(None).http_status_as_error(false);
        Self {
            agent: config.timeout_recv_response(Some(PATIENCE)).build().new_agent(),
            server: server.into(),
            authorization: format!("Bearer {token}"),
            resources: Mutex::default(),
            ledger: Mutex::default(),
        }
    }

    /// For another server with the same certificate.
    pub(super) fn for_server(&self, server: &str) -> Self {
        Self {
            agent: self.agent.clone(),
            server: server.into(),
            authorization: self.authorization.clone(),
            resources: Mutex::default(),
            ledger: Mutex::default(),
        }
    }

    /// Another client of the same server, for another thread to own.
    pub fn twin(&self) -> Self {
        self.for_server(&self.server)
    }

    pub(super) fn is_ready(&self) -> bool {
        let exists = |name| self.send("GET", &format!("/api/v1/namespaces/{name}"), None).is_ok();
        self.send("GET", "/readyz", None).is_ok()
            && ["default", "kube-system", "kube-public", "kube-node-lease"].into_iter().all(exists)
    }

    /// Creates an object, with its `status`, and returns it as stored. A namespaced object that
    /// names no namespace goes into `default`. A CRD's kind can be used as soon as this returns.
    pub fn create(&self, object: &Value) -> Result<Value> {
        let (api_version, kind) = type_of(object)?;
        self.note_kind(api_version, kind)?;
        let created = match self.call("POST", &self.collection(object)?, Some(object)) {
            // Some namespaces are there from the start.
            Err(error) if kind == "Namespace" && code(&error) == Some(409) => self.patch(object, object)?,
            result => result?,
        };
        if kind == "CustomResourceDefinition" {
            self.await_custom_kind(&created)?;
            return Ok(created);
        }
        let status = &object["status"];
        if status.is_object()
            && !holds(&created["status"], status)
            && self.resource(api_version, kind)?.has_status
        {
            return self.patch_status(&created, status);
        }
        Ok(created)
    }

    /// The object as admission would leave it. Nothing is stored.
    pub fn dry_run(&self, object: &Value) -> Result<Value> {
        self.call("POST", &format!("{}?dryRun=All", self.collection(object)?), Some(object))
    }

    /// As `dry_run`, but an unknown field is refused, as it is for kubectl.
    pub fn strict_dry_run(&self, object: &Value) -> Result<Value> {
        self.call(
            "POST",
            &format!("{}?dryRun=All&fieldValidation=Strict", self.collection(object)?),
            Some(object),
        )
    }

    pub fn get(&self, object: &Value) -> Result<Option<Value>> {
        unless_absent(self.call("GET", &self.path(object)?, None))
    }

    /// The objects of a kind in all namespaces.
    pub fn list(&self, api_version: &str, kind: &str) -> Result<Vec<Value>> {
        let path = format!("{}/{}", root(api_version), self.resource(api_version, kind)?.plural);
        let mut items: Vec<Value> = serde_json::from_value(self.call("GET", &path, None)?["items"].take())?;
        for item in &mut items {
            item["apiVersion"] = json!(api_version);
            item["kind"] = json!(kind);
        }
        Ok(items)
    }

    /// The events of a kind, which start with its present objects.
    pub fn watch(&self, api_version: &str, kind: &str) -> Result<impl Iterator<Item = Value> + Send + use<>> {
        // A watch that names no version waits for its cache to reach etcd's, which an older etcd never tells it.
        let path = format!("{}/{}", root(api_version), self.resource(api_version, kind)?.plural);
        let mut list = self.call("GET", &path, None)?;
        let version = list["metadata"]["resourceVersion"].as_str().context("the list has no version")?;
        let uri = format!("{}{path}?watch=1&resourceVersion={version}", self.server);
        let present: Vec<Value> = serde_json::from_value(list["items"].take())?;
        let request = self.agent.get(uri).header("Authorization", &self.authorization);
        let body = request.config().timeout_recv_response(None).build().call()?.into_body().into_reader();
        let changes = serde_json::Deserializer::from_reader(std::io::BufReader::new(body))
            .into_iter()
            .map_while(Result::ok);
        Ok(present.into_iter().map(|it| json!({"type": "ADDED", "object": it})).chain(changes))
    }

    /// Applies a JSON merge patch.
    pub fn patch(&self, object: &Value, patch: &Value) -> Result<Value> {
        self.call("PATCH", &self.path(object)?, Some(patch))
    }

    /// Merges `status` into the object's.
    pub fn patch_status(&self, object: &Value, status: &Value) -> Result<Value> {
        self.call("PATCH", &format!("{}/status", self.path(object)?), Some(&json!({"status": status})))
    }

    pub fn bind(&self, pod: &Value, node: &str) -> Result<()> {
        let binding = json!({
            "apiVersion": "v1",
            "kind": "Binding",
            "metadata": {"name": pod["metadata"]["name"]},
            "target": {"kind": "Node", "name": node},
        });
        self.call("POST", &format!("{}/binding", self.path(pod)?), Some(&binding)).map(drop)
    }

    /// Deletes with no grace period. An object with finalizers stays, marked as being deleted.
    pub fn delete(&self, object: &Value) -> Result<()> {
        let path = format!("{}?gracePeriodSeconds=0&propagationPolicy=Background", self.path(object)?);
        unless_absent(self.call("DELETE", &path, None)).map(drop)
    }

    pub(super) fn path(&self, object: &Value) -> Result<String> {
        let name = object["metadata"]["name"].as_str().context("the object has no name")?;
        Ok(format!("{}/{name}", self.collection(object)?))
    }

    fn collection(&self, object: &Value) -> Result<String> {
        let (api_version, kind) = type_of(object)?;
        let Resource { plural, namespaced, .. } = self.resource(api_version, kind)?;
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or("default");
        let scope = if namespaced { format!("/namespaces/{namespace}") } else { String::new() };
        Ok(format!("{}{scope}/{plural}", root(api_version)))
    }

    fn resource(&self, api_version: &str, kind: &str) -> Result<Resource> {
        self.discover(api_version, kind)?
            .with_context(|| format!("the API server has no {api_version} {kind}"))
    }

    fn discover(&self, api_version: &str, kind: &str) -> Result<Option<Resource>> {
        let mut known = self.resources.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (api_version.to_owned(), kind.to_owned());
        if !known.contains_key(&key) {
            let group = unless_absent(self.call("GET", &root(api_version), None))?.unwrap_or_default();
            let all = || group["resources"].as_array().into_iter().flatten();
            let names =
                all().filter(|it| it["kind"] == kind).filter_map(|it| Some((it["name"].as_str()?, it)));
            for (plural, entry) in names.filter(|(name, _)| !name.contains('/')) {
                let has_status = all().any(|it| it["name"] == format!("{plural}/status"));
                let namespaced = entry["namespaced"] == true;
                known.insert(key.clone(), Resource { plural: plural.into(), namespaced, has_status });
            }
        }
        Ok(known.get(&key).cloned())
    }

    fn await_custom_kind(&self, definition: &Value) -> Result<()> {
        let spec = &definition["spec"];
        let stored = spec["versions"].as_array().into_iter().flatten().find(|it| it["storage"] == true);
        let names =
            || Some((spec["group"].as_str()?, stored?["name"].as_str()?, spec["names"]["kind"].as_str()?));
        let (group, version, kind) = names().context("the CRD names no kind")?;
        let api_version = format!("{group}/{version}");
        wait_for(kind, || Ok(self.note_kind(&api_version, kind).ok()))
    }

    pub fn call(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Value> {
        let answer = self.send(method, path, body).with_context(|| format!("{method} {path}"))?;
        Ok(serde_json::from_slice(&answer)?)
    }

    pub(super) fn send(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Vec<u8>> {
        let media_type = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.server))
            .header("Authorization", &self.authorization)
            .header("Content-Type", media_type);
        let mut response = match body {
            Some(body) => self.agent.run(request.body(body.to_string())?)?,
            None => self.agent.run(request.body(())?)?,
        };
        let answer = response.body_mut().with_config().read_to_vec()?;
        if response.status().is_success() {
            return Ok(answer);
        }
        let status: Value = serde_json::from_slice(&answer).unwrap_or_default();
        let message = status["message"].as_str().map_or_else(|| String::from_utf8_lossy(&answer), Into::into);
        Err(Refusal { code: response.status().as_u16(), message: message.into_owned() }.into())
    }
}

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, which loopback does not need")]
pub(super) fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn type_of(object: &Value) -> Result<(&str, &str)> {
    object["apiVersion"].as_str().zip(object["kind"].as_str()).context("the object has no apiVersion or kind")
}

fn root(api_version: &str) -> String {
    format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" })
}

/// Whether merging `part` into `whole` would change nothing.
fn holds(whole: &Value, part: &Value) -> bool {
    match part.as_object() {
        Some(fields) => fields.iter().all(|(key, value)| holds(&whole[key], value)),
        None => whole == part,
    }
}

fn code(error: &anyhow::Error) -> Option<u16> {
    error.downcast_ref::<Refusal>().map(|refusal| refusal.code)
}

pub(super) fn unless_absent(result: Result<Value>) -> Result<Option<Value>> {
    match result {
        Err(error) if code(&error) == Some(404) => Ok(None),
        result => result.map(Some),
    }
}
