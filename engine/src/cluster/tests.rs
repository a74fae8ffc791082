use super::*;
use crate::base::names;
use crate::base::quantity::Quantity;
use crate::{Catalog, Options, Source};

const MANIFESTS: &str = "
kind: List
apiVersion: v1
items:
- {apiVersion: v1, kind: Node, metadata: {name: a}, status: {allocatable: {cpu: 4}}}
- {apiVersion: v1, kind: Node, metadata: {name: b}, status: {allocatable: {cpu: 4}}}
- apiVersion: v1
  kind: Pod
  metadata: {name: first, labels: {app: web}}
  spec: {nodeName: a, containers: [{name: main, resources: {requests: {cpu: 1}}}]}
- apiVersion: v1
  kind: Pod
  metadata: {name: second, labels: {app: web}}
  spec:
    containers: [{name: main, ports: [{containerPort: 80, hostPort: 80}], resources: {requests: {cpu: 2}}}]
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}
";

/// For each node: its CPU and ports in use, and its selected pods and owners of the term.
fn indexes(cluster: &Cluster) -> Vec<(Quantity, usize, u32, u32)> {
    let tally = cluster.selectors.tally(SelectorId::new(0));
    let owners = &cluster.selectors.repellent(RepellentId::new(0)).nodes;
    let row = |(id, _)| {
        let (usage, selected) = (cluster.usage(id), tally.nodes.get(&id).map_or(0, |pods| pods.running));
        (usage.requested.get(names::CPU), usage.ports.len(), selected, owners.get(&id).copied().unwrap_or(0))
    };
    cluster.nodes().map(row).collect()
}

#[test]
fn every_change_keeps_the_indexes_true_and_rolls_back() {
    let mut manifests =
        crate::manifest::read(&[Source::new("input.yaml", MANIFESTS)], "default", Default::default());
    let catalog = Catalog::builtin("ca-west-1").unwrap().into();
    let catalog = crate::supply::Stock::new(catalog, &mut manifests.symbols);
    let mut cluster =
        crate::load::load(&mut manifests, catalog, &Options::default(), None, &mut Vec::new()).cluster;
    let (a, b, second, cpu) = (NodeId::new(0), NodeId::new(1), PodId::new(1), Quantity::units);
    let at_first = [(cpu(1), 0, 1, 0), (cpu(0), 0, 0, 0)];
    assert_eq!(indexes(&cluster), at_first);

    let outer = cluster.checkpoint();
    cluster.bind(second, b);
    let bound = [(cpu(1), 0, 1, 0), (cpu(2), 1, 1, 1)];
    assert_eq!(indexes(&cluster), bound);

    let inner = cluster.checkpoint();
    let added = cluster.next_node_id();
    cluster.upsert_node(added, Node::default());
    cluster.bind(second, added);
    cluster.remove_node(a);
    assert_eq!(indexes(&cluster), [(cpu(0), 0, 0, 0), (cpu(2), 1, 1, 1)]);
    assert_eq!(cluster.pods().count(), 1);

    cluster.rollback(inner);
    assert_eq!((indexes(&cluster), cluster.next_node_id()), (bound.into(), added));
    cluster.rollback(outer);
    assert_eq!((indexes(&cluster), cluster.pod(second).node), (at_first.into(), None));
}
