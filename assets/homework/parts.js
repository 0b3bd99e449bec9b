// Mounts the lab's own drawing scripts, as Streamlit does on its pages.

import dividers from "../live/dividers.js";
import { element } from "../live/element.js";
import folds from "../live/folds.js";
import plot from "../live/plot.js";
import threshold from "../live/threshold.js";
import live from "../live/view.js";

const SCRIPTS = { dividers, folds, live, plot, threshold };
const mounted = new Set();

export const fromTemplate = (name) => document.getElementById(name).content.cloneNode(true);

// Call `update` only once `node` is on the page, where it can read its colours.
export function createPart(name, setTriggerValue = () => {}) {
  const part = { node: element("div", {}, fromTemplate(name)) };
  part.update = (data) => {
    part.data = data;
    part.release = SCRIPTS[name]({ parentElement: part.node, data, setTriggerValue });
    mounted.add(part);
  };
  return part;
}

export function releaseRemovedParts() {
  for (const part of mounted) {
    if (part.node.isConnected) continue;
    part.release();
    mounted.delete(part);
  }
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  for (const part of mounted) part.update(part.data);
});
