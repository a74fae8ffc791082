//! What the tests share: an account, clients for it, a class and an order.

use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use aws_config::BehaviorVersion;
use aws_sdk_ec2::config::Credentials;
use aws_smithy_http_client::proxy::ProxyConfig;
use dryfit_conformance::local_aws::{self, LocalAws};
use dryfit_controller::api::node_class::Ec2NodeClass;
use dryfit_controller::aws::{Access, Clients, Cloud, Cluster, Instance, Options, Order, Outcome, Override};
use dryfit_engine::catalog::{CapacityType, Price};
use serde_json::{Value, json};

/// Small, and with a Local Zone.
pub const REGION: &str = "eu-north-1";
pub const A: &str = "eu-north-1a";
pub const B: &str = "eu-north-1b";
pub const ATTEMPTS: u32 = 3;

/// A test borrows a whole server, so there are as many as run at once. They end with this process.
static IDLE: Mutex<Vec<LocalAws>> = Mutex::new(Vec::new());

pub struct Account {
    server: Option<LocalAws>,
    pub region: String,
    /// A new one for each account, since a call that a test gave up on can arrive during the next.
    pub access_key: String,
}

impl Account {
    pub fn open(settings: Value) -> Option<Self> {
        let python = local_aws::python()?;
        let snapshots = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../catalog-snapshots");
        let idle = IDLE.lock().unwrap().pop();
        let server = idle.unwrap_or_else(|| LocalAws::start(&python, &snapshots, REGION).unwrap());
        let mut account = Self { server: Some(server), region: String::new(), access_key: String::new() };
        account.start_over(settings);
        Some(account)
    }

    pub fn start_over(&mut self, mut settings: Value) {
        self.region = settings["scenario"]["region"].as_str().unwrap_or(REGION).into();
        settings["scenario"]["region"] = json!(self.region);
        self.access_key = format!("key{}", fastrand::u64(..));
        settings["accessKey"] = json!(self.access_key);
        self.server().open_account(&settings).unwrap();
    }

    pub fn server(&self) -> &LocalAws {
        self.server.as_ref().unwrap()
    }

    pub fn get(&self, path: &str) -> Vec<Value> {
        self.server().get(path).unwrap()
    }

    pub fn send(&self, method: &str, path: &str, body: Value) -> Value {
        self.server().send(method, path, &body).unwrap()
    }

    pub fn set(&self, settings: Value) {
        self.send("PATCH", "settings", settings);
    }

    pub fn fault(&self, fault: Value) {
        self.send("POST", "faults", fault);
    }

    pub fn deny(&self, action: &str) {
        self.fault(json!({"kind": "error", "action": action, "times": 1000, "code": "UnauthorizedOperation", "status": 403}));
    }

    pub fn mend(&self) {
        self.send("DELETE", "faults", Value::Null);
    }

    pub async fn until_held(&self) {
        let start = Instant::now();
        while self.get("holds").is_empty() {
            assert!(start.elapsed() < Duration::from_secs(60), "no call was held");
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }

    /// The calls of one action, dry runs aside.
    pub fn calls(&self, action: &str) -> Vec<Value> {
        self.get("calls").into_iter().filter(|it| it["action"] == action && it["dryRun"] == false).collect()
    }

    pub fn options(&self) -> Options {
        Options {
            region: Some(self.region.clone()),
            isolated_vpc: false,
            disable_dry_run: false,
            aws_attempts: ATTEMPTS,
            aws_retry_delay: Duration::from_millis(1),
            aws_timeout: Duration::from_secs(120),
            aws_visibility_delay: Duration::from_secs(300),
        }
    }

    /// It reads no variable or file, and with a region and credentials given asks no metadata service.
    pub fn loader(&self) -> aws_config::ConfigLoader {
        let loader = aws_config::defaults(BehaviorVersion::latest()).empty_test_environment();
        let credentials = Credentials::new(&self.access_key, "local", None, None, "test");
        loader.endpoint_url(&self.server().endpoint).credentials_provider(credentials)
    }

    pub async fn clients_with(&self, options: &Options) -> Clients {
        Clients::connect_with(options, self.loader(), ProxyConfig::disabled()).await.unwrap()
    }

    pub async fn clients(&self) -> Clients {
        self.clients_with(&self.options()).await
    }

    pub async fn cloud_of(&self, name: &str, access: Access) -> Cloud {
        Cloud::new(self.clients().await, cluster(name), access)
    }

    /// Each is like a new process: it remembers nothing.
    pub async fn cloud(&self) -> Cloud {
        self.cloud_of("demo", Access::Manage).await
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        IDLE.lock().unwrap().extend(self.server.take());
    }
}

pub fn cluster(name: &str) -> Cluster {
    Cluster { name: name.into(), dns: "10.100.0.10".parse().ok(), ..Cluster::default() }
}

/// A working class, with these fields of its spec replaced.
pub fn class(changes: Value) -> Ec2NodeClass {
    let mut spec = json!({
        "instanceProfile": "nodes",
        "amiSelectorTerms": [{"alias": "al2023@latest"}],
        "subnetSelectorTerms": [{"tags": {"discovery": "demo"}}],
        "securityGroupSelectorTerms": [{"tags": {"discovery": "demo"}}],
    });
    spec.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let metadata = json!({"name": "default", "uid": "class-uid", "generation": 1});
    let object = json!({"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass", "metadata": metadata, "spec": spec});
    serde_json::from_value(object).unwrap()
}

pub async fn resolved(cloud: &Cloud, class: Ec2NodeClass) -> Ec2NodeClass {
    Ec2NodeClass { status: Some(cloud.resolve(&class, "1.34").await.status), ..class }
}

pub async fn ready(cloud: &Cloud, changes: Value) -> Ec2NodeClass {
    let class = resolved(cloud, class(changes)).await;
    assert!(class.is_ready(), "{:#?}", class.status.unwrap().conditions);
    class
}

/// A condition, as `Status Reason: message`.
pub fn condition(class: &Ec2NodeClass, kind: &str) -> String {
    let it = class.status.as_ref().unwrap().conditions.iter().find(|it| it.type_ == kind).unwrap();
    format!("{} {}: {}", it.status, it.reason, it.message)
}

pub fn offer(instance_type: &str, zone: &str, max_pods: u32) -> Override {
    let (instance_type, zone, image_id) = (instance_type.into(), zone.into(), "ami-01".into());
    Override {
        instance_type,
        zone,
        image_id,
        max_pods,
        price: Price(u64::from(max_pods) * 1000),
        ..Override::default()
    }
}

/// m5.large or m5.xlarge, on demand, in two zones.
pub fn order<'a>(class: &'a Ec2NodeClass, claim: &str) -> Order<'a> {
    Order {
        class,
        claim: claim.into(),
        claim_uid: format!("uid-of-{claim}"),
        node_pool: "general".into(),
        labels: [("karpenter.sh/nodepool".into(), "general".into())].into(),
        taints: Vec::new(),
        capacity_type: CapacityType::OnDemand,
        dedicated: false,
        enclave: false,
        prioritized: false,
        overrides: vec![
            offer("m5.large", A, 29),
            offer("m5.large", B, 29),
            offer("m5.xlarge", A, 58),
            offer("m5.xlarge", B, 58),
        ],
    }
}

pub async fn outcome(cloud: &Cloud, order: &Order<'_>) -> Outcome {
    cloud.launch(&cloud.prepare(order, None).await.unwrap()).await.unwrap()
}

#[track_caller]
pub fn instance(outcome: Outcome) -> Instance {
    match outcome {
        Outcome::Launched { instance, .. } => instance,
        other => panic!("nothing was launched: {other:?}"),
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
