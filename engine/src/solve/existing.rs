//! An existing node during a pass, with the pods that the pass has nominated onto it.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::form::Form;
use super::group::Host;
use super::rule::{self, Rule};
use crate::base::order::Order;
use crate::base::symbol::Symbols;
use crate::cluster::node::{Node, Phase, Usage};
use crate::cluster::{Attachment, Cluster, NodeId, Pod};
use crate::manifest::model::HostPort;
use crate::scheduling::matching::port_clash;
use crate::scheduling::requirements::{Requirements, Undefined};
use crate::scheduling::resources::Resources;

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
    /// In the order that Karpenter tries them: initialized ones first, then by name.
    pub fn all(cluster: &'a Cluster) -> Vec<Self> {
        let mut nodes: Vec<Self> = (cluster.nodes())
            .filter(|(id, node)| node.phase != Phase::Deleting && !cluster.closed.contains(id))
            .map(|(id, node)| {
                let usage = cluster.usage(id);
                let mut daemons = cluster.expected_daemon_requests(node);
                daemons.raise_to(&usage.daemon_requested);
                let room =
                    node.allocatable.minus(&usage.requested).plus(&usage.daemon_requested).minus(&daemons);
                let requirements = Cow::Borrowed(&node.requirements);
                Self { id, node, usage, room, requirements, ports: Vec::new(), volumes: Vec::new() }
            })
            .collect();
        nodes.order_by_key(|it| (it.node.phase != Phase::Initialized, &cluster.symbols[it.node.name]));
        nodes
    }

    /// If the pod can go here: the node's requirements with it on, where they would change.
    pub fn admit(
        &self,
        pod: &Pod,
        form: &Form,
        rules: &[Rule],
        symbols: &Symbols,
    ) -> Option<Option<Requirements>> {
        let (class, host) = (form.class, Host::Node(self.id));
        // Karpenter knows a driver's limit only from the CSINode, which comes once the node has joined.
        let attachable = || {
            self.node.phase == Phase::InFlight
                || self.node.can_attach(&[&self.usage.volumes, &self.volumes], &pod.volumes)
        };
        let suits = class.requests.fits_in(&self.room)
            && !rule::any_forbids(rules, host, &self.requirements)
            && form.tolerance().bears_all(&self.node.taints, symbols)
            && self.requirements.admits_all(&form.requirements, Undefined::Fails, symbols)
            && port_clash(&class.ports, &self.usage.ports)
                .or(port_clash(&class.ports, &self.ports))
                .is_none()
            && attachable();
        if !suits {
            return None;
        }
        let with_pod = self.requirements.joined(&form.requirements, symbols);
        super::with_each_volume(form, with_pod, Undefined::Fails, symbols, |labels| {
            rule::satisfy(rules, host, labels, Undefined::Fails, symbols, &mut |labels| {
                Some(super::changed(labels))
            })
        })
    }

    pub fn add(&mut self, pod: &Pod, form: &Form, requirements: Option<Requirements>) {
        self.room.subtract(&form.class.requests);
        self.ports.extend(&form.class.ports);
        self.volumes.extend(&pod.volumes);
        if let Some(requirements) = requirements {
            self.requirements = Cow::Owned(requirements);
        }
    }
}
