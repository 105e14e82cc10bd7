//! A living town at each size, in process: its steps, its memory, its saves and its start.

use std::hint::black_box;
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow, ensure};
use stage::{Stage, Time};

use super::warm_up;
use crate::game::{Game, STEP};
use crate::heap;
use crate::local::{Door, Local, at};
use crate::options::Options;
use crate::report::{Report, Table, count, figure, size, time};
use crate::timing::{Samples, timed};
use crate::town::Town;

/// What the sizes are compared by. Every size plays the same morning.
struct Cost {
    npcs: usize,
    seconds: f64,
    bytes: f64,
    /// The most bytes for each NPC, which may come later in the day.
    each: f64,
}

/// The steps so far, and the game time that each reached.
struct Play {
    steps: Samples,
    reached: Vec<Time>,
    saving: Option<JoinHandle<isize>>,
}

pub fn run(options: &Options, report: &mut Report) -> Result<()> {
    let (mut table, mut costs) = (Table::default(), Vec::new());
    for npcs in options.sizes() {
        costs.push(measure(options, &Town::new(npcs, options.seed).with_game(), &mut table, report)?);
    }
    table.print("A living town, in process");
    for (small, large) in costs.iter().zip(&costs[1..]) {
        let (most, slower) = (1.2 * large.npcs as f64 / small.npcs as f64, large.seconds / small.seconds);
        let (larger, each) = (large.bytes / small.bytes, large.each);
        report.aim(
            &format!("a living town of {} NPCs", count(large.npcs)),
            &format!("one of {}", count(small.npcs)),
            &format!("at most {most}× the time and memory; under 4 KiB an NPC"),
            &format!("{}× the time, {}× the memory; {} an NPC", figure(slower), figure(larger), size(each)),
            slower <= most && larger <= most && each < 4096.0,
        );
    }
    Ok(())
}

fn measure(options: &Options, town: &Town, table: &mut Table, report: &mut Report) -> Result<Cost> {
    // Made first, so that its samples do not count as the world's memory.
    let mut play = Play::for_a_day();
    let (npcs, heap_before) = (town.npcs.len(), heap::held());
    let (from, to) = options.either((at(7, 45), at(8, 15)), (at(7, 55), at(8, 5)));
    let (mut world, posting) = Local::new(options, &format!("town-{npcs}"), from - warm_up(options), town.content()?)?;
    let mut game = Game::new(town, &mut world, from - warm_up(options))?;
    let first_step = game.step(&mut world, STEP)?;
    game.play_until(&mut world, from)?;
    game.scenes_started = 0;
    play.until(to, &mut game, &mut world)?;
    let heap = || (heap::held() - heap_before) as f64;
    let (bytes, morning_steps, morning_scenes) = (heap(), play.reached.len(), game.scenes_started);
    ensure!(morning_scenes > 0, "no scene started");

    let (save, saving) = timed(|| Ok(world.0.save()))?;
    let mut loaded = Stage::new("loaded", 0, 1);
    let ((), loading) = timed(|| Ok(loaded.load(&save, 2)?))?;
    ensure!(loaded.hash() == world.0.hash(), "the loaded world is not the saved one");
    let save_size = size(save.len() as f64);
    drop((save, loaded));

    let on_copies = step_on_copies(world.clone(), game.clone())?;

    let whole_day = options.plays_whole_day(npcs);
    if whole_day {
        play.until(from + Time::DAY, &mut game, &mut world)?;
    }
    let of_day = |figure: String| if whole_day { figure } else { String::new() };
    let (last_bytes, morning) = (heap(), Samples(play.steps.0[..morning_steps].to_vec()));
    let cost = Cost { npcs, seconds: morning.total(), bytes, each: bytes.max(last_bytes) / npcs as f64 };
    table.column(
        npcs,
        &[
            ("morning: step p50", time(morning.median())),
            ("morning: step p99", time(morning.percentile(99))),
            ("morning: worst step", play.worst(morning_steps)),
            ("morning: all steps", time(cost.seconds)),
            ("morning: scenes started", count(morning_scenes)),
            ("morning: heap for each NPC", size(bytes / npcs as f64)),
            ("next 5 minutes, each step on a copy: p50", time(on_copies.median())),
            ("whole day: step p50", of_day(time(play.steps.median()))),
            ("whole day: step p99", of_day(time(play.steps.percentile(99)))),
            ("whole day: worst step", of_day(play.worst(play.steps.0.len()))),
            ("whole day: scenes started", of_day(count(game.scenes_started))),
            ("whole day: heap for each NPC", of_day(size(last_bytes / npcs as f64))),
            ("save: size", save_size),
            ("save: time", time(saving)),
            ("start: loading the save", time(loading)),
            ("start: posting the content", time(posting)),
            ("start: the first step after that", time(first_step)),
        ],
    );
    if npcs == 10_000 {
        let p99 = play.steps.percentile(99);
        report.aim("a step in process, 10,000 NPCs", "a frame's budget", "p99 under 5 ms", &time(p99), p99 < 0.005);
    }
    Ok(cost)
}

/// The C library takes each step on a copy of the world, so that a panic cannot leave it half done.
fn step_on_copies(mut world: Local, mut game: Game) -> Result<Samples> {
    let step = |_| {
        let request = game.request(STEP);
        let (reply, seconds) = timed(|| {
            let mut draft = world.clone();
            let reply = draft.call("step", &request)?;
            world = draft;
            Ok(reply)
        })?;
        game.hear(reply.as_bytes()).map(|_| seconds)
    };
    (0..50).map(step).collect()
}

impl Play {
    fn for_a_day() -> Self {
        let steps = (Time::DAY.seconds() / STEP) as usize;
        Self { steps: Samples(Vec::with_capacity(steps)), reached: Vec::with_capacity(steps), saving: None }
    }

    /// Just before every fourth hour, 08:00 among them, it takes a snapshot as the server does: a copy of the world is
    /// saved on another thread. The step pays for the copy, and for all that it then cannot change in place.
    fn until(&mut self, end: Time, game: &mut Game, world: &mut Local) -> Result<()> {
        while world.0.now() < end {
            let mut copying = 0.0;
            if (game.now + STEP) % at(4, 0).seconds() == 0.0 {
                self.finish_saving()?;
                let (copy, seconds) = timed(|| Ok(world.0.clone()))?;
                let save = move || {
                    black_box(copy.save());
                    drop(copy);
                    heap::held()
                };
                (self.saving, copying) = (Some(thread::spawn(save)), seconds);
            }
            self.steps.0.push(copying + game.step(world, STEP)?);
            self.reached.push(world.0.now());
        }
        self.finish_saving()
    }

    fn finish_saving(&mut self) -> Result<()> {
        if let Some(saving) = self.saving.take() {
            heap::count(saving.join().map_err(|_| anyhow!("saving panicked"))?);
        }
        Ok(())
    }

    /// The slowest of the first so many steps, and when it was.
    fn worst(&self, steps: usize) -> String {
        let worst = self.steps.0[..steps].iter().zip(&self.reached).max_by(|a, b| a.0.total_cmp(b.0));
        worst.map(|(seconds, when)| format!("{} at {}", time(*seconds), when.clock())).unwrap_or_default()
    }
}
