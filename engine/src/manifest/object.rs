//! The object being read, and what outlasts it.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell, RefMut};
use core::fmt::Write;

use super::model::{Manifests, Meta, PodSpec, Refused};
use crate::base::finding::Finding;
use crate::base::origin::{Origin, Place, Span};
use crate::base::symbol::{Sym, Symbols};
use crate::base::{Map, Set, names};
use crate::yaml::{Extent, Node};

/// Kind, namespace and name.
pub type Identity = (Sym, Sym, Sym);

#[derive(Default)]
pub struct State {
    pub manifests: Manifests,
    /// Each kept object's position in its list, and the origin of its name.
    kept: Map<Identity, (usize, Origin)>,
    /// How many objects have used each `generateName`.
    pub generated: Map<Identity, u32>,
    /// The distinct specs among the pods of each owner.
    pub pod_specs: Set<(Identity, Arc<PodSpec>)>,
    /// How many objects there were of each kind that does not matter.
    pub skipped: BTreeMap<String, usize>,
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

    pub fn report(self, finding: Finding) {
        self.manifests().findings.push(finding);
    }

    pub fn refuse(self, kind: &str, name: &str) {
        let refused = Refused { kind: self.intern(kind), name: self.intern(name) };
        self.manifests().refused.push(refused);
    }
}

#[derive(Clone, Copy)]
pub enum Step<'a> {
    Key(&'a str),
    Index(usize),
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
}

impl<'a> Object<'a> {
    pub fn new(
        reader: Reader<'a>,
        node: &'a Node<'a>,
        [kind, version, namespace, name]: [&'a str; 4],
    ) -> Self {
        let parts: Vec<&str> = [kind, namespace, name].into_iter().filter(|part| !part.is_empty()).collect();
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
        self.node
            .get("metadata")
            .is_some_and(|meta| meta.get("uid").or(meta.get("resourceVersion")).is_some())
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
        match step {
            Step::Key(key) => text.extend([if parent.is_some() { "." } else { "" }, key]),
            Step::Index(index) => _ = write!(text, "[{index}]"),
        }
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

    /// Records an error, which keeps the object out of the model. `problem` follows the path in a sentence.
    pub fn fault(&self, code: &'static str, path: &str, extent: Extent, problem: &str) {
        self.faults.set(self.faults.get() + 1);
        if !self.faulty.borrow_mut().insert(path.into()) {
            return;
        }
        let outcome = if self.is_scenario() {
            "That part is skipped, and the rest of the Scenario applies.".into()
        } else {
            format!("The {} is skipped.", self.kind)
        };
        let message = format!("{}: {path} {} {outcome}", self.title(), sentence(problem));
        self.reader.report(Finding::error(code, message).at(self.origin_at(path, extent)));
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
        let identity = (self.reader.intern(self.kind), self.reader.intern(self.namespace), name);
        let State { manifests, kept, .. } = &mut *self.reader.state.borrow_mut();
        let list = list(manifests);
        let Some((position, earlier)) = kept.get_mut(&identity) else {
            kept.insert(identity, (list.len(), origin));
            return list.push(value);
        };
        list[*position] = value;
        // A class made from an inline `provider` has no name of its own to warn about.
        if manifests.symbols[name] == *self.name {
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
