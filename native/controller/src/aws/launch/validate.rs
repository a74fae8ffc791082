//! Tries a class out before any claim depends on it: a real template, and launches as dry runs.

use std::time::{Duration, Instant};

use aws_sdk_ec2::types::{LaunchTemplateSpecification, ResourceType, TagSpecification};
use dryfit_engine::catalog::CapacityType;

use super::{Order, Override, templates};
use crate::api::node_class::{Ec2NodeClass, digest};
use crate::aws::resolve::Lack;
use crate::aws::{Cloud, During, Error, tags};

/// Only a success is kept, so that a mended policy shows at once.
const VERDICT_LIFE: Duration = Duration::from_secs(30 * 60);
const NAME: &str = "validation";

impl Cloud {
    pub(in crate::aws) async fn validate(&self, class: &Ec2NodeClass) -> Result<(), Lack> {
        let status = class.status.clone().unwrap_or_default();
        // An image for GPUs or accelerators may need a larger disk than the class gives.
        let plain =
            status.amis.iter().min_by_key(|it| it.requirements.iter().any(|it| it.operator == "Exists"));
        let (Some(image), Some(subnet), false) =
            (plain, status.subnets.first(), self.clients.disable_dry_run)
        else {
            return Ok(());
        };
        let key = digest(&(
            &class.metadata.uid,
            &class.spec,
            &status.amis,
            &status.security_groups,
            &status.instance_profile,
        ));
        self.memory().validated.retain(|_, since| since.elapsed() < VERDICT_LIFE);
        if self.memory().validated.contains_key(&key) {
            return Ok(());
        }
        let arm = image.requirements.iter().any(|it| it.values == ["arm64"]);
        let instance_type = if arm { "m6g.large" } else { "m5.large" };
        let only = Override {
            instance_type: instance_type.into(),
            zone: subnet.zone.clone(),
            image_id: image.id.clone(),
            max_pods: 110,
            ..Override::default()
        };
        let order = Order {
            class,
            claim: NAME.into(),
            claim_uid: NAME.into(),
            node_pool: NAME.into(),
            labels: Default::default(),
            taints: Vec::new(),
            capacity_type: CapacityType::OnDemand,
            dedicated: false,
            enclave: false,
            prioritized: false,
            overrides: vec![only],
        };
        let attempt = self.prepare(&order, None).await.map_err(|error| match error {
            error if error.is_transient() => Lack::Error(error),
            error if error.action == "DescribeCluster" => {
                let hint =
                    "Outside EKS, give the cluster's endpoint, CA bundle and service CIDR as settings.";
                Lack::Fault("ClusterUnknown", format!("{error} {hint}"))
            }
            error if error.is("InvalidUserData") => Lack::Fault("InvalidUserData", error.to_string()),
            error if error.is_denied() => {
                Lack::Fault("CreateLaunchTemplateAuthCheckFailed", error.to_string())
            }
            error => Lack::Fault("CreateLaunchTemplateFailed", error.to_string()),
        })?;
        let request = attempt.request.expect("a new attempt is open");

        let reply = Box::pin(self.fleet(&request).dry_run(true).send()).await;
        let refusal = reply.during("CreateFleet").err();
        if refusal.as_ref().is_some_and(|it| it.is(templates::NOT_FOUND)) {
            self.forget_template(&request.configs[0].template);
        }
        allowed(refusal, "CreateFleetAuthCheckFailed")?;
        let tagged =
            [ResourceType::Instance, ResourceType::Volume, ResourceType::NetworkInterface].map(|kind| {
                TagSpecification::builder()
                    .resource_type(kind)
                    .set_tags(Some(tags::list(&request.tags)))
                    .build()
            });
        let template =
            LaunchTemplateSpecification::builder().launch_template_name(&request.configs[0].template);
        let interface = aws_sdk_ec2::types::InstanceNetworkInterfaceSpecification::builder()
            .device_index(0)
            .subnet_id(&subnet.id)
            .set_groups(Some(status.security_groups.iter().map(|it| it.id.clone()).collect()));
        let call = (self.clients.ec2.run_instances())
            .dry_run(true)
            .launch_template(template.build())
            .instance_type(instance_type.into())
            .network_interfaces(interface.build())
            .min_count(1)
            .max_count(1)
            .set_tag_specifications(Some(tagged.into()));
        match Box::pin(call.send()).await.during("RunInstances").err() {
            Some(error) if error.to_string().contains("Invalid IAM Instance Profile") => {
                return Err(match &class.spec.instance_profile {
                    Some(name) => Lack::Fault(
                        "InstanceProfileNotFound",
                        format!("EC2 knows no instance profile {name}."),
                    ),
                    // It was made a moment ago, and EC2 takes some seconds to learn of it.
                    None => Lack::Error(error),
                });
            }
            refusal => allowed(refusal, "RunInstancesAuthCheckFailed")?,
        }
        self.memory().validated.insert(key, Instant::now());
        Ok(())
    }
}

/// Only a denial counts against the class. Any other refusal may be about the instance type that was tried.
fn allowed(error: Option<Error>, reason: &'static str) -> Result<(), Lack> {
    match error {
        Some(error) if error.is_denied() => Err(Lack::Fault(reason, error.to_string())),
        Some(error) if error.is_transient() || error.is(templates::NOT_FOUND) => Err(Lack::Error(error)),
        _ => Ok(()),
    }
}
