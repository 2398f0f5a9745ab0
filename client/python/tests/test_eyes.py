"""Cameras in 3D, and what they give back: depths, points and visible lists."""

import multiplane as mp
import numpy as np
import pytest
from art import facing, square_at
from numpy.testing import assert_allclose, assert_array_equal

K = np.array([[40, 0, 13.5], [0, 30, 9], [0, 0, 1]])


@pytest.fixture
def boxes(server, scene):
    return scene.meshes(server.box(2), material=server.material(unlit=True))


@pytest.mark.parametrize("ids", [False, True])
@pytest.mark.parametrize("format", ["gray", "rgb"])
def test_depths_come_last_whatever_lies_before_them(scene, boxes, format, ids):
    boxes.set((0, 0, 0), id=7)
    views = [scene.view(side, 5, format, ids=ids, depth=True) for side in (5, 7)]
    with scene.borrow(views) as borrowed:
        for pixels, *rest, depth in [*borrowed, *scene.render(views), views[0].render()]:
            assert (depth.dtype, depth.shape) == (np.float32, pixels.shape[:2])
            assert (depth[0, 0], depth[2, 3]) == (np.inf, pytest.approx(4))
            assert [labels[2, 3] for labels in rest] == [7] * ids
    assert views[0].png().startswith(b"\x89PNG")


def test_project_finds_the_pixels_that_show_a_point(server, scene):
    points = np.array([(0, 0, 0), (1, 0.5, -1), (-1, 1, 0.5)])
    scene.meshes(server.sphere(0.4)).set(points, id=[1, 2, 3])
    view = scene.view(48, 32, ids=True, depth=True)
    for lens in {"fov": 0.8}, {"height": 4}, {"pinhole": (40, 45, 20, 18)}:
        view.eye((2, 3, 4), (0, 0.3, 0), **lens)
        frame = scene.render([view])
        [(_, ids, depth)], (pixels, depths) = frame, frame.sight(view).project(points)
        x, y = pixels.round().astype(int).T
        assert ids[y, x].tolist() == [1, 2, 3]
        assert_allclose(depth[y, x], depths - 0.2, atol=0.04)
        assert_allclose(view.sight().unproject(pixels, depths), points, atol=1e-9)
        assert view.sight().orthographic == ("height" in lens)
        assert view.pick(x[1], y[1]) == 2


def test_a_depth_image_gives_the_points_of_the_surface(server):
    scene = server.scene(worlds=2)
    scene.meshes(server.plane(4)).set([(0, 1, 0), (0, -1, 0)], world=[0, 1])
    view = scene.view(24, 16, depth=True)
    view.eye([(0, 4, 3), (3, 2, -3)], fov=[1, 0.9])
    _, depth = view.render()
    points = view.sight().points(depth)
    assert (points.shape, points.dtype) == ((2, 16, 24, 3), np.float32)
    assert_array_equal(np.isnan(points).all(axis=-1), np.isinf(depth))
    for camera, height in enumerate([1, -1]):
        seen = points[camera][np.isfinite(depth[camera])]
        assert len(seen) > 20
        assert_allclose(seen[:, 1], height, atol=0.01)
        assert abs(seen).max() < 2.01
        assert_array_equal(view.sight().points(depth[camera], camera=camera), points[camera])
    with pytest.raises(mp.BadValue, match=r"\(2, H, W\)"):
        view.sight().points(depth[0])


def test_the_matrices_are_opencvs(scene):
    view = scene.view(28, 20)
    with pytest.raises(mp.BadValue, match="no eyes"):
        view.sight()
    view.eye((1, 2, 3), (0, 1, 0), pinhole=K, near=0.5, far=9)
    sight = view.sight()
    assert_allclose(sight.intrinsics, K)
    assert (sight.position.tolist(), sight.near, sight.far) == ([1, 2, 3], 0.5, 9)
    seen = K @ sight.extrinsics @ (0.5, 0.2, -1, 1)
    pixel, depth = sight.project((0.5, 0.2, -1))
    assert_allclose([*pixel, depth], [*seen[:2] / seen[2], seen[2]])
    assert_allclose(sight.project((0, 1, 0))[0], (13.5, 9))
    assert np.isnan(sight.project((2, 3, 6))[0]).all()
    eye = scene.list().views[view.id].eye
    assert (eye.target, eye.pinhole, eye.fov) == ((0, 1, 0), (40, 30, 13.5, 9), None)


def test_every_setting_may_differ_by_camera(scene):
    view = scene.view(28, 20, cameras=[0, 0, 0])
    scene.nodes().set(id=[1, 2], position=[(10, 0, 0), (20, 0, 0)])
    view.eye(np.eye(3), orientation=(0, 0, 0, 1), pinhole=[K, K, K * [[2], [2], [1]]], parent=[0, 1, 2])
    view.eye(near=[1, 2], cameras=[True, False, True])
    view.eye((5, 5, 5), cameras=[1])
    view.eye((9, 9, 9), cameras=[])
    sight = view.sight()
    assert_allclose(sight.position, [(1, 0, 0), (15, 5, 5), (20, 0, 1)])
    assert (sight.near.tolist(), sight.intrinsics[:, 0, 0].tolist()) == ([1, 0.1, 2], [40, 40, 80])
    assert sight.project((0, 0, -1))[1].tolist() == [1, 6, 2]


@pytest.mark.parametrize(
    ("settings", "kind", "words"),
    [
        ({"target": (0, 0)}, mp.BadValue, r"\(x, y, z\)"),
        ({"target": np.zeros((3, 3))}, mp.BadValue, r"\(2, 3\), one for each camera"),
        ({"target": (0, 0, 0), "orientation": (0, 0, 0, 1)}, mp.BadType, "only one"),
        ({"fov": 1, "pinhole": K}, mp.BadType, "only one"),
        ({"pinhole": K.T}, mp.BadValue, "fx, 0, cx"),
        ({"parent": 1.5}, mp.BadValue, "whole"),
        ({"fov": 60}, mp.Rejected, "fov"),
        ({"near": 5, "far": 1}, mp.Rejected, "near|far"),
        ({"orientation": (0, 0, 0, 0)}, mp.Rejected, "orientation"),
    ],
)
def test_a_bad_eye_changes_nothing(scene, settings, kind, words):
    def change():
        view.eye((7, 7, 7), **settings)
        scene.step()

    view = scene.view(8, 8, cameras=[0, 0])
    view.eye((1, 2, 3))
    scene.step()
    with pytest.raises(kind, match=words):
        change()
    assert view.sight().position.tolist() == [[1, 2, 3]] * 2


def test_an_eye_glides_between_ticks_unless_it_teleports(server):
    scene = server.scene(interpolate=True)
    view = scene.view(8, 8)
    view.eye((0, 0, 5))
    scene.step()
    for x, teleport, drawn in (2, False, 1), (6, True, 6):
        view.eye((x, 0, 5), teleport=teleport)
        assert scene.render([view], fraction=0.5).sight(view).position[0] == drawn


def test_a_layer_sees_with_its_own_eye(scene, boxes):
    view = facing(scene, layers=[5])
    boxes.set((4, 0, 0))
    scene.layer_camera(5, [0], (0, 0, 16, 16), screen=True, eye=mp.Eye((0, 0, -10), height=16))
    assert_array_equal(view.render().any(axis=-1), square_at(-4, 0, 2, 2))
    assert scene.list().layer_cameras[5].eye.height == 16
    with pytest.raises(mp.BadValue, match="one value"):
        scene.layer_camera(5, eye=mp.Eye(np.ones((2, 3))))


def test_what_is_visible_is_listed_with_no_tick(server, scene, boxes):
    view, lamps = facing(scene, cameras=[0, 0]), scene.lamps()
    view.eye([(0, 0, 10), (100, 0, 10)], orientation=(0, 0, 0, 1))
    boxes.set([(100, 0, 0), (50, 0, 0), (0, 0, 0), (0, 0, -5)], id=[5, 6, 7, 8])
    lamps.set([(50, 0, 0), (110, 0, 0)], radius=5, id=[1, 2])
    expected = [(0, boxes.id, 2, 7), (0, boxes.id, 3, 8), (1, boxes.id, 0, 5), (1, lamps.id, 1, 2)]
    assert_array_equal(np.transpose(view.visible()), expected)
    assert view.visible(lamps).row.tolist() == [1]
    assert scene.step().tick == 0
    with pytest.raises(mp.BadValue, match="another scene"):
        view.visible(server.scene().lamps())
