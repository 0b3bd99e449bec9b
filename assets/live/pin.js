// The pinned run's card: its small map, its score, and what is different now.

import { drawPicture, drawScene } from "./map.js";
import { element, setText } from "./panel.js";

export function showPin(card, { pin }) {
  card.hidden = !pin;
  if (!pin) return;
  setText(card.querySelector("header strong"), pin.title);
  const items = (texts) => texts.map((text) => element("li", {}, text));
  card.querySelector(".live-pin-lines").replaceChildren(...items(pin.lines));
  card.querySelector(".live-pin-differences").replaceChildren(...items(pin.differences));
}

export function drawPin(card, look, { pinDrawing }) {
  const [below, points, above] = card.querySelectorAll("canvas");
  const small = { ...look, bare: true };
  card.style.setProperty("--ratio", pinDrawing?.scene.ratio ?? 1.4);
  card.dataset.step = pinDrawing?.step ?? "";
  drawScene(points, small, pinDrawing?.scene);
  drawPicture(below, above, small, pinDrawing?.scene, pinDrawing?.picture);
}
