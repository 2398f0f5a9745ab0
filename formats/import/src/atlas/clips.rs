//! Aseprite's tags and TexturePacker's animations, as clips.

use std::collections::HashMap;
use std::ops::Range;

use multiplane_proto::limits::LONGEST_DURATION;
use multiplane_proto::{Clip, Error, File, Play, SheetFrame, limits};

use super::Names;
use super::json::{Direction, Frame, Pack, Tag};
use crate::document::bad;

/// TexturePacker has no durations. This is Aseprite's default, in milliseconds.
const DURATION: f64 = 100.0;
/// Of all clips together. A tag of a few bytes can repeat every frame billions of times.
const STEPS: usize = 1 << 20;

/// A frame's duration if it has one, or the rule that it breaks.
pub fn duration(frame: &Frame) -> Result<Option<f64>, String> {
    match frame.duration.map(|duration| duration.0) {
        Some(duration) if !(0.0..=LONGEST_DURATION).contains(&duration) => {
            Err(format!("its duration of {duration:?} is not from 0 to {LONGEST_DURATION:e}"))
        }
        duration => Ok(duration),
    }
}

/// The clips of all packs. `spans` says which of the sheet's frames each pack gave.
pub fn read(
    packs: &[(&File, Pack)],
    spans: &[Range<usize>],
    frames: &[SheetFrame],
    durations: &[Option<f64>],
) -> Result<Vec<Clip>, Error> {
    let numbers: HashMap<_, _> = frames.iter().zip(0..).map(|(frame, at)| (&frame.name, at)).collect();
    let mut clips = Clips { durations, clips: Vec::new(), names: Names::default(), steps: 0 };
    for ((file, pack), span) in packs.iter().zip(spans) {
        for tag in &pack.meta.tags {
            let added = tagged(tag, span).and_then(|(frames, play)| clips.add(&tag.name, frames, play));
            added.map_err(|rule| bad(&file.name, format!("tag {:?}", tag.name), rule))?;
        }
        // A pack may list an animation of which it has no frames.
        for (name, listed) in pack.animations.0.iter().filter(|(_, listed)| !listed.is_empty()) {
            let name = name.as_deref().unwrap_or_default();
            let number = |frame| numbers.get(frame).copied().ok_or(format!("there is no frame {frame:?}"));
            let frames: Result<_, _> = listed.iter().map(number).collect();
            let added = frames.and_then(|frames| clips.add(name, frames, Play::Loop));
            added.map_err(|rule| bad(&file.name, format!("animation {name:?}"), rule))?;
        }
    }
    // An Aseprite file without tags is one animation.
    if clips.clips.is_empty() && durations.iter().flatten().any(|&duration| duration > 0.0) {
        let added = clips.add("all", (0..frames.len() as u32).collect(), Play::Loop);
        added.map_err(|rule| bad(&packs[0].0.name, "frames", rule))?;
    }
    Ok(clips.clips)
}

struct Clips<'a> {
    durations: &'a [Option<f64>],
    clips: Vec<Clip>,
    names: Names,
    steps: usize,
}

impl Clips<'_> {
    fn add(&mut self, name: &str, frames: Vec<u32>, play: Play) -> Result<(), String> {
        self.steps += frames.len();
        if self.steps > STEPS || self.clips.len() as u64 == limits::SHEET_FRAMES {
            return Err(format!("is past the limit of {} clips or {STEPS} steps", limits::SHEET_FRAMES));
        }
        let durations = frames.iter().map(|&frame| self.durations[frame as usize].unwrap_or(DURATION));
        let durations: Vec<_> = durations.collect();
        if durations.iter().all(|&duration| duration == 0.0) {
            return Err("all of its frames have a duration of 0".to_owned());
        }
        let name = self.names.unique(name)?;
        self.clips.push(Clip { name, frames, durations, play: play.into(), ..Clip::default() });
        Ok(())
    }
}

/// A tag that repeats a number of times is written out, and played once. As in Aseprite, each way of
/// a ping-pong counts as one time.
fn tagged(tag: &Tag, span: &Range<usize>) -> Result<(Vec<u32>, Play), String> {
    let (from, to) = (tag.from.0, tag.to.0);
    if from > to {
        return Err(format!("runs from frame {from} back to {to}"));
    }
    // Aseprite numbers tags by the whole sprite, and does not say which of its frames it left out.
    if to as usize >= span.len() {
        return Err(format!(
            "runs from frame {from} to {to}, and there are {} frames; export all frames, empty ones too, or \
             else export without tags (no --list-tags), which gives one clip named \"all\"",
            span.len()
        ));
    }
    let mut way: Vec<_> = (from..=to).map(|frame| span.start as u32 + frame).collect();
    if matches!(tag.direction, Direction::Reverse | Direction::PingpongReverse) {
        way.reverse();
    }
    let turns = matches!(tag.direction, Direction::Pingpong | Direction::PingpongReverse);
    let times = tag.repeat.map_or(0, |repeat| repeat.0 as usize);
    if times == 0 {
        return Ok((way, if turns { Play::PingPong } else { Play::Loop }));
    }
    if times * way.len() > STEPS {
        return Err(format!("{times} times {} frames is over the limit of {STEPS} steps", way.len()));
    }
    let mut frames = way.clone();
    for _ in 1..times {
        if turns {
            way.reverse();
        }
        frames.extend(&way[usize::from(turns && way.len() > 1)..]);
    }
    Ok((frames, Play::Once))
}
