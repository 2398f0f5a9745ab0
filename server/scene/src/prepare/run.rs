//! Turning each piece of a run into quads.

use fearless_simd::{Level, dispatch};
use glam::DVec2;
use multiplane_proto::BatchKind;

use super::budget::Budget;
use super::figures::Figures;
use super::hung::Hung;
use super::keys::Keys;
use super::pinned::Pins;
use super::place::{Placer, Places, Workbench};
use super::plan::{Context, Part, Piece, Plan, PlannedRun};
use super::sink::{Filled, Keyed, Scope, Sink};
use super::spans::Sight;
use super::sprites::Sprites;
use super::stance::Stance;
use super::surfaces::Surfaces;
use super::target::{Content, Target};
use super::tiles::Tiles;
use super::upright::Axis;
use super::walls::Lookout;
use super::{backdrop, pieces, stencil};
use crate::draw::{RUN, Run};
use crate::state::pages;
use crate::state::{Layer, NONE, Style};

/// Scratch for filling a run, kept from frame to frame.
#[derive(Default)]
pub(super) struct Buffers {
    gathered: [Vec<u32>; 2],
    pinned: Vec<u32>,
    keys: Keys,
}

/// What the threads share while they fill runs.
#[derive(Clone, Copy)]
pub(super) struct Filler<'a> {
    pub context: Context<'a>,
    pub plan: &'a Plan,
    pub surfaces: &'a Surfaces,
    pub budget: &'a Budget,
}

struct Filling<'a, 'b> {
    context: Context<'a>,
    planned: &'a PlannedRun,
    target: &'a Target,
    sink: Sink<'a>,
    axes: &'b mut [Axis; 2],
    /// For quads that are not yet cut, or for rows that are not yet quads.
    keys: &'b mut Keys,
}

impl Filler<'_> {
    pub fn fill(
        self,
        planned: &PlannedRun,
        axes: &mut [Axis; 2],
        filled: &mut Filled,
        buffers: &mut Buffers,
    ) {
        let Filler { context: context @ Context { stage, transforms, textures, .. }, plan, .. } = self;
        let target = &plan.targets[planned.target];
        let scope = Scope {
            sorting: planned.sorting,
            camera: &planned.projection,
            transforms,
            node: if let Content::Scope { node, .. } = target.content { node } else { NONE },
            window: target.window,
            shift: if target.level == 0 { target.window.low } else { Default::default() },
        };
        let sink = Sink::new(filled, planned.rows, scope, self.budget, textures);
        let mut filling = Filling { context, planned, target, sink, axes, keys: &mut buffers.keys };
        let mut lookout = None;
        if !planned.walls.is_empty() {
            lookout = Some(Lookout::new(context, &plan.walls[planned.walls.clone()], planned.has_floor));
        }
        for piece in &plan.pieces[planned.pieces.clone()] {
            if !filling.sink.charge(0) {
                return;
            } else if let Some(standing) = piece.standing {
                filling.keys.clear(planned.sorting, 1);
                filling.keys.push_each(planned.sorting.order, Places(1), lookout.as_mut(), |_| standing);
                filling.keys.pad_ranks(planned.sorting, piece.rank, 1);
            }
            if !matches!(piece.part, Part::Rows { .. }) {
                filling.sink.begin(filling.keys.get(0), transforms.of(piece.node).crop);
            }
            match &piece.part {
                Part::Rows { .. } => {
                    _ = filling.add_rows(piece, lookout.as_mut(), &mut buffers.gathered, &mut buffers.pinned)
                }
                Part::Tiles(..) | Part::Image(_) => _ = filling.add_picture(piece, plan),
                &Part::Surface(at) => {
                    self.surfaces.place(at, &plan.targets[at], piece.look, &mut filling.sink)
                }
                Part::Shot(print) => print.place(piece.look, &mut filling.sink),
                &Part::Stencil(frame, outline) => {
                    let sheet =
                        piece.look.sheet.and_then(|sheet| stage.sheets.get(sheet)).map(|sheet| &**sheet);
                    stencil::add(
                        sheet.zip(frame),
                        outline,
                        piece.look,
                        &planned.projection,
                        &mut filling.sink,
                    );
                }
            }
        }
    }
}

impl Filling<'_, '_> {
    fn add_rows(
        &mut self,
        piece: &Piece,
        mut lookout: Option<&mut Lookout>,
        gathered: &mut [Vec<u32>; 2],
        pinned: &mut Vec<u32>,
    ) -> Option<()> {
        let &Part::Rows { batch: id, ref places, ref settled, first, hung, led } = &piece.part else {
            return None;
        };
        let (context @ Context { stage, scene, transforms, shortcuts, .. }, planned) =
            (self.context, self.planned);
        let (batch, links, world) = (scene.batches.get(id)?, scene.links.get(id), planned.world);
        let (columns, order, nodes) = match settled {
            Some(settled) => (&settled.columns[..], &[][..], Some(&settled.nodes)),
            None => (&batch.columns[..], scene.order_of(id, batch), links.map(|links| &links.nodes)),
        };
        let mut pages =
            pages::read(batch.kind, columns, order, places.clone(), scene.gliding(batch, world), gathered);
        let (mut slots, screen) = (
            nodes.filter(|_| hung).map(|nodes| &nodes[places.clone()]),
            Layer { screen: true, ..Layer::default() },
        );
        let (mut projection, mut ground) = (&planned.projection, planned.ground.unless(batch.place.plane));
        let (look, sorting, count, mut origin, mut anchor) =
            (piece.look, planned.sorting, places.len(), piece.origin, piece.anchor);
        let on_screen;
        if batch.pinned {
            Pins { batch, world, count, slots: slots.take(), gaze: context.gaze(self.target)? }
                .pin(context, &mut pages, pinned);
            (on_screen, ground) = self.target.lens.for_layer(&screen, ground);
            (projection, origin, anchor, lookout) =
                (&on_screen, on_screen.point(DVec2::ZERO), DVec2::ZERO, None);
        }
        let hanging = slots.map(|slots| context.hanging(batch, slots, world, led));
        let stance = Stance { pages: &pages, ground, sorting, anchor, hanging };

        if batch.kind != BatchKind::Sprites {
            stance.keys_of_all(count, lookout, self.keys);
            self.keys.pad_ranks(sorting, piece.rank, count);
            let (plain, first, keys) = (Style::default(), places.start - first, &*self.keys);
            let style = batch.style.as_deref().unwrap_or(&plain);
            Figures { context, batch, style, look, world, projection, count, first, stance, origin, keys }
                .draw(&mut self.sink);
            return Some(());
        }
        let sheet = stage.sheets.of(&batch.place)?;
        let (clock, world_start) =
            (&scene.settings.clock, scene.was_reset(world).then(|| scene.world_start(world)));
        let mut sprites = Sprites { stance, rows: 0..count, first: 0, sheet, clock, world_start, lookout };
        let placer = Placer { sheet, look, projection, origin, shortcuts };
        self.place(piece, count, hanging.is_some() && !transforms.crops.is_empty(), |bench| match hanging {
            Some(hanging) => {
                dispatch!(Level::new(), _simd => placer.place(&mut Hung::new(sprites, hanging), bench))
            }
            None => dispatch!(Level::new(), _simd => placer.place(&mut sprites, bench)),
        });
        Some(())
    }

    /// Tiles, or the image of a parallax layer.
    fn add_picture(&mut self, piece: &Piece, plan: &Plan) -> Option<()> {
        let (context @ Context { stage, scene, transforms, shortcuts, .. }, planned) =
            (self.context, self.planned);
        let (sheet, projection) =
            (stage.sheets.get(piece.look.sheet?)?, pieces::projection(context, planned, piece.node)?);
        let placer =
            Placer { sheet, look: piece.look, projection: &projection, origin: piece.origin, shortcuts };
        let cropped = transforms.of(piece.node).crop != NONE;
        match piece.part {
            Part::Tiles(id, ref spans) => {
                let sight = Sight::new(context, id, planned, &projection)?;
                let cells = plan.spans.all[spans.clone()].iter().map(|span| span.cells as usize).sum();
                let mut tiles =
                    Tiles::new(&sight, &plan.spans, spans.clone(), scene, planned, piece.anchor.y);
                let placer = Placer { projection: &sight.projection, ..placer };
                self.place(
                    piece,
                    cells,
                    cropped,
                    |bench| dispatch!(Level::new(), _simd => placer.place(&mut tiles, bench)),
                );
            }
            Part::Image(id) => {
                let parallax = scene.parallaxes.get(id)?;
                let y_up = planned.ground.unless(parallax.set.plane).is_y_up();
                self.place(piece, 1, cropped, |bench| {
                    if backdrop::add(&placer, parallax, scene.uv(parallax, planned.world), y_up, bench.run)
                        .is_some()
                    {
                        bench.keys.push_backdrop(planned.sorting.order);
                    }
                });
            }
            _ => {}
        }
        Some(())
    }

    /// Runs `make`, which adds at most `most` quads with their keys. If they need cutting or other keys, it works on
    /// a draft.
    #[inline(always)]
    fn place(&mut self, piece: &Piece, most: usize, cropped: bool, make: impl FnOnce(&mut Workbench)) {
        let (sorting, axes) = (self.planned.sorting, &mut *self.axes);
        let mut draft =
            (cropped || piece.standing.is_some() || self.sink.is_narrowed()).then(|| self.sink.take_draft());
        let (run, keys): (&mut Run, _) = match &mut draft {
            Some(draft) => {
                self.keys.clear(sorting, most.min(RUN));
                (draft, &mut *self.keys)
            }
            None => {
                let Keyed { run, keys, .. } = self.sink.room(most);
                (run, keys)
            }
        };
        make(&mut Workbench { axes, run, keys });
        keys.pad_ranks(sorting, piece.rank, run.quads.len());
        let (keys, crop) = (&*self.keys, self.context.transforms.of(piece.node).crop);
        match draft {
            Some(draft) if piece.standing.is_some() => self.sink.add_draft(draft, |_, _| {}),
            Some(draft) => self.sink.add_draft(draft, |sink, at| {
                sink.begin(keys.get(at), keys.crops.get(at).copied().unwrap_or(crop))
            }),
            None => {}
        }
    }
}
