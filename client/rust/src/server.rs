//! A session with a daemon.

use std::sync::Arc;

use multiplane_proto::command::Kind;
use multiplane_proto::{Address, HandshakeResponse};
use tokio::sync::oneshot;

use crate::connection::Connection;
use crate::launch::Daemon;
use crate::{
    Error, Font, FontFile, Launch, Material, MaterialOptions, Mesh, MeshOptions, Pending, Scene,
    SceneOptions, Sheet, SheetOptions, Transport,
};

/// A session. What it makes, no other session can see.
#[derive(Clone)]
pub struct Server(pub(crate) Arc<Connection>);

impl Server {
    /// Starts a daemon for this process alone, and connects to it.
    pub fn launch(launch: Launch) -> Pending<Server> {
        Server::open(move || {
            let daemon = Daemon::start(&launch)?;
            Connection::open(daemon.address.clone(), launch.transport, Some(daemon))
        })
    }

    /// Connects to a running `multiplane serve`.
    pub fn connect(address: Address) -> Pending<Server> {
        Server::connect_over(address, Transport::Auto)
    }

    /// As [`Server::connect`], with a say in the transport.
    pub fn connect_over(address: Address, transport: Transport) -> Pending<Server> {
        Server::open(move || Connection::open(address, transport, None))
    }

    /// Ends the session now, whatever handles are left, and stops a daemon that was launched. Images
    /// stay as they are.
    pub fn close(&self) {
        self.0.close();
    }

    /// The transport in use, which is never `Auto`.
    pub fn transport(&self) -> Transport {
        self.0.transport
    }

    fn open(connect: impl FnOnce() -> Result<Connection, Error> + Send + 'static) -> Pending<Server> {
        let (done, opened) = oneshot::channel();
        std::thread::spawn(move || _ = done.send(connect()));
        Pending::new(async {
            Ok(Server(Arc::new(opened.await.map_err(|_| Error::Ended("connecting failed".into()))??)))
        })
    }

    /// The daemon's version, adapter and limits.
    pub fn info(&self) -> &HandshakeResponse {
        &self.0.handshake
    }

    /// Where more sessions can connect to the same daemon.
    pub fn address(&self) -> &Address {
        &self.0.address
    }

    /// The descriptor of the session's socket, while the session lasts. A fork that does not `exec`
    /// should close its copy, or the daemon cannot tell when this process dies.
    pub fn socket(&self) -> std::os::fd::RawFd {
        self.0.socket
    }

    /// The process id of a daemon that was launched.
    pub fn daemon_id(&self) -> Option<u32> {
        self.0.daemon_id
    }

    /// Uploads a sheet, which all of this session's scenes can use.
    pub fn sheet(&self, options: SheetOptions) -> Pending<Sheet> {
        Sheet::create(Arc::clone(&self.0), options)
    }

    /// Uploads a TrueType or OpenType font from a path or from bytes, for all of this session's scenes.
    pub fn font(&self, file: impl Into<FontFile>) -> Pending<Font> {
        Font::create(&self.0, file.into())
    }

    /// Makes a mesh, for all of this session's scenes.
    pub fn mesh(&self, options: impl Into<MeshOptions>) -> Pending<Mesh> {
        Mesh::create(&self.0, options.into())
    }

    /// Makes a material, for all of this session's scenes.
    pub fn material(&self, options: MaterialOptions) -> Pending<Material> {
        Material::create(&self.0, options)
    }

    pub fn scene(&self) -> Pending<Scene> {
        self.scene_with(SceneOptions::default())
    }

    pub fn scene_with(&self, options: SceneOptions) -> Pending<Scene> {
        let scene =
            Scene { connection: Arc::clone(&self.0), id: self.0.new_id(), map_sheets: Arc::default() };
        self.0.alone(scene.id, [Kind::SetScene(options.0)]).map(|_| scene)
    }
}
