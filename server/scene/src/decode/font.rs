//! Checking an uploaded font.

use bytes::Bytes;
use cosmic_text::ShapeWord;
use multiplane_proto::{Error, ErrorCode};
use skrifa::raw::{FontData, ReadError, TableProvider};
use skrifa::{FontRef, MetadataProvider, Tag};

use crate::state::{Font, guarded};

/// Drawing a glyph takes time for each.
const GLYPH_CURVES: usize = 1 << 14;
/// Glyphs can be made of one another, so a small file can hold any number. Noto Serif CJK is within this.
const FONT_CURVES: usize = 1 << 25;
/// Glyphs and ranges that all of a table's lookups may cover, and how many a subtable counts for by itself.
const LOOKUP_ENTRIES: usize = 1 << 22;
const SUBTABLE_ENTRIES: usize = 64;

pub(super) fn decode(file: Bytes) -> Result<Font, Error> {
    // A copy, since a slice would keep the whole of its message alive.
    let read = guarded(|| read(Bytes::copy_from_slice(&file)));
    read.unwrap_or_else(|| Err("it is damaged".to_owned()))
        .map_err(|cause| Error::new(ErrorCode::BadFont, "file", format!("the font cannot be used: {cause}")))
}

fn read(file: Bytes) -> Result<Font, String> {
    if file.starts_with(b"wOF") {
        return Err("it is a WOFF file, which must first be unpacked to TrueType or OpenType".to_owned());
    }
    let face = FontRef::from_index(&file, 0).map_err(|_| "it is not a TrueType or OpenType file")?;
    let glyphs = check_tables(&face)?;
    for (tag, extension) in [(b"GSUB", 7), (b"GPOS", 9)] {
        if face.table_data(Tag::new(tag)).is_some_and(|table| !lookups_are_bounded(table, extension)) {
            return Err(format!(
                "its {} table is damaged, or has over {LOOKUP_ENTRIES} entries",
                Tag::new(tag)
            ));
        }
    }
    let font = Font::new(file.clone());
    if font.line_height <= 0.0 {
        return Err("its lines have no height".to_owned());
    }
    let mut curves = 0;
    for glyph in 0..glyphs {
        let count = font.contours(glyph).ok_or_else(|| format!("glyph {glyph} is damaged"))?.len();
        curves += count;
        if count > GLYPH_CURVES || curves > FONT_CURVES {
            return Err(format!("it has over {GLYPH_CURVES} curves in a glyph, or {FONT_CURVES} in all"));
        }
    }
    if curves == 0 {
        return Err("all of its glyphs are empty".to_owned());
    }
    if !font.shape("Affix 17", false, &mut ShapeWord { blank: false, glyphs: Vec::new() }) {
        return Err("its tables for shaping text are damaged".to_owned());
    }
    Ok(font)
}

/// Offsets may share what they point at, so a small table can take a shaper minutes to read.
fn lookups_are_bounded(table: FontData, extension: usize) -> bool {
    let word = |at: usize| table.read_at::<u16>(at).map_or(0, usize::from);
    let (list, mut entries) = (word(8), 0);
    let lookups = (0..if list == 0 { 0 } else { word(list) }).map(|at| list + word(list + 2 + 2 * at));
    let mut subtables = lookups.flat_map(|lookup| {
        (0..word(lookup + 4)).map(move |at| (word(lookup), lookup + word(lookup + 6 + 2 * at)))
    });
    subtables.all(|(kind, at)| {
        let at = if kind == extension { at + (word(at + 4) << 16 | word(at + 6)) } else { at };
        // Only the third format does not start with the offset of the glyphs that it covers.
        entries += SUBTABLE_ENTRIES + if word(at) == 3 { word(at + 2) } else { word(at + word(at + 2) + 2) };
        entries <= LOOKUP_ENTRIES
    })
}

/// Returns the number of glyphs. Checksums are not looked at, since sound fonts often have wrong ones.
fn check_tables(face: &FontRef) -> Result<u16, String> {
    fn table<T>(name: &str, read: Result<T, ReadError>) -> Result<T, String> {
        read.map_err(|_| format!("its {name} table is missing or damaged"))
    }
    for record in face.table_directory().table_records() {
        if u64::from(record.offset()) + u64::from(record.length()) > face.data().len() as u64 {
            return Err(format!("the file ends before its {} table does", record.tag()));
        }
    }
    let em = table("head", face.head())?.units_per_em();
    if !(16..=16_384).contains(&em) {
        return Err(format!("it has {em} units to the em, which is not between 16 and 16384"));
    }
    table("hhea", face.hhea())?;
    table("hmtx", face.hmtx())?;
    table("cmap", face.cmap())?;
    if !face.charmap().has_map() {
        return Err("it has no glyphs for Unicode characters".to_owned());
    }
    if face.outline_glyphs().format().is_none() {
        return Err("it has no outlines, and glyphs that are bitmaps are not drawn".to_owned());
    }
    Ok(table("maxp", face.maxp())?.num_glyphs())
}
