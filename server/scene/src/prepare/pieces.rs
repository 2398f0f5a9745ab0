//! Cutting what a layer holds into pieces.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec2;
use multiplane_proto::{BatchKind, Error, SetParallax, limits};

use super::camera::Projection;
use super::depth;
use super::keys::{Order, Sorting, Standing};
use super::members::{Look, Member, What};
use super::plan::{Context, Part, Piece, Plan, PlannedRun};
use super::settle::{self, MOST_MERGED};
use super::shape::PIXEL;
use super::spans::Sight;
use super::target::Content;
use super::walls::Wall;
use crate::draw::RUN;
use crate::state::{NONE, Owner, Parallax, Scene, Settled, Turn};

/// What a piece counts for against the limit on rows, at the least. It bounds the number of runs.
pub(super) const LEAST_ROWS: usize = 64;

impl Plan {
    /// Adds what a layer holds directly, or in the image of a node.
    pub(super) fn add_members(
        &mut self,
        context: Context,
        target: usize,
        number: i32,
        scope: u32,
    ) -> Result<(), Error> {
        let mut members = std::mem::take(&mut self.seen);
        self.members.list(self.targets[target].world, number, scope, &mut members);
        self.charge(8 + members.len())?;
        if !members.is_empty() {
            self.add_stack(context, target, &members)?;
        }
        self.seen = members;
        Ok(())
    }

    fn add_stack(
        &mut self,
        context @ Context { scene, .. }: Context,
        target: usize,
        members: &[Member],
    ) -> Result<(), Error> {
        let layer = scene.layer(members[0].layer);
        let run = self.next_stack(target, self.targets[target].lens.for_layer(&layer, scene.settings.ground));
        let sorting = depth::sorting(context, layer, members, &run);
        let (base, first_wall) = (depth::base(&layer, sorting.order, &run), self.walls.len());
        let by_depth = matches!(sorting.order, Order::Depth { .. });
        if by_depth {
            let wall = |member: &Member| {
                Wall::new(
                    context,
                    member,
                    run.world,
                    run.ground,
                    member.origin(context, run.world, run.ground) - base,
                )
            };
            self.walls.extend(members.iter().filter(|member| !is_one(context, member)).filter_map(wall));
        }
        let mut maps = members.iter().filter(|member| matches!(member.what, What::Tiles(_)));
        let one_map = maps.next().is_some_and(|member| member.parallax.is_none() && member.node == NONE)
            && maps.next().is_none();
        let (walls, has_floor) =
            (first_wall..self.walls.len(), by_depth && depth::has_floor(context, members));
        let run = PlannedRun { sorting, walls, has_floor, ..run };
        let mut settled = [const { None }; MOST_MERGED];
        let may_settle = context.shortcuts
            && sorting.order != Order::Declared
            && members.len() <= MOST_MERGED
            && members
                .iter()
                .all(|it| matches!(it.what, What::Rows { batch, .. } if !is_pinned(scene, batch)));
        for (settled, member) in settled.iter_mut().zip(members).take_while(|_| may_settle) {
            *settled = settle::settled(context, &run, member, base, &mut self.sorted);
        }
        let run = match members.len() {
            count if settled.iter().flatten().count() < count => run,
            1 => PlannedRun { sorting: Sorting::DECLARED, ..run },
            _ => PlannedRun { sorting: Sorting { merged: true, ..sorting }, ..run },
        };
        let may_be_lone = context.shortcuts && one_map && by_depth;
        let settled = settled.into_iter().chain(std::iter::repeat(None));
        members.iter().zip(settled).try_for_each(|(member, settled)| {
            self.add_member(context, &run, member, settled, base, may_be_lone)
        })
    }

    fn add_member(
        &mut self,
        context: Context,
        run: &PlannedRun,
        member: &Member,
        settled: Option<Arc<Settled>>,
        base: DVec2,
        may_be_lone: bool,
    ) -> Result<(), Error> {
        let Context { scene, transforms, .. } = context;
        let Some(projection) = projection(context, run, member.node) else { return Ok(()) };
        let parallax = member.parallax.and_then(|id| scene.parallaxes.get(id));
        let origin = member.origin(context, run.world, run.ground);
        let drift = parallax.map_or(DVec2::ZERO, |parallax| drift(scene, parallax, run));
        let own_shift = member.placement(scene).map_or(DVec2::ZERO, |place| place.shift);
        let texture = if self.targets[run.target].normals { member.normals } else { member.look.texture };
        let sorted_by = if member.led { scene.tree.node(member.node).leader } else { member.node };
        let piece = |part, shift: DVec2| {
            // With snap, a layer's things move together by whole pixels, as the camera does.
            let pixels = projection.pixels(shift + own_shift);
            let pixels =
                if projection.snap { projection.whole(pixels, 0.5 - 0.5 / f64::from(PIXEL)) } else { pixels };
            Piece {
                part,
                look: Look { texture, ..member.look },
                origin: run.projection.point(origin) + pixels,
                anchor: origin - base + shift,
                node: member.node,
                rank: member.ranks[0],
                standing: is_one(context, member).then(|| Standing::of(transforms.of(sorted_by), -base)),
            }
        };
        match member.what.clone() {
            What::Rows { batch, places, hung } => {
                self.charge((places.len() * (1 + run.walls.len())).max(LEAST_ROWS) - 1)?;
                let weight = scene.batches.get(batch).map_or(1, |batch| weight(batch.kind));
                let places = settled.as_ref().map_or(places.clone(), |settled| settled.places(places));
                let (first, led) = (places.start, member.led);
                for places in split(places, RUN / weight) {
                    let (rows, settled) = (places.len(), settled.clone());
                    self.add_heavy_piece(
                        run,
                        rows,
                        rows * weight,
                        piece(Part::Rows { batch, settled, places, first, hung, led }, drift),
                    );
                }
            }
            What::Image => {
                self.charge(LEAST_ROWS)?;
                self.add_piece(run, 1, piece(Part::Image(member.parallax.unwrap_or_default()), drift));
            }
            What::Scope => {
                let Some(effect) = scene.effects.get(Owner::Id(scene.tree.node(member.node).effect)) else {
                    return Ok(());
                };
                let content = Content::Scope { layer: member.layer, node: member.node };
                if let Some((surface, look)) = self.add_effect(context, run, content, effect, member.node)? {
                    self.add_piece(run, 1, Piece { look, ..piece(Part::Surface(surface), DVec2::ZERO) });
                }
            }
            What::Tiles(id) => {
                let Some(sight) = Sight::new(context, id, run, &projection) else { return Ok(()) };
                let run = PlannedRun { lone: may_be_lone && sight.tiles_are_apart(), ..run.clone() };
                let (count, shifts) = sight.repeats(parallax, piece(Part::Image(0), drift).origin);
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
        Ok(())
    }
}

fn is_pinned(scene: &Scene, batch: u32) -> bool {
    scene.settings.spatial > 0 && scene.batches.get(batch).is_some_and(|batch| batch.pinned)
}

/// At each multiple of `most`.
pub(super) fn split(places: Range<usize>, most: usize) -> impl Iterator<Item = Range<usize>> {
    (places.start / most..places.end.div_ceil(most))
        .map(move |part| places.start.max(part * most)..places.end.min((part + 1) * most))
}

/// Roughly how many sprites take as long as a row, so that threads share a few heavy ones. It divides [`RUN`].
fn weight(kind: BatchKind) -> usize {
    match kind {
        BatchKind::Unspecified | BatchKind::Sprites | BatchKind::Nodes => 1,
        BatchKind::Texts | BatchKind::Polylines | BatchKind::Polygons => 16,
        BatchKind::Heatmaps | BatchKind::Emitters => 128,
        _ => 2,
    }
}

/// For offsets within something that hangs from a node.
pub(super) fn projection(context: Context, run: &PlannedRun, node: u32) -> Option<Projection> {
    match context.transforms.of(node).turn {
        Turn::NONE => Some(run.projection),
        turn => run.projection.through(turn),
    }
}

/// Whether a member that is not rows is sorted as one thing, by a node.
fn is_one(context: Context, member: &Member) -> bool {
    let node = context.transforms.of(member.node);
    match member.what {
        What::Rows { .. } => false,
        What::Tiles(_) => member.led || node.turn != Turn::NONE || node.lift != 0.0,
        What::Image => member.led,
        What::Scope => true,
    }
}

/// A parallax layer's world offset, on the plane.
fn drift(scene: &Scene, parallax: &Parallax, run: &PlannedRun) -> DVec2 {
    let ground = run.ground.unless(parallax.set.plane || run.ground.isometric);
    let offset = scene.glided(&parallax.was_offset, parallax.offset(), run.world);
    let set = SetParallax { offset: Some(offset.to_array().into()), ..parallax.set };
    ground.plane(set.world_offset(ground.world(run.projection.center).into()).into())
}
