//! Any bytes as YAML, JSON and CSV content. What is accepted must play, and come back whole from its save.

#![no_main]

use stage::document::{Format, parse};
use stage::{Stage, Time};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for format in [Format::Yaml, Format::Json, Format::Csv] {
        let Ok(document) = parse(bytes, format, None) else { continue };
        let mut stage = Stage::new("fuzz", 1, 1);
        if stage.content(&[document], false).is_ok() {
            stage.advance(Time::SECOND.times(30), false);
            let mut loaded = Stage::new("copy", 2, 2);
            loaded.load(&stage.save(), 3).expect("a save loads");
            assert_eq!(loaded.hash(), stage.hash());
        }
    }
});
