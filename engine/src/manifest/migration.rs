//! Fields that are right for another API version or kind, and what they become in this one.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::field::{Field, Keys, keys, literal};
use super::guess;
use super::kinds::{AWS_GROUP, CLASS_SPEC, KUBELET};
use super::layout::Home;
use super::model::{ApiVersion, Manifests};
use super::object::{Step, path_text};
use crate::base::origin::Origin;
use crate::base::remedy::{Change, Intent, Literal, Remedy, Spot};
use crate::base::symbol::Sym;
use crate::yaml::{Node, Scalar, Value};

const BLOCKS: Keys = keys!(kubelet kubeletConfiguration);
const OF_PROVISIONER: &str = "to a Provisioner, not a NodePool";

fn steps(path: &'static str) -> Vec<Step<'static>> {
    path.split('.').map(Step::Key).collect()
}

fn dropped(field: Field, phrase: &str) -> Home {
    Home { remedy: Some(field.remove(Intent::Slip)), ..Home::described(phrase) }
}

/// There is a remedy if there are `values`, and none would replace one that is written.
fn translated(field: Field, phrase: &str, values: Option<Vec<(Vec<Step>, Literal)>>) -> Home {
    let is_free = |(steps, _): &(Vec<Step>, Literal)| field.object.find(steps).is_none();
    let Some(values) = values.filter(|values| values.iter().all(is_free)) else {
        return Home::described(phrase);
    };
    let paths: Vec<String> = values.iter().map(|(steps, _)| path_text(steps)).collect();
    Home {
        phrase: format!("{phrase}; its place is taken by {}", paths.join(" and ")),
        target: paths[0].clone(),
        remedy: Some(field.replace_with(values)),
    }
}

pub fn home<'a>(field: Field<'a>, key: &'a str) -> Option<Home> {
    let path = field.steps();
    let parent = path.iter().rev().skip(1).find_map(|step| step.key()).unwrap_or_default();
    let (kind, v1) = (field.object.kind, field.object.version == "v1");
    Some(match (kind, key) {
        (_, "minValues") if matches!(parent, "requirements" | "matchExpressions") => {
            Home::described("in a NodePool's requirements")
        }
        (_, "containerRuntime") if BLOCKS.contains(&parent) => dropped(field, "to a Provisioner"),
        ("NodePool" | "NodeClaim", "apiVersion") if parent == "nodeClassRef" => {
            let phrase = "to karpenter.sh/v1beta1";
            match field.object.find(&field.beside("group")) {
                Some(_) => dropped(field, phrase),
                None => translated(field, phrase, Some([(field.beside("group"), AWS_GROUP.into())].into())),
            }
        }
        (_, "group") if matches!(parent, "nodeClassRef" | "providerRef") => {
            dropped(field, "to karpenter.sh/v1")
        }
        ("NodePool", _) if !BLOCKS.contains(&parent) => return in_pool(field, key, parent, v1),
        ("EC2NodeClass", _) => return in_class(field, key, parent, v1),
        ("Provisioner", "nodeClassRef") => Home::at(field, &steps("spec.providerRef")),
        ("Provisioner", "template" | "disruption") => Home::described("to a NodePool, not a Provisioner"),
        ("Provisioner" | "AWSNodeTemplate", _)
            if matches!(parent, "spec" | "provider") && key.ends_with("SelectorTerms") =>
        {
            Home::described("to an EC2NodeClass")
        }
        ("AWSNodeTemplate", _) if parent == "spec" && CLASS_SPEC.contains(&key) => {
            Home::described("to an EC2NodeClass")
        }
        ("DaemonSet", "replicas") => dropped(field, "to other kinds: a DaemonSet runs one pod on each node"),
        ("Job", "replicas") if path.len() == 2 => {
            let count = field.node().and_then(literal);
            translated(
                field,
                "to other kinds",
                count.map(|count| [(field.beside("parallelism"), count)].into()),
            )
        }
        (_, "weight" | "podAffinityTerm" | "preference")
            if parent.starts_with("requiredDuring") || parent == "nodeSelectorTerms" =>
        {
            let remedy = if key == "weight" { Some(field.remove(Intent::Slip)) } else { field.hoist() };
            let target = path_text(&field.beside("topologyKey"));
            Home { remedy, target, ..Home::described("in a preferred term") }
        }
        _ => return None,
    })
}

fn in_pool(field: Field, key: &str, parent: &str, v1: bool) -> Option<Home> {
    let node = field.node();
    let duration = || match node?.value {
        Value::Scalar(Scalar::Integer(seconds), _) => Some(guess::duration(seconds.try_into().ok()?).into()),
        _ => None,
    };
    let (policy, after) =
        (steps("spec.disruption.consolidationPolicy"), steps("spec.disruption.consolidateAfter"));
    let values: Option<Vec<(Vec<Step>, Literal)>> = match key {
        _ if v1 && (BLOCKS.contains(&key) || KUBELET.contains(&key)) => {
            return Some(Home::described("in the EC2NodeClass, under spec.kubelet"));
        }
        "kubeletConfiguration" => return Some(Home::at(field, &steps("spec.template.spec.kubelet"))),
        "replicas" | "terminationGracePeriod" | "reasons" if !v1 => {
            return Some(Home::described("to karpenter.sh/v1"));
        }
        "providerRef" => node.and_then(|reference| reference.string("name")).map(|name| {
            let all = [("group", AWS_GROUP), ("kind", "EC2NodeClass"), ("name", name)];
            let reference = all[usize::from(!v1)..].iter().map(|&(key, value)| (key, value.into()));
            [(steps("spec.template.spec.nodeClassRef"), Literal::map(reference))].into()
        }),
        "ttlSecondsUntilExpired" => {
            let path = if v1 { "spec.template.spec.expireAfter" } else { "spec.disruption.expireAfter" };
            duration().map(|duration| [(steps(path), duration)].into())
        }
        "ttlSecondsAfterEmpty" => duration().map(|wait| [(after, wait), (policy, "WhenEmpty".into())].into()),
        "consolidation" => match node.and_then(|it| it.get("enabled")).map(|flag| &flag.value) {
            Some(Value::Scalar(Scalar::Bool(true), _)) => {
                return Some(dropped(field, "to a Provisioner; a NodePool consolidates by default"));
            }
            Some(Value::Scalar(Scalar::Bool(false), _)) => Some([(after, "Never".into())].into()),
            _ => None,
        },
        "provider" => None,
        _ if parent == "spec" && CLASS_SPEC.contains(&key) && key != "kubelet" => {
            return Some(Home::described("in the EC2NodeClass"));
        }
        _ => return None,
    };
    Some(translated(field, OF_PROVISIONER, values))
}

fn in_class(field: Field, key: &str, parent: &str, v1: bool) -> Option<Home> {
    let terms = |list| {
        let terms = field.node().and_then(|selector| selector_terms(selector, key == "amiSelector"));
        translated(field, "to an AWSNodeTemplate", terms.map(|terms| [(steps(list), terms)].into()))
    };
    Some(match key {
        "subnetSelector" => terms("spec.subnetSelectorTerms"),
        "securityGroupSelector" => terms("spec.securityGroupSelectorTerms"),
        "amiSelector" => terms("spec.amiSelectorTerms"),
        "launchTemplate" => Home::described("to an AWSNodeTemplate"),
        "requirements" | "taints" | "startupTaints" | "limits" => Home::described("in the NodePool"),
        _ if !v1 && (BLOCKS.contains(&key) || KUBELET.contains(&key)) => {
            Home::described("in a v1beta1 NodePool, under spec.template.spec.kubelet")
        }
        "alias" | "ssmParameter" | "volumeInitializationRate" if !v1 => {
            Home::described("to karpenter.k8s.aws/v1")
        }
        "capacityReservationSelectorTerms"
        | "placementGroupSelector"
        | "networkInterfaces"
        | "cpuOptions"
        | "connectionTracking"
        | "ipPrefixCount"
            if !v1 && parent == "spec" =>
        {
            Home::described("to karpenter.k8s.aws/v1")
        }
        _ => return None,
    })
}

/// A term for each combination of a selector map's comma-separated values.
fn selector_terms(selector: &Node, of_images: bool) -> Option<Literal> {
    const MOST_TERMS: usize = 30;
    const MOST_TAGS: usize = 20;
    if !selector.items().is_empty() {
        return literal(selector);
    }
    let mut combinations: Vec<Vec<(&str, &str)>> = Vec::from([Vec::new()]);
    for entry in selector.entries() {
        let values = || entry.node.as_str().into_iter().flat_map(|text| text.split(',').map(str::trim));
        if !(1..=MOST_TERMS).contains(&(combinations.len() * values().count()))
            || combinations[0].len() == MOST_TAGS
        {
            return None;
        }
        combinations = (combinations.iter())
            .flat_map(|pairs| values().map(|value| [&pairs[..], &[(&*entry.key, value)]].concat()))
            .collect();
    }
    let term = |pairs: &Vec<(&str, &str)>| {
        let (mut fields, mut tags) = (Vec::<(&str, Literal)>::new(), Vec::new());
        for &(key, value) in pairs {
            match key {
                "aws-ids" | "aws::ids" => fields.push(("id", value.into())),
                "aws::name" if of_images => fields.push(("name", value.into())),
                "aws::owners" if of_images => fields.push(("owner", value.into())),
                _ => tags.push((key, value.into())),
            }
        }
        fields.extend((!tags.is_empty()).then(|| ("tags", Literal::map(tags))));
        Literal::map(fields)
    };
    (!selector.entries().is_empty()).then(|| Literal::list(combinations.iter().map(term)))
}

/// Kubelet settings in a v1 pool, whose class may be further down the input.
pub struct StrayKubelet {
    finding: usize,
    from: Origin,
    class: Sym,
    /// Absent for the whole block.
    key: Option<&'static str>,
    /// The block's own settings.
    inner: Vec<&'static str>,
}

pub fn await_class(field: Field, finding: Option<usize>) {
    let (object, key) = (field.object, field.key());
    let setting = KUBELET.iter().copied().find(|&setting| setting == key);
    let class = object.find(&steps("spec.template.spec.nodeClassRef.name")).and_then(Node::as_str);
    if let (Some(finding), Some(class), "NodePool", "v1") = (finding, class, object.kind, object.version)
        && (setting.is_some() || BLOCKS.contains(&key))
    {
        let inner = KUBELET
            .iter()
            .copied()
            .filter(|key| field.node().is_some_and(|it| it.get(key).is_some()))
            .collect();
        let stray =
            StrayKubelet { finding, from: field.origin(), class: field.intern(class), key: setting, inner };
        object.reader.state.borrow_mut().stray_kubelets.push(stray);
    }
}

pub fn move_to_classes(strays: &[StrayKubelet], manifests: &mut Manifests) {
    /// Each one searches the classes and the pools.
    const MOST_STRAYS: usize = 200;
    for stray in strays.iter().take(MOST_STRAYS) {
        let mut classes = manifests.node_classes.iter().filter(|class| class.api.value == ApiVersion::V1);
        let Some(class) = classes.find(|class| class.meta.name == stray.class) else { continue };
        let users =
            manifests.pools.iter().filter(|pool| pool.node_class.is_some_and(|it| it.value == stray.class));
        let (intent, reach) = match users.count() {
            0 | 1 => (Intent::Slip, ""),
            _ => (Intent::Replaced, ", where it applies to the other pools of that class too"),
        };
        let name = &manifests.symbols[stray.class];
        let what = stray.key.unwrap_or("kubelet");
        let description = format!("Move {what} to EC2NodeClass {name}{reach}.");
        let block = Spot::at(class.meta.origin).root().path("spec.kubelet");
        let from = Spot::at(stray.from);
        // A move fails where it would overwrite one of the class's own settings.
        let changes: Vec<Change> = match stray.key {
            Some(key) => [Change::Move(from.clone(), block.key(key))].into(),
            None if class.kubelet.is_none() => [Change::Move(from.clone(), block)].into(),
            None => stray
                .inner
                .iter()
                .map(|key| Change::Move(from.clone().key(key), block.clone().key(key)))
                .collect(),
        };
        let removal = format!("Remove {what} from the pool, and keep the settings of EC2NodeClass {name}.");
        let finding = &mut manifests.findings[stray.finding];
        finding.related.push(class.meta.origin);
        finding.remedies.push(Remedy::new(intent, description, changes));
        finding.remedies.push(Remedy::new(Intent::Dropped, removal, [Change::Remove(from)]));
    }
}
