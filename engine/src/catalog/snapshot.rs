//! The text form of a [`Catalog`]: a few tab-separated tables with named columns.
//! `docs/catalog.md` defines it.

mod read;
mod table;
#[cfg(test)]
mod tests;
mod write;

use alloc::string::String;

#[cfg(doc)]
use super::Catalog;

/// Raised only by a change that an older reader would misread. New columns and tables are not.
pub const FORMAT_VERSION: u32 = 1;
/// The most zones that a snapshot may hold.
pub const MAX_ZONES: usize = 64;
/// The most instance types that a snapshot may hold.
pub const MAX_TYPES: usize = 20_000;

const MAGIC: &str = "dryfit-catalog";
/// The last line, which tells a whole file from a truncated one.
const END: &str = "[end]";
/// A cell with no value.
const EMPTY: &str = "-";
const ESTIMATED: char = '~';
const UNPUBLISHED: char = '?';

const REGION_COLUMNS: [&str; 2] = ["code", "currency"];
const CREDIT_COLUMNS: [&str; 4] = ["subject", "source", "licence", "date"];
const ZONE_COLUMNS: [&str; 3] = ["id", "name", "local"];
const TYPE_COLUMNS: [&str; 22] = [
    "name",
    "arch",
    "vcpus",
    "memory-mib",
    "cpu-manufacturer",
    "clock-mhz",
    "hypervisor",
    "encryption-in-transit",
    "instance-store-gb",
    "nvme",
    "ebs-mbps",
    "network-mbps",
    "enis",
    "ipv4-per-eni",
    "network-cards",
    "pod-enis",
    "efas",
    "gpus",
    "accelerators",
    "placement-strategies",
    "nested-virtualization",
    "capacity-types",
];
/// The prices are in the order of `CapacityType::ALL`.
const OFFERING_COLUMNS: [&str; 5] = ["type", "zones", "reserved", "spot", "on-demand"];

/// A zone id without its region's prefix, which is how offerings name a zone: `az1`, `lax1-az2`.
fn short_zone_id(id: &str) -> &str {
    id.split_once('-').map_or(id, |(_, rest)| rest)
}

/// Why a snapshot was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct SnapshotError {
    /// Counted from 1.
    pub line: usize,
    pub cause: SnapshotFault,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SnapshotFault {
    #[error("not a catalog snapshot: the first line should be `{MAGIC} {FORMAT_VERSION}`")]
    NotASnapshot,
    #[error("the snapshot is in format {0} and this dryfit reads format {FORMAT_VERSION}: upgrade dryfit")]
    NewerFormat(u32),
    #[error("the snapshot is cut short: its last line should be `{END}`")]
    Truncated,
    #[error("this line is outside any table")]
    OutsideTable,
    #[error("the table [{0}] is missing or has no rows")]
    MissingTable(&'static str),
    #[error("the column `{0}` is missing; columns are separated by tabs")]
    MissingColumn(&'static str),
    #[error("the row has {found} tab-separated cells and its header has {expected}")]
    CellCount { expected: usize, found: usize },
    #[error("`{column}` should be {expected}, not `{found}`")]
    BadValue { column: &'static str, expected: &'static str, found: String },
    #[error("the {kind} `{name}` is given twice")]
    Duplicate { kind: &'static str, name: String },
    #[error("the {kind} `{name}` is not in the snapshot")]
    Unknown { kind: &'static str, name: String },
    #[error("the table [{table}] has too many rows: the limit is {limit}")]
    TooManyRows { table: &'static str, limit: usize },
}

impl SnapshotFault {
    fn at(self, line: usize) -> SnapshotError {
        SnapshotError { line, cause: self }
    }
}
