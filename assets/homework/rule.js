// The learner's own rule: four sliders move the sides of a rectangle on the map.

import { element } from "../live/element.js";
import { createPart } from "./parts.js";

export function createRule() {
  const [sliders, card, chart] = [element("div", { className: "controls" }), element("div"), createPart("plot")];
  let block, inputs;

  function show() {
    const sides = inputs.map((pair) => pair.map((input) => input.valueAsNumber).sort((a, b) => a - b));
    const [[left, right], [bottom, top]] = sides;
    const { edges, sums, scores, rightWithout } = block;
    const gain = sums[right][top] - sums[left][top] - sums[right][bottom] + sums[left][bottom];
    card.querySelector("strong").textContent = scores[rightWithout + gain];
    const figure = JSON.parse(block.chart.figure);
    const corners = { x0: edges[0][left], x1: edges[0][right], y0: edges[1][bottom], y1: edges[1][top] };
    Object.assign(figure.layout.shapes.at(-1), corners);
    chart.update({ ...block.chart, figure: JSON.stringify(figure) });
  }

  return {
    node: element("div", { className: "blocks" }, sliders, card, chart.node),
    update(shown) {
      block = shown;
      card.innerHTML = block.card;
      card.ariaLive = "polite";
      const max = block.edges[0].length - 1;
      const slider = (ariaLabel, value) => element("input", { type: "range", max, value, ariaLabel, oninput: show });
      inputs = block.labels.map((label) => block.start.map((value) => slider(label, value)));
      const group = (label, axis) => element("div", { className: "control" }, label, ...inputs[axis]);
      sliders.replaceChildren(...block.labels.map(group));
      show();
    },
  };
}
