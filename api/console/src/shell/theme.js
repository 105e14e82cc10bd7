// Light or dark: the system's choice, until the reader makes one.

import { stored } from "../base/storage.js";

const choice = stored("localStorage", "theme");
const system = matchMedia("(prefers-color-scheme: dark)");

export function applyTheme() {
  document.documentElement.dataset.theme = choice.get() ?? (system.matches ? "dark" : "light");
  window.dispatchEvent(new Event("themechange"));
}

export function toggleTheme() {
  const wantsDark = document.documentElement.dataset.theme !== "dark";
  choice.set(wantsDark === system.matches ? null : wantsDark ? "dark" : "light");
  applyTheme();
}

system.addEventListener("change", applyTheme);
