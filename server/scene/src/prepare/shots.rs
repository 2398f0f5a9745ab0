//! 3D as a part of a picture: each layer of meshes is a shot, which comes into its target as one copy.

use glam::{DAffine2, DVec2};
use multiplane_proto::{Error, limits};

use super::members::Look;
use super::pieces::LEAST_ROWS;
use super::plan::{Context, Part, Piece, Plan, PlannedRun};
use super::sink::Sink;
use super::target::Target;
use crate::draw::{Area, DrawList, Paint, Quad, ROW_ALIGNMENT, Shot};
use crate::space::{Frustum, Gaze, Take};
use crate::state::Eye;

/// In the id of a quad that copies a shot with ids. The other bits are the shot's place in the list.
pub(super) const SHOT: u32 = 1 << 31;

/// A shot that a run will copy.
#[derive(Clone, Copy)]
pub(super) struct Print {
    area: Area,
    id: u32,
}

impl Context<'_> {
    /// What a target sees 3D with, on its screen, unless that is nothing.
    pub fn gaze(self, target: &Target) -> Option<Gaze> {
        let (Context { scene, places, .. }, size) = (self, target.lens.screen_size());
        match target.viewer.layer.and_then(|layer| scene.layer_cameras.get(layer)?.eye.as_ref()) {
            Some(eye) => scene.gaze_of(places, &Eye::default().with(eye), target.world, size),
            None => {
                scene.gaze(places, scene.views.get(target.viewer.view)?, target.viewer.camera as usize, size)
            }
        }
    }
}

impl Plan {
    /// Adds a layer's meshes to an empty run, if any are in view.
    pub(super) fn add_shot(&mut self, context: Context, run: &PlannedRun, layer: i32) -> Result<(), Error> {
        self.charge(LEAST_ROWS)?;
        let target @ &Target { lens, window, ids, viewer, .. } = &self.targets[run.target];
        let Some((gaze, view)) = context.gaze(target).zip(context.scene.views.get(viewer.view)) else {
            return Ok(());
        };
        let frustum = Frustum::new(gaze, lens.screen_to_pixels(), lens.camera.size);
        let size = window.size().as_uvec2();
        let area = Area {
            texel: self.shots.texels as u32,
            stride: size.x.next_multiple_of(ROW_ALIGNMENT),
            size: size.into(),
        };
        let shot = Shot {
            size: lens.size().as_uvec2().into(),
            corner: window.low.as_uvec2().into(),
            area,
            colors: !(viewer.picks && ids),
            ids,
            // With an even number of drawn pixels to each of the view's, the one whose id is kept is past the middle.
            id_shift: view.supersample.map(|times| if times % 2.0 == 0.0 { 0.5 } else { 0.0 }).as_vec2(),
            samples: view.samples,
            ..Shot::default()
        };
        let Some(shot) = self.shoot(context, &Take { world: run.world, layers: &[layer], frustum }, shot)?
        else {
            return Ok(());
        };
        let id = if ids { SHOT | self.shots.all.len() as u32 } else { 0 };
        self.shots.texels += area.stride as usize * size.y as usize;
        self.shots.all.push(shot);
        self.shot_targets.push((run.target, layer));
        self.add_piece(
            run,
            1,
            Piece::loose(Part::Shot(Print { area, id }), Look::of_surface(Default::default())),
        );
        Error::check_limit(
            "render",
            "surfaces in a frame",
            self.shots.all.len() as u64,
            limits::FRAME_SURFACES,
        )?;
        Error::check_limit(
            "render",
            "pixels in a frame's surfaces",
            self.shots.texels as u64,
            limits::FRAME_SURFACE_PIXELS,
        )
    }

    /// Gives each depth image a shot: that of its picture, if one shows all of its meshes at its size.
    pub(super) fn add_depths(
        &mut self,
        context @ Context { scene, .. }: Context,
        list: &DrawList,
    ) -> Result<(), Error> {
        let mut shown = (None, Vec::new());
        for (at, offset) in
            list.pictures.iter().enumerate().filter_map(|(at, picture)| Some((at, picture.depth?)))
        {
            let target @ &Target { world, viewer, .. } = &self.targets[at];
            let Some(view) = scene.views.get(viewer.view) else { continue };
            if shown.0 != Some(viewer.view) {
                shown = (Some(viewer.view), context.cast.shown_by(scene, view));
            }
            let own = match shown.1[..] {
                [layer] if view.drawn_size() == view.size => self
                    .shot_targets
                    .binary_search_by_key(&at, |it| it.0)
                    .ok()
                    .filter(|&shot| self.shot_targets[shot].1 == layer),
                _ => None,
            };
            if let Some(own) = own {
                self.shots.all[own].depth = Some(offset);
                continue;
            }
            let area = Area { size: view.size, ..Area::default() };
            let blank = Shot { size: view.size, area, depth: Some(offset), samples: 1, ..Shot::default() };
            let size = DVec2::from(view.size.map(f64::from));
            let take = context.gaze(target).map(|gaze| Take {
                world,
                layers: &shown.1,
                frustum: Frustum::new(gaze, DAffine2::IDENTITY, size),
            });
            let shot = take.map(|take| self.shoot(context, &take, blank.clone())).transpose()?;
            self.shots.all.push(shot.flatten().unwrap_or(blank));
        }
        Ok(())
    }

    fn shoot(&mut self, context: Context, take: &Take, shot: Shot) -> Result<Option<Shot>, Error> {
        let started = std::time::Instant::now();
        let shot = self.shooter.shoot(context.space(), take, shot, &mut self.shots);
        self.shooting += started.elapsed();
        shot
    }
}

impl Print {
    /// It covers the sink's window.
    pub fn place(self, look: Look, sink: &mut Sink) {
        let quad = Quad {
            bounds: sink.window().bounds(),
            texel: self.area.texel,
            id: self.id,
            stride: self.area.stride as i16,
            paint: Paint::Copy as u8,
            ..look.blank([u16::MAX; 4])
        };
        sink.add(1, |run| run.add_copy(quad));
    }
}
