//! One attribute of a batch, stored in shared pages. A clone copies no values, and a patch copies
//! only the pages that it touches, so keeping the old state for a rollback is nearly free.

use std::sync::Arc;

use crate::decode::Packed;
use crate::draw::RUN;

/// Rows in a page: as many as in a run, so that a large batch fills its runs a page at a time.
const PAGE: usize = RUN;

/// The bits of a value's one or two elements. A value with one element has it twice.
pub(crate) type Value = [u32; 2];

/// A column has no length of its own: rows past what is stored have the fill value.
#[derive(Clone)]
pub(crate) struct Column {
    /// `None` is a page of the fill value. A stored page may be short.
    pages: Vec<Option<Arc<Vec<u32>>>>,
    /// Words to a stored row: 1 or 2.
    words: usize,
    fill: Value,
    /// Whether `fill` was given, rather than left over.
    uniform: bool,
}

/// Some rows of a column, read without a branch on how they are stored.
#[derive(Clone, Copy)]
pub(crate) struct Page<'a> {
    data: &'a [u32],
    /// Words from one row to the next: 0 if all rows are the same.
    step: usize,
    /// Words from a value's first element to its second.
    second: usize,
}

impl<'a> Page<'a> {
    pub const ZEROS: Page<'static> = Page { data: &[0; 2], step: 0, second: 1 };

    pub fn of_pairs(data: &'a [u32]) -> Page<'a> {
        Page { data, step: 2, second: 1 }
    }

    #[inline(always)]
    pub fn word(&self, row: usize) -> u32 {
        self.data[row * self.step]
    }

    #[inline(always)]
    pub fn float(&self, row: usize) -> f32 {
        f32::from_bits(self.word(row))
    }

    #[inline(always)]
    pub fn pair(&self, row: usize) -> [f32; 2] {
        [self.float(row), f32::from_bits(self.data[row * self.step + self.second])]
    }

    #[inline(always)]
    pub fn wide(&self, row: usize) -> u64 {
        u64::from(self.word(row)) | u64::from(self.data[row * self.step + self.second]) << 32
    }

    /// Copies rows from `first` on into two arrays, one for each element.
    #[inline(always)]
    pub fn widen_pairs(&self, first: usize, xs: &mut [f64], ys: &mut [f64]) {
        let outs = xs.iter_mut().zip(ys);
        if self.step == 2 {
            for ((x, y), pair) in outs.zip(self.data[2 * first..].as_chunks::<2>().0) {
                (*x, *y) = (f32::from_bits(pair[0]).into(), f32::from_bits(pair[1]).into());
            }
        } else {
            outs.zip(first..).for_each(|((x, y), row)| [*x, *y] = self.pair(row).map(f64::from));
        }
    }

    /// Whether it can be told at a glance that both have the same values.
    pub fn is(&self, other: &Page) -> bool {
        std::ptr::eq(self.data, other.data)
            || self.is_uniform() && other.is_uniform() && self.data == other.data
    }

    /// All that it stores, and how many of those words each row takes: 0 if they share them.
    #[inline(always)]
    pub fn words(&self) -> (&'a [u32], usize) {
        (self.data, self.step)
    }

    pub fn is_uniform(&self) -> bool {
        self.step == 0
    }
}

impl Column {
    /// The same value in every row.
    pub fn uniform(fill: Value) -> Column {
        Column { pages: Vec::new(), words: if fill[0] == fill[1] { 1 } else { 2 }, fill, uniform: true }
    }

    /// With a second column for the third and fourth elements, if its values have any.
    pub fn unpack(packed: &Packed) -> (Column, Option<Column>) {
        let (rows, words) = (packed.bytes.len() / packed.width, packed.width.div_ceil(4));
        let column = |words: usize, fill_page: &dyn Fn(usize, &mut [u32])| {
            let page = |first: usize| {
                let mut page = vec![0; (rows - first).min(PAGE) * words];
                fill_page(first, &mut page);
                Some(Arc::new(page))
            };
            let pages = (0..rows).step_by(PAGE).map(page).collect();
            let column = Column { pages, words, fill: [0; 2], uniform: false };
            if packed.uniform { Column::uniform(column.get(0)) } else { column }
        };
        match words {
            3 => (column(2, &packed.part::<3, 0, 2>()), Some(column(1, &packed.part::<3, 2, 1>()))),
            4 => (column(2, &packed.part::<4, 0, 2>()), Some(column(2, &packed.part::<4, 2, 2>()))),
            _ => (column(words, &|first, page| packed.widen(first * words, page)), None),
        }
    }

    pub fn of_words(words: impl Iterator<Item = u32>) -> Column {
        let words: Vec<u32> = words.collect();
        let pages = words.chunks(PAGE).map(|page| Some(Arc::new(page.to_vec()))).collect();
        Column { pages, words: 1, fill: [0; 2], uniform: false }
    }

    /// Has these values in its rows, and the same fill value.
    pub fn with_values(&self, values: impl Iterator<Item = Value>) -> Column {
        let mut column = Column { pages: Vec::new(), ..*self };
        let mut stored = Vec::new();
        values.for_each(|value| stored.extend(value));
        let same = stored.as_chunks().0.iter().all(|&value: &Value| value == self.fill);
        if !same {
            column.words =
                if self.words == 1 && stored.as_chunks().0.iter().all(|[a, b]| a == b) { 1 } else { 2 };
            let page =
                |pairs: &[u32]| Some(Arc::new(pairs.iter().copied().step_by(3 - column.words).collect()));
            column.pages = stored.chunks(2 * PAGE).map(page).collect();
        }
        column
    }

    /// The values of some rows, one after another.
    pub fn gathered(&self, rows: &[u32]) -> Column {
        let page = |rows: &[u32]| {
            let mut page = vec![0; rows.len() * self.words];
            for (value, &row) in page.chunks_exact_mut(self.words).zip(rows) {
                [value[0], value[self.words - 1]] = self.get(row as usize);
            }
            Some(Arc::new(page))
        };
        Column {
            pages: rows.chunks(PAGE).take_while(|_| !self.pages.is_empty()).map(page).collect(),
            ..*self
        }
    }

    /// The value of all rows, if none is stored.
    pub fn only_value(&self) -> Option<Value> {
        self.pages.is_empty().then_some(self.fill)
    }

    /// Whether both store a value for every row, and the same ones.
    pub fn stores_the_same(&self, other: &Column) -> bool {
        !self.pages.is_empty() && self.words == other.words && self.pages == other.pages
    }

    /// Whether no row's value can differ from its value in `other`.
    pub fn is_like(&self, other: &Column) -> bool {
        self.stores_the_same(other)
            || self.only_value().is_some_and(|value| Some(value) == other.only_value())
    }

    /// Whether both are stored alike. Pages that they share are not read.
    pub fn is_the_same(&self, other: &Column) -> bool {
        self.fill == other.fill
            && self.pages == other.pages
            && (self.words == other.words || self.pages.is_empty())
    }

    /// Becomes a clone of `other` with no allocation, and returns whether it was not the same.
    pub fn catch_up(&mut self, other: &Column) -> bool {
        let differs = !self.is_the_same(other);
        self.share(other);
        differs
    }

    /// The same without comparing. Pages that both share already are left alone.
    pub fn share(&mut self, other: &Column) {
        self.pages.resize(other.pages.len(), None);
        for (own, page) in self.pages.iter_mut().zip(&other.pages) {
            if own.as_ref().map(Arc::as_ptr) != page.as_ref().map(Arc::as_ptr) {
                own.clone_from(page);
            }
        }
        (self.words, self.fill) = (other.words, other.fill);
    }

    #[inline]
    pub fn get(&self, row: usize) -> Value {
        let at = row % PAGE * self.words;
        let page = self.pages.get(row / PAGE).and_then(Option::as_deref);
        match page.and_then(|page| page.get(at..at + self.words)) {
            Some(value) => [value[0], value[self.words - 1]],
            None => self.fill,
        }
    }

    /// The rows from `row` to the end of its page. [`Column::settle`] must have covered them.
    #[inline]
    pub fn page(&self, row: usize) -> Page<'_> {
        match self.pages.get(row / PAGE).and_then(Option::as_deref) {
            Some(page) => {
                Page { data: &page[row % PAGE * self.words..], step: self.words, second: self.words - 1 }
            }
            None => Page { data: &self.fill, step: 0, second: 1 },
        }
    }

    /// The first of `rows` rows that has an element for which `test` holds, and that element.
    pub fn find(&self, rows: usize, test: impl Fn(u32) -> bool) -> Option<(usize, u32)> {
        (0..rows).step_by(PAGE).find_map(|first| {
            let page = self.page(first);
            // The fold has no early exit, so it vectorises.
            let found = page.data.iter().fold(false, |found, &word| found | test(word));
            let at = page.data.iter().take_while(|_| found).position(|&word| test(word))?;
            Some((first + at.checked_div(page.step).unwrap_or(0), page.data[at]))
        })
    }

    /// Those of `rows` rows whose first element is `word`.
    pub fn rows_with(&self, rows: usize, word: u32) -> impl Iterator<Item = u32> {
        let has_any = move |&first: &usize| {
            let stored = self.pages.get(first / PAGE).and_then(Option::as_deref).map_or(&[][..], |page| page);
            self.fill[0] == word || stored.iter().fold(false, |found, &stored| found | (stored == word))
        };
        let candidates =
            (0..rows).step_by(PAGE).filter(has_any).flat_map(move |first| first..rows.min(first + PAGE));
        candidates.filter(move |&row| self.get(row)[0] == word).map(|row| row as u32)
    }

    pub fn set(&mut self, row: usize, value: Value) {
        if self.get(row) == value {
            return;
        }
        if value[0] != value[1] {
            self.widen();
        }
        let (words, fill) = (self.words, self.fill);
        if self.pages.len() <= row / PAGE {
            self.pages.resize(row / PAGE + 1, None);
        }
        let page = Arc::make_mut(self.pages[row / PAGE].get_or_insert_default());
        let at = row % PAGE * words;
        extend(page, at + words, &fill[..words]);
        page[at..at + words].copy_from_slice(&value[..words]);
    }

    /// Maps every value, the fill value too.
    pub fn change(&mut self, change: impl Fn(Value) -> Value) {
        self.widen();
        self.fill = change(self.fill);
        for page in self.pages.iter_mut().flatten() {
            if page.as_chunks().0.iter().any(|&value| change(value) != value) {
                Arc::make_mut(page).as_chunks_mut().0.iter_mut().for_each(|value| *value = change(*value));
            }
        }
    }

    /// Takes all values from `other`. Rows that it does not store keep this column's fill value,
    /// unless it is uniform.
    pub fn replace(&mut self, other: Column) {
        let fill = if other.uniform { other.fill } else { self.fill };
        *self = Column { fill, ..other };
        if fill[0] != fill[1] {
            self.widen();
        }
    }

    /// Forgets the values past `rows`.
    pub fn truncate(&mut self, rows: usize) {
        self.pages.truncate(rows.div_ceil(PAGE));
        let words = rows % PAGE * self.words;
        if let Some(Some(page)) = self.pages.get_mut(rows / PAGE)
            && page.len() > words
        {
            Arc::make_mut(page).truncate(words);
        }
    }

    /// Fills short pages out to `rows`, so that [`Column::page`] can serve any of them.
    pub fn settle(&mut self, rows: usize) {
        for (page, first) in self.pages.iter_mut().zip((0..rows).step_by(PAGE)) {
            let words = (rows - first).min(PAGE) * self.words;
            if let Some(page) = page.as_mut().filter(|page| page.len() < words) {
                extend(Arc::make_mut(page), words, &self.fill[..self.words]);
            }
        }
    }

    /// Removes the rows in `gone`, which is sorted, from a column of `rows` rows.
    pub fn remove(&mut self, gone: &[u32], rows: usize) {
        let Some(&first) = gone.first() else { return };
        let first_page = first as usize / PAGE;
        if self.pages.len() <= first_page {
            return;
        }
        let mut kept = Vec::with_capacity((rows - first_page * PAGE) * self.words);
        let mut row = first_page * PAGE;
        for end in gone.iter().map(|&row| row as usize).chain([rows]) {
            while row < end {
                let count = (end - row).min(PAGE - row % PAGE);
                let length = kept.len() + count * self.words;
                if let Some(Some(page)) = self.pages.get(row / PAGE) {
                    let stored = page.get(row % PAGE * self.words..).unwrap_or_default();
                    kept.extend_from_slice(&stored[..stored.len().min(count * self.words)]);
                }
                extend(&mut kept, length, &self.fill[..self.words]);
                row += count;
            }
            row += 1;
        }
        self.pages.truncate(first_page);
        self.pages.extend(kept.chunks(PAGE * self.words).map(|page| Some(Arc::new(page.to_vec()))));
    }

    fn widen(&mut self) {
        if self.words == 1 {
            self.words = 2;
            for page in self.pages.iter_mut().flatten() {
                *page = Arc::new(page.iter().flat_map(|&word| [word; 2]).collect());
            }
        }
    }
}

/// Repeats `value` until the page has `words` words.
fn extend(page: &mut Vec<u32>, words: usize, value: &[u32]) {
    page.extend(value.iter().cycle().take(words.saturating_sub(page.len())));
}
