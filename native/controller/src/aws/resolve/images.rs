//! Images: an alias through SSM's public parameters, or the best match of the other terms.

use std::collections::BTreeMap;
use std::time::{Duration, Instant, SystemTime};

use aws_sdk_ec2::types::{Filter, Image};

use super::{Lack, term_filters};
use crate::api::node_class::{Ami, AmiRequirement, AmiTerm, Ec2NodeClassSpec, Family};
use crate::aws::{Cloud, During, Error, tags};

const PARAMETER_LIFE: Duration = Duration::from_secs(5 * 60);
const GPUS: &str = "karpenter.k8s.aws/instance-gpu-count";
const ACCELERATORS: &str = "karpenter.k8s.aws/instance-accelerator-count";

/// The instance types that an image serves, beside its architecture.
#[derive(Clone, Copy)]
enum Variant {
    Any,
    Standard,
    Nvidia,
    Neuron,
    Windows { build: &'static str },
}

impl Variant {
    fn requirements(self, arch: &str) -> Vec<AmiRequirement> {
        let one = |key: &str, operator: &str, values: &[&str]| AmiRequirement {
            key: key.into(),
            operator: operator.into(),
            values: values.iter().map(ToString::to_string).collect(),
        };
        let mut all = vec![one("kubernetes.io/arch", "In", &[arch])];
        match self {
            Self::Any => {}
            Self::Standard => all.extend([GPUS, ACCELERATORS].map(|key| one(key, "DoesNotExist", &[]))),
            Self::Nvidia => all.push(one(GPUS, "Exists", &[])),
            Self::Neuron => all.push(one(ACCELERATORS, "Exists", &[])),
            Self::Windows { build } => all.extend([
                one("kubernetes.io/os", "In", &["windows"]),
                one("node.kubernetes.io/windows-build", "In", &[build]),
            ]),
        }
        all
    }
}

/// An alias's parameters, after `/aws/service/` and before `/image_id`, or why it has none.
fn alias_paths(name: &str, version: &str, kubernetes: &str) -> Result<Vec<(String, Variant)>, String> {
    use Variant::{Neuron, Nvidia, Standard};
    let minor: u32 = kubernetes.split('.').nth(1).and_then(|minor| minor.parse().ok()).unwrap_or(0);
    let eks = format!("eks/optimized-ami/{kubernetes}");
    let release = |image: String| match version {
        "latest" => "recommended".into(),
        _ => format!("{image}-{kubernetes}-{version}"),
    };
    Ok(match Family::parse(name).filter(|_| !version.is_empty()) {
        Some(Family::Al2023) => {
            let x86 = [("standard", Standard), ("nvidia", Nvidia), ("neuron", Neuron)];
            let all = x86.iter().map(|it| ("x86_64", it)).chain(x86[..2].iter().map(|it| ("arm64", it)));
            Vec::from_iter(all.map(|(arch, (kind, variant))| {
                let release = release(format!("amazon-eks-node-al2023-{arch}-{kind}"));
                (format!("{eks}/amazon-linux-2023/{arch}/{kind}/{release}"), *variant)
            }))
        }
        Some(Family::Al2) if minor >= 33 => {
            return Err(format!(
                "AL2 images end with Kubernetes 1.32, and this is {kubernetes}. Use al2023."
            ));
        }
        Some(Family::Al2) => {
            Vec::from([("", Standard), ("-arm64", Standard), ("-gpu", Nvidia), ("-gpu", Neuron)].map(
                |(kind, variant)| {
                    (
                        format!("{eks}/amazon-linux-2{kind}/{}", release(format!("amazon-eks{kind}-node"))),
                        variant,
                    )
                },
            ))
        }
        Some(Family::Bottlerocket) => {
            let version = version.trim_start_matches('v');
            let all = [
                ("/x86_64", Standard),
                ("/x86_64", Neuron),
                ("/arm64", Standard),
                ("-nvidia/x86_64", Nvidia),
                ("-nvidia/arm64", Nvidia),
            ];
            Vec::from(all.map(|(kind, variant)| {
                (format!("bottlerocket/aws-k8s-{kubernetes}{kind}/{version}"), variant)
            }))
        }
        Some(Family::Windows(_)) if version != "latest" => {
            return Err("A Windows alias takes only @latest.".into());
        }
        Some(Family::Windows(2025)) if minor < 35 => {
            return Err(format!("Windows 2025 images start with Kubernetes 1.35, and this is {kubernetes}."));
        }
        Some(Family::Windows(year)) => {
            let build = match year {
                2019 => "10.0.17763",
                2022 => "10.0.20348",
                _ => "10.0.26100",
            };
            let path =
                format!("ami-windows-latest/Windows_Server-{year}-English-Core-EKS_Optimized-{kubernetes}");
            vec![(path, Variant::Windows { build })]
        }
        Some(Family::Custom) | None => {
            return Err(format!(
                "\"{name}@{version}\" is not an alias. They are written as in al2023@latest."
            ));
        }
    })
}

impl Cloud {
    /// For each architecture and variant, the image that is not deprecated, then the newest, then the last by name.
    pub(super) async fn images(&self, spec: &Ec2NodeClassSpec, kubernetes: &str) -> Result<Vec<Ami>, Lack> {
        let mut found = Vec::new();
        if let Some((name, version)) = spec.alias() {
            let paths =
                alias_paths(name, version, kubernetes).map_err(|why| Lack::Fault("UnsupportedAlias", why))?;
            found = self.aliased(paths).await?;
        } else {
            for term in &spec.ami_selector_terms {
                found.extend(self.matching(term).await?.into_iter().map(|image| (image, Variant::Any)));
            }
        }
        let deprecated = |image: &Image| {
            let time = image.deprecation_time().and_then(|time| humantime::parse_rfc3339_weak(time).ok());
            time.is_some_and(|time| time <= SystemTime::now())
        };
        found.sort_by_cached_key(|(it, _)| (!deprecated(it), it.creation_date.clone(), it.name.clone()));
        let mut best = BTreeMap::new();
        for (image, variant) in found {
            let arch = match image.architecture().map(|arch| arch.as_str()) {
                Some("x86_64") => "amd64",
                Some("arm64") => "arm64",
                _ => continue,
            };
            let (requirements, deprecated) = (variant.requirements(arch), deprecated(&image));
            if let Some(id) = image.image_id {
                best.insert(requirements.clone(), Ami { id, name: image.name, deprecated, requirements });
            }
        }
        if best.is_empty() {
            let message = match spec.alias() {
                Some((name, version)) => {
                    format!("AWS has no image {name}@{version} for Kubernetes {kubernetes}.")
                }
                None => "No image matches spec.amiSelectorTerms.".into(),
            };
            return Err(Lack::Fault("AMINotFound", message));
        }
        Ok(best.into_values().collect())
    }

    /// A variant that AWS does not publish is left out. Any other error fails them all, or a passing
    /// fault would take the GPU types from the class.
    async fn aliased(&self, paths: Vec<(String, Variant)>) -> Result<Vec<(Image, Variant)>, Error> {
        let mut ids = Vec::new();
        for (path, variant) in paths {
            ids.extend(
                self.parameter(&format!("/aws/service/{path}/image_id")).await?.map(|id| (id, variant)),
            );
        }
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let filter = tags::filter("image-id", ids.iter().map(|(id, _)| id));
        let images = self.describe_images(vec![filter], None).await?;
        let image = |id: &String| images.iter().find(|it| it.image_id.as_ref() == Some(id)).cloned();
        Ok(ids.iter().filter_map(|(id, variant)| Some((image(id)?, *variant))).collect())
    }

    async fn matching(&self, term: &AmiTerm) -> Result<Vec<Image>, Lack> {
        let mut id = term.id.clone();
        if let (None, Some(name)) = (&id, &term.ssm_parameter) {
            id = self
                .parameter(name)
                .await?
                .filter(|value| value.starts_with("ami-") && !value.contains(['*', '?']));
            if id.is_none() {
                return Ok(Vec::new());
            }
        }
        let owners = match (&id, &term.owner, &term.name) {
            (None, Some(owner), _) => Some(vec![owner.clone()]),
            // Anyone can publish an image under any name.
            (None, None, Some(_)) => Some(vec!["self".into(), "amazon".into()]),
            _ => None,
        };
        let filters = term_filters(("image-id", &id), &[("name", &term.name)], &term.tags)?;
        Ok(self.describe_images(filters, owners).await?)
    }

    async fn describe_images(
        &self,
        filters: Vec<Filter>,
        owners: Option<Vec<String>>,
    ) -> Result<Vec<Image>, Error> {
        let call = self.clients.ec2.describe_images().set_filters(Some(filters)).set_owners(owners);
        let call =
            call.filters(tags::filter("state", ["available"])).include_deprecated(true).max_results(1000);
        call.into_paginator().items().send().try_collect().await.during("DescribeImages")
    }

    async fn parameter(&self, name: &str) -> Result<Option<String>, Error> {
        let known =
            self.memory().parameters.get(name).filter(|(_, read)| read.elapsed() < PARAMETER_LIFE).cloned();
        if let Some((value, _)) = known {
            return Ok(Some(value));
        }
        let reply = self.clients.ssm.get_parameter().name(name).send().await;
        let value = reply.unless("GetParameter", "ParameterNotFound")?.and_then(|it| it.parameter?.value);
        self.memory().parameters.extend(value.clone().map(|value| (name.into(), (value, Instant::now()))));
        Ok(value)
    }
}
