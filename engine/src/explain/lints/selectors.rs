//! Pod selectors that miss the pods they were meant for.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Linter, about};
use crate::base::finding::Finding;
use crate::base::order::Order;
use crate::base::origin::Origin;
use crate::base::remedy::{Change, Intent, Literal, Remedy, Spot};
use crate::base::symbol::Symbols;
use crate::base::{spelling, text};
use crate::cluster::class::{PodClass, Role};
use crate::explain::remedies::rename_key;
use crate::explain::wording;
use crate::manifest::model::{Expression, LabelSelector, Labels, Operator};
use crate::scheduling::matching::selects;

/// The changes that make the selector select these labels, if each entry that fails is a slip for one.
pub fn respelt(
    selector: &LabelSelector,
    labels: &Labels,
    symbols: &Symbols,
) -> Option<(Vec<Change>, Vec<Origin>)> {
    let failing =
        selector.expressions.iter().filter(|it| !selects(core::slice::from_ref(it), labels, symbols));
    let mend = |it: &Expression| {
        let (&[value], Operator::In) = (it.values.as_slice(), it.operator) else { return None };
        let slip = |own, meant| spelling::is_slip(&symbols[own], &symbols[meant]);
        labels.iter().find_map(|label| match (label.key == it.key.value, label.value == value.value) {
            (true, _) if slip(value.value, label.value) => {
                Some((Change::Set(Spot::at(value.origin), symbols[label.value].into()), label.origin))
            }
            (_, true) if slip(it.key.value, label.key) => {
                Some((rename_key(it, &symbols[label.key]), label.origin))
            }
            _ => None,
        })
    };
    failing.map(mend).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty()).map(|it| it.into_iter().unzip())
}

impl Linter<'_> {
    pub(super) fn selectors(&self) -> Vec<Finding> {
        let symbols = &self.explainer.cluster.symbols;
        let mut findings = Vec::new();
        for pod @ (_, class) in self.pods().filter(|(_, class)| class.role == Role::Regular) {
            let misses = |selector: &LabelSelector| !selects(&selector.expressions, &class.labels, symbols);
            for spread in class.spec.spreads.iter().filter(|it| it.selector.as_ref().is_none_or(misses)) {
                let rule = format!("topology spread on {}", &symbols[spread.topology_key.value]);
                findings.push(about(
                    self.missed(class, &rule, spread.selector.as_ref(), spread.origin),
                    Some(pod),
                ));
            }
            // Anti-affinity is often to other pods, so only a near miss tells.
            for term in &class.spec.anti_affinity {
                let selector =
                    term.selector.as_ref().filter(|it| respelt(it, &class.labels, symbols).is_some());
                if selector.is_some_and(|it| {
                    !self.pods().any(|(_, other)| selects(&it.expressions, &other.labels, symbols))
                }) {
                    let rule = format!("pod anti-affinity on {}", &symbols[term.topology_key.value]);
                    findings.push(about(self.missed(class, &rule, selector, term.origin), Some(pod)));
                }
            }
            if findings.len() >= super::MOST_OF_A_KIND {
                break;
            }
        }
        findings
    }

    fn missed(
        &self,
        class: &PodClass,
        rule: &str,
        selector: Option<&LabelSelector>,
        holder: Origin,
    ) -> Finding {
        let symbols = &self.explainer.cluster.symbols;
        let mut own: Vec<_> = class.labels.iter().filter(|it| !it.origin.same(Origin::NONE)).collect();
        own.order_by_key(|it| &symbols[it.key]);
        let failing = || {
            selector
                .iter()
                .flat_map(|it| &it.expressions)
                .filter(|it| !selects(core::slice::from_ref(it), &class.labels, symbols))
        };
        let asks = match selector {
            Some(_) => format!("selects {}", text::and(failing().map(|it| wording::expression(it, symbols)))),
            None => "has no labelSelector".into(),
        };
        let have: String = match own.as_slice() {
            [] => "no labels".into(),
            own => text::and(own.iter().map(|it| format!("{}: {}", &symbols[it.key], &symbols[it.value]))),
        };
        let message = format!(
            "{}: the {rule} {asks}, so it does not count its own pods, which have {have}. They can all land in one domain.",
            self.explainer.written.title(holder)
        );
        let labels = Literal::map([(
            "matchLabels",
            Literal::map(own.iter().map(|it| (&symbols[it.key], symbols[it.value].into()))),
        )]);
        let (changes, related) =
            selector.and_then(|it| respelt(it, &class.labels, symbols)).unwrap_or_else(|| {
                (
                    Vec::from([Change::Set(Spot::at(holder).key("labelSelector"), labels)]),
                    own.iter().take(2).map(|it| it.origin).collect(),
                )
            });
        let remedy = (!own.is_empty())
            .then(|| Remedy::new(Intent::Slip, "Select the pods' own labels.".into(), changes));
        let lines =
            failing().flat_map(|it| it.values.first().map(|it| it.origin).into_iter().chain([it.origin]));
        Finding::warning("selector-misses-own-pods", message)
            .at_all(lines.chain(selector.is_none().then_some(holder)))
            .near(related)
            .mended_by(remedy)
    }
}
