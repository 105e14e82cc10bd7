//! Siftings of a log that has lost its beginning.

use stage::Stage;

use crate::{call, world};

/// How many matches it finds, and whether it calls that complete.
fn sift(stage: &mut Stage, after: u64) -> (usize, bool) {
    let reply = call(stage, "sift", &format!("{{story: {{steps: [event: omen]}}, after: {after}}}"));
    (reply["matches"].as_array().unwrap().len(), reply["complete"] == true)
}

#[test]
fn it_is_complete_only_if_the_log_has_all_that_was_asked_for() {
    let mut stage = world("settings: {event_retention: 3}");
    let omen = |stage: &mut Stage| call(stage, "step", "changes: [{kind: emit, name: omen}]");
    (0..3).for_each(|_| drop(omen(&mut stage)));
    assert_eq!([sift(&mut stage, 0), sift(&mut stage.fork("fork", 2), 0)], [(3, true); 2]);

    let mut loaded = Stage::new("loaded", 1, 3);
    loaded.load(&stage.save(), 4).unwrap();
    omen(&mut loaded);
    omen(&mut stage);
    let restarted = Stage::restore("test", &stage.snapshot()).unwrap();
    for (mut stage, kept) in
        [(stage.fork("fork", 2), 3), (stage, 3), (restarted, 3), (loaded.fork("fork", 5), 1), (loaded, 1)]
    {
        assert_eq!(sift(&mut stage, 0), (kept, false));
        let after = call(&mut stage, "sift", "story: {steps: [event: omen]}")["after"].as_u64().unwrap();
        assert_eq!(sift(&mut stage, after), (kept, true));
    }
}
