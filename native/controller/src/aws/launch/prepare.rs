//! From the engine's choice to a request: a subnet in each zone, user data, and launch templates.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use dryfit_engine::catalog::CapacityType;
use futures::future::try_join_all;
use k8s_openapi::api::core::v1::Taint;

use super::attempt::{Attempt, Config, Market, Place, Request};
use super::blueprint::{self, Blueprint};
use super::{Order, Override};
use crate::api::node_class::{Ec2NodeClassSpec, Ec2NodeClassStatus, Family};
use crate::aws::resolve::Lack;
use crate::aws::{Cloud, Error, tags};
use crate::user_data::{self, Node};

/// CreateFleet's limit.
const MOST_TEMPLATES: usize = 50;
const FULL_SUBNET_PAUSE: Duration = Duration::from_secs(3 * 60);

fn fault(reason: &str, message: impl Into<String>) -> Error {
    Error::own("CreateLaunchTemplate", reason, message)
}

impl Cloud {
    /// Launches nothing. `previous` is what the claim holds, if anything; an open one is returned as it is.
    pub async fn prepare(&self, order: &Order<'_>, previous: Option<&Attempt>) -> Result<Attempt, Error> {
        let previous = previous.filter(|it| it.is_for(&order.claim_uid));
        if let Some(open) = previous.filter(|it| it.is_open()) {
            return Ok(open.clone());
        }
        self.may_write("CreateLaunchTemplate")?;
        let status = order.class.status.clone().unwrap_or_default();
        let places = self.places(&status);
        let (node, base) = Box::pin(self.basis(order, &status)).await?;

        let (mut configs, mut blueprints) = (Vec::<Config>::new(), Vec::new());
        let (mut offered, mut by_shape) = (BTreeSet::new(), BTreeMap::new());
        for it in &order.overrides {
            let Some(place) = places.iter().position(|place| place.zone == it.zone) else { continue };
            // EC2 refuses a fleet that has a type twice in one zone.
            if !offered.insert((&it.instance_type, place)) {
                continue;
            }
            let shape = (&it.image_id, it.max_pods, it.efas, &it.reservation_id, it.partition);
            let index = match by_shape.get(&shape) {
                Some(&index) => index,
                None => {
                    let blueprint = specialised(&order.class.spec, &status, &node, &base, it)?;
                    let template = blueprint.name();
                    let index =
                        configs.iter().position(|it| it.template == template).unwrap_or(configs.len());
                    if index == configs.len() && index < MOST_TEMPLATES {
                        let (image, reservation) = (it.image_id.clone(), it.reservation_id.clone());
                        configs.push(Config {
                            template,
                            image,
                            reservation,
                            partition: it.partition,
                            overrides: Vec::new(),
                        });
                        blueprints.push(blueprint);
                    }
                    *by_shape.entry(shape).or_insert(index)
                }
            };
            if let Some(config) = configs.get_mut(index) {
                config.overrides.push((it.instance_type.clone(), place, it.price.0));
            }
        }
        if configs.is_empty() {
            return Err(fault("NoSubnet", "The node class has no subnet in any zone that the claim allows."));
        }
        let mut calls = Vec::new();
        for (config, blueprint) in configs.iter().zip(blueprints) {
            calls.push(self.ensure_template(&config.template, blueprint));
        }
        try_join_all(calls).await?;

        let mut tags = base.tags;
        tags.insert(tags::CLAIM.into(), order.claim.clone());
        tags.insert(tags::CLAIM_UID.into(), order.claim_uid.clone());
        let request = Request {
            capacity_type: order.capacity_type,
            market: base.market,
            prioritized: order.prioritized,
            context: order.class.spec.context.clone(),
            tags,
            places,
            configs,
            addresses: order.overrides.iter().map(|it| it.max_pods).min().unwrap_or(0),
        };
        let (spent, refused) = previous.map(|it| (it.spent, it.refused.clone())).unwrap_or_default();
        Ok(Attempt {
            claim_uid: order.claim_uid.clone(),
            spent,
            request: Some(Box::new(request)),
            refused,
            fresh: true,
        })
    }

    /// In each zone, the subnet with the most free addresses among those not just found full.
    fn places(&self, status: &Ec2NodeClassStatus) -> Vec<Place> {
        let mut memory = self.memory();
        memory.full_subnets.retain(|_, since| since.elapsed() < FULL_SUBNET_PAUSE);
        let full = |id: &String| memory.full_subnets.contains_key(id);
        let mut subnets = status.subnets.clone();
        subnets.sort_by_key(|it| (it.zone.clone(), full(&it.id), Reverse(memory.free_addresses.get(&it.id))));
        Vec::from_iter(subnets.chunk_by(|a, b| a.zone == b.zone).map(|all| Place {
            zone: all[0].zone.clone(),
            zone_id: all[0].zone_id.clone(),
            subnet: all[0].id.clone(),
            last: all[1..].iter().all(|it| full(&it.id)),
        }))
    }

    /// What all of an order's templates share.
    async fn basis(
        &self,
        order: &Order<'_>,
        status: &Ec2NodeClassStatus,
    ) -> Result<(Node, Blueprint), Error> {
        let spec = &order.class.spec;
        if let Some(message) = spec.fault() {
            return Err(fault("InvalidSpec", message));
        }
        let family = spec.family().unwrap_or(Family::Custom);
        let (Some(instance_profile), false) =
            (status.instance_profile.clone(), status.security_groups.is_empty())
        else {
            return Err(fault(
                "NodeClassNotReady",
                "The node class's status lacks its instance profile or security groups.",
            ));
        };
        let node = self.node(order, family).await?;
        let known = spec
            .placement_group_selector
            .as_ref()
            .and_then(|it| self.memory().placement_groups.get(it).cloned());
        let placement_group = match known {
            Some(group) => Some(group),
            None => self.placement_group(spec).await.map_err(|lack| match lack {
                Lack::Fault(reason, message) => fault(reason, message),
                Lack::Error(error) => error,
            })?,
        };
        let reserved = order.overrides.first().and_then(|it| it.reservation_id.as_ref());
        let market = match status.capacity_reservations.iter().find(|it| Some(&it.id) == reserved) {
            Some(it) if it.reservation_type == "capacity-block" => Market::CapacityBlock,
            Some(it) if it.interruptible => Market::Interruptible,
            _ if order.capacity_type == CapacityType::Spot => Market::Spot,
            _ => Market::OnDemand,
        };
        let mut tags = tags::of_class(&self.cluster.name, order.class);
        tags.insert(tags::NODE_POOL.into(), order.node_pool.clone());
        let blueprint = Blueprint {
            spec: Ec2NodeClassSpec { user_data: None, ..spec.without_selectors() },
            disks: blueprint::disks(spec, family),
            image: String::new(),
            user_data: String::new(),
            instance_profile,
            security_groups: status.security_groups.iter().map(|it| it.id.clone()).collect(),
            tags,
            market,
            reservation: None,
            open_reservations: self.open_reservations,
            placement_group: placement_group.map(|it| it.id),
            partition: None,
            dedicated: order.dedicated,
            enclave: order.enclave,
            ipv6: self.cluster.dns.map_or(node.service_cidr.contains(':'), |dns| dns.is_ipv6()),
            efas: 0,
        };
        Ok((node, blueprint))
    }

    async fn node(&self, order: &Order<'_>, family: Family) -> Result<Node, Error> {
        let lacks = |it: &crate::aws::Cluster| {
            let joining = it.endpoint.is_none() || it.ca_bundle.is_none();
            family != Family::Custom && (joining || (family == Family::Al2023 && it.service_cidr.is_none()))
        };
        let cluster = if lacks(&self.cluster) { self.described_cluster().await? } else { &self.cluster };
        if lacks(cluster) {
            return Err(fault(
                "ClusterUnknown",
                "EKS does not give the cluster's endpoint, certificate and service CIDR.",
            ));
        }
        let spec = &order.class.spec;
        let mut labels = order.labels.clone();
        labels.insert("karpenter.sh/capacity-type".into(), order.capacity_type.as_str().into());
        labels.insert("karpenter.sh/do-not-sync-taints".into(), "true".into());
        let unregistered =
            Taint { key: "karpenter.sh/unregistered".into(), effect: "NoExecute".into(), ..Taint::default() };
        let mut taints = Vec::<Taint>::new();
        // The kubelet refuses a key and an effect that come twice.
        for taint in order.taints.iter().chain([&unregistered]) {
            if !taints.iter().any(|it| it.key == taint.key && it.effect == taint.effect) {
                taints.push(Taint { time_added: None, ..taint.clone() });
            }
        }
        let mut kubelet = spec.kubelet.clone().unwrap_or_default();
        let stated = kubelet.cluster_dns.take().filter(|addresses| !addresses.is_empty());
        kubelet.cluster_dns = stated.or(cluster.dns.map(|dns| vec![dns.to_string()]));
        Ok(Node {
            cluster: cluster.name.clone(),
            endpoint: cluster.endpoint.clone().unwrap_or_default(),
            ca_bundle: cluster.ca_bundle.clone().unwrap_or_default(),
            service_cidr: cluster.service_cidr.clone().unwrap_or_default(),
            labels,
            taints,
            kubelet,
            raid0: spec.instance_store_policy.as_deref() == Some("RAID0"),
            image_version: String::new(),
            custom: spec.user_data.clone().unwrap_or_default(),
        })
    }
}

/// The template for one override.
fn specialised(
    spec: &Ec2NodeClassSpec,
    status: &Ec2NodeClassStatus,
    node: &Node,
    base: &Blueprint,
    it: &Override,
) -> Result<Blueprint, Error> {
    let mut node = node.clone();
    node.kubelet.max_pods = node.kubelet.max_pods.or(it.max_pods.try_into().ok());
    let name =
        status.amis.iter().find(|image| image.id == it.image_id).and_then(|image| image.name.as_deref());
    node.image_version = spec.alias().map(|(_, version)| version).or(name).unwrap_or_default().into();
    let user_data = user_data::render(spec.family().unwrap_or(Family::Custom), &node);
    Ok(Blueprint {
        user_data: user_data.map_err(|error| fault("InvalidUserData", error.to_string()))?,
        image: it.image_id.clone(),
        reservation: it.reservation_id.clone(),
        partition: it.partition,
        efas: it.efas,
        ..base.clone()
    })
}
