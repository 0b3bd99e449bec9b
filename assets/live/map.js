// Draws the layers of lab/figures/layers.py on three canvases: the model's shading, the rows, and the model's lines.
// The rows are drawn once, not for every frame.

import { area, axes, bitmap, clearCanvas, clip, evenTicks, path } from "./canvas.js";

const shading = new OffscreenCanvas(1, 1);

// A bare map has no axes.
export function mapArea({ width, height }, scene, bare) {
  const [left, roomAcross, roomUp] = bare ? [4, width - 8, height - 8] : [55, width - 60, height - 40];
  const drawnWidth = scene.ratio ? Math.min(roomAcross, roomUp * scene.ratio) : roomAcross;
  const drawnHeight = scene.ratio ? drawnWidth / scene.ratio : roomUp;
  return area(left + (roomAcross - drawnWidth) / 2, 4 + (roomUp - drawnHeight) / 2, drawnWidth, drawnHeight);
}

// An axis of categories brings its own ticks.
function axis({ name, low, high, ticks }) {
  const values = evenTicks(low, high);
  const minimumFractionDigits = Math.min(20, Math.max(0, -Math.floor(Math.log10(values[1] - values[0]) + 1e-6)));
  ticks ??= values.map((value) => [value, formatNumber(value, { minimumFractionDigits })]);
  return { name, ticks: ticks.map(([value, text]) => [(value - low) / (high - low), text]) };
}

function drawLines(ctx, box, scene, layers) {
  for (const { points, colour, width, dashed, dash = dashed ? [5, 4] : [] } of layers) {
    path(ctx, { colour: colour === scene.ink ? null : colour, width, dash }, () => {
      for (let i = 0; i < points.length; i += 2) {
        ctx[Number.isNaN(points[i - 1]) ? "moveTo" : "lineTo"](box.x(points[i]), box.y(points[i + 1]));
      }
    });
  }
}

function traceSymbol(ctx, box, [across, up], corners, radius) {
  for (const [x, y] of corners) ctx.lineTo(box.x(across) + radius * x, box.y(up) + radius * y);
  ctx.closePath();
}

export function drawScene(canvas, theme, scene) {
  const { ctx, ...size } = clearCanvas(canvas, theme);
  if (!scene) return;
  const box = mapArea(size, scene, theme.bare);
  if (theme.bare) path(ctx, { alpha: 0.3 }, () => ctx.rect(box.left, box.top, box.width, box.height));
  else axes(ctx, box, axis(scene.across), axis(scene.up), false);
  clip(ctx, box);
  drawLines(ctx, box, scene, scene.lines);
  const layers = [...scene.filled, ...scene.hollow];
  const count = layers.reduce((sum, { points }) => sum + points.length / 2, 0);
  const radius = Math.min(
    box.width / 55,
    count < 100 ? 6.5 : 4.5,
    Math.max(box.width < 250 ? 1 : 1.6, 0.19 * Math.sqrt((box.width * box.height) / count)),
  );
  for (const layer of layers) {
    const [hollow, byAmount] = [scene.hollow.includes(layer), typeof layer.colour !== "string"];
    for (let i = 0; i < layer.points.length / 2; i++) {
      const colour = byAmount ? `rgb(${scene.palette.subarray(4 * layer.colour[i]).subarray(0, 3)})` : layer.colour;
      const style = hollow
        ? { colour, fill: theme.paper, width: Math.min(1.4, 0.6 * radius) }
        : { fill: colour, width: byAmount ? 0.5 : 0 };
      path(ctx, style, () => traceSymbol(ctx, box, layer.points.subarray(2 * i), scene.symbols[layer.symbol], radius));
    }
  }
}

export function drawPicture(below, above, theme, scene, picture, pinned) {
  const { ctx: back, ...size } = clearCanvas(below, theme);
  const { ctx } = clearCanvas(above, theme);
  if (!scene) return;
  const box = mapArea(size, scene, theme.bare);
  clip(ctx, box);
  // On a pale edge, so that it shows over the points.
  const earlier = pinned ? pinned.lines.filter(({ kind }) => kind === "model") : [];
  for (const style of [
    { colour: theme.paper, width: 4 },
    { width: 2.5, dash: [2.5, 3] },
  ]) {
    drawLines(
      ctx,
      box,
      scene,
      earlier.map((line) => ({ ...line, ...style })),
    );
  }
  if (!picture) return;
  const { shades, width } = picture;
  if (shades) {
    const palette = new Uint32Array(scene.palette.buffer, scene.palette.byteOffset, 256);
    const height = shades.length / width;
    bitmap(shading, width, height, (pixels) => {
      for (let i = 0; i < shades.length; i++) pixels[i] = palette[shades[i]];
    });
    // The outermost values lie on the box's edges, so half of each outer pixel falls outside.
    back.drawImage(shading, 0.5, 0.5, width - 1, height - 1, box.left, box.top, box.width, box.height);
  }
  drawLines(ctx, box, scene, picture.lines);
  const { rings, probe } = picture;
  const [alpha, radius] = rings.length > 200 || box.width < 250 ? [0.45, 4.5] : [1, 8];
  path(ctx, { alpha }, () => {
    for (let i = 0; i < rings.length; i += 2) {
      ctx.moveTo(box.x(rings[i]) + radius, box.y(rings[i + 1]));
      ctx.arc(box.x(rings[i]), box.y(rings[i + 1]), radius, 0, 2 * Math.PI);
    }
  });
  if (probe) path(ctx, { width: 3 }, () => traceSymbol(ctx, box, probe, scene.symbols.diamond, 5));
}
