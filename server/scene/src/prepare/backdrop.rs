//! The image of a parallax layer. However often it repeats, it is one quad, whose texture wraps.

use glam::{DVec2, IVec2};
use multiplane_proto::set_parallax::Source;

use super::place::Placer;
use super::shape::{Cover, Window, area, snap};
use crate::draw::{Region, Run, Shape};
use crate::state::{Parallax, Sheet, image_texels};

/// Adds its quad, if any of it is in view. The placer's origin is its top left corner, or with `y_up` its
/// bottom left.
pub(super) fn add(placer: &Placer, parallax: &Parallax, uv: DVec2, y_up: bool, run: &mut Run) -> Option<()> {
    let (&Placer { sheet, projection, .. }, Source::Image(image)) = (placer, parallax.set.source?) else {
        return None;
    };
    let (frame, [from, to]) = (image.frame as usize, image_texels(image, sheet).ok()?);
    let own_size = (to - from) * sheet.details[frame].texel;
    let size = parallax.set.size.map_or(own_size, |size| DVec2::new(size.x, size.y));
    let tint = Some(placer.look.tinted([u16::MAX; 4])).filter(|tint| tint[3] != 0)?;

    // All is measured from the middle of the view, so that nothing far away is ever rounded.
    let middle = projection.size / 2.0;
    let start = projection.units(placer.origin - middle) - if y_up { size * DVec2::Y } else { DVec2::ZERO };
    let half = projection.seen_from(middle)[1] + 2.0 / projection.zoom.min_element();
    let repeats = parallax.repeats().into();
    let (low, high) = (
        DVec2::select(repeats, -half, start.max(-half)),
        DVec2::select(repeats, half, (start + size).min(half)),
    );
    if !(low.cmplt(high).all() && start.is_finite()) {
        return None;
    }
    let corners =
        [low, low.with_x(high.x), high, low.with_y(high.y)].map(|corner| middle + projection.pixels(corner));
    // A node can squash it so that the part in view is too long for fixed point.
    corners.iter().all(|corner| corner.abs().max_element() < 2e6).then_some(())?;
    let corners = corners.map(|corner| IVec2::new(snap(corner.x), snap(corner.y)));
    let cover = Cover::new(corners, area(corners), projection.size.as_ivec2())?;

    let (region, mut window) =
        choose_texels(sheet, frame, [from, to], size / own_size * projection.least_zoom(false));
    let shift = Shape::shift_for(window.size[0], window.size[1]);
    let wraps = [0, 1].map(|axis| parallax.repeats()[axis] || uv[axis] != 0.0);
    let first = (projection.units(cover.low.as_dvec2() + 0.5 - middle) - start) / size;
    let (across, down) = (projection.units(DVec2::X) / size, projection.units(DVec2::Y) / size);
    let coordinates = [0, 1].map(|axis| {
        let (texels, gradient) = (f64::from(window.size[axis]), DVec2::new(across[axis], down[axis]));
        let back = if sheet.linear { 0.5 / texels } else { 0.0 };
        let (first, gradient, whole) = match wraps[axis] {
            true => (first[axis].fract() + uv[axis], gradient.fract(), f64::from(u32::MAX) + 1.0),
            false => (first[axis], gradient, texels * f64::from(1 << shift)),
        };
        cover.coordinate((first - back) * whole, gradient * whole, sheet.linear)
    });
    if sheet.linear && wraps != [false; 2] {
        // An outline knows nothing of samples that reach round to the other side.
        window.outline = 0;
    }
    let quad = placer.blank(tint).of(&region);
    cover.add(quad, coordinates, &window, shift | u32::from(wraps[0]) << 6 | u32::from(wraps[1]) << 7, run);
    Some(())
}

/// The copy of a frame that suits this many pixels to a unit, and the texels of it that hold nothing from
/// outside of `part`, which is in the frame's own texels. A copy that would lose much of the part is passed over.
fn choose_texels(sheet: &Sheet, frame: usize, part: [DVec2; 2], pixels: DVec2) -> (Region, Window) {
    let whole = sheet.frames[frame].region;
    let size_of = |region: Region| DVec2::from(region.size.map(f64::from));
    let copies = sheet.mips(frame, pixels).iter().rev().map(|mip| (mip.region, mip.corners));
    let found = copies.chain([(whole, [DVec2::ZERO, DVec2::ONE])]).find_map(|(region, [from, to])| {
        let [low, high] = part.map(|texel| (texel / size_of(whole) - from) / (to - from) * size_of(region));
        let (wanted, low, high) = (high - low, (low - 1e-6).ceil(), (high + 1e-6).floor());
        let (first, size) = (low.as_uvec2().into(), (high - low).as_uvec2().into());
        let outline = if size == region.size { region.outline } else { 0 };
        (high - low)
            .cmpge(0.9 * wanted)
            .all()
            .then_some((region, Window { first, size, outline, ..Window::whole(&region) }))
    });
    found.unwrap_or((whole, Window::whole(&whole)))
}
