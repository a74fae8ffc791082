//! Recognises Karpenter's own Deployment or Pod, which shows its version and settings.

use crate::base::origin::At;
use crate::base::version::Version;
use crate::manifest::field::{Field, Keys, keys};
use crate::manifest::model::Setting;
use crate::yaml::Node;

pub const IMAGE: &str = "karpenter/controller";
/// The only environment variables that are ever read.
pub const SETTINGS: Keys = keys!(VM_MEMORY_OVERHEAD_PERCENT RESERVED_ENIS PREFERENCE_POLICY MIN_VALUES_POLICY FEATURE_GATES IGNORE_DRA_REQUESTS);

/// `spec` is the pod spec of the object at `root`.
pub fn detect(root: Field, spec: Field) {
    let labels = root.get("metadata").get("labels");
    let labelled =
        labels.node().and_then(|labels| labels.string("app.kubernetes.io/name")) == Some("karpenter");
    let is_controller = |container: &Node| {
        container.string("image").is_some_and(|image| image.contains(IMAGE))
            || (labelled && matches!(container.string("name"), Some("controller" | "karpenter")))
    };
    let Some(container) = spec.get("containers").items().find(|item| item.node().is_some_and(is_controller))
    else {
        return;
    };
    if root.object.faults() > 0 {
        return;
    }

    let version = version(container.get("image"), image_tag)
        .or_else(|| version(labels.get("app.kubernetes.io/version"), |text| Some(text)))
        .or_else(|| version(labels.get("helm.sh/chart"), |text| text.strip_prefix("karpenter-")));
    // Nothing about `env` may be reported, so its shape is tested before it is read.
    let env = container.get("env").present().filter(|env| env.node().is_some_and(is_list_of_mappings));
    let settings = env.map(|env| env.list(setting)).unwrap_or_default();

    let mut manifests = root.object.reader.manifests();
    // A Pod may be left over from before the Deployment changed.
    let known = manifests.controller_version.is_some() || !manifests.controller_settings.is_empty();
    if root.object.kind != "Pod" || !known {
        manifests.controller_version = version;
        manifests.controller_settings = settings;
    }
}

fn is_list_of_mappings(node: &Node) -> bool {
    !node.items().is_empty() && node.items().iter().all(|item| !item.entries().is_empty())
}

fn version(field: Field, extract: fn(&str) -> Option<&str>) -> Option<At<Version>> {
    Some(field.at(extract(field.node()?.as_str()?)?.parse().ok()?))
}

pub fn image_tag(image: &str) -> Option<&str> {
    Some(image.split('@').next()?.rsplit_once(':')?.1)
}

fn setting(variable: Field) -> Option<Setting> {
    let name = variable.node()?.string("name").filter(|name| SETTINGS.contains(name))?;
    let value = variable.get("value").unless_blank();
    Some(Setting { value: value.intern(value.text()?), name: value.intern(name), origin: value.origin() })
}
