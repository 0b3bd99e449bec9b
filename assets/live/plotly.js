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

// Its first drawing takes several times as long as later ones, so that one is made out of sight.
export async function warmPlotly() {
  if (plotly) return;
  try {
    await loadPlotly();
  } catch {
    return; // the first chart tries again
  }
  const plot = element("div");
  const traces = ["lines", "markers"].map((mode) => ({ mode, x: [0, 1], y: [0, 1] }));
  const axis = { title: { text: "x" }, automargin: true };
  await Plotly.newPlot(plot, traces, { width: 300, height: 200, xaxis: axis }, { displayModeBar: false });
  Plotly.purge(plot);
}
