//! Applies a plan's events in order.

use dryfit_engine::report::{Binding, Claim, Pass, Plan};

use super::cluster::{Cluster, Phase};
use super::keys::ZONE;
use super::pod::Pod;
use super::workloads::Workload;
use super::{Verdict, claims, ensure, filters, launches, violation};

pub fn replay(cluster: &mut Cluster, plan: &Plan) -> Verdict {
    for reported in &plan.pools {
        let ready = cluster.pool(&reported.name)?.ready;
        ensure!(reported.ready == ready, "pool-readiness", "{} should have ready = {ready}", reported.name);
    }
    for pass in plan.passes.as_ref().expect("the simulation has a trace") {
        pass.deleted_pods.iter().try_for_each(|id| delete(cluster, id))?;
        pass.early_bindings.iter().try_for_each(|binding| bind(cluster, binding))?;
        provision(cluster, plan, pass)?;
        for name in &pass.initialized_nodes {
            let phase = cluster.node(name)?.phase;
            ensure!(matches!(phase, Phase::InFlight | Phase::Starting), "node-phase", "{name} is {phase:?}");
            cluster.nodes.iter_mut().filter(|node| node.name == *name).for_each(|node| node.initialize());
        }
        for name in &pass.deleted_nodes {
            ensure!(
                cluster.node(name)?.phase == Phase::Deleting,
                "node-phase",
                "{name} is not being deleted"
            );
            cluster.nodes.retain(|node| node.name != *name);
            cluster.pods.edit(|pods| pods.retain(|pod| pod.node.as_ref() != Some(name)));
        }
        pass.bindings.iter().try_for_each(|binding| bind(cluster, binding))?;
    }
    at_rest(cluster)
}

fn provision(cluster: &mut Cluster, plan: &Plan, pass: &Pass) -> Verdict {
    // A static pool's claims come first, so that the pass can count on their nodes.
    let (for_replicas, for_pods): (Vec<_>, Vec<_>) =
        pass.claims.iter().partition(|claim| claim.pods.is_empty());
    launch_all(cluster, plan, &for_replicas)?;
    let in_claims = pass.claims.iter().flat_map(|claim| &claim.pods);
    let seen: Vec<&String> = in_claims
        .chain(pass.nominated.iter().map(|it| &it.pod))
        .chain(&pass.failed)
        .chain(&pass.deferred)
        .collect();
    for (position, id) in seen.iter().enumerate() {
        let at = find_or_create(cluster, id)?;
        ensure!(cluster.pods[at].node.is_none(), "pod-planned-twice", "{id} is bound already");
        ensure!(!seen[..position].contains(id), "pod-planned-twice", "{id} has two outcomes in one pass");
    }
    for nomination in &pass.nominated {
        let deleting = cluster.node(&nomination.node)?.phase == Phase::Deleting;
        ensure!(!deleting, "node-phase", "{} is nominated for a node that is being deleted", nomination.pod);
    }
    launch_all(cluster, plan, &for_pods)
}

/// All are planned before any is launched.
fn launch_all(cluster: &mut Cluster, plan: &Plan, claims: &[&Claim]) -> Verdict {
    claims.iter().try_for_each(|claim| claims::check(cluster, claim))?;
    claims.iter().try_for_each(|claim| launches::launch(cluster, plan, claim))
}

/// A controller's pod comes to exist when the plan first mentions it.
fn find_or_create(cluster: &mut Cluster, id: &str) -> Verdict<usize> {
    if let Some(at) = cluster.pods.iter().position(|pod| pod.id == id) {
        return Ok(at);
    }
    let ordinal = |workload: &Workload| id.strip_prefix(&workload.stem())?.parse::<usize>().ok();
    let found = cluster.workloads.iter().find_map(|workload| Some((workload, ordinal(workload)?)));
    let (workload, ordinal) = found.ok_or_else(|| violation!("unknown-pod", "{id}"))?;
    may_create(cluster, workload, ordinal)?;
    cluster.pods.push(workload.replica(ordinal));
    Ok(cluster.pods.len() - 1)
}

fn may_create(cluster: &Cluster, workload: &Workload, ordinal: usize) -> Verdict {
    let (id, pods) = (&workload.id, || cluster.pods_of(workload));
    if workload.kind == "DaemonSet" {
        return Ok(());
    }
    let current = pods().filter(|pod| !pod.outdated).count();
    let in_range = workload.kind != "StatefulSet" || ordinal < workload.desired;
    ensure!(current < workload.desired && in_range, "too-many-pods", "{id} wants {}", workload.desired);
    if pods().any(|pod| pod.outdated) {
        let most = workload.rollout_bounds().0;
        ensure!(pods().count() < most, "max-surge", "{id} may have {most} pods during its rollout");
    }
    let running = pods().filter(|pod| pod.node.is_some()).count();
    ensure!(
        !workload.is_ordered() || running == ordinal,
        "ordered-ready",
        "{id} has {running} running before {ordinal}"
    );
    Ok(())
}

fn delete(cluster: &mut Cluster, id: &str) -> Verdict {
    let old = cluster.pods.iter().position(|pod| pod.id == id && pod.outdated);
    let old = old.ok_or_else(|| violation!("deleted-pod", "{id} is not an old pod"))?;
    let pod = cluster.pods.edit(|pods| pods.remove(old));
    let workload = cluster.workload(&pod.workload)?;
    let (running, least) =
        (cluster.pods_of(workload).filter(|it| it.node.is_some()).count(), workload.rollout_bounds().1);
    ensure!(running >= least, "max-unavailable", "without {id}, {running} run and {least} must");
    Ok(())
}

fn bind(cluster: &mut Cluster, binding: &Binding) -> Verdict {
    let at = find_or_create(cluster, &binding.pod)?;
    let (pod, node) = (&cluster.pods[at], cluster.node(&binding.node)?);
    ensure!(pod.node.is_none(), "pod-bound-twice", "{}", pod.id);
    let is_real = cluster.workload(&pod.workload)?.kind != "CapacityBuffer";
    ensure!(is_real && pod.workload == binding.workload, "wrong-workload", "{binding:?}");
    let twin = pod.daemon && cluster.pods_on(node).any(|other| other.workload == pod.workload);
    ensure!(!twin, "too-many-pods", "{} has a pod of {} already", node.name, pod.workload);
    filters::check(cluster, pod, node)?;

    let made = cluster.volumes(pod).into_iter().flatten().filter(|volume| !volume.exists);
    let made: Vec<(String, String)> =
        made.filter_map(|volume| Some((volume.id, node.label(ZONE)?.into()))).collect();
    cluster.provisioned.extend(made);
    cluster.pods.bind(at, &binding.node);
    Ok(())
}

/// Nothing is left that kube-scheduler, a DaemonSet or a rollout would do.
fn at_rest(cluster: &Cluster) -> Verdict {
    let mut waiting: Vec<Pod> = cluster.pods.iter().filter(|pod| pod.node.is_none()).cloned().collect();
    waiting.retain(|pod| cluster.workload(&pod.workload).is_ok_and(|it| it.kind != "CapacityBuffer"));
    for node in &cluster.nodes {
        ensure!(node.phase == Phase::Ready, "node-phase", "{} ends as {:?}", node.name, node.phase);
        let missing =
            cluster.daemons.iter().filter(|it| cluster.pods_on(node).all(|pod| pod.workload != it.workload));
        for pod in waiting.iter().chain(missing) {
            ensure!(
                filters::check(cluster, pod, node).is_err(),
                "pending-pod-fits",
                "{} fits {}",
                pod.id,
                node.name
            );
        }
    }
    if cluster.scenario.options.passes.is_some() {
        return Ok(());
    }
    for workload in cluster.workloads.iter().filter(|it| !["DaemonSet", "CapacityBuffer"].contains(&it.kind))
    {
        let pods = || cluster.pods_of(workload);
        let next = pods().filter(|pod| !pod.outdated).count();
        ensure!(
            may_create(cluster, workload, next).is_err() || workload.replica(next).is_held(),
            "pod-never-planned",
            "{} lacks a pod",
            workload.id
        );
        let spare = pods().filter(|pod| pod.node.is_some()).count() > workload.rollout_bounds().1;
        ensure!(
            !(spare && pods().any(|pod| pod.outdated)),
            "rollout-stopped",
            "{} could delete a pod",
            workload.id
        );
    }
    Ok(())
}
