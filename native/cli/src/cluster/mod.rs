//! `--cluster`: reads a cluster through its API server, with nothing but GET requests.

mod controller;
mod objects;

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use kube_client::config::{KubeConfigOptions, Kubeconfig};
use kube_client::{Client, Config};
use tokio::runtime::{self, Runtime};

use crate::args::ClusterArgs;
use crate::terminal::Terminal;
use crate::text;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The API server itself gives up on a list after a minute.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(70);
/// Between tries, while the API server is too busy.
const PAUSES: [Duration; 3] = [Duration::from_secs(1), Duration::from_secs(2), Duration::from_secs(4)];

pub struct Cluster {
    client: Client,
    runtime: Runtime,
    /// As in `context prod`.
    title: String,
    server: String,
}

/// Why a request gave no text.
enum Failure {
    /// The API server's answer: an HTTP status and a message.
    Refused(u16, String),
    Other(anyhow::Error),
}

impl Cluster {
    /// Makes no request yet.
    pub fn connect(flags: &ClusterArgs) -> Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let (title, mut config) = runtime.block_on(configuration(flags))?;
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        // It would spend minutes on the 503 that a Service with no pods gives.
        config.default_retry = false;
        let server = config.cluster_url.to_string().trim_end_matches('/').to_owned();
        let client = runtime.block_on(async { Client::try_from(config) });
        let client =
            client.map_err(|error| anyhow!("Cannot use {title}: {}.", without_credentials(&error)))?;
        Ok(Self { client, runtime, title, server })
    }

    /// The context's.
    pub fn namespace(&self) -> &str {
        self.client.default_namespace()
    }

    fn get(&self, path: &str, patience: Duration) -> Result<String, Failure> {
        for pause in PAUSES {
            match self.get_once(path, patience) {
                Err(Failure::Refused(429, _)) => thread::sleep(pause),
                answer => return answer,
            }
        }
        self.get_once(path, patience)
    }

    fn get_once(&self, path: &str, patience: Duration) -> Result<String, Failure> {
        let request = http::Request::get(path).body(Vec::new()).map_err(|it| Failure::Other(it.into()))?;
        let answer = async { tokio::time::timeout(patience, self.client.request_text(request)).await };
        match self.runtime.block_on(answer) {
            Ok(Ok(text)) => Ok(text),
            Ok(Err(kube_client::Error::Api(status))) => Err(Failure::Refused(status.code, status.message)),
            Ok(Err(error)) => Err(Failure::Other(anyhow!("{}", anyhow::Error::from(error).root_cause()))),
            Err(_) => Err(Failure::Other(anyhow!("no answer came in {} seconds", patience.as_secs()))),
        }
    }

    fn error(&self, failure: Failure) -> anyhow::Error {
        let advice = if matches!(failure, Failure::Refused(401, _)) { " Log in again." } else { "" };
        anyhow!("Cannot read {} at {}: {}.{advice}", self.title, self.server, failure.cause())
    }
}

impl Failure {
    fn cause(&self) -> String {
        match self {
            Self::Refused(code, message) => format!("{} (HTTP {code})", message.trim()),
            Self::Other(error) => format!("{error:#}"),
        }
    }
}

async fn configuration(flags: &ClusterArgs) -> Result<(String, Config)> {
    let kubeconfig = match &flags.kubeconfig {
        Some(path) => Kubeconfig::read_from(path),
        None => Kubeconfig::read(),
    };
    let kubeconfig = match kubeconfig {
        Ok(kubeconfig) => kubeconfig,
        Err(error) => {
            // In a pod, as for kubectl. A kubeconfig that was named and is broken must not lead there.
            let is_named = flags.kubeconfig.is_some()
                || flags.context.is_some()
                || std::env::var_os("KUBECONFIG").is_some();
            let own = (!is_named).then(Config::incluster).and_then(Result::ok);
            return own.map(|it| ("this pod's cluster".into(), it)).with_context(|| unreadable(&error));
        }
    };
    let names: Vec<&str> = kubeconfig.contexts.iter().map(|it| it.name.as_str()).collect();
    let known = if names.is_empty() { "none".into() } else { text::words::list(&names, 10) };
    let context = (flags.context.clone().or(kubeconfig.current_context.clone()).filter(|it| !it.is_empty()))
        .with_context(|| format!("The kubeconfig has no current context. Give --context; it has {known}."))?;
    anyhow::ensure!(
        names.contains(&&*context),
        "The kubeconfig has no context \"{context}\". It has {known}."
    );
    let title = format!("context {context}");
    let options = KubeConfigOptions { context: Some(context), ..KubeConfigOptions::default() };
    let config = Config::from_custom_kubeconfig(kubeconfig, &options).await;
    Ok((title.clone(), config.map_err(|error| anyhow!("Cannot use {title}: {error}."))?))
}

/// A parser's error quotes the text, which holds credentials.
fn unreadable(error: &kube_client::config::KubeconfigError) -> String {
    use kube_client::config::KubeconfigError::{FindPath, ReadConfig};
    match error {
        ReadConfig(cause, path) => format!("Cannot read the kubeconfig {}: {cause}.", path.display()),
        FindPath => "There is no kubeconfig. Give --kubeconfig, or set KUBECONFIG.".into(),
        _ => "The kubeconfig is not valid. `kubectl config view` shows where.".into(),
    }
}

/// The library's messages quote what a credential plugin printed.
fn without_credentials(error: &kube_client::Error) -> String {
    use kube_client::client::AuthError::{AuthExecParse, AuthExecRun};
    match error {
        kube_client::Error::Auth(AuthExecRun { cmd, out }) => {
            let complaint = String::from_utf8_lossy(&out.stderr);
            format!("its credential plugin {cmd} failed ({}) {complaint}", out.status).trim_end().into()
        }
        kube_client::Error::Auth(AuthExecParse(_)) => {
            "its credential plugin printed something other than an ExecCredential".into()
        }
        other => other.to_string(),
    }
}

fn tell(terminal: &Terminal, message: &str) {
    terminal.complain(|page| text::aside(page, message));
}
