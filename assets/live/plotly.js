// Loads Plotly when the first chart needs it.

import { element } from "./panel.js";

let plotly;

export function loadPlotly() {
  plotly ??= new Promise((onload, onerror) => {
    const src = new URL("../plotly/plotly-cartesian.min.js.gz", import.meta.url);
    document.head.append(element("script", { src, onload, onerror }));
  }).catch(() => {
    plotly = undefined; // so that the next chart tries again
    throw new Error("The charts' script did not load.");
  });
  return plotly;
}
