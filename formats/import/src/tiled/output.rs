//! The commands that a map becomes, and the ids that they take.

use multiplane_proto::command::Kind;
use multiplane_proto::limits::MAP_IDS;
use multiplane_proto::set_sheet::Image;
use multiplane_proto::{Error, ErrorCode, LoadMap, MapInfo, Pages, RawImage, SetSheet};

use super::element::Node;
use super::images::for_tinting;
use super::properties::Report;
use super::sheet::{Sheet, blank};

pub struct Output {
    pub commands: Vec<Kind>,
    pub info: MapInfo,
    pub report: Report,
    first_id: u32,
    taken: u32,
    filter: i32,
    /// The sheet of the tilesets, which has the first id.
    tiles: SetSheet,
    /// The one that tinted layers draw from, once there is such a layer.
    tinted_tiles: Option<u32>,
}

impl Output {
    /// Starts with the sheet of the tilesets.
    pub fn new(load: &LoadMap, map: Node, sheet: Sheet) -> Result<Output, Error> {
        let Sheet { mut pages, mut frames, clips, .. } = sheet;
        // A tilemap needs a sheet even if it is empty.
        if pages.is_empty() {
            pages.push(RawImage { width: 1, height: 1, rgba: vec![0; 4].into() });
        }
        if frames.is_empty() {
            frames.push(blank());
        }
        let tiles =
            SetSheet { image: Some(Image::Pages(Pages { pages })), frames, clips, ..SetSheet::default() };
        let mut output = Output {
            commands: Vec::new(),
            info: MapInfo::default(),
            report: Report::new(!load.no_data, map),
            first_id: load.first_id,
            taken: 0,
            filter: load.filter,
            tiles: tiles.clone(),
            tinted_tiles: None,
        };
        output.sheet(map, tiles)?;
        Ok(output)
    }

    /// Takes an id for what `node` needs, and adds it to a list of the report.
    pub fn id(&mut self, node: Node, list: fn(&mut MapInfo) -> &mut Vec<u32>) -> Result<u32, Error> {
        let what = "sheets, tilemaps, batches and parallax layers";
        node.check_limit(what, u64::from(self.taken) + 1, u64::from(MAP_IDS) - 1)?;
        let id = self.first_id.checked_add(self.taken).ok_or_else(|| {
            Error::new(
                ErrorCode::OutOfRange,
                "first_id",
                format!("{} leaves too few ids for the map", self.first_id),
            )
        })?;
        self.taken += 1;
        list(&mut self.info).push(id);
        Ok(id)
    }

    pub fn sheet(&mut self, node: Node, sheet: SetSheet) -> Result<u32, Error> {
        let id = self.id(node, |info| &mut info.sheets)?;
        self.commands.push(Kind::SetSheet(SetSheet { id, filter: self.filter, ..sheet }.into()));
        Ok(id)
    }

    /// The sheet that a layer draws its tiles from. The two have the same frames and clips.
    pub fn tile_sheet(&mut self, node: Node, tinted: bool) -> Result<u32, Error> {
        if !tinted {
            return Ok(self.first_id);
        }
        if let Some(id) = self.tinted_tiles {
            return Ok(id);
        }
        let (mut sheet, mut differs) = (self.tiles.clone(), false);
        if let Some(Image::Pages(Pages { pages })) = &mut sheet.image {
            for page in pages {
                if let Some(lighter) = for_tinting(page) {
                    (*page, differs) = (lighter, true);
                }
            }
        }
        let id = if differs { self.sheet(node, sheet)? } else { self.first_id };
        Ok(*self.tinted_tiles.insert(id))
    }
}
