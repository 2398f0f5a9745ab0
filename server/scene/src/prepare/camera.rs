//! From the scene's plane to the pixels of a view, or of a surface.

use glam::{DAffine2, DVec2, IVec2};

use crate::state::{Ground, Layer, Pose, Turn, View, cover};

/// Its pixels are those that are drawn, which in a supersampled view are more than the client gets.
#[derive(Clone, Copy)]
pub(super) struct Projection {
    pub size: DVec2,
    pub zoom: DVec2,
    /// Comes before the zoom, and makes no axis longer.
    pub turn: Turn,
    back: Turn,
    pub upright: bool,
    pub snap: bool,
    /// The size of one of the client's pixels.
    pub pixel: DVec2,
    /// The point in the middle of the view, and where that is.
    pub center: DVec2,
    middle: DVec2,
    /// With snap: the whole pixels from the plane's origin to the top left corner.
    corner: DVec2,
}

/// How the layers of a picture are projected.
#[derive(Clone, Copy)]
pub(super) struct Lens {
    pub camera: Projection,
    /// For a layer that is fixed to the screen with no anchor. Its centre is half of the screen's size.
    screen: Projection,
}

impl Lens {
    /// Also gives the pose its snapped centre.
    pub fn new(view: &View, pose: &mut Pose, ground: &Ground) -> Lens {
        let (size, half) = (DVec2::from(view.drawn_size().map(f64::from)), view.half_size());
        let screen = Projection {
            size,
            zoom: size / (half * 2.0),
            pixel: size / (half * 2.0),
            turn: Turn::NONE,
            back: Turn::NONE,
            upright: true,
            snap: pose.snap,
            center: half,
            middle: size / 2.0,
            corner: DVec2::ZERO,
        };
        let camera = screen.looking(ground.plane(pose.center), pose.zoom, against(pose.rotation));
        if pose.snap {
            pose.center = ground.world(camera.center);
        }
        Lens { camera, screen }
    }

    /// For a picture of `size` pixels that shows a viewport of `extent` units, with its middle at `middle`. The
    /// viewport is one that `outer` projects, and is then turned by `turn`.
    pub fn of_viewport(outer: &Projection, size: IVec2, middle: DVec2, extent: DVec2, turn: Turn) -> Lens {
        let (back, upright) = (turn.transposed(), turn == Turn::NONE);
        let mut screen =
            Projection { size: size.as_dvec2(), turn, back, upright, center: extent / 2.0, middle, ..*outer };
        screen.corner = screen.whole(screen.pixels(screen.center) - middle, 0.5);
        Lens { camera: screen, screen }
    }

    pub fn looking(&self, center: DVec2, zoom: f64, turn: Turn) -> Lens {
        Lens { camera: self.screen.looking(center, DVec2::splat(zoom), turn), ..*self }
    }

    /// With more pixels on every side.
    pub fn grown(&self, margin: IVec2) -> Lens {
        let margin = margin.as_dvec2();
        let grown = |it: Projection| Projection {
            size: it.size + 2.0 * margin,
            middle: it.middle + margin,
            corner: it.corner - margin,
            ..it
        };
        Lens { camera: grown(self.camera), screen: grown(self.screen) }
    }

    pub fn size(&self) -> IVec2 {
        self.camera.size.as_ivec2()
    }

    /// In the units of a layer that is fixed to it.
    pub fn screen_size(&self) -> DVec2 {
        2.0 * self.screen.center
    }

    pub fn screen_to_pixels(&self) -> DAffine2 {
        let Turn { x, y } = self.screen.axes(Turn::NONE);
        DAffine2::from_cols(x, y, self.screen.middle - self.screen.pixels(self.screen.center))
    }

    /// `ground` is the scene's.
    pub fn for_layer(&self, layer: &Layer, ground: Ground) -> (Projection, Ground) {
        if !layer.screen {
            return (self.camera, ground);
        }
        let (screen, extent) = (self.screen, self.screen_size());
        let corner = screen.corner + screen.pixels((0.5 - layer.anchor * extent).floor());
        (Projection { center: (0.5 - layer.anchor) * extent, corner, ..screen }, Ground::FLAT)
    }
}

/// What the world appears to do when a camera turns.
pub(super) fn against(rotation: f64) -> Turn {
    let (sin, cos) = if rotation == 0.0 { (0.0, 1.0) } else { libm::sincos(-rotation) };
    Turn::towards(DVec2::new(cos, sin))
}

impl Projection {
    /// A camera on this screen.
    fn looking(&self, center: DVec2, zoom: DVec2, turn: Turn) -> Projection {
        let turn = self.turn.after(turn);
        let mut camera = Projection {
            zoom: zoom * self.zoom,
            turn,
            back: turn.transposed(),
            upright: turn == Turn::NONE,
            center,
            ..*self
        };
        if self.snap {
            camera.corner = self.whole(camera.pixels(center) - self.middle, 0.5);
            camera.center = camera.units(camera.corner + self.middle);
        }
        camera
    }

    /// Rounded to whole pixels of the client's, up from a fraction of `1 - bias`.
    pub fn whole(&self, pixels: DVec2, bias: f64) -> DVec2 {
        (pixels / self.pixel + bias).floor() * self.pixel
    }

    /// For something whose units are this many of the plane's.
    pub fn scaled(&self, scale: f64) -> Projection {
        Projection { zoom: self.zoom * scale, ..*self }
    }

    /// One whose units are its pixels.
    pub fn of_pixels(&self) -> Projection {
        Projection { zoom: DVec2::ONE, turn: Turn::NONE, back: Turn::NONE, upright: true, ..*self }
    }

    /// For something that a node turns and scales, unless that leaves nothing of it. Only offsets go through it.
    pub fn through(&self, turn: Turn) -> Option<Projection> {
        let projection = match turn.as_scale().filter(|scale| self.upright && scale.min_element() > 0.0) {
            Some(scale) => Projection { zoom: self.zoom * scale, ..*self },
            None => {
                let longest = turn.lengths().max_element();
                let turn = self.turn.after(turn.scaled(DVec2::splat(longest.recip())));
                Projection { turn, back: turn.inverse(), upright: false, ..self.scaled(longest) }
            }
        };
        (projection.back.is_finite() && projection.zoom.is_finite() && projection.zoom.recip().is_finite())
            .then_some(projection)
    }

    /// An offset on the plane, as an offset on screen.
    #[inline(always)]
    pub fn pixels(&self, offset: DVec2) -> DVec2 {
        self.turn.of(offset) * self.zoom
    }

    /// A map on to the plane, as one on to the screen.
    #[inline(always)]
    pub fn axes(&self, turn: Turn) -> Turn {
        self.turn.after(turn).zoomed(self.zoom)
    }

    /// The inverse of `pixels`.
    pub fn units(&self, offset: DVec2) -> DVec2 {
        self.back.of(offset / self.zoom)
    }

    /// Where a point of the plane is on screen.
    pub fn point(&self, at: DVec2) -> DVec2 {
        if self.snap { self.pixels(at) - self.corner } else { self.pixels(at - self.center) + self.middle }
    }

    /// The rectangle that holds all that is in view, measured from a point that is at `origin` on screen.
    pub fn seen_from(&self, origin: DVec2) -> [DVec2; 2] {
        cover([-origin, self.size - origin], |corner| self.units(corner))
    }

    /// The fewest pixels that a unit along each axis of something upright can take.
    #[inline(always)]
    pub fn least_zoom(&self, turned: bool) -> DVec2 {
        if self.upright && !turned { self.zoom } else { DVec2::splat(self.zoom.min_element()) }
    }
}
