// Canvas helpers for the map, the chart and the network.

// Setting a size allocates the canvas again, even if it is the same.
function resize(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

// In the units of a drawing: CSS pixels, or larger ones on a projector, which makes type and lines larger too.
export function sizeOf(holder, theme) {
  const { width, height } = theme.sizes.get(holder) ?? { width: 0, height: 0 };
  return { width: width / theme.scale, height: height / theme.scale };
}

// A cleared context in those units, sharp on any screen.
export function clearCanvas(canvas, theme) {
  const { width, height } = sizeOf(canvas.parentElement, theme);
  const scale = window.devicePixelRatio * theme.scale;
  resize(canvas, Math.round(width * scale), Math.round(height * scale));
  const ctx = canvas.getContext("2d");
  // Safari has no reset() before 17.2.
  ctx.restore();
  ctx.save();
  ctx.clearRect(0, 0, canvas.width, canvas.height);
  ctx.scale(scale, scale);
  ctx.font = `13px ${theme.font}`;
  ctx.fillStyle = ctx.strokeStyle = theme.ink;
  ctx.textBaseline = "middle";
  return { ctx, width, height };
}

// `trace` adds the path. It is filled if there is a `fill` colour, and stroked unless `width` is 0.
export function path(ctx, { colour, fill, width = 1, dash = [], alpha = 1 }, trace) {
  ctx.save();
  if (colour) ctx.strokeStyle = colour;
  Object.assign(ctx, { lineWidth: width, lineJoin: "bevel", globalAlpha: alpha });
  ctx.setLineDash(dash);
  ctx.beginPath();
  trace();
  if (fill) Object.assign(ctx, { fillStyle: fill }).fill();
  if (width) ctx.stroke();
  ctx.restore();
}

export function polyline(ctx, style, ...points) {
  path(ctx, style, () => {
    for (const point of points) ctx.lineTo(...point);
  });
}

export function write(ctx, text, x, y, { align = "center", maxWidth, colour, halo } = {}) {
  ctx.save();
  ctx.textAlign = align;
  if (colour) ctx.fillStyle = colour;
  if (halo) {
    Object.assign(ctx, { strokeStyle: halo, lineWidth: 5, lineJoin: "round", font: `bold ${ctx.font}` });
    ctx.strokeText(text, x, y, maxWidth);
  }
  ctx.fillText(text, x, y, maxWidth);
  ctx.restore();
}

// A rectangle in which x and y run from 0 to 1, from the bottom left.
// Whole pixels keep clipping cheap on a machine without a graphics card.
// A frame can arrive before the canvas has been measured, so the sizes are kept positive.
export function area(...edges) {
  const [left, top, width, height] = edges.map((edge) => Math.max(1, Math.round(edge)));
  return { left, top, width, height, x: (share) => left + share * width, y: (share) => top + (1 - share) * height };
}

export function clip(ctx, box) {
  ctx.beginPath();
  ctx.rect(box.left, box.top - 2, box.width + 2, box.height + 4);
  ctx.clip();
}

// At most six round numbers.
export function evenTicks(low, high, smallestGap = 0) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const gap = Math.max(smallestGap, power * [1, 2, 5, 10].find((factor) => (high - low) / (power * factor) <= 5.01));
  const first = Math.ceil(low / gap - 1e-9);
  return Array.from({ length: Math.floor(high / gap + 1e-9) - first + 1 }, (_, i) => (first + i) * gap);
}

// Each axis is a name and its ticks, as pairs of a share and a text.
export function axes(ctx, box, across, up, grid) {
  for (const [share, text] of across.ticks) write(ctx, text, box.x(share), box.y(0) + 11);
  for (const [share, text] of up.ticks) {
    write(ctx, text, box.left - 5, box.y(share), { align: "right", maxWidth: 36 });
    if (grid) polyline(ctx, { alpha: 0.12 }, [box.x(0), box.y(share)], [box.x(1), box.y(share)]);
  }
  path(ctx, { alpha: 0.3 }, () => ctx.rect(box.left, box.top, box.width, box.height));
  write(ctx, across.name, box.x(0.5), box.y(0) + 26, { maxWidth: box.width });
  ctx.save();
  ctx.translate(box.left - 47, box.y(0.5));
  ctx.rotate(-Math.PI / 2);
  write(ctx, up.name, 0, 0, { maxWidth: box.height });
  ctx.restore();
}

// Pixels as an image that can be drawn at any size. `paint` fills their RGBA values.
export function bitmap(canvas, width, height, paint) {
  resize(canvas, width, height);
  const image = new ImageData(width, height);
  paint(new Uint32Array(image.data.buffer));
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}
