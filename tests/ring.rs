//! The ring transport, through the SDK and from clients that break its rules.

use std::fs::File;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use multiplane_client::{Address, Error, Rows, Server, Transport};
use multiplane_proto::ring::*;
use multiplane_proto::{Delivery, Frame, Outcome};
use prost::Message;
use rustix::fs::{FallocateFlags, fallocate};
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use crate::support::art::{self, RED, WHITE};
use crate::support::daemon::Daemon;
use crate::support::raw::{drawn, frame, set_up};
use crate::support::staged::set_rows;
use crate::support::studio::{Studio, shared_address};
use crate::support::{BINARY, eventually};

/// A client that does only what it is told.
struct Raw {
    socket: OwnedFd,
    commands: Option<(File, u64)>,
    pixels: Option<(File, u64)>,
}

impl Raw {
    fn connect(address: &Address) -> Raw {
        let socket =
            net::socket_with(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None).unwrap();
        net::connect(&socket, &SocketAddrUnix::new(address.beside(SUFFIX)).unwrap()).unwrap();
        let mut raw = Raw { socket, commands: None, pixels: None };
        raw.until(COMMAND_RING).unwrap();
        raw
    }

    /// Reads up to a packet of a kind, or returns why the session ended.
    fn until(&mut self, kind: u32) -> Result<Packet, String> {
        let mut buffer = [0; MESSAGE_BYTES];
        loop {
            // Closing with our packets unread shows as one reset, ahead of what was sent to us.
            let Ok((length, ring)) = receive(&self.socket, &mut buffer) else { continue };
            let packet: Packet = bytemuck::pod_read_unaligned(buffer[..length].get(..32).ok_or("closed")?);
            match packet.kind {
                COMMAND_RING => self.commands = Some((ring.unwrap().into(), packet.length)),
                PIXEL_RING => self.pixels = Some((ring.unwrap().into(), packet.length)),
                ERROR => return Err(String::from_utf8_lossy(&buffer[32..length]).into()),
                _ => {}
            }
            if packet.kind == kind {
                return Ok(packet);
            }
        }
    }

    fn post(&self, packet: Packet) {
        _ = send(&self.socket, &[packet], &[], None);
    }

    fn write(&self, slot: u32, bytes: &[u8]) -> Packet {
        let (ring, slot_bytes) = self.commands.as_ref().unwrap();
        ring.write_all_at(bytes, u64::from(slot) * slot_bytes).unwrap();
        Packet { slot, length: bytes.len() as u64, ..Packet::new(FRAME) }
    }

    fn submit(&self, slot: u32, frame: &Frame) {
        self.post(self.write(slot, &frame.encode_to_vec()));
    }

    fn outcome(&mut self) -> Result<(u32, Outcome), String> {
        let packet = self.until(OUTCOME)?;
        let ((ring, slot_bytes), mut bytes) =
            (self.pixels.as_ref().unwrap(), vec![0; packet.length as usize]);
        ring.read_exact_at(&mut bytes, u64::from(packet.slot) * slot_bytes + packet.offset).unwrap();
        Ok((packet.slot, Outcome::decode(&bytes[..]).unwrap()))
    }

    fn release(&self, slot: u32) {
        self.post(Packet { slot, count: 1, ..Packet::new(RELEASE) });
    }
}

/// Runs `abuse` beside a healthy client, and checks that the daemon ends up as it was.
fn survives(abuse: impl FnOnce(&Daemon)) {
    let daemon = Daemon::start(&["--backend=cpu"]);
    let healthy = Studio::on(daemon.connect());
    healthy.sprites(art::solid(9, RED)).set(Rows::new().xy(&[[20.0, 20.0]]).rotation(0.5));
    let view = healthy.view((300, 200));
    let picture = view.render().wait().unwrap().data.to_vec();
    let state = || (daemon.descriptors(), daemon.read_proc("maps").matches("memfd:").count());
    let (before, memory, done) = (state(), daemon.resident_megabytes(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Relaxed) {
                assert!(view.render().wait().unwrap().data == picture);
            }
        });
        let abused = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| abuse(&daemon)));
        done.store(true, Relaxed);
        abused.unwrap();
    });
    eventually("descriptors and mappings are as they were", || state() == before);
    eventually("memory is as it was", || daemon.resident_megabytes() < memory + 12);
    assert!(!daemon.log().contains("ERROR"), "{}", daemon.log());
}

#[test]
fn auto_takes_rings_unless_only_the_grpc_socket_can_be_reached() {
    assert_eq!(Studio::on_cpu().server.transport(), Transport::Ring);
    let folder = tempfile::TempDir::new().unwrap();
    let link = folder.path().join("forwarded");
    std::os::unix::fs::symlink(shared_address().path(), &link).unwrap();
    assert_eq!(Server::connect(Address::unix(&link)).wait().unwrap().transport(), Transport::Grpc);
    assert!(matches!(
        Server::connect_over(Address::unix(link), Transport::Ring).wait(),
        Err(Error::Connect(..))
    ));
}

#[test]
fn kept_images_never_change_while_both_rings_grow_and_after_the_session() {
    let studio = Studio::over(Transport::Ring);
    let (view, sprites) = (studio.view((1, 1)), studio.sprites(art::solid(2, WHITE)));
    let send = |at: u8| {
        view.configure((1 + u32::from(at / 10) * 300, 500));
        let rows = if at % 20 == 7 { 1_500_000 } else { 1 };
        let xy: Vec<_> = (0..rows).map(|row| [0.0, -9.0 * row as f32]).collect();
        sprites.set(Rows::new().xy(&xy).tint([at, 0, 0, 255]));
        view.render()
    };
    let mut kept: Vec<_> = (0..30).map(|at| send(at).wait().unwrap()).collect();
    kept.extend((30..100).map(send).collect::<Vec<_>>().into_iter().map(|image| image.wait().unwrap()));
    studio.server.close();
    assert!(matches!(view.render().wait(), Err(Error::Ended(_))));
    assert!(kept.iter().zip(0..).all(|(image, at)| image.pixel(0, 0) == [at, 0, 0, 255]));
}

#[test]
fn an_image_that_is_dropped_in_time_is_never_copied() {
    let studio = Studio::over(Transport::Ring);
    let view = studio.view((640, 480));
    for _ in 0..20 {
        let image = view.render().wait().unwrap();
        let (address, maps) =
            (image.data.as_ptr().addr(), std::fs::read_to_string("/proc/self/maps").unwrap());
        let holds = |line: &&str| {
            let (start, end) = line.split(' ').next().unwrap().split_once('-').unwrap();
            (usize::from_str_radix(start, 16).unwrap()..usize::from_str_radix(end, 16).unwrap())
                .contains(&address)
        };
        assert!(maps.lines().find(holds).unwrap().contains("multiplane-pixels"));
    }
}

#[test]
fn an_idle_session_never_wakes_the_daemon() {
    let daemon = Daemon::start(&["--backend=cpu"]);
    let studio = Studio::on(daemon.connect());
    studio.shot(&studio.view((500, 500)));
    let switches = || -> Vec<String> {
        let threads = std::fs::read_dir(format!("/proc/{}/task", daemon.child.id())).unwrap();
        threads
            .map(|thread| std::fs::read_to_string(thread.unwrap().path().join("schedstat")).unwrap())
            .collect()
    };
    eventually("no thread runs for half a second", || {
        let before = switches();
        std::thread::sleep(std::time::Duration::from_millis(500));
        switches() == before
    });
}

#[test]
fn a_packet_that_breaks_a_rule_ends_only_its_own_session() {
    survives(|daemon| {
        let cases = [
            (Packet { slot: 4, ..Packet::new(FRAME) }, "slot 4"),
            (Packet { slot: u32::MAX, ..Packet::new(FRAME) }, "slot 4294967295"),
            (Packet { length: u64::MAX, ..Packet::new(FRAME) }, "there are no"),
            (Packet { length: 100, ..Packet::new(FRAME) }, "not valid protobuf"),
            (Packet { length: 1 << 40, ..Packet::new(RESIZE) }, "over the limit"),
            (Packet::new(RELEASE), "not held"),
            (Packet { slot: 99, count: 1, ..Packet::new(RELEASE) }, "not held"),
            (Packet::new(OUTCOME), "not a kind"),
        ];
        for (packet, rule) in cases {
            let mut raw = Raw::connect(&daemon.address());
            raw.post(packet);
            let error = raw.outcome().unwrap_err();
            assert!(error.contains(rule), "{error}");
        }
        for (bytes, rule) in [(7, "whole number"), (32 * 17, "too long")] {
            let mut raw = Raw::connect(&daemon.address());
            // The descriptor that comes with it must not be left open.
            send(&raw.socket, &[], &vec![0; bytes], Some(std::os::fd::AsFd::as_fd(&raw.socket))).unwrap();
            let error = raw.outcome().unwrap_err();
            assert!(error.contains(rule), "{error}");
        }
        let mut raw = Raw::connect(&daemon.address());
        send(&raw.socket, &[Packet::new(FRAME); 16], &[], None).unwrap();
        assert!(raw.until(ERROR).unwrap_err().contains("more frames"));
    });
}

#[test]
fn a_client_cannot_resize_either_ring_or_write_pixels() {
    survives(|daemon| {
        let mut raw = Raw::connect(&daemon.address());
        raw.submit(0, &drawn(set_up(8, 8)));
        raw.outcome().unwrap();
        let (commands, pixels) = (&raw.commands.as_ref().unwrap().0, &raw.pixels.as_ref().unwrap().0);
        let reopened = File::options()
            .read(true)
            .write(true)
            .open(format!("/proc/self/fd/{}", pixels.as_raw_fd()))
            .unwrap();
        for ring in [commands, pixels, &reopened] {
            assert!(ring.set_len(0).is_err() && ring.set_len(1 << 33).is_err());
        }
        let hole = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
        assert!(reopened.write_at(&[1], 0).is_err() && fallocate(&reopened, hole, 0, 4096).is_err());
        assert!(map_command_ring(&reopened.into()).is_err());

        // It can punch holes in its own commands, which then read as zeros.
        let packet = raw.write(1, &drawn([]).encode_to_vec());
        fallocate(commands, hole, 0, 1 << 30).unwrap();
        raw.post(packet);
        assert!(raw.outcome().unwrap_err().contains("not valid protobuf"));
    });
}

#[test]
fn rewriting_a_slot_while_it_is_read_cannot_get_past_validation() {
    survives(|daemon| {
        let mut raw = Raw::connect(&daemon.address());
        raw.submit(0, &drawn(set_up(8, 8)));
        let (slot, _) = raw.outcome().unwrap();
        raw.release(slot);
        // The same message but for its frame numbers, which are fine in one and far out in the other.
        let [good, bad] = [1, u32::MAX].map(|frame| {
            drawn([set_rows(0, Rows::new().count(50_000).frame(&vec![frame; 50_000]))]).encode_to_vec()
        });
        let (packet, done) = (raw.write(0, &good), AtomicBool::new(false));
        let ring = raw.commands.as_ref().unwrap().0.try_clone().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for bytes in
                    [&good, &bad].into_iter().cycle().take(1_000_000).take_while(|_| !done.load(Relaxed))
                {
                    ring.write_all_at(bytes, 0).unwrap();
                }
            });
            for _ in 0..100 {
                raw.post(packet);
                let (slot, outcome) = raw.outcome().unwrap();
                assert!(
                    outcome
                        .error
                        .map_or(outcome.images.len() == 1, |error| error.rule.contains("past the sheet"))
                );
                raw.release(slot);
            }
            done.store(true, Relaxed);
        });
    });
}

#[test]
fn a_client_that_never_releases_pauses_itself_and_loses_no_latest_frame() {
    survives(|daemon| {
        let mut raw = Raw::connect(&daemon.address());
        for slot in 0..4 {
            raw.submit(0, &drawn(set_up(1920, 1080)));
            assert_eq!(raw.outcome().unwrap().0, slot);
        }
        for pair in 0..500 {
            for slot in 0..2 {
                let rows = set_rows(0, Rows::new().count(2 * pair + slot + 1));
                raw.submit(slot, &Frame { delivery: Delivery::Latest.into(), ..drawn([rows]) });
            }
            assert_eq!(raw.until(READ).unwrap().count, u64::from(6 + 2 * pair));
        }
        raw.submit(0, &Frame { list: true, ..frame([]) });
        raw.release(2);
        let mut outcome = raw.outcome().unwrap().1;
        while outcome.listing.is_none() {
            raw.release(2);
            outcome = raw.outcome().unwrap().1;
        }
        assert_eq!((outcome.frame, outcome.listing.unwrap().batches[0].rows), (1005, 1000));
        // It leaves with every slot held, and frames waiting.
        (0..3).for_each(|slot| raw.submit(slot, &drawn([])));
    });
}

#[test]
fn clients_that_are_killed_in_the_middle_of_frames_leave_nothing_behind() {
    survives(|daemon| {
        for (transport, round) in ["ring", "grpc"].into_iter().cycle().zip(0..8) {
            let mut command = Command::new(BINARY);
            command.args([
                "load",
                "--scene=spin",
                "--duration=60s",
                "--in-flight=4",
                "--transport",
                transport,
            ]);
            let mut load = command
                .args(["--connect", &daemon.address().to_string()])
                .stdout(Stdio::null())
                .spawn()
                .unwrap();
            std::thread::sleep(std::time::Duration::from_millis(10 + 45 * round));
            load.kill().unwrap();
            load.wait().unwrap();
        }
    });
}

#[test]
fn a_large_image_is_let_go_once_frames_are_small_or_its_scene_is_freed() {
    let daemon = Daemon::start(&["--backend=cpu"]);
    let studio = Studio::on(daemon.connect());
    let (view, before) = (studio.view((6000, 6000)), daemon.resident_megabytes());
    view.render().wait().unwrap();
    assert!(daemon.resident_megabytes() > before + 100);
    for _ in 0..4 {
        let brief = studio.with_scene(multiplane_client::SceneOptions::new());
        brief.scene.offer(&[&brief.view((5000, 5000))]).wait().unwrap();
        brief.scene.free().wait().unwrap();
    }
    view.configure((8, 8));
    (0..100).for_each(|_| drop(view.render().wait().unwrap()));
    assert!(daemon.resident_megabytes() < before + 12);
    // The client's mapping of that ring, four slots with a quarter to spare, would keep the memory too.
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let bytes = |line: &str| {
        let ends: Vec<_> =
            line.split([' ', '-']).take(2).map(|end| u64::from_str_radix(end, 16).unwrap()).collect();
        ends[1] - ends[0]
    };
    assert!(
        !maps
            .lines()
            .any(|line| line.contains("multiplane-pixels") && (700e6..740e6).contains(&(bytes(line) as f64)))
    );
}
