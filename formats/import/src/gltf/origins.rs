//! Which element of a file each piece of its model came from.

use std::collections::HashMap;

use multiplane_proto::{Error, ErrorCode};

use crate::document::bad;

/// A model's fields, as glTF names them.
const RENAMED: [(&str, &str); 5] = [
    ("].position.", "].translation."),
    ("].orientation", "].rotation"),
    ("].radius", "].range"),
    ("].file", "]"),
    (").file", ")"),
];

pub struct Origins {
    file: String,
    /// By the start of a model's field, such as `geometries[2]`.
    elements: HashMap<String, String>,
}

impl Origins {
    pub(super) fn new(file: &str) -> Origins {
        Origins { file: file.to_owned(), elements: HashMap::new() }
    }

    pub(super) fn note(&mut self, list: &str, place: usize, element: impl ToString) {
        self.elements.insert(format!("{list}[{place}]"), element.to_string());
    }

    /// Turns an error about a field of the model into one about the file.
    pub fn blame(&self, error: Error) -> Error {
        let field = &error.field;
        let mut starts = field.rmatch_indices(']').map(|(end, _)| field.split_at(end + 1));
        let element = starts.find_map(|(start, rest)| Some(format!("{}{rest}", self.elements.get(start)?)));
        // The file's nodes are the first joints, in order.
        let element = element.or_else(|| Some(format!("nodes[{}", field.strip_prefix("joints[")?)));
        let renamed = |element: String| {
            RENAMED.iter().fold(element, |element, (ours, theirs)| element.replace(ours, theirs))
        };
        let row = error.row.map(|row| format!(", row {row}")).unwrap_or_default();
        let blamed = bad(&self.file, element.map(renamed).unwrap_or_default() + &row, &error.rule);
        let kept = matches!(error.code(), ErrorCode::Limit | ErrorCode::BadImage);
        Error { code: if kept { error.code } else { blamed.code }, ..blamed }
    }
}
