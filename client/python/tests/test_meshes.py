"""Meshes, materials and lights, and the columns that place them."""

import base64
import json
import struct

import multiplane as mp
import numpy as np
import pytest
from art import RED, facing, gltf_with_a_clip, square_at
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
TRIANGLES = [(0, 1, 2), (0, 2, 3)]
UVS = [(0, 1), (1, 1), (1, 0), (0, 0)]
QUARTERS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (200, 120, 40)]], np.uint8)


@pytest.fixture
def view(scene):
    return facing(scene)


@pytest.fixture
def plain(server):
    return server.material(unlit=True)


@pytest.fixture
def boxes(server, scene, plain):
    return scene.meshes(server.box(), material=plain)


def rows(scene, batch):
    return scene.list().batches[batch.id].rows


def covered(view):
    return view.render().any(axis=-1)


def test_rows_are_placed_scaled_and_tinted(view, boxes):
    boxes.set([(-4, 4, 0), (3, -2, 0)], scale=[2, 4], tint=[RED, (10, 200, 90)])
    expected = np.zeros((16, 16, 3))
    expected[square_at(-4, 4, 2, 2)], expected[square_at(3, -2, 4, 4)] = RED, (10, 200, 90)
    assert_allclose(view.render(), expected, atol=1)


@pytest.mark.parametrize("scale", [(2, 4, 6), [[2, 4, 6]], np.tile([2, 4, 6], (3, 1))])
def test_a_scale_for_each_axis(view, boxes, scale):
    boxes.set(np.zeros((3, 3)), scale=scale)
    assert_array_equal(covered(view), square_at(0, 0, 2, 4))


def test_a_flat_list_is_one_scale_a_row_even_for_three_rows(view, boxes):
    boxes.set(np.zeros((3, 3)), scale=[2, 4, 6])
    assert_array_equal(covered(view), square_at(0, 0, 6, 6))


def test_yaw_is_a_turn_about_y_for_meshes_and_nodes(scene, view, boxes):
    nodes = scene.nodes()
    nodes.set(id=1, yaw=np.pi / 2)
    boxes.set((0, 0, 4), scale=2, parent=1)
    assert_array_equal(covered(view), square_at(4, 0, 2, 2))
    nodes.set(orientation=(0, -3, 0, 3), scale=[[1, 2, 1]])
    assert_array_equal(covered(view), square_at(-4, 0, 2, 4))
    boxes.set([(0, 0, 0)], scale=(2, 4, 6), yaw=[np.pi / 2], parent=0)
    assert_array_equal(covered(view), square_at(0, 0, 6, 4))


def test_the_row_count_follows_position(scene, boxes):
    lamps, suns, labels = scene.lamps(), scene.suns(), scene.texts()
    for batch in boxes, lamps, labels, scene.circles():
        counts = []
        for columns in {"position": np.zeros((3, 3))}, {"id": [1, 2, 3]}, {"position": (0, 0, 0)}:
            batch.set(**columns)
            counts.append(rows(scene, batch))
        batch.append(position=np.ones((2, 3)))
        batch.patch(0, position=(1, 2, 3))
        assert [*counts, rows(scene, batch)] == [3, 3, 1, 3]
    suns.set(intensity=2)
    assert rows(scene, suns) == 1
    suns.set([(0, -1, 0), (1, -1, 0)])
    assert rows(scene, suns) == 2


@pytest.mark.parametrize(
    ("columns", "kind", "words"),
    [
        ({"position": np.zeros((3, 2))}, ValueError, r"\(N, 3\)"),
        ({"position": np.full((3, 3), 1e39)}, ValueError, "float32"),
        ({"position": (0, 0, 0), "scale": [1, 2, 1]}, ValueError, r"\[\[x, y, z\]\]"),
        ({"position": np.zeros((3, 3)), "yaw": [1, 2]}, ValueError, r"yaw must have shape \(3,\)"),
        ({"orientation": np.zeros((3, 3))}, ValueError, r"\(N, 4\)"),
        ({"orientation": (0, 0, 0, 1), "yaw": 1}, TypeError, "not both"),
        ({"scale": np.ones((3, 2))}, ValueError, r"\(N, 3\)"),
        ({"xy": (0, 0)}, TypeError, "not a column of meshes"),
        ({"rotation": 1}, TypeError, "yaw"),
        ({"clip": "Run"}, ValueError, "no clip named 'Run'"),
    ],
)
def test_a_bad_column_queues_nothing(scene, boxes, columns, kind, words):
    with pytest.raises(kind, match=words) as raised:
        boxes.set(tint=RED, **columns)
    assert isinstance(raised.value, mp.Error)
    assert rows(scene, boxes) == 0


def test_a_zero_quaternion_is_rejected_and_the_scene_is_as_it_was(view, boxes):
    boxes.set((0, 0, 0), scale=4)
    before = view.render()
    boxes.set([(1, 0, 0), (2, 0, 0)], orientation=[(0, 0, 0, 1), (0, 0, 0, 0)])
    with pytest.raises(mp.Rejected, match="orientation") as raised:
        view.render()
    assert raised.value.row == 1
    assert_array_equal(view.render(), before)


def test_solids_have_the_size_that_is_asked_for(server):
    for make in server.box, server.sphere, server.cylinder, server.capsule:
        info = make((2, 6, 2)).info
        assert_allclose([info.least, info.most], [(-1, -3, -1), (1, 3, 1)], atol=0.02)
    assert [server.plane(size).info.most for size in (4, (4, 2))] == [(2, 0, 2), (2, 0, 1)]
    assert server.sphere(segments=8).info.triangles < server.sphere().info.triangles


def test_arrays_make_triangles_and_lines(server, scene, view, plain):
    mesh = server.mesh(4 * SQUARE, TRIANGLES, colors=[(200, 120, 40)] * 4)
    scene.meshes(mesh, material=plain).set((0, 0, 0))
    assert_allclose(view.render(), square_at(0, 0, 8, 8)[..., None] * (200, 120, 40), atol=1)
    assert (mesh.info.vertices, mesh.info.triangles) == (4, 2)
    mesh.replace([(-20, 0.5, 0), (20, 0.5, 0)], [(0, 1)])
    assert_array_equal(covered(view), square_at(0, 0.5, 16, 1))
    mesh.replace(mp.Solid("box", 2))
    assert_array_equal(covered(view), square_at(0, 0, 2, 2))
    assert mesh.info == scene.list().meshes[mesh.id]


@pytest.mark.parametrize(
    ("source", "options", "kind", "words"),
    [
        (SQUARE[:, :2], {}, mp.BadValue, r"\(V, 3\)"),
        (None, {}, mp.BadType, "source must be"),
        (SQUARE, {"indices": [(0, 1, 4)]}, mp.Rejected, "indices"),
        (SQUARE, {"indices": [(0, 1, -1)]}, mp.BadValue, r"indices\[0, 2\]"),
        (SQUARE, {"indices": [(0, 1, 2, 3)]}, mp.BadValue, r"\(T, 3\)"),
        (SQUARE, {"indices": np.empty((0, 3), int)}, mp.BadValue, "at least one"),
        (SQUARE, {"indices": TRIANGLES, "topology": "lines"}, mp.BadValue, "topology"),
        (SQUARE, {"normals": np.empty((0, 3))}, mp.BadValue, r"\(4, 3\), one for each vertex"),
        (SQUARE, {"colors": np.ones((4, 3))}, mp.BadValue, "255"),
        (SQUARE, {"normal": SQUARE}, mp.BadType, "not a setting"),
        (mp.Solid("cone"), {}, mp.BadValue, "'capsule'"),
        (mp.Solid("box"), {"uvs": UVS}, mp.BadType, "uvs must go with"),
        (mp.Solid("box"), {"once": "Run"}, mp.Rejected, "Run"),
        ("absent.glb", {}, mp.FileError, "absent.glb"),
        (b"glTF", {}, mp.Rejected, "model.glb"),
    ],
)
def test_a_bad_mesh_leaves_the_old_one(server, source, options, kind, words):
    mesh = server.box(2)
    for make in server.mesh, mesh.replace:
        with pytest.raises(kind, match=words):
            make(source, **options)
    assert mesh.info.most == (1, 1, 1)


def test_a_file_brings_its_buffers_and_its_clips(server, scene, view, plain, tmp_path):
    document, buffer = gltf_with_a_clip("parts/slide.bin")
    (tmp_path / "slide.gltf").write_text(json.dumps(document))
    with pytest.raises(mp.Rejected) as raised:
        server.mesh(tmp_path / "slide.gltf")
    assert raised.value.missing == ["parts/slide.bin"]
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/slide.bin").write_bytes(buffer)

    mesh = server.mesh(tmp_path / "slide.gltf", once="Slide")
    assert (mesh.info.clips, mesh.info.durations, mesh.clip("Slide")) == (["Slide"], [1], 0)
    scene.meshes(mesh, material=plain).set([(0, 2, 0), (0, -2, 0)], clip=["Slide", None])
    scene.step()
    for tick, x in (30, 2), (90, 4):
        scene.step(tick=tick - 1)
        assert_array_equal(covered(view), square_at(x, 2, 2, 2) | square_at(0, -2, 2, 2))

    inline, _ = gltf_with_a_clip(f"data:application/octet-stream;base64,{base64.b64encode(buffer).decode()}")
    assert server.mesh(json.dumps(inline).encode()).info == mesh.info


def test_a_models_own_lights_can_be_turned_down(server, scene, view, tmp_path):
    document, buffer = gltf_with_a_clip("lit.bin")
    document["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "directional", "intensity": 100}]}}
    document["nodes"][0]["extensions"] = {"KHR_lights_punctual": {"light": 0}}
    (tmp_path / "lit.gltf").write_text(json.dumps(document))
    (tmp_path / "lit.bin").write_bytes(buffer)
    mesh = server.mesh(tmp_path / "lit.gltf")
    scene.meshes(mesh, material=server.material(roughness=1)).set((0, 0, 0))
    assert (mesh.info.lights, view.render()[8, 8, 0]) == (1, 255)
    mesh.replace(tmp_path / "lit.gltf", brightness=0.001)
    assert 0 < view.render()[8, 8, 0] < 200


def test_a_model_from_generated_stubs(server):
    def field(number, content):
        return bytes([number << 3 | 2, len(content)]) + content

    class Model:
        class DESCRIPTOR:
            full_name = "multiplane.v1.Model"

        def SerializeToString(self):
            return field(1, b"") * 2 + field(2, field(1, struct.pack("<9f", *SQUARE[:3].flat)))

    info = server.mesh(Model()).info
    assert (info.parts, info.most) == (2, (1, 1, 0))


def test_a_materials_colour_is_srgb_and_its_alpha_blends(server, scene, view):
    material = server.material((200, 120, 40), unlit=True)
    scene.meshes(server.box(4), material=material).set((0, 0, 0))
    assert_allclose(view.render()[8, 8], (200, 120, 40), atol=1)
    material.replace((200, 120, 40, 128), unlit=True)
    assert 80 < view.render()[8, 8, 0] < 170
    material.replace((200, 120, 40, 128), unlit=True, cutoff=0.6)
    assert not view.render().any()
    material.replace((200, 120, 40, 128), unlit=True, alpha="opaque")
    assert_allclose(view.render()[8, 8], (200, 120, 40), atol=1)
    scene.suns()
    scene.lighting(ambient=0)
    material.replace(emissive=(200, 120, 40))
    assert_allclose(view.render()[8, 8], (200, 120, 40), atol=1)
    material.replace(emissive_map=[[(200, 120, 40)]])
    assert_allclose(view.render()[8, 8], (200, 120, 40), atol=1)


def test_a_texture_is_an_array_a_path_or_a_file(server, scene, view, plain, tmp_path):
    path = tmp_path / "quarters.png"
    Image.fromarray(QUARTERS).save(path)
    scene.meshes(server.mesh(8 * SQUARE, TRIANGLES, uvs=UVS), material=plain).set((0, 0, 0))
    for image in QUARTERS, path, path.read_bytes(), Image.fromarray(QUARTERS):
        plain.replace(unlit=True, color_map=mp.Texture(image, filter="nearest"))
        assert_allclose(view.render(), QUARTERS.repeat(8, 0).repeat(8, 1), atol=1)
    texture = mp.Texture(path, filter="nearest", scale=2, wrap=("mirror", "clamp"))
    plain.replace(unlit=True, color_map=texture)
    assert_allclose(view.render(), QUARTERS[[0, 1, 1, 1]][:, [0, 1, 1, 0]].repeat(4, 0).repeat(4, 1), atol=1)


@pytest.mark.parametrize(
    ("settings", "kind", "words"),
    [
        ({"color": (1.0, 0.0, 0.0)}, mp.BadValue, "255"),
        ({"roughness": 2}, mp.Rejected, "roughness"),
        ({"rough": 1}, mp.BadType, "roughness"),
        ({"alpha": 0.5}, mp.BadType, "'blend'"),
        ({"normal_map": [1, 2]}, mp.BadValue, "normal_map must be"),
        ({"color_map": "absent.png"}, mp.FileError, "absent.png"),
        ({"color_map": b"no image"}, mp.Rejected, "textures"),
        ({"color_map": mp.Texture(QUARTERS, wrap="tile")}, mp.BadValue, "'mirror'"),
    ],
)
def test_a_bad_material_is_refused(server, settings, kind, words):
    with pytest.raises(kind, match=words):
        server.material(**settings)


def test_a_batch_changes_its_mesh_and_material_and_then_they_can_go(server, scene, view):
    small, large, red = server.box(2), server.box(4), server.material(RED, unlit=True)
    batch = scene.meshes(small, 3, material=red, shadows=False, origin_3d=(1e7, 0, 0))
    batch.set((0, 0, 0))
    view.eye((1e7, 0, 10), (1e7, 0, 0))
    assert_array_equal(covered(view), square_at(0, 0, 2, 2))
    info = scene.list().batches[batch.id]
    assert (info.mesh, info.material, info.layer) == (small.id, red.id, 3)
    assert (info.kind, info.shadows, info.origin_3d) == ("meshes", False, (1e7, 0, 0))
    for used in small, red:
        with pytest.raises(mp.Rejected):
            used.free()

    with mp.connect(server.address) as other, pytest.raises(mp.BadValue, match="another session"):
        batch.configure(mesh=large, material=other.material())
    assert scene.list().batches[batch.id] == info

    batch.configure(mesh=large, material=False)
    small.free()
    red.free()
    assert_array_equal(covered(view), square_at(0, 0, 4, 4))
    assert (list(scene.list().meshes), scene.list().materials) == ([large.id], [])


def test_suns_lamps_and_ambient_light_have_their_colours(server):
    scene = server.scene(worlds=3)
    view = facing(scene)
    scene.meshes(server.box((16, 16, 1)), all_worlds=True, material=server.material(roughness=1)).set(
        (0, 0, 0)
    )
    scene.suns().set(direction=(0, 0, -1), tint=(255, 0, 0), world=0)
    scene.lamps().set((0, 0, 2), tint=(0, 255, 0), radius=4, world=1)
    scene.lighting(sky=(0, 0, 255), ground=(0, 0, 255), ambient=[0, 0, 0.5])
    scene.lighting(exposure=2, cascades=1)
    pixels = view.render()
    assert_array_equal(pixels[:, 8, 8] > 200, np.eye(3))
    assert pixels[:, 0, 0].any(axis=-1).tolist() == [True, False, True]
    assert scene.list().lighting == mp.LightingInfo(
        [(0, 0, 255)], [(0, 0, 255)], [0, 0, 0.5], [2], 0, 1, np.inf
    )


def test_any_flat_batch_is_pinned_by_position(scene, view):
    scene.rectangles().set(position=[(4, 4, 0), (0, 0, 50)], xy=(-2, 1), size=2)
    assert_array_equal(covered(view), square_at(2, 3, 2, 2))


def test_a_frame_says_what_its_meshes_cost_and_what_drew_them(scene, view, boxes):
    boxes.set([(0, 0, 0), (100, 0, 0)])
    for culling in "scan", "bvh":
        scene.configure(culling=culling)
        frame = scene.render([view])
        space = frame.stats.space
        assert (space.objects, space.visible, space.drawn, space.culling) == (2, 1, 1, culling)
        assert scene.list().culling == culling
        assert frame.adapter.name
    assert scene.step().adapter is None
