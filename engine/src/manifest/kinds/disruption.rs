//! A pool's `disruption` block and durations.

use alloc::format;
use alloc::vec::Vec;

use crate::base::origin::At;
use crate::base::remedy::Intent;
use crate::manifest::field::{Field, Judge, Keys, keys};
use crate::manifest::model::{Budget, CountOrPercent, Disruption, Policy};
use crate::manifest::{guess, syntax};

pub const KEYS: Keys = keys!(consolidationPolicy consolidateAfter budgets);
pub const KEYS_BETA: Keys = keys!(consolidationPolicy consolidateAfter budgets expireAfter);
pub const BUDGET: Keys = keys!(nodes schedule duration reasons);
const BUDGET_BETA: Keys = keys!(nodes schedule duration);
const MOST_BUDGETS: usize = 50;
/// In the order of `Reason`.
const REASONS: Keys = keys!(Underutilized Empty Drifted);

pub fn read(disruption: Field, v1: bool) -> Disruption {
    let mut read = Disruption::default();
    if disruption.with_keys(if v1 { KEYS } else { KEYS_BETA }).mapping().is_none() {
        return read;
    }
    let (policy, after) = (disruption.get("consolidationPolicy"), disruption.get("consolidateAfter"));
    read.consolidate_after = duration(after, true).unwrap_or(read.consolidate_after);
    if v1 {
        if policy.str() == Some("WhenUnderutilized") {
            let renamed = "WhenEmptyOrUnderutilized";
            policy
                .invalid(&format!("{renamed}, its name in karpenter.sh/v1"))
                .mended_by([policy.set(renamed)]);
        }
        policy.one_of(keys!(WhenEmpty WhenEmptyOrUnderutilized Balanced));
        after.expected_like(Some("0s".into()));
    } else {
        let chosen = policy.one_of(keys!(WhenEmpty WhenUnderutilized));
        if chosen == Some("WhenEmpty") {
            after.expected_like(Some("0s".into()));
        } else if chosen.is_some() == policy.is_present() && after.str().is_some_and(|text| text != "Never") {
            after
                .invalid("Never or left out, unless consolidationPolicy is WhenEmpty")
                .mended_by([after.remove(Intent::Dropped)]);
        }
    }
    read.policy = policy.at(match policy.node().and_then(|it| it.as_str()) {
        Some("WhenEmpty") => Policy::WhenEmpty,
        Some("Balanced") => Policy::Balanced,
        _ => Policy::WhenEmptyOrUnderutilized,
    });
    if let Some(budgets) = disruption.get("budgets").present() {
        read.budgets = budgets.at_most(MOST_BUDGETS).list(|it| Some(budget(it, v1)));
    }
    read
}

fn budget(budget: Field, v1: bool) -> Budget {
    let nodes = budget.with_keys(if v1 { BUDGET } else { BUDGET_BETA }).get("nodes");
    let is_budget = |text: &str| match text.strip_suffix('%') {
        Some(percent) => percent == "100" || (percent.len() <= 2 && syntax::is_digits(percent)),
        None => syntax::is_digits(text),
    };
    if let Some(text) = nodes.str().filter(|text| !is_budget(text)) {
        let meant = Some(text.replace(' ', "")).filter(|meant| is_budget(meant));
        nodes
            .invalid("a count, or a percentage from 0% to 100%")
            .mended_by(meant.map(|meant| nodes.set(meant)));
    }
    let (schedule, duration) = (budget.get("schedule"), budget.get("duration"));
    if schedule.is_present() != duration.is_present() {
        budget.fault("invalid-value", "has only one of schedule and duration, but must have both or neither");
    }
    if let Some(text) = schedule.str().filter(|text| !syntax::is_schedule(text)) {
        let meant = Some(format!("@{text}")).filter(|meant| syntax::is_schedule(meant));
        schedule
            .invalid("five cron fields, or a macro such as @daily")
            .mended_by(meant.map(|meant| schedule.set(meant)));
    }
    if let Some(text) = duration.text().filter(|text| !syntax::is_window(text)) {
        let meant = guess::seconds(text).map(guess::duration).filter(|meant| syntax::is_window(meant));
        duration
            .invalid("a duration in h and m, such as 1h30m")
            .mended_by(meant.map(|meant| duration.set(meant)));
    }
    let mut seen = Vec::new();
    for item in budget.get("reasons").present().filter(|_| v1).into_iter().flat_map(Field::words) {
        match item.one_of(REASONS) {
            Some(reason) if seen.contains(&reason) => {
                item.fault("invalid-value", &format!("repeats {reason}, but each reason may appear once"))
                    .mended_by([item.remove(Intent::Slip)]);
            }
            reason => seen.extend(reason),
        }
    }
    let count = nodes.node().and_then(|it| it.as_str()).unwrap_or("10%");
    let number = count.trim_end_matches('%').parse().unwrap_or(u32::MAX);
    let cron = schedule.node().and_then(|it| it.as_str()).map(|text| schedule.at(schedule.intern(text)));
    Budget {
        nodes: if count.ends_with('%') {
            CountOrPercent::Percent(number)
        } else {
            CountOrPercent::Count(number)
        },
        schedule: cron.zip(seconds(duration)),
        reasons: [0, 1, 2].map(|at| !budget.has("reasons") || seen.contains(&REASONS[at])),
        origin: budget.origin(),
    }
}

fn seconds(field: Field) -> Option<i64> {
    guess::seconds(field.node()?.as_str()?)?.try_into().ok()
}

/// In seconds, and `None` for `Never`.
pub fn duration(field: Field, may_be_never: bool) -> Option<At<Option<i64>>> {
    check_duration(field.present()?, may_be_never);
    Some(field.at(seconds(field)))
}

fn check_duration(field: Field, may_be_never: bool) {
    let is_valid = |text: &str| syntax::is_duration(text) || (may_be_never && text == "Never");
    let Some(text) = field.text().filter(|text| !is_valid(text)) else { return };
    // v1beta1's pattern looks only at how the text starts, or for a Never at its end.
    let start = text.split_inclusive(['h', 'm', 's']).next().unwrap_or_default();
    let slips_through =
        field.object.version == "v1beta1" && (syntax::is_duration(start) || text.ends_with("Never"));
    if slips_through && syntax::is_duration(&text.replace("ms", "s")) {
        return;
    }
    let meant = match guess::choice(text, &["Never"]) {
        Some(never) => may_be_never.then(|| never.into()),
        None => guess::seconds(text).map(guess::duration),
    };
    let never = if may_be_never { ", or Never" } else { "" };
    field
        .judged_by(if slips_through { Judge::Karpenter } else { Judge::ApiServer })
        .invalid(&format!("a duration in h, m and s, such as 1h30m{never}"))
        .mended_by(meant.map(|meant| field.set(meant)));
}
