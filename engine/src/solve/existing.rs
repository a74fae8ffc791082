//! The existing nodes during a pass, with the pods that the pass has nominated onto them.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::vec::Vec;

use super::demand::Candidate;
use super::group::Host;
use super::lineup::{Headroom, Line, Lineup, Verdict};
use super::rule;
use crate::base::names;
use crate::cluster::node::{Node, Phase, Usage};
use crate::cluster::{Attachment, Cluster, NodeId};
use crate::manifest::model::HostPort;
use crate::scheduling::matching::port_clash;
use crate::scheduling::requirements::{Requirements, Undefined};
use crate::scheduling::resources::Resources;

pub struct Existing<'a> {
    /// In the order that Karpenter tries them: initialized ones first, then by name.
    order: Vec<NodeId>,
    /// Only those that a pod has come close to.
    tried: Vec<Option<Box<ExistingNode<'a>>>>,
    pub lineup: Lineup,
    line: Line,
}

impl<'a> Existing<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        let (mut order, mut starting) = (Vec::new(), Vec::new());
        for &id in &*cluster.nodes_by_name() {
            match cluster.node(id).phase {
                _ if !cluster.closed.is_empty() && cluster.closed.contains(&id) => {}
                Phase::Initialized => order.push(id),
                Phase::Starting | Phase::InFlight => starting.push(id),
                Phase::Deleting => {}
            }
        }
        order.append(&mut starting);

        let (mut lineup, mut tried) = (Lineup::new(), Vec::with_capacity(order.len()));
        lineup.grow(order.len());
        for &id in &order {
            // DaemonSet pods that are still to come can only make it less.
            let (allocatable, requested) = (&cluster.node(id).allocatable, &cluster.usage(id).requested);
            let left = |resource| allocatable.get(resource) - requested.get(resource);
            lineup.set_headroom(tried.len(), &[left(names::CPU), left(names::MEMORY), left(names::PODS)]);
            tried.push(None);
        }
        Self { line: lineup.line_up(order.len()), order, tried, lineup }
    }

    /// Nominates the pod onto the first node that takes it.
    pub fn place(&mut self, cluster: &'a Cluster, candidate: &Candidate) -> Option<&ExistingNode<'a>> {
        let (form, symbols) = (&candidate.demand.form, &cluster.symbols);
        let at = self.lineup.first(self.line, candidate.need, 0, &mut |at, marks| {
            let (id, tried) = (self.order[at], &mut self.tried[at]);
            let node = cluster.node(id);
            let labels: &Requirements = tried.as_ref().map_or(&node.requirements, |it| &it.requirements);
            if !(labels.admits_all(&form.requirements, Undefined::Fails, symbols)
                && form.tolerance().bears_all(&node.taints, symbols))
            {
                return Verdict::Never;
            }
            match rule::by_hostname(candidate.rules, Host::Node(id), marks) {
                Verdict::Takes if rule::domain_forbids(candidate.rules, labels) => Verdict::NotNow,
                Verdict::Takes => {
                    tried.get_or_insert_with(|| Box::new(ExistingNode::new(cluster, id))).offer(candidate)
                }
                refusal => refusal,
            }
        })?;
        let node = self.tried[at].as_deref()?;
        self.lineup.set_headroom(at, &node.headroom());
        self.lineup.refresh(self.line, at);
        Some(node)
    }
}

pub struct ExistingNode<'a> {
    pub id: NodeId,
    pub node: &'a Node,
    usage: &'a Usage,
    room: Resources,
    /// Its labels. Karpenter adds each nominated pod's constraints to them, as it does on a claim.
    pub requirements: Cow<'a, Requirements>,
    ports: Vec<HostPort>,
    volumes: Vec<Attachment>,
}

impl<'a> ExistingNode<'a> {
    fn new(cluster: &'a Cluster, id: NodeId) -> Self {
        let (node, usage) = (cluster.node(id), cluster.usage(id));
        let mut daemons = cluster.expected_daemon_requests(node);
        daemons.raise_to(&usage.daemon_requested);
        let mut room = node.allocatable.minus(&usage.requested);
        room.add(&usage.daemon_requested);
        room.subtract(&daemons);
        let requirements = Cow::Borrowed(&node.requirements);
        Self { id, node, usage, room, requirements, ports: Vec::new(), volumes: Vec::new() }
    }

    fn headroom(&self) -> Headroom {
        [self.room.get(names::CPU), self.room.get(names::MEMORY), self.room.get(names::PODS)]
    }

    /// Takes the pod if it can. Its taints and requirements are known to suit.
    fn offer(&mut self, candidate: &Candidate) -> Verdict {
        let Candidate { cluster, requests, ports, rules, .. } = *candidate;
        let (pod, form, symbols) = (cluster.pod(candidate.pod), &candidate.demand.form, &cluster.symbols);
        let clashes = |taken| port_clash(ports, taken).is_some();
        if !requests.fits_in(&self.room) || clashes(&self.usage.ports) || clashes(&self.ports) {
            return Verdict::Never;
        }
        // Karpenter knows a driver's limit only from the CSINode, which comes once the node has joined.
        if self.node.phase != Phase::InFlight
            && !self.node.can_attach(self.usage, &self.volumes, &pod.volumes)
        {
            return Verdict::NotNow;
        }
        let with_pod = self.requirements.joined(&form.requirements, symbols);
        let changed = super::with_each_volume(form, with_pod, Undefined::Fails, symbols, |labels| {
            rule::satisfy(rules, Host::Node(self.id), labels, Undefined::Fails, symbols, &mut |labels| {
                Some(super::changed(labels))
            })
        });
        let Some(changed) = changed else { return Verdict::NotNow };
        self.room.subtract(requests);
        self.ports.extend(ports);
        self.volumes.extend(&pod.volumes);
        if let Some(requirements) = changed {
            self.requirements = Cow::Owned(requirements);
        }
        Verdict::Takes
    }
}
