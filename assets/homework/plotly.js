// In place of fetching Plotly: it is in the file.

import { element } from "../live/element.js";
import { embedded } from "./embedded.js";

let plotly;

export function loadPlotly() {
  plotly ??= embedded("plotly").then((bytes) => {
    const src = URL.createObjectURL(new Blob([bytes], { type: "text/javascript" }));
    return new Promise((onload, onerror) => document.head.append(element("script", { src, onload, onerror })));
  });
  return plotly;
}
