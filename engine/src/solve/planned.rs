//! The claims of a pass, and the search for the first that takes a pod: fewest pods first, as
//! Karpenter's stable sort leaves them.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::claim::{Claim, Refusal};
use super::demand::Candidate;
use super::group::Host;
use super::lineup::{Lineup, Verdict};
use super::profile::{Profiles, Way};
use super::{rule, starting_types};
use crate::cluster::Cluster;
use crate::manifest::model::Amount;
use crate::scheduling::requirements::Requirements;
use crate::supply::offerings::Taken;

/// A claim's profile, and the one that its own `requirements` were last copied from.
#[derive(Clone, Copy)]
struct Standing {
    profile: usize,
    copied: usize,
}

/// Why a claim did not take a pod.
#[derive(Clone, Copy)]
enum Miss {
    /// No claim of its profile would.
    Barred,
    /// It lacks the room or the ports.
    Full,
    Refused(Refusal),
}

pub struct Planned<'a> {
    /// In the order they were opened.
    claims: Vec<Claim<'a>>,
    standings: Vec<Standing>,
    profiles: Profiles,
    pub lineup: Lineup,
    /// By pool, the profiles that have claims.
    in_use: Vec<Vec<usize>>,
    /// During a search, each profile's first claim that is still in question.
    heads: Vec<usize>,
    remaining: Vec<Vec<Amount>>,
    /// Instances of each reservation that the claims hold.
    held: Taken,
    pods: u32,
}

impl<'a> Planned<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        Self {
            claims: Vec::new(),
            standings: Vec::new(),
            profiles: Profiles::default(),
            lineup: Lineup::new(),
            in_use: alloc::vec![Vec::new(); cluster.pools.len()],
            heads: Vec::new(),
            remaining: cluster.remaining_limits(true),
            held: Taken::default(),
            pods: 0,
        }
    }

    /// The claim's pool and requirements.
    #[inline(always)]
    pub fn profile_of(&self, at: usize) -> (usize, &Requirements) {
        let profile = &self.profiles.all[self.standings[at].profile];
        (profile.pool, &profile.requirements)
    }

    /// Adds the pod to the first claim that takes it, or else to a new one.
    pub fn place(&mut self, cluster: &'a Cluster, candidate: &Candidate) -> Result<usize, Refusal> {
        let at = match self.join(candidate) {
            Some(at) => at,
            None => self.open(cluster, candidate)?,
        };
        // A new claim comes last among its equals, and one that has grown comes first.
        self.pods += 1;
        let (claim, profile) = (&self.claims[at], self.standings[at].profile);
        let turn = (claim.pods.len() as u64) << 32
            | u64::from(if claim.pods.len() == 1 { self.pods } else { !self.pods });
        let line = &mut self.profiles.all[profile].line;
        if line.is_empty() {
            self.in_use[claim.pool].push(profile);
        }
        self.lineup.set_headroom(at, &claim.headroom);
        self.lineup.insert(line, at, turn);
        Ok(at)
    }

    pub fn finish(mut self, cluster: &Cluster) -> Vec<Claim<'a>> {
        for at in 0..self.claims.len() {
            self.copy_requirements(at);
            self.claims[at].drop_outgrown(cluster);
        }
        self.claims
    }

    /// The claim that takes the pod leaves its line.
    fn join(&mut self, candidate: &Candidate) -> Option<usize> {
        let Candidate { demand, rules, need, .. } = *candidate;
        let mut judge = |at, marks: &mut u64| rule::by_hostname(rules, Host::Claim(at), marks);
        self.heads.clear();
        for &pool in &demand.pools {
            for &profile in &self.in_use[pool] {
                let profile = &mut self.profiles.all[profile];
                if self.lineup.may_hold(profile.line, need)
                    && profile.admits(demand, &candidate.cluster.symbols)
                    && !rule::domain_forbids(rules, &profile.requirements)
                    && let Some(at) = self.lineup.first(profile.line, need, 0, &mut judge)
                {
                    self.heads.push(at);
                }
            }
        }
        while !self.heads.is_empty() {
            let (mut first, mut turn, mut next) = (0, u64::MAX, 0);
            for &at in &self.heads {
                if self.lineup.turn(at) < turn {
                    (first, turn) = (next, self.lineup.turn(at));
                }
                next += 1;
            }
            let at = self.heads[first];
            let profile = self.standings[at].profile;
            let Err(miss) = self.attempt(at, candidate) else {
                self.leave(at, profile);
                return Some(at);
            };
            if let Miss::Full = miss {
                self.lineup.set_headroom(at, &self.claims[at].headroom);
                self.lineup.refuse(at, need);
            }
            let next = match miss {
                Miss::Barred => None,
                _ => self.lineup.first(self.profiles.all[profile].line, need, turn, &mut judge),
            };
            match next {
                Some(next) => self.heads[first] = next,
                None => _ = self.heads.swap_remove(first),
            }
        }
        None
    }

    fn leave(&mut self, at: usize, profile: usize) {
        let line = &mut self.profiles.all[profile].line;
        self.lineup.remove(line, at);
        if line.is_empty() {
            let in_use = &mut self.in_use[self.claims[at].pool];
            let mut position = in_use.len() - 1;
            while in_use[position] != profile {
                position -= 1;
            }
            in_use.swap_remove(position);
        }
    }

    /// Opens a claim in the first pool that can take the pod.
    fn open(&mut self, cluster: &'a Cluster, candidate: &Candidate) -> Result<usize, Refusal> {
        let at = self.claims.len();
        if rule::by_hostname(candidate.rules, Host::Claim(at), &mut 0) != Verdict::Takes {
            return Err(Refusal::Unfit);
        }
        for &position in &candidate.demand.pools {
            let profile = self.profiles.blank(cluster, position);
            if !self.profiles.all[profile].admits(candidate.demand, &cluster.symbols) {
                continue;
            }
            let types = starting_types(cluster, position, &self.remaining[position]);
            self.claims.push(Claim::new(cluster, position, types));
            self.standings.push(Standing { profile, copied: profile });
            let Err(miss) = self.attempt(at, candidate) else {
                // The worst case is charged at once, and nothing is refunded as the claim narrows.
                let (pool, claim) = (&cluster.pools[position], &mut self.claims[at]);
                for limit in &mut self.remaining[position] {
                    claim.drop_outgrown(cluster);
                    limit.quantity -=
                        pool.room.largest_capacity(limit.resource, cluster.types_of(pool), &claim.types);
                }
                self.lineup.grow(at + 1);
                return Ok(at);
            };
            self.claims.pop();
            self.standings.pop();
            if let Miss::Refused(Refusal::ReservationsHeld) = miss {
                return Err(Refusal::ReservationsHeld);
            }
        }
        Err(Refusal::Unfit)
    }

    /// For a claim whose profile admits the demand, and that no hostname rule bars.
    fn attempt(&mut self, at: usize, candidate: &Candidate) -> Result<(), Miss> {
        let (cluster, from) = (candidate.cluster, self.standings[at].profile);
        match self.profiles.first_way(from, candidate) {
            Way::Barred => return Err(Miss::Barred),
            Way::To(to) => {
                if let Some(stock) = self.profiles.all[to].stock(cluster)
                    && self.claims[at].add_by_witness(candidate, stock, to != from)
                {
                    self.standings[at].profile = to;
                    return Ok(());
                }
            }
            Way::Unknown => {}
        }
        let fitting = self.claims[at].fitting(candidate).ok_or(Miss::Full)?;
        self.copy_requirements(at);
        let claim = &mut self.claims[at];
        let admission =
            claim.admit(Host::Claim(at), candidate, &fitting, &self.held).map_err(Miss::Refused)?;
        if claim.add(candidate, admission, &mut self.held) {
            let profile = self.profiles.intern(claim.pool, Requirements::clone(&claim.requirements));
            self.standings[at] = Standing { profile, copied: profile };
        }
        Ok(())
    }

    fn copy_requirements(&mut self, at: usize) {
        let standing = &mut self.standings[at];
        if standing.copied != standing.profile {
            let requirements = Requirements::clone(&self.profiles.all[standing.profile].requirements);
            (self.claims[at].requirements, standing.copied) = (Cow::Owned(requirements), standing.profile);
        }
    }
}
