// The buttons on the network's drawing, which add and remove layers and neurons.

import { sizeOf } from "./canvas.js";
import { layerPlaces } from "./network.js";
import { element, setText } from "./panel.js";

const ROOM_FOR_TWO_BUTTONS = 56;

function names(layer) {
  if (layer === null) return [gettext("Remove a layer"), gettext("Add a layer")];
  const number = layer + 1;
  return [
    gettext("Fewer neurons in layer {number}", { number }),
    gettext("More neurons in layer {number}", { number }),
  ];
}

function makeButtons(layer, send) {
  return names(layer).map((ariaLabel, more) => {
    const button = element("button", { type: "button", ariaLabel, title: ariaLabel }, more ? "+" : "−");
    // The server keeps to the limits, and explains a lock.
    button.onclick = () => send({ do: "resize", layer, more: Boolean(more) });
    return button;
  });
}

// Buttons stay in place between changes, so that they keep the focus and take quick clicks.
export function showLayers(figure, look, network, send) {
  const [layers, neurons, stack] = [".live-layers", ".live-neurons", ".live-stack"].map((s) => figure.querySelector(s));
  if (!layers.children.length) {
    const [fewer, more] = makeButtons(null, send);
    layers.append(fewer, element("span"), more);
  }
  setText(layers.children[1], network.layers);
  setText(figure.querySelector("small"), network.editable && network.locked ? gettext("Locked") : network.parameters);
  stack.ariaLabel = network.description;
  const hidden = network.editable ? network.sizes.length - 2 : 0;
  while (neurons.children.length > hidden) neurons.lastChild.remove();
  while (neurons.children.length < hidden) {
    neurons.append(element("div", {}, ...makeButtons(neurons.children.length, send)));
  }
  [layers, ...neurons.children].forEach((pair, i) => {
    pair.querySelectorAll("button").forEach((button, more) => {
      button.hidden = !network.editable;
      button.ariaDisabled = String(network.locked || !network.room[i][more]);
    });
  });
  const x = layerPlaces(network, sizeOf(stack, look).width);
  neurons.classList.toggle("live-narrow", x(1) - x(0) < ROOM_FOR_TWO_BUTTONS);
  for (const [i, pair] of [...neurons.children].entries()) pair.style.left = `${x(i + 1) * look.scale}px`;
}
