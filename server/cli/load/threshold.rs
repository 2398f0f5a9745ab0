//! A test on one number of the results.

use std::fmt;
use std::str::FromStr;

use anyhow::Context;
use serde_json::Value;

type Compare = fn(&f64, &f64) -> bool;

/// Longer signs come first, so that `<=` is not read as `<`.
const SIGNS: [(&str, Compare); 6] =
    [("<=", f64::le), (">=", f64::ge), ("==", f64::eq), ("<", f64::lt), (">", f64::gt), ("=", f64::eq)];

#[derive(Clone)]
pub struct Threshold {
    /// Keys of the JSON summary, joined by dots.
    path: String,
    sign: (&'static str, Compare),
    bound: f64,
}

impl Threshold {
    /// Whether it holds, and the number that it looked at.
    pub fn measure(&self, summary: &Value) -> anyhow::Result<(bool, f64)> {
        let value = self.path.split('.').fold(summary, |value, key| &value[key]).as_f64();
        let value = value.with_context(|| {
            format!("the results have no number {:?}; try fps, skipped or round_trip_ms.p99", self.path)
        })?;
        Ok((self.sign.1(&value, &self.bound), value))
    }
}

impl FromStr for Threshold {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Threshold, Self::Err> {
        let parse = |sign: (&'static str, Compare)| {
            let (path, bound) = text.split_once(sign.0)?;
            Some(Threshold { path: path.trim().to_lowercase(), sign, bound: bound.trim().parse().ok()? })
        };
        SIGNS
            .into_iter()
            .find_map(parse)
            .ok_or("write a name, a comparison and a number, as in 'round_trip_ms.p99<20'")
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.path, self.sign.0, self.bound)
    }
}
