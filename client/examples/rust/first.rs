use multiplane_client::{BatchOptions, Error, Launch, Rows, Server, SheetOptions, Sort};

fn main() -> Result<(), Error> {
    let server = Server::launch(Launch::default()).wait()?;
    let square = server.sheet(SheetOptions::rgba(16, 16, vec![255; 16 * 16 * 4])).wait()?;
    let scene = server.scene().wait()?;
    let view = scene.view((320, 180)).wait()?;
    let crowd = scene.sprites(&square, BatchOptions::new().sort(Sort::Y)).wait()?;
    crowd.set(Rows::new().xy(&[[150.0, 90.0], [170.0, 80.0]]).scale(3.0).tint([255, 160, 40, 200]));
    view.render().wait()?.save("first.png")
}
