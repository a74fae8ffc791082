//! The SDK's clients, set up from standard AWS configuration.

use std::time::Duration;

use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, ConfigLoader, Region};
use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::Provider;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;
use aws_smithy_http_client::{Builder, Connector};
use humantime::parse_duration;

use super::Error;

#[derive(Clone, Debug, clap::Args)]
#[group(id = "aws")]
pub struct Options {
    /// The AWS region [default: from standard AWS configuration]
    #[arg(long, env = "AWS_REGION")]
    pub region: Option<String>,
    /// Never call the Pricing service, which a VPC without internet access cannot reach
    #[arg(long, env, value_name = "BOOL", num_args = 0..=1, default_value_t = false, default_missing_value = "true", action = clap::ArgAction::Set)]
    pub isolated_vpc: bool,
    /// Do not try each node class out with dry runs, which a policy that limits instance types can refuse
    #[arg(long, env, value_name = "BOOL", num_args = 0..=1, default_value_t = false, default_missing_value = "true", action = clap::ArgAction::Set)]
    pub disable_dry_run: bool,
    /// How often a throttled or failed AWS call is sent, in all
    #[arg(long, env = "AWS_MAX_ATTEMPTS", value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    pub aws_attempts: u32,
    /// The longest wait before the first retry; it doubles, up to 20s
    #[arg(long, env, value_name = "TIME", default_value = "500ms", value_parser = parse_duration)]
    pub aws_retry_delay: Duration,
    /// How long one attempt at an AWS call may take
    #[arg(long, env, value_name = "TIME", default_value = "60s", value_parser = parse_duration)]
    pub aws_timeout: Duration,
    /// How long after its launch an instance that EC2 does not show may still exist
    #[arg(long, env, value_name = "TIME", default_value = "5m", value_parser = parse_duration)]
    pub aws_visibility_delay: Duration,
}

#[derive(Clone, Debug)]
pub struct Clients {
    region: String,
    pub(crate) ec2: aws_sdk_ec2::Client,
    pub(super) eks: aws_sdk_eks::Client,
    pub(super) iam: aws_sdk_iam::Client,
    pub(super) sqs: aws_sdk_sqs::Client,
    pub(super) ssm: aws_sdk_ssm::Client,
    /// `None` in GovCloud and in an isolated VPC.
    pub(crate) pricing: Option<aws_sdk_pricing::Client>,
    pub(super) visibility_delay: Duration,
    pub(super) disable_dry_run: bool,
}

impl Clients {
    /// Credentials, endpoints and proxies come from the environment and AWS's configuration files.
    pub async fn connect(options: &Options) -> Result<Self, Error> {
        Self::connect_with(options, aws_config::defaults(BehaviorVersion::latest()), ProxyConfig::from_env())
            .await
    }

    /// For a caller that brings its own endpoint or credentials.
    pub async fn connect_with(
        options: &Options,
        loader: ConfigLoader,
        proxy: ProxyConfig,
    ) -> Result<Self, Error> {
        let http = Builder::new().build_with_connector_fn(move |settings, components| {
            let mut connector = Connector::builder().proxy_config(proxy.clone());
            connector.set_connector_settings(settings.cloned());
            connector.set_sleep_impl(components.and_then(|it| it.sleep_impl()));
            connector.tls_provider(Provider::Rustls(CryptoMode::Ring)).build()
        });
        let retries = RetryConfig::standard().with_max_attempts(options.aws_attempts);
        let mut loader = loader
            .http_client(http)
            .retry_config(retries.with_initial_backoff(options.aws_retry_delay))
            .timeout_config(TimeoutConfig::builder().operation_attempt_timeout(options.aws_timeout).build());
        if let Some(region) = options.region.clone().filter(|region| !region.is_empty()) {
            loader = loader.region(Region::new(region));
        }
        let config = loader.load().await;
        let unset =
            || Error::own("Connect", "NoRegion", "No AWS region is set: give --region, or set AWS_REGION.");
        let region = config.region().ok_or_else(unset)?.to_string();
        if !is_region(&region) {
            let message = format!("{region:?} is not a region. Regions have names such as eu-west-1.");
            return Err(Error::own("Connect", "NoRegion", message));
        }
        // By default, the budget for retries is shared by every client in the process.
        macro_rules! client {
            ($sdk:ident, $region:expr) => {{
                let budget = $sdk::config::retry::RetryPartition::custom(stringify!($sdk)).build();
                let config = $sdk::config::Builder::from(&config).retry_partition(budget);
                $sdk::Client::from_conf(config.region(Region::new($region.to_owned())).build())
            }};
        }
        let pricing = pricing_region(&region).filter(|_| !options.isolated_vpc);
        Ok(Self {
            ec2: client!(aws_sdk_ec2, region),
            eks: client!(aws_sdk_eks, region),
            iam: client!(aws_sdk_iam, region),
            sqs: client!(aws_sdk_sqs, region),
            ssm: client!(aws_sdk_ssm, region),
            pricing: pricing.map(|region| client!(aws_sdk_pricing, region)),
            region,
            visibility_delay: options.aws_visibility_delay,
            disable_dry_run: options.disable_dry_run,
        })
    }

    pub fn region(&self) -> &str {
        &self.region
    }

    /// How long after its launch an instance that EC2 does not show may still exist.
    pub fn visibility_delay(&self) -> Duration {
        self.visibility_delay
    }
}

/// By its form alone, since AWS opens new ones. A zone's name ends in a letter.
fn is_region(name: &str) -> bool {
    let plain = name.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    plain && name.rsplit_once('-').is_some_and(|(_, number)| number.parse::<u8>().is_ok())
}

/// The Pricing service runs in a few regions of each partition, and not at all in GovCloud.
fn pricing_region(region: &str) -> Option<&'static str> {
    const NEAREST: [(&str, Option<&str>); 9] = [
        ("us-gov-", None),
        ("cn-", Some("cn-northwest-1")),
        ("us-iso-", Some("us-iso-east-1")),
        ("us-isob-", Some("us-isob-east-1")),
        ("us-isof-", Some("us-isof-south-1")),
        ("eu-isoe-", Some("eu-isoe-west-1")),
        ("eusc-", Some("eusc-de-east-1")),
        ("eu-", Some("eu-central-1")),
        ("ap-", Some("ap-south-1")),
    ];
    NEAREST.iter().find(|(start, _)| region.starts_with(start)).map_or(Some("us-east-1"), |(_, it)| *it)
}
