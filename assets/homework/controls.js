// A slider or a menu over a few recorded positions.

import { element } from "../live/element.js";

// `show` takes its words and position. It keeps its elements, so that a slider is not pulled from under the pointer.
export function createControl(isSlider, onChoose) {
  const [name, value] = [element("span"), element("strong")];
  const input = isSlider ? element("input", { type: "range", min: 0 }) : element("select");
  const node = element("label", { className: "control" }, element("span", {}, name, " ", value), input);
  input.oninput = () => onChoose(Number(input.value));
  return {
    node,
    show({ label, help = "", texts, index }) {
      name.textContent = input.ariaLabel = label;
      node.title = help;
      if (isSlider) {
        input.max = texts.length - 1;
        value.textContent = input.ariaValueText = texts[index];
      } else input.replaceChildren(...texts.map((text, place) => element("option", { value: place, text })));
      input.value = index;
    },
  };
}
