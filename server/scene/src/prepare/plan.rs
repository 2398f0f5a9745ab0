//! The plan of a frame: its pictures and surfaces, and what each shows, cut into runs.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use glam::DVec2;
use multiplane_proto::{Error, Pick, limits};

use super::camera::{Lens, Projection};
use super::keys::{Sorting, Standing};
use super::layers::Layers;
use super::members::{Look, Member, Members};
use super::pane::Outline;
use super::shots::Print;
use super::spans::Spans;
use super::target::{Target, Viewer};
use super::textures::Textures;
use super::walls::Wall;
use super::{passes, picks};
use crate::draw::{DrawList, RUN, Shots};
use crate::space::{Cast, Places, Shooter, Space};
use crate::state::{Ground, NONE, Pose, Scene, Settled, Stage, Transforms, View};

#[derive(Default)]
pub(super) struct Plan {
    /// One for each of the list's passes, and then the surfaces, level by level.
    pub targets: Vec<Target>,
    /// For each camera that is drawn.
    pub poses: Vec<Pose>,
    pub runs: Vec<PlannedRun>,
    pub pieces: Vec<Piece>,
    pub spans: Spans,
    pub walls: Vec<Wall>,
    pub matrices: Vec<[f32; 20]>,
    pub rows: usize,
    /// Keys that were sorted to be kept.
    pub sorted: u64,
    /// What counts against the limit on rows so far.
    pub charged: usize,
    pub members: Members,
    pub shooter: Shooter,
    /// The list's, while it is planned, the target and the layer of each that is copied, and the time that they took.
    pub(super) shots: Shots,
    pub(super) shot_targets: Vec<(usize, i32)>,
    pub shooting: Duration,
    pub(super) layers: Layers,
    /// Those of one layer of one target.
    pub(super) seen: Vec<Member>,
    /// How many times anything has been begun that is ordered by itself.
    pub(super) stacks: u32,
}

/// Up to [`RUN`] rows or cells of one layer, as one camera sees them.
#[derive(Clone)]
pub(super) struct PlannedRun {
    pub target: usize,
    pub world: u32,
    /// Runs that share this are ordered together.
    pub stack: u32,
    pub sorting: Sorting,
    /// Of its layer.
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
    /// Roughly how many sprites would take as long to place.
    pub work: usize,
}

/// A part of a member.
pub(super) struct Piece {
    pub part: Part,
    pub look: Look,
    /// The member's origin on screen.
    pub origin: DVec2,
    /// The same on the plane, from the point that its layer's depths count from.
    pub anchor: DVec2,
    /// What it hangs from, and where it comes in the tree's order, unless it is rows that may have parents.
    pub node: u32,
    pub rank: u32,
    /// If it is sorted as one.
    pub standing: Option<Standing>,
}

#[derive(Clone)]
pub(super) enum Part {
    /// Places of a batch, which never cross from one page to the next, and the first of their member's.
    Rows {
        batch: u32,
        settled: Option<Arc<Settled>>,
        places: Range<usize>,
        first: usize,
        hung: bool,
        led: bool,
    },
    /// A tilemap, and some spans.
    Tiles(u32, Range<usize>),
    /// The image of a parallax layer.
    Image(u32),
    /// A target.
    Surface(usize),
    Shot(Print),
    Stencil(Option<u32>, Outline),
}

/// What all of a plan's steps look at.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub stage: &'a Stage,
    pub scene: &'a Scene,
    pub transforms: &'a Transforms,
    pub places: &'a Places,
    pub cast: &'a Cast,
    pub textures: &'a Textures,
    /// It differs with each list.
    pub frame: u64,
    pub shortcuts: bool,
}

impl<'a> Context<'a> {
    pub fn space(self) -> Space<'a> {
        let Context { stage, scene, cast, places, transforms, .. } = self;
        Space { stage, scene, cast, places, transforms }
    }
}

impl Piece {
    pub fn loose(part: Part, look: Look) -> Piece {
        Piece { part, look, origin: DVec2::ZERO, anchor: DVec2::ZERO, node: NONE, rank: 0, standing: None }
    }
}

impl Plan {
    /// Also fills the list's passes and shots.
    pub fn make(
        &mut self,
        context: Context,
        views: &[u32],
        picks: &[Pick],
        list: &mut DrawList,
    ) -> Result<(), Error> {
        let scene = context.scene;
        passes::lay_out(scene, views, list)?;
        self.members.find(context)?;
        self.layers.find(scene, self.members.layers().chain(context.cast.layers.iter().copied()));
        self.targets.clear();
        self.poses.clear();
        self.runs.clear();
        self.walls.clear();
        self.matrices.clear();
        self.shot_targets.clear();
        self.shooter.reset(list.passes.len());
        std::mem::swap(&mut self.shots, &mut list.shots);
        self.shooting = Duration::ZERO;
        (self.rows, self.sorted, self.charged, self.stacks) = (0, 0, 0, 0);
        for (id, view) in views.iter().filter_map(|&id| Some((id, scene.views.get(id)?))) {
            for (at, camera) in view.cameras.iter().enumerate() {
                let (pose, lens) = scene.lens(view, at);
                let viewer = Viewer { view: id, camera: at as u32, layer: None, picks: false };
                self.targets.push(Target::of_view(viewer, camera.world, lens, view.ids));
                self.poses.push(pose);
            }
        }
        picks::lay_out(scene, picks, &mut self.targets, list)?;

        // Planning a target adds those that are drawn in it.
        let mut at = 0;
        while at < self.targets.len() {
            let first = self.runs.len();
            self.add_content(context, at)?;
            self.targets[at].runs = first..self.runs.len();
            at += 1;
            Error::check_limit(
                "render",
                "surfaces in a frame",
                (self.targets.len() - list.passes.len()) as u64,
                limits::FRAME_SURFACES,
            )?;
        }
        self.add_depths(context, list)?;
        std::mem::swap(&mut self.shots, &mut list.shots);
        list.jobs.used = list.shots.texels as u64;
        Ok(())
    }

    /// Lets go of the parts of the scene that it holds.
    pub fn release(&mut self) {
        self.shots.clear();
        self.pieces.clear();
        self.spans.clear();
    }

    pub fn charge(&mut self, rows: usize) -> Result<(), Error> {
        self.charged = self.charged.saturating_add(rows);
        Error::check_limit("render", "rows in a frame", self.charged as u64, limits::FRAME_ROWS)
    }

    /// An empty run that is ordered by itself, as declared.
    pub fn next_stack(&mut self, target: usize, (projection, ground): (Projection, Ground)) -> PlannedRun {
        self.stacks += 1;
        PlannedRun {
            target,
            world: self.targets[target].world,
            stack: self.stacks,
            sorting: Sorting::DECLARED,
            projection,
            ground,
            walls: 0..0,
            has_floor: false,
            lone: false,
            pieces: 0..0,
            rows: 0,
            work: 0,
        }
    }

    /// `empty` is a run of the piece's stack.
    pub fn add_piece(&mut self, empty: &PlannedRun, rows: usize, piece: Piece) {
        self.add_heavy_piece(empty, rows, rows, piece);
    }

    pub fn add_heavy_piece(&mut self, empty: &PlannedRun, rows: usize, work: usize, piece: Piece) {
        let at = self.pieces.len();
        self.pieces.push(piece);
        self.rows += rows;
        match self.runs.last_mut() {
            Some(run) if (run.stack, run.lone) == (empty.stack, empty.lone) && run.work + work <= RUN => {
                run.pieces.end += 1;
                (run.rows, run.work) = (run.rows + rows, run.work + work);
            }
            _ => self.runs.push(PlannedRun { pieces: at..at + 1, rows, work, ..empty.clone() }),
        }
    }
}

impl Scene {
    /// Of one of a view's cameras, with its pose as it draws.
    pub(super) fn lens(&self, view: &View, camera: usize) -> (Pose, Lens) {
        let mut pose = self.pose(view, camera);
        let lens = Lens::new(view, &mut pose, &self.settings.ground);
        (pose, lens)
    }
}
