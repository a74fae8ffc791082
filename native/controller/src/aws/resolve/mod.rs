//! Turns a node class's selectors into its status.

mod conditions;
mod images;
mod network;
mod reservations;

use std::collections::BTreeMap;

use aws_sdk_ec2::types::Filter;

use self::conditions::Conditions;
pub use self::reservations::PlacementGroup;
use super::profiles::NO_SUCH_ENTITY;
use super::{Access, Cloud, Error, tags};
use crate::api::node_class::{Ec2NodeClass, Ec2NodeClassStatus, Tags};

#[derive(Clone, Debug, Default)]
pub struct Resolution {
    pub status: Ec2NodeClassStatus,
    /// The calls that failed. Their parts of the status are as they were.
    pub errors: Vec<Error>,
    /// By subnet.
    pub free_addresses: BTreeMap<String, u32>,
    /// The instances that each reservation still has room for.
    pub reservation_counts: BTreeMap<String, u32>,
    pub placement_group: Option<PlacementGroup>,
}

/// Why a part of the class is not resolved.
pub(super) enum Lack {
    /// The class is at fault, with a reason and a message.
    Fault(&'static str, String),
    /// AWS gave no answer.
    Error(Error),
}

impl From<Error> for Lack {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// The filters of one term: its id if it has one, or else all its other fields. A term with no field
/// would match the whole account.
fn term_filters(
    id: (&str, &Option<String>),
    fields: &[(&str, &Option<String>)],
    tags: &Tags,
) -> Result<Vec<Filter>, Lack> {
    let filter = |(name, value): &(&str, &Option<String>)| {
        value.as_ref().filter(|value| !value.is_empty()).map(|value| tags::filter(name, [value]))
    };
    let others =
        fields.iter().filter_map(filter).chain(tags.iter().map(|(key, value)| tags::having(key, value)));
    let filters = filter(&id).map_or_else(|| others.collect(), |id| vec![id]);
    if filters.is_empty() {
        return Err(Lack::Fault("EmptySelectorTerm", "A selector term has nothing to select by.".into()));
    }
    Ok(filters)
}

impl Cloud {
    /// The class's whole new status. `kubernetes_version` is as in `1.34`.
    pub async fn resolve(&self, class: &Ec2NodeClass, kubernetes_version: &str) -> Resolution {
        let spec = &class.spec;
        // The SDK's futures are large, so they are kept off the stack.
        let (subnets, groups, images, reservations, placement, profile) = tokio::join!(
            Box::pin(self.subnets(spec)),
            Box::pin(self.security_groups(spec)),
            Box::pin(self.images(spec, kubernetes_version)),
            Box::pin(self.reservations(spec)),
            Box::pin(self.placement_group(spec)),
            Box::pin(self.instance_profile(class)),
        );
        let mut conditions = Conditions::new(class);
        let mut new =
            Resolution { status: class.status.clone().unwrap_or_default(), ..Resolution::default() };
        if let Some(found) = conditions.judge("SubnetsReady", subnets) {
            (new.status.subnets, new.free_addresses) = found;
        }
        if let Some(found) = conditions.judge("SecurityGroupsReady", groups) {
            new.status.security_groups = found;
        }
        if let Some(found) = conditions.judge("AMIsReady", images) {
            new.status.amis = found;
        }
        if let Some(found) = conditions.judge("CapacityReservationsReady", reservations) {
            (new.status.capacity_reservations, new.reservation_counts) = found;
        }
        if let Some(found) = conditions.judge("InstanceProfileReady", profile) {
            new.status.instance_profile = found;
        }
        new.placement_group = conditions.judge("PlacementGroupReady", placement).unwrap_or_else(|| {
            let selector = spec.placement_group_selector.as_ref()?;
            self.memory().placement_groups.get(selector).cloned()
        });

        const VALID: &str = "ValidationSucceeded";
        // Only Karpenter can have tried a launch, so its verdict stands.
        if !(self.access == Access::ReadOnly && conditions.keep(VALID)) {
            if let Some(fault) = spec.fault() {
                conditions.judge::<()>(VALID, Err(Lack::Fault("InvalidSpec", fault)));
            } else if self.access == Access::ReadOnly {
                conditions.judge(VALID, Ok(()));
            } else if conditions.all_true() {
                let resolved = Ec2NodeClass { status: Some(new.status.clone()), ..class.clone() };
                conditions.judge(VALID, Box::pin(self.validate(&resolved)).await);
            } else {
                conditions.set(VALID, "Unknown", "DependenciesNotReady", "The other conditions come first.");
            }
        }
        (new.status.conditions, new.errors) = conditions.finish();
        new
    }

    async fn instance_profile(&self, class: &Ec2NodeClass) -> Result<Option<String>, Lack> {
        match (&class.spec.instance_profile, &class.spec.role) {
            (Some(name), _) => Ok(Some(name.clone())),
            (None, Some(role)) if self.access == Access::Manage => {
                match self.ensure_profile(class, role).await {
                    Err(error) if error.is(NO_SUCH_ENTITY) => Err(Lack::Fault(
                        "RoleNotFound",
                        format!("The role {role} of spec.role is not usable. {error}"),
                    )),
                    other => Ok(Some(other?)),
                }
            }
            _ => Ok(class.status.as_ref().and_then(|status| status.instance_profile.clone())),
        }
    }
}
