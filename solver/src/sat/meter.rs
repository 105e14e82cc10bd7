use std::io;

use crate::budget::Budget;

/// About what the solver does for each byte of proof, in units of work.
const WORK_PER_BYTE: u64 = 4;

/// Takes the solver's proof, and fails once the budget is spent. varisat has no other limit that gives the same answer
/// every time.
pub(super) struct ProofMeter<'a>(pub &'a Budget);

impl io::Write for ProofMeter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.is_spent() {
            return Err(io::Error::other("the budget is spent"));
        }
        self.0.spend(bytes.len() as u64 * WORK_PER_BYTE);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
