//! The kinds of batch that are not sprites or nodes. Each turns its rows into quads through a [`Sink`], and none
//! needs to know of the tree, of order or of crops.

mod heatmaps;
mod lights;
mod particles;
mod shapes;
mod texts;

use std::sync::Arc;

use glam::DVec2;
use multiplane_proto::BatchKind;
use multiplane_proto::columns::Attribute;

use super::camera::Projection;
use super::keys::Keys;
use super::members::{Look, premultiplied};
use super::plan::Context;
use super::sink::Sink;
use super::stance::Stance;
use crate::draw::{Blend, Quad};
use crate::state::{Batch, LIST, List, NONE, Page, Style, Transform, Turn};

/// Some rows of a batch, as one camera sees them.
pub(super) struct Figures<'a> {
    pub context: Context<'a>,
    pub batch: &'a Batch,
    pub style: &'a Style,
    pub look: Look,
    pub world: u32,
    pub projection: &'a Projection,
    /// How many there are, and how many of the batch's rows in this world and layer come before them.
    pub count: usize,
    pub first: usize,
    pub stance: Stance<'a>,
    /// Where on screen the point is that they are measured from.
    pub origin: DVec2,
    /// One for each row.
    pub keys: &'a Keys,
}

/// A row on screen. Pixels are those that are drawn.
pub(super) struct Posed {
    /// Its `xy`.
    pub at: DVec2,
    /// From the units of the plane that its parent has, and of the world, to pixels.
    pub parent: Turn,
    pub parent_ground: Turn,
    /// Its own rotation and scale.
    pub own: Turn,
    /// With its id and blend, and all that tints it. It is a copy, with no bounds or texels yet.
    pub blank: Quad,
}

impl Posed {
    /// From its own units to pixels, for a kind that stands upright, where y is down.
    #[inline(always)]
    pub fn upright(&self) -> Turn {
        self.parent.after(self.own)
    }
}

impl<'a> Figures<'a> {
    pub fn draw(&self, sink: &mut Sink) {
        match self.batch.kind {
            BatchKind::Unspecified | BatchKind::Sprites | BatchKind::Nodes => {}
            BatchKind::Meshes | BatchKind::Lamps | BatchKind::Suns => {}
            BatchKind::Texts => texts::draw(self, sink),
            BatchKind::Heatmaps => heatmaps::draw(self, sink),
            BatchKind::Lights => lights::draw(self, sink),
            BatchKind::Emitters => particles::draw(self, sink),
            _ => shapes::draw(self, sink),
        }
    }

    /// One of its kind's columns, at the time that is drawn.
    #[inline(always)]
    pub fn page(&self, attribute: Attribute) -> &'a Page<'a> {
        &self.stance.pages[attribute as usize]
    }

    #[inline(always)]
    pub fn float(&self, attribute: Attribute, row: usize) -> f64 {
        self.page(attribute).float(row).into()
    }

    /// A value with one element has it twice.
    #[inline(always)]
    pub fn pair(&self, attribute: Attribute, row: usize) -> DVec2 {
        self.page(attribute).pair(row).map(f64::from).into()
    }

    /// A row's text, points or values.
    #[inline(always)]
    pub fn list(&self, row: usize) -> &'a Arc<List> {
        &self.batch.lists[self.stance.pages[LIST].word(row) as usize]
    }

    /// Readies the sink for a row's quads, unless it is hidden. Rows must be begun in order.
    #[inline(always)]
    pub fn begin(&self, row: usize, sink: &mut Sink) -> Option<Posed> {
        let tint = self.page(Attribute::Tint).word(row) * self.page(Attribute::Visible).word(row);
        let parent = self.stance.hanging.as_ref().map(|hanging| hanging.parent(row));
        let tint =
            self.look.tinted(premultiplied(parent.map_or(tint, |parent| parent.tinted(tint)).to_le_bytes()));
        let (foot, lift) = self.stance.place(row);
        let at = self.origin + self.projection.pixels(foot.with_y(foot.y - lift));
        let axes = self.projection.axes(parent.unwrap_or(&Transform::NONE).turn);
        if tint[3] == 0 || !(at.is_finite() && axes.is_finite()) || !sink.charge(0) {
            return None;
        }
        sink.begin(self.keys.get(row), parent.map_or(NONE, |parent| parent.crop));
        let ground = self.stance.ground;
        Some(Posed {
            at,
            parent: axes,
            parent_ground: axes.after(Turn { x: ground.plane(DVec2::X), y: ground.plane(DVec2::Y) }),
            own: Turn::by(self.page(Attribute::Rotation).float(row)).scaled(self.pair(Attribute::Scale, row)),
            blank: Quad { id: self.stance.id(row), ..self.look.blank(tint) },
        })
    }

    /// From a row's own units to pixels, for a kind that lies on the ground. Where y is up, so is its own y.
    #[inline(always)]
    pub fn lying(&self, posed: &Posed) -> Turn {
        let Turn { x, y } = posed.own;
        // Angles are clockwise on screen.
        let own = if self.stance.ground.is_y_up() {
            Turn { x: x.with_y(-x.y), y: y.with_x(-y.x) }
        } else {
            posed.own
        };
        posed.parent_ground.after(own)
    }

    /// As `lying`, for what `pixel_size` applies to.
    #[inline(always)]
    pub fn sized(&self, posed: &Posed) -> Turn {
        if !self.style.set.pixel_size() {
            return self.lying(posed);
        }
        self.facing(posed).scaled(DVec2::new(1.0, if self.stance.ground.is_y_up() { -1.0 } else { 1.0 }))
    }

    /// Whether its blend makes two halves of a pixel, drawn one after the other, come to about a whole.
    pub fn adds_up(&self) -> bool {
        self.look.blend != Blend::Normal
    }

    /// From a row's own units to pixels, with `pixel_size`. Its y is down.
    #[inline(always)]
    pub fn facing(&self, posed: &Posed) -> Turn {
        posed.own.zoomed(self.projection.pixel)
    }
}
