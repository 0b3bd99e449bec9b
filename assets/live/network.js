// The network: every neuron and weight if it is small, otherwise a block for each layer.

import { bitmap, clearCanvas, path, polyline, write } from "./canvas.js";

const TALLEST_ROW = 44;
const atlas = new OffscreenCanvas(1, 1);

// A small network has the names of its inputs and outputs at its sides.
export function layerPlaces({ sizes, full }, width) {
  const edge = full ? Math.min(130, width / 5.2) : Math.max(26, width / sizes.length / 2);
  return (layer) => edge + (layer * (width - 2 * edge)) / (sizes.length - 1);
}

function drawBlocks(ctx, x, height, sizes, colour) {
  const half = (layer) => 3 + Math.max(0, height / 2 - 17) * Math.sqrt(sizes[layer] / Math.max(...sizes));
  const middle = height / 2 - 7;
  sizes.forEach((units, layer) => {
    let count = formatNumber(units);
    if (layer === 0) count = gettext("{count} in", { count });
    if (layer === sizes.length - 1) count = gettext("{count} out", { count });
    write(ctx, count, x(layer), height - 8, { maxWidth: Math.min(52, x(1) - x(0) - 2) });
    const ends = (at) => [-1, 1].map((side) => [x(at), middle + side * half(at)]);
    if (layer) polyline(ctx, { fill: colour, width: 0, alpha: 0.16 }, ...ends(layer - 1), ...ends(layer).reverse());
    path(ctx, { fill: colour, width: 0 }, () =>
      ctx.roundRect(x(layer) - 6, middle - half(layer), 12, 2 * half(layer), 4),
    );
  });
}

// Every neuron's activation map, one below the other, with a colour for negative and one for positive.
function paintResponses(responses, side, signs) {
  const [negative, positive] = signs.map((hex) => Number.parseInt(hex.slice(1).match(/../g).reverse().join(""), 16));
  return bitmap(atlas, side, responses.length / side, (pixels) => {
    responses.forEach((value, i) => {
      const row = Math.floor(i / side);
      const flippedRow = row - (row % side) + side - 1 - (row % side);
      pixels[flippedRow * side + (i % side)] =
        (value < 128 ? negative : positive) | (Math.min(255, Math.abs(value - 128) * 2) << 24);
    });
  });
}

export function drawNetwork(canvas, theme, network, scene, picture) {
  const { ctx, width, height } = clearCanvas(canvas, theme);
  const [{ sizes }, x] = [network, layerPlaces(network, width)];
  if (!network.full) return drawBlocks(ctx, x, height, sizes, scene.parts.truth);
  const row = Math.min(TALLEST_ROW, (height - 2) / Math.max(...sizes));
  const [edge, half, last] = [x(0), Math.min(0.43 * row, 0.3 * (x(1) - x(0))), sizes.length - 1];
  const y = (layer, unit) => height / 2 + (unit - (sizes[layer] - 1) / 2) * row;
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
        polyline(ctx, style, [x(layer - 1) + half, y(layer - 1, input)], [x(layer) - half, y(layer, unit)]);
      }
      const square = [x(layer) - half, y(layer, unit) - half, 2 * half, 2 * half];
      if (responses) ctx.drawImage(responses, 0.5, drawn * side + 0.5, side - 1, side - 1, ...square);
      path(ctx, { alpha: 0.6 }, () => ctx.rect(...square));
    }
  });
  const room = edge - half - 8;
  const label = (name, left, top, align) => write(ctx, name, left, top, { align, maxWidth: room });
  for (const [unit, name] of network.inputs.entries()) label(name, room + 2, y(0, unit), "right");
  for (const [unit, name] of network.outputs.entries()) label(name, width - room - 2, y(last, unit), "left");
}
