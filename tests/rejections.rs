//! Bad input gets an error that names the field, the row and the rule, and changes nothing.

use image::ImageFormat;
use multiplane_client::{Rows, Select};
use multiplane_proto::ErrorCode::*;
use multiplane_proto::columns::Attribute;
use multiplane_proto::command::Kind;
use multiplane_proto::*;

use crate::support::art;
use crate::support::raw::{Stream, drawn, frame, raw_sheet, set_up, set_view};
use crate::support::staged::set_rows;
use crate::support::studio::shared_address;
use crate::support::victim::{Case, Victim, patch, three};

fn xy_bytes(values: Option<column::Values>, width: u32) -> Kind {
    let columns = Columns { xy: Some(Column { values, width }), ..Columns::default() };
    Kind::SetRows(SetRows { batch: 0, count: Some(2), columns: Some(columns.into()) })
}

fn row_cases() -> Vec<Case> {
    let set = |rows| set_rows(0, rows);
    let each = |length| Some(column::Values::Each(vec![0; length].into()));
    let mut far_in = vec![0.0; 10_000];
    far_in[9_001] = f32::NAN;
    let odd_ids = Selection { by: Some(selection::By::Ids(vec![0; 5].into())) };
    vec![
        (
            set(Rows::new().xy(&[[0.0, 0.0], [1.0, f32::NAN]])),
            NotFinite,
            "set_rows.columns.xy",
            Some(1),
            "NaN",
        ),
        (
            set(three().rotation(&[0.0, 0.0, f32::INFINITY])),
            NotFinite,
            "set_rows.columns.rotation",
            Some(2),
            "inf",
        ),
        (set(three().scale(f32::NEG_INFINITY)), NotFinite, "set_rows.columns.scale", None, "-inf"),
        (set(Rows::new().count(10_000).key(&far_in)), NotFinite, "set_rows.columns.key", Some(9_001), "NaN"),
        (set(three().tint(&[[0; 4]; 2])), WrongLength, "set_rows.columns.tint", None, "needs 12 for 3 rows"),
        (
            set(Rows::new().frame(&[0, 0])),
            WrongLength,
            "set_rows.columns.frame",
            None,
            "2 rows, and the batch has 3",
        ),
        (xy_bytes(each(15), 0), WrongLength, "set_rows.columns.xy", None, "15 bytes"),
        (xy_bytes(each(32), 16), WrongLength, "set_rows.columns.xy", None, "width is 16"),
        (xy_bytes(None, 8), Missing, "set_rows.columns.xy", None, "each"),
        (
            set(three().frame(&[0, 2, 1])),
            OutOfRange,
            "set_rows.columns.frame",
            Some(1),
            "frame 2 is past the sheet's last, 1",
        ),
        (
            set(three().column::<u8>(Attribute::Frame, (&[0u8, 1, 9]).into())),
            OutOfRange,
            "set_rows.columns.frame",
            Some(2),
            "frame 9",
        ),
        (
            set(three().column::<u8>(Attribute::Flip, (&[0u8, 4, 0]).into())),
            OutOfRange,
            "set_rows.columns.flip",
            Some(1),
            "0 and 3",
        ),
        (set(Rows::new().count(u32::MAX)), Limit, "set_rows.count", None, "8388608"),
        (set_rows(9, three()), UnknownId, "set_rows.batch", None, "no batch with id 9"),
        (
            Kind::AppendRows(AppendRows { count: 1 << 23, ..Default::default() }),
            Limit,
            "append_rows.count",
            None,
            "8388611",
        ),
        (patch(Select::Rows(&[0, 3]), Rows::new()), OutOfRange, "patch_rows.select.rows", Some(1), "3 rows"),
        (patch(Select::Ids(&[7, 44]), Rows::new()), UnknownId, "patch_rows.select.ids", Some(1), "id 44"),
        (patch(Select::Ids(&[8]), Rows::new()), Conflict, "patch_rows.select.ids", Some(0), "more than one"),
        (patch(Select::Rows(&[0]), three()), WrongLength, "patch_rows.columns.xy", None, "needs 8"),
        (Kind::RemoveRows(RemoveRows::default()), Missing, "remove_rows.select", None, "must be set"),
        (
            Kind::RemoveRows(RemoveRows { batch: 0, select: Some(odd_ids) }),
            WrongLength,
            "remove_rows.select.ids",
            None,
            "5 bytes",
        ),
    ]
}

fn sheet_cases() -> Vec<Case> {
    let sheet = |set: SetSheet| Kind::SetSheet(set.into());
    let file = |bytes: &[u8]| {
        sheet(SetSheet { image: Some(set_sheet::Image::File(bytes.to_vec().into())), ..Default::default() })
    };
    let cut = |grid, frames| sheet(SetSheet { grid, frames, ..raw_sheet(4, 4, vec![0; 64]) });
    let grid = |cell_width, margin| Some(Grid { cell_width, cell_height: 2, margin, spacing: u32::MAX });
    let named =
        |name: &str, x| SheetFrame { name: name.into(), x, width: 2, height: 2, ..Default::default() };
    let noise = image::DynamicImage::from(art::paint(64, 64, |x, y| {
        ((x + 1) * (y + 3)).wrapping_mul(2_654_435_761).to_le_bytes()
    }));
    let [png, webp, jpeg] = [ImageFormat::Png, ImageFormat::WebP, ImageFormat::Jpeg]
        .map(|format| art::encode(noise.to_rgb8(), format));
    let claiming = |width: u32, height: u32| {
        let header = [b"IHDR", &width.to_be_bytes()[..], &height.to_be_bytes(), &png[24..29]].concat();
        [&png[..12], &header, &crc32fast::hash(&header).to_be_bytes(), &png[33..]].concat()
    };
    let mut huge_jpeg = jpeg.clone();
    let size = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap() + 5;
    huge_jpeg[size..size + 4].fill(0xfe);
    vec![
        (file(b"hello"), BadImage, "set_sheet.file", None, "not a PNG, JPEG, WebP, BMP or GIF"),
        (file(b""), BadImage, "set_sheet.file", None, "not a PNG"),
        (file(b"II*\0"), BadImage, "set_sheet.file", None, "not a PNG"),
        (file(&png[..png.len() / 2]), BadImage, "set_sheet.file", None, "damaged"),
        (file(&webp[..webp.len() / 2]), BadImage, "set_sheet.file", None, "damaged"),
        (file(&jpeg[..jpeg.len() * 3 / 4]), BadImage, "set_sheet.file", None, "damaged"),
        (file(&claiming(100_000, 100_000)), Limit, "set_sheet.file", None, "100000x100000"),
        (file(&claiming(16_384, 4097)), Limit, "set_sheet.file", None, "67108864"),
        (file(&huge_jpeg), Limit, "set_sheet.file", None, "65278x65278"),
        (sheet(SetSheet::default()), Missing, "set_sheet.image", None, "must be set"),
        (sheet(raw_sheet(0, 4, vec![])), OutOfRange, "set_sheet.raw", None, "0x4"),
        (sheet(raw_sheet(2, 2, vec![0; 12])), WrongLength, "set_sheet.raw.rgba", None, "needs 16"),
        (sheet(raw_sheet(u32::MAX, u32::MAX, vec![0; 4])), Limit, "set_sheet.raw", None, "16384"),
        (
            sheet(SetSheet { pivot: Some([0.0, f64::NAN].into()), ..Default::default() }),
            NotFinite,
            "set_sheet.pivot.y",
            None,
            "NaN",
        ),
        (cut(grid(0, 0), vec![]), OutOfRange, "set_sheet.grid", None, "0x2"),
        (cut(grid(5, 0), vec![]), OutOfRange, "set_sheet.grid", None, "holds no 5x2 cell"),
        (cut(grid(2, u32::MAX), vec![]), OutOfRange, "set_sheet.grid", None, "margin"),
        (cut(grid(2, 0), vec![named("a", 0)]), Conflict, "set_sheet.frames", None, "not both"),
        (
            cut(None, vec![named("a", 0), named("b", u32::MAX)]),
            OutOfRange,
            "set_sheet.frames",
            Some(1),
            "leaves the 4x4",
        ),
        (
            cut(None, vec![named("a\n", 0), named("a\n", 2)]),
            Conflict,
            "set_sheet.frames.name",
            Some(1),
            "\"a\\n\"",
        ),
        (Kind::FreeSheet(FreeSheet { id: 3 }), UnknownId, "free_sheet.id", None, "sheet with id 3"),
    ]
}

fn object_cases() -> Vec<Case> {
    let camera = |view, camera| Kind::SetCamera(SetCamera { view, camera: Some(camera) });
    let batch = |set: SetBatch| Kind::SetBatch(SetBatch { id: 5, ..set });
    let on_sheet = SetBatch { sheet: Some(0), ..Default::default() };
    let layers = Some(LayerChoice { layers: vec![0, 512], except: false });
    vec![
        (set_view(0, 5), OutOfRange, "set_view.width", None, "at least 1"),
        (set_view(5, 16_385), Limit, "set_view.height", None, "16385"),
        (set_view(16_384, 8193), Limit, "set_view.height", None, "134217728"),
        (
            Kind::SetView(SetView { id: 1, ..Default::default() }),
            Missing,
            "set_view.width",
            None,
            "must be set",
        ),
        (
            Kind::SetView(SetView { format: 9, ..Default::default() }),
            OutOfRange,
            "set_view.format",
            None,
            "9",
        ),
        (
            Kind::SetView(SetView { layers, ..Default::default() }),
            OutOfRange,
            "set_view.layers.layers",
            Some(1),
            "512",
        ),
        (Kind::FreeView(FreeView { id: 2 }), UnknownId, "free_view.id", None, "view with id 2"),
        (camera(4, Camera::default()), UnknownId, "set_camera.view", None, "view with id 4"),
        (
            camera(0, Camera { zoom: Some(0.0), ..Default::default() }),
            OutOfRange,
            "set_camera.camera.zoom",
            None,
            "1e-12",
        ),
        (
            camera(0, Camera { rotation: Some(f64::NAN), ..Default::default() }),
            NotFinite,
            "set_camera.camera.rotation",
            None,
            "NaN",
        ),
        (
            camera(0, Camera { center: Some([f64::INFINITY, 0.0].into()), ..Default::default() }),
            NotFinite,
            "set_camera.camera.center.x",
            None,
            "inf",
        ),
        (batch(SetBatch::default()), Missing, "set_batch.sheet", None, "must be set"),
        (
            batch(SetBatch { sheet: Some(8), ..on_sheet }),
            UnknownId,
            "set_batch.sheet",
            None,
            "sheet with id 8",
        ),
        (batch(SetBatch { layer: Some(-513), ..on_sheet }), OutOfRange, "set_batch.layer", None, "-513"),
        (
            batch(SetBatch { sort: Sort::Key.into(), ..on_sheet }),
            Conflict,
            "set_batch.sort",
            None,
            "batch 0 orders layer 0",
        ),
        (
            batch(SetBatch { origin: Some([0.0, f64::NAN].into()), ..on_sheet }),
            NotFinite,
            "set_batch.origin.y",
            None,
            "NaN",
        ),
        (Kind::FreeBatch(FreeBatch { id: 6 }), UnknownId, "free_batch.id", None, "batch with id 6"),
    ]
}

#[tokio::test]
async fn bad_commands_are_named_and_change_nothing() {
    Victim::new().await.reject_each([row_cases(), sheet_cases(), object_cases()].concat()).await;
}

#[tokio::test]
async fn bad_frames_are_named_and_change_nothing() {
    let mut victim = Victim::new().await;
    let one_frame = Kind::SetSheet(raw_sheet(1, 1, vec![0; 4]).into());
    let piled = |count| set_rows(0, Rows::new().count(count).xy([0.0, 0.0]).scale(1e6));
    let grown = Kind::AppendRows(AppendRows { count: 8_000_000, ..Default::default() });
    let cases = [
        (Frame { render: vec![0, 3], ..frame([]) }, UnknownId, "render", Some(1)),
        (Frame { scene: 4, ..frame([]) }, UnknownId, "scene", None),
        (Frame { tick: Some(1), keep_tick: true, ..frame([]) }, Conflict, "tick", None),
        (Frame { delivery: 7, ..frame([]) }, OutOfRange, "delivery", None),
        (Frame { commands: vec![Command::default()], ..frame([]) }, Missing, "commands[4]", None),
        (drawn([Kind::FreeView(FreeView { id: 0 })]), UnknownId, "render", Some(0)),
        (frame([Kind::FreeScene(FreeScene {})]), Conflict, "scene", None),
        (frame([Kind::FreeScene(FreeScene {}), set_view(1, 1)]), Conflict, "commands[5].set_view", None),
        (
            frame([Kind::SetBatch(SetBatch { layer: Some(2), ..Default::default() })]),
            Conflict,
            "commands[4].set_batch.layer",
            None,
        ),
        (Frame { render: vec![0; 60_000], ..frame([]) }, Limit, "render", None),
        (frame((0..10).flat_map(|_| [grown.clone(), piled(0)])), Limit, "commands[20].append_rows", None),
        (frame([Kind::FreeSheet(FreeSheet { id: 0 })]), Conflict, "commands", None),
        (frame([one_frame]), OutOfRange, "commands", Some(2)),
        (
            frame([Kind::SetBatch(SetBatch { sheet: Some(1), ..Default::default() })]),
            OutOfRange,
            "commands",
            Some(2),
        ),
        (Frame { render: vec![0; 3], ..frame([set_view(8192, 8192)]) }, Limit, "render", None),
        (Frame { render: vec![0; 9], ..frame([piled(1 << 23)]) }, Limit, "render", None),
        (drawn([set_view(8192, 8192), piled(9000)]), Limit, "render", None),
    ];
    for (frame, code, field, row) in cases {
        let error = victim.reject(frame).await;
        assert_eq!((error.code(), error.field.as_str(), error.row), (code, field, row), "{error}");
    }
}

#[tokio::test]
async fn a_scene_made_in_a_rejected_frame_does_not_exist() {
    let mut stream = Stream::open(&shared_address()).await;
    let (outcome, _) =
        stream.ask(Frame { scene: 3, ..frame([Kind::SetScene(SetScene::default()), set_view(0, 0)]) }).await;
    assert!(outcome.error.is_some());
    assert_eq!(stream.ask(Frame { list: true, ..frame([]) }).await.0.listing.unwrap().scenes, [0]);
}

#[tokio::test]
async fn a_session_has_a_limit_on_rows_across_its_scenes() {
    let mut stream = Stream::open(&shared_address()).await;
    let mut fill = async |scene, last: Option<Kind>| {
        let [sheet, batch, _] = set_up(1, 1);
        let commands =
            [Kind::SetScene(SetScene::default()), sheet, batch, set_rows(0, Rows::new().count(1 << 23))];
        stream
            .ask(Frame { scene, ..frame(commands.into_iter().chain(last)) })
            .await
            .0
            .error
            .map(|error| error.code())
    };
    assert_eq!([fill(1, None).await, fill(2, None).await, fill(3, None).await], [None, None, Some(Limit)]);
    assert_eq!([fill(2, Some(Kind::FreeScene(FreeScene {}))).await, fill(3, None).await], [None, None]);
}

#[tokio::test]
async fn rows_may_name_frames_that_their_sheet_gains_later_in_the_frame() {
    let mut stream = Stream::open(&shared_address()).await;
    stream.ask(frame(set_up(1, 1))).await;
    let grid = Some(Grid { cell_width: 1, cell_height: 1, ..Grid::default() });
    let larger = Kind::SetSheet(SetSheet { grid, ..raw_sheet(2, 2, vec![255; 16]) }.into());
    let (outcome, picture) =
        stream.ask(drawn([set_rows(0, Rows::new().xy(&[[0.5, 0.5]]).frame(3)), larger])).await;
    assert_eq!((outcome.error, picture), (None, vec![255; 4]));
}
