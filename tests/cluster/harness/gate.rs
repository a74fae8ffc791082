//! An admission webhook that holds one of the controller's writes, so that a test can act at that very step.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use dryfit_conformance::control_plane::{Client, ControlPlane};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

use super::wait_for;

/// Tells a step by the object before and after the write.
pub type Step = fn(&Value, &Value) -> bool;

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// This many writes of the step go by first.
    Waiting(usize),
    Holding,
    Open,
}

type Shared = Arc<(Mutex<State>, Condvar)>;

/// Dropping it turns the held write down, and lets all others by.
pub struct Gate {
    state: Shared,
    address: SocketAddr,
    client: Client,
    registration: Value,
}

impl Gate {
    pub fn close(plane: &ControlPlane, step: Step, skip: usize) -> Result<Self> {
        let [certificate, key] = ["tls.crt", "tls.key"].map(|name| fs::read(plane.folder().join(name)));
        let certificate = certificate?;
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, which loopback does not need")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(
                vec![CertificateDer::from_pem_slice(&certificate)?],
                PrivateKeyDer::from_pem_slice(&key?)?,
            )?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let (address, state) =
            (listener.local_addr()?, Arc::new((Mutex::new(State::Waiting(skip)), Condvar::new())));
        let (tls, shared) = (Arc::new(tls), state.clone());
        thread::spawn(move || {
            let is_open = || *shared.0.lock().unwrap_or_else(PoisonError::into_inner) == State::Open;
            for stream in listener.incoming().flatten().take_while(|_| !is_open()) {
                let (tls, shared) = (tls.clone(), shared.clone());
                thread::spawn(move || review(stream, tls, step, &shared));
            }
        });
        let registration = plane.client().create(&json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": "ValidatingWebhookConfiguration",
            "metadata": {"name": "gate"},
            "webhooks": [{
                "name": "gate.dryfit.test",
                "clientConfig": {"url": format!("https://{address}"), "caBundle": BASE64_STANDARD.encode(certificate)},
                "rules": [{
                    "apiGroups": ["", "karpenter.sh"],
                    "apiVersions": ["v1"],
                    "operations": ["CREATE", "UPDATE"],
                    "resources": ["nodes", "nodeclaims", "nodeclaims/status"],
                }],
                "matchConditions": [{"name": "controller", "expression": "'system:serviceaccounts' in request.userInfo.groups || request.dryRun"}],
                "admissionReviewVersions": ["v1"],
                "sideEffects": "None",
                "timeoutSeconds": 30,
            }],
        }))?;
        let gate = Self { state, address, client: plane.client().twin(), registration };
        // The API server learns of a webhook through a watch.
        let probe = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "probe"}});
        wait_for("the webhook to be in force", || {
            let refusal = plane.client().dry_run(&probe).err();
            Ok(refusal.filter(|it| format!("{it:#}").contains("denied the request")))
        })?;
        Ok(gate)
    }

    pub fn is_holding(&self) -> bool {
        *self.state.0.lock().unwrap_or_else(PoisonError::into_inner) == State::Holding
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        // If this fails, the next write does too, and says why.
        let _ = self.client.delete(&self.registration);
        *self.state.0.lock().unwrap_or_else(PoisonError::into_inner) = State::Open;
        self.state.1.notify_all();
        // Ends the listener's thread.
        let _ = TcpStream::connect(self.address);
    }
}

fn review(stream: TcpStream, tls: Arc<ServerConfig>, step: Step, shared: &Shared) -> Result<()> {
    let mut reader = BufReader::new(StreamOwned::new(ServerConnection::new(tls)?, stream));
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let length =
        head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.context("the review has no length")?];
    reader.read_exact(&mut body)?;
    let request = serde_json::from_slice::<Value>(&body)?["request"].take();

    let is_probe = request["dryRun"] == true;
    let (mut state, mut allowed) = (shared.0.lock().unwrap_or_else(PoisonError::into_inner), !is_probe);
    match *state {
        State::Waiting(left) if !is_probe && step(&request["oldObject"], &request["object"]) => {
            (*state, allowed) = (left.checked_sub(1).map_or(State::Holding, State::Waiting), left > 0);
        }
        _ => {}
    }
    drop(shared.1.wait_while(state, |state| !allowed && !is_probe && *state == State::Holding));

    let response = json!({"uid": request["uid"], "allowed": allowed});
    let answer =
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
            .to_string();
    let head = "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nConnection: close";
    let stream = reader.get_mut();
    stream.write_all(format!("{head}\r\nContent-Length: {}\r\n\r\n{answer}", answer.len()).as_bytes())?;
    Ok(stream.flush()?)
}
