//! A pool with a set of requirements. Claims share few of them, so what a pod or a domain makes of
//! one is worked out once.

use alloc::rc::Rc;
use alloc::vec::Vec;

use super::claim::Stock;
use super::demand::{Candidate, Demand};
use super::group::Host;
use super::lineup::Line;
use crate::base::symbol::{Sym, Symbols};
use crate::base::table::Table;
use crate::base::{Map, names};
use crate::cluster::Cluster;
use crate::scheduling::constraint::Constraint;
use crate::scheduling::requirements::{Requirements, Undefined};

const UNDEFINED: Undefined = Undefined::PassesIfWellKnown;
/// In the memo, a step that the profile does not admit. Other values are a profile's number, plus two.
const REFUSED: usize = 1;

pub struct Profile {
    pub pool: usize,
    pub requirements: Rc<Requirements>,
    /// Its claims.
    pub line: Line,
    /// The last demand that was asked about, and the answer.
    asked: (usize, bool),
    stock: Option<Option<Stock>>,
}

impl Profile {
    #[inline(always)]
    pub fn admits(&mut self, demand: &Demand, symbols: &Symbols) -> bool {
        if self.asked.0 != demand.id {
            self.asked =
                (demand.id, self.requirements.admits_all(&demand.form.requirements, UNDEFINED, symbols));
        }
        self.asked.1
    }

    pub fn stock(&mut self, cluster: &Cluster) -> Option<&Stock> {
        self.stock.get_or_insert_with(|| Stock::new(cluster, self.pool, &self.requirements)).as_ref()
    }
}

/// What Karpenter would try first on a claim of some profile.
#[derive(Clone, Copy)]
pub enum Way {
    /// The claim would get this profile.
    To(usize),
    /// No claim of the profile can obey the pod's rules.
    Barred,
    /// It takes a search.
    Unknown,
}

#[derive(Default)]
pub struct Profiles {
    pub all: Vec<Profile>,
    ids: Map<(usize, Rc<Requirements>), usize>,
    /// By pool.
    blanks: Table,
    /// By profile and demand.
    with_demand: Table,
    /// By profile and list of domains.
    with_domains: Table,
    /// Numbers each list that starts with a key.
    lists: Table,
    domains: Vec<Sym>,
}

impl Profiles {
    pub fn intern(&mut self, pool: usize, requirements: Requirements) -> usize {
        *self.ids.entry((pool, Rc::new(requirements))).or_insert_with_key(|(_, requirements)| {
            let (requirements, line) = (requirements.clone(), Line::default());
            self.all.push(Profile { pool, requirements, line, asked: (usize::MAX, false), stock: None });
            self.all.len() - 1
        })
    }

    /// That of a claim with no pod yet.
    pub fn blank(&mut self, cluster: &Cluster, pool: usize) -> usize {
        if self.blanks.get(0, pool) == 0 {
            let profile = self.intern(pool, cluster.pools[pool].requirements.clone());
            self.blanks.set(0, pool, profile + 1);
        }
        self.blanks.get(0, pool) - 1
    }

    /// For a profile that admits the demand: the first combination that `rule::satisfy` would offer.
    pub fn first_way(&mut self, from: usize, candidate: &Candidate) -> Way {
        let (form, symbols) = (&candidate.demand.form, &candidate.cluster.symbols);
        if !form.class.volumes.is_empty() {
            return Way::Unknown;
        }
        let mut known = self.with_demand.get(from, candidate.demand.id);
        if known == 0 {
            let joined = self.all[from].requirements.joined(&form.requirements, symbols);
            known = super::changed(joined).map_or(from, |it| self.intern(self.all[from].pool, it)) + 2;
            self.with_demand.set(from, candidate.demand.id, known);
        }
        let joined = known - 2;
        for rule in candidate.rules {
            let labels = &*self.all[joined].requirements;
            if rule.group.by_host() {
                continue;
            }
            match rule.settled(Host::Claim(0), labels) {
                Some(true) => continue,
                Some(false) => return Way::Barred,
                None => {}
            }
            if rule.open_domains(labels, symbols, &mut self.domains) {
                self.domains.truncate(1);
            }
            if self.domains.is_empty() {
                return Way::Barred;
            }
            known = self.within_domains(known - 2, names::unalias(rule.group.key), symbols);
            if known == REFUSED {
                return Way::Unknown;
            }
        }
        Way::To(known - 2)
    }

    /// Narrows a profile to `self.domains`. The answer is as the memo has it.
    fn within_domains(&mut self, from: usize, key: Sym, symbols: &Symbols) -> usize {
        let mut list = self.lists.extended(0, key.index());
        for &domain in &self.domains {
            list = self.lists.extended(list, domain.index());
        }
        let mut known = self.with_domains.get(from, list);
        if known == 0 {
            let (Profile { pool, requirements, .. }, choice) =
                (&self.all[from], Constraint::one_of(self.domains.iter().copied()));
            known = REFUSED;
            if requirements.admits(key, &choice, UNDEFINED, symbols) {
                let mut narrowed = Requirements::clone(requirements);
                narrowed.add(key, &choice, symbols);
                known = self.intern(*pool, narrowed) + 2;
            }
            self.with_domains.set(from, list, known);
        }
        known
    }
}
