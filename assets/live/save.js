// Saving a drawing as a picture.

import { write } from "./canvas.js";
import { element } from "./panel.js";

const LEGEND_HEIGHT = 26;

// The layers are see-through, so they go onto the page's colour, below their legend.
export function savePicture(holder, look, name) {
  const layers = holder.querySelectorAll("canvas");
  const scale = window.devicePixelRatio;
  const entries = [...holder.querySelectorAll(".live-legend > span")];
  const top = entries.length ? Math.round(LEGEND_HEIGHT * scale) : 0;
  const sheet = element("canvas", { width: layers[0].width, height: layers[0].height + top });
  const pen = sheet.getContext("2d");
  pen.fillStyle = look.paper;
  pen.fillRect(0, 0, sheet.width, sheet.height);
  for (const layer of layers) pen.drawImage(layer, 0, top);
  pen.scale(scale, scale);
  pen.font = `13px ${look.font}`;
  const room = sheet.width / scale - 16;
  const squeeze = Math.min(1, room / pen.measureText(entries.map((entry) => `${entry.textContent}   `).join("")).width);
  let x = 8;
  for (const piece of entries.flatMap((entry) => [...entry.childNodes])) {
    const text = piece.style ? piece.textContent : `${piece.textContent}   `;
    const width = pen.measureText(text).width * squeeze;
    pen.fillStyle = piece.style?.color || look.ink;
    write(pen, text, x, LEGEND_HEIGHT - 8, "left", width);
    x += width;
  }
  element("a", { href: sheet.toDataURL("image/png"), download: `${name}.png` }).click();
}
