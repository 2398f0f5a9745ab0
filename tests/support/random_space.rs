//! Seeded scenes of meshes, lamps and nodes, and the edits that sims make to them. It keeps its own copy of what it has sent,
//! so it can say where everything is.

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, Vec3};
use multiplane_proto::columns::Attribute::{self, *};
use multiplane_proto::command::Kind;
use multiplane_proto::{self as proto, BatchKind, Column, Columns, column, selection, set_mesh};

/// The first batch has the nodes from 1 to this, which are in the world. The second has as many that hang from those.
const ROOTS: u32 = 4;
const MESHES: usize = 4;

#[derive(Clone)]
pub struct RandomSpace {
    pub rng: Rng,
    pub worlds: u32,
    /// Rows are within about `reach` of it, unless they are wild.
    pub middle: DVec3,
    pub reach: f32,
    /// Whether some numbers are as large or as small as can be.
    pub wild: bool,
    /// The corners of each mesh. The last two have a lamp, and the very last has nothing else.
    pub meshes: [Option<[Vec3; 2]>; MESHES],
    pub batches: BTreeMap<u32, Table>,
    /// The most rows that a new batch has.
    size: usize,
}

#[derive(Clone)]
pub struct Table {
    pub kind: BatchKind,
    pub mesh: usize,
    pub all_worlds: bool,
    pub origin: DVec3,
    pub rows: Vec<Row>,
    /// Whether its rows hang from nodes.
    hangs: bool,
}

#[derive(Clone, Copy)]
pub struct Row {
    position: [f32; 3],
    orientation: [f32; 4],
    scale: [f32; 3],
    pub direction: [f32; 3],
    pub radius: f32,
    pub cone: [f32; 2],
    pub visible: bool,
    pub world: u32,
    parent: u32,
    id: u32,
}

impl RandomSpace {
    /// With the commands that set it up.
    pub fn new(seed: u64, size: usize, wild: bool) -> (RandomSpace, Vec<Kind>) {
        let mut rng = Rng::with_seed(seed);
        let (worlds, far) = ([1, 1, 3, 40][seed as usize % 4], [0.0, 1e7, 0.0][seed as usize % 3]);
        let (middle, reach) =
            (DVec3::new(far, far / 3.0, -far), 2.0 * (size as f32).cbrt() + rng.f32() * 9.0);
        let mut space = RandomSpace {
            rng,
            worlds,
            middle,
            reach,
            wild,
            meshes: [None; MESHES],
            batches: BTreeMap::new(),
            size,
        };
        let scene = proto::SetScene { worlds: Some(worlds), interpolate: Some(true), ..Default::default() };
        let mut commands = vec![Kind::SetScene(scene)];
        commands.extend((0..MESHES).map(|mesh| space.set_mesh(mesh)));
        (0..7).for_each(|id| space.make(id, &mut commands));
        (space, commands)
    }

    /// From a row's own space to the world.
    pub fn transform(&self, table: &Table, row: &Row) -> DAffine3 {
        let scale = if table.kind == BatchKind::Lamps { Vec3::ONE } else { row.scale.into() };
        let turn = if table.kind == BatchKind::Lamps {
            [0.0, 0.0, 0.0, 1.0]
        } else {
            row.orientation.map(f64::from)
        };
        let at = table.origin + Vec3::from(row.position).as_dvec3();
        let own = DAffine3::from_scale_rotation_translation(
            scale.as_dvec3(),
            DQuat::from_array(turn).normalize(),
            at,
        );
        let Some(node) = row.parent.checked_sub(1) else { return own };
        let nodes = &self.batches[&(node / ROOTS)];
        self.transform(nodes, &nodes.rows[(node % ROOTS) as usize]) * own
    }

    pub fn point(&mut self) -> DVec3 {
        self.middle + Vec3::from(self.floats(self.reach)).as_dvec3()
    }

    /// The commands of a frame.
    pub fn edits(&mut self) -> Vec<Kind> {
        let mut commands = Vec::new();
        (0..self.rng.u8(..4)).for_each(|_| self.edit(&mut commands));
        commands
    }

    /// Moves one row in `stride` of a batch by up to a distance.
    pub fn stir(&mut self, id: u32, stride: usize, distance: f32) -> Kind {
        let mut rows = self.batches[&id].rows.clone();
        for row in rows.iter_mut().skip(self.rng.usize(..stride)).step_by(stride) {
            row.position = (Vec3::from(row.position) + Vec3::from(self.floats(distance))).into();
        }
        self.set(id, rows, &[Position])
    }

    fn edit(&mut self, commands: &mut Vec<Kind>) {
        let id = self.rng.u32(2..8);
        let Some(Table { kind, rows, .. }) = self.batches.get(&id) else { return self.make(id, commands) };
        let (all, count, rng) = (attributes(*kind), rows.len(), &mut self.rng);
        let few = rng.usize(1..=3 + count / 30);
        let picked: Vec<u32> = (0..few.min(count)).map(|_| rng.u32(..count as u32)).collect();
        let one = [all[rng.usize(..all.len())]];
        commands.push(match rng.u8(..20) {
            0..=2 => self.patch(id, &picked, &one),
            3 => self.patch(id, &picked, all),
            4 | 5 => self.stir(id, 100, 1.0),
            6 => self.stir(id, 1, [0.1, self.reach][few % 2]),
            7..=9 => self.append(id, few),
            10..=12 => self.remove(id, picked),
            13 => {
                let mut rows = self.batches[&id].rows.clone();
                rows.resize_with(self.rng.usize(count / 2..=count + few), || self.row(id));
                self.set(id, rows, all)
            }
            14 => self.set_alike(id, one[0]),
            15 | 16 => self.patch(id % 2, &[few as u32 % ROOTS], &[Position, Orientation, Scale]),
            17 => self.set_mesh(few % MESHES),
            18 => {
                let (shift, table) = (self.floats(3.0), self.batches.get_mut(&id).unwrap());
                match few % 3 {
                    0 => table.origin += Vec3::from(shift).as_dvec3(),
                    1 => table.all_worlds ^= true,
                    _ => table.mesh = (table.mesh + 1) % MESHES,
                }
                self.set_batch(id)
            }
            _ if few % 2 == 0 => {
                let world = self.rng.u32(..self.worlds);
                let own = self.batches.values_mut().filter(|table| !table.all_worlds && self.worlds > 1);
                own.for_each(|table| table.rows.retain(|row| row.world != world));
                Kind::ResetWorlds(proto::ResetWorlds { worlds: vec![world], clear: self.worlds > 1 })
            }
            _ => {
                self.batches.remove(&id);
                Kind::FreeBatch(proto::FreeBatch { id })
            }
        });
    }

    fn make(&mut self, id: u32, commands: &mut Vec<Kind>) {
        let kind = match id {
            0 | 1 => BatchKind::Nodes,
            3 | 7 => BatchKind::Lamps,
            _ => BatchKind::Meshes,
        };
        let (hangs, all_worlds) = (id == 1 || id > 2 && self.rng.bool(), id < 2 || self.rng.u8(..4) == 0);
        let (origin, mesh) = (
            if hangs { DVec3::ZERO } else { self.middle },
            if id == 2 { 0 } else { self.rng.usize(..MESHES) },
        );
        self.batches.insert(id, Table { kind, mesh, all_worlds, origin, rows: Vec::new(), hangs });
        let count = match id {
            0 | 1 => ROOTS as usize,
            2 => self.size,
            _ => self.rng.usize(..=self.size) >> self.rng.u8(..6),
        };
        let mut rows: Vec<Row> = (0..count).map(|_| self.row(id)).collect();
        if id < 2 {
            rows.iter_mut().zip(id * ROOTS + 1..).for_each(|(row, id)| (row.id, row.visible) = (id, true));
        } else if self.rng.bool() {
            rows.sort_by_key(|row| row.world);
        }
        commands.extend([self.set_batch(id), self.set(id, rows, attributes(kind))]);
    }

    fn row(&mut self, id: u32) -> Row {
        let hangs = self.batches[&id].hangs;
        let reach = self.reach / if id < 2 { 3.0 } else { 1.0 };
        // Now and then one is as large as the ground.
        let size = if id >= 2 && self.rng.u16(..400) == 0 { [self.reach, 0.0, self.reach] } else { [1.5; 3] };
        let (signs, angle) = (self.floats::<3>(1.0), self.rng.f32() * 7.0);
        let mut row = Row {
            position: self.floats(reach),
            orientation: self.floats(2.0),
            scale: [0, 1, 2].map(|axis| size[axis] * (0.4 + signs[axis].abs() * 0.6).copysign(signs[axis])),
            direction: self.floats(2.0),
            radius: self.rng.f32() * 8.0,
            cone: [angle, angle / 2.0],
            visible: self.rng.u8(..12) != 0,
            world: self.rng.u32(..self.worlds),
            parent: if hangs { self.rng.u32(1..=ROOTS * id.min(2)) } else { 0 },
            id: self.rng.u32(100..),
        };
        if self.wild && self.rng.u8(..12) == 0 {
            let factor = [1e38, 1e25, 1e12, 1e-12, 1e-25, 1e-37][self.rng.usize(..6)];
            match self.rng.u8(..4) {
                0 => row.position = self.floats(factor),
                1 => (row.scale, row.radius) = (self.floats(factor), factor),
                2 => (row.orientation, row.direction) = (self.floats(factor), self.floats(factor)),
                _ => (row.position, row.scale) = ([0.0; 3], [0.0; 3]),
            }
        }
        row
    }

    fn floats<const N: usize>(&mut self, most: f32) -> [f32; N] {
        std::array::from_fn(|_| (self.rng.f32() * 2.0 - 1.0) * most)
    }

    fn set_mesh(&mut self, id: usize) -> Kind {
        let (middle, half) = (Vec3::from(self.floats(0.5)), Vec3::from(self.floats(0.8)).abs() + 0.1);
        let [least, most] = [middle - half, middle + half];
        self.meshes[id] = (id + 1 < MESHES).then_some([least, most]);
        // A tetrahedron, which touches all sides of its box.
        let corners = [least, most.with_x(least.x), most.with_y(least.y), most.with_z(least.z)];
        let indices: [u32; 12] = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3];
        let (positions, indices) = (bytes(corners).into(), bytes(indices).into());
        let lamp =
            proto::ModelLight { joint: Some(0), intensity: 4.0, radius: Some(2.5), ..Default::default() };
        let model = proto::Model {
            parts: self.meshes[id].iter().map(|_| proto::Part::default()).collect(),
            geometries: vec![proto::Geometry { positions, indices, ..Default::default() }],
            joints: vec![proto::Joint { position: Some([0.5, 2.0, 0.0].into()), ..Default::default() }],
            lights: (id + 2 >= MESHES).then_some(lamp).into_iter().collect(),
            ..Default::default()
        };
        let source = Some(set_mesh::Source::Model(model));
        Kind::SetMesh(proto::SetMesh { id: id as u32, source, ..Default::default() }.into())
    }

    fn set_batch(&self, id: u32) -> Kind {
        let table = &self.batches[&id];
        Kind::SetBatch(proto::SetBatch {
            id,
            kind: table.kind.into(),
            mesh: (table.kind == BatchKind::Meshes).then_some(table.mesh as u32),
            all_worlds: Some(table.all_worlds),
            origin_3d: Some(table.origin.to_array().into()),
            ..Default::default()
        })
    }

    fn set(&mut self, batch: u32, rows: Vec<Row>, attributes: &[Attribute]) -> Kind {
        let (count, columns) = (Some(rows.len() as u32), columns(&rows, attributes));
        self.batches.get_mut(&batch).unwrap().rows = rows;
        Kind::SetRows(proto::SetRows { batch, count, columns })
    }

    /// Gives all rows one value.
    fn set_alike(&mut self, batch: u32, attribute: Attribute) -> Kind {
        let (model, mut columns) = (self.row(batch), Box::<Columns>::default());
        self.batches.get_mut(&batch).unwrap().rows.iter_mut().for_each(|row| row.copy(&model, attribute));
        let values = Some(column::Values::All(model.bytes(attribute).into()));
        *columns.column_mut(attribute) = Some(Column { values, width: model.bytes(attribute).len() as u32 });
        Kind::SetRows(proto::SetRows { batch, count: None, columns: Some(columns) })
    }

    pub fn append(&mut self, batch: u32, count: usize) -> Kind {
        let rows: Vec<Row> = (0..count).map(|_| self.row(batch)).collect();
        let table = self.batches.get_mut(&batch).unwrap();
        table.rows.extend(&rows);
        Kind::AppendRows(proto::AppendRows {
            batch,
            count: count as u32,
            columns: columns(&rows, attributes(table.kind)),
        })
    }

    pub fn patch(&mut self, batch: u32, rows: &[u32], attributes: &[Attribute]) -> Kind {
        let new: Vec<Row> = rows.iter().map(|_| self.row(batch)).collect();
        for (&row, new) in rows.iter().zip(&new) {
            let old = &mut self.batches.get_mut(&batch).unwrap().rows[row as usize];
            attributes.iter().for_each(|&attribute| old.copy(new, attribute));
        }
        Kind::PatchRows(proto::PatchRows { batch, select: select(rows), columns: columns(&new, attributes) })
    }

    pub fn remove(&mut self, batch: u32, mut rows: Vec<u32>) -> Kind {
        rows.sort_unstable();
        rows.dedup();
        rows.iter()
            .rev()
            .for_each(|&row| _ = self.batches.get_mut(&batch).unwrap().rows.remove(row as usize));
        Kind::RemoveRows(proto::RemoveRows { batch, select: select(&rows) })
    }
}

impl Row {
    fn bytes(mut self, attribute: Attribute) -> Vec<u8> {
        if attribute == Visible { vec![self.visible.into()] } else { self.words(attribute).to_vec() }
    }

    fn copy(&mut self, other: &Row, attribute: Attribute) {
        match attribute {
            Visible => self.visible = other.visible,
            _ => self.words(attribute).copy_from_slice(&other.bytes(attribute)),
        }
    }

    fn words(&mut self, attribute: Attribute) -> &mut [u8] {
        match attribute {
            Position => bytemuck::bytes_of_mut(&mut self.position),
            Orientation => bytemuck::bytes_of_mut(&mut self.orientation),
            Scale => bytemuck::bytes_of_mut(&mut self.scale),
            Direction => bytemuck::bytes_of_mut(&mut self.direction),
            Radius => bytemuck::bytes_of_mut(&mut self.radius),
            Cone => bytemuck::bytes_of_mut(&mut self.cone),
            World => bytemuck::bytes_of_mut(&mut self.world),
            Parent => bytemuck::bytes_of_mut(&mut self.parent),
            _ => bytemuck::bytes_of_mut(&mut self.id),
        }
    }
}

fn attributes(kind: BatchKind) -> &'static [Attribute] {
    match kind {
        BatchKind::Lamps => &[Position, Direction, Radius, Cone, Visible, World, Parent],
        BatchKind::Nodes => &[Position, Orientation, Scale, Parent, Id],
        _ => &[Position, Orientation, Scale, Visible, World, Parent, Id],
    }
}

fn columns(rows: &[Row], attributes: &[Attribute]) -> Option<Box<Columns>> {
    let mut columns = Box::<Columns>::default();
    for &attribute in attributes {
        let values: Vec<u8> = rows.iter().flat_map(|row| row.bytes(attribute)).collect();
        let width = values.len().checked_div(rows.len()).unwrap_or(0) as u32;
        *columns.column_mut(attribute) =
            Some(Column { values: Some(column::Values::Each(values.into())), width });
    }
    Some(columns)
}

fn select(rows: &[u32]) -> Option<proto::Selection> {
    Some(proto::Selection { by: Some(selection::By::Rows(bytemuck::cast_slice(rows).to_vec().into())) })
}

fn bytes(value: impl bytemuck::Pod) -> Vec<u8> {
    bytemuck::bytes_of(&value).to_vec()
}
