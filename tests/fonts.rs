//! Uploaded fonts.

use multiplane_client::*;

use crate::support::art::*;
use crate::support::studio::{Studio, on_both};
use crate::texts::{draw, draw_with, ink, label};

/// It has Latin letters but no Hebrew ones.
fn serif() -> &'static [u8] {
    dejavu::serif::regular()
}

fn upload(studio: &Studio, file: &[u8]) -> Font {
    studio.server.font(file).wait().unwrap()
}

/// Where each table starts and ends, by its name.
fn tables(file: &[u8]) -> impl Iterator<Item = (&[u8], std::ops::Range<usize>)> {
    let number = |bytes: &[u8]| u32::from_be_bytes(bytes[..4].try_into().unwrap()) as usize;
    let records = file[12..].chunks(16).take(file[5].into());
    records
        .map(move |record| (&record[..4], number(&record[8..])..number(&record[8..]) + number(&record[12..])))
}

#[test]
fn each_character_comes_from_the_first_font_that_has_it() {
    on_both(|studio| {
        let [serif, mono] = [serif(), dejavu::sans_mono::regular()].map(|file| upload(studio, file));
        let with = |fonts: &[&Font], text: &str| {
            draw_with(studio, Style::new().fonts(fonts.iter().copied()), label(text, 30.0))
        };
        let built_in = |text| draw(studio, label(text, 30.0));
        assert!(with(&[&serif], "Tim") != built_in("Tim") && with(&[&serif], "Tim") != with(&[&mono], "Tim"));
        with(&[&serif, &mono], "Tim").assert_same(&with(&[&serif], "Tim"));
        with(&[&mono, &serif], "Tim").assert_same(&with(&[&mono], "Tim"));
        // Armenian is in the second and the built-in font, Hebrew only in that, and Chinese in none.
        let armenian = "\u{556}";
        with(&[&serif, &mono], "\u{628}").assert_same(&with(&[&mono], "\u{628}"));
        with(&[&serif, &mono], "\u{5d0}").assert_same(&built_in("\u{5d0}"));
        with(&[&serif, &mono], "\u{4e2d}").assert_same(&built_in("\u{4e2d}"));
        let apart = ink(&with(&[&serif], "T")) + ink(&built_in("\u{2603}")) + ink(&with(&[&serif], armenian));
        assert!((ink(&with(&[&serif], &format!("T\u{2603}{armenian}"))) / apart - 1.0).abs() < 0.01);
    });
}

#[test]
fn a_replaced_font_changes_its_texts_and_no_other_sessions() {
    let sessions = [serif(), dejavu::sans::bold()].map(|file| {
        let studio = Studio::on_cpu();
        let font = upload(&studio, file);
        let batch =
            studio.scene.batch(BatchKind::Texts, None, BatchOptions::new(), Style::new().fonts([&font]));
        batch.wait().unwrap().set(label("Mine", 30.0));
        (studio.view_on(256, 128, BLACK), font, studio)
    });
    let shots = || sessions.each_ref().map(|(view, _, studio)| studio.shot(view));
    let before = shots();
    assert!(sessions[0].1.id() == sessions[1].1.id() && before[0] != before[1]);
    sessions[0].1.replace(dejavu::sans::bold()).wait().unwrap();
    sessions[1].1.replace(serif()).wait().unwrap();
    let after = shots();
    after[0].assert_same(&before[1]);
    after[1].assert_same(&before[0]);
}

#[test]
fn a_damaged_font_is_refused_with_the_cause_and_replaces_nothing() {
    let studio = Studio::on_cpu();
    let font = upload(&studio, serif());
    let shot = || draw_with(&studio, Style::new().fonts([&font]), label("Kept", 30.0));
    let before = shot();
    let spoilt = |name: &[u8], byte| {
        let mut file = serif().to_vec();
        file[tables(serif()).find(|table| table.0 == name).unwrap().1].fill(byte);
        file
    };
    for (file, cause) in [
        (Vec::new(), "not a TrueType"),
        (b"<html>Not found</html>".to_vec(), "not a TrueType"),
        (b"wOF2\0\x01\0\0".to_vec(), "WOFF"),
        (serif()[..serif().len() / 2].to_vec(), "ends before"),
        (spoilt(b"head", 0), "units to the em"),
        (spoilt(b"cmap", 0), "Unicode"),
        (spoilt(b"glyf", 0x7f), "glyph"),
        (spoilt(b"glyf", 0xfe), "glyph 0 is damaged"),
        (spoilt(b"loca", 0), "empty"),
    ] {
        let Err(Error::Rejected(error)) = font.replace(file).wait() else { panic!("{cause}: it was taken") };
        assert!(error.code() == ErrorCode::BadFont && error.rule.contains(cause), "{error:?}");
        assert!(error.field.ends_with("set_font.file"));
    }
    shot().assert_same(&before);
}

#[test]
fn a_font_with_random_faults_is_refused_or_draws() {
    let (studio, mut rng) = (Studio::on_cpu(), fastrand::Rng::with_seed(11));
    let sound = dejavu::sans_mono::bold_oblique();
    let font = upload(&studio, sound);
    let batch = studio.scene.batch(BatchKind::Texts, None, BatchOptions::new(), Style::new().fonts([&font]));
    let rows = label("Affix é\u{323} AV\t\u{416}\u{3a9} (1/2)\n\u{e81}\u{eb4}", 14.0).wrap(100.0).width(1.0);
    batch.wait().unwrap().set(rows);
    let (view, tables): (_, Vec<_>) = (studio.view_on(128, 64, BLACK), tables(sound).collect());
    let (mut refused, mut drawn) = (0, 0);
    for _ in 0..300 {
        let (mut file, (_, table)) = (sound.to_vec(), &tables[rng.usize(..tables.len())]);
        // Most of what steers a reader is at the start of a table.
        let reach = table.len().min(1 << rng.u32(4..16));
        for _ in 0..1 << rng.u32(..6) {
            file[table.start + rng.usize(..reach)] = [0, 0xff, rng.u8(..)][rng.usize(..3)];
        }
        match font.replace(file).wait() {
            Err(Error::Rejected(error)) if error.code() == ErrorCode::BadFont => refused += 1,
            taken => drawn += taken.map(|()| u32::from(ink(&studio.shot(&view)) > 0.0)).unwrap(),
        }
    }
    assert!(refused > 20 && drawn > 100, "{refused} were refused and {drawn} drew");
}

#[test]
fn a_font_whose_lookups_would_take_minutes_to_read_is_refused() {
    let mut file = serif().to_vec();
    let (_, table) = tables(serif()).find(|(name, _)| name == b"GPOS").unwrap();
    // Every count and offset is then 2,056, so all lookups share as many subtables.
    file[table.start + 8..table.end].fill(8);
    let error = Studio::on_cpu().server.font(&file[..]).wait().unwrap_err().to_string();
    assert!(error.contains("its GPOS table is damaged"), "{error}");
}
