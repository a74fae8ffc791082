//! Remedies for an operating system. Karpenter takes a node's from its class's AMI family alone.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Adviser, is_label, one_of};
use crate::base::names;
use crate::base::remedy::{Change, Intent, Literal, Spot};
use crate::explain::funnel::{Demand, Party};
use crate::explain::reasons::Reasons;
use crate::explain::wording;
use crate::manifest::model::{AmiFamily, ApiVersion, Operator};
use crate::scheduling::constraint::Constraint;

/// With their years and builds, the likeliest first.
const WINDOWS: [(AmiFamily, &str, &str); 3] = [
    (AmiFamily::Windows2022, "2022", "10.0.20348"),
    (AmiFamily::Windows2019, "2019", "10.0.17763"),
    (AmiFamily::Windows2025, "2025", "10.0.26100"),
];

fn build(family: AmiFamily) -> Option<&'static str> {
    WINDOWS.iter().find(|it| it.0 == family).map(|it| it.2)
}

fn os(family: AmiFamily) -> &'static str {
    if build(family).is_some() { "windows" } else { "linux" }
}

fn alias(family: AmiFamily) -> Literal {
    format!("{}@latest", family.as_str().to_ascii_lowercase()).into()
}

fn alias_terms(family: AmiFamily) -> Literal {
    Literal::list([Literal::map([("alias", alias(family))])])
}

/// With the names that Karpenter's guide gives the role and the tags.
fn new_class(name: &str, family: AmiFamily) -> Literal {
    let tags = Literal::map([("karpenter.sh/discovery", "CLUSTER_NAME".into())]);
    let terms = Literal::list([Literal::map([("tags", tags)])]);
    let spec = Literal::map([
        ("role", "KarpenterNodeRole-CLUSTER_NAME".into()),
        ("amiSelectorTerms", alias_terms(family)),
        ("subnetSelectorTerms", terms.clone()),
        ("securityGroupSelectorTerms", terms),
    ]);
    Literal::map([
        ("apiVersion", "karpenter.k8s.aws/v1".into()),
        ("kind", "EC2NodeClass".into()),
        ("metadata", Literal::map([("name", name.into())])),
        ("spec", spec),
    ])
}

/// A class of the right family: one of the input, or one that `change` writes.
struct OtherClass {
    name: String,
    family: AmiFamily,
    change: Option<Change>,
    assumes: Option<String>,
}

impl OtherClass {
    fn phrase(&self) -> String {
        let new = if self.change.is_some() { "a new " } else { "" };
        format!("{new}node class {}, of AMI family {}", self.name, self.family.as_str())
    }
}

impl Adviser<'_> {
    fn suits(&self, family: AmiFamily, demand: &Demand) -> bool {
        let (symbols, expression) = (self.reasons.symbols, &demand.expression);
        let value = match demand.key() {
            names::OS => Some(os(family)),
            names::WINDOWS_BUILD => build(family),
            _ => return true,
        };
        match value.and_then(|it| symbols.find(it)) {
            Some(value) => Constraint::from_expression(expression, symbols).allows(value, symbols),
            None => matches!(expression.operator, Operator::NotIn | Operator::DoesNotExist),
        }
    }

    pub(super) fn change_image(&mut self, wanted: &Demand) {
        let Reasons { cluster, funnel, pool, all, symbols } = self.reasons;
        let class = &all.resolved.class;
        self.advice.related.push(class.ami_family.origin);
        let of_pool = |it: &&Demand| matches!(it.by, Party::Pool | Party::PoolDefault);
        let (pools, pods): (Vec<&Demand>, Vec<&Demand>) = funnel.demands.iter().partition(of_pool);
        let suits_all = |family, demands: &[&Demand]| demands.iter().all(|it| self.suits(family, it));
        let builds = || funnel.demands.iter().filter(|it| it.key() == names::WINDOWS_BUILD);
        let fits = |family| {
            self.suits(family, wanted)
                && suits_all(family, &pods)
                && builds().all(|it| self.suits(family, it))
        };
        let images = class.custom_images.map_or("", |it| self.written.entry(it));
        let named = WINDOWS.iter().filter(|it| images.contains(it.1));
        let linux = if class.api.value.is_alpha() { AmiFamily::Al2 } else { AmiFamily::Al2023 };
        let family = [linux].into_iter().chain(named.chain(&WINDOWS).map(|it| it.0)).find(|&it| fits(it));
        let Some(family) = family.filter(|_| !self.suits(class.ami_family.value, wanted)) else { return };

        // A pool that asks for it launches nothing as it is, so no other pod is moved.
        let (is_meant, is_allowed) = (!suits_all(class.ami_family.value, &pools), suits_all(family, &pools));
        let given = self.written.given.ami_families.iter().find(|it| fits(it.1));
        let other = match given {
            Some(&(name, family)) => {
                Some(OtherClass { name: symbols[name].into(), family, change: None, assumes: None })
            }
            None => self.added_class(family),
        };
        let shared = cluster
            .pools
            .iter()
            .any(|it| it.spec.node_class == pool.spec.node_class && it.name() != pool.name());
        let in_place = is_allowed && !shared && !all.resolved.assumed;
        match (other, pool.spec.node_class) {
            (Some(other), Some(reference)) if is_meant && (other.change.is_none() || !in_place) => {
                let description =
                    format!("Have {} refer to {}.", wording::pool(pool, symbols), other.phrase());
                let refer = Change::Set(Spot::at(reference.origin), other.name.into());
                self.offer(Intent::Spelled, description, [refer].into_iter().chain(other.change));
                self.assuming(other.assumes);
            }
            (Some(other), Some(_)) if !is_meant && os(other.family) == "windows" => self.add_pool(other),
            _ => {}
        }
        if in_place {
            let name = family.as_str();
            self.offer(
                if is_meant { Intent::Spelled } else { Intent::Replaced },
                format!("Give node class {} the AMI family {name}.", self.reasons.class_name()),
                self.set_family(family),
            );
            self.assuming(class.custom_images.map(|_| {
                format!("the AMI that it selects is a {name} image, and Karpenter's user data suits it")
            }));
            self.assuming((!is_meant).then(|| {
                format!("every pod that {} runs is built for {name}", wording::pool(pool, symbols))
            }));
        }
    }

    fn set_family(&self, family: AmiFamily) -> Vec<Change> {
        let class = &self.reasons.all.resolved.class;
        let (spec, path) =
            (Spot::at(class.meta.origin).root().key("spec"), self.written.path(class.ami_family.origin));
        let by_alias = class.api.value == ApiVersion::V1 && class.custom_images.is_none();
        let alias = match path.ends_with("alias") {
            true => Change::Set(Spot::at(class.ami_family.origin), alias(family)),
            false => Change::Set(spec.clone().key("amiSelectorTerms"), alias_terms(family)),
        };
        let field = (!by_alias || path.ends_with("amiFamily"))
            .then(|| Change::Set(spec.key("amiFamily"), family.as_str().into()));
        field.into_iter().chain(by_alias.then_some(alias)).collect()
    }

    /// A copy of the pool's class, or a plain one if that was not pasted.
    fn added_class(&self, family: AmiFamily) -> Option<OtherClass> {
        let Reasons { pool, all, symbols, .. } = self.reasons;
        let (class, old) = (&all.resolved.class, &symbols[all.resolved.class.meta.name]);
        (class.api.value == ApiVersion::V1 && class.images.is_empty()).then_some(())?;
        let name = format!("{old}-{}", os(family));
        let (change, assumes) = if all.resolved.assumed {
            (
                Change::Add(Spot::at(pool.spec.meta.origin), new_class(&name, family)),
                format!("node class {old} is of another family, and you fill in CLUSTER_NAME"),
            )
        } else {
            let own = Spot::at(class.meta.origin);
            let mut changes = self.set_family(family);
            let terms = own.clone().root().path("spec.amiSelectorTerms");
            changes.extend(class.custom_images.map(|_| Change::Set(terms, alias_terms(family))));
            changes.push(Change::Set(own.clone(), name.as_str().into()));
            let assumes =
                format!("the role, disks and user data of node class {old} suit {}", family.as_str());
            (Change::Copy(own, changes), assumes)
        };
        Some(OtherClass { name, family, change: Some(change), assumes: Some(assumes) })
    }

    /// A copy of the pool for Windows. Its taint keeps off the Linux pods that name no OS.
    fn add_pool(&mut self, class: OtherClass) {
        let Reasons { funnel, pool, symbols, .. } = self.reasons;
        let (Some(pod), Some(reference), false) =
            (self.pod(), pool.spec.node_class, pool.spec.api.value.is_alpha())
        else {
            return;
        };
        let (own, name) = (Spot::at(pool.spec.meta.origin), format!("{}-windows", &symbols[pool.name()]));
        let field = |key| own.clone().root().path("spec.template.spec").key(key);
        let taint = Literal::map([
            ("key", "os".into()),
            ("value", "windows".into()),
            ("effect", "NoSchedule".into()),
        ]);
        let windows = one_of(names::OS, ["windows"], symbols);
        let on_os = funnel.demands.iter().find(|it| it.by == Party::Pool && it.key() == names::OS);
        let require = match on_os.map(|it| &it.expression) {
            Some(it) if is_label(it) => Change::Set(Spot::at(it.origin), "windows".into()),
            Some(it) => Change::Set(Spot::at(it.origin).key("values"), Literal::list(["windows"])),
            None => Change::Append(field("requirements"), windows),
        };
        let edits = [
            Change::Set(own.clone(), name.as_str().into()),
            Change::Set(Spot::at(reference.origin), class.name.as_str().into()),
            require,
            Change::Append(field("taints"), taint.clone()),
        ];
        let description =
            format!("Add NodePool {name} with {}, and a taint that the pod tolerates.", class.phrase());
        let tolerate = Change::Append(Spot::at(pod.spec.origin).key("tolerations"), taint);
        let changes = [tolerate, Change::Copy(own, edits.into())];
        self.offer(Intent::Widened, description, changes.into_iter().chain(class.change));
        self.assuming(Some("the cluster has Windows support turned on".into()));
        self.assuming(class.assumes);
    }
}
