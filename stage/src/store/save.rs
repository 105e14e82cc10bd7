//! Saves: the magic, the format, the deflated records, and a BLAKE3 checksum of all that.
//!
//! The records are JSON, one to a line: `["kind/name",record]`.

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};
use serde_json::value::RawValue;
use world_model::base::LOG_KINDS;
use world_model::{Damaged, Records, Rows, Stored};

use super::{FORMAT, newer};
use crate::{Problem, Result, Stage};

/// How every save begins.
pub const SAVE_MAGIC: &[u8] = b"CALLBOARD SAVE\n";
/// The largest save that is sent over HTTP, either way.
pub const MAX_SAVE: u64 = 4 << 30;
/// What a save of any size may unpack to.
const ANY_UNPACKS_TO: usize = 1 << 30;
/// Beyond that, a save unpacks to so many times its size at most, so that a small file cannot fill the memory.
const GREATEST_RATIO: usize = 16;
/// The quickest level. Records are so alike that the others gain little.
const LEVEL: u8 = 1;

fn pack(records: &Records, any_unpacks_to: usize) -> Vec<u8> {
    let mut lines = Vec::new();
    for (key, text) in records.0.iter().filter_map(|(key, text)| Some((key, text.as_ref()?))) {
        lines.push(b'[');
        serde_json::to_writer(&mut lines, key).expect("text can be written to memory");
        lines.extend([b",", text.as_bytes(), b"]\n"].concat());
    }
    let mut packed = compress_to_vec(&lines, LEVEL);
    if lines.len() >= any_unpacks_to {
        // Inflating stops before the padding.
        packed.resize(packed.len().max(lines.len() / GREATEST_RATIO + 1), 0);
    }
    let mut save = [SAVE_MAGIC, &FORMAT.to_le_bytes(), &packed].concat();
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
    if u32::from_le_bytes(*format) > FORMAT {
        return Err(Problem::new(422, "newer_format", refusal(newer(u32::from_le_bytes(*format))).detail));
    }
    let most = any_unpacks_to.max(packed.len().saturating_mul(GREATEST_RATIO));
    let lines = decompress_to_vec_with_limit(packed, most).map_err(|error| match error.status {
        TINFLStatus::HasMoreOutput => damaged("it unpacks to more than any save of its size does"),
        _ => damaged("it cannot be unpacked"),
    })?;
    let pairs = serde_json::Deserializer::from_slice(&lines).into_iter::<(String, &RawValue)>();
    let records =
        pairs.map(|pair| pair.map(|(key, record)| (key, Some(record.get().to_owned())))).collect::<Result<_, _>>();
    records.map(Records).map_err(|error| damaged(&format!("its records cannot be read: {error}")))
}

fn refusal(damaged: Damaged) -> Problem {
    Problem::new(422, "damaged_save", format!("this save cannot be loaded: {damaged}"))
}

impl Stage {
    /// The whole world, content and seed included, but not its logs.
    pub fn save(&self) -> Vec<u8> {
        pack(&self.records(&[self], Rows::Saved), ANY_UNPACKS_TO)
    }

    /// Replaces the world with a saved one, under a new epoch. Batches do not cover this: store a whole snapshot.
    pub fn load(&mut self, save: &[u8], nonce: u64) -> Result<()> {
        let mut records = unpack(save, ANY_UNPACKS_TO)?;
        records.0.retain(|key, _| !key.starts_with(LOG_KINDS));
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

    /// A new world in the same state, with the same log. It has taken no steps.
    #[must_use]
    pub fn fork(&self, id: &str, nonce: u64) -> Self {
        let mut client_sync = self.client_sync.anew(nonce, &self.world);
        client_sync.head.seq = 0;
        Self { id: id.into(), client_sync, ..self.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_is_packed_unpacks_but_a_forged_small_file_does_not() {
        for length in [0, 970, 987, 988, 989, 1000, 16_000, 1_000_000] {
            let mut records = Records::default();
            records.put("big", "", &"x".repeat(length));
            assert_eq!(unpack(&pack(&records, 1000), 1000).unwrap(), records);
            let unpadded = unpack(&pack(&records, usize::MAX), 1000);
            assert!(length < 1_000_000 || unpadded.unwrap_err().detail.contains("unpacks to more"));
        }
    }
}
