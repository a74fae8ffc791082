//! The pods of a pass, in Karpenter's order.
//!
//! Each bare Pod has a class of its own, and reading those in the queue's order would miss the cache
//! for every pod. So they are read once, here, and a few of them stand for the rest.

use alloc::vec::Vec;

use super::claim::Refusal;
use crate::base::order::{descending, order_rows};
use crate::base::table::Table;
use crate::cluster::class::PodClass;
use crate::cluster::{ClassId, Cluster, PodId};

#[derive(Clone, Copy)]
pub struct Waiting {
    pub pod: PodId,
    pub class: ClassId,
    /// A class with the same requests and ports.
    pub size: ClassId,
    /// Its position among the cohorts.
    pub cohort: u32,
    /// It asks for nothing but CPU, memory and one pod slot.
    plain: bool,
    /// The last that it got.
    pub refusal: Refusal,
}

pub struct Queue {
    /// Most CPU first, then most memory, then by rank.
    pub pods: Vec<Waiting>,
    /// The first class of each cohort: those of one kin that have the same selectors, and that the
    /// same selectors match.
    pub cohorts: Vec<ClassId>,
    pub ignored: Vec<(PodId, Refusal)>,
}

const WIDTH: usize = 4;

impl Queue {
    pub fn new(cluster: &Cluster, all: &[PodId]) -> Self {
        let (mut heeded, mut ignored) = (Vec::with_capacity(all.len()), Vec::new());
        let (mut rows, mut cohorts) = (alloc::vec![0; all.len() * WIDTH], Cohorts::default());
        let (mut last, mut cohort, mut plain) = (None, 0, false);
        for &id in all {
            let pod = cluster.pod(id);
            let class = cluster.class(pod.class);
            if class.ignored.is_some() {
                ignored.push((id, Refusal::Unfit));
                continue;
            }
            if last != Some(pod.class) {
                (last, cohort) = (Some(pod.class), cohorts.enter(cluster, pod.class, class));
                plain = class.ports.is_empty() && class.requests.is_plain();
            }
            let row = &mut rows[heeded.len() * WIDTH..][..WIDTH];
            (row[0], row[1]) = (descending(class.requests.bulk(0)), descending(class.requests.bulk(1)));
            (row[2], row[3]) = (pod.rank[0] as u64, (pod.rank[1] as u64) << 32 | pod.rank[2] as u64);
            let (class, refusal) = (pod.class, Refusal::Unfit);
            heeded.push(Waiting { pod: id, class, size: class, cohort, plain, refusal });
        }

        let (rows, mut pods) = (&rows[..heeded.len() * WIDTH], Vec::with_capacity(heeded.len()));
        // No request is so small.
        let (mut cpu, mut memory, mut size) = (u64::MAX, u64::MAX, ClassId::default());
        for &at in &order_rows(rows, WIDTH) {
            let (mut waiting, row) = (heeded[at as usize], at as usize * WIDTH);
            if waiting.plain {
                if rows[row] != cpu || rows[row + 1] != memory {
                    (cpu, memory, size) = (rows[row], rows[row + 1], waiting.class);
                }
                waiting.size = size;
            }
            pods.push(waiting);
        }
        Self { pods, cohorts: cohorts.firsts, ignored }
    }
}

#[derive(Default)]
struct Cohorts {
    firsts: Vec<ClassId>,
    /// Numbers each list of a kin and its selectors.
    lists: Table,
    /// By list, the cohort's position plus one.
    positions: Table,
}

impl Cohorts {
    fn enter(&mut self, cluster: &Cluster, id: ClassId, class: &PodClass) -> u32 {
        // The kin settles how many there are of the first three.
        let mut list = self.lists.extended(0, class.kin.index());
        for selectors in
            &[&*class.spreads, &class.affinity, &class.anti_affinity, cluster.selectors.matching(id)]
        {
            for selector in *selectors {
                list = self.lists.extended(list, selector.index());
            }
        }
        let mut known = self.positions.get(0, list);
        if known == 0 {
            self.firsts.push(id);
            known = self.firsts.len();
            self.positions.set(0, list, known);
        }
        if id.index() < self.firsts[known - 1].index() {
            self.firsts[known - 1] = id;
        }
        known as u32 - 1
    }
}
