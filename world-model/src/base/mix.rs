/// Folds `value` into `state` with the SplitMix64 finaliser.
#[inline]
pub const fn mix(state: u64, value: u64) -> u64 {
    let mut z = state
        .rotate_left(23)
        .wrapping_mul(0xd6e8_feb8_6659_fd93)
        .wrapping_add(value)
        .wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
