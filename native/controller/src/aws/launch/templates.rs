//! Creates launch templates when they are needed, and deletes them when they are not.

use std::sync::Arc;
use std::time::{Duration, Instant};

use aws_sdk_ec2::types::{ResourceType, TagSpecification};
use tokio::sync::OnceCell;

use super::blueprint::{Blueprint, NAME_PREFIX};
use crate::api::node_class::Ec2NodeClass;
use crate::aws::{Cloud, During, Error, tags};

pub const NOT_FOUND: &str = "InvalidLaunchTemplateName.NotFoundException";

pub struct Known {
    used: Instant,
    /// Filled once EC2 has the template. Claims that need it at the same time wait for one call.
    made: Arc<OnceCell<Blueprint>>,
}

impl Default for Known {
    fn default() -> Self {
        Self { used: Instant::now(), made: Arc::default() }
    }
}

impl Cloud {
    /// A template's name is a hash of its content, so one that exists under it is right.
    pub(super) async fn ensure_template(&self, name: &str, blueprint: Blueprint) -> Result<(), Error> {
        self.may_write("CreateLaunchTemplate")?;
        let made = {
            let mut memory = self.memory();
            let known = memory.templates.entry(name.into()).or_default();
            known.used = Instant::now();
            Arc::clone(&known.made)
        };
        let create = || async {
            let tags = TagSpecification::builder().resource_type(ResourceType::LaunchTemplate);
            let call = (self.clients.ec2.create_launch_template())
                .launch_template_name(name)
                .launch_template_data(blueprint.data())
                .tag_specifications(tags.set_tags(Some(tags::list(&blueprint.tags))).build());
            let reply = Box::pin(call.send()).await;
            reply.unless("CreateLaunchTemplate", "InvalidLaunchTemplateName.AlreadyExistsException")?;
            Ok(blueprint)
        };
        made.get_or_try_init(create).await.map(drop)
    }

    /// Stops believing that EC2 has it, and gives its content if this process made it.
    pub(super) fn forget_template(&self, name: &str) -> Option<Blueprint> {
        self.memory().templates.remove(name)?.made.get().cloned()
    }

    /// The names of this cluster's templates, of one class or of all.
    async fn templates(&self, class: Option<&str>) -> Result<Vec<String>, Error> {
        let cluster = self.cluster.name.as_str();
        let call = self.clients.ec2.describe_launch_templates().filters(tags::having(tags::CLUSTER, cluster));
        let pages = call.max_results(200).into_paginator();
        let mut found = pages.items().send().try_collect().await.during("DescribeLaunchTemplates")?;
        found.retain(|it| {
            let tag = |key| tags::value(it.tags(), key);
            tag(tags::CLUSTER) == Some(cluster) && (class.is_none() || tag(tags::NODE_CLASS) == class)
        });
        Ok(found.into_iter().filter_map(|it| it.launch_template_name).collect())
    }

    async fn delete_template(&self, name: &str) -> Result<(), Error> {
        let reply = self.clients.ec2.delete_launch_template().launch_template_name(name).send().await;
        self.forget_template(name);
        reply.unless("DeleteLaunchTemplate", NOT_FOUND).map(drop)
    }

    pub(in crate::aws) async fn delete_templates_of(&self, class: &Ec2NodeClass) -> Result<(), Error> {
        for name in self.templates(Some(class.metadata.name.as_deref().unwrap_or_default())).await? {
            self.delete_template(&name).await?;
        }
        Ok(())
    }

    /// Deletes the templates that dryfit made and has not used for `idle`, and counts them. One from
    /// before a restart counts as used when it is first seen.
    pub async fn collect_templates(&self, idle: Duration) -> Result<usize, Error> {
        self.may_write("DeleteLaunchTemplate")?;
        let (names, mut deleted) = (self.templates(None).await?, 0);
        for name in names.iter().filter(|name| name.starts_with(NAME_PREFIX)) {
            let used = self.memory().templates.entry(name.clone()).or_default().used;
            if used.elapsed() >= idle {
                self.delete_template(name).await?;
                deleted += 1;
            }
        }
        self.memory().templates.retain(|name, it| names.contains(name) || it.used.elapsed() < idle);
        Ok(deleted)
    }
}
