//! Karpenter's release numbers.

use core::fmt;
use core::str::FromStr;

/// A Karpenter release, as in `v1.14.1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
}

impl Version {
    /// The release whose behaviour dryfit predicts.
    pub const MODELLED: Self = Self::new(1, 14, 1);

    pub const fn new(major: u32, minor: u32, patch: u32) -> Self {
        Self { major, minor, patch }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a Karpenter version such as v1.14.1")]
pub struct VersionError;

impl FromStr for Version {
    type Err = VersionError;

    /// Takes `v0.36.1`, `1.2` and `1.2.0-rc.1`.
    fn from_str(text: &str) -> Result<Self, VersionError> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let release = text.split(['-', '+']).next().unwrap_or_default();
        let mut parts = release.split('.').map(|part| part.parse().map_err(|_| VersionError));
        let major = parts.next().ok_or(VersionError)??;
        let minor = parts.next().ok_or(VersionError)??;
        let patch = parts.next().unwrap_or(Ok(0))?;
        if parts.next().is_some() { Err(VersionError) } else { Ok(Self::new(major, minor, patch)) }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}.{}.{}", self.major, self.minor, self.patch)
    }
}
