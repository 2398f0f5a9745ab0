//! Reading a map, a model or a sheet's description, with the files that it names.
//!
//! The names come from the files themselves, never from a daemon. A document may come from anyone, so
//! what it names is read only if it is a regular file, and sent only if it looks like art.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use multiplane_import::{is_buffer, read_text};
use multiplane_proto::limits::{MESSAGE_BYTES, MESSAGE_ITEMS};
use multiplane_proto::{Document, File};

use crate::Error;

/// Reads a Tiled, glTF, TexturePacker or Aseprite file and all that it names, at any depth.
///
/// A file that is absent is left out, and one of any other kind is left empty, so that the daemon's
/// error names the element that wanted it. Letter case and the encoding of accents are
/// ignored where only one file fits.
pub fn read_document(path: impl AsRef<Path>) -> Result<Document, Error> {
    let path = path.as_ref();
    gather(path, read(path, MESSAGE_BYTES)?)
}

/// As `read_document`, for a file that has been read.
pub(crate) fn gather(path: &Path, content: Vec<u8>) -> Result<Document, Error> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut room = MESSAGE_BYTES.saturating_sub(content.len() as u64);
    let mut seen = HashSet::from([name.clone()]);
    let mut files = vec![File { name, content: content.into() }];
    let mut next = 0;
    while let Some(file) = files.get(next) {
        next += 1;
        for name in multiplane_import::references(file) {
            if !seen.insert(name.clone()) {
                continue;
            }
            if seen.len() as u64 > MESSAGE_ITEMS {
                return Err(Error::File(path.to_owned(), format!("it names over {MESSAGE_ITEMS} files")));
            }
            let Some(found) = find(folder, &name) else { continue };
            // Files under /proc pass for regular ones with no length, and reading one may block.
            let is_empty = found.metadata().is_ok_and(|metadata| metadata.len() == 0);
            let content = if is_empty { Vec::new() } else { read(&found, room)? };
            room -= content.len() as u64;
            let is_wanted = is_buffer(&name) || is_art(&content);
            files.push(File { name, content: if is_wanted { content.into() } else { [][..].into() } });
        }
    }
    Ok(Document { files })
}

/// Fails, rather than read more than `room` bytes.
pub(crate) fn read(path: &Path, room: u64) -> Result<Vec<u8>, Error> {
    let read = || {
        let too_large = || io::Error::other(format!("it takes the upload past {MESSAGE_BYTES} bytes"));
        let file = fs::File::open(path)?;
        let length = file.metadata()?.len();
        if length > room {
            return Err(too_large());
        }
        let mut content = Vec::with_capacity(length as usize);
        if file.take(room + 1).read_to_end(&mut content)? as u64 > room {
            Err(too_large())
        } else {
            Ok(content)
        }
    };
    read().map_err(|error| Error::File(path.to_owned(), error.to_string()))
}

/// The regular file with this name. Maps made on Windows and macOS often have the wrong letter case.
fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut path = Path::new(".").join(folder);
    for part in Path::new(name) {
        let exact = path.join(part);
        path = if exact.exists() { exact } else { only_match(&path, part)? };
    }
    path.is_file().then_some(path)
}

fn only_match(folder: &Path, name: &OsStr) -> Option<PathBuf> {
    let folded = |name: &OsStr| multiplane_import::fold(&name.to_string_lossy());
    let wanted = folded(name);
    let mut matches =
        fs::read_dir(folder).ok()?.flatten().filter(|entry| folded(&entry.file_name()) == wanted);
    matches.next().filter(|_| matches.next().is_none()).map(|entry| entry.path())
}

/// Whether it is meant as JSON, so that a damaged file gets an error about JSON and not about images.
pub(crate) fn is_json(path: &Path, content: &[u8]) -> bool {
    let named = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    image::guess_format(content).is_err() && (named || read_text(content).trim_start().starts_with('{'))
}

/// It need not be sound: the daemon says best what is wrong with a damaged file.
fn is_art(content: &[u8]) -> bool {
    if image::guess_format(content).is_ok() {
        return true;
    }
    let text = read_text(content);
    let marks: &[&str] = match text.trim_start().bytes().next() {
        Some(b'<') => &["<map", "<tileset", "<template"],
        Some(b'{') => &["\"tilewidth\"", "\"tilecount\"", "\"object\"", "\"frames\""],
        _ => &[],
    };
    marks.iter().any(|mark| text.contains(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";

    /// The names and lengths of what is gathered for maps/level.tmx, which holds `body`.
    fn gathered(body: &str, prepare: impl FnOnce(&Path)) -> Result<Vec<(String, usize)>, Error> {
        let root = tempfile::tempdir().unwrap();
        write(root.path(), "maps/level.tmx", format!("<map>{body}</map>"));
        prepare(root.path());
        let files = read_document(root.path().join("maps/level.tmx"))?.files;
        assert_eq!(files[0].name, "level.tmx");
        Ok(files[1..].iter().map(|file| (file.name.clone(), file.content.len())).collect())
    }

    fn write(root: &Path, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), content).unwrap();
    }

    fn images(names: &[&str]) -> String {
        names.iter().map(|name| format!(r#"<imagelayer><image source="{name}"/></imagelayer>"#)).collect()
    }

    #[test]
    fn references_are_followed_once_and_in_any_letter_case() {
        let tileset = r#"<tileset><image source="Art/Grass.PNG"/></tileset>"#;
        let body = r#"<tileset firstgid="1" source="../sets/a.tsx"/>"#.repeat(2);
        let files = gathered(&body, |root| {
            write(root, "sets/a.tsx", tileset);
            write(root, "sets/art/grass.png", PNG);
        });
        let expected = [("../sets/a.tsx".into(), tileset.len()), ("../sets/Art/Grass.PNG".into(), PNG.len())];
        assert_eq!(files.unwrap(), expected);
    }

    #[test]
    fn only_art_in_regular_files_is_sent() {
        let body = images(&["absent.png", "TWO.png", "pipe.png", "folder", "notes.txt", "settings.json"]);
        let files = gathered(&body, |root| {
            write(root, "maps/two.png", PNG);
            write(root, "maps/Two.png", PNG);
            write(root, "maps/folder/a.png", PNG);
            write(root, "maps/notes.txt", "private");
            write(root, "maps/settings.json", r#"{"private": true}"#);
            rustix::fs::mkfifoat(rustix::fs::CWD, root.join("maps/pipe.png"), rustix::fs::Mode::RWXU)
                .unwrap();
        });
        assert_eq!(files.unwrap(), [("notes.txt".into(), 0), ("settings.json".into(), 0)]);
    }

    #[test]
    fn a_models_buffers_are_sent_only_if_they_are_named_as_such() {
        let root = tempfile::tempdir().unwrap();
        let names = ["a.bin", "b.GLBUF", "notes.txt"];
        names.iter().for_each(|name| write(root.path(), name, "abcd"));
        let buffers = names.map(|name| format!(r#"{{"uri": "{name}", "byteLength": 4}}"#)).join(",");
        write(root.path(), "a.gltf", format!(r#"{{"asset": {{"version": "2.0"}}, "buffers": [{buffers}]}}"#));
        let files = read_document(root.path().join("a.gltf")).unwrap().files;
        assert_eq!(files[1..].iter().map(|file| file.content.len()).collect::<Vec<_>>(), [4, 4, 0]);
    }

    #[test]
    fn json_is_known_by_its_start_or_else_by_its_name() {
        assert!(is_json(Path::new("hero.txt"), "\u{feff} {".as_bytes()));
        assert!(is_json(Path::new("hero.JSON"), b"// A comment"));
        assert!(!is_json(Path::new("hero.json"), PNG));
        assert!(!is_json(Path::new("hero.png"), b""));
    }

    #[test]
    fn a_cycle_ends() {
        let object = |name: &str| format!(r#"<object template="{name}"/>"#);
        let files = gathered(&format!("<objectgroup>{}</objectgroup>", object("a.tx")), |root| {
            write(root, "maps/a.tx", format!("<template>{}</template>", object("b.tx")));
            write(root, "maps/b.tx", format!("<template>{}</template>", object("./a.tx")));
        });
        assert_eq!(files.unwrap().len(), 2);
    }

    #[test]
    fn a_file_too_large_to_send_is_named_and_not_read() {
        let grow =
            |root: &Path| fs::File::create(root.join("maps/vast.png")).unwrap().set_len(1 << 40).unwrap();
        let error = gathered(&images(&["vast.png"]), grow).unwrap_err().to_string();
        assert!(error.contains("vast.png: it takes the upload past"), "{error}");
    }
}
