//! Sending bad frames, and checking that they change nothing.

use multiplane_client::{Rows, Select, Values};
use multiplane_proto::command::Kind;
use multiplane_proto::*;

use super::art;
use super::raw::{Stream, drawn, raw_sheet, set_up};
use super::staged::set_rows;
use super::studio::shared_address;

/// A command, and the code, field, row and a part of the rule of its error.
pub type Case = (Kind, ErrorCode, &'static str, Option<u64>, &'static str);

pub fn three() -> Rows {
    Rows::new().xy(&[[1.0, 1.0], [4.0, 4.0], [7.0, 2.0]])
}

pub fn patch(select: Select, rows: Rows) -> Kind {
    Kind::PatchRows(PatchRows { batch: 0, select: Some(select.into()), columns: SetRows::from(rows).columns })
}

/// Sets a cell of tilemap 0.
pub fn set_tile(x: i32, y: i32, tile: i32) -> Kind {
    let columns = Some(TileColumns { tile: Some(Values::All(tile).into()), ..Default::default() });
    Kind::SetTiles(SetTiles { x, y, width: 1, height: 1, columns, ..Default::default() }.into())
}

/// A session with sheet 0 of two frames, batch 0, tilemap 0, view 0, and parallax layer 0 of that sheet.
pub struct Victim {
    stream: Stream,
    picture: Vec<u8>,
    listing: Option<Listing>,
    tick: u64,
}

impl Victim {
    pub async fn new() -> Victim {
        let mut stream = Stream::open(&shared_address()).await;
        let sorted = Kind::SetBatch(SetBatch { sort: Sort::Y.into(), ..Default::default() });
        let commands =
            set_up(10, 8).into_iter().chain([sorted, set_rows(0, three().id(&[7, 8, 8]).frame(&[0, 0, 1]))]);
        let image = set_parallax::Source::Image(ParallaxImage { frame: 1, ..Default::default() });
        let sky = SetParallax { source: Some(image), offset: Some([8.0, 6.0].into()), ..Default::default() };
        let map = SetTilemap { sheet: Some(0), ..Default::default() };
        let commands =
            commands.chain([Kind::SetTilemap(map.into()), set_tile(0, 3, 0), Kind::SetParallax(sky.into())]);
        let (outcome, picture) = stream.ask(Frame { list: true, ..drawn(commands) }).await;
        assert!(picture.contains(&0) && picture.starts_with(&[255; 4]));
        Victim { stream, picture, listing: outcome.listing, tick: 0 }
    }

    /// Sends a bad frame behind good commands, and checks that the next draws as if it never came.
    pub async fn reject(&mut self, mut bad: Frame) -> Error {
        let camera = Camera { zoom: Some(3.0), ..Default::default() };
        let good = [
            patch(Select::Ids(&[7]), Rows::new().tint(art::RED)),
            Kind::SetCamera(SetCamera { view: 0, camera: Some(camera) }),
            Kind::SetSheet(SetSheet { id: 1, ..raw_sheet(1, 1, vec![9; 4]) }.into()),
            Kind::SetBatch(SetBatch {
                id: 1,
                sheet: Some(1),
                layer: Some(2),
                sort: Sort::Key.into(),
                ..Default::default()
            }),
        ];
        bad.commands.splice(..0, good.map(Into::into));
        self.stream.send(bad).await;
        self.stream.send(Frame { list: true, ..drawn([]) }).await;
        let (rejected, payload) = self.stream.receive().await.unwrap().unwrap();
        assert!(!rejected.applied && rejected.images.is_empty() && payload.is_empty());
        let (next, picture) = self.stream.receive().await.unwrap().unwrap();
        self.tick += 1;
        assert_eq!(
            (next.frame, next.tick, &next.listing, &picture),
            (rejected.frame + 1, self.tick, &self.listing, &self.picture)
        );
        rejected.error.unwrap()
    }

    pub async fn reject_each(&mut self, cases: Vec<Case>) {
        for (command, code, field, row, rule) in cases {
            let error = self.reject(drawn([command])).await;
            assert_eq!(
                (error.code(), &error.field, error.row),
                (code, &format!("commands[4].{field}"), row),
                "{error}"
            );
            assert!(error.rule.contains(rule), "{error} lacks {rule:?}");
        }
    }
}
