//! Cameras that the daemon moves. A camera follows, is kept in its bounds, shakes and snaps, in that
//! order, and all of it is a function of ticks.

use multiplane_proto::command::Kind;
use multiplane_proto::steer::{Bounding, Following};
use multiplane_proto::{self as proto, Steer};

use crate::{Error, Eyes, Scene, Sprites, View};

/// A rectangle of the world, or of the scene's plane. `[x, y, width, height]` is one of the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    pub rect: [f64; 4],
    pub plane: bool,
}

impl From<[f64; 4]> for Region {
    fn from(rect: [f64; 4]) -> Region {
        Region { rect, plane: false }
    }
}

#[derive(Clone)]
#[must_use]
pub struct Follow(proto::Follow, Option<Scene>);

impl Follow {
    /// Follows the first row with this id in the camera's own world. While there is none, it stays.
    pub fn sprite(sprites: &Sprites, id: u32) -> Follow {
        let follow = proto::Follow { batch: Some(sprites.id), id, ..Default::default() };
        Follow(follow, Some(sprites.scene.clone()))
    }

    /// Follows the centre that the camera is given, so that it can be smoothed.
    pub fn center() -> Follow {
        Follow(proto::Follow::default(), None)
    }

    /// The ticks in which the camera covers half of the way that is left. With 0 it keeps up.
    pub fn smoothing(mut self, ticks: f64) -> Self {
        self.0.smoothing = ticks;
        self
    }

    /// A box about the centre, on the plane, in which the target moves freely.
    pub fn dead_zone(mut self, width: f64, height: f64) -> Self {
        self.0.dead_zone = Some([width, height].into());
        self
    }

    /// Added to the target, on the plane.
    pub fn offset(mut self, x: f64, y: f64) -> Self {
        self.0.offset = Some([x, y].into());
        self
    }
}

/// A region to show whole. Anything that is a [`Region`] is one with no margin.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Fit {
    region: Region,
    margin: f64,
    stretch: bool,
}

impl<R: Into<Region>> From<R> for Fit {
    fn from(region: R) -> Fit {
        Fit::new(region)
    }
}

impl Fit {
    pub fn new(region: impl Into<Region>) -> Fit {
        Fit { region: region.into(), margin: 0.0, stretch: false }
    }

    /// Pixels to leave on each side.
    pub fn margin(self, margin: f64) -> Self {
        Fit { margin, ..self }
    }

    /// Lets the zoom differ by axis, so that the region fills the view.
    pub fn stretch(self, stretch: bool) -> Self {
        Fit { stretch, ..self }
    }
}

/// Smooth noise that depends only on the seed and the ticks since it began.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Shake(proto::Shake);

impl Shake {
    /// Moves the centre at most this far along each axis of the plane.
    pub fn new(amplitude: f64) -> Shake {
        Shake(proto::Shake { amplitude, ..Default::default() })
    }

    /// The furthest that it turns the camera.
    pub fn angle(mut self, radians: f64) -> Self {
        self.0.angle = radians;
        self
    }

    /// The ticks over which it fades to nothing. By default it goes on.
    pub fn duration(mut self, ticks: f64) -> Self {
        self.0.duration = ticks;
        self
    }

    /// Ticks from one random position to the next. The default is 2.
    pub fn period(mut self, ticks: f64) -> Self {
        self.0.period = Some(ticks);
        self
    }

    pub fn seed(mut self, seed: u64) -> Self {
        self.0.seed = seed;
        self
    }
}

/// Some of a view's cameras, from [`View::steer`]. Every call queues a change.
#[derive(Clone, Copy)]
pub struct Steering<'a> {
    view: &'a View,
    cameras: Option<&'a [u32]>,
}

impl Steering<'_> {
    pub fn follow(self, Follow(follow, scene): Follow) -> Result<(), Error> {
        if let Some(scene) = scene {
            self.view.scene.check_same(&scene, "a camera cannot follow another scene's sprite")?;
        }
        self.queue(Steer { following: Some(Following::Follow(follow)), ..Steer::default() });
        Ok(())
    }

    /// Leaves the cameras where following has taken them.
    pub fn stop_following(self) {
        self.queue(Steer { following: Some(Following::StopFollowing(true)), ..Steer::default() });
    }

    /// Keeps the picture within a region, or centred on it where the region is smaller.
    pub fn bounds(self, region: impl Into<Region>) {
        let Region { rect, plane } = region.into();
        self.queue(Steer { bounding: Some(Bounding::Bounds(rect.into())), plane, ..Steer::default() });
    }

    pub fn remove_bounds(self) {
        self.queue(Steer { bounding: Some(Bounding::RemoveBounds(true)), ..Steer::default() });
    }

    /// Sets the centre and the zoom, once.
    pub fn fit(self, fit: impl Into<Fit>) {
        let Fit { region: Region { rect, plane }, margin, stretch } = fit.into();
        let fit = Some(proto::Fit { rect: Some(rect.into()), margin, stretch });
        self.queue(Steer { fit, plane, ..Steer::default() });
    }

    /// Starts a shake, in place of any other. `Shake::new(0.0)` stops one.
    pub fn shake(self, shake: Shake) {
        self.queue(Steer { shake: Some(shake.0), ..Steer::default() });
    }

    /// Makes the cameras jump to their places in this tick, with no smoothing or interpolation.
    pub fn teleport(self) {
        self.queue(Steer { teleport: true, ..Steer::default() });
    }

    /// Changes what the cameras see 3D with. Columns have a row for each of them.
    pub fn eye(self, eyes: impl Into<Eyes>) {
        self.queue_with(|view, cameras| eyes.into().into_command(view, cameras));
    }

    fn queue(self, steer: Steer) {
        self.queue_with(|view, cameras| Kind::Steer(Steer { view, cameras, ..steer }.into()));
    }

    fn queue_with(self, command: impl FnOnce(u32, Vec<u32>) -> Kind) {
        // To the daemon, an empty list means every camera.
        if !self.cameras.is_some_and(<[u32]>::is_empty) {
            let view = self.view.id;
            self.view.scene.queue(view, command(view, self.cameras.unwrap_or_default().to_vec()));
        }
    }
}

/// Each of the calls of [`Steering`], for all of the view's cameras.
impl View {
    /// The cameras at these places in the view's list, or with `None` all of them.
    pub fn steer<'a>(&'a self, cameras: Option<&'a [u32]>) -> Steering<'a> {
        Steering { view: self, cameras }
    }

    pub fn follow(&self, follow: Follow) -> Result<(), Error> {
        self.steer(None).follow(follow)
    }

    pub fn stop_following(&self) {
        self.steer(None).stop_following();
    }

    pub fn bounds(&self, region: impl Into<Region>) {
        self.steer(None).bounds(region);
    }

    pub fn remove_bounds(&self) {
        self.steer(None).remove_bounds();
    }

    pub fn fit(&self, fit: impl Into<Fit>) {
        self.steer(None).fit(fit);
    }

    pub fn shake(&self, shake: Shake) {
        self.steer(None).shake(shake);
    }

    pub fn teleport(&self) {
        self.steer(None).teleport();
    }
}
