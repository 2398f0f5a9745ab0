//! Making a shot: its parts, its lights and its shadow maps.

use std::ops::Range;

use glam::DVec3;
use multiplane_proto::{BatchKind, Culling, Error, SpaceStats, limits};

use super::finder::{Finder, Space};
use super::frustum::span;
use super::parts::{Parts, Purpose};
use super::postures::Postures;
use super::shadows::Sunlight;
use super::slices::slices;
use super::{Extent, Frustum, Volume, lights};
use crate::draw::{Cascade, Shot, Shots};
use crate::state::Batch;

/// It keeps its buffers from frame to frame.
#[derive(Default)]
pub(crate) struct Shooter {
    finder: Finder,
    postures: Postures,
    parts: Parts,
    /// About how many the frame will have.
    searches: usize,
}

/// What a shot shows.
pub(crate) struct Take<'a> {
    pub world: u32,
    /// Sorted.
    pub layers: &'a [i32],
    pub frustum: Frustum,
}

impl Shooter {
    /// For a frame with this many cameras.
    pub fn reset(&mut self, cameras: usize) {
        self.finder.reset();
        self.postures.reset();
        (self.searches, self.parts.tested) = (3 * cameras, 0);
    }

    pub fn stats(&self) -> SpaceStats {
        self.finder.stats
    }

    /// Fills in a shot that has its size and says what is wanted of it, unless no mesh is in view.
    pub fn shoot(
        &mut self,
        space: Space,
        take: &Take,
        shot: Shot,
        shots: &mut Shots,
    ) -> Result<Option<Shot>, Error> {
        // Lines and points reach half a pixel past their boxes.
        let (frustum, volume) = (&take.frustum, &take.frustum.volume(1.0));
        let purpose = Purpose { space, world: take.world, frustum, volume, hull: &[], casting: false };
        self.finder.stats.visible += self.gather(purpose, take.layers, shots)?;
        let depths = self.parts.extents.iter().map(|extent| frustum.depths_of(extent));
        let Some([least, most]) = span(depths) else {
            return Ok(None);
        };
        let depths = [least, most].map(|it| it.clamp(frustum.gaze.near, frustum.gaze.far).min(1e30));
        let (ambient, exposure) = lights::ambient(space, take.world);
        let mut shot = Shot {
            projection: frustum.projection(depths),
            orthographic: frustum.gaze.orthographic,
            depths: depths.map(|depth| depth as f32),
            up: (frustum.turn * DVec3::Y).as_vec3(),
            may_have_lamps: space.cast.has_lamps,
            ambient,
            exposure,
            ..shot
        };
        let (lamps, suns, mut sunlight) = (shots.lamps.len(), shots.suns.len(), None);
        if shot.colors {
            let Shooter { finder, postures, parts: Parts { extents, .. }, .. } = self;
            let lighting = space.scene.lighting();
            shot.shadow_size = match lighting.shadow_size() {
                0 => (3 * shot.size[0].max(shot.size[1])).next_power_of_two().clamp(256, 2048),
                size => size,
            };
            sunlight = lights::add_suns(purpose, exposure, finder, postures, shots)?.map(|direction| {
                let sunlight =
                    Sunlight::new(frustum, direction, space.cast.anchor, extents, shot.shadow_size);
                (sunlight, slices(frustum, extents, depths, lighting))
            });
        }
        let everywhere = Volume::default();
        let purpose = self.unless_culling(purpose, &everywhere, take.layers, shots)?;
        self.finder.stats.drawn += self.parts.extents.len() as u64;
        shot.draws = self.finish(space, shots, |extent| frustum.cover(extent))?;
        if shot.colors {
            lights::add_lamps(purpose, exposure, &mut self.finder, &mut self.postures, shots)?;
        }
        (shot.lamps, shot.suns) = (lamps..shots.lamps.len(), suns..shots.suns.len());
        self.finder.stats.lights += (shot.lamps.len() + shot.suns.len()) as u64;
        if let Some((sunlight, slices)) = sunlight {
            shot.cascades = self.add_cascades(purpose, take.layers, &sunlight, &slices, shots)?;
        }
        Ok(Some(shot))
    }

    /// Each has a search of its own, since what is out of view casts shadows into it.
    fn add_cascades(
        &mut self,
        purpose @ Purpose { space, frustum, .. }: Purpose,
        layers: &[i32],
        sunlight: &Sunlight,
        slices: &[f64],
        shots: &mut Shots,
    ) -> Result<Range<usize>, Error> {
        let (first, mut end) = (shots.cascades.len(), shots.cascades.len());
        for map in slices.array_windows().filter_map(|&depths| sunlight.fit(frustum, depths)) {
            let (volume, hull) = (&sunlight.volume(frustum, &map), &sunlight.hull(frustum, &map));
            let purpose = Purpose { volume, hull, casting: true, ..purpose };
            self.gather(purpose, layers, shots)?;
            if self.parts.extents.iter().any(|caster| Some(caster) != map.floor.as_ref()) {
                end = shots.cascades.len() + 1;
            } else {
                self.parts.clear();
            }
            let (projection, window) = sunlight.projection(frustum, &map, &self.parts.extents);
            if !self.parts.extents.is_empty() {
                self.unless_culling(purpose, &Volume::default(), layers, shots)?;
            }
            self.finder.stats.casters += self.parts.extents.len() as u64;
            let draws = self.finish(space, shots, |extent| sunlight.cover(&map, extent))?;
            shots.cascades.push(Cascade {
                far: map.far(),
                projection,
                texel: map.texel as f32,
                window,
                draws,
            });
        }
        shots.cascades.truncate(end);
        Ok(first..end)
    }

    /// Searches, and leaves the parts of what it finds. Returns how many rows those are of.
    fn gather(&mut self, purpose: Purpose, layers: &[i32], shots: &mut Shots) -> Result<u64, Error> {
        let (Purpose { space, world, volume, casting, .. }, mut rows) = (purpose, 0);
        self.finder.search(space, world, volume, self.searches)?;
        self.parts.clear();
        let wanted = |batch: &Batch| {
            batch.kind == BatchKind::Meshes
                && layers.binary_search(&batch.place.layer).is_ok()
                && (batch.shadows || !casting)
        };
        self.finder.visit(space, world, wanted, |standing| {
            self.parts.add(purpose, standing, &mut self.postures, shots).map(|any| rows += u64::from(any))
        })?;
        self.finder.charge(std::mem::take(&mut self.parts.tested)).map(|()| rows)
    }

    /// With culling off, gathers everything in place of what was found, and returns the purpose of that.
    fn unless_culling<'a>(
        &mut self,
        purpose: Purpose<'a>,
        everywhere: &'a Volume,
        layers: &[i32],
        shots: &mut Shots,
    ) -> Result<Purpose<'a>, Error> {
        if purpose.space.scene.settings.culling != Culling::Off {
            return Ok(purpose);
        }
        let purpose = Purpose { volume: everywhere, hull: &[], ..purpose };
        self.gather(purpose, layers, shots).map(|_| purpose)
    }

    fn finish(
        &mut self,
        space: Space,
        shots: &mut Shots,
        cover: impl Fn(&Extent) -> f64,
    ) -> Result<Range<usize>, Error> {
        let ((draws, triangles), stats) = (self.parts.finish(space, shots, cover), &mut self.finder.stats);
        stats.draws += draws.len() as u64;
        stats.triangles += triangles;
        Error::check_limit("render", "triangles in a frame", stats.triangles, limits::FRAME_TRIANGLES)
            .map(|()| draws)
    }
}
