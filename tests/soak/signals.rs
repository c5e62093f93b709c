//! SIGINT, SIGTERM, SIGHUP and SIGKILL during file and live writes, verifications and moves.

use std::process::Stdio;
use std::time::Instant;

use crate::common::scripted::backend;
use crate::common::stacks::{self, Dice};
use crate::common::{BINARY, Place, Ran, files_under};

const EMPTY: &str = r#"{"version": 3, "deployment": null}"#;

struct Journey {
    line: &'static str,
    /// The source's file, and then the destination's.
    files: &'static [&'static str],
    undo: &'static str,
}

const JOURNEYS: [Journey; 5] = [
    Journey {
        line: "apply s.json -r strip-fingerprint-inputs",
        files: &["s.json"],
        undo: "undo s.json",
    },
    Journey {
        line: "apply --stack dev -r strip-fingerprint-inputs --yes",
        files: &["backend/dev.json"],
        undo: "undo --stack dev --yes",
    },
    Journey {
        line: "apply --stack dev -r strip-fingerprint-inputs --yes --verify",
        files: &["backend/dev.json"],
        undo: "undo --stack dev --yes",
    },
    Journey {
        line: "move s.json d.json -t svc-0 --dest-stack prod",
        files: &["s.json", "d.json"],
        undo: "undo s.json",
    },
    Journey {
        line: "move --stack dev --stack prod -t svc-0 --yes",
        files: &["backend/dev.json", "backend/prod.json"],
        undo: "undo --stack dev --yes",
    },
];

fn fresh(state: &str) -> Place {
    let place = backend(state);
    place.write("s.json", state);
    place.write("d.json", EMPTY);
    place.write("backend/prod.json", EMPTY);
    place.write("backend/preview", r#"{"steps": []}"#);
    place
}

#[test]
fn after_any_signal_the_next_run_and_a_plain_undo_work() {
    let rounds = std::env::var("STACKMEND_KILLS")
        .expect("run this with `make soak`")
        .parse::<usize>()
        .unwrap()
        / 5;
    let old = stacks::services(60, 20);
    let mut dice = Dice(12);
    for journey in &JOURNEYS {
        let contents = |place: &Place| {
            journey
                .files
                .iter()
                .map(|file| place.read(file))
                .collect::<Vec<_>>()
        };
        let place = fresh(&old);
        let before = contents(&place);
        let start = Instant::now();
        place.run(journey.line).ok();
        let length = start.elapsed();
        let after = contents(&place);

        let mut stopped = 0;
        for _ in 0..rounds {
            let place = fresh(&old);
            let signal = ["INT", "TERM", "HUP", "KILL"][dice.below(4)];
            let child = place
                .program(BINARY, journey.line)
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap();
            std::thread::sleep(length.mul_f64(dice.below(1000) as f64 / 1000.0));
            Ran::of(
                place.program("/bin/sh", &format!("-c 'kill -{signal} {}'", child.id())),
                "",
            );
            let output = child.wait_with_output().unwrap();
            stopped += usize::from(!output.status.success());
            let said = format!(
                "{} after {signal}: {}",
                journey.line,
                String::from_utf8_lossy(&output.stderr)
            );

            if signal == "KILL" {
                // An import that is under way outlives the kill.
                std::thread::sleep(length);
            } else {
                let now = contents(&place);
                assert!(now == before || now == after, "{said}");
                assert!(
                    now == before || !said.contains("nothing was written"),
                    "{said}"
                );
                assert!(
                    files_under(&place.path(""))
                        .iter()
                        .all(|file| !file.to_string_lossy().contains(".stackmend-")),
                    "{said}"
                );
            }
            if contents(&place) != after {
                place.run(journey.line).ok();
            }
            assert!(contents(&place) == after, "{said}");
            place.run(journey.undo).ok();
            assert!(place.read(journey.files[0]) == old, "{said}");
        }
        assert!(stopped > 0, "no signal came in time");
        println!(
            "{rounds} signals, of which {stopped} stopped the run: {}",
            journey.line
        );
    }
}
