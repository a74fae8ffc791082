//! Finds instances by id. Callers that wait at the same time share one DescribeInstances, since EC2
//! allows about 20 a second and every terminating node polls.

use std::sync::{Mutex, PoisonError};

use aws_sdk_ec2::types::{Filter, Instance};
use tokio::sync::oneshot;

use super::{Cloud, During, Error, tags};

/// A request takes 200 filter values.
const MOST_IDS: usize = 200;

type Waiter = (String, oneshot::Sender<Result<Option<Instance>, Error>>);

#[derive(Default)]
pub struct Lookups {
    waiting: Mutex<Vec<Waiter>>,
    turn: tokio::sync::Mutex<()>,
}

impl Lookups {
    fn queue<T>(&self, change: impl FnOnce(&mut Vec<Waiter>) -> T) -> T {
        change(&mut self.waiting.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Cloud {
    pub(super) async fn describe(&self, filters: Vec<Filter>) -> Result<Vec<Instance>, Error> {
        let call = self.clients.ec2.describe_instances().set_filters(Some(filters)).max_results(1000);
        let found = call.into_paginator().items().send().try_collect().await.during("DescribeInstances")?;
        Ok(found.into_iter().flat_map(|reservation| reservation.instances.unwrap_or_default()).collect())
    }

    /// Whoever's it is. The id goes in a filter, where an unknown one does not fail the call.
    pub(super) async fn look_up(&self, id: &str) -> Result<Option<Instance>, Error> {
        loop {
            let (sender, mut receiver) = oneshot::channel();
            self.lookups.queue(|queue| queue.push((id.into(), sender)));
            let _turn = tokio::select! {
                biased;
                answer = &mut receiver => match answer {
                    Ok(answer) => return answer,
                    // The caller that was asking for us was cancelled.
                    Err(_) => continue,
                },
                turn = self.lookups.turn.lock() => turn,
            };
            while receiver.is_empty() && self.answer_waiters().await {}
            if let Ok(answer) = receiver.try_recv() {
                return answer;
            }
        }
    }

    /// False if nobody was waiting.
    async fn answer_waiters(&self) -> bool {
        let batch: Vec<Waiter> =
            self.lookups.queue(|queue| queue.drain(..queue.len().min(MOST_IDS)).collect());
        if batch.is_empty() {
            return false;
        }
        let filter = tags::filter("instance-id", batch.iter().map(|(id, _)| id));
        let found = self.describe(vec![filter]).await;
        for (id, sender) in batch {
            let own = found.as_ref().map(|all| all.iter().find(|it| it.instance_id() == Some(&id)).cloned());
            let _ = sender.send(own.map_err(Error::clone));
        }
        true
    }
}
