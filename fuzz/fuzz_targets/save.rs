//! Any bytes as a save, and as the records inside one. The checksum would stop nearly all of the first kind, so the
//! second is packed properly. What loads must play.

#![no_main]

use stage::{Stage, Time};

fn packed(records: &[u8]) -> Vec<u8> {
    let mut save =
        [&b"CALLBOARD SAVE\n"[..], &1u32.to_le_bytes(), &miniz_oxide::deflate::compress_to_vec(records, 0)].concat();
    save.extend(blake3::hash(&save).as_bytes());
    save
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for save in [bytes, &packed(bytes)] {
        let mut stage = Stage::new("fuzz", 1, 1);
        if stage.load(save, 2).is_ok() {
            stage.advance(Time::SECOND.times(30), false);
            stage.save();
        }
    }
});
