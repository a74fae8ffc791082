//! The page, and one file for each of its parts.

mod changes;
mod consolidation;
mod dialog;
mod findings;
mod fixes;
mod funnel;
mod gallery;
mod header;
mod instance_types;
mod manifests;
mod node;
mod notice;
mod packing;
mod parts;
mod placement;
mod pods;
mod share;
mod spreads;
mod type_detail;
mod type_filter;
mod type_grid;
mod type_map;
mod type_squares;
mod type_table;
mod verdict;
mod what_if;
mod workloads;
mod zones;

use leptos::html::Div;
use leptos::prelude::*;

use crate::browser;
use crate::desk::{Desk, Linked};

pub fn page(linked: Linked) -> impl IntoView {
    let desk = Desk::start(linked);
    let session = desk.session;
    let splitter = NodeRef::<Div>::new();
    splitter.on_load(|handle| browser::make_splitter(&handle));
    view! {
        <header::Header desk />
        <notice::Notices desk />
        <main>
            <manifests::Manifests desk />
            <div class="splitter" node_ref=splitter></div>
            <div class="answer" aria-busy=move || session.verdict_is_stale().to_string()>
                <verdict::Verdict session />
                <fixes::Applied session />
                <div class="report">
                    <findings::Conditions session />
                    <what_if::WhatIf session />
                    <findings::Findings session />
                    <placement::Placement session />
                    <packing::Packing session />
                    <consolidation::Consolidation session />
                    <instance_types::InstanceTypes session />
                </div>
            </div>
        </main>
    }
}
