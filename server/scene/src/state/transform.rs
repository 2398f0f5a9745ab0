//! Where a node is in the world, and what it crops.

use glam::{DVec2, Vec4};
use multiplane_proto::columns::Attribute::{self, *};

use super::pages::{Pages, read};
use super::{Batch, Ground, NONE, Scene, Turn};

/// From a node's units to the plane, and what it does to colours.
#[derive(Clone, Copy)]
pub(crate) struct Transform {
    /// The ground under it.
    pub foot: DVec2,
    /// How far above that it is, and what it multiplies such heights by.
    pub lift: f64,
    pub rise: f64,
    pub turn: Turn,
    /// Straight alpha, from 0 to 1.
    pub tint: Vec4,
    pub key: f32,
    /// The innermost of the crops that cut it.
    pub crop: u32,
}

/// A parallelogram on the plane.
#[derive(Clone, Copy)]
pub(crate) struct Crop {
    pub corner: DVec2,
    pub sides: Turn,
    pub outer: u32,
    /// It cuts what is drawn directly in this node's image.
    pub scope: u32,
}

impl Transform {
    pub const NONE: Transform = Transform {
        foot: DVec2::ZERO,
        lift: 0.0,
        rise: 1.0,
        turn: Turn::NONE,
        tint: Vec4::ONE,
        key: 0.0,
        crop: NONE,
    };

    /// Of a row, within its parent. `origin` is its batch's.
    #[inline(always)]
    pub fn of_row(pages: &Pages, row: usize, origin: DVec2, ground: Ground) -> Transform {
        let page = |attribute: Attribute| &pages[attribute as usize];
        let pair = |attribute| DVec2::from(page(attribute).pair(row).map(f64::from));
        let tint = Vec4::from((page(Tint).word(row) * page(Visible).word(row)).to_le_bytes().map(f32::from));
        let turn = Turn::by(page(Rotation).float(row)).scaled(pair(Scale));
        Transform { rise: pair(Scale).y.abs(), turn, tint: tint / 255.0, ..Transform::NONE }
            .placed(pages, row, origin, ground)
    }

    /// With a row's place and key.
    #[inline(always)]
    pub(super) fn placed(self, pages: &Pages, row: usize, origin: DVec2, ground: Ground) -> Transform {
        Transform {
            foot: ground.plane(origin + DVec2::from(pages[Xy as usize].pair(row).map(f64::from))),
            lift: f64::from(pages[Z as usize].float(row)) * ground.lift,
            key: pages[Key as usize].float(row),
            ..self
        }
    }

    #[inline(always)]
    pub fn then(&self, child: &Transform) -> Transform {
        Transform {
            foot: self.foot + self.turn.of(child.foot),
            lift: self.lift + self.rise * child.lift,
            rise: self.rise * child.rise,
            turn: self.turn.after(child.turn),
            tint: self.tint * child.tint,
            key: child.key,
            crop: self.crop,
        }
    }

    /// Where it is drawn.
    #[inline(always)]
    pub fn at(&self) -> DVec2 {
        self.foot.with_y(self.foot.y - self.lift)
    }

    /// For a colour as in the `tint` column.
    #[inline(always)]
    pub fn tinted(&self, color: u32) -> u32 {
        let color = Vec4::from(color.to_le_bytes().map(f32::from)) * self.tint + 0.5;
        u32::from_le_bytes(color.to_array().map(|channel| channel as u8))
    }
}

impl Crop {
    /// Both as one, if both are upright, so that a deep pile of them costs no more than one.
    pub(super) fn within(self, outer: &Crop) -> Option<Crop> {
        let ends = |crop: &Crop| {
            let far = crop.corner + crop.sides.as_scale()?;
            Some([crop.corner.min(far), crop.corner.max(far)])
        };
        let (a, b) = (ends(&self).filter(|_| self.scope == outer.scope)?, ends(outer)?);
        let corner = a[0].max(b[0]);
        Some(Crop { corner, sides: Turn::NONE.scaled((a[1].min(b[1]) - corner).max(DVec2::ZERO)), ..*outer })
    }
}

impl Scene {
    /// Of one row at the present tick, through all of its ancestors. It also gives how many those are, and whether
    /// it or any of them has just teleported.
    pub(super) fn trace(&self, batch: &Batch, row: usize) -> (Transform, usize, bool) {
        let parent = self.tree.find(self.name_in(batch, Parent, row));
        let ancestors = std::iter::successors(parent.map(|slot| self.tree.node(slot)), |node| {
            self.tree.nodes.get(node.parent as usize)
        });
        let rows = ancestors.filter_map(|node| {
            let batch = self.batches.get(self.tree.tables[node.table as usize].batch)?;
            Some((batch, node.row as usize, self.ground_of(&batch.place, node.layer)))
        });
        let (mut whole, mut count, mut teleported) = (Transform::NONE, 0, false);
        for (batch, row, ground) in
            [(batch, row, self.settings.ground.unless(batch.place.plane))].into_iter().chain(rows)
        {
            let mut buffers = Default::default();
            let pages = read(batch.kind, &batch.columns, &[], row..row + 1, None, &mut buffers);
            let mut own = Transform::of_row(&pages, 0, batch.place.origin, ground);
            own.foot += batch.place.shift;
            teleported |= batch.place.was_at.has_changed(self.now) && batch.column(Teleport).get(row)[0] == 1;
            (whole, count) = (own.then(&whole), count + 1);
        }
        (whole, count, teleported)
    }
}
