//! Making the package's own classes.

use pyo3::prelude::*;
use pyo3::types::PyDict;

pub type Fields<'py> = Bound<'py, PyDict>;

/// A `PyResult<Fields>`, from names and values.
macro_rules! fields {
    ($py:expr, $($name:ident: $value:expr),* $(,)?) => {{
        let fields = pyo3::types::PyDict::new($py);
        $(fields.set_item(stringify!($name), $value)?;)*
        PyResult::Ok(fields)
    }};
}

/// A class of `multiplane._reports`, from the names and values of its fields.
macro_rules! report {
    ($py:expr, $class:ident { $($fields:tt)* }) => {{
        let fields = $crate::report::fields!($py, $($fields)*)?;
        $py.import("multiplane._reports")?.call_method(stringify!($class), (), Some(&fields))
    }};
}

pub(crate) use {fields, report};
