//! A number of tokens, which cannot be mixed up with a number of bytes, calls or seconds.

use std::borrow::Cow;
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Sub};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Tokens(pub(crate) u64);

impl Tokens {
    pub(crate) const ZERO: Self = Self(0);

    pub(crate) fn is_zero(self) -> bool {
        self == Self::ZERO
    }

    pub(crate) fn is_positive(self) -> bool {
        self > Self::ZERO
    }

    /// A difference of sizes can be negative.
    pub(crate) fn signed(self) -> i64 {
        self.0 as i64
    }

    /// A negative number gives none.
    pub(crate) fn from_signed(tokens: i64) -> Self {
        Self(tokens.max(0) as u64)
    }

    pub(crate) fn changed_by(self, change: i64) -> Self {
        Self(self.0.saturating_add_signed(change))
    }

    /// It goes through a signed number, as `from_float` does, since x64 converts only those in one step.
    pub(crate) fn float(self) -> f64 {
        self.0.min(i64::MAX as u64) as i64 as f64
    }

    /// Rounded down.
    pub(crate) fn from_float(tokens: f64) -> Self {
        Self::from_signed(tokens as i64)
    }

    pub(crate) fn abs_diff(self, other: Self) -> Self {
        Self(self.0.abs_diff(other.0))
    }
}

impl Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// What is left, which is never less than none.
impl Sub for Tokens {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Mul<u64> for Tokens {
    type Output = Self;

    fn mul(self, times: u64) -> Self {
        Self(self.0.saturating_mul(times))
    }
}

impl Div<u64> for Tokens {
    type Output = Self;

    fn div(self, parts: u64) -> Self {
        Self(self.0 / parts)
    }
}

impl Sum for Tokens {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::ZERO, Add::add)
    }
}

impl From<Tokens> for u64 {
    fn from(tokens: Tokens) -> Self {
        tokens.0
    }
}

impl fmt::Display for Tokens {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl JsonSchema for Tokens {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        u64::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        u64::json_schema(generator)
    }
}

/// The startup load and the part of it that the user can edit, as in `budget`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct StartupSums {
    pub(crate) total: Tokens,
    pub(crate) editable: Tokens,
}
