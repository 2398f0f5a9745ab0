//! Where the quads of a planned run go. A row can make any number of them, so it spills into more runs.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use glam::IVec2;

use super::bins::Bins;
use super::budget::Budget;
use super::camera::Projection;
use super::cutter::Cutter;
use super::keys::{Key, Keys, Sorting};
use super::pane::{Outline, Pane};
use super::textures::Textures;
use crate::draw::{Paint, RUN, Run, Texture};
use crate::state::{Crop, NONE, Transforms};

/// Work is added to the frame's total in lumps of at least this, so that threads seldom meet.
const LUMP: u64 = 1 << 14;

/// A run, until the list takes it, and what orders its quads.
#[derive(Default)]
pub(super) struct Keyed {
    pub run: Run,
    pub keys: Keys,
    pub bins: Bins,
}

/// What a planned run was turned into. Its buffers are kept from frame to frame.
#[derive(Default)]
pub(super) struct Filled {
    all: Vec<Keyed>,
    used: usize,
    draft: Run,
    cutter: Cutter,
}

pub(super) struct Sink<'a> {
    filled: &'a mut Filled,
    budget: &'a Budget,
    textures: &'a Textures,
    scope: Scope<'a>,
    key: Key,
    /// What the cutter holds, unless it has an outline too, and whether it can change anything.
    crop: Option<u32>,
    cuts: bool,
    owed: u64,
    spent: bool,
}

/// What the quads of a sink are drawn in.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub sorting: Sorting,
    pub camera: &'a Projection,
    pub transforms: &'a Transforms,
    /// The node whose image it is, if any.
    pub node: u32,
    /// What is wanted of the picture, and the point that becomes (0, 0).
    pub window: Pane,
    pub shift: IVec2,
}

impl Filled {
    pub fn runs(&self) -> &[Keyed] {
        &self.all[..self.used]
    }

    /// The quads that it has room for.
    pub fn capacity(&self) -> usize {
        self.all.iter().map(|keyed| keyed.run.quads.capacity()).sum::<usize>() + self.draft.quads.capacity()
    }

    pub fn runs_mut(&mut self) -> &mut [Keyed] {
        &mut self.all[..self.used]
    }

    /// The last run, or a new one if that has no room for more quads.
    #[inline(always)]
    fn room(&mut self, quads: usize, sorting: Sorting, budget: &Budget) -> &mut Keyed {
        if self.all[self.used - 1].run.quads.len() + quads > RUN {
            budget.quads.fetch_add(RUN as u64, Relaxed);
            // Past the limit the frame will be refused, so the last run may be written over.
            self.used -= usize::from(budget.is_spent());
            self.start(RUN, sorting);
        }
        &mut self.all[self.used - 1]
    }

    fn start(&mut self, quads: usize, sorting: Sorting) {
        self.used += 1;
        self.all.resize_with(self.all.len().max(self.used), Keyed::default);
        let Keyed { run, keys, .. } = &mut self.all[self.used - 1];
        run.quads.clear();
        run.shapes.clear();
        if run.quads.capacity() < quads {
            // The cells in view change a little with every move of the camera.
            run.quads.reserve_exact((quads * 3 / 2).next_power_of_two().min(RUN));
        }
        keys.clear(sorting, run.quads.capacity());
    }
}

impl<'a> Sink<'a> {
    /// `rows` is about how many quads to expect.
    pub fn new(
        filled: &'a mut Filled,
        rows: usize,
        scope: Scope<'a>,
        budget: &'a Budget,
        textures: &'a Textures,
    ) -> Sink<'a> {
        filled.used = 0;
        filled.start(rows, scope.sorting);
        let (key, spent) = (Key::default(), budget.is_spent());
        Sink { filled, budget, textures, scope, key, crop: None, cuts: true, owed: 0, spent }
    }

    /// Calls `make`, which adds at most `most` quads to a run, and no more than [`RUN`]. Their bounds must be
    /// within the projection's size.
    #[inline(always)]
    pub fn add(&mut self, most: usize, make: impl FnOnce(&mut Run)) {
        if self.cuts {
            let mut draft = self.take_draft();
            make(&mut draft);
            return self.add_draft(draft, |_, _| {});
        }
        let Keyed { run, keys, .. } = self.filled.room(most, self.scope.sorting, self.budget);
        make(run);
        keys.pad_with(self.key, self.scope.sorting, run.quads.len());
    }

    /// What a quad's `texture` must be to draw from one. It takes a lock, so keep the answer.
    pub fn texture(&self, texture: &Arc<Texture>) -> u16 {
        self.textures.index(texture)
    }

    /// As `texture`, for one that is not yet made. It must be given to [`Sink::fill_texture`].
    pub fn reserve_texture(&self) -> usize {
        self.textures.reserve()
    }

    pub fn fill_texture(&self, place: usize, texture: Texture) {
        self.textures.fill(place, texture);
    }

    /// Counts work against the frame's limit on rows, where one is about 20 ns. Once this returns false the frame
    /// will be refused, and the caller must stop.
    #[inline(always)]
    pub fn charge(&mut self, rows: usize) -> bool {
        self.owed = self.owed.saturating_add(rows as u64).min(1 << 40);
        if self.owed >= LUMP {
            self.budget.rows.fetch_add(std::mem::take(&mut self.owed), Relaxed);
            self.spent = self.budget.is_spent();
        }
        !self.spent
    }

    /// Says where the next quads go in the order, and which of the nodes' crops cuts them.
    #[inline(always)]
    pub fn begin(&mut self, key: Key, crop: u32) {
        self.key = key;
        if self.crop != Some(crop) {
            self.load_crop(crop);
        }
    }

    /// Cuts them to an outline too.
    pub fn cut_to(&mut self, outline: Outline) {
        self.filled.cutter.add(outline);
        (self.crop, self.cuts) = (None, true);
    }

    /// The part of the picture that is wanted.
    pub fn window(&self) -> Pane {
        self.scope.window
    }

    /// Whether the window leaves out any of the picture.
    pub fn is_narrowed(&self) -> bool {
        self.scope.window != Pane::of_size(self.scope.camera.size.as_ivec2())
    }

    /// For quads that bring their own keys and need no cutting.
    #[inline(always)]
    pub fn room(&mut self, quads: usize) -> &mut Keyed {
        self.filled.room(quads, self.scope.sorting, self.budget)
    }

    /// An empty run, for [`Sink::add_draft`].
    pub fn take_draft(&mut self) -> Run {
        let mut draft = std::mem::take(&mut self.filled.draft);
        draft.quads.clear();
        draft.shapes.clear();
        draft
    }

    /// Cuts and adds each of a run's quads. `before` may begin anew for each.
    pub fn add_draft(&mut self, draft: Run, before: impl Fn(&mut Sink, usize)) {
        let is_copy = |at: usize| matches!(draft.quads[at].paint(), Paint::Copy | Paint::MirroredCopy);
        for (at, quad) in draft.quads.iter().enumerate() {
            before(self, at);
            let cells = if is_copy(at) {
                &[]
            } else {
                let next = (at + 1..draft.quads.len()).find(|&next| !is_copy(next));
                &draft.shapes[quad.shape.into()
                    ..next.map_or(draft.shapes.len(), |next| draft.quads[next].shape.into())]
            };
            let (mut cutter, mut pieces) = (std::mem::take(&mut self.filled.cutter), 0);
            cutter.cut(quad, cells, self.scope.shift, &mut |make| {
                let Keyed { run, keys, .. } = self.filled.room(1, self.scope.sorting, self.budget);
                make(run);
                keys.pad_with(self.key, self.scope.sorting, run.quads.len());
                pieces += 1;
            });
            let work = (1 + pieces) * cutter.edges() / 4;
            self.filled.cutter = cutter;
            if !self.charge(work) {
                break;
            }
        }
        self.filled.draft = draft;
    }

    fn load_crop(&mut self, mut crop: u32) {
        let Scope { camera, transforms, node, window, .. } = self.scope;
        (self.crop, self.cuts) = (Some(crop), crop != NONE || self.is_narrowed());
        self.filled.cutter.reset(window);
        // Those outside of the image cut that instead. A scope's slot is above those of the scopes round it.
        let is_inside = |next: &&Crop| next.scope.wrapping_add(1) >= node.wrapping_add(1);
        while let Some(next) = transforms.crops.get(crop as usize).filter(is_inside)
            && self.charge(1)
        {
            self.filled
                .cutter
                .add(Outline { corner: camera.point(next.corner), sides: camera.axes(next.sides) });
            crop = next.outer;
        }
    }
}

impl Drop for Sink<'_> {
    fn drop(&mut self) {
        if self.owed > 0 {
            self.budget.rows.fetch_add(self.owed, Relaxed);
        }
    }
}
