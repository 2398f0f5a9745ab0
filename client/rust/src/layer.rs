//! The settings of numbered layers, and the groups that stand for them.

use multiplane_proto::command::Kind;
use multiplane_proto::set_effect::Of;
use multiplane_proto::set_layer::{Focusing, Nesting};
use multiplane_proto::{SetGroup, SetLayer, Sort};

use crate::{Effect, LayerCamera, Pending, Scene};

/// What is not set stays as it is.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct LayerOptions(SetLayer);

impl LayerOptions {
    pub fn new() -> LayerOptions {
        LayerOptions::default()
    }

    /// Changes how the layer is ordered, whatever its batches asked for.
    pub fn sort(mut self, sort: Sort) -> Self {
        self.0.set_sort(sort);
        self
    }

    /// Fixes the layer to the screen, for a HUD. Its units are the view's pixels, with y down.
    pub fn screen(mut self, screen: bool) -> Self {
        self.0.screen = Some(screen);
        self
    }

    /// Where (0, 0) of a screen layer is, as a fraction of the view from its top left.
    pub fn anchor(mut self, x: f64, y: f64) -> Self {
        self.0.anchor = Some([x, y].into());
        self
    }

    /// Hiding a layer hides the layers inside it too.
    pub fn visible(mut self, visible: bool) -> Self {
        self.0.visible = Some(visible);
        self
    }

    /// Puts it inside another layer, so that it gets that one's effect and is drawn at that one's place.
    pub fn inside(mut self, layer: i32) -> Self {
        self.0.nesting = Some(Nesting::Inside(layer));
        self
    }

    /// Takes it out of the layer that it is inside.
    pub fn outermost(mut self) -> Self {
        self.0.nesting = Some(Nesting::Outermost(true));
        self
    }

    /// The point that [`Sort::Distance`] measures from.
    pub fn focus(mut self, x: f64, y: f64) -> Self {
        self.0.focusing = Some(Focusing::Focus([x, y].into()));
        self
    }

    /// Measures from the camera's centre again.
    pub fn remove_focus(mut self) -> Self {
        self.0.focusing = Some(Focusing::RemoveFocus(true));
        self
    }
}

/// These are sent at once, each in a transaction of its own, and so outlast a rejected frame.
impl Scene {
    /// Changes the settings of a layer.
    pub fn layer(&self, layer: i32, options: LayerOptions) -> Pending<()> {
        self.layer_with(layer, Some(options), None, None)
    }

    /// Short for [`Scene::layer`] with [`LayerOptions::sort`].
    pub fn sort_layer(&self, layer: i32, sort: Sort) -> Pending<()> {
        self.layer(layer, LayerOptions::new().sort(sort))
    }

    /// Draws a layer as one image, or changes how.
    pub fn layer_effect(&self, layer: i32, effect: Effect) -> Pending<()> {
        self.layer_with(layer, None, Some(effect), None)
    }

    /// Draws a layer directly again.
    pub fn clear_layer_effect(&self, layer: i32) -> Pending<()> {
        self.layer_effect(layer, Effect::new().clear())
    }

    /// Makes a layer show others through a camera of its own, or changes that camera.
    pub fn layer_camera(&self, layer: i32, camera: LayerCamera) -> Pending<()> {
        self.layer_with(layer, None, None, Some(camera))
    }

    pub fn clear_layer_camera(&self, layer: i32) -> Pending<()> {
        self.layer_camera(layer, LayerCamera::new().clear())
    }

    /// Changes a layer's settings, effect and camera together, or not at all.
    pub fn layer_with(
        &self,
        layer: i32,
        options: Option<LayerOptions>,
        effect: Option<Effect>,
        camera: Option<LayerCamera>,
    ) -> Pending<()> {
        let options = options.map(|options| Kind::SetLayer(SetLayer { layer, ..options.0 }));
        let camera = camera.map(|camera| camera.into_command(layer));
        let effect = effect.map(|effect| effect.into_command(self, Of::Layer(layer))).transpose();
        effect.map_or_else(Pending::failed, |effect| {
            self.connection.alone(self.id, [options, effect, camera].into_iter().flatten()).map(drop)
        })
    }

    /// Makes or changes an effect for [`Rows::effect`](crate::Rows::effect). Choose any `id` from 1 up.
    pub fn effect(&self, id: u32, effect: Effect) -> Pending<()> {
        self.make(effect.into_command(self, Of::Id(id)), None, ())
    }

    /// Frees an effect, or fails while a node names it. The scene's queued changes go with this.
    pub fn clear_effect(&self, id: u32) -> Pending<()> {
        let clear = Effect::new().clear().into_command(self, Of::Id(id));
        clear.map_or_else(Pending::failed, |clear| self.connection.after_unsent(self.id, clear).map(drop))
    }

    /// Says which layer a group, from 1 up, stands for in this scene. `None` unbinds it, or fails while
    /// anything names it; the scene's queued changes go with that.
    pub fn group(&self, group: u32, layer: Option<i32>) -> Pending<()> {
        let set = Kind::SetGroup(SetGroup { group, layer });
        match layer {
            Some(_) => self.connection.alone(self.id, [set]).map(drop),
            None => self.connection.after_unsent(self.id, set).map(drop),
        }
    }
}
