// The tools for a drawing: a brush for each class, the eraser, moving a point, and asking the model.

import { element } from "./panel.js";

export function showBrushes(root, brushes) {
  const container = root.querySelector(".live-brushes");
  const chosen = container.querySelector(":checked")?.value ?? "0";
  container.hidden = !brushes.length;
  if (container.dataset.brushes === String(brushes)) return;
  container.dataset.brushes = brushes;
  const radio = (value) => element("input", { type: "radio", name: "live-brush", value, checked: value === chosen });
  const choice = (value, ...label) => element("label", {}, radio(value), " ", ...label);
  container.replaceChildren(
    gettext("Draw with"),
    ...brushes.map(([sign, colour, name], i) =>
      choice(`${i}`, element("span", { style: `color: ${colour}` }, sign), ` ${name}`),
    ),
    choice("erase", gettext("Eraser")),
    choice("move", gettext("Move a point")),
    choice("ask", gettext("Ask the model")),
  );
}

// A class's number, "erase", "move" or "ask".
export function toolOf(root) {
  return root.querySelector(".live-brushes:not([hidden]) :checked")?.value ?? "ask";
}
