//! Building and printing the `Error` message. Checks name the innermost field, and each caller on
//! the way out puts its own name in front.

use std::fmt;

use crate::{Error, ErrorCode};

impl Error {
    pub fn new(code: ErrorCode, field: &str, rule: impl Into<String>) -> Error {
        Error {
            code: code.into(),
            field: field.to_owned(),
            row: None,
            rule: rule.into(),
            missing: Vec::new(),
        }
    }

    pub fn missing(field: &str) -> Error {
        Error::new(ErrorCode::Missing, field, "must be set")
    }

    pub fn unknown(field: &str, kind: &str, id: u32) -> Error {
        Error::new(ErrorCode::UnknownId, field, format!("there is no {kind} with id {id}"))
    }

    /// Fails if there are more of `what` than `limit`.
    pub fn check_limit(field: &str, what: &str, count: u64, limit: u64) -> Result<(), Error> {
        if count <= limit {
            return Ok(());
        }
        Err(Error::new(ErrorCode::Limit, field, format!("{count} {what} is over the limit of {limit}")))
    }

    #[must_use]
    pub fn at_row(self, row: usize) -> Error {
        Error { row: Some(row as u64), ..self }
    }

    /// As `at_row`, unless the column at fault has one value for all rows.
    #[must_use]
    pub fn at_row_unless(self, all: bool, row: usize) -> Error {
        if all { self } else { self.at_row(row) }
    }

    #[must_use]
    pub fn within(self, parent: impl fmt::Display) -> Error {
        let dot = if self.field.is_empty() { "" } else { "." };
        Error { field: format!("{parent}{dot}{}", self.field), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.row {
            Some(row) => write!(f, "{}, row {row}: {}", self.field, self.rule),
            None => write!(f, "{}: {}", self.field, self.rule),
        }
    }
}

impl std::error::Error for Error {}
