//! The what-if controls, each as a part of the engine's options.

use dryfit_engine::{Options, Packing, Replicas};
use leptos::prelude::*;

use crate::format::{self, count};
use crate::session::Session;

#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    Scale,
    Autoscalers,
    ZoneDown,
    NoSpot,
    Region,
    Version,
    Corrected,
    Cheapest,
}

impl Control {
    pub const ALL: [Self; 8] = [
        Self::Scale,
        Self::Autoscalers,
        Self::ZoneDown,
        Self::NoSpot,
        Self::Region,
        Self::Version,
        Self::Corrected,
        Self::Cheapest,
    ];

    /// Also the code of the finding in which the engine says what it assumes, if there is one.
    pub fn code(self) -> &'static str {
        match self {
            Self::Scale => "scale",
            Self::Autoscalers => "autoscalers",
            Self::ZoneDown => "zone-down",
            Self::NoSpot => "no-spot",
            Self::Region => "region",
            Self::Version => "other-version",
            Self::Corrected => "corrected",
            Self::Cheapest => "cheapest",
        }
    }

    /// What it is set to, in words. `None` if it is not set.
    pub fn setting(self, options: &Options) -> Option<String> {
        match self {
            Self::Scale => (!options.scale.is_empty()).then(|| {
                let each =
                    options.scale.iter().map(|(id, &pods)| format!("{id} at {}", count(pods, "replica")));
                format::list(each.collect(), 3)
            }),
            Self::Autoscalers => match options.replicas {
                Replicas::Min => Some("Autoscalers at their minimum".into()),
                Replicas::Current => None,
                Replicas::Max => Some("Autoscalers at their maximum".into()),
            },
            Self::ZoneDown => (!options.zones_down.is_empty())
                .then(|| format!("{} down", format::list(options.zones_down.clone(), 3))),
            Self::NoSpot => options.no_spot.then(|| "No spot".into()),
            Self::Region => options.region.as_ref().map(|region| format!("In {region}")),
            Self::Version => options.karpenter_version.as_ref().map(|version| format!("Karpenter {version}")),
            Self::Corrected => options.corrected.then(|| "Corrected".into()),
            Self::Cheapest => (options.packing == Packing::Cheapest).then(|| "Cheapest packing".into()),
        }
    }

    pub fn clear(self, options: &mut Options) {
        match self {
            Self::Scale => options.scale.clear(),
            Self::Autoscalers => options.replicas = Replicas::Current,
            Self::ZoneDown => options.zones_down.clear(),
            Self::NoSpot => options.no_spot = false,
            Self::Region => options.region = None,
            Self::Version => options.karpenter_version = None,
            Self::Corrected => options.corrected = false,
            Self::Cheapest => options.pack(None),
        }
    }
}

pub fn change(session: Session, change: impl FnOnce(&mut Options)) {
    change(&mut session.question.write().options);
}
