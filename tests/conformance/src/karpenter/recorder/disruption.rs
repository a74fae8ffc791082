//! Drawing the first disruption out of Karpenter.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Recorder, controller, kubernetes_version, metrics, passes, settle, stage, wait};
use crate::control_plane::Client;
use crate::karpenter::disruption::{Command, Replacement};
use crate::karpenter::objects::{INSTANCE_TYPE, NODE_POOL, items, name, of_kind, text};
use crate::karpenter::recording::Recording;

/// It grows once the last of Karpenter's methods has been tried.
const LAST_METHOD: &str =
    "karpenter_voluntary_disruption_decision_evaluation_duration_seconds_count{consolidation_type=\"single\"";
/// How long the NodeClaims must stay the same before their conditions count as set.
const QUIET: Duration = Duration::from_secs(3);

impl Recorder {
    /// `None` if Karpenter tries every method and does nothing, or its pool's limit refuses the replacement.
    pub fn first_disruption(&self, scenario: &Recording) -> Result<Option<Command>> {
        let client = self.plane.client();
        stage::clear(client)?;
        let (spec, version) = (scenario.scenario_spec(), kubernetes_version(scenario));
        self.aws.open_account(&json!({"scenario": spec, "launchingPools": [], "pricesFirst": true, "kubernetesVersion": version}))?;
        stage::create_all(client, scenario, true)?;
        client.create(&passes::gate())?;
        let (mut karpenter, _) =
            controller::start(&self.karpenter, &self.plane, &self.aws.endpoint, scenario)?;
        wait("the pools' readiness", || karpenter.ensure_running().and_then(|()| settle::pools(client)))?;
        await_conditions(client)?;
        client.remove(&passes::gate())?;

        let logged = wait("a disruption", || {
            // Asked first, since a command is logged before its method ends.
            let is_over = metrics::value(&metrics::page()?, LAST_METHOD).is_some();
            let line = karpenter
                .log()
                .lines()
                .find(|it| it.contains("disrupting node(s)"))
                .map(serde_json::from_str::<Value>);
            Ok((is_over || line.is_some()).then_some(line.transpose()?))
        })?;
        let Some(logged) = logged else { return Ok(None) };
        let count = items(&logged["replacement-nodes"]).len();
        let claims = wait("the replacements", || {
            let mut claims = client.list("karpenter.sh/v1", "NodeClaim")?;
            claims.retain(|it| of_kind(&scenario.objects, "NodeClaim").all(|given| name(given) != name(it)));
            let is_refused = || {
                karpenter
                    .log()
                    .lines()
                    .any(|it| it.contains("launching replacement") && it.contains("exceeds limit"))
            };
            Ok((claims.len() >= count || is_refused()).then_some(claims))
        })?;
        if claims.len() < count {
            return Ok(None);
        }
        Ok(Some(Command {
            reason: text(&logged["command"]).split_once('/').context("a command has no reason")?.0.into(),
            nodes: items(&logged["disrupted-nodes"])
                .iter()
                .map(|it| text(&it["Node"]["name"]).into())
                .collect(),
            replacements: claims[..count].iter().map(replacement).collect(),
        }))
    }
}

/// Karpenter marks each claim as consolidatable or drifted soon after it starts.
fn await_conditions(client: &Client) -> Result<()> {
    let (mut seen, mut since) = (Vec::new(), Instant::now());
    wait("the claims' conditions", || {
        let mut claims = client.list("karpenter.sh/v1", "NodeClaim")?;
        claims.retain(|it| name(it) != name(&passes::gate()));
        if claims != seen {
            (seen, since) = (claims, Instant::now());
        }
        Ok((since.elapsed() > QUIET).then_some(()))
    })
}

fn replacement(claim: &Value) -> Replacement {
    let values = |key: &str| -> Vec<&str> {
        let own = items(&claim["spec"]["requirements"]).iter().filter(|it| it["key"] == key);
        own.flat_map(|it| items(&it["values"])).map(text).collect()
    };
    Replacement {
        pool: text(&claim["metadata"]["labels"][NODE_POOL]).into(),
        may_be_spot: values("karpenter.sh/capacity-type").contains(&"spot"),
        types: values(INSTANCE_TYPE).join(" "),
    }
}
