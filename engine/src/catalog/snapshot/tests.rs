use super::{SnapshotFault, TYPE_COLUMNS};
use crate::catalog::CapacityType::{OnDemand, Spot};
use crate::catalog::PriceSource::{Estimated, Listed, Unpublished};
use crate::catalog::{Catalog, Price};

/// What a live account might give, with its rows out of order. A space stands for a tab.
fn sample() -> String {
    let columns = TYPE_COLUMNS.join(" ");
    format!(
        "dryfit-catalog 1
[region]
code currency
cn-north-1 CNY
[credits]
subject source licence date
prices account - 2026-01-01
[zones]
id name local
cnn1-pkx1-az1 cn-north-1-pkx-1a y
cnn1-az1 cn-north-1b n
cnn1-az2 cn-north-1a n
[types]
{columns}
m5.metal amd64 96 393216 intel 3100 - n - n 19000 25000 15 50 1 107 0 - - spread n on-demand
g5.xlarge amd64 4 16384 amd 3300 nitro y 250 y 3500 - 4 15 1 4 0 nvidia:a10g:1:22888:0 - - n on-demand,spot
[offerings]
type zones reserved spot on-demand
g5.xlarge pkx1-az1 - ?3 ~11
g5.xlarge az1 - 2.5 9.514
g5.xlarge cnn1-az2 - 2.75 9.514
m5.metal az1,az2 - - 48.6
[end]
"
    )
    .replace(' ', "\t")
}

fn edited(from: &str, to: &str) -> String {
    let from = from.replace(' ', "\t");
    assert!(sample().contains(&from), "{from}");
    sample().replacen(&from, &to.replace(' ', "\t"), 1)
}

#[test]
fn rows_are_sorted_and_offerings_follow_their_zones() {
    let catalog = Catalog::parse(&sample()).unwrap();
    assert_eq!((&*catalog.region, &*catalog.currency), ("cn-north-1", "CNY"));
    let ids: Vec<_> = catalog.zones.iter().map(|zone| &zone.id).collect();
    assert_eq!(ids, ["cnn1-az2", "cnn1-az1", "cnn1-pkx1-az1"]);

    let [g5, m5] = &catalog.types[..] else { panic!("expected two types") };
    assert_eq!((g5.instance_store_gb, g5.network_mbps), (Some(250), None));
    assert_eq!((&*g5.gpus[0].name, g5.gpus[0].memory_mib), ("a10g", 22888));
    assert_eq!(m5.hypervisor, "");
    let offerings: Vec<_> =
        g5.offerings.iter().map(|it| (it.zone, it.capacity_type, it.price, it.price_source)).collect();
    assert_eq!(
        offerings,
        [
            (0, Spot, Price(2_750_000), Listed),
            (0, OnDemand, Price(9_514_000), Listed),
            (1, Spot, Price(2_500_000), Listed),
            (1, OnDemand, Price(9_514_000), Listed),
            (2, Spot, Price(3_000_000), Unpublished),
            (2, OnDemand, Price(11_000_000), Estimated),
        ]
    );
}

#[test]
fn a_written_snapshot_reads_back() {
    let mut catalog = Catalog::parse(&sample()).unwrap();
    assert_eq!(Catalog::parse(&catalog.to_string()).unwrap(), catalog);

    catalog.zones[0].id = "other-az1".into();
    assert_eq!(Catalog::parse(&catalog.to_string()).unwrap(), catalog);

    catalog.credits[0].source = "two\nlines".into();
    let credits = Catalog::parse(&catalog.to_string()).unwrap().credits;
    assert_eq!(credits[0].source, "two lines");
}

#[test]
fn line_endings_comments_and_later_additions_change_nothing() {
    for text in [
        format!("\u{feff}{}", sample().replace('\n', "\r\n")),
        edited("[zones]", "# note\n\n[quotas]\nname\nvcpus\n[zones]"),
        edited("code currency\ncn-north-1 CNY", "currency partition code\nCNY aws-cn cn-north-1"),
    ] {
        assert_eq!(Catalog::parse(&text).unwrap(), Catalog::parse(&sample()).unwrap());
    }
}

#[test]
fn a_fault_names_its_line_and_cause() {
    for (from, to, message) in [
        ("dryfit-catalog 1", "<html>", "line 1: not a catalog snapshot"),
        ("catalog 1", "catalog 2", "line 1: the snapshot is in format 2"),
        ("CNY", "yuan", "line 4: `currency` should be a three-letter code"),
        ("cn-north-1 CNY\n", "", "line 22: the table [region] is missing"),
        ("CNY", "CNY\nus-east-1 USD", "line 5: the table [region] has too many rows"),
        ("id name", "key name", "line 9: the column `id` is missing"),
        ("1b n", "1b", "line 11: the row has 2 tab-separated cells"),
        ("1b n", "1a n", "line 12: the zone `cn-north-1a` is given twice"),
        ("m5.metal amd64", "g5.xlarge amd64", "line 16: the instance type `g5.xlarge` is given"),
        ("amd64 96", "x86 96", "line 15: `arch` should be amd64 or arm64"),
        ("393216", "4000000000", "line 15: `memory-mib` should be a whole number up to"),
        ("15 50", "15 -50", "line 15: `ipv4-per-eni` should be a whole number"),
        (":22888:0", "", "line 16: `gpus` should be manufacturer:name"),
        ("az1,az2", "az1,az9", "line 22: the zone id `az9` is not in"),
        ("az1,az2", "az1,az1", "line 22: the price in zone `az1` is given twice"),
        ("m5.metal az1", "m5.large az1", "line 22: the instance type `m5.large` is not in"),
        ("- 48.6", "1 48.6", "line 22: `spot` should be `-`"),
        ("48.6", "99999999999999999999", "line 22: `on-demand` should be a price"),
        ("[end]", "[zones]\nid\n[end]", "line 24: the table `zones` is given twice"),
        ("[end]", "[end]\nmore", "line 24: this line is outside any table"),
    ] {
        let error = Catalog::parse(&edited(from, to)).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn too_many_zones_are_refused() {
    let zones: String = (0..62).map(|n| format!("x-{n} zone-{n} n\n")).collect();
    let error = Catalog::parse(&edited("[types]", &(zones + "[types]"))).unwrap_err();
    assert_eq!(error.cause, SnapshotFault::TooManyRows { table: "zones", limit: 64 });
}

#[test]
fn every_truncation_is_refused() {
    let text = sample();
    for end in 0..text.trim_end().len() {
        assert!(Catalog::parse(&text[..end]).is_err(), "cut at {end}");
    }
}

#[test]
fn a_damaged_snapshot_is_refused_or_reads_back() {
    for at in 0..sample().len() {
        for damage in ["", "\t", "\n", "-", ",", ":", "é", "[", "99999999999"] {
            let mut text = sample();
            text.replace_range(at..=at, damage);
            if let Ok(catalog) = Catalog::parse(&text) {
                assert_eq!(Catalog::parse(&catalog.to_string()).unwrap(), catalog, "{text}");
            }
        }
    }
}

#[test]
fn a_row_is_read_back_whatever_its_free_text() {
    let mut catalog = Catalog::parse(&sample()).unwrap();
    catalog.credits[0].subject = "#1 source".into();
    catalog.credits[0].date = "\u{1}".into();
    let credits = Catalog::parse(&catalog.to_string()).unwrap().credits;
    let read: Vec<_> = credits.iter().map(|it| (it.subject.trim(), it.date.as_str())).collect();
    assert_eq!(read, [("#1 source", "")]);
}
