//! The live catalog, and what stands in for a missing price.

use dryfit_controller::aws::{Error, Options};
use dryfit_controller::snapshot::{self, Fetched, Progress};
use dryfit_engine::catalog::CapacityType::{self, OnDemand, Spot};
use dryfit_engine::catalog::Catalog;
use dryfit_engine::catalog::PriceSource::{self, Estimated, Listed, Unpublished};
use serde_json::{Value, json};

use crate::account::*;

const CHINA: &str = "cn-north-1";
const BEIJING_A: &str = "cn-north-1a";
const BEIJING_B: &str = "cn-north-1b";

async fn fetch(account: &Account, last: Option<&Catalog>) -> Result<Fetched, Error> {
    snapshot::fetch(&account.clients().await, last, &Progress::hidden()).await
}

/// In millionths.
fn price(catalog: &Catalog, name: &str, zone: &str, kind: CapacityType) -> (u64, PriceSource) {
    let mut offerings = catalog.instance_type(name).unwrap().offerings.iter();
    let found =
        offerings.find(|it| catalog.zones[usize::from(it.zone)].name == zone && it.capacity_type == kind);
    found.map(|it| (it.price.0, it.price_source)).unwrap()
}

fn built_in(region: &str, name: &str, zone: &str, kind: CapacityType) -> u64 {
    price(&Catalog::builtin(region).unwrap(), name, zone, kind).0
}

fn offerings(catalog: &Catalog) -> Vec<(&str, u16, CapacityType)> {
    catalog
        .types
        .iter()
        .flat_map(|of| of.offerings.iter().map(|it| (&*of.name, it.zone, it.capacity_type)))
        .collect()
}

/// A region that sells only the m5, g5 and t3 families, with these rows.
pub fn small(region: &str, rows: Value) -> Value {
    let mut all =
        vec![json!({"available": false}), json!({"instanceType": "[mgt][35].*", "available": true})];
    all.extend(rows.as_array().unwrap().clone());
    json!({"region": region, "offerings": all})
}

#[tokio::test]
async fn a_whole_region_comes_back_as_aws_states_it_through_pages_and_throttling() {
    let region = "ca-west-1";
    let account = account! {"scenario": {"region": region}, "pageSize": 70};
    for action in
        ["DescribeInstanceTypes", "DescribeInstanceTypeOfferings", "DescribeSpotPriceHistory", "GetProducts"]
    {
        account.fault(json!({"kind": "throttle", "action": action, "skip": 1, "times": ATTEMPTS - 1}));
    }
    let Fetched { catalog, warnings, notes } = fetch(&account, None).await.unwrap();
    assert_eq!((warnings, notes), (vec![], vec![]));
    let mut served = Catalog::builtin(region).unwrap();
    for it in
        served.types.iter_mut().flat_map(|it| &mut it.offerings).filter(|it| it.price_source == Estimated)
    {
        it.price_source = Listed;
    }
    assert_eq!(
        (&catalog.zones, catalog.types.len(), &*catalog.currency),
        (&served.zones, served.types.len(), "USD")
    );
    catalog.types.iter().zip(&served.types).for_each(|(got, served)| assert_eq!(got, served));
    assert!(account.calls("DescribeInstanceTypes").len() > served.types.len() / 70 + 1);
}

#[tokio::test]
async fn a_gpu_family_with_no_price_in_china_gets_the_built_in_figure_in_yuan() {
    let account =
        account! {"scenario": small(CHINA, json!([{"instanceType": "g5.*", "price": "unpublished"}]))};
    let Fetched { catalog, warnings, .. } = fetch(&account, None).await.unwrap();
    assert_eq!((&*catalog.currency, warnings), ("CNY", vec![]));
    for kind in [OnDemand, Spot] {
        // The local AWS charges 7 yuan for each built-in dollar.
        for (name, source) in [("m5.large", Listed), ("g5.xlarge", Unpublished)] {
            assert_eq!(
                price(&catalog, name, BEIJING_A, kind),
                (7 * built_in(CHINA, name, BEIJING_A, kind), source)
            );
        }
    }
    assert!(account.calls("GetProducts").iter().all(|it| it["region"] == "cn-northwest-1"));
}

#[tokio::test]
async fn a_gap_takes_the_last_known_price_and_then_the_other_zones() {
    let spot = |zone, price| json!({"instanceType": "m5.large", "capacityType": "spot", "zone": zone, "price": price});
    let mut account = account! {"scenario": small(CHINA, json!([spot(BEIJING_A, json!(0.11))]))};
    let last = fetch(&account, None).await.unwrap().catalog;
    let rows = json!([
        spot(BEIJING_A, json!("unpublished")),
        spot(BEIJING_B, json!(0.33)),
        spot("cn-north-1d", json!(0.33))
    ]);
    account.start_over(json!({"scenario": small(CHINA, rows)}));
    // Neither dollars nor another region's prices are last known ones.
    let (dollars, elsewhere) =
        (Catalog::builtin(CHINA).unwrap(), Catalog { region: "cn-northwest-1".into(), ..last.clone() });
    for (last, expected) in [(&last, 110_000), (&dollars, 330_000), (&elsewhere, 330_000)] {
        let catalog = fetch(&account, Some(last)).await.unwrap().catalog;
        assert_eq!(price(&catalog, "m5.large", BEIJING_A, Spot), (expected, Unpublished));
        assert_eq!(price(&catalog, "m5.large", BEIJING_B, Spot), (330_000, Listed));
    }
}

#[tokio::test]
async fn a_local_zone_has_its_own_on_demand_prices_and_borrows_the_rest() {
    let local = "eu-north-1-cph-1a";
    let gap = json!({"instanceType": "t3.xlarge", "zone": local, "price": "unpublished"});
    let account = account! {"scenario": small(REGION, json!([gap]))};
    let catalog = fetch(&account, None).await.unwrap().catalog;
    assert!(catalog.zones.iter().any(|it| it.name == local && it.id == "eun1-cph1-az1" && it.local));
    assert_eq!(
        price(&catalog, "t3.medium", local, OnDemand),
        (built_in(REGION, "t3.medium", local, OnDemand), Listed)
    );
    assert_eq!(
        price(&catalog, "t3.medium", local, Spot),
        (price(&catalog, "t3.medium", A, Spot).0, Unpublished)
    );
    // Karpenter would use the region's price, so it can launch this.
    assert_eq!(
        price(&catalog, "t3.xlarge", local, OnDemand),
        (price(&catalog, "t3.xlarge", A, OnDemand).0, Estimated)
    );
    assert!(account.calls("GetProducts").iter().all(|it| it["region"] == "eu-central-1"));
}

#[tokio::test]
async fn a_failed_or_empty_price_source_keeps_every_offering_and_its_last_price() {
    let rows =
        json!([{"instanceType": "m5.large", "price": 9}, {"instanceType": "g5.*", "price": "unpublished"}]);
    let mut account = account! {"scenario": small(CHINA, rows), "pageSize": 25};
    let last = fetch(&account, None).await.unwrap().catalog;
    account.deny("GetProducts");
    account.fault(json!({"kind": "error", "action": "DescribeSpotPriceHistory", "skip": 1, "times": 100}));
    let failed = fetch(&account, Some(&last)).await.unwrap();
    account.start_over(json!({"scenario": small(CHINA, json!([{"price": "unpublished"}]))}));
    let empty = fetch(&account, Some(&last)).await.unwrap();
    for Fetched { catalog, warnings, .. } in [failed, empty] {
        assert_eq!((offerings(&catalog), warnings.len()), (offerings(&last), 2), "{warnings:?}");
        for kind in [OnDemand, Spot] {
            assert_eq!(price(&catalog, "m5.large", BEIJING_A, kind), (9_000_000, Estimated));
            assert_eq!(
                price(&catalog, "g5.xlarge", BEIJING_A, kind),
                price(&last, "g5.xlarge", BEIJING_A, kind)
            );
        }
    }
    let (yuan, source) =
        price(&fetch(&account, None).await.unwrap().catalog, "m5.large", BEIJING_A, OnDemand);
    assert_eq!(
        (yuan, source),
        ((built_in(CHINA, "m5.large", BEIJING_A, OnDemand) as f64 * 7.2).round() as u64, Estimated)
    );
}

#[tokio::test]
async fn govcloud_and_an_isolated_vpc_never_ask_the_pricing_service() {
    let mut account = account! {};
    for (region, isolated_vpc) in [("us-gov-east-1", false), ("ca-west-1", true)] {
        account.start_over(json!({"scenario": small(region, json!([]))}));
        let clients = account.clients_with(&Options { isolated_vpc, ..account.options() }).await;
        let Fetched { catalog, warnings, notes } =
            snapshot::fetch(&clients, None, &Progress::hidden()).await.unwrap();
        let zone = format!("{region}a");
        assert_eq!(
            price(&catalog, "t3.large", &zone, OnDemand),
            (built_in(region, "t3.large", &zone, OnDemand), Estimated)
        );
        assert_eq!(price(&catalog, "t3.large", &zone, Spot).1, Listed);
        assert_eq!((warnings.len(), notes.len(), account.calls("GetProducts").len()), (0, 1, 0));
    }
}

#[tokio::test]
async fn without_types_or_offerings_there_is_no_catalog() {
    let mut account = account! {"scenario": {"region": CHINA}};
    for action in ["DescribeInstanceTypes", "DescribeInstanceTypeOfferings"] {
        account.fault(json!({"kind": "error", "action": action, "skip": 1, "times": 100}));
        assert_eq!(fetch(&account, None).await.unwrap_err().action, action);
        account.mend();
    }
    account.start_over(json!({"scenario": {"region": CHINA, "offerings": [{"available": false}]}}));
    assert!(fetch(&account, None).await.unwrap_err().is("EmptyReply"));
}

#[tokio::test]
async fn under_karpenters_policy_the_zones_come_from_subnets() {
    let mut scenario = small(CHINA, json!([]));
    scenario["subnets"] = json!([{"zone": BEIJING_B}, {"zone": BEIJING_B}, {"zone": "cn-north-1-pkx-1a"}]);
    let account = account! {"scenario": scenario};
    account.deny("DescribeAvailabilityZones");
    let Fetched { catalog, notes, .. } = fetch(&account, None).await.unwrap();
    assert_eq!(
        Vec::from_iter(catalog.zones.iter().map(|it| (&*it.id, it.local))),
        [("cnn1-az2", false), ("cnn1-pkx1-az1", true)]
    );
    assert_has(&notes[0], "DescribeAvailabilityZones");
}
