//! Checking how a batch throws particles.

use multiplane_proto::{Emitter, Error, ErrorCode, Vec2, limits};

use super::fields::{between, not_negative, pair};

/// Of a particle, in ticks.
pub(crate) const DEFAULT_LIFE: f64 = 60.0;

pub(crate) fn check(emitter: &Emitter) -> Result<(), Error> {
    let signed = |field: &str, value| between(field, value, -1e12, 1e12);
    between("rate", emitter.rate, 0.0, 1e12)?;
    between("drag", emitter.drag, 0.0, 1.0)?;
    emitter.spread.map(|spread| not_negative("spread", spread)).transpose()?;
    emitter.growth.map(|growth| not_negative("growth", growth)).transpose()?;
    emitter.area.map(|area| pair("area", area, not_negative)).transpose()?;
    emitter.gravity.map(|gravity| pair("gravity", gravity, signed)).transpose()?;
    range("life", emitter.life, not_negative)?;
    range("size", emitter.size, not_negative)?;
    range("speed", emitter.speed, signed)?;
    range("spin", emitter.spin, signed)?;

    let longest = emitter.life.map_or(DEFAULT_LIFE, |life| life.y);
    let alive = (emitter.rate * longest).ceil() + f64::from(emitter.burst);
    let field = if u64::from(emitter.burst) > limits::EMITTER_PARTICLES { "burst" } else { "rate" };
    Error::check_limit(field, "particles of an emitter at once", alive as u64, limits::EMITTER_PARTICLES)
}

fn range(
    field: &str,
    range: Option<Vec2>,
    check: impl Fn(&str, f64) -> Result<f64, Error>,
) -> Result<(), Error> {
    match range.map(|range| pair(field, range, check)).transpose()? {
        Some(ends) if ends.x > ends.y => {
            let rule = format!("its least, {:?}, is over its most, {:?}", ends.x, ends.y);
            Err(Error::new(ErrorCode::OutOfRange, field, rule))
        }
        _ => Ok(()),
    }
}
