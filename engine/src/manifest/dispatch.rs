//! Tells an object's kind and API version, and hands it to that kind's reader.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::field::{Field, Judge, alternatives, shorten};
use super::kinds::{self, KINDS, Kind, operated};
use super::object::{Object, Reader};
use super::together;
use crate::base::finding::{Finding, Severity};
use crate::base::spelling;
use crate::yaml::Node;

pub const UNMODELLED: [&str; 3] = ["ResourceQuota", "ScaledObject", "VerticalPodAutoscaler"];
/// The API version and kind of a log message in an export. It is read with the logs.
pub const EXPORTED_MESSAGE: [&str; 2] = ["dryfit/v1", "Message"];

#[derive(Clone, Copy, Default)]
pub struct TypeMeta<'a> {
    pub kind: Option<&'a str>,
    pub api_version: Option<&'a str>,
}

/// An object that is about to be read, whatever its kind.
#[derive(Clone, Copy)]
pub struct Seen<'a> {
    pub source: u32,
    pub node: &'a Node<'a>,
    pub kind: &'a str,
    pub api_version: Option<&'a str>,
}

pub fn read_object(reader: Reader, node: &Node, kind: &str, api_version: Option<&str>) {
    (reader.observer)(Seen { source: reader.source, node, kind, api_version });
    match known_kind(kind, api_version) {
        Some(known) => read_known(reader, node, known, api_version),
        None if [api_version.unwrap_or_default(), kind] == EXPORTED_MESSAGE => {}
        None => skip(reader, node, kind, api_version.unwrap_or_default()),
    }
}

pub fn known_kind(kind: &str, api_version: Option<&str>) -> Option<&'static Kind> {
    KINDS.iter().find(|known| known.name == kind && api_version.is_none_or(|api| !is_foreign(api, known)))
}

fn group(api_version: &str) -> &str {
    api_version.split('/').next().unwrap_or_default()
}

/// Whether the group is another project's, and not a slip for the kind's own.
fn is_foreign(api_version: &str, kind: &Kind) -> bool {
    let found = group(api_version);
    let ours = [group(kind.versions[0]), "karpenter.sh", "karpenter.k8s.aws"];
    found.contains('.') && spelling::nearest(found, ours).is_none()
}

/// The namespace and the name, as far as they can be told without checking them.
pub fn written_name<'a>(reader: Reader<'a>, node: &'a Node, kind: &str) -> (&'a str, &'a str) {
    let meta = |key| node.get("metadata").and_then(|meta| meta.string(key));
    let namespace = match KINDS.iter().find(|known| known.name == kind) {
        Some(known) if known.namespaced => meta("namespace").unwrap_or(reader.namespace),
        Some(_) => "",
        None => meta("namespace").unwrap_or_default(),
    };
    // No longer name is valid, and every message about the object repeats it.
    let clip = |text: &'a str| &text[..text.floor_char_boundary(253)];
    (clip(namespace), clip(meta("name").or(meta("generateName")).unwrap_or_default()))
}

fn read_known(reader: Reader, node: &Node, kind: &Kind, api_version: Option<&str>) {
    let (namespace, name) = written_name(reader, node, kind.name);
    let name = distinct_name(reader, node, kind.name, namespace, name);
    let current = kind.versions[0];
    let served = api_version.filter(|api| kind.versions.contains(api));
    let version = served.unwrap_or(current).rsplit('/').next().unwrap_or_default();
    let object = Object::new(reader, node, [kind.name, version, namespace, &name]);
    let root = Field::root(&object);
    read_allowed(&object);

    let field = root.get("apiVersion");
    match api_version {
        _ if served.is_some() => {}
        None => {
            let problem = format!("is missing, so it is read as {current}");
            field.remark(Severity::Warning, "missing-api-version", &problem).mended_by([field.set(current)]);
        }
        Some(old) if kind.removed.contains(&old) => {
            let problem = format!("is {old}, which Kubernetes no longer serves. It is read as {current}");
            field.remark(Severity::Warning, "removed-api-version", &problem).mended_by([field.set(current)]);
        }
        Some(other) => {
            let problem = format!("is {:?}, but must be {}", shorten(other), alternatives(kind.versions));
            let versions = || kind.versions.iter().copied();
            let same_version = versions().find(|api| api.rsplit('/').next() == other.rsplit('/').next());
            let meant = same_version.or(spelling::nearest(other, versions())).unwrap_or(current);
            field.fault("unknown-api-version", &problem).mended_by([field.set(meant)]);
        }
    }

    let meta = kinds::meta(root);
    // Under an unknown version, there is no telling which fields are right.
    if api_version.is_none_or(|api| served.is_some() || kind.removed.contains(&api)) || object.is_scenario() {
        (kind.read)(root, meta);
        // Only a diff reads these.
        if !cfg!(dryfit_compact) {
            kinds::immutable::record(root);
            kinds::drifting::record(root);
        }
    }
    object.gaps.take().report(&object);
    if object.faults() > 0 && !object.is_scenario() {
        together::join_errors(&object);
        reader.refuse(kind.name, &name);
    }
}

/// The annotation `dryfit/allow` lists codes of findings, separated by commas.
fn read_allowed(object: &Object) {
    let annotations = object.node.get("metadata").and_then(|it| it.get("annotations"));
    for code in annotations.and_then(|it| it.string("dryfit/allow")).into_iter().flat_map(|it| it.split(','))
    {
        let code = object.reader.intern(code.trim());
        object.reader.manifests().allowed.insert((object.id, code));
    }
}

/// Objects that share a `generateName` are all created, so the later ones get a number.
fn distinct_name<'a>(
    reader: Reader,
    node: &Node,
    kind: &str,
    namespace: &str,
    name: &'a str,
) -> Cow<'a, str> {
    if name.is_empty() || node.get("metadata").is_some_and(|meta| meta.string("name").is_some()) {
        return name.into();
    }
    let identity = (reader.intern(kind), reader.intern(namespace), reader.intern(name));
    let mut state = reader.state.borrow_mut();
    let uses = state.generated.entry(identity).or_default();
    *uses += 1;
    if *uses == 1 { name.into() } else { format!("{name}{uses}").into() }
}

fn skip(reader: Reader, node: &Node, kind: &str, api_version: &str) {
    let kind = &*shorten(kind);
    let edits = if kind.len() < 8 { 1 } else { 2 };
    let candidates = KINDS.iter().filter(|known| !is_foreign(api_version, known)).map(|known| known.name);
    let mut meant = None;
    let (code, problem) = if let Some(nearest) = spelling::within(edits, kind, candidates.chain(["List"])) {
        if nearest == kind {
            ("not-an-object", "has no list of items, so it is skipped.".into())
        } else {
            meant = Some(nearest);
            ("unknown-kind", format!("is of an unknown kind, so it is skipped. Did you mean {nearest}?"))
        }
    } else if operated::is_operated(node, kind) {
        return read_operated(reader, node, kind);
    } else if UNMODELLED.contains(&kind) {
        (
            "not-modelled",
            "can change the number or the size of pods, but is not modelled, so it is skipped.".into(),
        )
    } else if matches!(kind, "NodePool" | "Provisioner") {
        ("foreign-kind", format!("is of {}, not of karpenter.sh, so it is skipped.", shorten(api_version)))
    } else {
        *reader.state.borrow_mut().skipped.entry(kind.into()).or_default() += 1;
        return;
    };
    let (namespace, name) = written_name(reader, node, kind);
    let object = Object::new(reader, node, [kind, "", namespace, name]);
    let field = Field::root(&object).get("kind");
    let (origin, remedy) = (field.origin(), meant.map(|kind| field.set(kind)));
    reader
        .report(Finding::warning(code, format!("{} {problem}", object.title())).at(origin).mended_by(remedy));
}

fn read_operated(reader: Reader, node: &Node, kind: &str) {
    let (namespace, name) = written_name(reader, node, kind);
    let namespace = if namespace.is_empty() { reader.namespace } else { namespace };
    let name = distinct_name(reader, node, kind, namespace, name);
    let object = Object::new(reader, node, [kind, "", namespace, &name]);
    // Its CRD is not known, so there is no telling what a cluster refuses.
    let root = Field::root(&object).judged_by(Judge::Dryfit);
    read_allowed(&object);
    operated::read(root, kinds::meta(root));
    object.gaps.take().report(&object);
    if object.faults() > 0 {
        together::join_errors(&object);
        reader.refuse(kind, &name);
    }
}

pub fn skipped_note(skipped: &BTreeMap<String, usize>) -> Option<Finding> {
    const LISTED: usize = 12;
    let mut kinds: Vec<String> =
        skipped.iter().take(LISTED).map(|(kind, count)| format!("{count} {kind}")).collect();
    if skipped.len() > LISTED {
        kinds.push(format!("and {} more kinds", skipped.len() - LISTED));
    }
    let message = format!("Skipped objects of kinds that scheduling does not read: {}.", kinds.join(", "));
    (!skipped.is_empty()).then(|| Finding::note("kinds-skipped", message))
}
