//! Any bytes as a save, and as the records inside one of each format. The checksum would stop nearly all of the first kind, so the
//! second is packed properly. What loads must play.

#![no_main]

use stage::{Stage, Time};

fn checked(format: u32, packed: &[u8]) -> Vec<u8> {
    let mut save = [stage::SAVE_MAGIC, &format.to_le_bytes(), packed].concat();
    save.extend(blake3::hash(&save).as_bytes());
    save
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let first = checked(1, &miniz_oxide::deflate::compress_to_vec(bytes, 0));
    for save in [bytes, &first, &checked(2, &zstd::bulk::compress(bytes, 1).unwrap())] {
        let mut stage = Stage::new("fuzz", 1, 1);
        if stage.load(save, 2).is_ok() {
            stage.advance(Time::SECOND.times(30), false);
            stage.save();
        }
    }
});
