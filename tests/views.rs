//! Sizes, formats and layers of views, and ticks.

use multiplane_client::*;

use crate::support::art::{self, BLACK, BLUE, CLEAR, GREEN, RED};
use crate::support::studio::{Studio, on_both};

#[test]
fn all_formats_and_encodings_show_the_same_picture() {
    on_both(|studio| {
        studio
            .sprites(art::sheet(&art::numbered(90, 90)))
            .set(Rows::new().xy(&[[120.0, 60.0]]).rotation(0.3));
        let options = ViewOptions::new().size(201, 131).background([9, 80, 200, 255]);
        let views = [Format::Rgba, Format::Rgb, Format::Gray].map(|format| {
            [Encoding::Raw, Encoding::Png]
                .map(|encoding| studio.view(options.clone().format(format).encoding(encoding)))
        });
        let images = studio.images(&views.as_flattened().iter().collect::<Vec<_>>());
        let pixels = images[0].data.as_chunks::<4>().0;
        let luma = |&[r, g, b, _]: &[u8; 4]| {
            (0.299 * f64::from(r) + 0.587 * f64::from(g) + 0.114 * f64::from(b)).round() as u8
        };
        assert!(images[2].data.iter().eq(pixels.iter().flat_map(|pixel| &pixel[..3])));
        assert_eq!(images[4].data.len(), pixels.len());
        assert!(images[4].data.iter().zip(pixels).all(|(gray, pixel)| gray.abs_diff(luma(pixel)) <= 1));
        for [raw, png] in images.as_chunks().0 {
            assert!(image::load_from_memory(&png.data).unwrap().as_bytes() == raw.data, "{:?}", raw.format);
        }
    });
}

#[test]
fn images_have_straight_alpha() {
    on_both(|studio| {
        studio
            .sprites(art::solid(1, [200, 100, 50, 255]))
            .set(Rows::new().xy(&[[0.5, 0.5]]).tint([255, 255, 255, 20]));
        studio
            .shot(&studio.view_on(2, 1, CLEAR))
            .assert_each(|x, _| if x == 0 { [200, 100, 50, 20] } else { CLEAR });
        assert_eq!(studio.shot(&studio.view_on(2, 1, [10, 20, 30, 40])).at(1, 0), [10, 20, 30, 40]);
    });
}

#[test]
fn each_view_chooses_its_layers() {
    on_both(|studio| {
        for (layer, color) in [(-3, RED), (0, GREEN), (7, BLUE)] {
            studio
                .batch(&studio.sheet(art::solid(4, color)), BatchOptions::new().layer(layer))
                .set(Rows::new().count(1));
        }
        let one = || ViewOptions::new().size(1, 1);
        let views = [one(), one().layers([0, -3]), one().layers_except([7, 0]), one().layers([])]
            .map(|options| studio.view(options));
        let images = studio.images(&views.each_ref());
        assert!(images.iter().map(|image| image.pixel(0, 0)).eq([BLUE, GREEN, RED, BLACK]));
        assert!(images.iter().map(|image| image.view).eq(views.iter().map(View::id)));
    });
}

#[test]
fn the_longest_and_the_largest_views_are_drawn_to_their_corners() {
    on_both(|studio| {
        let (view, sprites) = (studio.view((1, 1)), studio.sprites(art::solid(2, RED)));
        for (width, height) in [(16_384, 3), (3, 16_384), (4500, 4200), (1, 1)] {
            view.configure((width, height));
            sprites.set(Rows::new().xy(&[[0.0, 0.0], [width as f32, height as f32]]));
            let shot = studio.shot(&view);
            assert_eq!(
                (shot.bounds(RED), shot.count(RED)),
                (Some([0, 0, width, height]), width.min(2) as usize)
            );
        }
    });
}

#[test]
fn ticks_count_frames_unless_the_client_says_otherwise() {
    let studio = Studio::on_cpu();
    let view = studio.view((1, 1));
    let ticks = [view.render(), view.redraw(), view.render()].map(|image| image.wait().unwrap());
    assert_eq!(ticks.each_ref().map(|image| image.tick), [0, 0, 1]);
    assert_eq!(ticks.each_ref().map(|image| image.frame - ticks[0].frame), [0, 1, 2]);
    assert_eq!(studio.scene.step().wait().unwrap().tick, 2);
    assert_eq!(studio.scene.render_at(Tick::At(100), &[]).wait().unwrap().tick, 100);
    assert_eq!(view.render().wait().unwrap().tick, 101);
    assert_eq!(studio.server.scene().wait().unwrap().step().wait().unwrap().tick, 0);
}
