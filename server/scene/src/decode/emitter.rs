//! Checks on an emitter.

use multiplane_proto::{Emitter, Error};

pub(crate) fn check(_emitter: &Emitter) -> Result<(), Error> {
    Ok(())
}
