//! As `rejections`, for nodes, groups, effects, camera layers and the kinds of batch.

use multiplane_client::Rows;
use multiplane_proto::ErrorCode::*;
use multiplane_proto::command::Kind;
use multiplane_proto::set_effect::Of;
use multiplane_proto::set_layer::Nesting;
use multiplane_proto::*;

use crate::support::raw::{Stream, drawn, frame, set_view};
use crate::support::staged::set_rows;
use crate::support::studio::shared_address;
use crate::support::victim::Victim;

fn batch(kind: BatchKind) -> Kind {
    Kind::SetBatch(SetBatch { id: 5, kind: kind.into(), ..Default::default() })
}

fn rows(kind: BatchKind, count: u32, rows: Rows) -> Vec<Kind> {
    vec![batch(kind), set_rows(5, rows.count(count))]
}

fn effect(of: Of, change: impl FnOnce(&mut SetEffect)) -> Kind {
    let mut effect = SetEffect { of: Some(of), ..Default::default() };
    change(&mut effect);
    Kind::SetEffect(effect.into())
}

fn masked(layer: i32, by: i32) -> Kind {
    effect(Of::Layer(layer), |it| it.mask = Some(Mask { layer: Some(by), ..Default::default() }))
}

fn inside(layer: i32, outer: i32) -> Kind {
    Kind::SetLayer(SetLayer { layer, nesting: Some(Nesting::Inside(outer)), ..Default::default() })
}

fn camera(layer: i32, shows: &[i32]) -> Kind {
    let viewport = Some([0.0, 0.0, 4.0, 4.0].into());
    Kind::SetLayerCamera(
        SetLayerCamera { layer, shows: shows.into(), viewport, center: vec![2.0; 2], ..Default::default() }
            .into(),
    )
}

fn group(layer: Option<i32>) -> Kind {
    Kind::SetGroup(SetGroup { group: 3, layer })
}

fn text(items: &'static [u8], ends: &[u32]) -> Vec<Kind> {
    let text = Some(Lists { items: items.into(), ends: Some(bytemuck::cast_slice(ends).to_vec().into()) });
    let columns = Some(Columns { text, ..Default::default() }.into());
    vec![batch(BatchKind::Texts), Kind::SetRows(SetRows { batch: 5, count: Some(2), columns })]
}

#[tokio::test]
async fn each_fault_is_named_and_changes_nothing() {
    use BatchKind::{Circles, Heatmaps, Nodes, Polygons, Texts};
    let layer = |change: fn(&mut SetEffect)| vec![effect(Of::Layer(0), change)];
    let (ids, parents): (Vec<u32>, Vec<u32>) = (0..17).map(|at| (at + 1, at)).unzip();
    let deep =
        [vec![effect(Of::Id(1), |_| {})], rows(Nodes, 17, Rows::new().id(&ids).parent(&parents).effect(1))]
            .concat();
    let grouped = Kind::SetBatch(SetBatch { group: Some(3), ..Default::default() });
    let style = |style: SetStyle| vec![batch(Texts), Kind::SetStyle(SetStyle { batch: 5, ..style }.into())];
    let cases: Vec<(Vec<Kind>, ErrorCode, &str)> = vec![
        (rows(Nodes, 1, Rows::new().id(1).parent(1)), Conflict, "node 1 is its own ancestor"),
        (
            rows(Nodes, 4, Rows::new().id(&[1, 2, 3, 4]).parent(&[0, 3, 4, 3])),
            Conflict,
            "is its own ancestor",
        ),
        (rows(Nodes, 2, Rows::new().id(7)), Conflict, "row 1: in batch 5, two nodes in one world have id 7"),
        (rows(Nodes, 1, Rows::new()), Missing, "a node needs an `id`"),
        (rows(Nodes, 1, Rows::new().id(1).parent(2)), UnknownId, "the parent is 2, and no node in world 0"),
        (vec![set_rows(0, Rows::new().parent(&[0, 0, 9]))], UnknownId, "row 2: in batch 0, the parent is 9"),
        (rows(Nodes, 1, Rows::new().id(1).effect(4)), UnknownId, "there is no effect 4"),
        (
            rows(Nodes, 1, Rows::new().id(1).opacity(1.5)),
            OutOfRange,
            "columns.opacity: 1.5 is not between 0 and 1",
        ),
        (deep, Limit, "17 nested effects of nodes is over the limit of 16"),
        (vec![set_rows(0, Rows::new().group(3))], UnknownId, "group 3 is not bound"),
        (vec![set_rows(0, Rows::new().layer(600))], OutOfRange, "columns.layer: layer 600"),
        (vec![grouped.clone()], UnknownId, "set_batch.group: group 3 is not bound"),
        (
            vec![group(Some(0)), grouped, group(None)],
            UnknownId,
            "in batch 0 of scene 0, group 3 is not bound",
        ),
        (vec![inside(1, 1)], Conflict, "layer 1 would see itself: it holds layer 1"),
        (vec![masked(0, 0)], Conflict, "layer 0 would see itself: it is masked by layer 0"),
        (vec![camera(4, &[0, 4])], Conflict, "layer 4 would see itself: it shows layer 4"),
        (
            vec![inside(2, 1), masked(2, 3), camera(3, &[1])],
            Conflict,
            "holds layer 2, which is masked by layer 3, which shows layer 1",
        ),
        (
            (0..17).map(|layer| inside(layer, layer + 1)).collect(),
            Limit,
            "17 levels of layers under layer 17",
        ),
        (vec![camera(4, &[])], Missing, "set_layer_camera.shows"),
        (
            layer(|it| it.blur = vec![1e9]),
            Limit,
            "set_effect.blur: 1000000000 pixels of blur is over the limit of 256",
        ),
        (layer(|it| it.blur = vec![f32::NAN]), NotFinite, "set_effect.blur"),
        (layer(|it| it.opacity = vec![1.0, 0.5]), WrongLength, "has 2 numbers, and needs 1"),
        (layer(|it| it.matrix = vec![0.0; 16]), WrongLength, "has 16 numbers, and needs 20"),
        (
            layer(|it| it.mask = Some(Mask { sheet: Some(8), ..Default::default() })),
            UnknownId,
            "the mask of the effect of layer 0",
        ),
        (
            layer(|it| it.mask = Some(Mask { sheet: Some(0), frame: 2, ..Default::default() })),
            OutOfRange,
            "frame 2 is past",
        ),
        (
            vec![effect(Of::Id(1), |it| it.ambient = vec![0])],
            Conflict,
            "ambient: is only for the effect of a layer",
        ),
        (rows(Circles, 1, Rows::new().frame(0)), Conflict, "a batch of circles has no `frame`"),
        (rows(Circles, 1, Rows::new().text("a")), Conflict, "a batch of circles has no `text`"),
        (
            rows(Circles, 2, Rows::new().radius(&[1.0, -1.0])),
            OutOfRange,
            "columns.radius, row 1: -1 is less than 0",
        ),
        (vec![batch(Circles), batch(Texts)], Conflict, "the batch is of circles, and that cannot change"),
        (
            rows(Texts, 1, Rows::new().size(1e6)),
            Limit,
            "columns.size: 1000000 units in a text's size is over the limit of 4096",
        ),
        (text(b"a\xff", &[1, 2]), OutOfRange, "columns.text, row 1: is not UTF-8"),
        (text(b"ab", &[2, 1]), WrongLength, "row 1: its end, 1, is not between"),
        (text(b"abc", &[1, 2]), WrongLength, "has 3 items, and its rows end at 2"),
        (text(b"ab", &[2]), WrongLength, "needs 8 for 2 rows"),
        (rows(Polygons, 1, Rows::new().points(&[[0.0, f32::INFINITY]][..])), NotFinite, "columns.points"),
        (
            rows(Heatmaps, 1, Rows::new().values(&[0.0; 5][..]).cells([2, 3])),
            WrongLength,
            "a grid of 2x3 cells has 5 values",
        ),
        (
            style(SetStyle { fonts: Some(Fonts { fonts: vec![2] }), ..Default::default() }),
            UnknownId,
            "there is no font with id 2",
        ),
        (style(SetStyle { tiling: 1, ..Default::default() }), Conflict, "a batch of texts has no `tiling`"),
    ];
    let mut victim = Victim::new().await;
    for (commands, code, words) in cases {
        let error = victim.reject(drawn(commands)).await;
        assert!(
            error.code() == code && error.to_string().contains(words),
            "{:?} {error} is not {code:?} {words}",
            error.code()
        );
    }
}

#[tokio::test]
async fn camera_layers_that_multiply_without_bound_are_refused() {
    let pairs = (1..=15).flat_map(|level| {
        (0..4).map(move |at| camera(4 * level + at, &[0, 1, 2, 3].map(|at| 4 * level - 4 + at)))
    });
    let error = Victim::new().await.reject(drawn(pairs)).await;
    assert_eq!((error.code(), error.field.as_str()), (Limit, "render"), "{error}");
}

#[tokio::test]
async fn a_pick_needs_a_view_in_a_scene_that_stays_and_lockstep_delivery() {
    let (mut victim, pick) = (Victim::new().await, |view| vec![Pick { view, ..Default::default() }]);
    let cases = [
        (Frame { picks: pick(3), ..Default::default() }, "picks.view, row 0: there is no view with id 3"),
        (
            Frame { picks: pick(0), delivery: Delivery::Latest.into(), ..Default::default() },
            "only a lockstep frame can pick",
        ),
    ];
    for (bad, words) in cases {
        let error = victim.reject(bad).await;
        assert!(error.to_string().contains(words), "{error}");
    }
    let brief = frame([Kind::SetScene(SetScene::default()), set_view(1, 1), Kind::FreeScene(FreeScene {})]);
    let (outcome, _) =
        Stream::open(&shared_address()).await.ask(Frame { scene: 1, picks: pick(0), ..brief }).await;
    assert!(outcome.error.unwrap().rule.contains("or pick in it"));
}
