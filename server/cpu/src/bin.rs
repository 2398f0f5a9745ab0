//! Drawing one bin. Its quads are surveyed front to back, to learn which of their pixels something
//! opaque will cover, and then the rest are drawn back to front. An opaque sample replaces what is
//! under it exactly, so leaving those pixels out changes nothing.

use fearless_simd::Simd;
use multiplane_scene::DrawList;
use multiplane_scene::draw::{Edge, Entry, Paint, Quad, prefetch};

use crate::canvas::Canvas;
use crate::copy::{self, Overlap};
use crate::floor::Floor;
use crate::mapped::{BLOCKS, Hidden, Mapped, Patch};
use crate::output::Bin;
use crate::strips;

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

/// What one thread draws with.
pub(crate) struct Painter {
    canvas: Canvas,
    floor: Box<Floor>,
    patches: Vec<Patch>,
    /// The number of patches of each quad surveyed that has a shape, front to back.
    counts: Vec<u16>,
}

impl Default for Painter {
    fn default() -> Painter {
        let patches = vec![Patch::default(); PATCHES + 2 * QUAD_PATCHES];
        Painter { canvas: Canvas::default(), floor: Floor::new(), patches, counts: Vec::with_capacity(QUADS) }
    }
}

impl Painter {
    #[inline(always)]
    pub fn paint<S: Simd>(&mut self, simd: S, list: &DrawList, bin: &mut Bin, shortcuts: bool) {
        let entries = list.bin(bin.index);
        let walk = Walk { simd, list, bounds: bin.bounds(), shortcuts };
        let mut hidden = Hidden::new(bin.bounds());
        self.counts.clear();
        for &entry in entries.iter().rev().take(PREFETCHED) {
            prefetch(list.quad(entry));
        }
        self.canvas.ids.clear(bin);
        let has_floor =
            Floor::suits(bin.pass) && entries.first().is_some_and(|&entry| list.quad(entry).is_solid());
        let entries = if has_floor {
            self.lay_floor(&walk, bin, entries)
        } else {
            self.canvas.clear(simd, bin);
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
            bin.prefetch(entries.len() - 1 - at);
            if !walk.has_shape(entry) {
                let (quad, next) = (list.quad(entry), list.quad(later(1)));
                let (overlap, next) =
                    (Overlap::new(quad, bin.bounds()), &walk.texels(next)[next.texel as usize..]);
                copy::draw(simd, &mut self.canvas, quad, walk.texels(quad), overlap, next);
                continue;
            }
            if !walk.is_surveyed(entry) {
                let (quad, shape, canvas) = (list.quad(entry), list.shape(entry), &mut self.canvas);
                simd.vectorize(
                    #[inline(always)]
                    || {
                        strips::draw(
                            simd,
                            canvas,
                            quad,
                            shape,
                            walk.texels(quad),
                            Overlap::new(quad, walk.bounds),
                        )
                    },
                );
                continue;
            }
            let patches = if at < surveyed {
                ahead..ahead + walk.survey(entry, &mut hidden, false, &mut self.patches[ahead..])
            } else {
                let end = used;
                used -= self.counts.pop().map_or(0, usize::from);
                used..end
            };
            if !patches.is_empty() {
                walk.draw(entry, &mut self.canvas, &self.patches[patches]);
            }
        }
        self.canvas.resolve(simd, bin, has_floor.then_some(&mut self.floor));
    }

    /// Lays the solid quads that `entries` begins with, readies the canvas for the rest, and returns those.
    #[inline(always)]
    fn lay_floor<'a, S: Simd>(&mut self, walk: &Walk<S>, bin: &Bin, mut entries: &'a [Entry]) -> &'a [Entry] {
        let [left, top, right, bottom] = walk.bounds;
        self.floor.clear(walk.simd, bin.pass, walk.bounds);
        while let Some(quad) =
            entries.first().map(|&entry| walk.list.quad(entry)).filter(|quad| quad.is_solid())
        {
            let overlap = Overlap::new(quad, walk.bounds);
            bin.prefetch(entries.len() - 1);
            self.floor.lay(quad, walk.texels(quad), overlap);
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
    fn is_surveyed(&self, entry: Entry) -> bool {
        self.has_shape(entry) && !(self.shortcuts && strips::suit(self.list.shape(entry)))
    }

    #[inline(always)]
    fn texels(&self, quad: &Quad) -> &[u32] {
        &self.list.textures[usize::from(quad.texture)].texels
    }

    #[inline(always)]
    fn prefetch_shape(&self, entry: Entry) {
        if self.has_shape(entry) {
            let shape = self.list.shape(entry);
            prefetch(shape);
            prefetch(std::ptr::from_ref(shape).wrapping_add(2));
        }
    }

    #[inline(always)]
    fn mapped(&self, entry: Entry) -> Mapped<'_, S> {
        let quad = self.list.quad(entry);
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
            || self.mapped(entry).survey::<REPEATS, EDGES>(edges, hidden, hide, patches),
        )
    }

    #[inline(always)]
    fn draw(&self, entry: Entry, canvas: &mut Canvas, patches: &[Patch]) {
        if self.repeats(entry) {
            self.simd.vectorize(
                #[inline(always)]
                || self.mapped(entry).draw::<true>(canvas, patches),
            );
        } else {
            self.simd.vectorize(
                #[inline(always)]
                || self.mapped(entry).draw::<false>(canvas, patches),
            );
        }
    }

    #[inline(always)]
    fn repeats(&self, entry: Entry) -> bool {
        self.list.shape(entry).repeats() != [false; 2]
    }
}
