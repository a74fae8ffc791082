//! Which instance types a workload could get from a pool, and why not the others.

use dryfit_engine::Query;
use dryfit_engine::report::{Explanation, Plan, PoolExplanation, Workload};
use leptos::prelude::*;
use leptos::web_sys::Element;

use super::funnel::Funnel;
use super::parts::{self, Choices};
use super::type_detail::TypeSheet;
use super::type_filter::{Filter, TypeFilter};
use super::type_map::TypeMap;
use super::type_table::TypeTable;
use crate::follow_up::{Ask, FollowUp};
use crate::session::Session;
use crate::sight;

/// What the funnel, the map, the table and the sheet share.
#[derive(Clone, Copy)]
pub struct Types {
    pub session: Session,
    pub filter: Filter,
    /// Every type's reasons.
    pub all: FollowUp<Explanation>,
    pub chosen: RwSignal<Option<String>>,
    /// The chosen type in detail.
    pub one: FollowUp<Explanation>,
    /// What had the focus when the type was chosen.
    opener: StoredValue<Option<Element>, LocalStorage>,
}

impl Types {
    pub fn choose(self, name: String) {
        self.opener.set_value(document().active_element());
        self.chosen.set(Some(name));
    }

    pub fn close(self) {
        self.chosen.set(None);
        parts::focus(self.opener.get_value());
    }
}

/// The one pool that the page asks about.
pub fn pool_of(explanation: &Explanation) -> Option<&PoolExplanation> {
    explanation.workloads.first()?.pools.first()
}

#[component]
pub fn InstanceTypes(session: Session) -> impl IntoView {
    let (section, in_sight) = sight::watch();
    // What the user picked may since have left the text.
    let (picked, chosen) = (RwSignal::new(Query::default()), RwSignal::new(None));
    let subject = Memo::new(move |_| subject(&*session.plan()?, &picked.read()));
    let all = move || Some(Ask::explanation(session, subject.get()?));
    let one = move || {
        let mut query = subject.get()?;
        query.types.push(chosen.get()?);
        Some(Ask::explanation(session, query))
    };
    let types = Types {
        session,
        filter: Filter::new(),
        all: FollowUp::new(session, "types", in_sight, Box::new(all)),
        chosen,
        one: FollowUp::new(session, "type", in_sight, Box::new(one)),
        opener: StoredValue::new_local(None),
    };
    let workloads =
        move || Some(Choices::of(explainable(&*session.plan()?).map(|it| &it.id), &subject.get()?.workload?));
    let pools =
        move || Some(Choices::of(session.plan()?.pools.iter().map(|it| &it.name), &subject.get()?.pool?));
    let pick_workload = move |id| picked.update(|picked| (picked.workload, picked.pool) = (Some(id), None));
    let pick_pool = move |name| picked.write().pool = Some(name);
    view! {
        <section
            class="instance-types"
            class:stale=move || types.all.is_stale()
            aria-labelledby="instance-types"
            aria-busy=move || (types.all.is_busy() || types.one.is_busy()).to_string()
            hidden=move || subject.read().is_none()
            node_ref=section
        >
            <div class="heading">
                <h3 id="instance-types">"Instance types"</h3>
                {parts::select("for", "Workload", Box::new(workloads), Box::new(pick_workload))}
                {parts::select("from NodePool", "NodePool", Box::new(pools), Box::new(pick_pool))}
            </div>
            {move || types.all.failure().map(|failure| parts::failure(session, failure))}
            <div class="explanation">
                <Funnel types />
                <TypeFilter types />
                <TypeMap types />
                <TypeTable types />
            </div>
            <TypeSheet types />
        </section>
    }
}

/// The workloads that Karpenter could launch a node for.
fn explainable(plan: &Plan) -> impl Iterator<Item = &Workload> {
    plan.workloads.iter().filter(|workload| workload.kind != "DaemonSet")
}

/// Until the user picks: a workload with Pending pods, and the pool that its other pods got.
fn subject(plan: &Plan, picked: &Query) -> Option<Query> {
    let workload =
        explainable(plan).find(|workload| Some(&workload.id) == picked.workload.as_ref()).or_else(|| {
            explainable(plan).min_by_key(|workload| (workload.pending == 0, workload.scheduled == 0))
        })?;
    let named = |name: Option<&String>| plan.pools.iter().find(|pool| Some(&pool.name) == name);
    let host = plan.nodes.iter().find(|node| node.new && node.pods.contains_key(&workload.id));
    let pool =
        named(picked.pool.as_ref()).or_else(|| named(host?.node_pool.as_ref())).or(plan.pools.first())?;

    let mut query = Query::default();
    query.workload = Some(workload.id.clone());
    query.pool = Some(pool.name.clone());
    Some(query)
}
