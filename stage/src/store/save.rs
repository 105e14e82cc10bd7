//! Saves: the magic, the format, the records packed with Zstandard, and a BLAKE3 checksum of all that.

use std::io::Read;

use world_model::base::LOG_KINDS;
use world_model::{Damaged, Records, Stored};

use super::{FORMAT, upgrade};
use crate::{Problem, Result, Stage};

/// How every save begins.
pub const SAVE_MAGIC: &[u8] = b"CALLBOARD SAVE\n";
/// The largest save that is sent over HTTP, either way.
pub const MAX_SAVE: u64 = 4 << 30;
/// What a save of any size may unpack to.
const ANY_UNPACKS_TO: usize = 16 << 20;
/// Beyond that, a save unpacks to so many times its size at most, so that a small file cannot fill the memory.
const GREATEST_RATIO: usize = 32;
/// A quick level. Higher ones gain little.
const LEVEL: i32 = 3;
/// What records repeat is often short, such as a time, and the level alone would pass it over.
const SHORTEST_MATCH: u32 = 4;

fn pack(records: &Records, any_unpacks_to: usize) -> Vec<u8> {
    let (head, size) = ([SAVE_MAGIC, &FORMAT.to_le_bytes()].concat(), records.byte_count());
    let least = head.len() + if size > any_unpacks_to { size / GREATEST_RATIO + 1 } else { 0 };
    let packed = zstd::Encoder::new(head, LEVEL).and_then(|mut encoder| {
        encoder.set_parameter(zstd::zstd_safe::CParameter::MinMatch(SHORTEST_MATCH))?;
        encoder.set_pledged_src_size(Some(size as u64))?;
        records.write_bytes(&mut encoder)?;
        encoder.finish()
    });
    let mut save = packed.expect("any bytes can be packed");
    save.resize(save.len().max(least), 0);
    save.extend(blake3::hash(&save).as_bytes());
    save
}

fn unpack(save: &[u8], any_unpacks_to: usize) -> Result<Records> {
    let damaged = |why: &str| refusal(Damaged(why.into()));
    if !save.starts_with(SAVE_MAGIC) {
        return Err(damaged("it does not start as a Callboard save does"));
    }
    let (checked, checksum) = save.split_last_chunk::<32>().ok_or_else(|| damaged("it is cut short"))?;
    if blake3::hash(checked) != *checksum {
        return Err(damaged("it is cut short or altered, for its checksum is wrong"));
    }
    let (format, packed) = checked
        .get(SAVE_MAGIC.len()..)
        .and_then(<[u8]>::split_first_chunk)
        .ok_or_else(|| damaged("it is cut short"))?;
    let format = u32::from_le_bytes(*format);
    if format > FORMAT {
        let why = format!(
            "it is of format {format}, and this release reads up to format {FORMAT}; use a newer release of Callboard"
        );
        return Err(Problem::new(422, "newer_format", damaged(&why).detail));
    }
    if format < FORMAT {
        return upgrade::from_save(packed).map_err(refusal);
    }
    let size = zstd::zstd_safe::get_frame_content_size(packed).ok().flatten();
    let frame = zstd::zstd_safe::find_frame_compressed_size(packed).ok().and_then(|length| packed.get(..length));
    let (size, frame) = size.zip(frame).ok_or_else(|| damaged("it cannot be unpacked"))?;
    if size > any_unpacks_to.max(packed.len().saturating_mul(GREATEST_RATIO)) as u64 {
        return Err(damaged("it unpacks to more than any save of its size does"));
    }
    let bytes = zstd::Decoder::with_buffer(frame).map_err(|_| damaged("it cannot be unpacked"))?;
    Records::read_bytes(bytes.take(size)).map_err(refusal)
}

fn refusal(damaged: Damaged) -> Problem {
    Problem::new(422, "damaged_save", format!("this save cannot be loaded: {damaged}"))
}

impl Stage {
    /// The whole world, content and seed included, but not its logs.
    pub fn save(&self) -> Vec<u8> {
        pack(&self.saved(), ANY_UNPACKS_TO)
    }

    /// Replaces the world with a saved one, under a new epoch. Batches do not cover this: store a whole snapshot.
    pub fn load(&mut self, save: &[u8], nonce: u64) -> Result<()> {
        let mut records = unpack(save, ANY_UNPACKS_TO)?;
        records.retain_kinds(|kind| !kind.starts_with(LOG_KINDS));
        let mut loaded = Self::restore(&self.id, &records).map_err(refusal)?;
        // One cursor is passed over, so that even the latest from before the load is known for what it is.
        let floor = self.world.log().head() + 1;
        loaded.world.restart_log(floor);
        loaded.world.mark_clean();
        loaded.client_sync = self.client_sync.anew(nonce, &loaded.world);
        loaded.client_sync.head.loaded = floor;
        loaded.authorship.carry_over(&self.authorship);
        loaded.receipts = self.receipts.after_load();
        *self = loaded;
        Ok(())
    }

    /// Tells games that the world is not where they left it, as after a backup has been restored. Store a whole snapshot.
    pub fn begin_epoch(&mut self, nonce: u64) {
        self.client_sync = self.client_sync.anew(nonce, &self.world);
    }

    /// A new world in the same state, with the same log. It has taken no steps.
    #[must_use]
    pub fn fork(&self, id: &str, nonce: u64) -> Self {
        let mut client_sync = self.client_sync.anew(nonce, &self.world);
        client_sync.head.seq = 0;
        client_sync.named.clear();
        Self { id: id.into(), client_sync, ..self.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_is_packed_unpacks_but_a_forged_small_file_does_not() {
        for length in (980..1000).chain([0, 16_000, 1_000_000]) {
            let mut records = Records::default();
            records.put("big", "", &"x".repeat(length));
            assert_eq!(unpack(&pack(&records, 1000), 1000).unwrap(), records);
            let unpadded = unpack(&pack(&records, usize::MAX), 1000);
            assert!(length < 1_000_000 || unpadded.unwrap_err().detail.contains("unpacks to more"));
        }
    }
}
