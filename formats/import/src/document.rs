//! The files of a `Document`: finding one by the name that another gives it, reading it, and saying
//! what is wrong with it.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use multiplane_proto::{Document, Error, ErrorCode, File, RawImage, limits};
use unicode_normalization::UnicodeNormalization;

use crate::picture::read_as_stored;
use crate::{PictureError, atlas, gltf, tiled};

const FIELD: &str = "document";
/// Errors quote their files, and have to fit in an outcome.
const QUOTED_CHARS: usize = 400;
const MISSING_BYTES: usize = 1 << 20;

/// The names, resolved, of the files that this one names itself. An image or a buffer names none, and nor does a
/// file that cannot be read: loading it says why.
pub fn references(file: &File) -> Vec<String> {
    if gltf::is_buffer(&file.name) {
        return Vec::new();
    }
    let written = [gltf::references, atlas::references, tiled::references].iter().find_map(|of| of(file));
    let written = written.unwrap_or_default();
    let mut seen = HashSet::new();
    let names = written.iter().map(|reference| resolve(&file.name, reference));
    names.filter(|name| seen.insert(name.clone())).collect()
}

/// The name of what the file `referrer` calls `reference`. Nothing is asked of a file system, so a
/// `..` cancels the folder before it.
pub fn resolve(referrer: &str, reference: &str) -> String {
    let (referrer, reference) = (referrer.replace('\\', "/"), reference.replace('\\', "/"));
    let folder = referrer.rfind('/').filter(|_| root_of(&reference).is_empty());
    let path = format!("{}{reference}", folder.map_or("", |slash| &referrer[..=slash]));
    let root = root_of(&path);
    let mut parts = Vec::new();
    for part in path[root.len()..].split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            ".." if !root.is_empty() => {}
            part => parts.push(part),
        }
    }
    format!("{root}{}", parts.join("/"))
}

/// What the file `referrer` would call `name`: the reverse of `resolve`.
pub(crate) fn relative(referrer: &str, name: &str) -> String {
    let folder = resolve(referrer, "");
    if root_of(&folder) != root_of(name) {
        return name.to_owned();
    }
    let [from, to] =
        [&*folder, name].map(|path| path.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(from, to)| from == to).count();
    "../".repeat(from.len() - shared) + &to[shared..].join("/")
}

/// The `/` or `C:/` that starts an absolute path.
pub(crate) fn root_of(path: &str) -> &str {
    match path.as_bytes() {
        [b'/', ..] => &path[..1],
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => &path[..3],
        _ => "",
    }
}

/// What is left of a name on the file systems of Windows and macOS.
pub fn fold(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

pub(crate) struct Files<'a> {
    root: &'a File,
    exact: HashMap<String, &'a File>,
    /// `None` where several files fold to one name.
    folded: HashMap<String, Option<&'a File>>,
    texels: Cell<u64>,
}

impl<'a> Files<'a> {
    pub fn new(document: &'a Document) -> Result<Files<'a>, Error> {
        let root = document.files.first().ok_or_else(|| Error::missing("files").within(FIELD))?;
        let (mut exact, mut folded) = (HashMap::new(), HashMap::new());
        for (at, file) in document.files.iter().enumerate() {
            let field = "document.files.name";
            Error::check_limit(field, "bytes in a name", file.name.len() as u64, limits::NAME_BYTES)
                .map_err(|error| error.at_row(at))?;
            let name = resolve("", &file.name);
            match exact.insert(name.clone(), file) {
                None => drop(folded.entry(fold(&name)).and_modify(|one| *one = None).or_insert(Some(file))),
                Some(earlier) if earlier.content == file.content => {}
                Some(_) => {
                    let rule = format!("an earlier file is also named {name:?}");
                    return Err(Error::new(ErrorCode::Conflict, field, rule).at_row(at));
                }
            }
        }
        Ok(Files { root, exact, folded, texels: Cell::new(0) })
    }

    /// The document itself.
    pub fn root(&self) -> &'a File {
        self.root
    }

    /// The file that `referrer` calls `reference`, or else the name that is missing. A name may differ
    /// in letter case or Unicode normalisation, if only one file then matches.
    pub fn find(&self, referrer: &str, reference: &str) -> Result<&'a File, String> {
        let name = resolve(referrer, reference);
        self.exact.get(&name).copied().or_else(|| *self.folded.get(&fold(&name))?).ok_or(name)
    }

    /// Decodes an image. All that one document decodes counts against one limit.
    pub fn picture(&self, file: &File) -> Result<RawImage, Error> {
        let reject = |code, rule: &dyn Display| Error::new(code, FIELD, format!("{}: {rule}", file.name));
        let picture = read_as_stored(&file.content).map_err(|error| match error {
            PictureError::TooLarge(..) => reject(ErrorCode::Limit, &error),
            _ => reject(ErrorCode::BadImage, &error),
        })?;
        let texels = self.texels.get() + u64::from(picture.width) * u64::from(picture.height);
        self.texels.set(texels);
        Error::check_limit(FIELD, "texels in a document's images", texels, limits::SHEET_TOTAL_TEXELS)
            .map_err(|error| reject(ErrorCode::Limit, &error.rule))?;
        Ok(picture)
    }
}

/// Says that `element` of the file with this name breaks `rule`. With no element, the whole file does.
pub(crate) fn bad(file: &str, element: impl Display, rule: impl Display) -> Error {
    let parts = [file.to_owned(), quote(element), quote(rule)];
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    Error::new(ErrorCode::BadDocument, FIELD, parts.join(": "))
}

fn quote(words: impl Display) -> String {
    let words = words.to_string();
    let end = words.char_indices().nth(QUOTED_CHARS).map(|(end, _)| end);
    end.map(|end| format!("{}...", &words[..end])).unwrap_or(words)
}

/// Gathers the names that are missing, so that a client learns of them all at once.
#[derive(Default)]
pub(crate) struct Absent {
    first: Option<Error>,
    names: Vec<String>,
    seen: HashSet<String>,
    bytes: usize,
}

impl Absent {
    /// Notes that `element` of the file `referrer` needs `name`, as `Files::find` gave it.
    pub fn note(&mut self, referrer: &str, element: impl Display, name: String) {
        self.first.get_or_insert_with(|| bad(referrer, element, format!("the file \"{name}\" is missing")));
        if self.bytes + name.len() <= MISSING_BYTES && self.seen.insert(name.clone()) {
            // With its tag and length on the wire.
            self.bytes += name.len() + 4;
            self.names.push(name);
        }
    }

    /// Fails if any name was noted.
    pub fn check(self) -> Result<(), Error> {
        let Some(mut error) = self.first else { return Ok(()) };
        if let [_, others @ ..] = self.names.as_slice()
            && !others.is_empty()
        {
            error.rule += &format!(" (also missing: {})", quote(others.join(", ")));
        }
        Err(Error { code: ErrorCode::MissingFiles.into(), missing: self.names, ..error })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn document(names: &[&str]) -> Document {
        let file = |name: &&str| File { name: name.to_string(), content: name.to_string().into() };
        Document { files: names.iter().map(file).collect() }
    }

    #[test]
    fn names_are_relative_to_the_file_that_gives_them() {
        for (referrer, reference, name) in [
            ("a.tmx", "b.png", "b.png"),
            ("maps/a.tmx", "./art//b.png", "maps/art/b.png"),
            ("maps\\a.tmx", "..\\art\\b c.png", "art/b c.png"),
            ("maps/a.tmx", "../../../b.png", "../../b.png"),
            ("../sets/a.tsx", "../b.png", "../b.png"),
            ("/maps/a.tmx", "../../b.png", "/b.png"),
            ("maps/a.tmx", "/art/b.png", "/art/b.png"),
            ("maps/a.tmx", "C:\\art\\..\\b.png", "C:/b.png"),
        ] {
            assert_eq!(resolve(referrer, reference), name);
            assert_eq!(resolve(referrer, &relative(referrer, name)), name);
        }
    }

    #[test]
    fn case_and_normalisation_may_differ_where_one_file_matches() {
        let document = document(&["m/a.tmx", "m/Cafe\u{301}.PNG", "m/x.png", "m/X.png"]);
        let files = Files::new(&document).unwrap();
        let find = |reference| files.find("m/a.tmx", reference).map(|file| file.name.as_str());
        assert_eq!(find("caf\u{e9}.png"), Ok("m/Cafe\u{301}.PNG"));
        assert_eq!((find("x.png"), find("X.png")), (Ok("m/x.png"), Ok("m/X.png")));
        assert_eq!(find("x.PNG"), Err("m/x.PNG".to_owned()));
    }

    #[test]
    fn a_document_needs_a_file_and_one_content_for_each_name() {
        let code = |names| Files::new(&document(names)).err().map(|error| error.code());
        assert_eq!(code(&[]), Some(ErrorCode::Missing));
        assert_eq!(code(&["a", "b", "./b"]), Some(ErrorCode::Conflict));
        assert_eq!(code(&["a", "b", "b"]), None);
    }
}
