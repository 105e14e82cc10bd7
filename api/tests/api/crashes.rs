//! One node, killed under load.

use std::thread;

use crate::game::{Game, rounds};
use crate::support::Server;

fn kill_under_load(args: &[&str]) {
    let (mut server, mut game) = (Server::start(args), Game::default());
    server.town("town");
    let mut kills = 0;
    for delay in rounds() {
        let node = server.clone();
        thread::scope(|scope| {
            scope.spawn(|| while game.step(&node).is_ok() {});
            thread::sleep(delay);
            server.restart(args);
        });
        game.resume(&server);
        kills += 1;
    }
    game.compare(&server);
    println!("{kills} kills, {} steps, none lost or applied twice", game.seq);
}

#[test]
fn no_acknowledged_step_is_lost_or_applied_twice() {
    kill_under_load(&[]);
}

#[test]
fn relaxed_durability_still_survives_the_process() {
    kill_under_load(&["--durability", "relaxed"]);
}
