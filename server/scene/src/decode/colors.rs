//! Colour maps.

use std::sync::Arc;

use colorous::*;
use multiplane_proto::{ColorMap, Error, ErrorCode};

/// The names are matplotlib's.
const GRADIENTS: [(&str, Gradient); 34] = [
    ("viridis", VIRIDIS),
    ("plasma", PLASMA),
    ("inferno", INFERNO),
    ("magma", MAGMA),
    ("cividis", CIVIDIS),
    ("turbo", TURBO),
    ("cubehelix", CUBEHELIX),
    ("Blues", BLUES),
    ("Greens", GREENS),
    ("Greys", GREYS),
    ("Oranges", ORANGES),
    ("Purples", PURPLES),
    ("Reds", REDS),
    ("BuGn", BLUE_GREEN),
    ("BuPu", BLUE_PURPLE),
    ("GnBu", GREEN_BLUE),
    ("OrRd", ORANGE_RED),
    ("PuBu", PURPLE_BLUE),
    ("PuBuGn", PURPLE_BLUE_GREEN),
    ("PuRd", PURPLE_RED),
    ("RdPu", RED_PURPLE),
    ("YlGn", YELLOW_GREEN),
    ("YlGnBu", YELLOW_GREEN_BLUE),
    ("YlOrBr", YELLOW_ORANGE_BROWN),
    ("YlOrRd", YELLOW_ORANGE_RED),
    ("BrBG", BROWN_GREEN),
    ("PiYG", PINK_GREEN),
    ("PRGn", PURPLE_GREEN),
    ("PuOr", PURPLE_ORANGE),
    ("RdBu", RED_BLUE),
    ("RdGy", RED_GREY),
    ("RdYlBu", RED_YELLOW_BLUE),
    ("RdYlGn", RED_YELLOW_GREEN),
    ("Spectral", SPECTRAL),
];
const CATEGORIES: [(&str, &[Color]); 9] = [
    ("tab10", &CATEGORY10),
    ("Accent", &ACCENT),
    ("Dark2", &DARK2),
    ("Paired", &PAIRED),
    ("Pastel1", &PASTEL1),
    ("Pastel2", &PASTEL2),
    ("Set1", &SET1),
    ("Set2", &SET2),
    ("Set3", &SET3),
];
const RAMPS: [(&str, &[u32]); 7] = [
    ("gray", &[0x0000_00ff, 0xffff_ffff]),
    ("autumn", &[0xff00_00ff, 0xffff_00ff]),
    ("cool", &[0x00ff_ffff, 0xff00_ffff]),
    ("spring", &[0xff00_ffff, 0xffff_00ff]),
    ("summer", &[0x0080_66ff, 0xffff_66ff]),
    ("winter", &[0x0000_ffff, 0x00ff_80ff]),
    ("bwr", &[0x0000_ffff, 0xffff_ffff, 0xff00_00ff]),
];

/// Straight-alpha RGBA, as in the `tint` column. A map with no name and no colours is viridis.
pub(crate) fn colors(map: &ColorMap) -> Result<Arc<[u32; 256]>, Error> {
    Error::check_limit("colors", "colours in a map", map.colors.len() as u64, 256)?;
    match (map.name.as_str(), &map.colors[..]) {
        ("", []) => named("viridis"),
        (name, []) => named(name),
        ("", stops) => Ok(spread(stops, map.steps)),
        _ => Err(Error::new(ErrorCode::Conflict, "name", "a colour map has a name or colours, not both")),
    }
    .map(Arc::new)
}

fn named(given: &str) -> Result<[u32; 256], Error> {
    let reversed = given.strip_suffix("_r").or(given.strip_suffix("_R"));
    let name = reversed.unwrap_or(given);
    let stop = |Color { r, g, b }: Color| u32::from_be_bytes([r, g, b, 255]);
    let mut table = if let Some(gradient) = find(&GRADIENTS, name) {
        let mut table = std::array::from_fn(|at| stop(gradient.eval_rational(at, 256)).swap_bytes());
        if name.eq_ignore_ascii_case("PuOr") {
            // ColorBrewer and matplotlib start it at orange.
            table.reverse();
        }
        table
    } else if let Some(categories) = find(&CATEGORIES, name) {
        spread(&categories.iter().copied().map(stop).collect::<Vec<_>>(), true)
    } else if let Some(stops) = find(&RAMPS, name) {
        spread(stops, false)
    } else {
        let names = [&GRADIENTS.map(|it| it.0)[..], &CATEGORIES.map(|it| it.0), &RAMPS.map(|it| it.0)];
        let given: String = given.chars().take(40).collect();
        let rule = format!("no colour map is named {given:?}; there are {}", names.concat().join(", "));
        return Err(Error::new(ErrorCode::OutOfRange, "name", rule));
    };
    if reversed.is_some() {
        table.reverse();
    }
    Ok(table)
}

fn find<T: Copy>(maps: &[(&str, T)], name: &str) -> Option<T> {
    maps.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, map)| map)
}

/// `stops` are 0xRRGGBBAA.
fn spread(stops: &[u32], steps: bool) -> [u32; 256] {
    let last = stops.len() - 1;
    std::array::from_fn(|at| {
        if steps {
            return stops[((at + 1) * stops.len() - 1) / 256].swap_bytes();
        }
        let (before, part) = (at * last / 255, at * last % 255);
        let [from, to] = [before, last.min(before + 1)].map(|stop| stops[stop].to_be_bytes());
        u32::from_le_bytes(std::array::from_fn(|channel| {
            ((usize::from(from[channel]) * (255 - part) + usize::from(to[channel]) * part + 127) / 255) as u8
        }))
    })
}
