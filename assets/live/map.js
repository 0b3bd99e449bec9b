// The plane, on three layers: the model's shading, the points, and the model's lines. The points are drawn once.

import { area, axes, begin, bitmap, clip, stroke } from "./canvas.js";

const CORNERS = { "triangle-up": [3, 0], square: [4, 0.5], diamond: [4, 0], pentagon: [5, 0], hexagon: [6, 0] };
const LINES = {
  boundary: { width: 2 },
  fit: { width: 2.5 },
  margin: { width: 1.3, dash: [5, 4] },
  residual: { alpha: 0.5 },
  neighbour: { width: 1.5 },
};
const shading = new OffscreenCanvas(1, 1);

export function mapArea({ width, height }, scene) {
  const [roomAcross, roomUp] = [width - 60, height - 40];
  const drawnWidth = scene.ratio ? Math.min(roomAcross, roomUp * scene.ratio) : roomAcross;
  const drawnHeight = scene.ratio ? drawnWidth / scene.ratio : roomUp;
  return area(55 + (roomAcross - drawnWidth) / 2, 4 + (roomUp - drawnHeight) / 2, drawnWidth, drawnHeight);
}

function traceLines(pen, box, points) {
  for (let i = 0; i < points.length; i += 2) {
    if (Number.isNaN(points[i + 1])) continue;
    pen[Number.isNaN(points[i - 1]) ? "moveTo" : "lineTo"](box.x(points[i]), box.y(points[i + 1]));
  }
}

function traceMarks(pen, box, points, symbol, radius) {
  const [corners, turn] = CORNERS[symbol] ?? [];
  for (let i = 0; i < points.length; i += 2) {
    const [x, y] = [box.x(points[i]), box.y(points[i + 1])];
    if (!corners) {
      pen.moveTo(x + radius, y);
      pen.arc(x, y, radius, 0, 2 * Math.PI);
    }
    for (let corner = 0; corner <= corners; corner++) {
      const [angle, reach] = [(2 * Math.PI * (corner + turn)) / corners, radius * (1 + 1.1 / corners)];
      pen[corner ? "lineTo" : "moveTo"](x + reach * Math.sin(angle), y - reach * Math.cos(angle));
    }
  }
}

export function drawScene(canvas, look, scene) {
  const { pen, ...size } = begin(canvas, look);
  const box = mapArea(size, scene);
  axes(pen, box, scene.across, scene.up, false);
  clip(pen, box);
  stroke(pen, { colour: scene.parts.truth, width: 1.3 }, () => traceLines(pen, box, scene.outline));
  const count = scene.groups.reduce((sum, group) => sum + group.points.length / 2, 0);
  const radius = Math.min(4, Math.max(1.6, 0.19 * Math.sqrt((box.width * box.height) / count)));
  for (const { points, symbol, colour, hollow } of scene.groups) {
    const trace = () => traceMarks(pen, box, points, symbol, radius);
    pen.beginPath();
    trace();
    pen.fillStyle = hollow ? look.paper : colour;
    pen.fill();
    if (hollow) stroke(pen, { colour, width: 1.4 }, trace);
    else if (scene.edged) stroke(pen, { width: 0.6, alpha: 0.7 }, trace);
  }
}

export function drawPicture(below, above, look, scene, picture) {
  const { pen: back, ...size } = begin(below, look);
  const { pen } = begin(above, look);
  if (!picture) return;
  const box = mapArea(size, scene);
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
  clip(pen, box);
  for (const [style, points] of Object.entries(picture.lines)) {
    stroke(pen, LINES[style], () => traceLines(pen, box, points));
  }
  const crowded = picture.rings.length > 200;
  stroke(pen, { alpha: crowded ? 0.45 : 1 }, () => traceMarks(pen, box, picture.rings, "circle", crowded ? 4.5 : 8));
  if (picture.probe) stroke(pen, { width: 3 }, () => traceMarks(pen, box, picture.probe, "diamond", 5));
}
