//! Records as the bytes of a row: each key and text behind its length, all packed with LZ4, and then a checksum.
//!
//! Packing takes far less time than writing the pages that it saves.

use stage::Records;

use super::{Error, Result};

/// A snapshot is cut into parts of about this size before they are packed. On SQLite, a step may have to wait for one.
const PART: usize = 256 << 10;
const CHECKSUM: usize = 8;
/// In place of a length: the record has been deleted.
const DELETED: u32 = u32::MAX;

/// What one write changed.
pub struct Batch(pub(super) Vec<u8>);

/// All of a world.
pub struct Snapshot(pub(super) Vec<Vec<u8>>);

impl Batch {
    /// None if nothing changed.
    pub fn of(records: &Records) -> Option<Self> {
        encode(records, usize::MAX).pop().map(Self)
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
        Self(encode(records, PART))
    }

    /// Unpacked.
    pub fn size(&self) -> usize {
        self.0.iter().map(|row| unpacked_size(row)).sum()
    }
}

fn unpacked_size(row: &[u8]) -> usize {
    lz4_flex::block::uncompressed_size(row).map_or(0, |(size, _)| size)
}

fn encode(records: &Records, row_size: usize) -> Vec<Vec<u8>> {
    let (mut rows, mut row) = (Vec::new(), Vec::new());
    for (index, (key, text)) in records.0.iter().enumerate() {
        for field in [Some(key), text.as_ref()] {
            row.extend(field.map_or(DELETED, |field| field.len() as u32).to_le_bytes());
            row.extend_from_slice(field.map_or(&[], |field| field.as_bytes()));
        }
        if row.len() >= row_size || index + 1 == records.0.len() {
            let mut packed = lz4_flex::compress_prepend_size(&row);
            packed.extend_from_slice(&blake3::hash(&packed).as_bytes()[..CHECKSUM]);
            rows.push(packed);
            row.clear();
        }
    }
    rows
}

/// Lays one row over `records`.
pub(super) fn apply(row: &[u8], records: &mut Records) -> Result<()> {
    let mut read = || {
        let (packed, checksum) = row.split_last_chunk::<CHECKSUM>()?;
        if !blake3::hash(packed).as_bytes().starts_with(checksum) {
            return None;
        }
        let mut rest = &lz4_flex::decompress_size_prepended(packed).ok()?[..];
        while !rest.is_empty() {
            match (field(&mut rest)??, field(&mut rest)?) {
                (key, None) => records.0.remove(&key),
                (key, text) => records.0.insert(key, text),
            };
        }
        Some(())
    };
    read().ok_or_else(|| Error::Damaged("a row does not match its checksum".into()))
}

fn field(rest: &mut &[u8]) -> Option<Option<String>> {
    match u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?) {
        DELETED => Some(None),
        length => String::from_utf8(rest.split_off(..length as usize)?.to_vec()).ok().map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snapshot_in_parts_and_a_batch_read_back() {
        let mut records = Records::default();
        (0..600).for_each(|n| records.put("entity", format!("\0Žofie/{n}"), &"x".repeat(n * 3)));
        let mut batch = Records::default();
        batch.delete("entity", "\0Žofie/7");
        batch.put("entity", "", &1);
        let (snapshot, mut read) = (Snapshot::of(&records), Records::default());
        assert_eq!(snapshot.0.len(), 3);
        for row in snapshot.0.iter().chain([&Batch::of(&batch).unwrap().0]) {
            apply(row, &mut read).unwrap();
        }
        records.apply(batch);
        assert_eq!(read, records);
    }

    #[test]
    fn any_changed_or_missing_byte_is_noticed() {
        let mut records = Records::default();
        records.put("entity", "ada", &[1, 2]);
        let Batch(row) = Batch::of(&records).unwrap();
        for at in 0..row.len() {
            let mut flipped = row.clone();
            flipped[at] ^= 1;
            assert!(apply(&flipped, &mut Records::default()).is_err());
            assert!(apply(&row[..at], &mut Records::default()).is_err());
        }
    }
}
