/**
 * The names that have some text in them, in any case: that very name first, then those that begin with it.
 * @template T
 * @param {T[]} items @param {string} text @param {(item: T) => string} nameOf
 */
export function matches(items, text, nameOf) {
  const wanted = text.toLowerCase();
  /** @param {T} item */
  const rank = (item) => {
    const name = nameOf(item).toLowerCase();
    return nameOf(item) === text ? 0 : name === wanted ? 1 : name.startsWith(wanted) ? 2 : 3;
  };
  const found = items.filter((item) => nameOf(item).toLowerCase().includes(wanted));
  return text ? found.sort((a, b) => rank(a) - rank(b)) : found;
}
