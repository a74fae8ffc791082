//! Remedies for spreads and for pod affinity and anti-affinity.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::one_of;
use crate::base::origin::At;
use crate::base::remedy::{Change, Intent, Literal, Remedy, Spot};
use crate::base::symbol::{Sym, Symbols};
use crate::base::{names, text};
use crate::cluster::ClassId;
use crate::explain::{Explainer, wording};
use crate::manifest::model::{AffinityTerm, Expression, Operator, PodSpec};

const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
/// More domains than this are too many to list in a pod.
pub(super) const MOST_LISTED: usize = 12;

/// Has the pod require one of the domains, so that no other counts toward its spread.
pub fn confine(spec: &PodSpec, at: usize, domains: &[&str], symbols: &Symbols) -> Remedy {
    let (spread, key) = (&spec.spreads[at], spec.spreads[at].topology_key.value);
    let expression = one_of(key, domains.iter().copied(), symbols);
    let lists_them = |it: &Expression| {
        (it.key.value, it.operator) == (key, Operator::In)
            && it.values.iter().all(|it| domains.contains(&&symbols[it.value]))
    };
    let open = spec.required_terms.iter().filter(|term| !term.expressions.iter().any(lists_them));
    let mut changes: Vec<Change> = open
        .map(|term| Change::Append(Spot::at(term.origin).key("matchExpressions"), expression.clone()))
        .collect();
    if spec.required_terms.is_empty() {
        let terms = Spot::at(spec.origin)
            .path("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms");
        changes
            .push(Change::Append(terms, Literal::map([("matchExpressions", Literal::list([expression]))])));
    }
    let (name, list) = (wording::short_key(key, symbols), text::or(domains));
    let description = match changes.is_empty() {
        true => {
            format!("Remove nodeAffinityPolicy: Ignore, so that only {name} {list} counts toward the spread.")
        }
        false => format!("Have the pod require {name} {list}, so that no other counts toward the spread."),
    };
    changes.extend(
        (!spread.honor_affinity).then(|| Change::Remove(Spot::at(spread.origin).key("nodeAffinityPolicy"))),
    );
    Remedy::new(if domains.len() > 1 { Intent::Spelled } else { Intent::Dropped }, description, changes)
}

/// A deprecated key, which pools supply no domains for.
pub fn current_key(key: At<Sym>, symbols: &Symbols) -> Option<Remedy> {
    let current = &symbols[Some(names::unalias(key.value)).filter(|it| *it != key.value)?];
    Some(Remedy::new(
        Intent::Slip,
        format!("Use {current} as the topologyKey."),
        [Change::Set(Spot::at(key.origin), current.into())],
    ))
}

/// Turns a required term among `terms` into a preferred one.
pub fn prefer(term: &AffinityTerm, terms: &[AffinityTerm], what: &str) -> Remedy {
    let list = Spot::at(term.origin).up().up().key(PREFERRED);
    let new = list.clone().index(terms.iter().filter(|it| it.weight.is_some()).count());
    let changes = [
        Change::Append(list, Literal::map([("weight", Literal::bare(100))])),
        Change::Move(Spot::at(term.origin), new.key("podAffinityTerm")),
    ];
    Remedy::new(Intent::Dropped, format!("Make the {what} a preference."), changes)
}

impl Explainer<'_> {
    pub(in crate::explain) fn spread_remedies(&self, class: ClassId, at: usize) -> Vec<Remedy> {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        let spec = &cluster.class(class).spec;
        let (spread, domains) = (&spec.spreads[at], self.domains(class, at));
        let (key, field) = (spread.topology_key.value, |name: &str| Spot::at(spread.origin).key(name));
        let (open, blocked): (Vec<_>, Vec<_>) = domains.iter().partition(|it| it.launchable);
        let mut remedies: Vec<Remedy> = current_key(spread.topology_key, symbols).into_iter().collect();

        if !spread.honor_taints
            && !blocked.is_empty()
            && blocked.iter().all(|it| self.is_behind_taint(spec, it))
        {
            let description = "Set nodeTaintsPolicy: Honor, so that nodes and pools whose taints the pod does not tolerate stop counting.";
            remedies.push(Remedy::new(
                Intent::Spelled,
                description.into(),
                [Change::Set(field("nodeTaintsPolicy"), "Honor".into())],
            ));
        }
        let listed: Vec<_> = blocked.iter().filter_map(|it| self.listed_in_vain(key, it)).collect();
        if let Some(&first) = listed.first().filter(|_| listed.len() == blocked.len()) {
            let names = text::and(blocked.iter().map(|it| &symbols[it.name]));
            let description =
                format!("Remove {names} from the requirements of {}.", self.written.title(first));
            remedies.push(Remedy::new(
                Intent::Spelled,
                description,
                listed.iter().map(|&it| Change::Remove(Spot::at(it))),
            ));
        }
        if !blocked.is_empty() && (1..=MOST_LISTED).contains(&open.len()) {
            remedies.push(confine(
                spec,
                at,
                &open.iter().map(|it| &symbols[it.name]).collect::<Vec<_>>(),
                symbols,
            ));
        }
        if let Some(least) =
            spread.min_domains.filter(|it| it.value as usize > open.len() && !open.is_empty())
        {
            let description = format!("Lower minDomains to {}.", open.len());
            remedies.push(Remedy::new(
                Intent::Replaced,
                description,
                [Change::Set(Spot::at(least.origin), Literal::bare(open.len()))],
            ));
        }
        let soften = [Change::Set(field("whenUnsatisfiable"), "ScheduleAnyway".into())];
        let soften =
            soften.into_iter().chain(spread.min_domains.map(|it| Change::Remove(Spot::at(it.origin))));
        let description: String = "Make the spread ScheduleAnyway, which does not assure balance.".into();
        remedies.push(Remedy::new(Intent::Dropped, description, soften));
        remedies
    }
}
