//! Stands in for the pod network. The API server opens each connection to a pod through this HTTP
//! CONNECT proxy, which leads every one to the controller's process on loopback.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use anyhow::{Context, Result, ensure};
use serde_json::json;

/// The controller's default for `/metrics` and `/catalog`, which the chart's Service has to lead to.
const METRICS_PORT: &str = ":8080 ";

#[derive(Clone, Default)]
pub struct Tunnel {
    target: Arc<Mutex<Option<String>>>,
}

impl Tunnel {
    /// Also returns the API server's flag.
    pub fn start(folder: &Path) -> Result<(Self, String)> {
        let (socket, file) = (folder.join("pods.socket"), folder.join("egress.json"));
        let connection = json!({"proxyProtocol": "HTTPConnect", "transport": {"uds": {"udsName": socket}}});
        let configuration = json!({
            "apiVersion": "apiserver.k8s.io/v1beta1",
            "kind": "EgressSelectorConfiguration",
            "egressSelections": [{"name": "cluster", "connection": connection}],
        });
        fs::write(&file, configuration.to_string())?;
        let (listener, tunnel) = (UnixListener::bind(socket)?, Self::default());
        let own = tunnel.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let own = own.clone();
                // A failure closes the connection, as a pod that is not there would.
                thread::spawn(move || own.relay(stream));
            }
        });
        Ok((tunnel, format!("--egress-selector-config-file={}", file.display())))
    }

    pub fn lead_to(&self, address: Option<String>) {
        *self.target.lock().unwrap_or_else(PoisonError::into_inner) = address;
    }

    fn relay(&self, mut stream: UnixStream) -> Result<()> {
        let mut reader = BufReader::new(stream.try_clone()?);
        let head: Vec<String> =
            reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
        ensure!(head.first().is_some_and(|line| line.contains(METRICS_PORT)), "nothing listens there");
        let target = self.target.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let mut pod = TcpStream::connect(target.context("no controller runs")?)?;
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        let mut inward = pod.try_clone()?;
        thread::spawn(move || {
            io::copy(&mut reader, &mut inward).and_then(|_| inward.shutdown(Shutdown::Write))
        });
        let _ = io::copy(&mut pod, &mut stream);
        Ok(stream.shutdown(Shutdown::Both)?)
    }
}
