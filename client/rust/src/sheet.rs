//! Images cut into frames.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use multiplane_proto::command::Kind;
use multiplane_proto::limits::MESSAGE_BYTES;
use multiplane_proto::set_sheet::{Image, Normals};
use multiplane_proto::{Document, Filter, FreeSheet, Pages, RawImage, SetSheet, SheetFrame, SheetInfo};

use crate::connection::Connection;
use crate::{Clip, Error, Pending, Rendered, Scene, Server, document};

/// An image and how to cut it. With no grid and no frames, it is one frame.
#[derive(Clone, Debug)]
#[must_use]
pub struct SheetOptions(SetSheet);

impl SheetOptions {
    /// Straight-alpha RGBA, top row first.
    pub fn rgba(width: u32, height: u32, rgba: impl Into<Bytes>) -> SheetOptions {
        let image = Image::Raw(RawImage { width, height, rgba: rgba.into() });
        SheetOptions(SetSheet { image: Some(image), ..SetSheet::default() })
    }

    /// Several images, which the frames of [`SheetOptions::packed_frame`] choose from.
    pub fn pages(pages: impl IntoIterator<Item = RawImage>) -> SheetOptions {
        let image = Image::Pages(Pages { pages: pages.into_iter().collect() });
        SheetOptions(SetSheet { image: Some(image), ..SetSheet::default() })
    }

    /// The bytes of a PNG, JPEG, WebP, BMP or GIF file.
    pub fn encoded(file: impl Into<Bytes>) -> SheetOptions {
        SheetOptions(SetSheet { image: Some(Image::File(file.into())), ..SetSheet::default() })
    }

    /// The JSON of TexturePacker or Aseprite with its images, already in memory.
    pub fn document(document: Document) -> SheetOptions {
        SheetOptions(SetSheet { image: Some(Image::Document(document)), ..SetSheet::default() })
    }

    /// Reads a PNG, JPEG, WebP, BMP or GIF file, or the JSON of TexturePacker or Aseprite with the
    /// images that it names. The JSON gives the frames and the first clips.
    pub fn file(path: impl AsRef<Path>) -> Result<SheetOptions, Error> {
        let content = document::read(path.as_ref(), MESSAGE_BYTES)?;
        if document::is_json(path.as_ref(), &content) {
            return document::gather(path.as_ref(), content).map(SheetOptions::document);
        }
        Ok(SheetOptions::encoded(content))
    }

    /// Cuts a grid of frames, numbered left to right and then down.
    pub fn cell(mut self, width: u32, height: u32) -> Self {
        let grid = self.0.grid.get_or_insert_default();
        (grid.cell_width, grid.cell_height) = (width, height);
        self
    }

    /// Texels before the grid's first column and row.
    pub fn margin(mut self, texels: u32) -> Self {
        self.0.grid.get_or_insert_default().margin = texels;
        self
    }

    /// Texels between the grid's cells.
    pub fn spacing(mut self, texels: u32) -> Self {
        self.0.grid.get_or_insert_default().spacing = texels;
        self
    }

    /// Adds a frame at `[x, y, width, height]`, with a pivot of its own if one is given.
    pub fn frame(
        self,
        name: impl Into<String>,
        [x, y, width, height]: [u32; 4],
        pivot: Option<[f64; 2]>,
    ) -> Self {
        let (name, pivot) = (name.into(), pivot.map(Into::into));
        self.packed_frame(SheetFrame { name, x, y, width, height, pivot, ..SheetFrame::default() })
    }

    /// Adds a frame that may be trimmed, rotated, scaled, on another page, or offset as a tile.
    pub fn packed_frame(mut self, frame: SheetFrame) -> Self {
        self.0.frames.push(frame);
        self
    }

    /// Adds a clip. Clips are numbered from 0, after those of a document.
    pub fn clip(mut self, clip: Clip) -> Self {
        self.0.clips.push(clip.0);
        self
    }

    /// The point that sprites are placed by, as a fraction of the frame. The default is the centre.
    pub fn pivot(mut self, x: f64, y: f64) -> Self {
        self.0.pivot = Some([x, y].into());
        self
    }

    /// The default is nearest.
    pub fn filter(mut self, filter: Filter) -> Self {
        self.0.set_filter(filter);
        self
    }

    /// A normal map for light layers, with the size and layout of the sheet: RGBA with red to the right and
    /// green up, top row first.
    pub fn normals_rgba(mut self, width: u32, height: u32, rgba: impl Into<Bytes>) -> Self {
        self.0.normals = Some(Normals::NormalsRaw(RawImage { width, height, rgba: rgba.into() }));
        self
    }

    /// As [`SheetOptions::normals_rgba`], from the bytes of an image file.
    pub fn normals_encoded(mut self, file: impl Into<Bytes>) -> Self {
        self.0.normals = Some(Normals::NormalsFile(file.into()));
        self
    }

    /// As [`SheetOptions::normals_rgba`], from an image file.
    pub fn normals_file(self, path: impl AsRef<Path>) -> Result<Self, Error> {
        document::read(path.as_ref(), MESSAGE_BYTES).map(|file| self.normals_encoded(file))
    }

    fn into_command(self, id: u32) -> (Kind, Names) {
        let names = Names::new(
            self.0.frames.iter().map(|frame| frame.name.clone()),
            self.0.clips.iter().map(|clip| clip.name.clone()),
        );
        (Kind::SetSheet(Box::new(SetSheet { id, ..self.0 })), names)
    }
}

#[derive(Clone)]
pub struct Sheet {
    pub(crate) connection: Arc<Connection>,
    id: u32,
    known: Arc<Mutex<Known>>,
}

#[derive(Default)]
struct Names {
    frames: HashMap<String, u32>,
    clips: HashMap<String, i32>,
}

impl Names {
    fn new(frames: impl Iterator<Item = String>, clips: impl Iterator<Item = String>) -> Names {
        Names {
            frames: frames.zip(0..).filter(|(name, _)| !name.is_empty()).collect(),
            clips: clips.zip(0..).filter(|(name, _)| !name.is_empty()).collect(),
        }
    }

    /// Only the daemon knows what a document holds.
    fn found(mut answer: Rendered) -> Option<Names> {
        let SheetInfo { names, clips, .. } = answer.sheets.pop()?;
        Some(Names::new(names.into_iter(), clips.into_iter()))
    }
}

struct Known {
    names: Names,
    /// The scenes that have used this sheet.
    scenes: BTreeSet<u32>,
}

impl Sheet {
    pub(crate) fn create(connection: Arc<Connection>, options: SheetOptions) -> Pending<Sheet> {
        let id = connection.new_id();
        let (command, names) = options.into_command(id);
        connection.alone(0, [command]).map(move |answer| {
            let known = Known { names: Names::found(answer).unwrap_or(names), scenes: BTreeSet::new() };
            Sheet { connection, id, known: Arc::new(Mutex::new(known)) }
        })
    }

    /// A handle to a sheet that a map has made.
    pub(crate) fn made_in(scene: &Scene, id: u32) -> Sheet {
        let known = Known { names: Names::default(), scenes: BTreeSet::from([scene.id]) };
        Sheet { connection: Arc::clone(&scene.connection), id, known: Arc::new(Mutex::new(known)) }
    }

    /// The session that it belongs to.
    pub fn server(&self) -> Server {
        Server(Arc::clone(&self.connection))
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    /// The number of the frame with this name.
    pub fn frame(&self, name: &str) -> Option<u32> {
        self.known().ok()?.names.frames.get(name).copied()
    }

    /// The number of the clip with this name, for [`Rows::clip`](crate::Rows::clip).
    pub fn clip(&self, name: &str) -> Option<i32> {
        self.known().ok()?.names.clips.get(name).copied()
    }

    /// Changes the sheet under all that uses it. The queued changes of their scenes go with
    /// it, and if any is rejected, the sheet stays as it was.
    pub fn replace(&self, options: SheetOptions) -> Pending<()> {
        let (command, names) = options.into_command(self.id);
        self.change(command, names)
    }

    /// Fails while anything uses the sheet. Queued changes go with it, as in [`Sheet::replace`].
    pub fn free(&self) -> Pending<()> {
        self.change(Kind::FreeSheet(FreeSheet { id: self.id }), Names::default())
    }

    /// As `free`, but leaves alone a sheet that a queued change might need.
    pub(crate) fn free_unless_queued(&self) -> Option<Pending<Rendered>> {
        let busy = self.connection.having_unsent(self.known().ok()?.scenes.iter().copied());
        busy.is_empty().then(|| self.connection.alone(0, [Kind::FreeSheet(FreeSheet { id: self.id })]))
    }

    /// Returns its id, for a command of that scene.
    pub(crate) fn use_in(&self, scene: &Scene) -> Result<u32, Error> {
        if !Arc::ptr_eq(&self.connection, &scene.connection) {
            return Err(Error::WrongHandle("the sheet belongs to another session"));
        }
        self.known()?.scenes.insert(scene.id);
        Ok(self.id)
    }

    fn change(&self, command: Kind, names: Names) -> Pending<()> {
        let sheet = self.clone();
        let send = move |scene| sheet.send(scene, command, names);
        let scenes = self.known().map(|known| known.scenes.clone());
        scenes.map_or_else(Pending::failed, |scenes| self.connection.after_scenes(scenes, send))
    }

    /// The names change at once, as the sheet does whether or not the result is waited for. Those of a
    /// document come with the result.
    fn send(&self, scene: u32, command: Kind, names: Names) -> Pending<()> {
        let sheet = self.clone();
        let swap = move |names| sheet.known().map(|mut known| std::mem::replace(&mut known.names, names));
        let (before, sent) = (swap(names), self.connection.after_unsent(scene, command));
        Pending::new(async move {
            let answer = sent.await.inspect_err(|_| _ = before.and_then(&swap))?;
            Names::found(answer).map_or(Ok(()), |names| swap(names).map(drop))
        })
    }

    fn known(&self) -> Result<MutexGuard<'_, Known>, Error> {
        self.connection.mailbox()?;
        Ok(self.known.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
