//! The operating system's randomness, for what must differ between processes: keys, epochs and tokens.

pub fn bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system gives random bytes");
    bytes
}

pub fn nonce() -> u64 {
    u64::from_le_bytes(bytes())
}

/// A positive number that no other row has.
pub fn key() -> i64 {
    ((nonce() >> 1) as i64).max(1)
}
