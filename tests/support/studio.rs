//! A session with a scene, on one of two daemons that all tests share.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;

use image::RgbaImage;
use multiplane_client::*;

use super::BINARY;

static CPU: LazyLock<Server> = LazyLock::new(|| launch(Backend::Cpu));
static GPU: LazyLock<Server> = LazyLock::new(|| launch(Backend::Gpu));

pub fn launch(backend: Backend) -> Server {
    Server::launch(Launch { backend: Some(backend), program: Some(BINARY.into()), ..Launch::default() })
        .wait()
        .unwrap()
}

pub fn shared_address() -> Address {
    CPU.address().clone()
}

pub struct Studio {
    pub server: Server,
    pub scene: Scene,
    shots: Rc<RefCell<Vec<Image>>>,
}

/// Runs a test on both compositors, one over each transport, and checks that every image had the same bytes on both.
pub fn on_both(test: impl Fn(&Studio)) {
    let [cpu, gpu] = [(&CPU, Transport::Ring), (&GPU, Transport::Grpc)].map(|(server, transport)| {
        let studio = Studio::on(Server::connect_over(server.address().clone(), transport).wait().unwrap());
        test(&studio);
        studio.shots.take()
    });
    assert!(!cpu.is_empty() && cpu.len() == gpu.len());
    for (number, (cpu, gpu)) in cpu.iter().zip(&gpu).enumerate() {
        assert_same_bytes(&cpu.data, &gpu.data, &format!("image {number} on the CPU and the GPU"));
        assert!(cpu.ids == gpu.ids, "the ids of image {number} differ");
        assert!(cpu.depths == gpu.depths, "the depths of image {number} differ");
    }
}

/// As `assert_eq`, without printing megabytes.
#[track_caller]
pub fn assert_same_bytes(a: &[u8], b: &[u8], what: &str) {
    assert_eq!(a.len(), b.len(), "the lengths of {what} differ");
    if let Some(at) = a.iter().zip(b).position(|(a, b)| a != b) {
        panic!("{what} first differ at byte {at}: {} and {}", a[at], b[at]);
    }
}

impl Studio {
    pub fn on(server: Server) -> Studio {
        Studio { scene: server.scene().wait().unwrap(), server, shots: Rc::default() }
    }

    pub fn over(transport: Transport) -> Studio {
        Studio::on(Server::connect_over(shared_address(), transport).wait().unwrap())
    }

    /// Moves on to a new scene.
    pub fn with_scene(&self, options: SceneOptions) -> Studio {
        let scene = self.server.scene_with(options).wait().unwrap();
        Studio { server: self.server.clone(), scene, shots: Rc::clone(&self.shots) }
    }

    pub fn on_cpu() -> Studio {
        Studio::on(Server::connect(shared_address()).wait().unwrap())
    }

    pub fn sheet(&self, options: SheetOptions) -> Sheet {
        self.server.sheet(options).wait().unwrap()
    }

    pub fn view(&self, options: impl Into<ViewOptions>) -> View {
        self.scene.view(options).wait().unwrap()
    }

    pub fn view_on(&self, width: u32, height: u32, background: [u8; 4]) -> View {
        self.view(ViewOptions::new().size(width, height).background(background))
    }

    pub fn batch(&self, sheet: &Sheet, options: BatchOptions) -> Sprites {
        self.scene.sprites(sheet, options).wait().unwrap()
    }

    /// A batch with a sheet of its own.
    pub fn sprites(&self, sheet: SheetOptions) -> Sprites {
        self.batch(&self.sheet(sheet), BatchOptions::new())
    }

    /// Draws views, and checks that the compositor under test really drew them.
    pub fn images(&self, views: &[&View]) -> Vec<Image> {
        self.images_at(Tick::Next, views)
    }

    fn images_at(&self, moment: impl Into<Moment>, views: &[&View]) -> Vec<Image> {
        let rendered = self.scene.render_at(moment, views).wait().unwrap();
        assert_eq!(rendered.stats.backend(), self.server.info().backend());
        self.shots.borrow_mut().extend(rendered.images.iter().cloned());
        rendered.images
    }

    pub fn shot(&self, view: &View) -> Shot {
        self.shot_at(Tick::Next, view)
    }

    pub fn shot_at(&self, moment: impl Into<Moment>, view: &View) -> Shot {
        let image = self.images_at(moment, &[view]).remove(0);
        Shot(RgbaImage::from_raw(image.width, image.height, image.data.to_vec()).unwrap())
    }
}

#[derive(Clone, PartialEq)]
pub struct Shot(pub RgbaImage);

impl Shot {
    pub fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.0.get_pixel(x, y).0
    }

    pub fn count(&self, color: [u8; 4]) -> usize {
        self.0.pixels().filter(|pixel| pixel.0 == color).count()
    }

    /// Left, top, right and bottom of the pixels of a colour.
    pub fn bounds(&self, color: [u8; 4]) -> Option<[u32; 4]> {
        let pixels = self.0.enumerate_pixels().filter(|(_, _, pixel)| pixel.0 == color);
        pixels
            .map(|(x, y, _)| [x, y, x + 1, y + 1])
            .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
    }

    #[track_caller]
    pub fn assert_each(&self, mut expected: impl FnMut(u32, u32) -> [u8; 4]) {
        for (x, y, pixel) in self.0.enumerate_pixels() {
            assert_eq!(pixel.0, expected(x, y), "at ({x}, {y})");
        }
    }

    #[track_caller]
    pub fn assert_same(&self, other: &Shot) {
        assert_eq!(self.0.dimensions(), other.0.dimensions());
        self.assert_each(|x, y| other.at(x, y));
    }
}

/// Short ways to make and change what the tests of the tree need.
impl Studio {
    pub fn nodes(&self) -> Batch {
        self.scene.nodes(BatchOptions::new()).wait().unwrap()
    }

    /// Red, green, blue and white squares.
    pub fn squares(&self, side: u32, options: BatchOptions) -> Sprites {
        self.batch(&self.sheet(super::art::palette(side)), options)
    }

    pub fn layer(&self, layer: i32, options: LayerOptions) {
        self.scene.layer(layer, options).wait().unwrap();
    }

    pub fn effect(&self, layer: i32, effect: Effect) {
        self.scene.layer_effect(layer, effect).wait().unwrap();
    }

    pub fn stats(&self, view: &View) -> multiplane_proto::Stats {
        self.scene.render(&[view]).wait().unwrap().stats
    }

    /// The rows of each batch, in the order in which they were made.
    pub fn row_counts(&self) -> Vec<u32> {
        self.scene.step().wait().unwrap();
        self.scene.list().wait().unwrap().batches.iter().map(|batch| batch.rows).collect()
    }
}

pub fn on(layer: i32) -> BatchOptions {
    BatchOptions::new().layer(layer)
}
