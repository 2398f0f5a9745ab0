//! Point and cone lights. Each is one quad, whose map leads from pixels to the light's own axes.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, IVec2};
use multiplane_proto::columns::Attribute;

use super::Figures;
use crate::draw::{Blend, Edge, Light, Paint, Quad, Shape, WHITE};
use crate::prepare::pane::Pane;
use crate::prepare::shape::round;
use crate::prepare::sink::Sink;
use crate::state::Turn;

/// A light's map is fitted to what it covers within this many pixels of the picture. So unless it is larger than
/// that, its pixels are the same wherever the picture cuts it, and if it is, those in view keep their precision.
const MARGIN: f64 = 4096.0;
/// No u or v is further from 0 than two to this power, but for rounding.
const COORDINATE_BITS: i32 = 28;
/// With one angle, this part of a cone fades, but no more radians than the second.
const SOFTNESS: (f64, f64) = (0.2, 0.4);
/// Any lower, and the slopes that face a light would outgrow their fixed point.
const LEAST_ELEVATION: f64 = 1.0 / 32.0;

pub(super) fn draw(figures: &Figures, sink: &mut Sink) {
    for row in 0..figures.count {
        let Some(posed) = figures.begin(row, sink) else { continue };
        let own = if figures.style.set.pixel_size() { figures.facing(&posed) } else { posed.upright() };
        let axes = own.scaled(DVec2::splat(figures.float(Attribute::Radius, row)));
        let (lamp, size) = (Lamp { at: posed.at, axes }, figures.projection.size);
        let reach = axes.transposed().lengths();
        if !((lamp.at + reach).cmpgt(DVec2::ZERO) & (lamp.at - reach).cmplt(size)).all() {
            continue;
        }
        let cone = Cone::new(figures.pair(Attribute::Cone, row));
        let Some((tint, gain)) = color(posed.blank.tint, figures.float(Attribute::Intensity, row)) else {
            continue;
        };
        let Some((pane, shape)) = lamp.map(cone, size) else { continue };

        let (blend, paint) = (Blend::Additive as u8, Paint::Light as u8);
        let quad = Quad { bounds: pane.bounds(), tint, id: 0, blend, paint, ..posed.blank };
        let [dark, fade] = cone.map_or([0; 2], Cone::bearings);
        let (toward, slope) = (
            lamp.toward(figures.float(Attribute::Elevation, row)),
            (1u32 << 31).div_ceil(fade.max(1) as u32),
        );
        let light = bytemuck::cast(Light { toward, dark, fade, slope, gain });
        sink.add(1, |run| match cone.and_then(|cone| lamp.edges(cone, pane)) {
            Some(edges) => {
                let [first, second] = bytemuck::cast(edges);
                run.add(
                    quad,
                    [Shape { shift_and_outline: shape.shift() | 0x20, ..shape }, first, second, light],
                );
            }
            None => run.add(quad, [shape, light]),
        });
    }
}

/// The quad's tint and the light's gain, unless it is black. Its alpha is that of its brightest channel.
fn color([red, green, blue, _]: [u16; 4], intensity: f64) -> Option<([u16; 4], u32)> {
    let channels = [red, green, blue, red.max(green).max(blue)];
    let channels = channels.map(|channel| f64::from(channel) / 65535.0 * intensity);
    let gain = (channels[3].ceil() as u32).next_power_of_two().ilog2();
    let tint = channels.map(|channel| round(channel / f64::from(1 << gain) * f64::from(WHITE)) as u16);
    (tint[3] > 0).then_some((tint, gain))
}

/// Directions in a light's own axes, on the side where v is not negative.
#[derive(Clone, Copy)]
struct Cone {
    dark: DVec2,
    full: DVec2,
}

impl Cone {
    /// `None` if it is lit all round.
    fn new(DVec2 { x: lit, y: full }: DVec2) -> Option<Cone> {
        if lit.min(full) >= TAU - 1e-6 {
            return None;
        }
        let full = if full == lit { lit - (SOFTNESS.0 * lit).min(SOFTNESS.1) } else { full.min(lit) };
        let [dark, full] = [lit, full].map(|angle| {
            let (sin, cos) = libm::sincos((angle / 2.0).min(PI));
            DVec2::new(cos, sin)
        });
        Some(Cone { dark, full })
    }

    /// As [`Light::dark`] and [`Light::fade`].
    fn bearings(self) -> [i32; 2] {
        let [dark, full] = [self.dark, self.full].map(|way| {
            let acute = way.y / way.abs().element_sum();
            round(if way.x < 0.0 { 2.0 - acute } else { acute } * f64::from(1 << Light::BEARING_BITS))
        });
        [dark, (dark - full).max(1)]
    }
}

/// A light on screen.
#[derive(Clone, Copy)]
struct Lamp {
    at: DVec2,
    /// From radii to pixels.
    axes: Turn,
}

impl Lamp {
    /// The corners of the box round what it lights, from its centre.
    fn extent(&self, cone: Option<Cone>) -> [DVec2; 2] {
        let (furthest, reach) = (self.axes.transposed(), self.axes.transposed().lengths());
        let Some(Cone { dark, .. }) = cone else { return [-reach, reach] };
        let ends = [dark, dark.with_y(-dark.y)].map(|way| self.axes.of(way));
        // The rim reaches furthest along each axis of the screen at these cosines.
        let cosines = DVec2::new(furthest.x.x, furthest.y.x) / reach;
        let least = DVec2::splat(dark.x);
        [
            DVec2::select((-cosines).cmpge(least), -reach, ends[0].min(ends[1]).min(DVec2::ZERO)),
            DVec2::select(cosines.cmpge(least), reach, ends[0].max(ends[1]).max(DVec2::ZERO)),
        ]
    }

    /// Its bounds in a picture and its shape there, unless it lights no pixel.
    fn map(&self, cone: Option<Cone>, size: DVec2) -> Option<(Pane, Shape)> {
        let [low, high] =
            self.extent(cone).map(|end| (self.at + end - 0.5).max(DVec2::splat(-MARGIN)).min(size + MARGIN));
        let whole = Pane { low: low.ceil().as_ivec2(), high: high.floor().as_ivec2() + 1 };
        let (pane, back) = (whole.within(Pane::of_size(size.as_ivec2())), self.axes.inverse());
        let radii = |pixel: IVec2| back.of(pixel.as_dvec2() + 0.5 - self.at);
        let (first, last) = (whole.low, whole.high - 1);
        let corners = [first, last, first.with_x(last.x), last.with_x(first.x)].map(radii);
        if pane.is_empty() || !corners.iter().all(|corner| corner.is_finite()) {
            return None;
        }
        // A radius is two to this power. It is under 16 only for a sliver that is far thinner than a pixel.
        let furthest = corners.iter().fold(1e-60, |most, corner| corner.abs().max_element().max(most));
        let bits = Some(COORDINATE_BITS - libm::frexp(furthest).1).filter(|&bits| bits >= 16)?;

        // Steps are rounded, so they count from the pixel nearest to the centre, where a cone needs most precision.
        let (unit, anchor) = (libm::scalbn(1.0, bits), self.at.floor().as_ivec2().clamp(first, last));
        let (start, by) = (radii(anchor), pane.low - anchor);
        let [u, v] = [0, 1].map(|axis| {
            let [a, b, c] = [back.x, back.y, start].map(|value| round(value[axis] * unit));
            [a, b, a.wrapping_mul(by.x).wrapping_add(b.wrapping_mul(by.y)).wrapping_add(c)]
        });
        Some((pane, Shape { u, v, last: [0; 2], shift_and_outline: (bits - 16).min(31) as u32 }))
    }

    /// Edges that lie two pixels outside of a narrow cone. They only save work.
    fn edges(&self, Cone { dark, .. }: Cone, pane: Pane) -> Option<[Edge; 4]> {
        const NORMAL: f64 = (1 << 22) as f64;
        let (back, first) = (self.axes.inverse().transposed(), pane.low.as_dvec2() + 0.5 - self.at);
        let inwards = [-dark.x, dark.x].map(|across| {
            let gradient = back.of(DVec2::new(dark.y, across));
            gradient / (gradient * gradient).element_sum().sqrt() * NORMAL
        });
        let [one, other] = inwards.map(|normal| {
            let c = ((normal * first).element_sum() + 2.0 * NORMAL).clamp(-1e15, 1e15) as i64;
            Edge { a: round(normal.x), b: round(normal.y), c }
        });
        let narrow = dark.x > 0.0 && inwards.iter().all(|normal| normal.is_finite());
        narrow.then_some([one, other, Edge::default(), Edge::default()])
    }

    /// As [`Light::toward`].
    fn toward(&self, elevation: f64) -> [[i32; 2]; 2] {
        let (lengths, scale) =
            (self.axes.lengths(), -f64::from(Light::HEIGHT) / elevation.max(LEAST_ELEVATION));
        [self.axes.x / lengths.x, self.axes.y / lengths.y].map(|way| (way * scale).as_ivec2().into())
    }
}
