//! Pods as small squares. Each workload has a colour and, for those who cannot tell colours apart, a tag.

use std::collections::{BTreeMap, BTreeSet};

use dryfit_engine::report::Plan;
use leptos::prelude::*;

use crate::format::{count, number};

/// As many as `tokens.css` defines.
const COLOURS: usize = 8;
/// More pods of one workload than this become one square and a count.
const MAX_REPEATS: u32 = 6;
const MAX_WORKLOADS: usize = 10;

struct Style {
    tag: String,
    /// DaemonSets have none: they are on every node, and should not draw the eye.
    colour: Option<usize>,
}

/// Tags that recall a name, best first: `W`, `Wa`, `We`… for `web-api`, and `W`, `W12`… for `web-12`.
fn tags(name: &str) -> impl Iterator<Item = String> {
    let mut letters = name.chars().filter(char::is_ascii_alphanumeric);
    let initial = letters.next().unwrap_or('x').to_ascii_uppercase();
    let last_word = name.rsplit_once('-').map(|(_, word)| match word.parse::<u16>() {
        Ok(number) => number.to_string(),
        Err(_) => word.chars().take(1).collect(),
    });
    let suffixes = [String::new()].into_iter().chain(last_word).chain(letters.map(String::from));
    suffixes.map(move |suffix| format!("{initial}{suffix}"))
}

/// The style of each workload of a plan, by id.
pub struct Legend(BTreeMap<String, Style>);

impl Legend {
    pub fn of(plan: &Plan) -> Self {
        let mut taken = BTreeSet::new();
        let mut colours = (0..COLOURS).cycle();
        let styles = plan.workloads.iter().enumerate().map(|(index, workload)| {
            let name = workload.id.rsplit('/').next().unwrap_or_default();
            let tag = tags(name).find(|tag| taken.insert(tag.clone())).unwrap_or_else(|| format!("#{index}"));
            let colour = if workload.kind == "DaemonSet" { None } else { colours.next() };
            (workload.id.clone(), Style { tag, colour })
        });
        Self(styles.collect())
    }

    /// One pod of the workload.
    pub fn square(&self, id: &str) -> impl IntoView + use<> {
        let style = self.0.get(id);
        let class = match style.and_then(|style| style.colour) {
            Some(colour) => format!("pod colour-{colour}"),
            None => "pod daemon".into(),
        };
        view! { <span class=class aria-hidden="true">{style.map(|style| style.tag.clone())}</span> }
    }

    /// So many pods of the workload.
    pub fn squares(&self, id: &str, pods: u32) -> impl IntoView + use<> {
        let label = format!("{} of {id}", count(pods, "pod"));
        let many = pods > MAX_REPEATS;
        view! {
            <span class="replicas" role="img" aria-label=label.clone() title=label>
                {(0..if many { 1 } else { pods }).map(|_| self.square(id)).collect_view()}
                {many.then(|| view! { <span class="times">{format!("×{}", number(pods))}</span> })}
            </span>
        }
    }

    /// All the pods of a node, DaemonSets last.
    pub fn node_pods(&self, pods: &BTreeMap<String, u32>) -> impl IntoView + use<> {
        let mut pods: Vec<_> = pods.iter().collect();
        pods.sort_by_key(|(id, _)| self.0.get(*id).is_none_or(|style| style.colour.is_none()));
        let (shown, hidden) = pods.split_at(pods.len().min(MAX_WORKLOADS));
        let hidden: u32 = hidden.iter().map(|(_, pods)| **pods).sum();
        let rest = (hidden > 0).then(|| format!("+{}", count(hidden, "pod")));
        view! {
            <div class="pods">
                {shown.iter().map(|(id, pods)| self.squares(id, **pods)).collect_view()}
                {rest.map(|rest| view! { <span class="times">{rest}</span> })}
            </div>
        }
    }
}
