//! From keyword arguments to the ways in which the daemon moves a camera.

use multiplane_client::{Fit, Follow, Region, Shake};
use pyo3::prelude::*;

use crate::argument::{Argument, flag, number, pair, point, whole};
use crate::batch::Batch;
use crate::keywords::Keywords;

pub fn follow(batch: Option<&Batch>, settings: &Keywords) -> PyResult<Follow> {
    let id = settings.need("id", whole)?;
    let applied = settings
        .onto(batch.map_or_else(Follow::center, |batch| Follow::sprite(&batch.batch, id)))
        .set("smoothing", number, Follow::smoothing)?
        .set_xy("dead_zone", pair, Follow::dead_zone)?
        .set_xy("offset", point, Follow::offset)?;
    Ok(applied.options)
}

pub fn region(rect: &Bound<PyAny>, plane: bool) -> PyResult<Region> {
    Ok(Region { rect: Argument::new("region", "a map, or (x, y, width, height)").exactly(rect)?, plane })
}

pub fn fit(region: Region, settings: &Keywords) -> PyResult<Fit> {
    Ok(settings
        .onto(Fit::new(region))
        .set("margin", number, Fit::margin)?
        .set("stretch", flag, Fit::stretch)?
        .options)
}

pub fn shake(settings: &Keywords) -> PyResult<Shake> {
    let applied = settings
        .onto(Shake::new(settings.need("amplitude", number)?))
        .set("angle", number, Shake::angle)?
        .set("duration", number, Shake::duration)?
        .set("period", number, Shake::period)?
        .set("seed", seed, Shake::seed)?;
    Ok(applied.options)
}

fn seed(name: &'static str, seed: &Bound<PyAny>) -> PyResult<u64> {
    let argument = Argument::new(name, "an integer from 0 to 2**64 - 1");
    seed.extract().or_else(|_| Err(argument.wrong_value(seed.repr()?)))
}
