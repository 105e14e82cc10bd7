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
