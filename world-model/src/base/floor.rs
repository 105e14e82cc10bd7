/// As `number.floor() as i64`, which is a call into the C library on processors that are not known to have SSE4.1.
#[inline]
pub(crate) fn floor(number: f64) -> i64 {
    let cut = number as i64;
    cut.saturating_sub(i64::from(cut as f64 > number))
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_agrees_with_the_standard_library() {
        for size in [0.0, 1e-300, 0.5, 1.0, 1.5, 4e15 + 0.5, 9.223372036854776e18, 1e300, f64::INFINITY, f64::NAN] {
            for number in [size, -size].into_iter().flat_map(|n| [n.next_down(), n, n.next_up()]) {
                assert_eq!(super::floor(number), number.floor() as i64, "{number}");
            }
        }
    }
}
