//! LimitRanges: the defaults that they give containers, and the pods that they refuse.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::base::origin::Origin;
use crate::base::quantity::Quantity;
use crate::base::symbol::{Sym, Symbols};
use crate::cluster::class::requests_of;
use crate::manifest::model::{Amount, Bounds, Container, LimitRange, PodSpec};
use crate::scheduling::resources::{Resources, show};

/// Why the API server refuses a pod, with the pod's line and that of the rule.
pub type Refusal = (String, [Origin; 2]);

fn find(amounts: &[Amount], resource: Sym) -> Option<&Amount> {
    amounts.iter().find(|amount| amount.resource == resource)
}

pub fn apply(ranges: &[&LimitRange], spec: &mut PodSpec, symbols: &Symbols) -> Option<Refusal> {
    default_pod_requests(spec);
    for range in ranges {
        spec.containers.iter_mut().for_each(|container| apply_defaults(range, container));
    }
    let (requests, limits) =
        (total(spec, |it| &it.requests, &spec.requests), total(spec, |it| &it.limits, &spec.limits));
    ranges.iter().find_map(|range| {
        let of_container = spec.containers.iter().find_map(|it| {
            let (why, origins) = above_own_limit(it, symbols)
                .or_else(|| violation(&range.container, &it.requests, &it.limits, it.origin, symbols))?;
            Some((format!("container {} {why}", &symbols[it.name]), origins))
        });
        let (why, origins) = of_container.or_else(|| {
            let (why, origins) = violation(&range.pod, &requests, &limits, spec.origin, symbols)?;
            Some((format!("the pod as a whole {why}"), origins))
        })?;
        Some((format!("under LimitRange {}, {why}", &symbols[range.meta.name]), origins))
    })
}

/// Pod-level requests are defaulted before a LimitRange adds to the containers'.
fn default_pod_requests(spec: &mut PodSpec) {
    let requests = requests_of(spec).minus(&Resources::from_amounts(&spec.overhead));
    for limit in &spec.limits {
        if find(&spec.requests, limit.resource).is_none() {
            spec.requests.push(Amount { quantity: requests.get(limit.resource), ..*limit });
        }
    }
}

/// A container's own limit stands in for its request before any default does.
fn apply_defaults(range: &LimitRange, container: &mut Container) {
    let fill = |own: &mut Vec<Amount>, defaults: &[Amount]| {
        for default in defaults {
            if find(own, default.resource).is_none() {
                own.push(*default);
            }
        }
    };
    let Bounds { min, max, .. } = &range.container;
    fill(&mut container.requests, &container.limits);
    for defaults in [&range.default_requests, &range.default_limits, max, min] {
        fill(&mut container.requests, defaults);
    }
    for defaults in [&range.default_limits, max] {
        fill(&mut container.limits, defaults);
    }
}

/// The pod's peak of each resource that some container lists, unless the pod has a figure of its own.
fn total(spec: &PodSpec, list: fn(&Container) -> &Vec<Amount>, own: &[Amount]) -> Vec<Amount> {
    let as_requests =
        |it: &Container| Container { requests: list(it).clone(), limits: Vec::new(), ..it.clone() };
    let peak = requests_of(&PodSpec {
        containers: spec.containers.iter().map(as_requests).collect(),
        ..PodSpec::default()
    });
    let mut total = own.to_vec();
    for amount in spec.containers.iter().flat_map(list) {
        if find(&total, amount.resource).is_none() {
            total.push(Amount { quantity: peak.get(amount.resource), ..*amount });
        }
    }
    total
}

fn above_own_limit(container: &Container, symbols: &Symbols) -> Option<Refusal> {
    container.requests.iter().find_map(|request| {
        let limit = find(&container.limits, request.resource).filter(|it| request.quantity > it.quantity)?;
        Some(beyond("requests", request, "above the limit", limit, symbols))
    })
}

fn beyond(verb: &str, own: &Amount, relation: &str, bound: &Amount, symbols: &Symbols) -> Refusal {
    let [has, may] = [own, bound].map(|it| show(it.resource, it.quantity, symbols));
    (format!("{verb} {has} {}, {relation} of {may}", &symbols[own.resource]), [own.origin, bound.origin])
}

fn violation(
    bounds: &Bounds,
    requests: &[Amount],
    limits: &[Amount],
    holder: Origin,
    symbols: &Symbols,
) -> Option<Refusal> {
    let lacks = |what: &str, bound: &Amount, rule: &str| {
        Some((
            format!("has no {} {what}, which {rule} needs", &symbols[bound.resource]),
            [holder, bound.origin],
        ))
    };
    let stated =
        |resource| [("requests", find(requests, resource)), ("has a limit of", find(limits, resource))];
    let below = bounds.min.iter().find_map(|min| match stated(min.resource) {
        [(_, None), _] => lacks("request", min, "the minimum"),
        both => both.into_iter().find_map(|(verb, own)| {
            Some(beyond(
                verb,
                own.filter(|it| it.quantity < min.quantity)?,
                "below the minimum",
                min,
                symbols,
            ))
        }),
    });
    let above = bounds.max.iter().find_map(|max| match stated(max.resource) {
        [_, (_, None)] => lacks("limit", max, "the maximum"),
        both => both.into_iter().rev().find_map(|(verb, own)| {
            Some(beyond(
                verb,
                own.filter(|it| it.quantity > max.quantity)?,
                "above the maximum",
                max,
                symbols,
            ))
        }),
    });
    let uneven = bounds.max_ratio.iter().find_map(|ratio| {
        match stated(ratio.resource).map(|(_, own)| own.filter(|it| it.quantity != Quantity::ZERO)) {
            [None, _] => lacks("request", ratio, "maxLimitRequestRatio"),
            [_, None] => lacks("limit", ratio, "maxLimitRequestRatio"),
            [Some(request), Some(limit)] => {
                let relation = format!("more than {} times the request", ratio.quantity.to_decimal());
                let over = i128::from(limit.quantity.0) * 1000
                    > i128::from(request.quantity.0) * i128::from(ratio.quantity.0);
                over.then(|| {
                    (
                        beyond("has a limit of", limit, &relation, request, symbols).0,
                        [limit.origin, ratio.origin],
                    )
                })
            }
        }
    });
    below.or(above).or(uneven)
}
