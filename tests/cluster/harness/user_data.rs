//! Reads user data as each image's own boot code would. It shares nothing with the code that writes it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use mail_parser::{MessageParser, MimeHeaders};
use serde_json::{Value, json};

use super::Json;

/// What the kubelet is started with.
#[derive(Debug, Default)]
pub struct Boot {
    pub cluster: String,
    pub endpoint: String,
    pub certificate: String,
    pub labels: BTreeMap<String, String>,
    pub taints: Vec<Value>,
    pub max_pods: Option<u64>,
    pub windows: bool,
}

pub fn read(text: &str) -> Result<Boot> {
    if text.trim_start().starts_with("<powershell>") {
        return windows(text);
    }
    if text.starts_with("#!") {
        return bootstrap_script(text)?.context("the script does not run bootstrap.sh");
    }
    if !text.starts_with("MIME-Version:") {
        return bottlerocket(text);
    }
    let message = MessageParser::default().parse(text).context("the user data is not MIME")?;
    let mut boot = None;
    // A later part wins.
    for part in &message.parts {
        let body = String::from_utf8_lossy(part.contents());
        match part.content_type().and_then(|it| it.subtype()) {
            Some("node.eks.aws") => boot = Some(node_config(&body)?),
            Some("x-shellscript") => boot = bootstrap_script(&body)?.or(boot),
            _ => {}
        }
    }
    boot.context("no part of the user data joins a cluster")
}

/// AL2023.
fn node_config(text: &str) -> Result<Boot> {
    let config: Value = serde_yaml::from_str(text)?;
    ensure!(
        config["apiVersion"] == "node.eks.aws/v1alpha1" && config["kind"] == "NodeConfig",
        "not a NodeConfig"
    );
    let (cluster, kubelet) = (&config["spec"]["cluster"], &config["spec"]["kubelet"]);
    let mut boot = Boot {
        cluster: cluster["name"].text().into(),
        endpoint: cluster["apiServerEndpoint"].text().into(),
        certificate: cluster["certificateAuthority"].text().into(),
        taints: kubelet["config"]["registerWithTaints"].items().into(),
        max_pods: kubelet["config"]["maxPods"].as_u64(),
        ..Boot::default()
    };
    ensure!(
        boot.cluster.is_empty() || cluster["cidr"].text().contains('/'),
        "nodeadm needs the service CIDR"
    );
    kubelet["flags"].items().iter().try_for_each(|flag| boot.take_flags(flag.text()))?;
    Ok(boot)
}

/// AL2, and any script of the user's that calls the same.
fn bootstrap_script(text: &str) -> Result<Option<Boot>> {
    let text = text.replace("\\\n", " ");
    let Some(line) = text.lines().rfind(|line| line.starts_with("/etc/eks/bootstrap.sh")) else {
        return Ok(None);
    };
    let words = words(line, false)?;
    let mut boot = Boot {
        cluster: words.get(1).context("bootstrap.sh needs the cluster's name")?.clone(),
        endpoint: after(&words, "--apiserver-endpoint").into(),
        certificate: after(&words, "--b64-cluster-ca").into(),
        ..Boot::default()
    };
    boot.take_flags(after(&words, "--kubelet-extra-args"))?;
    Ok(Some(boot))
}

fn windows(text: &str) -> Result<Boot> {
    ensure!(
        text.trim_end().ends_with("</powershell>") && text.contains("Start-EKSBootstrap.ps1"),
        "no bootstrap"
    );
    let text = text.replace("`\n", " ");
    let words = words(text.lines().rfind(|line| line.contains("-EKSClusterName")).unwrap_or_default(), true)?;
    let mut boot = Boot {
        cluster: after(&words, "-EKSClusterName").into(),
        endpoint: after(&words, "-APIServerEndpoint").into(),
        certificate: after(&words, "-Base64ClusterCA").into(),
        windows: true,
        ..Boot::default()
    };
    boot.take_flags(after(&words, "-KubeletExtraArgs"))?;
    Ok(boot)
}

fn bottlerocket(text: &str) -> Result<Boot> {
    let document: Value = toml::from_str(text).context("the user data is of no known form")?;
    let settings = &document["settings"]["kubernetes"];
    let table = |key: &str| settings[key].as_object().into_iter().flatten();
    let taints = table("node-taints")
        .flat_map(|(key, list)| list.items().iter().map(move |it| format!("{key}={}", it.text())));
    Ok(Boot {
        cluster: settings["cluster-name"].text().into(),
        endpoint: settings["api-server"].text().into(),
        certificate: settings["cluster-certificate"].text().into(),
        labels: table("node-labels").map(|(key, value)| (key.clone(), value.text().into())).collect(),
        taints: taints.map(|it| taint(&it)).collect::<Result<_>>()?,
        max_pods: settings["max-pods"].as_u64(),
        windows: false,
    })
}

impl Boot {
    fn take_flags(&mut self, flags: &str) -> Result<()> {
        for flag in words(flags, false)? {
            let (name, value) =
                flag.split_once('=').with_context(|| format!("{flag} is no flag of the kubelet"))?;
            let items = value.split(',').filter(|it| !it.is_empty());
            match name {
                "--node-labels" => {
                    for label in items {
                        let (key, value) =
                            label.split_once('=').with_context(|| format!("{label} is no label"))?;
                        self.labels.insert(key.into(), value.into());
                    }
                }
                "--register-with-taints" => self.taints = items.map(taint).collect::<Result<_>>()?,
                "--max-pods" => self.max_pods = Some(value.parse()?),
                _ => {}
            }
        }
        Ok(())
    }
}

/// From `key=value:Effect` or `key:Effect`.
fn taint(text: &str) -> Result<Value> {
    let (pair, effect) = text.rsplit_once(':').with_context(|| format!("the taint {text} has no effect"))?;
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    Ok(json!({"key": key, "value": value, "effect": effect}))
}

fn after<'a>(words: &'a [String], flag: &str) -> &'a str {
    words.iter().skip_while(|word| *word != flag).nth(1).map_or("", String::as_str)
}

/// Splits a command as a POSIX shell does, or as PowerShell does.
fn words(line: &str, powershell: bool) -> Result<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut rest = line.chars().peekable();
    while let Some(next) = rest.next() {
        let kept = match (quote, next) {
            (Some('\''), '\'') if powershell && rest.peek() == Some(&'\'') => rest.next(),
            (Some(open), _) if next == open => {
                quote = None;
                None
            }
            (None | Some('"'), '\\') if !powershell => rest.next(),
            (None, '\'' | '"') => {
                quote = Some(next);
                None
            }
            (None, ' ') => {
                words.extend(word.take());
                continue;
            }
            _ => Some(next),
        };
        word.get_or_insert_default().extend(kept);
    }
    if quote.is_some() {
        bail!("a quote is not closed in {line}");
    }
    words.extend(word);
    Ok(words)
}
