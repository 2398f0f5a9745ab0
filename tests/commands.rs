//! `demo`, `load` and `doctor`.

use std::collections::HashSet;
use std::process::Command;

use image::{ImageFormat, RgbaImage, imageops};
use serde_json::Value;
use tempfile::TempDir;

use crate::support::daemon::Daemon;
use crate::support::studio::shared_address;
use crate::support::{BINARY, art, eventually};

/// Returns the exit code, standard output and standard error.
fn run(folder: &TempDir, line: &str) -> (i32, String, String) {
    let mut command = Command::new(BINARY);
    let output = command
        .args(line.split(' '))
        .current_dir(folder)
        .env("XDG_RUNTIME_DIR", folder.path())
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn load(options: &str) -> Value {
    let (code, out, errors) = run(&TempDir::new().unwrap(), &format!("load --json {options}"));
    assert_eq!(code, 0, "{errors}");
    serde_json::from_str(&out).unwrap()
}

#[test]
fn the_demo_saves_a_picture_and_prints_its_rate() {
    let folder = TempDir::new().unwrap();
    let (code, out, errors) = run(&folder, "demo --frames 3");
    assert_eq!((code, errors.as_str()), (0, ""));
    assert!(out.contains("demo.png") && out.contains("a second"), "{out}");
    let picture = image::open(folder.path().join("demo.png")).unwrap().into_rgba8();
    assert_eq!(picture.dimensions(), (1920, 1080));
    assert!(picture.pixels().collect::<HashSet<_>>().len() > 10_000);
}

fn changed(a: &RgbaImage, b: &RgbaImage) -> usize {
    a.pixels().zip(b.pixels()).filter(|(a, b)| a != b).count()
}

#[test]
fn the_town_stands_under_its_sky_and_its_crowd_walks() {
    let folder = TempDir::new().unwrap();
    let [alone, crowded, later] = ["--frames 1 --sprites 1", "--frames 1", "--frames 20"].map(|options| {
        let (code, _, errors) = run(&folder, &format!("demo --scene town {options}"));
        assert_eq!((code, errors.as_str()), (0, ""));
        image::open(folder.path().join("demo.png")).unwrap().into_rgba8()
    });
    assert!(crowded.pixels().collect::<HashSet<_>>().len() > 10_000);
    assert!(crowded.pixels().all(|pixel| pixel.0 != art::BLACK), "the background shows through");
    assert!((10_000..300_000).contains(&changed(&alone, &crowded)));
    assert!(changed(&crowded, &later) > 10_000);
}

#[test]
fn the_village_is_warm_by_its_fire_and_the_same_on_both_back_ends() {
    let folder = TempDir::new().unwrap();
    let [alone, cpu, gpu] = ["--sprites 1", "--backend cpu", "--backend gpu"].map(|options| {
        let (code, _, errors) = run(&folder, &format!("demo --scene village --frames 2 {options}"));
        assert_eq!(code, 0, "{errors}");
        image::open(folder.path().join("demo.png")).unwrap().into_rgba8()
    });
    assert_eq!(changed(&cpu, &gpu), 0);
    assert!((30_000..1_000_000).contains(&changed(&alone, &cpu)));
    let mean = |x, y| {
        let patch = imageops::crop_imm(&alone, x, y, 40, 40).to_image();
        [0, 1, 2].map(|channel| patch.pixels().map(|pixel| u32::from(pixel[channel])).sum::<u32>() / 1600)
    };
    let [square, woods, minimap, beside_it] =
        [mean(900, 690), mean(720, 10), mean(1700, 170), mean(1840, 305)];
    assert!(square[0] > 120 && square[0] > square[2] + 30, "{square:?}");
    assert!(woods[0] < 40 && woods[2] > woods[0], "{woods:?}");
    // The minimap is not lit, and its mask leaves the night in the corners of its viewport.
    assert!(minimap[1] > 80 && beside_it[1] < 60, "{minimap:?} {beside_it:?}");
}

#[test]
fn the_demo_draws_the_users_own_art() {
    let folder = TempDir::new().unwrap();
    let colors = [[250, 3, 251, 255], [2, 249, 5, 255]];
    let sheet = art::encode(art::paint(32, 16, |x, _| colors[x as usize / 16]), ImageFormat::Png);
    std::fs::write(folder.path().join("art.png"), sheet).unwrap();
    assert_eq!(run(&folder, "demo --frames 2 --sheet art.png --cell 16x16 --out own.png").0, 0);
    let picture = image::open(folder.path().join("own.png")).unwrap().into_rgba8();
    for color in colors {
        assert!(picture.pixels().filter(|pixel| pixel.0 == color).count() > 10_000);
    }
    std::fs::write(folder.path().join("notes.png"), "not a picture").unwrap();
    for (options, cause) in [
        ("--sheet absent.png", "absent.png"),
        ("--sheet notes.png", "not a PNG"),
        ("--sheet art.png --cell 64x64", "64x64"),
        ("--sheet art.png --cell 0x4", "16x16"),
        ("--scene town --sheet art.png", "--scene reef"),
        ("--out absent/a.png", "no folder"),
    ] {
        let (code, _, errors) = run(&folder, &format!("demo --frames 1 {options}"));
        assert!(code != 0 && errors.contains(cause), "{options}: {errors}");
    }
}

#[test]
fn load_draws_each_scene_alike_on_both_back_ends() {
    let mut hashes = HashSet::new();
    for scene in ["flat", "spin", "haze", "iso", "iso-whole", "worlds", "crowd"] {
        let [cpu, gpu] = ["cpu", "gpu"].map(|backend| {
            let summary =
                load(&format!("--scene {scene} --sprites 3000 --warmup 0 --frames 2 --backend {backend}"));
            let adapter = summary["adapter"].as_str().unwrap();
            assert!(adapter.starts_with(backend) && !adapter.contains("drawn on"), "{adapter}");
            for stage in ["round_trip_ms", "prepare_ms", "cull_ms", "composite_ms"] {
                assert!(
                    summary[stage]["p50"].as_f64() > Some(0.0)
                        && summary[stage]["p99"].as_f64() <= summary[stage]["max"].as_f64()
                );
            }
            assert!(summary["fps"].as_f64() > Some(0.0) && summary["frames"] == 2);
            let dispatches = summary["dispatches"].as_u64().unwrap();
            assert_eq!(dispatches > 0, backend == "gpu", "{scene}");
            assert!(dispatches <= 30 || !scene.starts_with("iso"), "{scene}: {dispatches}");
            summary["hash"].to_string()
        });
        assert_eq!(cpu, gpu, "{scene}");
        assert!(hashes.insert(cpu));
    }
}

#[test]
fn load_draws_the_city_alike_however_it_is_culled_and_however_large_it_is() {
    let city = |options: &str| load(&format!("--scene city --warmup 0 --frames 2 {options}"));
    let count = |summary: &Value, name: &str| summary[name].as_u64().unwrap();
    let [bvh, scan] = ["bvh", "scan"].map(|cull| city(&format!("--cull {cull} --backend cpu")));
    assert_eq!([count(&bvh, "objects"), count(&bvh, "walked"), count(&scan, "walked")], [202_000, 2, 0]);
    assert!(
        (1_500..3_000).contains(&count(&bvh, "visible")) && (20..80).contains(&count(&bvh, "lights")),
        "{bvh}"
    );
    assert!(count(&bvh, "casters") > 0 && count(&bvh, "tested") * 5 < count(&scan, "tested"), "{bvh}");
    assert!(
        bvh["adapter"].as_str().unwrap().contains(", composited on cpu") && count(&bvh, "daemon_bytes") > 0
    );
    for stage in ["cull_ms", "search_ms", "raster_ms"] {
        assert!(bvh[stage]["p50"].as_f64() > Some(0.0), "{stage}");
    }
    for other in [scan, city("--sprites 300000 --backend gpu --transport ring")] {
        for same in ["hash", "visible", "lights"] {
            assert_eq!(other[same], bvh[same], "{other}");
        }
    }
}

#[test]
fn load_moves_a_share_of_the_city() {
    let hashes = ["0", "1", "100%"].map(|moving| {
        let summary = load(&format!("--scene city --sprites 10000 --warmup 1 --frames 1 --moving {moving}"));
        let share = summary["moving"].as_f64().unwrap() / 100.0;
        assert!(summary["moved"].as_f64() >= Some(10_000.0 * share), "{summary}");
        summary["hash"].to_string()
    });
    assert_eq!(HashSet::from(hashes).len(), 3);
    let folder = TempDir::new().unwrap();
    let (code, table, _) = run(&folder, "load --scene city --sprites 150 --warmup 0 --frames 1 --cull off");
    assert!(
        code == 0 && ["raster", "152 objects", "150 parts drawn"].iter().all(|words| table.contains(words)),
        "{table}"
    );
    for (options, cause) in [
        ("city --moving 101", "0 to 100"),
        ("city --moving nan", "0 to 100"),
        ("flat --moving 1", "--scene city"),
    ] {
        let (code, _, errors) = run(&folder, &format!("load --scene {options}"));
        assert!(code == 2 && errors.contains(cause), "{options}: {errors}");
    }
}

#[test]
fn every_way_to_load_ends_on_the_same_picture() {
    let scene = format!("--scene flat --sprites 500 --connect {}", shared_address());
    let plain = load(&format!("{scene} --warmup 0 --frames 30"));
    for (options, clients) in [
        ("--in-flight 4", 1),
        ("--transport ring --in-flight 9", 1),
        ("--transport ring --delivery latest --clients 2", 2),
        ("--clients 3", 3),
        ("--delivery latest", 1),
        ("--rate 500 --delivery latest --clients 2", 2),
    ] {
        let summary = load(&format!("{scene} --warmup 5 --frames 25 {options}"));
        assert_eq!(summary["hash"], plain["hash"], "{options}");
        assert_eq!(
            summary["frames"].as_u64().unwrap() + summary["skipped"].as_u64().unwrap(),
            25 * clients,
            "{options}"
        );
    }
    assert!(load(&format!("{scene} --duration 300ms"))["seconds"].as_f64() >= Some(0.3));
    assert!(load(&format!("{scene} --rate 20 --frames 7"))["seconds"].as_f64() >= Some(0.3));
}

#[test]
fn the_scenes_with_maps_end_on_the_same_picture_over_both_transports() {
    for (scene, sprites) in [("iso", 50_000), ("worlds", 8192)] {
        let [grpc, ring] = ["--warmup 0 --frames 4", "--warmup 2 --frames 2 --transport ring"]
            .map(|options| load(&format!("--scene {scene} {options} --connect {}", shared_address())));
        assert!(grpc["hash"] == ring["hash"] && grpc["sprites"] == sprites, "{scene}");
    }
}

#[test]
fn load_counts_the_nodes_and_keys_of_a_crowd() {
    for characters in [0, 50] {
        let summary =
            load(&format!("--scene crowd --sprites {characters} --frames 3 --connect {}", shared_address()));
        assert!(summary["transformed"] == characters && summary["sorted"] == characters, "{summary}");
    }
}

#[test]
fn at_a_fixed_rate_falling_behind_counts_as_latency() {
    // All the frames are due at once, so the last has waited for the whole run.
    let summary = load("--scene flat --backend cpu --rate 1000000 --frames 40");
    assert!(summary["round_trip_ms"]["max"].as_f64().unwrap() > 900.0 * summary["seconds"].as_f64().unwrap());
}

#[test]
fn a_timed_run_at_a_fixed_rate_accounts_for_every_frame_that_was_due() {
    for (rate, due) in [(0.2, 1), (100_000.0, 20_000)] {
        let summary = load(&format!(
            "--scene flat --sprites 9 --rate {rate} --duration 200ms --connect {}",
            shared_address()
        ));
        assert_eq!(summary["frames"].as_u64().unwrap() + summary["unsent"].as_u64().unwrap(), due);
    }
}

#[test]
fn an_interrupted_load_still_reports() {
    let daemon = Daemon::start(&["--backend=cpu"]);
    let mut command = Command::new(BINARY);
    command.args([
        "load",
        "--scene=flat",
        "--warmup=0",
        "--duration=60s",
        "--connect",
        &daemon.address().to_string(),
    ]);
    let (idle, load) =
        (daemon.resident_megabytes(), command.stdout(std::process::Stdio::piped()).spawn().unwrap());
    eventually("frames are being drawn", || daemon.resident_megabytes() > idle + 10);
    rustix::process::kill_process(rustix::process::Pid::from_child(&load), rustix::process::Signal::INT)
        .unwrap();
    let output = load.wait_with_output().unwrap();
    assert!(
        output.status.code() == Some(130) && String::from_utf8_lossy(&output.stdout).contains("0 errors")
    );
}

#[test]
fn thresholds_set_the_exit_code() {
    let folder = TempDir::new().unwrap();
    let with = |threshold: &str| {
        run(
            &folder,
            &format!(
                "load --scene flat --sprites 9 --frames 3 --threshold errors==0 --threshold {threshold}"
            ),
        )
    };
    let (code, table, _) = with("frames>=3");
    assert!(
        code == 0
            && ["round trip", "composite", "p99", "max", "9 keys sorted", "0 skipped", "0 errors"]
                .iter()
                .all(|word| table.contains(word))
    );
    let (code, _, errors) = with("round_trip_ms.p99<0");
    assert!(code == 99 && errors.contains("round_trip_ms.p99 < 0"), "{errors}");
    let (code, table, errors) = with("speed<1");
    assert!(code == 2 && table.is_empty() && errors.contains("\"speed\""), "{errors}");
}

#[test]
fn load_reports_a_daemon_that_stops_under_it() {
    let (folder, mut daemon) = (TempDir::new().unwrap(), Daemon::start(&["--backend=cpu"]));
    let line = format!("load --scene flat --warmup 0 --duration 60s --connect {}", daemon.address());
    let (idle, load) = (daemon.resident_megabytes(), std::thread::spawn(move || run(&folder, &line)));
    eventually("frames are being drawn", || daemon.resident_megabytes() > idle + 10);
    daemon.stop(rustix::process::Signal::TERM);
    let (code, table, errors) = load.join().unwrap();
    assert!(
        code == 1 && table.contains("1 errors") && errors.contains("session has ended"),
        "{table}{errors}"
    );
}

#[test]
fn doctor_lists_what_can_draw() {
    let (code, out, _) = run(&TempDir::new().unwrap(), "doctor");
    assert_eq!(code, 0);
    for topic in ["SIMD", "adapter", "ffmpeg", "none at unix:", "drew a test sprite correctly"] {
        assert!(out.contains(topic), "{out}");
    }
}
