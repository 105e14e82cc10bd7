/**
 * Runs `work` again and again, one run at a time, until `signal` aborts. Slow work is given longer rests, so that a
 * large world does not keep the server busy; a hidden tab asks nothing.
 * @param {() => Promise<void>} work It must not throw.
 * @param {number} rest The least pause, in milliseconds.
 * @param {AbortSignal} signal
 * @returns {() => void} Cuts the present pause short.
 */
export function poll(work, rest, signal) {
  let isWanted = false;
  let wake = () => {};
  (async () => {
    for (isWanted = true; !signal.aborted;) {
      const began = performance.now();
      if (isWanted || !document.hidden) {
        isWanted = false;
        await work();
      }
      if (isWanted) continue;
      await new Promise((resolve) => {
        wake = () => resolve(undefined);
        setTimeout(resolve, Math.max(rest, Math.min(2 * (performance.now() - began), 5000)));
      });
    }
  })();
  return () => {
    isWanted = true;
    wake();
  };
}
