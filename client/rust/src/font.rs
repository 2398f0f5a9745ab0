//! Fonts for texts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use multiplane_proto::command::Kind;
use multiplane_proto::limits::SESSION_FONT_BYTES;
use multiplane_proto::{FreeFont, SetFont};

use crate::asset::Asset;
use crate::connection::Connection;
use crate::{Error, Pending, Scene, document};

/// A TrueType or OpenType file: its path, or its bytes.
#[derive(Clone, Debug)]
pub enum FontFile {
    Path(PathBuf),
    Bytes(Bytes),
}

macro_rules! from {
    ($variant:ident: $($source:ty),*) => {$(
        impl From<$source> for FontFile {
            fn from(source: $source) -> FontFile {
                FontFile::$variant(source.into())
            }
        }
    )*};
}

from!(Path: &str, &Path, &PathBuf, PathBuf);
from!(Bytes: Vec<u8>, Bytes);

impl From<&[u8]> for FontFile {
    fn from(bytes: &[u8]) -> FontFile {
        bytes.to_vec().into()
    }
}

impl FontFile {
    fn into_command(self, id: u32) -> Result<Kind, Error> {
        let file = match self {
            FontFile::Path(path) => document::read(&path, SESSION_FONT_BYTES)?.into(),
            FontFile::Bytes(bytes) => bytes,
        };
        Ok(Kind::SetFont(SetFont { id, file }))
    }
}

/// For [`Style::fonts`](crate::Style::fonts), in any scene of its session.
#[derive(Clone)]
pub struct Font(Asset);

impl Font {
    pub(crate) fn create(connection: &Arc<Connection>, file: FontFile) -> Pending<Font> {
        let font = Font(Asset::new(connection));
        font.replace(file).map(|()| font)
    }

    pub fn id(&self) -> u32 {
        self.0.id
    }

    /// Changes the font under all texts that use it.
    pub fn replace(&self, file: impl Into<FontFile>) -> Pending<()> {
        let command = file.into().into_command(self.id());
        command.map_or_else(Pending::failed, |command| self.0.alone(command).map(drop))
    }

    /// Fails while any batch uses the font. The queued changes of the scenes that have used it go first.
    pub fn free(&self) -> Pending<()> {
        self.0.after_unsent(Kind::FreeFont(FreeFont { id: self.id() })).map(drop)
    }

    pub(crate) fn use_in(&self, scene: &Scene) -> Result<u32, Error> {
        self.0.use_in(scene, "the font belongs to another session")
    }
}

impl std::fmt::Debug for Font {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Font({})", self.id())
    }
}
