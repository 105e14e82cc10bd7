//! Records as the bytes of a row: packed with LZ4, and then a checksum.
//!
//! Packing takes far less time than writing the pages that it saves.

use stage::Records;

use super::{Error, Result};

/// A snapshot is cut into parts of this size before they are packed. On SQLite, a step may have to wait for one.
const PART: usize = 256 << 10;
const CHECKSUM: usize = 8;

/// What one write changed.
pub struct Batch(pub(super) Vec<u8>);

/// All of a world.
pub struct Snapshot(pub(super) Vec<Vec<u8>>);

impl Batch {
    /// None if nothing changed.
    pub fn of(records: &Records) -> Option<Self> {
        (!records.is_empty()).then(|| Self(pack(&records.to_bytes())))
    }

    /// Unpacked, which is what the time to load it goes by.
    pub fn size(&self) -> usize {
        unpacked_size(&self.0)
    }

    pub fn stored_size(&self) -> usize {
        self.0.len()
    }
}

impl Snapshot {
    pub fn of(records: &Records) -> Self {
        Self(records.to_bytes().chunks(PART).map(pack).collect())
    }

    /// Unpacked.
    pub fn size(&self) -> usize {
        self.0.iter().map(|row| unpacked_size(row)).sum()
    }
}

fn unpacked_size(row: &[u8]) -> usize {
    lz4_flex::block::uncompressed_size(row).map_or(0, |(size, _)| size)
}

fn pack(bytes: &[u8]) -> Vec<u8> {
    let mut row = lz4_flex::compress_prepend_size(bytes);
    row.extend_from_slice(&blake3::hash(&row).as_bytes()[..CHECKSUM]);
    row
}

pub(super) fn unpack(row: &[u8]) -> Result<Vec<u8>> {
    let checked = row.split_last_chunk::<CHECKSUM>();
    let sound = checked.filter(|(packed, checksum)| blake3::hash(packed).as_bytes().starts_with(*checksum));
    let bytes = sound.and_then(|(packed, _)| lz4_flex::decompress_size_prepended(packed).ok());
    bytes.ok_or_else(|| Error::Damaged("a row does not match its checksum".into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snapshot_in_parts_reads_back() {
        let mut records = Records::default();
        (0..600).for_each(|n: u64| records.put("entity", &n, &"x".repeat(n as usize * 3)));
        let parts: Vec<_> = Snapshot::of(&records).0.iter().map(|row| unpack(row).unwrap()).collect();
        assert_eq!((parts.len(), Records::from_bytes(&parts.concat())), (3, Ok(records)));
    }

    #[test]
    fn any_changed_or_missing_byte_is_noticed() {
        let mut records = Records::default();
        records.put("entity", "ada", &[1, 2]);
        let Batch(row) = Batch::of(&records).unwrap();
        for at in 0..row.len() {
            let mut flipped = row.clone();
            flipped[at] ^= 1;
            assert!(unpack(&flipped).is_err() && unpack(&row[..at]).is_err());
        }
    }
}
