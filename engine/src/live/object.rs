//! One object of a cluster, cut down to the fields that [`export`](crate::export()) keeps.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::sync::Arc;

use crate::base::Set;
use crate::base::origin::Source;
use crate::base::remedy::Literal;
use crate::base::symbol::Symbols;
use crate::export::{self, STYLE};
use crate::manifest::{self, Seen};
use crate::yaml::{self, Extent, Node};

/// The fields in which the pods of one owner differ. Each has a mark in the text, which is a control
/// character, since no value is written with one.
const OWN: [(&str, &str, char); 3] = [
    ("metadata", "name", '\u{1}'),
    ("metadata", "creationTimestamp", '\u{2}'),
    ("spec", "nodeName", '\u{3}'),
];

/// Cheap to clone. Two are equal if no plan could tell them apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    pub(super) text: Arc<str>,
    pub(super) pod: Option<Arc<Own>>,
}

/// What a pod's text leaves out, so that its like can share that text.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Own {
    pub name: Box<str>,
    pub created: Box<str>,
    /// Empty until it is bound.
    pub node: Box<str>,
    pub namespace: Box<str>,
    pub has_owner: bool,
}

impl Object {
    /// From JSON or YAML. `None` if that is not one object of a kind that scheduling reads.
    pub fn read(text: &str) -> Option<Self> {
        // JSON may hold these as they are, and YAML may not. No field that scheduling reads has any.
        let is_unprintable = |it| {
            matches!(it, '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
        };
        let text = &text.replace(is_unprintable, " ");
        let root = yaml::parse(text, Extent::new(0, text.len()), &mut drop).ok()?.root;
        let seen = Seen {
            source: 0,
            node: &root,
            kind: root.string("kind")?,
            api_version: root.string("apiVersion"),
        };
        let mut fields = export::fields(seen)?;
        let pod = (seen.kind == "Pod").then(|| Arc::new(take_own(&root, &mut fields)));
        let mut text = String::new();
        export::write(seen, &fields, &mut text);
        Some(Self { text: text.into(), pod })
    }

    pub(super) fn write(&self, text: &mut String) {
        let Some(own) = &self.pod else { return text.push_str(&self.text) };
        let mut from = 0;
        for (at, mark) in self.text.match_indices(OWN.map(|(_, _, mark)| mark)) {
            let values = OWN.iter().zip([&own.name, &own.created, &own.node]);
            text.push_str(&self.text[from..at]);
            text.extend(values.filter(|(it, _)| mark.starts_with(it.2)).map(|(_, it)| STYLE.key(it)));
            from = at + mark.len();
        }
        text.push_str(&self.text[from..]);
    }
}

fn take_own(root: &Node, fields: &mut [(String, Literal)]) -> Own {
    let [name, created, node] = OWN.map(|(part, key, mark)| {
        let Some((_, Literal::Map(entries))) = fields.iter_mut().find(|(known, _)| known == part) else {
            return Box::default();
        };
        let Some((_, field)) = entries.iter_mut().find(|(known, _)| known == key) else {
            return Box::default();
        };
        let Literal::Text(value) = &*field else { return Box::default() };
        let value = value.as_str().into();
        *field = Literal::Bare(mark.into());
        value
    });
    let metadata = root.get("metadata");
    Own {
        name,
        created,
        node,
        namespace: metadata.and_then(|it| it.string("namespace")).unwrap_or("default").into(),
        has_owner: metadata.and_then(|it| it.get("ownerReferences")).is_some_and(|it| !it.items().is_empty()),
    }
}

/// Lets pods that are alike share one text in memory.
#[derive(Debug, Default)]
pub struct Texts {
    known: Set<Arc<str>>,
    /// How many were in use at the last count.
    used: usize,
}

impl Texts {
    pub fn share(&mut self, object: &mut Object) {
        if object.pod.is_none() {
            return;
        }
        if self.known.len() > 2 * self.used + 100 {
            self.known.retain(|text| Arc::strong_count(text) > 1);
            self.used = self.known.len();
        }
        object.text = self.known.get_or_insert(object.text.clone()).clone();
    }
}

/// A YAML stream that any front end reads.
pub fn export<'a>(objects: impl IntoIterator<Item = &'a Object>) -> String {
    let mut text = String::new();
    objects.into_iter().for_each(|object| object.write(&mut text));
    text
}

/// The region that the objects' zones point to.
pub fn region(objects: &[Object]) -> Option<&'static str> {
    let source = Source::new("", export(objects.iter().filter(|it| it.pod.is_none())));
    crate::load::region::infer(&manifest::read(&[source], "default", Symbols::default())).map(|it| it.code)
}
