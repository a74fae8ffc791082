//! Hosts in the order that Karpenter tries them, indexed so that a pod passes over those that cannot
//! take it without looking at each.
//!
//! A line is a treap. Each subtree knows the most CPU and memory that any of its hosts has left, the
//! hostname rules that bar all of them, and the last run of pods that none of them would take.

use alloc::vec::Vec;

use crate::base::quantity::Quantity;

/// The root of a tree. A host stands in one line at a time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Line(usize);

impl Line {
    pub fn is_empty(self) -> bool {
        self.0 == NONE
    }
}

/// At least what a host has left of CPU, memory and pod slots.
pub type Headroom = [Quantity; 3];

/// What a pod is looking for.
#[derive(Debug)]
pub struct Need {
    pub cpu: i64,
    pub memory: i64,
    /// A host with any of these bits is barred.
    pub marks: u64,
    /// Pods of one run get the same [`Verdict::Never`]. It is not 0.
    pub run: u32,
    /// A pod's forms are tried in turn, so relaxed ones keep their notes apart.
    pub relaxed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Takes,
    NotNow,
    /// It takes no pod of this run while it stays as it is.
    Never,
}

/// Judges a host, and may give it marks that hold for good.
pub type Judge<'a> = dyn FnMut(usize, &mut u64) -> Verdict + 'a;

/// The first entry stands for an empty tree, so a host's is one past its number.
const NONE: usize = 0;
const UNSURE: usize = usize::MAX;

#[derive(Clone, Debug, Default)]
struct Space {
    cpu: i64,
    memory: i64,
    marks: u64,
}

impl Space {
    #[inline(always)]
    fn may_hold(&self, need: &Need) -> bool {
        self.cpu >= need.cpu && self.memory >= need.memory && self.marks & need.marks == 0
    }
}

#[derive(Clone, Debug, Default)]
struct Entry {
    turn: u64,
    priority: u32,
    earlier: usize,
    later: usize,
    own: Space,
    /// The last run that the host refused.
    refused: u32,
    subtree: Space,
    /// The last run that the whole subtree refused, as written and relaxed.
    hopeless: [u32; 2],
}

impl Entry {
    #[inline(always)]
    fn may_hold(&self, need: &Need) -> bool {
        self.subtree.may_hold(need) && self.hopeless[need.relaxed as usize] != need.run
    }
}

#[derive(Debug)]
pub struct Lineup {
    entries: Vec<Entry>,
}

impl Lineup {
    pub fn new() -> Self {
        let subtree = Space { cpu: i64::MIN, memory: i64::MIN, marks: u64::MAX };
        Self { entries: alloc::vec![Entry { subtree, ..Entry::default() }] }
    }

    /// Makes sure that there is a place for hosts numbered below `hosts`.
    pub fn grow(&mut self, hosts: usize) {
        if self.entries.len() <= hosts {
            self.entries.resize(hosts + self.entries.len(), Entry::default());
        }
    }

    #[inline(always)]
    pub fn turn(&self, host: usize) -> u64 {
        self.entries[host + 1].turn
    }

    /// A line that the host is in stays right if this is less than before, and otherwise needs a `refresh`.
    pub fn set_headroom(&mut self, host: usize, headroom: &Headroom) {
        let own = &mut self.entries[host + 1].own;
        own.cpu = if headroom[2].0 < Quantity::ONE.0 { -1 } else { headroom[0].0 };
        own.memory = headroom[1].0;
    }

    /// All of the first `hosts`, in that order.
    pub fn line_up(&mut self, hosts: usize) -> Line {
        Line(balanced(&mut self.entries, 1, hosts + 1))
    }

    /// No two hosts have the same turn, and none has 0.
    pub fn insert(&mut self, line: &mut Line, host: usize, turn: u64) {
        let entry = &mut self.entries[host + 1];
        let mixed = turn.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        entry.priority = ((mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32;
        (entry.turn, entry.refused) = (turn, 0);
        line.0 = insert(&mut self.entries, line.0, host + 1);
    }

    pub fn remove(&mut self, line: &mut Line, host: usize) {
        line.0 = remove(&mut self.entries, line.0, host + 1);
    }

    /// For a host that has changed and keeps its turn.
    pub fn refresh(&mut self, line: Line, host: usize) {
        self.entries[host + 1].refused = 0;
        refresh(&mut self.entries, line.0, host + 1);
    }

    /// A [`Verdict::Never`] that was reached after the search.
    pub fn refuse(&mut self, host: usize, need: &Need) {
        self.entries[host + 1].refused = need.run;
    }

    pub fn forget_marks(&mut self) {
        for entry in &mut self.entries[1..] {
            (entry.own.marks, entry.subtree.marks) = (0, 0);
        }
    }

    #[inline(always)]
    pub fn may_hold(&self, line: Line, need: &Need) -> bool {
        self.entries[line.0].may_hold(need)
    }

    /// The first host with a turn after `after` that has the room and that the judge lets take the pod.
    pub fn first(&mut self, line: Line, need: &Need, after: u64, judge: &mut Judge) -> Option<usize> {
        if !self.may_hold(line, need) {
            return None;
        }
        match search(&mut self.entries, line.0, need, after, judge) {
            NONE | UNSURE => None,
            found => Some(found - 1),
        }
    }
}

/// An entry; else `NONE` if every host refuses the whole run, and `UNSURE` if not.
fn search(entries: &mut [Entry], at: usize, need: &Need, after: u64, judge: &mut Judge) -> usize {
    let (earlier, later, due) = (entries[at].earlier, entries[at].later, entries[at].turn > after);
    let mut outcome = NONE;
    if entries[earlier].may_hold(need) {
        outcome = if due { search(entries, earlier, need, after, judge) } else { UNSURE };
        if outcome != NONE && outcome != UNSURE {
            return outcome;
        }
    }
    let entry = &mut entries[at];
    if entry.own.may_hold(need) && entry.refused != need.run {
        match if due { judge(at - 1, &mut entry.own.marks) } else { Verdict::NotNow } {
            Verdict::Takes => return at,
            Verdict::NotNow => outcome = UNSURE,
            Verdict::Never => entry.refused = need.run,
        }
    }
    if entries[later].may_hold(need) {
        match search(entries, later, need, after, judge) {
            NONE => {}
            UNSURE => outcome = UNSURE,
            found => return found,
        }
    }
    sum_up(entries, at);
    if outcome == NONE {
        entries[at].hopeless[need.relaxed as usize] = need.run;
    }
    outcome
}

#[inline(always)]
fn sum_up(entries: &mut [Entry], at: usize) {
    let entry = &entries[at];
    let (own, earlier, later) = (&entry.own, &entries[entry.earlier].subtree, &entries[entry.later].subtree);
    let (cpu, memory) =
        (most(own.cpu, earlier.cpu, later.cpu), most(own.memory, earlier.memory, later.memory));
    let marks = own.marks & earlier.marks & later.marks;
    let subtree = &mut entries[at].subtree;
    (subtree.cpu, subtree.memory, subtree.marks) = (cpu, memory, marks);
}

#[inline(always)]
fn most(a: i64, b: i64, c: i64) -> i64 {
    let ab = if a > b { a } else { b };
    if ab > c { ab } else { c }
}

/// Gives an entry its subtrees, and returns it.
fn link(entries: &mut [Entry], earlier: usize, at: usize, later: usize) -> usize {
    let entry = &mut entries[at];
    (entry.earlier, entry.later, entry.hopeless) = (earlier, later, [0; 2]);
    sum_up(entries, at);
    at
}

fn balanced(entries: &mut [Entry], start: usize, end: usize) -> usize {
    if start == end {
        return NONE;
    }
    let at = (start + end) / 2;
    entries[at].turn = at as u64;
    let (earlier, later) = (balanced(entries, start, at), balanced(entries, at + 1, end));
    link(entries, earlier, at, later)
}

fn insert(entries: &mut [Entry], root: usize, at: usize) -> usize {
    let (turn, mut earlier, mut later) = (entries[at].turn, entries[root].earlier, entries[root].later);
    if root == NONE || entries[at].priority > entries[root].priority {
        (earlier, later) = split(entries, root, turn);
        return link(entries, earlier, at, later);
    }
    if turn < entries[root].turn {
        earlier = insert(entries, earlier, at);
    } else {
        later = insert(entries, later, at);
    }
    link(entries, earlier, root, later)
}

fn split(entries: &mut [Entry], root: usize, turn: u64) -> (usize, usize) {
    if root == NONE {
        return (NONE, NONE);
    }
    let (earlier, later) = (entries[root].earlier, entries[root].later);
    if entries[root].turn < turn {
        let (between, rest) = split(entries, later, turn);
        (link(entries, earlier, root, between), rest)
    } else {
        let (rest, between) = split(entries, earlier, turn);
        (rest, link(entries, between, root, later))
    }
}

fn remove(entries: &mut [Entry], root: usize, at: usize) -> usize {
    let (mut earlier, mut later) = (entries[root].earlier, entries[root].later);
    if root == at {
        return merge(entries, earlier, later);
    }
    if entries[at].turn < entries[root].turn {
        earlier = remove(entries, earlier, at);
    } else {
        later = remove(entries, later, at);
    }
    link(entries, earlier, root, later)
}

fn merge(entries: &mut [Entry], first: usize, second: usize) -> usize {
    if first == NONE || second == NONE {
        return first | second;
    }
    if entries[first].priority > entries[second].priority {
        let later = merge(entries, entries[first].later, second);
        link(entries, entries[first].earlier, first, later)
    } else {
        let earlier = merge(entries, first, entries[second].earlier);
        link(entries, earlier, second, entries[second].later)
    }
}

fn refresh(entries: &mut [Entry], root: usize, at: usize) {
    let (earlier, later) = (entries[root].earlier, entries[root].later);
    if root != at {
        refresh(entries, if entries[at].turn < entries[root].turn { earlier } else { later }, at);
    }
    link(entries, earlier, root, later);
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTS: usize = 200;

    fn need(cpu: i64, memory: i64, marks: u64, run: u32) -> Need {
        Need { cpu, memory, marks, run, relaxed: false }
    }

    #[test]
    fn it_finds_what_a_scan_finds() {
        let mut seed = 1_u64;
        let mut draw = |below: u64| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 33) % below
        };
        let (mut lineup, mut line) = (Lineup::new(), Line::default());
        lineup.grow(HOSTS);
        let (mut hosts, mut found) = (alloc::vec![None; HOSTS], 0);
        for step in 1..5000 {
            let host = draw(HOSTS as u64) as usize;
            if hosts[host].is_some() {
                lineup.remove(&mut line, host);
            }
            let (turn, cpu, memory) = (draw(20) << 32 | step, draw(100) as i64, draw(100) as i64);
            hosts[host] = Some((turn, cpu, memory));
            lineup.set_headroom(host, &[Quantity(cpu), Quantity(memory), Quantity::ONE]);
            lineup.insert(&mut line, host, turn);

            let (run, after) = (step / 8 + 1, (draw(3) * 4) << 32);
            let need = need((run * 37 % 100) as i64, (run * 61 % 100) as i64, run % 2, run as u32);
            let verdict = |host: usize| match host as u64 {
                host if need.marks == 1 && host % 3 == 0 => (Verdict::Never, 1),
                host if (host + run) % 5 == 0 => (Verdict::Never, 0),
                host if (host + step) % 4 == 0 => (Verdict::NotNow, 0),
                _ => (Verdict::Takes, 0),
            };
            let takers = hosts.iter().enumerate().filter_map(|(host, state)| {
                let (turn, cpu, memory) = (*state)?;
                let fits = turn > after && cpu >= need.cpu && memory >= need.memory;
                (fits && verdict(host).0 == Verdict::Takes).then_some((turn, host))
            });
            let first = lineup.first(line, &need, after, &mut |host, marks| {
                *marks |= verdict(host).1;
                verdict(host).0
            });
            assert_eq!(first, takers.min().map(|(_, host)| host), "step {step}");
            found += u32::from(first.is_some());
        }
        assert!((1000..4950).contains(&found), "{found}");
    }

    #[test]
    fn a_host_that_is_marked_or_refuses_a_run_is_judged_once() {
        let mut lineup = Lineup::new();
        lineup.grow(HOSTS);
        (0..HOSTS).for_each(|host| lineup.set_headroom(host, &[Quantity::ONE; 3]));
        let line = lineup.line_up(HOSTS);
        let mut judged = |need: Need| {
            let mut count = 0;
            lineup.first(line, &need, 0, &mut |_, marks| {
                (*marks, count) = (*marks | need.marks, count + 1);
                Verdict::Never
            });
            count
        };
        let needs =
            [need(1, 1, 0, 1), need(1, 1, 0, 1), need(1, 1, 4, 2), need(1, 1, 4, 3), need(1, 1, 0, 4)];
        assert_eq!(needs.map(&mut judged), [HOSTS, 0, HOSTS, 0, HOSTS]);
    }
}
