//! From the SDK's errors to the package's exceptions.

use multiplane_client::{self as sdk, proto};
use pyo3::{PyErr, import_exception};

import_exception!(multiplane._errors, BadType);
import_exception!(multiplane._errors, BadValue);
import_exception!(multiplane._errors, ConnectFailed);
import_exception!(multiplane._errors, Error);
import_exception!(multiplane._errors, FileError);
import_exception!(multiplane._errors, Forked);
import_exception!(multiplane._errors, LaunchFailed);
import_exception!(multiplane._errors, NotDrawn);
import_exception!(multiplane._errors, Rejected);
import_exception!(multiplane._errors, SessionEnded);

pub fn exception(error: sdk::Error) -> PyErr {
    let message = error.to_string();
    match error {
        sdk::Error::Rejected(fault) => Rejected::new_err(details(message, fault)),
        sdk::Error::NotDrawn(fault) => NotDrawn::new_err(details(message, fault)),
        sdk::Error::Launch(_) => LaunchFailed::new_err(message),
        sdk::Error::Connect(..) => ConnectFailed::new_err(message),
        sdk::Error::Ended(_) => SessionEnded::new_err(message),
        sdk::Error::File(..) => FileError::new_err(message),
        sdk::Error::Forked => Forked::new_err(message),
        sdk::Error::WrongHandle(_) => BadValue::new_err(message),
        _ => Error::new_err(message),
    }
}

fn details(
    message: String,
    fault: proto::Error,
) -> (String, String, String, Option<u64>, String, Vec<String>) {
    let code = fault.code().as_str_name().trim_start_matches("ERROR_CODE_").to_lowercase();
    (message, code, fault.field, fault.row, fault.rule, fault.missing)
}
