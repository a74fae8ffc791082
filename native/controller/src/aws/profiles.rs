//! The instance profiles that are made for `spec.role`, under the path that Karpenter uses.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use aws_sdk_iam::types::{InstanceProfile, Tag};

use super::{Cloud, During, Error, tags};
use crate::api::node_class::{Ec2NodeClass, digest};

pub const NO_SUCH_ENTITY: &str = "NoSuchEntity";

impl Cloud {
    fn cluster_path(&self) -> String {
        format!("/karpenter/{}/{}/", self.clients.region(), self.cluster.name)
    }

    fn class_path(&self, class: &Ec2NodeClass) -> String {
        format!("{}{}/", self.cluster_path(), class.metadata.uid.as_deref().unwrap_or("no-uid"))
    }

    async fn profile(&self, name: &str) -> Result<Option<InstanceProfile>, Error> {
        let reply = self.clients.iam.get_instance_profile().instance_profile_name(name).send().await;
        Ok(reply.unless("GetInstanceProfile", NO_SUCH_ENTITY)?.and_then(|it| it.instance_profile))
    }

    /// The name of a profile that has the role. It follows from the class and the role, so a crash
    /// halfway is finished by the next call, and a new role gets a new profile.
    pub(super) async fn ensure_profile(&self, class: &Ec2NodeClass, role: &str) -> Result<String, Error> {
        self.may_write("CreateInstanceProfile")?;
        let role = role.rsplit('/').next().unwrap_or(role);
        let has_role =
            |it: &InstanceProfile| it.roles().iter().any(|it| it.role_name().eq_ignore_ascii_case(role));
        // This keeps one that Karpenter made.
        if let Some(name) = class.status.as_ref().and_then(|it| it.instance_profile.as_ref())
            && self.profile(name).await?.as_ref().is_some_and(has_role)
        {
            return Ok(name.clone());
        }
        let (iam, path) = (&self.clients.iam, self.class_path(class));
        let name = format!("{:.100}_{}", self.cluster.name, digest(&(&path, role)));
        match self.profile(&name).await? {
            Some(profile) if has_role(&profile) => return Ok(name),
            Some(profile) => self.remove_roles(&profile).await?,
            None => {
                let mut tags = tags::of_class(&self.cluster.name, class);
                tags.insert("topology.kubernetes.io/region".into(), self.clients.region().into());
                let tags =
                    tags.iter().filter_map(|(key, value)| Tag::builder().key(key).value(value).build().ok());
                let call = iam.create_instance_profile().instance_profile_name(&name).path(path);
                let call = call.set_tags(Some(tags.collect()));
                call.send().await.unless("CreateInstanceProfile", "EntityAlreadyExists")?;
            }
        }
        let reply =
            iam.add_role_to_instance_profile().instance_profile_name(&name).role_name(role).send().await;
        if let Err(error) = reply.during("AddRoleToInstanceProfile") {
            // A retry after a lost reply finds the role already there.
            if !self.profile(&name).await?.as_ref().is_some_and(has_role) {
                return Err(error);
            }
        }
        Ok(name)
    }

    async fn profiles_under(&self, path: String) -> Result<Vec<InstanceProfile>, Error> {
        let pages = self.clients.iam.list_instance_profiles().path_prefix(&path).into_paginator();
        let mut found = pages.items().send().try_collect().await.during("ListInstanceProfiles")?;
        found.retain(|it| it.path().starts_with(&path));
        Ok(found)
    }

    async fn remove_roles(&self, profile: &InstanceProfile) -> Result<(), Error> {
        for role in profile.roles() {
            let call = self.clients.iam.remove_role_from_instance_profile().role_name(role.role_name());
            let reply = call.instance_profile_name(profile.instance_profile_name()).send().await;
            reply.unless("RemoveRoleFromInstanceProfile", NO_SUCH_ENTITY)?;
        }
        Ok(())
    }

    async fn delete_profile(&self, profile: &InstanceProfile) -> Result<(), Error> {
        self.remove_roles(profile).await?;
        let call =
            self.clients.iam.delete_instance_profile().instance_profile_name(profile.instance_profile_name());
        call.send().await.unless("DeleteInstanceProfile", NO_SUCH_ENTITY).map(drop)
    }

    /// Removes what was made for a class, once its claims are gone. A class with its own profile may
    /// be in a VPC that cannot reach IAM; what it left from an earlier role is collected later.
    pub async fn release(&self, class: &Ec2NodeClass) -> Result<(), Error> {
        self.may_write("DeleteLaunchTemplate")?;
        self.delete_templates_of(class).await?;
        if class.spec.role.is_some() {
            for profile in self.profiles_under(self.class_path(class)).await? {
                self.delete_profile(&profile).await?;
            }
        }
        Ok(())
    }

    /// Deletes this cluster's managed profiles that have been seen out of use for `spare`, and counts them.
    pub async fn collect_profiles(&self, in_use: &BTreeSet<String>, spare: Duration) -> Result<usize, Error> {
        self.may_write("DeleteInstanceProfile")?;
        let mut unused = self.profiles_under(self.cluster_path()).await?;
        unused.retain(|it| !in_use.contains(it.instance_profile_name()));
        {
            let idle = &mut self.memory().idle_profiles;
            idle.retain(|name, _| unused.iter().any(|it| it.instance_profile_name() == name));
            unused.retain(|it| {
                idle.entry(it.instance_profile_name().into()).or_insert_with(Instant::now).elapsed() >= spare
            });
        }
        for profile in &unused {
            self.delete_profile(profile).await?;
        }
        Ok(unused.len())
    }
}
