//! NodeOverlays and CapacityBuffers.

use super::common::{self, amounts, millionths, object_ref};
use super::expression::{Dialect, expressions};
use crate::base::origin::At;
use crate::base::quantity::Quantity;
use crate::catalog::Price;
use crate::manifest::field::Field;
use crate::manifest::keys::{Keys, keys};
use crate::manifest::model::{ApiVersion, CapacityBuffer, Meta, NodeOverlay, PriceChange};

const OVERLAY: Keys = keys!(requirements weight price priceAdjustment capacity);
const BUFFER: Keys = keys!(podTemplateRef scalableRef replicas percentage limits provisioningStrategy);

pub fn overlay(root: Field, meta: Meta) {
    let spec = common::spec(root, OVERLAY).required().with_keys(OVERLAY);
    for (resource, value) in spec.get("capacity").entries() {
        if matches!(resource, "cpu" | "memory" | "ephemeral-storage" | "pods") {
            value.fault("invalid-value", "is set, but an overlay may add only extended resources");
        }
    }
    let overlay = NodeOverlay {
        meta,
        weight: spec.get("weight").within(1, 10_000).unwrap_or(0),
        requirements: expressions(spec.get("requirements").required(), Dialect::Karpenter(ApiVersion::V1)),
        price: price_change(spec),
        capacity: amounts(spec.get("capacity")),
    };
    root.object.keep(|all| &mut all.overlays, overlay.meta.handle(), overlay);
}

fn price_change(spec: Field) -> Option<At<PriceChange>> {
    let (price, adjustment) = (spec.get("price"), spec.get("priceAdjustment"));
    if price.is_present() && adjustment.is_present() {
        adjustment.fault("invalid-value", "is set beside spec.price, but only one of the two is allowed");
    }
    if let Some(text) = price.str() {
        let amount = millionths(text).or_else(|| price.invalid("a price such as \"0.25\""))?;
        return Some(price.at(PriceChange::Set(Price(amount))));
    }
    let change = parse_adjustment(adjustment.str()?);
    let change = change
        .or_else(|| adjustment.invalid("a signed amount or percentage, such as \"+0.05\" or \"-10%\""))?;
    Some(adjustment.at(change))
}

fn parse_adjustment(text: &str) -> Option<PriceChange> {
    let unsigned = text.strip_prefix(['+', '-'])?;
    let sign = if text.starts_with('-') { -1 } else { 1 };
    Some(match unsigned.strip_suffix('%') {
        Some(percent) => PriceChange::Percent(Quantity(sign * (millionths(percent)? / 1000) as i64)),
        None => PriceChange::Add(sign * millionths(unsigned)? as i64),
    })
}

pub fn buffer(root: Field, meta: Meta) {
    let spec = common::spec(root, BUFFER).required().with_keys(BUFFER);
    let (template, scalable) = (spec.get("podTemplateRef"), spec.get("scalableRef"));
    if spec.mapping().is_some() && template.is_present() == scalable.is_present() {
        spec.fault("invalid-value", "must have exactly one of podTemplateRef and scalableRef");
    }
    let buffer = CapacityBuffer {
        meta,
        pod_template: template.present().and_then(|template| template.get("name").required_name()),
        scalable: object_ref(scalable),
        replicas: spec.get("replicas").count_at(),
        percentage: spec.get("percentage").count_at(),
        limits: amounts(spec.get("limits")),
    };
    root.object.keep(|all| &mut all.buffers, buffer.meta.handle(), buffer);
}
