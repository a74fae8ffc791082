//! The interruption queue: EventBridge's notices about instances, through SQS.

use serde_json::Value;

use super::{Cloud, During, Error};

/// SQS's most.
const BATCH: i32 = 10;
const SECONDS: i32 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interruption {
    Spot,
    Rebalance,
    Stopped,
    Terminated,
    Reservation,
    Scheduled,
}

#[derive(Clone, Debug)]
pub struct Message {
    receipt: String,
    /// With the ids of its instances. `None` if it is of no concern, or cannot be read.
    pub notice: Option<(Interruption, Vec<String>)>,
}

fn notice(body: &str) -> Option<(Interruption, Vec<String>)> {
    let event: Value = serde_json::from_str(body).ok().filter(|it: &Value| it["version"] == "0")?;
    let (detail, text) = (&event["detail"], |value: &Value| value.as_str().map(String::from));
    let interruption = match (event["source"].as_str()?, event["detail-type"].as_str()?) {
        ("aws.ec2", "EC2 Spot Instance Interruption Warning") => Interruption::Spot,
        ("aws.ec2", "EC2 Instance Rebalance Recommendation") => Interruption::Rebalance,
        ("aws.ec2", "EC2 Capacity Reservation Instance Interruption Warning") => Interruption::Reservation,
        ("aws.ec2", "EC2 Instance State-change Notification") => {
            match text(&detail["state"])?.to_lowercase().as_str() {
                "stopping" | "stopped" => Interruption::Stopped,
                "shutting-down" | "terminated" => Interruption::Terminated,
                _ => return None,
            }
        }
        ("aws.health", "AWS Health Event")
            if detail["service"] == "EC2" && detail["eventTypeCategory"] == "scheduledChange" =>
        {
            let entities = detail["affectedEntities"].as_array()?.iter();
            return Some((
                Interruption::Scheduled,
                entities.filter_map(|it| text(&it["entityValue"])).collect(),
            ));
        }
        _ => return None,
    };
    Some((interruption, vec![text(&detail["instance-id"])?]))
}

impl Cloud {
    pub async fn queue_url(&self, name: &str) -> Result<String, Error> {
        let reply = self.clients.sqs.get_queue_url().queue_name(name).send().await.during("GetQueueUrl")?;
        reply
            .queue_url
            .ok_or_else(|| Error::own("GetQueueUrl", "NoUrl", format!("SQS gave no URL for {name}.")))
    }

    /// Waits up to 20 s for some. Each comes again 20 s later, unless it is acknowledged.
    pub async fn receive(&self, url: &str) -> Result<Vec<Message>, Error> {
        // It hides the messages from other readers, such as Karpenter.
        self.may_write("ReceiveMessage")?;
        let call = self.clients.sqs.receive_message().queue_url(url).max_number_of_messages(BATCH);
        let reply = call.wait_time_seconds(SECONDS).visibility_timeout(SECONDS).send().await;
        let messages = reply.during("ReceiveMessage")?.messages.into_iter().flatten();
        Ok(messages
            .filter_map(|it| {
                Some(Message { notice: it.body().and_then(notice), receipt: it.receipt_handle? })
            })
            .collect())
    }

    pub async fn acknowledge(&self, url: &str, message: &Message) -> Result<(), Error> {
        self.may_write("DeleteMessage")?;
        let call = self.clients.sqs.delete_message().queue_url(url).receipt_handle(&message.receipt);
        call.send().await.during("DeleteMessage").map(drop)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(source: &str, kind: &str, detail: Value) -> Option<(Interruption, Vec<String>)> {
        notice(&json!({"version": "0", "source": source, "detail-type": kind, "detail": detail}).to_string())
    }

    #[test]
    fn each_kind_of_notice_names_its_instances() {
        let state = "EC2 Instance State-change Notification";
        for (kind, word, expected) in [
            ("EC2 Spot Instance Interruption Warning", "", Some(Interruption::Spot)),
            ("EC2 Instance Rebalance Recommendation", "", Some(Interruption::Rebalance)),
            ("EC2 Capacity Reservation Instance Interruption Warning", "", Some(Interruption::Reservation)),
            (state, "stopping", Some(Interruption::Stopped)),
            (state, "shutting-down", Some(Interruption::Terminated)),
            (state, "running", None),
            ("EBS Volume Notification", "", None),
        ] {
            let found = read("aws.ec2", kind, json!({"instance-id": "i-1", "state": word}));
            assert_eq!(found, expected.map(|it| (it, vec!["i-1".into()])), "{kind} {word}");
        }
        let health = |category| {
            let entities = json!([{"entityValue": "i-1"}, {"entityValue": "i-2"}]);
            let detail =
                json!({"service": "EC2", "eventTypeCategory": category, "affectedEntities": entities});
            read("aws.health", "AWS Health Event", detail)
        };
        assert_eq!(
            health("scheduledChange"),
            Some((Interruption::Scheduled, vec!["i-1".into(), "i-2".into()]))
        );
        assert_eq!((health("issue"), notice("not JSON"), notice("[]")), (None, None, None));
    }
}
