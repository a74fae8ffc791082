//! Karpenter's metrics. Each lane has a loopback of its own, so the port is the default one.

use anyhow::Result;

pub fn page() -> Result<String> {
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let mut reply = agent.get("http://127.0.0.1:8080/metrics").call()?;
    Ok(reply.body_mut().with_config().limit(u64::MAX).read_to_string()?)
}

/// Of the first series whose name and labels start so.
pub fn value(page: &str, series: &str) -> Option<f64> {
    page.lines().find(|line| line.starts_with(series))?.rsplit(' ').next()?.parse().ok()
}
