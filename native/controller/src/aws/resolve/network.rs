//! Subnets and security groups.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Lack, term_filters};
use crate::api::node_class::{Ec2NodeClassSpec, SecurityGroup, Subnet};
use crate::aws::{Cloud, During};

impl Cloud {
    /// With the free addresses of each.
    pub(super) async fn subnets(
        &self,
        spec: &Ec2NodeClassSpec,
    ) -> Result<(Vec<Subnet>, BTreeMap<String, u32>), Lack> {
        let (mut subnets, mut free) = (Vec::new(), BTreeMap::new());
        for term in &spec.subnet_selector_terms {
            let filters = term_filters(("subnet-id", &term.id), &[], &term.tags)?;
            let call = self.clients.ec2.describe_subnets().set_filters(Some(filters)).max_results(1000);
            for it in call.into_paginator().items().send().try_collect().await.during("DescribeSubnets")? {
                let addresses = it.available_ip_address_count.unwrap_or(0).try_into().unwrap_or(0);
                if let (Some(id), Some(zone)) = (it.subnet_id, it.availability_zone)
                    && free.insert(id.clone(), addresses).is_none()
                {
                    subnets.push(Subnet { id, zone, zone_id: it.availability_zone_id });
                }
            }
        }
        if subnets.is_empty() {
            return Err(Lack::Fault("SubnetsNotFound", "No subnet matches spec.subnetSelectorTerms.".into()));
        }
        subnets.sort_by_key(|it| (Reverse(free[&it.id]), it.id.clone()));
        self.memory().free_addresses.extend(free.clone());
        Ok((subnets, free))
    }

    pub(super) async fn security_groups(&self, spec: &Ec2NodeClassSpec) -> Result<Vec<SecurityGroup>, Lack> {
        let mut names = BTreeMap::new();
        for term in &spec.security_group_selector_terms {
            let filters = term_filters(("group-id", &term.id), &[("group-name", &term.name)], &term.tags)?;
            let call =
                self.clients.ec2.describe_security_groups().set_filters(Some(filters)).max_results(1000);
            let found =
                call.into_paginator().items().send().try_collect().await.during("DescribeSecurityGroups")?;
            names.extend(found.into_iter().filter_map(|it| Some((it.group_id?, it.group_name))));
        }
        if names.is_empty() {
            let message = "No security group matches spec.securityGroupSelectorTerms.";
            return Err(Lack::Fault("SecurityGroupsNotFound", message.into()));
        }
        Ok(names.into_iter().map(|(id, name)| SecurityGroup { id, name }).collect())
    }
}
