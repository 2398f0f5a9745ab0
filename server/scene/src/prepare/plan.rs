//! Cutting what each camera sees into runs.

use std::ops::Range;

use glam::DVec2;
use multiplane_proto::{Error, SetParallax, limits};

use super::camera::Projection;
use super::keys::Order;
use super::members::{Member, Members, Style, What};
use super::shape::PIXEL;
use super::spans::{Sight, Spans};
use super::walls::Wall;
use super::{depth, passes};
use crate::draw::{DrawList, RUN};
use crate::state::{Ground, Parallax, Pose, Scene, Stage, View};

/// What a piece counts for against the limit on rows, at the least. It bounds the number of runs.
const LEAST_ROWS: usize = 64;

#[derive(Default)]
pub(super) struct Plan {
    pub passes: Vec<PlannedPass>,
    pub runs: Vec<PlannedRun>,
    pub pieces: Vec<Piece>,
    pub spans: Spans,
    pub walls: Vec<Wall>,
    pub rows: usize,
    /// What counts against the limit on rows so far.
    charged: usize,
    members: Members,
    /// Those of one camera's world.
    seen: Vec<Member>,
}

pub(super) struct PlannedPass {
    pub pose: Pose,
    pub runs: Range<usize>,
}

/// Up to [`RUN`] rows or cells of one layer, as one camera sees them.
#[derive(Clone)]
pub(super) struct PlannedRun {
    pub pass: usize,
    pub world: u32,
    pub layer: i32,
    pub order: Order,
    pub projection: Projection,
    pub ground: Ground,
    pub walls: Range<usize>,
    /// Tiles that reach no higher than the ground are under everything else.
    pub has_floor: bool,
    /// It holds only tiles, of the one tilemap in a layer sorted by depth, and those of equal depth may draw in
    /// any order. They need no sorting, and are merged with the rest of the layer.
    pub lone: bool,
    pub pieces: Range<usize>,
    pub rows: usize,
}

/// A part of a member.
pub(super) struct Piece {
    pub part: Part,
    pub style: Style,
    /// The member's origin on screen.
    pub origin: DVec2,
    /// The same on the plane, from the point that its layer's depths count from.
    pub anchor: DVec2,
}

pub(super) enum Part {
    /// Places in a batch's order by world. They never cross from one page to the next.
    Rows(u32, Range<usize>),
    /// A tilemap, and some spans.
    Tiles(u32, Range<usize>),
    /// The image of a parallax layer.
    Image(u32),
}

/// What all of a plan's steps look at.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub stage: &'a Stage,
    pub scene: &'a Scene,
    pub shortcuts: bool,
}

impl Plan {
    /// Also fills the list's passes and textures.
    pub fn make(&mut self, context: Context, views: &[u32], list: &mut DrawList) -> Result<(), Error> {
        let scene = context.scene;
        list.release();
        passes::lay_out(scene, views, list)?;
        self.members.find(context.stage, scene, list)?;
        self.passes.clear();
        self.runs.clear();
        self.pieces.clear();
        self.spans.clear();
        self.walls.clear();
        (self.rows, self.charged) = (0, 0);
        let mut seen = std::mem::take(&mut self.seen);
        for view in views.iter().filter_map(|&id| scene.views.get(id)) {
            for (at, camera) in view.cameras.iter().enumerate() {
                let (first_run, mut pose) = (self.runs.len(), scene.pose(view, at));
                let projection = Projection::new(view, &mut pose, &scene.settings.ground);
                self.members.of_world(camera.world, &mut seen);
                self.charge(seen.len())?;
                for members in
                    seen.chunk_by(|a, b| a.layer == b.layer).filter(|members| view.shows(members[0].layer))
                {
                    self.add_layer(context, view, camera.world, projection, members)?;
                }
                self.passes.push(PlannedPass { pose, runs: first_run..self.runs.len() });
            }
        }
        self.seen = seen;
        Ok(())
    }

    fn charge(&mut self, rows: usize) -> Result<(), Error> {
        self.charged = self.charged.saturating_add(rows);
        Error::check_limit("render", "rows in a frame", self.charged as u64, limits::FRAME_ROWS)
    }

    fn add_layer(
        &mut self,
        context: Context,
        view: &View,
        world: u32,
        camera: Projection,
        members: &[Member],
    ) -> Result<(), Error> {
        let (scene, number) = (context.scene, members[0].layer);
        let layer = scene.layer(number);
        let (projection, ground) = match layer.screen {
            true => (Projection::of_screen(view, layer.anchor, camera.snap), Ground::FLAT),
            false => (camera, scene.settings.ground),
        };
        let order = depth::order(scene, layer, members, world, ground);
        let base = depth::base(&projection);
        let first_wall = self.walls.len();
        if matches!(order, Order::Depth { .. }) {
            let wall = |member: &Member| {
                Wall::new(context, member, world, ground, member.origin(scene, world, ground)? - base)
            };
            self.walls.extend(members.iter().filter_map(wall));
        }
        let mut maps = members.iter().filter(|member| matches!(member.what, What::Tiles(_)));
        let one_map = maps.next().is_some_and(|member| member.parallax.is_none()) && maps.next().is_none();
        let run = PlannedRun {
            pass: self.passes.len(),
            world,
            layer: number,
            order,
            projection,
            ground,
            walls: first_wall..self.walls.len(),
            has_floor: depth::has_floor(context, members),
            lone: false,
            pieces: 0..0,
            rows: 0,
        };

        for member in members {
            let parallax = member.parallax.and_then(|id| scene.parallaxes.get(id));
            let (origin, style) = (member.origin(scene, world, ground).unwrap_or_default(), member.style);
            let drift = parallax.map_or(DVec2::ZERO, |parallax| drift(scene, parallax, &run));
            let own_shift = member.placement(scene).map_or(DVec2::ZERO, |place| place.shift);
            let piece = |part, shift: DVec2| {
                // With snap, a layer's things move together by whole pixels, as the camera does.
                let pixels = projection.pixels(shift + own_shift);
                let pixels = if projection.snap {
                    projection.whole(pixels, 0.5 - 0.5 / f64::from(PIXEL))
                } else {
                    pixels
                };
                Piece {
                    part,
                    style,
                    origin: projection.point(origin) + pixels,
                    anchor: origin - base + shift,
                }
            };
            match member.what.clone() {
                What::Rows(batch, places) => {
                    self.charge((places.len() * (1 + run.walls.len())).max(LEAST_ROWS) - 1)?;
                    for page in places.start / RUN..places.end.div_ceil(RUN) {
                        let places = places.start.max(page * RUN)..places.end.min((page + 1) * RUN);
                        self.add_piece(&run, places.len(), piece(Part::Rows(batch, places), drift));
                    }
                }
                What::Image => {
                    self.charge(LEAST_ROWS)?;
                    self.add_piece(&run, 1, piece(Part::Image(member.parallax.unwrap_or_default()), drift));
                }
                What::Tiles(id) => {
                    let Some(sight) = Sight::new(context, id, &run) else { continue };
                    let lone = context.shortcuts
                        && one_map
                        && matches!(order, Order::Depth { .. })
                        && sight.tiles_are_apart();
                    let run = PlannedRun { lone, ..run.clone() };
                    let (count, shifts) =
                        sight.repeats(parallax, projection.point(origin + drift + own_shift));
                    self.charge(count.saturating_mul(LEAST_ROWS))?;
                    for shift in shifts {
                        let piece = |spans| piece(Part::Tiles(id, spans), drift + shift);
                        let (mut start, room) =
                            (self.spans.all.len(), limits::FRAME_ROWS as usize - self.charged);
                        let work = self.spans.add(&sight, piece(0..0).origin, room);
                        self.charge(work)?;
                        while let Some((spans, cells)) = self.spans.take_run(&mut start) {
                            self.add_piece(&run, cells, piece(spans));
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// `empty` is a run of the piece's layer.
    fn add_piece(&mut self, empty: &PlannedRun, rows: usize, piece: Piece) {
        let at = self.pieces.len();
        self.pieces.push(piece);
        self.rows += rows;
        match self.runs.last_mut() {
            Some(run)
                if (run.pass, run.layer, run.lone) == (empty.pass, empty.layer, empty.lone)
                    && run.rows + rows <= RUN =>
            {
                run.pieces.end += 1;
                run.rows += rows;
            }
            _ => self.runs.push(PlannedRun { pieces: at..at + 1, rows, ..empty.clone() }),
        }
    }
}

/// A parallax layer's world offset, on the plane.
fn drift(scene: &Scene, parallax: &Parallax, run: &PlannedRun) -> DVec2 {
    let ground = run.ground.unless(parallax.set.plane || run.ground.isometric);
    let offset = scene.glided(&parallax.was_offset, parallax.offset(), run.world);
    let set = SetParallax { offset: Some(offset.to_array().into()), ..parallax.set };
    ground.plane(set.world_offset(ground.world(run.projection.center).into()).into())
}
