//! Writing a PNG on all cores. Runs of rows are deflated apart, and each ends on a byte, so that they join
//! into one stream.

use std::fs::File;

use anyhow::anyhow;
use glam::UVec2;
use multiplane_client::Image;
use png::chunk::IDAT;
use rayon::prelude::*;
use zlib_rs::adler32::{adler32, adler32_combine};
use zlib_rs::{Deflate, DeflateFlush};

/// A run starts with no history, so shorter ones compress worse.
const RUN_BYTES: usize = 1 << 20;
/// Level 1 makes files three times as large, and higher ones take longer and gain little.
const LEVEL: i32 = 2;
const ZLIB_HEADER: [u8; 2] = [0x78, 0x5e];
/// An empty one.
const LAST_BLOCK: [u8; 2] = [3, 0];
const PIXEL: usize = 4;

pub struct Png<'a> {
    writer: png::Writer<&'a File>,
    row_bytes: usize,
    rows_left: usize,
    checksum: u32,
}

impl<'a> Png<'a> {
    pub fn new(file: &'a File, size: UVec2) -> anyhow::Result<Png<'a>> {
        let mut encoder = png::Encoder::new(file, size.x, size.y);
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header()?;
        writer.write_chunk(IDAT, &ZLIB_HEADER)?;
        Ok(Png { writer, row_bytes: size.x as usize * PIXEL, rows_left: size.y as usize, checksum: 1 })
    }

    /// Adds the rows of images that lie side by side. What sticks out of the picture is dropped.
    pub fn add(&mut self, images: &[Image]) -> anyhow::Result<()> {
        let count = images.first().map_or(0, |image| image.height as usize).min(self.rows_left);
        self.rows_left -= count;
        let (row_bytes, rows) = (self.row_bytes, Vec::from_iter(0..count));
        let runs = rows.par_chunks(RUN_BYTES.div_ceil(row_bytes)).map(|rows| {
            let (mut filtered, mut row) = (Vec::with_capacity(rows.len() * (1 + row_bytes)), Vec::new());
            for &y in rows {
                row.clear();
                for image in images {
                    let stride = image.width as usize * PIXEL;
                    row.extend_from_slice(&image.data[y * stride..][..stride]);
                }
                filter(&row[..row_bytes], &mut filtered);
            }
            Ok((deflate(&filtered)?, adler32(1, &filtered), filtered.len() as u64))
        });
        for (bytes, checksum, length) in runs.collect::<anyhow::Result<Vec<_>>>()? {
            self.writer.write_chunk(IDAT, &bytes)?;
            self.checksum = adler32_combine(self.checksum, checksum, length);
        }
        Ok(())
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        self.writer.write_chunk(IDAT, &[&LAST_BLOCK[..], &self.checksum.to_be_bytes()].concat())?;
        Ok(self.writer.finish()?)
    }
}

/// PNG's "Sub" filter. On maps it packs about as well as choosing a filter for each row.
fn filter(row: &[u8], filtered: &mut Vec<u8>) {
    filtered.push(1);
    filtered.extend_from_slice(&row[..PIXEL]);
    filtered.extend(row[PIXEL..].iter().zip(row).map(|(byte, left)| byte.wrapping_sub(*left)));
}

fn deflate(bytes: &[u8]) -> anyhow::Result<Vec<u8>> {
    let mut packed = vec![0; zlib_rs::compress_bound(bytes.len()) + 16];
    let mut deflate = Deflate::new(LEVEL, false, 15);
    deflate.compress(bytes, &mut packed, DeflateFlush::SyncFlush).map_err(|error| anyhow!(error.as_str()))?;
    packed.truncate(deflate.total_out() as usize);
    Ok(packed)
}
