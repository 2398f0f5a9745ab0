//! The settings of a numbered layer.

use multiplane_proto::{SetLayer, Sort};

/// What is not set stays as it is.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct LayerOptions(pub(crate) SetLayer);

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
}
