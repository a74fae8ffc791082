//! NodeOverlays and CapacityBuffers.

use alloc::format;
use alloc::vec::Vec;

use super::common::{self, amounts, millionths, object_ref};
use super::expression::Dialect;
use super::requirements::requirements;
use crate::base::origin::At;
use crate::base::quantity::Quantity;
use crate::base::remedy::{Intent, Literal};
use crate::catalog::Price;
use crate::manifest::field::{Field, Judge, Keys, keys};
use crate::manifest::model::{CapacityBuffer, Meta, NodeOverlay, PriceChange};
use crate::manifest::syntax;

pub const OVERLAY: Keys = keys!(requirements weight price priceAdjustment capacity);
pub const BUFFER: Keys = keys!(podTemplateRef scalableRef replicas percentage limits provisioningStrategy);

pub fn overlay(root: Field, meta: Meta) {
    let spec = common::spec(root).required().with_keys(OVERLAY);
    for (resource, value) in spec.get("capacity").entries() {
        if value.is_present() && matches!(resource, "cpu" | "memory" | "ephemeral-storage" | "pods") {
            value
                .fault("invalid-value", "is set, but an overlay may add only extended resources")
                .mended_by([value.remove(Intent::Dropped)]);
        }
    }
    let overlay = NodeOverlay {
        meta,
        weight: spec.get("weight").on_scale(1, 10_000).unwrap_or(0),
        requirements: requirements(
            spec.get("requirements").required_like(|| Some(Literal::List(Vec::new()))),
            Dialect::Overlay,
        ),
        price: price_change(spec),
        capacity: amounts(spec.get("capacity")),
    };
    root.object.keep(|all| &mut all.overlays, overlay.meta.handle(), overlay);
}

fn price_change(spec: Field) -> Option<At<PriceChange>> {
    let (price, adjustment) = (spec.get("price"), spec.get("priceAdjustment"));
    if price.is_present() && adjustment.is_present() {
        adjustment
            .fault("invalid-value", "is set beside spec.price, but only one of the two is allowed")
            .and_at(price.origin())
            .mended_by([adjustment, price].map(|field| field.remove(Intent::Dropped)));
    }
    if let Some(text) = price.str() {
        if !syntax::is_decimal(text) {
            let digits = text.trim_start_matches('$').trim();
            let meant = [digits.into(), format!("0{digits}")].into_iter().find(|it| syntax::is_decimal(it));
            return price.invalid("a price such as \"0.25\"").mended_by(meant.map(|it| price.set(it))).none();
        }
        let amount = millionths(text).or_else(|| price.judged_by(Judge::Dryfit).invalid(TOO_LARGE).none())?;
        return Some(price.at(PriceChange::Set(Price(amount))));
    }
    let text = adjustment.str()?;
    if !is_adjustment(text) {
        let expected =
            "a signed amount or percentage, such as \"+0.05\" or \"-10%\", and no less than \"-100%\"";
        let meant = Some(format!("+{text}")).filter(|meant| is_adjustment(meant));
        return adjustment.invalid(expected).mended_by(meant.map(|meant| adjustment.set(meant))).none();
    }
    let change =
        parse_adjustment(text).or_else(|| adjustment.judged_by(Judge::Dryfit).invalid(TOO_LARGE).none())?;
    Some(adjustment.at(change))
}

const TOO_LARGE: &str = "below a billion";

fn is_adjustment(text: &str) -> bool {
    let is_number =
        |text: &str| syntax::is_decimal(text) || text.strip_prefix('.').is_some_and(syntax::is_digits);
    match (text.strip_suffix('%'), text.strip_prefix(['+', '-'])) {
        (Some(cut), _) if cut.starts_with('-') => {
            cut == "-100" || (syntax::is_decimal(&cut[1..]) && cut.find('.').unwrap_or(cut.len()) <= 3)
        }
        (_, Some(amount)) => is_number(amount.strip_suffix('%').unwrap_or(amount)),
        _ => false,
    }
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
    let spec = common::spec(root).judged_by(Judge::Dryfit).required().with_keys(BUFFER);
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
