// The network: every neuron and weight if it is small, otherwise a block for each layer.

import { begin, bitmap, segment, stroke, write } from "./canvas.js";

const ROW = 34;
const atlas = new OffscreenCanvas(1, 1);

export function networkHeight(network) {
  return network.full ? Math.max(2, ...network.sizes) * ROW + 6 : 60;
}

function drawBlocks(pen, width, height, sizes, colour) {
  const x = (layer) => (width * (layer + 0.5)) / sizes.length;
  const half = (layer) => 3 + (height / 2 - 15) * Math.sqrt(sizes[layer] / Math.max(...sizes));
  const middle = height / 2 - 9;
  sizes.forEach((units, layer) => {
    const role = layer === 0 ? " in" : layer === sizes.length - 1 ? " out" : "";
    write(pen, units.toLocaleString("en") + role, x(layer), height - 8);
    pen.save();
    pen.fillStyle = colour;
    pen.fillRect(x(layer) - 6, middle - half(layer), 12, 2 * half(layer));
    if (layer) {
      pen.globalAlpha = 0.16;
      pen.beginPath();
      for (const [end, side] of [
        [layer - 1, -1],
        [layer, -1],
        [layer, 1],
        [layer - 1, 1],
      ]) {
        pen.lineTo(x(end), middle + side * half(end));
      }
      pen.fill();
    }
    pen.restore();
  });
}

// All the neurons' small pictures, one below the other, in the colours of the two signs.
function paintResponses(responses, side, signs) {
  const [negative, positive] = signs.map((hex) => Number.parseInt(hex.slice(1).match(/../g).reverse().join(""), 16));
  return bitmap(atlas, side, responses.length / side, (pixels) => {
    responses.forEach((value, i) => {
      const row = Math.floor(i / side);
      const upright = row - (row % side) + side - 1 - (row % side);
      pixels[upright * side + (i % side)] =
        (value < 128 ? negative : positive) | (Math.min(255, Math.abs(value - 128) * 2) << 24);
    });
  });
}

export function drawNetwork(canvas, look, { layout: { network }, scene, picture }) {
  const { pen, width, height } = begin(canvas, look);
  const { sizes } = network;
  if (!network.full) return drawBlocks(pen, width, height, sizes, scene.parts.truth);
  const [edge, half] = [Math.min(150, width / 4.2), ROW / 2 - 3];
  const x = (layer) => edge + (layer * (width - 2 * edge)) / (sizes.length - 1);
  const y = (layer, unit) => height / 2 + (unit - (sizes[layer] - 1) / 2) * ROW;
  const neurons = sizes.reduce((sum, units) => sum + units);
  const side = Math.sqrt((picture?.responses?.length ?? 0) / neurons);
  const responses = side && Number.isInteger(side) && paintResponses(picture.responses, side, scene.signs);
  let drawn = 0;
  sizes.forEach((units, layer) => {
    for (let unit = 0; unit < units; unit++, drawn++) {
      for (let input = 0; input < (sizes[layer - 1] ?? 0); input++) {
        const weight = picture?.weights?.[layer - 1]?.[unit * sizes[layer - 1] + input];
        const style =
          weight === undefined
            ? { alpha: 0.2 }
            : { colour: scene.signs[+(weight > 0)], width: Math.min(4, 0.2 + 1.3 * Math.abs(weight)), alpha: 0.7 };
        segment(pen, style, x(layer - 1) + half, y(layer - 1, input), x(layer) - half, y(layer, unit));
      }
      const square = [x(layer) - half, y(layer, unit) - half, 2 * half, 2 * half];
      if (responses) pen.drawImage(responses, 0.5, drawn * side + 0.5, side - 1, side - 1, ...square);
      stroke(pen, { alpha: 0.6 }, () => pen.rect(...square));
    }
  });
  const room = edge - half - 8;
  network.inputs.forEach((name, unit) => {
    write(pen, name, room + 2, y(0, unit), "right", room);
  });
  network.outputs.forEach((name, unit) => {
    write(pen, name, width - room - 2, y(sizes.length - 1, unit), "left", room);
  });
}
