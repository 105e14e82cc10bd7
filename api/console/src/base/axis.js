/** Maps the range of some values onto pixels. @param {number[]} values @param {number} from @param {number} to */
export function axis(values, from, to) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  // Halves, so that the range of the largest numbers is still a number.
  const at = (/** @type {number} */ value) => from + (to - from) * ((value / 2 - low / 2) / (high / 2 - low / 2 || 1));
  return { low, high, at };
}
