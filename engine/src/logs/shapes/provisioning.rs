//! Karpenter's account of a pod that no pool takes: an entry for each pool, in every release's words.

use alloc::string::String;
use alloc::vec::Vec;

use super::cursor::Cursor;
use super::kept::Kept;
use super::values::{self, MOST_ITEMS};
use super::{Reading, is_output, stock};
use crate::logs::message::{Cause, Entry, PodName, Releases, Said, Stock, Topology, Types};
use crate::logs::text::Record;

const RULES: [&str; 3] = ["topology spread", "pod affinity", "pod anti-affinity"];

#[derive(Default)]
struct Reader {
    entries: Vec<Entry>,
    releases: Releases,
    pods: Vec<PodName>,
    /// The words that open the whole message were there.
    headed: bool,
    /// After `incompatible requirements`, whether they are a volume's.
    clash: Option<bool>,
}

pub fn read(record: &Record) -> Option<Reading> {
    let text = record.flat.text.as_str();
    let mut reader = Reader {
        headed: text.contains(" schedule pod") || text.contains("ignoring pod"),
        ..Reader::default()
    };
    let (mut cursor, mut start, mut end) = (Cursor::new(text), None, 0);
    let mut kept = Kept::default();
    // `errorCauses` repeats the entries.
    while reader.entries.len() < MOST_ITEMS && (reader.entries.is_empty() || !cursor.eat("errorCauses")) {
        let before = cursor.at;
        if cursor.attempt(|it| reader.step(it, record)).is_some() {
            (start, end) = (start.or(Some(before)), cursor.at);
            kept.take(text, before..end);
        } else if !cursor.skip() {
            break;
        }
    }
    let Reader { entries, releases, pods, headed, .. } = reader;
    let is_bare = |entry: &Entry| {
        let is_empty = |it: &Types| it.resources.is_none() && it.requirements.is_empty();
        entry.pool.is_none() && entry.types().is_some_and(is_empty)
    };
    // Prose quotes these phrases too, but without what follows them.
    if entries.iter().all(is_bare) && pods.is_empty() && !(headed && is_output(record)) {
        return None;
    }
    Some(Reading { said: Said::NoPool(entries), range: start?..end, words: kept.words, releases, pods })
}

impl Reader {
    fn step(&mut self, cursor: &mut Cursor, record: &Record) -> Option<()> {
        if cursor.eat("Could not schedule pod, ") {
            self.releases.until(0, 36, 3);
        } else if cursor.eat("could not schedule pod") || cursor.eat("Failed to schedule pod") {
        } else if cursor.eat("Failed to find instance type option(s) for ") {
            self.packing(cursor, record.subject.pool.clone());
        } else if cursor.eat("incompatible with ") {
            self.pool(cursor)?;
        } else if let Some(by_volume) = cursor
            .choose(&[("incompatible requirements, ", false), ("incompatible volume requirements, ", true)])
        {
            self.open_entry();
            self.clash = Some(by_volume);
        } else if let Some(cause) = cursor.attempt(|it| self.clashing_key(it)) {
            if self.clash.is_none() {
                self.open_entry();
            }
            self.add(cause);
        } else if let Some(cause) = cursor.attempt(|it| self.taint(it)) {
            // A pool's further taints follow its first; without pool names there is no telling.
            let goes_on = |it: &Entry| it.pool.is_some() && matches!(it.causes.last(), Some(Cause::Taint(_)));
            if !self.entries.last().is_some_and(goes_on) {
                self.open_entry();
            }
            self.add(cause);
        } else if let Some((pool, cause)) =
            cursor.attempt(|it| self.limits(it)).or_else(|| cursor.attempt(|it| self.other_cause(it)))
        {
            let is_provisioner = record.flat.text.contains("limits for provisioner")
                || record.flat.text.contains("provisioner limits");
            let is_limit = matches!(cause, Cause::Limits { .. });
            let entry = self.open_entry();
            entry.is_provisioner |= is_limit && is_provisioner;
            entry.is_provisioner |= matches!(&cause, Cause::Types(it) if it.requirements.iter().any(|it| it.key == "karpenter.sh/provisioner-name"));
            entry.pool = entry.pool.take().or(pool);
            self.add(cause);
        } else {
            return None;
        }
        Some(())
    }

    /// The last entry if it still waits for its cause, else a new one.
    fn open_entry(&mut self) -> &mut Entry {
        self.clash = None;
        if self.entries.last().is_none_or(|it| !it.causes.is_empty()) {
            self.entries.push(Entry::default());
        }
        self.entries.last_mut().expect("there is an entry")
    }

    fn add(&mut self, cause: Cause) {
        let causes = self.entries.last_mut().map(|it| &mut it.causes);
        causes.filter(|it| it.len() < MOST_ITEMS).into_iter().for_each(|it| it.push(cause.clone()));
    }

    fn pool(&mut self, cursor: &mut Cursor) -> Option<()> {
        let is_provisioner = cursor.choose(&[("provisioner \"", true), ("nodepool \"", false)])?;
        let pool = Some(cursor.word()?.into());
        cursor.need("\"")?;
        let has_overhead = cursor.eat(", daemonset overhead=");
        let overhead = has_overhead.then(|| values::amounts(cursor)).flatten();
        let causes = [", did not", ", no instance", ", incompatible", ", unsatisfiable"];
        match is_provisioner {
            true if !has_overhead && causes.iter().any(|it| cursor.rest().starts_with(it)) => {
                self.releases.until(0, 27, 0)
            }
            true => self.releases.until(0, 32, 10),
            false => self.releases.until(1, 4, 0),
        }
        self.clash = None;
        self.entries.push(Entry { pool, is_provisioner, overhead, causes: Vec::new() });
        Some(())
    }

    /// `[ns/a ns/b]`, from the releases that packed pods for one Provisioner at a time.
    fn packing(&mut self, cursor: &mut Cursor, pool: Option<String>) {
        cursor.eat("[");
        while let Some((namespace, name)) = cursor.attempt(|it| it.word()?.split_once('/')) {
            let pod = PodName { namespace: namespace.into(), name: name.into() };
            self.pods.extend((self.pods.len() < MOST_ITEMS).then_some(pod));
            cursor.eat(" ");
        }
        cursor.eat("]");
        self.releases.until(0, 27, 0);
        let causes = alloc::vec![Cause::Stock(&stock::NO_OPTIONS)];
        self.entries.push(Entry { pool, is_provisioner: true, overhead: None, causes });
    }

    fn taint(&mut self, cursor: &mut Cursor) -> Option<Cause> {
        cursor.need("did not tolerate ")?;
        let is_new = cursor.eat("taint (taint=");
        let taint = values::taint(cursor)?;
        if is_new {
            cursor.eat(")");
            self.releases.since(1, 5);
        }
        Some(Cause::Taint(taint))
    }

    fn clashing_key(&self, cursor: &mut Cursor) -> Option<Cause> {
        let quoted = cursor.choose(&[("label \"", true), ("key ", false)])?;
        let key = cursor.word()?;
        if !quoted && cursor.eat(", ") {
            let wanted = values::requirement(cursor).filter(|it| it.key == key)?;
            cursor.need(" not in")?;
            let allowed = cursor.attempt(|it| it.need(" ").and_then(|()| values::requirement(it)));
            return Some(Cause::Conflict { wanted, allowed, by_volume: self.clash == Some(true) });
        }
        cursor.eat("\"");
        cursor.need(" does not have known values")?;
        let meant = cursor.attempt(|it| {
            it.need(" (typo of \"")?;
            it.word().filter(|_| it.eat("\"?)")).map(String::from)
        });
        Some(Cause::UnknownKey { key: key.into(), meant, in_topology: self.clash.is_none() && self.headed })
    }

    fn limits(&mut self, cursor: &mut Cursor) -> Option<(Option<String>, Cause)> {
        let on_nodes = cursor.choose(&[
            ("all available instance types exceed provisioner limits", false),
            ("all available instance types exceed limits", false),
            ("node limits have been exhausted", true),
        ])?;
        let pool = cursor.attempt(|it| {
            let openings = [
                (" for nodepool (NodePool=", None),
                (" for nodepool \"", Some((1, 4, 0))),
                (" for nodepool: \"", Some((1, 2, 0))),
                (" for provisioner: \"", Some((0, 32, 10))),
            ];
            match it.choose(&openings)? {
                Some((major, minor, patch)) => self.releases.until(major, minor, patch),
                None => self.releases.since(1, 5),
            }
            it.word().filter(|_| it.eat("\"") || it.eat(")")).map(String::from)
        });
        cursor.eat(" for provisioner");
        Some((pool, Cause::Limits { on_nodes }))
    }

    fn other_cause(&mut self, cursor: &mut Cursor) -> Option<(Option<String>, Cause)> {
        if let Some(types) = cursor.attempt(|it| self.types(it)) {
            let names_pool = ["karpenter.sh/nodepool", "karpenter.sh/provisioner-name"];
            let named = types
                .requirements
                .iter()
                .find(|it| names_pool.contains(&it.key.as_str()) && it.values.len() == 1);
            return Some((named.map(|it| it.values[0].clone()), Cause::Types(types)));
        }
        if let Some(topology) = cursor.attempt(topology) {
            return Some((None, Cause::Topology(topology)));
        }
        let stock = stock::IGNORED_PODS
            .iter()
            .chain(stock::UNUSED_POOLS)
            .filter(|_| self.headed)
            .find(|it| cursor.eat(it.phrase))?;
        stock::date(stock, &mut self.releases);
        let is_repeat = self.entries.last().is_some_and(|it| matches!(it.causes[..], [Cause::Stock(_)]));
        (!is_repeat).then_some((None, Cause::Stock(stock)))
    }

    fn types(&mut self, cursor: &mut Cursor) -> Option<Types> {
        let mut types = Types::default();
        if cursor.eat("no instance type satisfied resources") {
            self.releases.until(1, 2, 0);
            types.resources = cursor.attempt(|it| it.need(" ").and_then(|()| values::amounts(it)));
            if cursor.eat(" and requirements ") {
                types.requirements = values::requirements(cursor);
                // The oldest releases give no reason, so the entry or the field just ends.
                types.whole = [" (", ";", "\"", " {"].iter().any(|it| cursor.rest().starts_with(it));
                cursor.attempt(|it| {
                    it.need(" (")?;
                    reason(it, &mut types)?;
                    it.eat(")");
                    Some(())
                });
            }
            return Some(types);
        }
        reason(cursor, &mut types)?;
        if cursor.eat(", requirements=") {
            self.releases.since(1, 3);
            types.requirements = values::requirements(cursor);
            types.whole = cursor.eat(", resources=");
            cursor.eat("min=");
            types.resources = values::amounts(cursor).filter(|_| types.whole);
            cursor.attempt(|it| it.need(", max=").and_then(|()| values::amounts(it)));
        }
        Some(types)
    }
}

fn reason(cursor: &mut Cursor, types: &mut Types) -> Option<()> {
    if cursor.eat("minValues requirement is not met for ") {
        let listed = cursor.eat("label(s)");
        if !listed || cursor.eat(" (label(s)=[") {
            while let Some(key) = cursor.word().filter(|_| types.too_few.len() < MOST_ITEMS) {
                types.too_few.extend((key != "label").then(|| key.into()));
                if !(listed && cursor.eat(" ")) {
                    break;
                }
            }
            cursor.eat("])");
        }
        types.reason = Some(&stock::TOO_FEW);
        return Some(());
    }
    cursor.need("no instance type ")?;
    // Some reasons start with the whole of another, so the end has to show.
    let ends = |stock: &&Stock| {
        let rest = cursor.rest().strip_prefix(stock.phrase);
        rest.is_some_and(|it| it.starts_with([')', ',', '"', ';', '\n', '`']) || it.starts_with(" {"))
    };
    types.reason = Some(stock::SHORTFALLS.iter().find(ends)?);
    cursor.need(types.reason?.phrase)
}

fn topology(cursor: &mut Cursor) -> Option<Topology> {
    cursor.need("unsatisfiable topology constraint for ")?;
    let rule = RULES.into_iter().find(|it| cursor.eat(it))?;
    cursor.need(", key=")?;
    let (key, mut counts) = (cursor.word()?.into(), Vec::new());
    if cursor.eat(" (counts = ") || cursor.eat(" (counts =") {
        cursor.eat("map[");
        while let Some(count) = cursor.attempt(|it| {
            _ = it.eat(", ") || it.eat(" ");
            let domain = it.word()?;
            it.need(":")?;
            it.eat(" ");
            Some((domain.into(), it.number()?))
        }) {
            counts.extend((counts.len() < MOST_ITEMS).then_some(count));
        }
        cursor
            .attempt(|it| it.need(" and ").and_then(|()| it.number::<u32>()).filter(|_| it.eat(" other(s)")));
        _ = cursor.eat("]") || cursor.eat(" ");
    }
    let mut domains = |name| {
        cursor.attempt(|it| {
            _ = it.eat(", ");
            it.need(name).and_then(|()| values::requirement(it))
        })
    };
    let (pod_domains, node_domains) = (domains("podDomains = "), domains("nodeDomains = "));
    Some(Topology { rule, key, counts, pod_domains, node_domains })
}
