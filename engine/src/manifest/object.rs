//! The object being read, and what outlasts it.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell, RefMut};
use core::fmt::Write;

use super::dispatch::Seen;
use super::gaps::Gaps;
use super::migration::StrayKubelet;
use super::model::{Manifests, Meta, PodSpec, Refused};
use super::unknown::Unknowns;
use crate::base::finding::Finding;
use crate::base::origin::{Origin, Place, Span};
use crate::base::remedy::Spot;
use crate::base::symbol::{Sym, Symbols};
use crate::base::{Map, Set, names};
use crate::yaml::{Extent, Node};

pub const MOST_GUESSES: usize = 100;

/// Kind, namespace and name.
pub type Identity = (Sym, Sym, Sym);

#[derive(Default)]
pub struct State {
    pub manifests: Manifests,
    /// Each kept object's position in its list, and the origin of its name.
    kept: Map<Identity, (usize, Origin)>,
    /// If the first source is a cluster's, those of its objects that a later source has too.
    pub replaced: Option<Manifests>,
    /// How many objects have used each `generateName`.
    pub generated: Map<Identity, u32>,
    /// The distinct specs among the pods of each owner.
    pub pod_specs: Set<(Identity, Arc<PodSpec>)>,
    /// How many objects there were of each kind that does not matter.
    pub skipped: BTreeMap<String, usize>,
    pub stray_kubelets: Vec<StrayKubelet>,
    pub unknowns: Unknowns,
    /// How many fragments have been completed, and whether one is being read.
    pub fragments: usize,
    pub in_fragment: bool,
}

impl State {
    pub fn new(symbols: Symbols) -> Self {
        Self { manifests: Manifests { symbols, ..Manifests::default() }, ..Self::default() }
    }
}

/// The state, and the source that spans point into.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub state: &'a RefCell<State>,
    pub source: u32,
    /// Of objects that name none.
    pub namespace: &'a str,
    pub observer: &'a dyn Fn(Seen),
}

impl<'a> Reader<'a> {
    pub fn manifests(self) -> RefMut<'a, Manifests> {
        RefMut::map(self.state.borrow_mut(), |state| &mut state.manifests)
    }

    pub fn intern(self, text: &str) -> Sym {
        self.manifests().symbols.intern(text)
    }

    pub fn origin(self, object: Sym, path: &str, extent: Extent) -> Origin {
        let span = Some(Span { source: self.source, start: extent.start, end: extent.end });
        let path = self.intern(path);
        self.manifests().origins.add(Place { object, path, span })
    }

    /// Returns its index among the findings.
    pub fn report(self, finding: Finding) -> usize {
        let findings = &mut self.manifests().findings;
        findings.push(finding);
        findings.len() - 1
    }

    pub fn refuse(self, kind: &str, name: &str) {
        let refused = Refused { kind: self.intern(kind), name: self.intern(name) };
        self.manifests().refused.push(refused);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

impl<'a> Step<'a> {
    pub fn key(self) -> Option<&'a str> {
        if let Self::Key(key) = self { Some(key) } else { None }
    }

    fn write(self, is_first: bool, text: &mut String) {
        match self {
            Self::Key(key) => text.extend([if is_first { "" } else { "." }, key]),
            Self::Index(index) => _ = write!(text, "[{index}]"),
        }
    }

    /// The node that it leads to, and the extent of that entry or item.
    fn follow<'n>(self, node: &'n Node<'n>) -> Option<(&'n Node<'n>, Extent)> {
        match self {
            Self::Key(key) => node.entry(key).map(|entry| (&entry.node, entry.extent())),
            Self::Index(index) => node.items().get(index).map(|item| (item, item.extent)),
        }
    }
}

pub fn path_text(steps: &[Step]) -> String {
    let mut text = String::new();
    steps.iter().enumerate().for_each(|(index, step)| step.write(index == 0, &mut text));
    text
}

/// A position in an object's table of steps. `None` is the root.
pub type Path = Option<u32>;

pub struct Object<'a> {
    pub reader: Reader<'a>,
    pub node: &'a Node<'a>,
    pub kind: &'a str,
    /// The `v1` of `apps/v1`.
    pub version: &'a str,
    /// Empty for cluster-scoped kinds.
    pub namespace: &'a str,
    pub name: &'a str,
    /// As in `Deployment/shop/web`.
    pub id: Sym,
    /// Each step with its parent, so that a path costs no text until something needs it.
    steps: RefCell<Vec<(Path, Step<'a>)>>,
    scratch: RefCell<String>,
    /// The fields that have an error already. One each is enough.
    faulty: RefCell<Set<String>>,
    faults: Cell<usize>,
    /// How many findings there were before it.
    pub earlier_findings: usize,
    live: bool,
    pub gaps: RefCell<Gaps>,
}

impl<'a> Object<'a> {
    pub fn new(
        reader: Reader<'a>,
        node: &'a Node<'a>,
        [kind, version, namespace, name]: [&'a str; 4],
    ) -> Self {
        let parts: Vec<&str> = [kind, namespace, name].into_iter().filter(|part| !part.is_empty()).collect();
        let earlier_findings = reader.manifests().findings.len();
        Self {
            reader,
            node,
            kind,
            version,
            namespace,
            name,
            id: reader.intern(&parts.join("/")),
            steps: RefCell::new(Vec::with_capacity(256)),
            scratch: RefCell::default(),
            faulty: RefCell::default(),
            faults: Cell::new(0),
            live: node
                .get("metadata")
                .is_some_and(|it| it.get("uid").or(it.get("resourceVersion")).is_some()),
            gaps: RefCell::default(),
            earlier_findings,
        }
    }

    /// As in `Deployment shop/web`.
    pub fn title(&self) -> String {
        title(self.kind, self.namespace, self.name)
    }

    /// dryfit's own format, where a fault costs one value and not the object.
    pub fn is_scenario(&self) -> bool {
        self.kind == "Scenario"
    }

    /// Whether an API server has stored it.
    pub fn is_live(&self) -> bool {
        self.live
    }

    /// Whether it has so many findings that more get no guess, since each guess searches the object.
    pub fn is_swamped(&self) -> bool {
        self.reader.manifests().findings.len() - self.earlier_findings > MOST_GUESSES
    }

    /// Whether one of Karpenter's CRDs defines it.
    pub fn is_custom(&self) -> bool {
        matches!(
            self.kind,
            "NodePool" | "Provisioner" | "NodeClaim" | "EC2NodeClass" | "AWSNodeTemplate" | "NodeOverlay"
        )
    }

    pub fn step(&self, parent: Path, step: Step<'a>) -> Path {
        let mut steps = self.steps.borrow_mut();
        steps.push((parent, step));
        Some(steps.len() as u32 - 1)
    }

    pub fn write_path(&self, path: Path, text: &mut String) {
        let Some(position) = path else { return };
        let (parent, step) = self.steps.borrow()[position as usize];
        self.write_path(parent, text);
        step.write(parent.is_none(), text);
    }

    pub fn steps_to(&self, path: Path) -> Vec<Step<'a>> {
        let table = self.steps.borrow();
        let upwards = core::iter::successors(path, |&position| table[position as usize].0);
        let mut steps: Vec<Step> = upwards.map(|position| table[position as usize].1).collect();
        steps.reverse();
        steps
    }

    /// What is written there, even if it is null.
    pub fn find(&self, steps: &[Step]) -> Option<&'a Node<'a>> {
        steps.iter().try_fold(self.node, |node, step| Some(step.follow(node)?.0))
    }

    /// It starts from the last field on the way that is written.
    pub fn spot(&self, steps: &[Step]) -> Spot {
        let (mut node, mut extent, mut written) = (self.node, self.node.extent, 0);
        while let Some(next) = steps.get(written).and_then(|step| step.follow(node)) {
            ((node, extent), written) = (next, written + 1);
        }
        let start = Spot::at(self.origin_at(&path_text(&steps[..written]), extent));
        steps[written..].iter().fold(start, |spot, step| match *step {
            Step::Key(key) => spot.key(key),
            Step::Index(index) => spot.index(index),
        })
    }

    pub fn origin(&self, path: Path, extent: Extent) -> Origin {
        let mut text = self.scratch.borrow_mut();
        text.clear();
        self.write_path(path, &mut text);
        self.origin_at(&text, extent)
    }

    pub fn origin_at(&self, path: &str, extent: Extent) -> Origin {
        self.reader.origin(self.id, path, extent)
    }

    /// Records an error, which keeps the object out of the model, and returns its index if it is the
    /// field's first. `text` follows the path.
    pub fn fault(&self, code: &'static str, path: &str, extent: Extent, text: &str) -> Option<usize> {
        self.faults.set(self.faults.get() + 1);
        if !self.faulty.borrow_mut().insert(path.into()) {
            return None;
        }
        let message = format!("{}: {path} {text}", self.title());
        let index = self.reader.report(Finding::error(code, message).at(self.origin_at(path, extent)));
        if code == "missing-field" {
            self.gaps.borrow_mut().miss(path, index);
        }
        Some(index)
    }

    pub fn faults(&self) -> usize {
        self.faults.get()
    }

    /// Adds `value` to the model unless the object has a fault, in place of any earlier one of its name.
    pub fn keep<T>(&self, list: fn(&mut Manifests) -> &mut Vec<T>, meta: (Sym, Origin), value: T) {
        if self.faults() > 0 {
            return;
        }
        let (name, origin) = meta;
        // Another project may use a kind's name, and its objects go in another list.
        let (own, other) =
            (self.reader.intern(self.kind), self.reader.intern(&format!("other {}", self.kind)));
        let (kind, twin) = if self.version.is_empty() { (other, own) } else { (own, other) };
        let identity = (kind, self.reader.intern(self.namespace), name);
        let State { manifests, kept, replaced, .. } = &mut *self.reader.state.borrow_mut();
        if let Some(&(_, earlier)) = kept.get(&(twin, identity.1, name)) {
            let message =
                format!("{} is defined in two API groups. Only one of them is planned.", self.title());
            manifests.findings.push(Finding::warning("duplicate-object", message).at_all([origin, earlier]));
        }
        let own = list(manifests);
        let Some((position, earlier)) = kept.get_mut(&identity) else {
            kept.insert(identity, (own.len(), origin));
            return own.push(value);
        };
        let old = core::mem::replace(&mut own[*position], value);
        let is_first =
            manifests.origins.get(*earlier).and_then(|it| it.span).is_some_and(|it| it.source == 0);
        if let Some(replaced) = replaced.as_mut().filter(|_| is_first) {
            list(replaced).push(old);
        // A class made from an inline `provider` has no name of its own to warn about.
        } else if manifests.symbols[name] == *self.name {
            let message = format!("{} is defined more than once. The later one is used.", self.title());
            manifests.findings.push(Finding::warning("duplicate-object", message).at_all([origin, *earlier]));
        }
        *earlier = origin;
    }
}

impl Meta {
    /// What [`Object::keep`] needs once the `Meta` has moved into its object.
    pub(super) fn handle(&self) -> (Sym, Origin) {
        (self.name, self.origin)
    }
}

pub fn title(kind: &str, namespace: &str, name: &str) -> String {
    match (namespace, name) {
        (_, "") => kind.into(),
        ("", _) => format!("{kind} {name}"),
        _ => format!("{kind} {namespace}/{name}"),
    }
}

/// Ends `text` with a full stop, unless it is a question.
pub fn sentence(text: &str) -> String {
    if text.ends_with('?') { text.into() } else { format!("{text}.") }
}

/// For a finding about text that is not an object.
pub const NO_OBJECT: Sym = names::EMPTY;
