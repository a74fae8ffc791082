//! The regions that dryfit ships a snapshot for.

#[cfg(any(feature = "builtin", test))]
use super::Catalog;

/// A region with a file in `catalog-snapshots/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Region {
    /// As in `us-west-2`.
    pub code: &'static str,
    /// As in `Oregon`.
    pub place: &'static str,
    /// What its zone ids have before the first hyphen, as in `usw2`.
    pub zone_id_prefix: &'static str,
}

impl Region {
    pub fn find(code: &str) -> Option<&'static Self> {
        REGIONS.iter().find(|region| region.code == code)
    }

    /// The message for a region that has no snapshot.
    pub fn unknown(code: &str) -> alloc::string::String {
        match crate::base::spelling::nearest(code, REGIONS.iter().map(|region| region.code)) {
            Some(nearest) => alloc::format!("There is no region \"{code}\". Did you mean {nearest}?"),
            None => alloc::format!("There is no region \"{code}\". Regions have names such as eu-west-1."),
        }
    }

    /// The region of a zone name (`us-west-2a`, `us-west-2-lax-1a`) or id (`usw2-az1`).
    /// The zone itself need not exist.
    pub fn of_zone(zone: &str) -> Option<&'static Self> {
        REGIONS.iter().find(|region| {
            let after_code = zone.strip_prefix(region.code).unwrap_or_default();
            let after_prefix = zone.strip_prefix(region.zone_id_prefix).unwrap_or_default();
            after_code.starts_with(|next: char| !next.is_ascii_digit()) || after_prefix.starts_with('-')
        })
    }
}

macro_rules! regions {
    ($($code:literal $prefix:literal $place:literal,)*) => {
        /// Sorted by code.
        pub const REGIONS: &[Region] =
            &[$(Region { code: $code, place: $place, zone_id_prefix: $prefix }),*];

        #[cfg(any(feature = "builtin", test))]
        static SNAPSHOTS: &[(&str, &str)] =
            &[$(($code, include_str!(concat!("../../../catalog-snapshots/", $code, ".txt")))),*];
    };
}

regions! {
    "af-south-1" "afs1" "Cape Town",
    "ap-east-1" "ape1" "Hong Kong",
    "ap-east-2" "ape2" "Taipei",
    "ap-northeast-1" "apne1" "Tokyo",
    "ap-northeast-2" "apne2" "Seoul",
    "ap-northeast-3" "apne3" "Osaka",
    "ap-south-1" "aps1" "Mumbai",
    "ap-south-2" "aps2" "Hyderabad",
    "ap-southeast-1" "apse1" "Singapore",
    "ap-southeast-2" "apse2" "Sydney",
    "ap-southeast-3" "apse3" "Jakarta",
    "ap-southeast-4" "apse4" "Melbourne",
    "ap-southeast-5" "apse5" "Malaysia",
    "ap-southeast-6" "apse6" "New Zealand",
    "ap-southeast-7" "apse7" "Thailand",
    "ca-central-1" "cac1" "Central Canada",
    "ca-west-1" "caw1" "Calgary",
    "cn-north-1" "cnn1" "Beijing",
    "cn-northwest-1" "cnnw1" "Ningxia",
    "eu-central-1" "euc1" "Frankfurt",
    "eu-central-2" "euc2" "Zurich",
    "eu-north-1" "eun1" "Stockholm",
    "eu-south-1" "eus1" "Milan",
    "eu-south-2" "eus2" "Spain",
    "eu-west-1" "euw1" "Ireland",
    "eu-west-2" "euw2" "London",
    "eu-west-3" "euw3" "Paris",
    "il-central-1" "ilc1" "Tel Aviv",
    "me-central-1" "mec1" "UAE",
    "me-south-1" "mes1" "Bahrain",
    "mx-central-1" "mxc1" "Central Mexico",
    "sa-east-1" "sae1" "São Paulo",
    "us-east-1" "use1" "N. Virginia",
    "us-east-2" "use2" "Ohio",
    "us-gov-east-1" "usge1" "GovCloud East",
    "us-gov-west-1" "usgw1" "GovCloud West",
    "us-west-1" "usw1" "N. California",
    "us-west-2" "usw2" "Oregon",
}

#[cfg(any(feature = "builtin", test))]
impl Catalog {
    /// The snapshot shipped for a region. Each call parses it anew.
    pub fn builtin(region: &str) -> Option<Self> {
        let (_, text) = SNAPSHOTS.iter().find(|(code, _)| *code == region)?;
        Some(Self::parse(text).expect("a test parses every shipped snapshot"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::CapacityType::{self, OnDemand, Spot};
    use crate::catalog::PriceSource::{self, Estimated, Listed, Unpublished};

    #[test]
    fn the_list_matches_the_files() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../catalog-snapshots");
        let mut files: Vec<String> = std::fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .filter_map(|name| name.strip_suffix(".txt").map(String::from))
            .collect();
        files.sort();
        assert_eq!(files, REGIONS.iter().map(|it| it.code).collect::<Vec<_>>());

        for (region, (_, text)) in REGIONS.iter().zip(SNAPSHOTS) {
            let catalog = Catalog::builtin(region.code).unwrap();
            assert_eq!(catalog.region, region.code);
            assert!(catalog.to_string() == *text, "{} is not canonical", region.code);
            for zone in &catalog.zones {
                assert_eq!(Region::of_zone(&zone.name), Some(region));
                assert_eq!(Region::of_zone(&zone.id), Some(region));
            }
        }
    }

    #[test]
    fn other_names_are_no_region() {
        assert_eq!(Catalog::builtin("us-east-9"), None);
        for zone in ["", "us-east-1", "us-east-10a", "use10-az1", "zone-a"] {
            assert_eq!(Region::of_zone(zone), None, "{zone}");
        }
    }

    fn sold(zone: &str, name: &str, capacity_type: CapacityType) -> Option<PriceSource> {
        let catalog = Catalog::builtin(Region::of_zone(zone).unwrap().code).unwrap();
        let zone = catalog.zones.iter().position(|it| it.name == zone).unwrap();
        let mut offerings = catalog.instance_type(name)?.offerings.iter();
        offerings
            .find(|it| usize::from(it.zone) == zone && it.capacity_type == capacity_type)
            .map(|it| it.price_source)
    }

    #[test]
    fn offerings_differ_by_zone() {
        assert_eq!(sold("us-east-1a", "m5.large", OnDemand), Some(Listed));
        assert_eq!(sold("us-east-1a", "m5.large", Spot), Some(Estimated));
        assert_eq!(sold("us-west-2a", "g5.xlarge", Spot), Some(Estimated));
        assert_eq!(sold("us-west-2d", "g5.xlarge", Spot), None);
        assert_eq!(sold("cn-north-1a", "g5.xlarge", OnDemand), Some(Estimated));
        assert_eq!(sold("us-gov-west-1a", "m6i.large", OnDemand), Some(Listed));
        assert_eq!(sold("eu-north-1-cph-1a", "t3.medium", OnDemand), Some(Estimated));
        assert_eq!(sold("eu-north-1-cph-1a", "t3.medium", Spot), Some(Unpublished));
        assert_eq!(sold("eu-north-1-cph-1a", "t3.large", OnDemand), None);
    }
}
