/**
 * A value that the browser keeps. Where it refuses to, the value lasts as long as this object.
 * @param {"localStorage" | "sessionStorage"} area @param {string[]} path
 */
export function stored(area, ...path) {
  const key = JSON.stringify(["callboard", ...path]);
  /** @type {string | null} */
  let spare = null;
  return {
    get() {
      try {
        return spare ?? window[area].getItem(key);
      } catch {
        return null;
      }
    },
    /** @param {string | null} value */
    set(value) {
      try {
        if (value === null) window[area].removeItem(key);
        else window[area].setItem(key, value);
        spare = null;
      } catch {
        spare = value;
      }
    },
  };
}

/** The rest of each path that the browser keeps a value under, after this beginning. @param {string[]} start @returns {string[][]} */
export function storedUnder(...start) {
  const prefix = `${JSON.stringify(["callboard", ...start]).slice(0, -1)},`;
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    return keys.map((key) => JSON.parse(key).slice(1 + start.length));
  } catch {
    return [];
  }
}
