//! Label keys that were meant to be other ones.

use alloc::format;
use alloc::vec::Vec;

use super::{Linter, about};
use crate::base::finding::Finding;
use crate::base::origin::At;
use crate::base::remedy::{Change, Intent, Remedy, Spot};
use crate::base::symbol::{Sym, Symbols};
use crate::base::{Map, names, spelling};
use crate::cluster::class::Role;
use crate::explain::remedies::{is_label, rename_key};
use crate::explain::wording;
use crate::manifest::model::Operator;
use crate::scheduling::validation::is_restricted;

/// The well-known key that this one is misspelt for, or has the name of under another prefix.
pub fn meant_key(key: &str, symbols: &Symbols) -> Option<Sym> {
    let known = || {
        names::well_known()
            .filter(|&it| it != names::PROVISIONER_NAME && it != names::INSTANCE_PODS)
            .chain([names::HOSTNAME])
    };
    let (prefix, name) = key.rsplit_once('/').unwrap_or(("", key));
    let theirs = prefix.is_empty()
        || ["kubernetes.", "k8s.", "karpenter", "eks.amazonaws.com"].iter().any(|it| prefix.contains(it));
    let named = known().find(|&it| {
        let own = wording::short_key(it, symbols);
        theirs
            && (spelling::alike(name, own)
                || own.strip_prefix("instance-").is_some_and(|it| prefix.contains("karpenter") && it == name)
                || (name, own) == ("architecture", "arch"))
    });
    named.or_else(|| symbols.find(spelling::within(2, key, known().map(|it| &symbols[it]))?))
}

impl Linter<'_> {
    pub(super) fn keys(&self) -> Vec<Finding> {
        let (cluster, written, symbols) =
            (self.explainer.cluster, self.explainer.written, &self.explainer.cluster.symbols);
        let custom = |key: Sym| !names::is_well_known(names::unalias(key)) && !is_restricted(key, symbols);
        let in_pools: Vec<At<Sym>> = self
            .uses
            .iter()
            .filter(|it| it.pod.is_none())
            .map(|it| it.expression.key)
            .filter(|it| custom(it.value))
            .collect();
        let undefined = |key: Sym| {
            custom(key) && !self.on_nodes.contains_key(&key) && in_pools.iter().all(|it| it.value != key)
        };
        let mut known: Map<Sym, Option<At<Sym>>> = Map::default();
        let mut meant = |key: Sym| {
            *known.entry(key).or_insert_with(|| {
                let near = || {
                    let others = || in_pools.iter().filter(|it| it.value != key);
                    let name = |it: Sym| symbols[it].rsplit('/').next();
                    let near = spelling::meant(&symbols[key], others().map(|it| &symbols[it.value]));
                    others()
                        .find(|it| {
                            near.map_or(name(it.value) == name(key), |near| &symbols[it.value] == near)
                        })
                        .copied()
                };
                meant_key(&symbols[key], symbols).map(At::assumed).or_else(near)
            })
        };

        let mut findings = Vec::new();
        let mut report =
            |key: At<Sym>, meant: At<Sym>, effect: &str, change: &dyn Fn(&str) -> Change, pod| {
                let (title, old, new) =
                    (written.title(key.origin), &symbols[key.value], &symbols[meant.value]);
                let message = format!("{title}: {old} {effect}. Did you mean {new}?");
                let remedy = Remedy::new(Intent::Slip, format!("Write {new} for {old}."), [change(new)]);
                findings.push(about(
                    Finding::warning("misspelt-key", message)
                        .at(key.origin)
                        .near([meant.origin])
                        .mended_by([remedy]),
                    pod,
                ));
            };
        for it in &self.uses {
            let (expression, key) = (&it.expression, it.expression.key);
            let (effect, suspect) = match it.pod {
                // A pool may give its nodes any label, and a bare name such as `capacity-type` is a usual one.
                None => {
                    let selected =
                        self.uses.iter().any(|other| other.pod.is_some() && other.expression.key == key);
                    let deliberate = !symbols[key.value].contains('/') && (is_label(expression) || selected);
                    let borrowed =
                        is_label(expression) && symbols[key.value].starts_with("eks.amazonaws.com/");
                    (
                        "is not a well-known label, so Karpenter only copies it to the nodes and it rules out no instance type",
                        custom(key.value) && !deliberate && !borrowed,
                    )
                }
                // Charts name the labels of other kinds of node, in case there are any.
                Some((_, class)) => {
                    let in_case = it.preferred
                        || class.role == Role::Daemon
                        || class.spec.required_terms.len() > 1
                        || matches!(expression.operator, Operator::NotIn | Operator::DoesNotExist);
                    let foreign = symbols[key.value].starts_with("eks.amazonaws.com/")
                        || !symbols[key.value].contains('/');
                    ("is a label that no pool gives its nodes", undefined(key.value) && !(in_case && foreign))
                }
            };
            if let Some(meant) = suspect
                .then(|| meant(key.value))
                .flatten()
                .filter(|meant| it.pod.is_some() || names::is_well_known(meant.value))
            {
                report(key, meant, effect, &|new| rename_key(expression, new), it.pod);
            }
        }
        for pod @ (_, class) in self.pods() {
            let terms = class.spec.affinity.iter().chain(&class.spec.anti_affinity).map(|it| it.topology_key);
            for key in class
                .spec
                .spreads
                .iter()
                .map(|it| it.topology_key)
                .chain(terms)
                .filter(|it| undefined(it.value) && it.value != names::HOSTNAME)
            {
                if let Some(meant) = meant(key.value).filter(|_| !cluster.pools.is_empty()) {
                    report(
                        key,
                        meant,
                        "is a topologyKey that no pool gives its nodes",
                        &|new| Change::Set(Spot::at(key.origin), new.into()),
                        Some(pod),
                    );
                }
            }
        }
        findings
    }
}
