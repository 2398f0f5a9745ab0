//! The step after the compositor for picks.

use std::ops::Range;

use multiplane_proto::Picked;

use super::{DrawList, middle};

/// Where a pick's answer is.
pub(crate) struct Probe {
    pub pass: usize,
    /// That of the pass, in the picture as it is drawn.
    pub corner: [usize; 2],
    /// Columns and rows of the view.
    pub wanted: [Range<usize>; 2],
    /// Along each axis, the view's size and the size at which it is drawn.
    pub sizes: [[usize; 2]; 2],
}

impl DrawList {
    /// The answer to each pick, from a compositor's output.
    pub fn picked(&self, output: &[u8]) -> Vec<Picked> {
        let answer = |Probe { pass, corner, wanted: [columns, rows], sizes }: &Probe| {
            let (pass, mut places) = (&self.passes[*pass], Vec::new());
            for row in
                rows.clone().filter_map(|y| pass.id_row(middle(y, sizes[1]) - corner[1], 0..pass.width))
            {
                let row = output[row].as_chunks().0;
                for place in columns.clone().map(|x| u32::from_le_bytes(row[middle(x, sizes[0]) - corner[0]]))
                {
                    places.extend((place != 0 && places.last() != Some(&place)).then_some(place));
                }
            }
            places.sort_unstable();
            places.dedup();
            let mut seen = foldhash::HashSet::default();
            let ids = places.iter().rev().map(|&place| self.ids_by_place[place as usize - 1]);
            Picked { ids: ids.filter(|&id| id != 0 && seen.insert(id)).collect() }
        };
        self.probes.iter().map(|probe| probe.as_ref().map(answer).unwrap_or_default()).collect()
    }
}
