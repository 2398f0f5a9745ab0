//! Pictures of a scene, and their cameras.

use multiplane_proto::command::Kind;
use multiplane_proto::{
    self as proto, CameraWorlds, Encoding, Format, Frame, FreeView, LayerChoice, SetCamera, SetCameras,
    SetView,
};

use crate::connection::timeless;
use crate::{Error, Eyes, Image, Lens, Moment, Pending, Scene, Sight, Tick, Values};

/// What is not set stays as it is. A new view is raw RGBA on opaque black, and shows all layers.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ViewOptions(SetView);

impl From<(u32, u32)> for ViewOptions {
    fn from((width, height): (u32, u32)) -> ViewOptions {
        ViewOptions::new().size(width, height)
    }
}

impl ViewOptions {
    pub fn new() -> ViewOptions {
        ViewOptions::default()
    }

    pub fn size(mut self, width: u32, height: u32) -> Self {
        (self.0.width, self.0.height) = (Some(width), Some(height));
        self
    }

    /// Straight-alpha RGBA.
    pub fn background(mut self, rgba: [u8; 4]) -> Self {
        self.0.background = Some(u32::from_be_bytes(rgba));
        self
    }

    pub fn format(mut self, format: Format) -> Self {
        self.0.set_format(format);
        self
    }

    pub fn encoding(mut self, encoding: Encoding) -> Self {
        self.0.set_encoding(encoding);
        self
    }

    /// Shows only these layers.
    pub fn layers(mut self, layers: impl IntoIterator<Item = i32>) -> Self {
        self.0.layers = Some(LayerChoice { layers: layers.into_iter().collect(), except: false });
        self
    }

    /// Shows every layer but these.
    pub fn layers_except(mut self, layers: impl IntoIterator<Item = i32>) -> Self {
        self.0.layers = Some(LayerChoice { layers: layers.into_iter().collect(), except: true });
        self
    }

    /// Gives the view a camera for each of these worlds. By default it has one for every world.
    pub fn cameras(mut self, worlds: impl IntoIterator<Item = u32>) -> Self {
        self.0.cameras = Some(CameraWorlds { worlds: worlds.into_iter().collect() });
        self
    }

    /// Also returns [`Image::ids`].
    pub fn ids(mut self, ids: bool) -> Self {
        self.0.ids = Some(ids);
        self
    }

    /// Also returns [`Image::depths`].
    pub fn depth(mut self, depth: bool) -> Self {
        self.0.depth = Some(depth);
        self
    }

    /// Samples in a pixel of 3D: 1, or by default 4.
    pub fn samples(mut self, samples: u32) -> Self {
        self.0.samples = Some(samples);
        self
    }

    /// Lays each picture out as one plane for each channel.
    pub fn channels_first(mut self, channels_first: bool) -> Self {
        self.0.channels_first = Some(channels_first);
        self
    }

    /// Draws each picture this many times as large, from 1 to 8, and then averages it down by area.
    pub fn supersample(mut self, x: f64, y: f64) -> Self {
        self.0.supersample = Some([x, y].into());
        self
    }

    pub(crate) fn into_command(self, id: u32) -> Kind {
        Kind::SetView(SetView { id, ..self.0 })
    }
}

/// What is not set stays as it is. At first a world unit is a pixel, and (0, 0) is the top left.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Camera(proto::Camera);

impl Camera {
    pub fn new() -> Camera {
        Camera::default()
    }

    /// The world point in the middle of the view.
    pub fn center(mut self, x: f64, y: f64) -> Self {
        self.0.center = Some([x, y].into());
        self
    }

    /// Above 1 magnifies.
    pub fn zoom(mut self, zoom: f64) -> Self {
        (self.0.zoom, self.0.zoom_y) = (Some(zoom), None);
        self
    }

    /// A zoom for each axis of the screen.
    pub fn zoom_xy(mut self, across: f64, down: f64) -> Self {
        (self.0.zoom, self.0.zoom_y) = (Some(across), Some(down));
        self
    }

    /// Turns the camera clockwise.
    pub fn rotation(mut self, radians: f64) -> Self {
        self.0.rotation = Some(radians);
        self
    }

    /// Keeps the camera, and unrotated sprites, on whole pixels.
    pub fn snap(mut self, snap: bool) -> Self {
        self.0.snap = Some(snap);
        self
    }
}

/// Columns with a row for each of a view's cameras. What is not set stays as it is.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Cameras(SetCameras);

impl Cameras {
    pub fn new() -> Cameras {
        Cameras::default()
    }

    pub fn center<'a>(mut self, center: impl Into<Values<'a, [f64; 2]>>) -> Self {
        self.0.center = Some(center.into().into());
        self
    }

    pub fn zoom<'a>(mut self, zoom: impl Into<Values<'a, f64>>) -> Self {
        self.0.zoom = Some(zoom.into().into());
        self
    }

    /// A zoom for each axis of the screen.
    pub fn zoom_xy<'a>(mut self, zoom: impl Into<Values<'a, [f64; 2]>>) -> Self {
        self.0.zoom = Some(zoom.into().into());
        self
    }

    pub fn rotation<'a>(mut self, radians: impl Into<Values<'a, f64>>) -> Self {
        self.0.rotation = Some(radians.into().into());
        self
    }
}

#[derive(Clone)]
pub struct View {
    pub(crate) scene: Scene,
    pub(crate) id: u32,
}

impl View {
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Queues a change of size, background, format or layers.
    pub fn configure(&self, options: impl Into<ViewOptions>) {
        self.scene.queue(self.id, options.into().into_command(self.id));
    }

    /// Queues a move of each camera.
    pub fn cameras(&self, cameras: Cameras) {
        let set = SetCameras { view: self.id, ..cameras.0 };
        self.scene.queue(self.id, Kind::SetCameras(set.into()));
    }

    /// Queues a move of the camera, or the same move of all of them.
    pub fn camera(&self, camera: Camera) {
        let set = SetCamera { view: self.id, camera: Some(camera.0) };
        self.scene.queue(self.id, Kind::SetCamera(set));
    }

    /// Queues a change of what the cameras see 3D with: an [`Eye`](crate::Eye) for all, or [`Eyes`].
    pub fn eye(&self, eyes: impl Into<Eyes>) {
        self.steer(None).eye(eyes);
    }

    /// Sends the scene's queued changes, ends its tick and draws this view.
    pub fn render(&self) -> Pending<Image> {
        self.render_at(Tick::Next)
    }

    /// As [`View::render`], but without ending the tick.
    pub fn redraw(&self) -> Pending<Image> {
        self.render_at(Tick::Keep)
    }

    /// Sends the scene's queued changes, and says where each camera then is, with no picture.
    pub fn lenses(&self) -> Pending<Vec<Lens>> {
        self.scene.locate(self, false).map(|(lenses, _)| lenses)
    }

    /// As [`View::lenses`], for 3D. There are none until the scene has 3D or an eye has been set.
    pub fn sights(&self) -> Pending<Vec<Sight>> {
        let frame = Frame { locate: vec![self.id], ..timeless(self.scene.id, Vec::new()) };
        let answer = self.scene.connection.frame(frame);
        answer.map(|answer| answer.located.iter().flat_map(|image| Sight::all(&image.eyes)).collect())
    }

    pub fn free(&self) -> Pending<()> {
        self.scene.supersede(self.id, Kind::FreeView(FreeView { id: self.id }))
    }

    /// As [`View::render`], with a say in the tick and the fraction.
    pub fn render_at(&self, moment: impl Into<Moment>) -> Pending<Image> {
        self.scene.render_at(moment, &[self]).and_then(|mut rendered| {
            rendered.images.pop().ok_or_else(|| Error::Ended("the daemon sent no image".into()))
        })
    }
}
