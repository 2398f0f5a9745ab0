//! The images that a frame draws in: its passes, and the surfaces within them.

use std::ops::Range;

use glam::{BVec2, DVec2, IVec2};

use super::camera::Lens;
use super::pane::{Outline, Pane};

/// An image that quads are drawn in.
#[derive(Clone)]
pub(super) struct Target {
    pub world: u32,
    pub lens: Lens,
    pub viewer: Viewer,
    /// The part of it that is wanted.
    pub window: Pane,
    /// Where it is in its view.
    pub corner: IVec2,
    /// How many others it is within.
    pub level: u32,
    pub ids: bool,
    pub normals: bool,
    pub content: Content,
    pub runs: Range<usize>,
    pub surface: Surface,
}

/// Whose eye a target sees 3D with.
#[derive(Clone, Copy)]
pub(super) struct Viewer {
    pub view: u32,
    pub camera: u32,
    /// The innermost camera layer that it is in, of those that have an eye.
    pub layer: Option<i32>,
    /// It is drawn only for picks.
    pub picks: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Content {
    /// Some layers, or those of them that are under one.
    Layers { roots: Roots, choice: Choice, under: Option<i32> },
    /// What a node's subtree has on a layer.
    Scope { layer: i32, node: u32 },
    /// For a mask: a frame of a sheet stretched over an outline, or with no frame all of that.
    Stencil(Option<(u32, u32)>, Outline),
}

#[derive(Clone, Copy)]
pub(super) enum Roots {
    Outermost,
    /// A layer's own content and the layers inside it.
    Inside(i32),
    One(i32),
    ShownBy(i32),
}

/// Which layers are shown: those that a view chooses, or all.
#[derive(Clone, Copy, Default)]
pub(super) struct Choice {
    pub view: Option<u32>,
    /// The view lists a layer that these are inside.
    pub listed: bool,
}

/// What is done with a target that is not a pass.
#[derive(Clone, Copy, Default)]
pub(super) struct Surface {
    /// It only serves the last one that does not, as its mask or its normals.
    pub serves: bool,
    /// Premultiplied.
    pub background: [u16; 4],
    pub blur: DVec2,
    pub matrix: Option<u32>,
    /// A target, and whether it is inverted.
    pub mask: Option<(usize, bool)>,
    pub normals: Option<usize>,
    /// Where it is in the target that it is drawn in, once it has been mirrored.
    pub offset: IVec2,
    pub flip: BVec2,
    pub outline: Option<Outline>,
}

impl Target {
    /// For a pass.
    pub fn of_view(viewer: Viewer, world: u32, lens: Lens, ids: bool) -> Target {
        let choice = Choice { view: Some(viewer.view), listed: false };
        Target {
            world,
            lens,
            viewer,
            window: Pane::of_size(lens.size()),
            corner: IVec2::ZERO,
            level: 0,
            ids,
            normals: false,
            content: Content::Layers { roots: Roots::Outermost, choice, under: None },
            runs: 0..0,
            surface: Surface::default(),
        }
    }
}
