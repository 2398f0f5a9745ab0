//! Drawing one bin. Its quads are surveyed front to back, to learn which of their pixels something
//! opaque will cover, and then the rest are drawn back to front. An opaque sample replaces what is
//! under it exactly, so leaving those pixels out changes nothing.

use fearless_simd::{Level, Simd, dispatch};
use multiplane_scene::DrawList;
use multiplane_scene::draw::{Edge, Entry, Paint, Quad, Role, SCRATCH, prefetch};

use crate::canvas::Canvas;
use crate::copy::{self, Overlap};
use crate::floor::Floor;
use crate::mapped::{BLOCKS, Hidden, Mapped, Patch};
use crate::normals::{self, Facing};
use crate::output::{Bin, Destination};
use crate::scratch::{Source, Target};
use crate::{light, strips, surface};

/// The most patches that one quad makes.
const QUAD_PATCHES: usize = BLOCKS * BLOCKS;
/// The most patches, and quads, that are surveyed ahead. In a deeper pile, the quads further back
/// still skip what these hide, but hide nothing themselves.
const PATCHES: usize = 64 * QUAD_PATCHES;
const QUADS: usize = 16_384;
/// How many quads ahead of the survey they are prefetched. In most bins that is all of them.
const PREFETCHED: usize = 1024;
/// How many quads ahead of the survey their shapes are prefetched.
const AHEAD: usize = 8;
/// With more quads than this on a floor, all of it is lifted without looking at where they are.
const FEW: usize = 48;

/// A bin of a pass, or a job that draws.
pub(crate) struct Task<'a> {
    pub list: &'a DrawList,
    pub entries: &'a [Entry],
    /// Left, top, right and bottom, among the bounds of the quads.
    pub bounds: [usize; 4],
    pub background: [u16; 4],
    /// The background's id, if ids are wanted.
    pub ids: Option<u32>,
    pub role: Role,
    pub scratch: Source<'a>,
    pub destination: Destination,
    pub shortcuts: bool,
}

impl<'a> Task<'a> {
    pub fn of_bin(list: &'a DrawList, bin: &Bin, scratch: Source<'a>, shortcuts: bool) -> Task<'a> {
        Task {
            list,
            entries: list.bin(bin.index),
            bounds: bin.bounds(),
            background: bin.pass.background,
            ids: bin.pass.ids.map(|_| 0),
            role: Role::Colors,
            scratch,
            destination: bin.destination(),
            shortcuts,
        }
    }
}

/// What one thread draws with.
pub(crate) struct Painter {
    canvas: Canvas,
    /// Where a quad's normals are drawn before they are turned.
    aside: Canvas,
    floor: Box<Floor>,
    has_floor: bool,
    patches: Vec<Patch>,
    /// The number of patches of each quad surveyed that has a shape, front to back.
    counts: Vec<u16>,
}

impl Default for Painter {
    fn default() -> Painter {
        Painter {
            canvas: Canvas::default(),
            aside: Canvas::default(),
            floor: Floor::new(),
            has_floor: false,
            patches: vec![Patch::default(); PATCHES + 2 * QUAD_PATCHES],
            counts: Vec::with_capacity(QUADS),
        }
    }
}

impl Painter {
    /// Draws into the canvas, for `resolve` or `keep` to finish.
    #[inline(never)]
    pub fn paint(&mut self, level: Level, task: &Task) {
        dispatch!(level, simd => self.paint_with(simd, task));
    }

    #[inline(always)]
    pub fn resolve<S: Simd>(&mut self, simd: S, mut bin: Bin) {
        self.canvas.resolve(simd, &mut bin, self.has_floor.then_some(&mut self.floor));
    }

    #[inline(always)]
    pub fn keep<S: Simd>(&mut self, simd: S, target: &mut Target) {
        self.canvas.keep(simd, target, self.has_floor.then_some(&mut self.floor));
    }

    #[inline(always)]
    fn paint_with<S: Simd>(&mut self, simd: S, task: &Task) {
        let Task {
            list, entries, bounds: bounds @ [left, top, right, bottom], destination, shortcuts, ..
        } = *task;
        let (walk, faces) = (Walk { simd, list, bounds, shortcuts }, matches!(task.role, Role::Normals));
        let mut hidden = Hidden::new(bounds);
        self.counts.clear();
        for &entry in entries.iter().rev().take(PREFETCHED) {
            prefetch(list.quad(entry));
        }
        self.canvas.ids.clear(task.ids, bounds);
        self.canvas.ids.wanted &= !faces;
        self.has_floor = !faces
            && Floor::suits(task.background)
            && entries.first().is_some_and(|&entry| list.quad(entry).is_solid());
        let entries = if self.has_floor {
            self.lay_floor(&walk, task, entries)
        } else {
            self.canvas.clear(simd, task.background, [0, 0, right - left, bottom - top]);
            entries
        };

        let (mut surveyed, mut used, mut back) = (entries.len(), 0, 0);
        while shortcuts && surveyed > 0 && used < PATCHES && self.counts.len() < QUADS {
            surveyed -= 1;
            prefetch(list.quad(entries[surveyed.saturating_sub(PREFETCHED)]));
            if walk.is_surveyed(entries[surveyed]) {
                walk.prefetch_shape(entries[surveyed.saturating_sub(AHEAD)]);
                let count = walk.survey(entries[surveyed], &mut hidden, true, &mut self.patches[used..]);
                self.counts.push(count as u16);
                used += count;
                if hidden.is_everything() {
                    back = surveyed;
                    break;
                }
            }
        }

        let ahead = used;
        for (at, &entry) in entries.iter().enumerate().skip(back) {
            let later = |by: usize| entries[(at + by).min(entries.len() - 1)];
            if entries.len() > PREFETCHED {
                // In so deep a pile, what the survey read has left the cache again.
                prefetch(list.quad(later(4 * AHEAD)));
                walk.prefetch_shape(later(AHEAD));
            }
            destination.prefetch(entries.len() - 1 - at);
            if !faces && walk.is_sheet_copy(entry) {
                // The cheapest quads, for which even the tests below would show.
                walk.copy(list.quad(entry), later(1), &mut self.canvas);
                continue;
            }
            if entries.len() <= PREFETCHED && list.quad(entry).paint() == Paint::Figure {
                // Figures are not surveyed, so nothing has read their shapes yet.
                walk.prefetch_shape(later(AHEAD));
            }
            let patches = if !walk.is_surveyed(entry) {
                0..0
            } else if at < surveyed {
                ahead..ahead + walk.survey(entry, &mut hidden, false, &mut self.patches[ahead..])
            } else {
                let end = used;
                used -= self.counts.pop().map_or(0, usize::from);
                used..end
            };
            let (mut quad, mut canvas, mut turn) = (list.quad(entry), &mut self.canvas, None);
            let facing;
            if faces {
                facing = Facing::of(list, entry);
                let Some(facing) = &facing else { continue };
                (quad, turn) = (&facing.quad, facing.turn.as_ref());
                if turn.is_some() {
                    canvas = &mut self.aside;
                    canvas.clear(simd, [0; 4], Overlap::new(quad, bounds).bounds);
                }
            }
            walk.draw(task, [entry, later(1)], quad, canvas, &self.patches[patches]);
            if let Some(turn) = turn {
                let (aside, canvas, overlap) = (&self.aside, &mut self.canvas, Overlap::new(quad, bounds));
                simd.vectorize(
                    #[inline(always)]
                    || normals::lay(simd, aside, turn, canvas, overlap),
                );
            }
        }
    }

    /// Lays the solid quads that `entries` begins with, readies the canvas for the rest, and returns those.
    #[inline(always)]
    fn lay_floor<'a, S: Simd>(
        &mut self,
        walk: &Walk<S>,
        task: &Task,
        mut entries: &'a [Entry],
    ) -> &'a [Entry] {
        let [left, top, right, bottom] = walk.bounds;
        self.floor.clear(walk.simd, task.background, walk.bounds);
        while let Some(quad) =
            entries.first().map(|&entry| walk.list.quad(entry)).filter(|quad| quad.is_solid())
        {
            let overlap = Overlap::new(quad, walk.bounds);
            task.destination.prefetch(entries.len() - 1);
            if quad.paint() != Paint::Nearest {
                self.floor.lay(quad, walk.texels(quad), overlap);
            } else if walk.list.shape(entries[0]).has_edges() {
                break;
            } else {
                self.floor.stretch(walk.simd, quad, walk.list.shape(entries[0]), walk.texels(quad), overlap);
            }
            if self.canvas.ids.wanted {
                self.canvas.ids.mark_all(overlap.bounds, quad.id);
            }
            entries = &entries[1..];
        }
        if entries.len() > FEW {
            self.floor.touch([0, 0, right - left, bottom - top]);
        } else {
            entries
                .iter()
                .for_each(|&entry| self.floor.touch(Overlap::new(walk.list.quad(entry), walk.bounds).bounds));
        }
        self.floor.lift(walk.simd, &mut self.canvas);
        entries
    }
}

struct Walk<'a, S: Simd> {
    simd: S,
    list: &'a DrawList,
    bounds: [usize; 4],
    shortcuts: bool,
}

impl<S: Simd> Walk<'_, S> {
    #[inline(always)]
    fn has_shape(&self, entry: Entry) -> bool {
        matches!(self.list.quad(entry).paint(), Paint::Nearest | Paint::Linear)
    }

    #[inline(always)]
    fn is_sheet_copy(&self, entry: Entry) -> bool {
        let quad = self.list.quad(entry);
        matches!(quad.paint(), Paint::Copy | Paint::MirroredCopy) && quad.texture != SCRATCH
    }

    #[inline(always)]
    fn is_surveyed(&self, entry: Entry) -> bool {
        self.has_shape(entry) && !(self.shortcuts && strips::suit(self.list.shape(entry)))
    }

    #[inline(always)]
    fn texels(&self, quad: &Quad) -> &[u32] {
        &self.list.textures[usize::from(quad.texture)].texels
    }

    #[inline(always)]
    fn prefetch_shape(&self, entry: Entry) {
        if !matches!(self.list.quad(entry).paint(), Paint::Copy | Paint::MirroredCopy) {
            let shape = self.list.shape(entry);
            prefetch(shape);
            prefetch(std::ptr::from_ref(shape).wrapping_add(2));
        }
    }

    #[inline(always)]
    fn mapped<'a>(&'a self, entry: Entry, quad: &'a Quad) -> Mapped<'a, S> {
        let texture = &self.list.textures[usize::from(quad.texture)];
        Mapped::new(
            self.simd,
            quad,
            self.list.shape(entry),
            texture,
            Overlap::new(quad, self.bounds),
            self.shortcuts,
        )
    }

    #[inline(always)]
    fn survey(&self, entry: Entry, hidden: &mut Hidden, hide: bool, patches: &mut [Patch]) -> usize {
        let patches = patches.first_chunk_mut().expect("there is room for two quads past the limit");
        let edges = if self.list.shape(entry).has_edges() { self.list.edges(entry) } else { &[] };
        match (self.repeats(entry), edges) {
            (true, _) => self.survey_as::<true, true>(entry, edges, hidden, hide, patches),
            (false, []) => self.survey_as::<false, false>(entry, edges, hidden, hide, patches),
            (false, _) => self.survey_as::<false, true>(entry, edges, hidden, hide, patches),
        }
    }

    #[inline(always)]
    fn survey_as<const REPEATS: bool, const EDGES: bool>(
        &self,
        entry: Entry,
        edges: &[Edge],
        hidden: &mut Hidden,
        hide: bool,
        patches: &mut [Patch; QUAD_PATCHES],
    ) -> usize {
        self.simd.vectorize(
            #[inline(always)]
            || {
                self.mapped(entry, self.list.quad(entry))
                    .survey::<REPEATS, EDGES>(edges, hidden, hide, patches)
            },
        )
    }

    #[inline(always)]
    fn copy(&self, quad: &Quad, next: Entry, canvas: &mut Canvas) {
        // The next quad may have no texture, and then any address will do.
        let (texels, next) = (self.texels(quad), self.list.quad(next));
        let ahead = self.list.textures.get(usize::from(next.texture)).map_or(texels, |it| &it.texels);
        let ahead = ahead.as_ptr().wrapping_add(next.texel as usize);
        copy::draw(self.simd, canvas, quad, texels, Overlap::new(quad, self.bounds), ahead);
    }

    /// Draws the first of two entries, as `quad`. The second is drawn next.
    #[inline(always)]
    fn draw(
        &self,
        task: &Task,
        [entry, next]: [Entry; 2],
        quad: &Quad,
        canvas: &mut Canvas,
        patches: &[Patch],
    ) {
        let Walk { simd, list, bounds, .. } = *self;
        match quad.paint() {
            Paint::Copy | Paint::MirroredCopy if quad.texture == SCRATCH => simd.vectorize(
                #[inline(always)]
                || surface::draw(simd, canvas, quad, task.scratch, Overlap::new(quad, bounds)),
            ),
            Paint::Copy | Paint::MirroredCopy => self.copy(quad, next, canvas),
            Paint::Figure => simd.vectorize(
                #[inline(always)]
                || crate::figure::draw(simd, canvas, task, entry, quad),
            ),
            Paint::Light => simd.vectorize(
                #[inline(always)]
                || light::draw(simd, canvas, task, entry),
            ),
            _ if !self.is_surveyed(entry) => simd.vectorize(
                #[inline(always)]
                || {
                    strips::draw(
                        simd,
                        canvas,
                        quad,
                        list.shape(entry),
                        self.texels(quad),
                        Overlap::new(quad, bounds),
                    )
                },
            ),
            _ if patches.is_empty() => {}
            _ => self.draw_patches(entry, quad, canvas, patches),
        }
    }

    #[inline(always)]
    fn draw_patches(&self, entry: Entry, quad: &Quad, canvas: &mut Canvas, patches: &[Patch]) {
        if self.repeats(entry) {
            self.simd.vectorize(
                #[inline(always)]
                || self.mapped(entry, quad).draw::<true>(canvas, patches),
            );
        } else {
            self.simd.vectorize(
                #[inline(always)]
                || self.mapped(entry, quad).draw::<false>(canvas, patches),
            );
        }
    }

    #[inline(always)]
    fn repeats(&self, entry: Entry) -> bool {
        self.list.shape(entry).repeats() != [false; 2]
    }
}
