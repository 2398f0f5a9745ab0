//! A sheet's animations.

use multiplane_proto::{self as proto, Error, ErrorCode, Play, limits};

use super::sheet::Names;
use super::{between, known};
use crate::state::{Clip, check_frame};

pub(super) fn decode(clips: Vec<proto::Clip>, sheet_frames: usize) -> Result<Vec<Clip>, Error> {
    let steps = clips.iter().map(|clip| clip.frames.len() as u64).sum();
    Error::check_limit("clips", "frames in a sheet's clips", steps, limits::SHEET_FRAMES)?;
    let mut names = Names::default();
    let each = clips.iter().enumerate().map(|(at, clip)| {
        let decoded = names.add(&clip.name, "clip").and_then(|()| decode_one(clip, sheet_frames));
        decoded.map_err(|error| error.within("clips").at_row(at))
    });
    each.collect()
}

fn decode_one(clip: &proto::Clip, sheet_frames: usize) -> Result<Clip, Error> {
    let (count, durations) = (clip.frames.len(), &clip.durations);
    if count == 0 {
        return Err(Error::missing("frames"));
    }
    if ![1, count].contains(&durations.len()) {
        let rule =
            format!("has {} values, and needs one, or one for each of {count} frames", durations.len());
        return Err(Error::new(ErrorCode::WrongLength, "durations", rule));
    }
    clip.frames.iter().try_for_each(|&frame| check_frame("frames", frame, sheet_frames))?;
    clip.tile.map_or(Ok(()), |tile| check_frame("tile", tile, sheet_frames))?;
    durations
        .iter()
        .try_for_each(|&duration| between("durations", duration, 0.0, limits::LONGEST_DURATION).map(drop))?;

    let play = known("play", clip.play)?;
    let back = (1..count - 1).rev().filter(|_| play == Some(Play::PingPong));
    let mut length = 0.0;
    let steps = (0..count).chain(back).map(|step| {
        length += durations[step % durations.len()];
        (length, clip.frames[step])
    });
    let steps = steps.collect();
    if length == 0.0 {
        return Err(Error::new(ErrorCode::OutOfRange, "durations", "are all 0"));
    }
    let (name, once) = (clip.name.clone(), play == Some(Play::Once));
    Ok(Clip { name, steps, length, once, in_ticks: clip.in_ticks, tile: clip.tile })
}
