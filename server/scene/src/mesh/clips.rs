//! A model's clips, and the value of a track at any time.

use glam::Vec4;
use multiplane_proto::{self as proto, Channel, Error, ErrorCode, Interpolation, ModelClip, limits};

use super::fields::{MODERATE, Room, count, each, place, values};
use super::morphs::{Span, four};
use super::rig::Anchor;
use crate::decode::{known, not_zero};

/// Its place in a stance.
pub const ORIENTATION: usize = 1;
/// The channel after those of a stance.
const WEIGHTS: usize = 3;
/// The cosine above which two quaternions are so near that a straight line between them is off by less than rounding.
const NEAR: f32 = 0.9999;

pub(crate) struct MeshClip {
    /// In the order of their bones, with at most one for each channel.
    pub(super) tracks: Vec<Track>,
    /// In order, with one for each four weights of a morph that it moves.
    pub(super) weights: Vec<Track>,
    pub(super) duration: f32,
    pub(super) once: bool,
}

pub struct Track {
    /// Or a place among a posture's weights.
    pub bone: u32,
    /// A place in a stance, unless it moves weights.
    pub channel: usize,
    interpolation: Interpolation,
    pub times: Vec<f32>,
    /// Three for each time if it is cubic. If not, orientations are one unit long, and each is on the side of the last.
    values: Vec<Vec4>,
}

impl MeshClip {
    /// Counts its memory, and marks the joints that it moves.
    pub(super) fn measure(
        clip: &ModelClip,
        moved: &mut [bool],
        morphs: &[Span],
        room: &mut Room,
    ) -> Result<(), Error> {
        Error::check_limit("name", "bytes in a name", clip.name.len() as u64, limits::NAME_BYTES)?;
        each("tracks", &clip.tracks, |track| {
            if track.channel() == Channel::Weights {
                let weights = morphs[place("morph", track.morph, morphs.len(), "morphs")?].len();
                let each = size_of::<Track>() + track.times.len() + 4 * track.values.len() / weights;
                return room.take(weights.div_ceil(4) * each);
            }
            moved[place("joint", track.joint, moved.len(), "joints")?] = true;
            room.take(size_of::<Track>() + track.times.len() + track.values.len() / 3 * 4)
        })?;
        room.take(size_of::<MeshClip>() + clip.name.len())
    }

    /// Once it has been measured.
    pub(super) fn new(clip: &ModelClip, joints: &[Anchor], morphs: &[Span]) -> Result<MeshClip, Error> {
        let bone = |track: &proto::Track| joints[track.joint as usize].bone.unwrap_or_default();
        let mut tracks = Vec::new();
        each("tracks", &clip.tracks, |track| match track.channel() {
            Channel::Weights => {
                Track::of_weights(track, &morphs[track.morph as usize]).map(|all| tracks.extend(all))
            }
            _ => Track::new(track, bone(track)).map(|track| tracks.push(track)),
        })?;
        let duration = tracks.iter().filter_map(|track| track.times.last().copied()).fold(0.0, f32::max);
        tracks.reverse();
        tracks.sort_by_key(|track| (track.bone, track.channel));
        tracks.dedup_by_key(|track| (track.bone, track.channel));
        let (weights, tracks) = tracks.into_iter().partition(|track| track.channel == WEIGHTS);
        Ok(MeshClip { tracks, weights, duration, once: false })
    }

    /// From 0 to its duration.
    pub fn time(&self, seconds: f64) -> f32 {
        let (seconds, duration) = (seconds.max(0.0), f64::from(self.duration));
        // With no duration the remainder is NaN, which `min` passes over.
        (if self.once { seconds } else { seconds % duration }).min(duration) as f32
    }
}

impl Track {
    /// Its interpolation, its times, and how many values it has for each.
    fn keys(track: &proto::Track) -> Result<(Interpolation, Vec<f32>, usize), Error> {
        let interpolation = known("interpolation", track.interpolation)?.unwrap_or(Interpolation::Linear);
        let times: Vec<f32> = values("times", MODERATE, &track.times, count("times", &track.times, 4)?)?;
        if times.is_empty() {
            return Err(Error::missing("times"));
        }
        if let Some(row) = times.array_windows().position(|[earlier, later]| later < earlier) {
            let rule = format!("{} is before the time above it, {}", times[row + 1], times[row]);
            return Err(Error::new(ErrorCode::OutOfRange, "times", rule).at_row(row + 1));
        }
        Ok((interpolation, times, if interpolation == Interpolation::Cubic { 3 } else { 1 }))
    }

    /// One for each four of a morph's weights.
    fn of_weights(track: &proto::Track, morph: &Span) -> Result<Vec<Track>, Error> {
        let (interpolation, times, each) = Track::keys(track)?;
        let all: Vec<f32> = values("values", MODERATE, &track.values, each * times.len() * morph.len())?;
        let track = |first: usize| Track {
            bone: (first / 4) as u32,
            channel: WEIGHTS,
            interpolation,
            times: times.clone(),
            values: all.chunks(morph.len()).map(|key| four(&key[first - morph.start..])).collect(),
        };
        Ok(morph.clone().step_by(4).map(track).collect())
    }

    fn new(track: &proto::Track, bone: u32) -> Result<Track, Error> {
        let channel: Channel = known("channel", track.channel)?.ok_or_else(|| Error::missing("channel"))?;
        let (interpolation, times, each) = Track::keys(track)?;
        let mut values: Vec<Vec4> = if channel == Channel::Orientation {
            values("values", MODERATE, &track.values, each * times.len())?
        } else {
            let values = values::<glam::Vec3>("values", MODERATE, &track.values, each * times.len())?;
            values.iter().map(|value| value.extend(0.0)).collect()
        };
        let mut last = Vec4::ZERO;
        for row in (each / 2..values.len()).step_by(each).take_while(|_| channel == Channel::Orientation) {
            not_zero("values", values[row].as_dvec4()).map_err(|error| error.at_row(row))?;
            if each == 1 {
                let unit = values[row].as_dvec4().normalize().as_vec4();
                last = if unit.dot(last) < 0.0 { -unit } else { unit };
                values[row] = last;
            }
        }
        Ok(Track { bone, channel: channel as usize - 1, interpolation, times, values })
    }

    /// An orientation is one unit long.
    #[inline]
    pub fn at(&self, time: f32) -> Vec4 {
        let value = self.raw(time);
        if self.channel == ORIENTATION { value.normalize_or(Vec4::W) } else { value }
    }

    /// Points that the track stays between from one time to another: it is always a sum of them with no negative share.
    /// The shares add up to 1, unless it is an orientation.
    pub fn hull(&self, times: [f32; 2], mut point: impl FnMut(Vec4)) {
        let [first, last] = times.map(|time| self.passed(time));
        times.into_iter().for_each(|time| point(self.raw(time)));
        (first..last).for_each(|key| point(self.key(key)));
        let spans = first.saturating_sub(1)..last.min(self.times.len() - 1);
        for key in spans.filter(|&key| {
            self.interpolation == Interpolation::Cubic && self.times[key] < self.times[key + 1]
        }) {
            let [from, to] = times.map(|time| self.share(key, time).clamp(0.0, 1.0));
            point(self.blossom(key, [from, from, to]));
            point(self.blossom(key, [from, to, to]));
        }
    }

    /// How many keys are at or before a time.
    fn passed(&self, time: f32) -> usize {
        self.times.partition_point(|&key| key <= time)
    }

    fn key(&self, key: usize) -> Vec4 {
        self.values[if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key }]
    }

    fn share(&self, key: usize, time: f32) -> f32 {
        (time - self.times[key]) / (self.times[key + 1] - self.times[key])
    }

    #[inline]
    fn raw(&self, time: f32) -> Vec4 {
        let passed = self.passed(time);
        let key = passed.saturating_sub(1);
        if passed == 0 || passed == self.times.len() || self.interpolation == Interpolation::Step {
            return self.key(key);
        }
        let share = self.share(key, time);
        if self.interpolation == Interpolation::Cubic {
            return self.blossom(key, [share; 3]);
        }
        let (from, to) = (self.values[key], self.values[key + 1]);
        if self.channel != ORIENTATION || from.dot(to) > NEAR {
            return between(from, to, share);
        }
        let angle = libm::acosf(from.dot(to));
        from * (libm::sinf(angle * (1.0 - share)) / angle) + to * (libm::sinf(angle * share) / angle)
    }

    /// The curve after a key is a Bézier. With equal shares this is a point on it, and with two of one and one of another
    /// it is a control point of the piece between those.
    fn blossom(&self, key: usize, [first, second, third]: [f32; 3]) -> Vec4 {
        let reach = (self.times[key + 1] - self.times[key]) / 3.0;
        let [from, leaving, arriving, to] = std::array::from_fn(|at| self.values[3 * key + 1 + at]);
        let [b, c] = [from + leaving * reach, to - arriving * reach];
        let [a, b, c] = [between(from, b, first), between(b, c, first), between(c, to, first)];
        between(between(a, b, second), between(b, c, second), third)
    }
}

/// Exact where the two are the same, so what a track holds still does not tremble.
#[inline]
fn between(from: Vec4, to: Vec4, share: f32) -> Vec4 {
    from + (to - from) * share
}
