//! Which part of a map a picture shows, and the parts that it is drawn in.

use anyhow::ensure;
use glam::{DVec2, UVec2};
use multiplane_proto::limits::VIEW_SIDE;
use multiplane_proto::{MapInfo, Rect};

use crate::render::choice::Choice;

/// A row of the picture is at most 4 MB.
const SIDE: f64 = (1 << 20) as f64;
/// Some minutes of work. More is a slip, or a stray cell far out in an infinite map.
const PIXELS: f64 = (1_u64 << 34) as f64;
/// Larger strips leave the caches, and smaller ones give the threads too little to share.
const STRIP_PIXELS: u32 = 1 << 21;
/// The map's pixels in a strip, which keeps its cells under the limit for a frame however far out the zoom.
const STRIP_AREA: f64 = (1 << 26) as f64;

/// The least and the greatest corner.
fn corners(Rect { x, y, width, height }: Rect) -> [DVec2; 2] {
    [DVec2::new(x, y), DVec2::new(x + width, y + height)]
}

/// What Tiled exports, and then that together with any cells that it misses.
fn extents(map: &MapInfo) -> [[DVec2; 2]; 2] {
    let [min, max] = corners(map.bounds.unwrap_or_default());
    let [low, high] = map.filled.map_or([min, max], corners);
    // Tiled rounds an odd cell's half pixel away.
    [[min, max], [min.min(low.ceil()), max.max(high.floor())]]
}

impl Choice {
    pub fn has_camera(&self) -> bool {
        self.center.is_some()
    }

    /// The options that show every cell, if the user asked for the whole map and will not get that.
    pub fn to_show_all(&self, map: &MapInfo) -> Option<String> {
        let [exported, all @ [min, max]] = extents(map);
        let size = ((max - min) * self.zoom.unwrap_or(1.0)).ceil();
        let missed = self.size.is_none() && self.center.is_none() && exported != all;
        missed.then(|| format!("--size {}x{}", size.x, size.y))
    }
}

pub struct Framing {
    pub size: UVec2,
    /// On the plane.
    pub center: DVec2,
    pub zoom: f64,
}

impl Framing {
    pub fn new(choice: &Choice, map: &MapInfo) -> anyhow::Result<Framing> {
        let [[corner, end], [min, max]] = extents(map);
        let chosen = choice.size.map(|size| UVec2::from(size).as_dvec2());
        ensure!(chosen.is_some() || (end - corner).min_element() > 0.0, "the map has no width or no height");
        let fit = chosen.filter(|_| choice.center.is_none()).map(|size| size / (max - min).max(DVec2::ONE));
        let zoom = choice.zoom.or(fit.map(DVec2::min_element)).unwrap_or(1.0);
        let size = chosen.unwrap_or(((end - corner) * zoom).floor().max(DVec2::ONE));
        ensure!(
            size.max_element() <= SIDE && size.element_product() <= PIXELS,
            "a picture of {}x{} is over the limit of {SIDE} pixels a side and {PIXELS} in all: choose a smaller --size or --zoom",
            size.x,
            size.y,
        );
        let half = size / zoom / 2.0;
        let center = match (choice.center, chosen) {
            (Some(center), _) => corner + center,
            // With the map's corner between pixels.
            (None, Some(_)) => min + half - ((size - (max - min) * zoom) / 2.0).round() / zoom,
            (None, None) => corner + half,
        };
        Ok(Framing { size: size.as_uvec2(), center, zoom })
    }

    /// Where a point of the picture is on the plane.
    pub fn at(&self, point: DVec2) -> DVec2 {
        self.center + (point - self.size.as_dvec2() / 2.0) / self.zoom
    }

    /// The size of the view that draws the picture. Those at its right and bottom edges stick out.
    pub fn part(&self) -> UVec2 {
        let pixels = STRIP_PIXELS.min((STRIP_AREA * self.zoom * self.zoom) as u32);
        let rows = (pixels / self.size.x).clamp(1, VIEW_SIDE as u32);
        let width = self.size.x.div_ceil(self.size.x.div_ceil(VIEW_SIDE as u32));
        UVec2::new(width, (1 << rows.ilog2()).min(self.size.y))
    }
}
