//! Kills around the moment at which a file is replaced.

use std::process::Stdio;
use std::time::Instant;

use crate::common::stacks::{self, Dice};
use crate::common::*;

#[test]
fn after_a_kill_the_file_is_old_or_new_and_undo_and_the_next_run_work() {
    const APPLY: &str = "apply s.json -r strip-fingerprint-inputs";
    let kills: usize = std::env::var("STACKMEND_KILLS")
        .expect("run this with `make soak`")
        .parse()
        .unwrap();
    let old = stacks::services(60, 20);
    let mut dice = Dice(11);
    let mut before = 0;
    let mut announced = 0;
    let mut after = 0;
    let mut place = Place::holding(&old);
    let start = Instant::now();
    place.run(APPLY).ok();
    // The moment of the kill homes in on the rename, whatever the machine's speed.
    let new = place.read("s.json");
    let mut aim = start.elapsed();
    while before + announced + after < kills {
        if dice.below(20) == 0 || place.read("s.json") != old {
            place = Place::holding(&old);
        }
        let entries = |place: &Place| {
            place.run("history s.json --json").ok().json()["entries"]
                .as_array()
                .unwrap()
                .len()
        };
        let known = entries(&place);
        let mut child = place
            .program(BINARY, APPLY)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(aim.mul_f64(0.8 + dice.below(400) as f64 / 1000.0));
        child.kill().unwrap();
        let was_killed = usize::from(!child.wait().unwrap().success());
        let now = place.read("s.json");
        assert!(
            now == old || now == new,
            "the file is neither the old one nor the new one"
        );
        aim = aim.mul_f64(if now == old { 1.05 } else { 0.9 });
        if now == old {
            *if entries(&place) > known {
                &mut announced
            } else {
                &mut before
            } += was_killed;
            place.run("undo s.json").refuses("nothing to undo");
            place.run(APPLY).ok();
            assert!(place.read("s.json") == new);
        } else {
            after += was_killed;
        }
        place.run("undo s.json").ok();
        assert!(place.read("s.json") == old);
        assert!(
            files_under(&place.path(""))
                .iter()
                .all(|file| file.extension().is_none_or(|it| it != "tmp"))
        );
    }
    println!(
        "{kills} kills: {before} before the journal entry, {announced} between it and the rename, \
         {after} after the rename"
    );
}
