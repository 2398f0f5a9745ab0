//! Random edits of a batch, against a plain `Vec` of rows.

use fastrand::Rng;
use multiplane_client::*;

use crate::support::art::{self, WHITE};
use crate::support::studio::{Shot, Studio, on_both};

const SIDE: u32 = 48;

#[derive(Clone, Copy)]
struct Row {
    xy: [f32; 2],
    scale: [f32; 2],
    tint: [u8; 4],
    id: u32,
}

#[derive(Clone)]
struct Model {
    rows: Vec<Row>,
    /// What a new row starts as.
    fill: Row,
    ids: u32,
}

impl Model {
    fn fresh(&mut self, rng: &mut Rng, count: usize) -> Vec<Row> {
        let mut row = |_| {
            self.ids += 1;
            let xy = [rng.u32(..SIDE) as f32, rng.u32(..SIDE) as f32];
            Row {
                xy,
                scale: [rng.u8(1..4).into(), rng.u8(1..4).into()],
                tint: [rng.u8(..), rng.u8(..), rng.u8(..), 100],
                id: self.ids,
            }
        };
        (0..count).map(&mut row).collect()
    }

    /// Makes one random edit to both.
    fn edit(&mut self, rng: &mut Rng, batch: &Sprites) {
        let count = [rng.usize(..5), rng.usize(..300), rng.usize(4000..9000)][rng.usize(..3)];
        let picked: Vec<u32> =
            (0..count.min(self.rows.len()).min(200)).map(|_| rng.u32(..self.rows.len() as u32)).collect();
        let ids: Vec<u32> = picked.iter().map(|&row| self.rows[row as usize].id).collect();
        let select = if rng.bool() && !ids.contains(&0) { Select::Ids(&ids) } else { Select::Rows(&picked) };
        let new = self.fresh(rng, count.max(1));
        match rng.u8(..8) {
            0 => {
                batch.set(all_columns(&new));
                self.rows = new;
            }
            1 => {
                batch.set(Rows::new().count(count as u32));
                self.rows.resize(count, self.fill);
            }
            2 => {
                let (tint, scale) = (new[0].tint, new[0].scale);
                batch.set(Rows::new().tint(tint).scale_xy(scale));
                self.rows
                    .iter_mut()
                    .chain([&mut self.fill])
                    .for_each(|row| (row.tint, row.scale) = (tint, scale));
            }
            3 => {
                let scales: Vec<f32> = self.rows.iter().map(|_| rng.u8(1..4).into()).collect();
                batch.set(Rows::new().scale(&scales));
                self.rows.iter_mut().zip(scales).for_each(|(row, scale)| row.scale = [scale; 2]);
            }
            4 => {
                batch.append(Rows::new().xy(&column(&new, |row| row.xy)).id(&column(&new, |row| row.id)));
                self.rows.extend(new.iter().map(|row| Row { xy: row.xy, id: row.id, ..self.fill }));
            }
            5 => {
                batch.patch(select, all_columns(&new[..picked.len()]));
                picked.iter().zip(new).for_each(|(&at, row)| self.rows[at as usize] = row);
            }
            6 => {
                batch.patch(select, Rows::new().tint(new[0].tint));
                picked.iter().for_each(|&at| self.rows[at as usize].tint = new[0].tint);
            }
            _ => {
                batch.remove(select);
                let mut at = 0..;
                self.rows.retain(|_| !picked.contains(&at.next().unwrap()));
            }
        }
    }
}

fn column<T>(rows: &[Row], get: fn(&Row) -> T) -> Vec<T> {
    rows.iter().map(get).collect()
}

fn all_columns(rows: &[Row]) -> Rows {
    let placed = Rows::new().xy(&column(rows, |row| row.xy)).scale_xy(&column(rows, |row| row.scale));
    placed.tint(&column(rows, |row| row.tint)).id(&column(rows, |row| row.id))
}

fn draw_afresh(rows: &[Row]) -> Shot {
    let studio = Studio::on_cpu();
    studio.sprites(art::solid(1, WHITE)).set(all_columns(rows));
    studio.shot(&studio.view((SIDE, SIDE)))
}

#[test]
fn edits_and_rejected_edits_match_a_plain_list() {
    on_both(|studio| {
        let (view, batch) = (studio.view((SIDE, SIDE)), studio.sprites(art::solid(1, WHITE)));
        let mut rng = Rng::with_seed(7);
        let mut model = Model {
            rows: Vec::new(),
            fill: Row { xy: [0.0; 2], scale: [1.0; 2], tint: WHITE, id: 0 },
            ids: 0,
        };
        for _ in 0..150 {
            let before = model.clone();
            (0..rng.u8(1..6)).for_each(|_| model.edit(&mut rng, &batch));
            if rng.u8(..4) == 0 {
                batch.remove(Select::Ids(&[u32::MAX]));
                assert!(matches!(view.render().wait(), Err(Error::Rejected(_))));
                model = before;
            }
            studio.shot(&view).assert_same(&draw_afresh(&model.rows));
            assert_eq!(studio.scene.list().wait().unwrap().batches[0].rows as usize, model.rows.len());
        }
    });
}

#[test]
fn an_id_becomes_usable_when_its_twin_is_removed() {
    on_both(|studio| {
        let (view, batch) = (studio.view((3, 1)), studio.sprites(art::solid(1, WHITE)));
        batch.set(Rows::new().xy(&[[0.5, 0.5], [1.5, 0.5], [2.5, 0.5]]).id(&[5, 5, 6]));
        batch.patch(Select::Ids(&[6]), Rows::new().visible(false));
        batch.remove(Select::Rows(&[0]));
        batch.patch(Select::Ids(&[5]), Rows::new().tint(art::RED));
        studio.shot(&view).assert_each(|x, _| if x == 1 { art::RED } else { art::BLACK });
    });
}

#[test]
fn a_frame_may_edit_every_row_in_a_command_of_its_own() {
    let studio = Studio::on_cpu();
    let (view, batch) = (studio.view((1, 1)), studio.sprites(art::solid(2, WHITE)));
    let ids: Vec<u32> = (0..60_000).collect();
    batch.set(Rows::new().count(60_000).id(&ids));
    // Work that grew with the square of the rows would pass the limit on it, and be rejected.
    for id in 0..20_000 {
        batch.remove(Select::Rows(&[id]));
        batch.patch(Select::Ids(&[3 * id + 1]), Rows::new().id(3 * id + 1).tint([id as u8, 0, 0, 255]));
        batch.remove(Select::Ids(&[3 * id + 2]));
    }
    assert_eq!(studio.shot(&view).at(0, 0), [(19_999 % 256) as u8, 0, 0, 255]);
    assert_eq!(studio.scene.list().wait().unwrap().batches[0].rows, 20_000);
}
