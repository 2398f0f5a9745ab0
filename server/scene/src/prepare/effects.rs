//! The surfaces that effects, masks and camera layers need.

use glam::{BVec2, DVec2, IVec2};
use multiplane_proto::{Error, Mask, Rect, SetEffect, SetLayerCamera, limits};

use super::camera::{Lens, against};
use super::members::Look;
use super::pane::{Outline, Pane};
use super::passes::premultiplied_background;
use super::pieces::LEAST_ROWS;
use super::plan::{Context, Plan, PlannedRun};
use super::target::{Choice, Content, Roots, Surface, Target, Viewer};
use crate::draw::{Blend, SCRATCH, blur};
use crate::state::{NONE, Name, Transform, Turn, in_world};

/// A view's longest side and the margins of the widest blur. Edge functions and strides have room for it.
const LONGEST_SIDE: u64 = limits::VIEW_SIDE + 16 * limits::BLUR;

impl Plan {
    /// Adds the surface of something that has an effect, unless none of it can show in `run`. `node` is the one
    /// whose effect it is, if any.
    pub(super) fn add_effect(
        &mut self,
        context: Context,
        run: &PlannedRun,
        content: Content,
        effect: &SetEffect,
        node: u32,
    ) -> Result<Option<(usize, Look)>, Error> {
        self.charge(LEAST_ROWS)?;
        let (outer, world) = (&self.targets[run.target], run.world);
        let opacity =
            in_world(&effect.opacity, world).map_or(u16::MAX, |[opacity]| (opacity * 65535.0).ceil() as u16);
        let ambient = in_world(&effect.ambient, world).map(|[color]| color | 255);
        let look = Look { tint: Some([opacity; 4]), ..Look::of_surface(effect.blend()) };
        let look = if ambient.is_some() { Look { blend: Blend::Light, ..look } } else { look };
        let blur = in_world(&effect.blur, world)
            .map_or(DVec2::ZERO, |[blur]| f64::from(blur) * run.projection.pixel);
        let margin = IVec2::from(blur.to_array().map(|sigma| blur::reach(sigma) as i32));

        // A rectangle that keeps what is inside it only cuts quads. Any other mask is a surface.
        let mask = effect.mask.as_ref();
        let shape = mask.filter(|mask| mask.layer.is_none()).map(|mask| outline(context, run, mask, node));
        let (invert, sheet) =
            (mask.is_some_and(|mask| mask.invert), mask.and_then(|mask| Some((mask.sheet?, mask.frame))));
        let kept =
            shape.filter(|_| !invert).map(|outline| outline.map_or(Pane::NOTHING, |outline| outline.pane()));
        let window = kept.map_or(outer.window, |kept| outer.window.within(kept));
        if opacity == 0 || window.is_empty() || outer.normals && look.blend != Blend::Normal {
            return Ok(None);
        }
        let (outline, lens) = (shape.flatten(), outer.lens.grown(margin));
        Error::check_limit(
            "render",
            "pixels a side, with the margins of blurs,",
            lens.size().max_element() as u64,
            LONGEST_SIDE,
        )?;
        let matrix = in_world(&effect.matrix, world).filter(|_| !outer.normals);
        let surface = Surface {
            background: ambient.map_or([0; 4], premultiplied_background),
            blur,
            matrix: matrix.map(|_| self.matrices.len() as u32),
            offset: -margin,
            outline: outline.filter(|_| !invert && sheet.is_none()),
            ..Surface::default()
        };
        let (window, ids) = (window.moved(margin).grown(margin), outer.ids && ambient.is_none());
        let (at, corner, level) = (self.targets.len(), outer.corner - margin, outer.level + 1);
        self.targets.push(Target { lens, window, corner, level, ids, content, surface, ..outer.clone() });
        self.matrices.extend(matrix);

        let stencil = outline.filter(|_| surface.outline.is_none());
        let stencil = stencil.map(|outline| {
            Content::Stencil(sheet, Outline { corner: outline.corner + margin.as_dvec2(), ..outline })
        });
        let layer = mask.and_then(|mask| mask.layer).map(|layer| Content::Layers {
            roots: Roots::One(layer),
            choice: Choice::default(),
            under: None,
        });
        self.targets[at].surface.mask = stencil.or(layer).map(|content| (self.serve(at, content), invert));
        Ok(Some((at, look)))
    }

    /// Adds a target that has the same pixels as a surface, and is used in drawing it.
    pub(super) fn serve(&mut self, surface: usize, content: Content) -> usize {
        let serves = Surface { serves: true, ..Surface::default() };
        self.targets.push(Target {
            ids: false,
            normals: false,
            content,
            surface: serves,
            ..self.targets[surface].clone()
        });
        self.targets.len() - 1
    }

    /// Adds the surface of a camera layer, unless none of it can show in `run`.
    pub(super) fn add_camera(
        &mut self,
        context @ Context { scene, .. }: Context,
        run: &PlannedRun,
        camera: &SetLayerCamera,
    ) -> Option<usize> {
        let (outer, world, parent) =
            (&self.targets[run.target], run.world, find(context, camera.parent(), run.world)?);
        let Rect { x, y, width, height } = camera.viewport?;
        let [low, high] = run.ground.cover([DVec2::new(x, y), DVec2::new(x + width, y + height)]);
        let outline = Outline {
            corner: run.projection.point(low),
            sides: run.projection.axes(Turn::NONE.scaled(high - low)),
        };
        let pane = outline.pane().within(Pane::of_size(outer.lens.size()));
        let (flip, window) =
            (BVec2::new(camera.flip() & 1 != 0, camera.flip() & 2 != 0), outer.window.within(pane));
        if window.is_empty() {
            return None;
        }

        // It is drawn as it will lie in the outer picture, but for the mirroring, so it is never resampled.
        let middle = run.projection.point((low + high) / 2.0) - pane.low.as_dvec2();
        let middle = DVec2::select(flip, pane.size().as_dvec2() - middle, middle);
        let lie = if flip.x == flip.y { run.projection.turn } else { run.projection.turn.transposed() };
        let center = in_world(&camera.center, world).map_or(DVec2::ZERO, DVec2::from);
        let center = parent.at() + parent.turn.of(scene.settings.ground.plane(center));
        // By its y axis, which stays as it is when a character is mirrored to face the other way.
        let heading = Turn::towards(-parent.turn.y.perp() / parent.turn.lengths().y).transposed();
        let heading = if camera.level() || !heading.is_finite() { Turn::NONE } else { heading };
        let ([zoom], [rotation]) = (
            in_world(&camera.zoom, world).unwrap_or([1.0]),
            in_world(&camera.rotation, world).unwrap_or([0.0]),
        );
        let lens = Lens::of_viewport(&run.projection, pane.size(), middle, high - low, lie);
        let background = if outer.normals { [0; 4] } else { premultiplied_background(camera.background()) };
        self.targets.push(Target {
            lens: lens.looking(center, zoom, against(rotation).after(heading)),
            window: window.moved(-pane.low).mirrored(flip, pane.size()),
            viewer: Viewer { layer: camera.eye.map(|_| camera.layer).or(outer.viewer.layer), ..outer.viewer },
            corner: IVec2::ZERO,
            level: outer.level + 1,
            content: Content::Layers {
                roots: Roots::ShownBy(camera.layer),
                choice: Choice::default(),
                under: None,
            },
            surface: Surface {
                background,
                offset: pane.low,
                flip,
                outline: Some(outline),
                ..Surface::default()
            },
            ..outer.clone()
        });
        Some(self.targets.len() - 1)
    }
}

impl Look {
    pub(super) fn of_surface(blend: multiplane_proto::Blend) -> Look {
        Look { texture: SCRATCH, ..Look::new(None, blend) }
    }
}

/// The node with an id, if a world has it. Id 0 is the plane.
fn find<'a>(Context { scene, transforms, .. }: Context<'a>, id: u32, world: u32) -> Option<&'a Transform> {
    Some(transforms.of(if id == 0 { NONE } else { scene.tree.find(Name { id, world })? }))
}

/// Where a mask's rectangle or frame is on screen, from its top left, unless its node is gone.
fn outline(context: Context, run: &PlannedRun, mask: &Mask, owner: u32) -> Option<Outline> {
    let node =
        if mask.parent == 0 { context.transforms.of(owner) } else { find(context, mask.parent, run.world)? };
    let [low, high] = match in_world(&mask.rect, run.world) {
        Some([x, y, width, height]) => {
            run.ground.cover([DVec2::new(x, y), DVec2::new(x + width, y + height)])
        }
        None => context.stage.sheets.get(mask.sheet?)?.details[mask.frame as usize].whole,
    };
    let corner = run.projection.point(node.at() + node.turn.of(low));
    Some(Outline { corner, sides: run.projection.axes(node.turn.scaled(high - low)) })
}
