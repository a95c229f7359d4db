//! A client version, such as 2.1.358.

use std::fmt;
use std::str::FromStr;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Version(pub(crate) u32, pub(crate) u32, pub(crate) u32);

impl FromStr for Version {
    type Err = String;

    /// Ignores a suffix such as `-beta.1`.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut numbers = text.split(['.', '-', '+']).map(|part| part.parse().ok());
        let mut next = || numbers.next().flatten().ok_or_else(|| format!("`{text}` is not a version"));
        Ok(Self(next()?, next()?, next()?))
    }
}

/// The cache, which is the one binary format, holds a version for each call, and so has the numbers.
impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            (self.0, self.1, self.2).serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
        } else {
            Deserialize::deserialize(deserializer).map(|(major, minor, patch)| Self(major, minor, patch))
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}.{}", self.0, self.1, self.2)
    }
}
