// The training and validation curves. Each row holds both losses, then both scores.

import { area, axes, clearCanvas, clip, evenTicks, path, polyline, write } from "./canvas.js";

const PARTS = ["training", "validation"];
const partName = (i) => (i ? gettext("validation") : gettext("training"));
const MARK = "#d99400";
const THREE_DIGITS = { maximumSignificantDigits: 3 };

export function chartArea({ width, height }) {
  return area(55, 8, width - 72, height - 44);
}

// The axis grows in jumps, so that early steps are not squeezed and it does not creep at every frame.
export function lastOnAxis({ layout, status, pin, pinDrawing }) {
  const pinned = (pin?.sharesSteps && pinDrawing?.step) || 0;
  let last = Math.max(layout.steps, pinned);
  while (last > 200 && last / 2 >= Math.max(status.last, pinned) * 1.05) last = Math.ceil(last / 2);
  return last;
}

export function valueText(value, percent) {
  if (!Number.isFinite(value)) return "–";
  return percent ? formatPercent(Math.round(Math.round(1e6 * value) / 1000) / 1000) : formatNumber(value, THREE_DIGITS);
}

// Such as 5×10⁹, which fits beside an axis in any language.
function powerText(value) {
  const [digits, power] = value.toExponential(2).split("e").map(Number);
  const raised = [...String(power)].map((sign) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[sign] ?? "⁻").join("");
  return `${digits === 1 ? "" : `${formatNumber(digits)}×`}10${raised}`;
}

// The pinned run's curves if its steps are of the same kind, and otherwise its last values. None for another measure.
function pinnedValues({ pin, pinDrawing, layout }, column) {
  if (!pin || !pinDrawing) return null;
  const { curves, step, scores } = pinDrawing;
  if (column && layout.steps === 1 && layout.classifies) return pin.sharesMetric ? { ends: scores } : null;
  if (!(column ? pin.sharesScore : pin.sharesLoss)) return null;
  return { ends: [0, 1].map((i) => curves[4 * step + column + i]), curves: pin.sharesSteps && curves, step };
}

function verticalScale({ curves, layout, status }, column, log, pinned) {
  let [low, high] = [Infinity, -Infinity];
  function include(value) {
    if (!Number.isFinite(value) || (log && value <= 0)) return;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  function includeAll(rows, last) {
    for (let i = column; i <= 4 * last + column; i += 4) {
      include(rows[i]);
      include(rows[i + 1]);
    }
  }
  includeAll(curves, status.last);
  if (pinned?.curves) includeAll(pinned.curves, pinned.step);
  pinned?.ends.forEach(include);
  if (log) {
    low = Math.floor(Math.log10(Math.max(Number.isFinite(low) ? low : 0.1, high * 1e-8)));
    high = Math.max(low + 1, Math.ceil(Math.log10(high > 0 ? high : 1)));
    const ticks = evenTicks(low, high, 1).map((power) => 10 ** power);
    return { ticks, share: (value) => (Math.log10(Math.max(value, 1e-30)) - low) / (high - low) };
  }
  if (column) {
    const lowest = layout.steps === 1 ? Math.min(low, 0) : Math.min(low, layout.baseline ?? 0.5);
    [low, high] = [Math.max(-1, Math.min(0.9, Math.floor(lowest * 10 - 0.2) / 10), layout.percent ? 0 : -1), 1];
  } else [low, high] = [0, high > 0 ? high * 1.05 : 1];
  return { ticks: evenTicks(low, high), share: (value) => (value - low) / (high - low) };
}

// At most two points for each pixel across: the lowest and the highest, so that no spike is lost.
function traceCurve(ctx, curves, column, last, x, y, stepsPerPixel) {
  for (let start = 0; start <= last; start += stepsPerPixel) {
    let [lowest, highest] = [start, start];
    for (let step = start; step < start + stepsPerPixel && step <= last; step++) {
      if (curves[4 * step + column] < curves[4 * lowest + column]) lowest = step;
      if (curves[4 * step + column] > curves[4 * highest + column]) highest = step;
    }
    for (const step of lowest === highest ? [lowest] : [Math.min(lowest, highest), Math.max(lowest, highest)]) {
      if (Number.isFinite(curves[4 * step + column])) ctx.lineTo(x(step), y(curves[4 * step + column]));
    }
  }
}

function drawBars(ctx, box, { curves, scene, layout, status }, column, y) {
  PARTS.forEach((part, i) => {
    const value = column && layout.classifies ? status.bars?.[i] : curves[4 + column + i];
    if (!Number.isFinite(value)) return;
    const [middle, floor] = [box.x(0.3 + 0.4 * i), Math.min(y(0), box.y(0))];
    const bar = [middle - 0.12 * box.width, y(value), 0.24 * box.width, floor - y(value)];
    path(ctx, { fill: scene.parts[part], width: 0 }, () => ctx.rect(...bar));
    const [offset, colour] = y(value) < box.top + 22 ? [12, "#fff"] : [-9]; // inside the bar if there is no room above
    write(ctx, valueText(value, column && layout.percent), middle, Math.min(y(value), floor) + offset, { colour });
  });
}

function drawPinned(ctx, box, view, { ends, curves, step }, column, x, y, paper) {
  const single = view.layout.steps === 1;
  const stepsPerPoint = Math.ceil((3 * lastOnAxis(view)) / box.width);
  PARTS.forEach((part, i) => {
    if (!Number.isFinite(ends[i])) return;
    const style = { colour: view.scene.parts[part], width: 1.5, dash: [5, 4], alpha: 0.75 };
    const [from, to] = single ? [0.13 + 0.4 * i, 0.47 + 0.4 * i] : [0, 1];
    if (curves) path(ctx, style, () => traceCurve(ctx, curves, column + i, step, x, y, stepsPerPoint));
    else polyline(ctx, single ? { ...style, colour: null } : style, [box.x(from), y(ends[i])], [box.x(to), y(ends[i])]);
  });
  const end = ends.findLast(Number.isFinite);
  if (end === undefined) return;
  if (single)
    return write(ctx, gettext("pinned"), box.x(0.5), y(end) + 10, { halo: paper, maxWidth: 0.15 * box.width });
  const [right, height] = [
    Math.max(box.left + 50, curves ? x(step) : box.x(1)) - 3,
    y(end) + (y(end) < box.top + 20 ? 10 : -10),
  ];
  write(ctx, gettext("pinned"), right, height, { align: "right", halo: paper });
}

function drawCurves(ctx, box, view, column, x, y, { paper, scale }) {
  const { curves, scene, layout, status } = view;
  const stepsPerPixel = Math.ceil(lastOnAxis(view) / box.width);
  const vertical = (step, style, top = box.y(1)) => polyline(ctx, style, [x(step), box.y(0)], [x(step), top]);
  function label(text, step, height, style) {
    const [offset, align] = x(step) > box.x(0.7) ? [-5, "right"] : [5, "left"];
    write(ctx, text, x(step) + offset, height, { align, ...style });
  }
  const hairline = 1 / window.devicePixelRatio / scale;
  const shifts = scale > 1 ? [-1, -0.5, 0, 0.5, 1] : [-0.4, 0.4];
  for (const [step] of status.marks) vertical(step, { colour: MARK, width: 1.5 });
  for (const step of layout.turns) vertical(step, { width: 2, alpha: 0.6 }, box.y(0) - 8);
  PARTS.forEach((part, i) => {
    // A few hairlines are drawn many times faster than one wide, jagged line.
    const style = { colour: scene.parts[part], width: stepsPerPixel > 1 ? hairline : 2 };
    for (const shift of stepsPerPixel > 1 ? shifts : [0]) {
      path(ctx, style, () => traceCurve(ctx, curves, column + i, status.last, x, (v) => y(v) + shift, stepsPerPixel));
    }
    path(ctx, { ...style, width: 4 }, () => ctx.arc(x(status.step), y(curves[4 * status.step + column + i]), 2, 0, 7));
  });
  // Each curve is named at its end: above it for the higher one, below it for the lower.
  const ends = PARTS.map((_, i) => y(curves[4 * status.last + column + i]));
  PARTS.forEach((part, i) => {
    if (!Number.isFinite(ends[i])) return;
    const side = ends[i] < ends[1 - i] || (ends[i] === ends[1 - i] && i) ? -11 : 11;
    const [highest, lowest] = side < 0 ? [box.top + 8, box.y(0) - 24] : [box.top + 22, box.y(0) - 10];
    const height = Math.max(highest, Math.min(lowest, ends[i] + side));
    label(partName(i), status.last, height, { colour: scene.parts[part], halo: paper });
  });
  const moments = status.marks.map(([step, text]) => [step, text, { halo: paper }]);
  // While it still improves, the best step is just the latest.
  if (status.best !== null && (!status.pause || status.best < 0.9 * status.last)) {
    vertical(status.best, { colour: scene.parts.validation, dash: [4, 3] });
    moments.push([status.best, gettext("best")]);
  }
  if (status.kept !== null) {
    vertical(status.kept, { dash: [1, 3], width: 2 });
    moments.push([status.kept, gettext("kept")]);
  }
  moments.sort(([a], [b]) => a - b);
  // One line each, from the edge that the curves leave free. A label stands past the lines that would cross it.
  moments.forEach(([step, text, style], i) => {
    const height = column ? box.y(0) - 10 - 15 * i : box.top + 9 + 15 * i;
    const width = 1.1 * ctx.measureText(text).width + 10;
    const side = x(step) + width > box.x(1) && x(step) - width > box.x(0) ? -1 : 1;
    let clear = x(step);
    for (const [other] of side > 0 ? moments : moments.toReversed()) {
      const [ahead, end] = [side * (x(other) - clear), x(other) + side * width];
      if (ahead > 0 && ahead < width && end > box.x(0) && end < box.x(1)) clear = x(other);
    }
    const colour = style ? MARK : undefined;
    polyline(ctx, { colour, width: 1 }, [x(step), height], [clear + 7 * side, height]);
    if (style) path(ctx, { fill: MARK, width: 0 }, () => ctx.arc(x(step), height, 3.5, 0, 7));
    write(ctx, text, clear + 10 * side, height, { align: side > 0 ? "left" : "right", ...style });
  });
  if (status.step < status.last) vertical(status.step, { width: 1.5 });
}

export function drawChart(canvas, theme, view, { column, log }) {
  const { ctx, ...size } = clearCanvas(canvas, theme);
  const { layout, status, scene } = view;
  const [box, last, single] = [chartArea(size), lastOnAxis(view), layout.steps === 1];
  const pinned = pinnedValues(view, column);
  const { ticks, share } = verticalScale(view, column, log, pinned);
  const [x, y] = [(step) => box.x(step / last), (value) => box.y(Math.max(-9, Math.min(9, share(value))))];
  const across = single
    ? { name: "", ticks: PARTS.map((_, i) => [0.3 + 0.4 * i, partName(i)]) }
    : { name: layout.stepName, ticks: evenTicks(0, last, 1).map((step) => [step / last, formatNumber(step)]) };
  const isLong = ticks.at(-1) >= 1e5; // as the squared errors of prices are
  function text(tick) {
    if (tick && (isLong || (log && tick < 1e-3))) return powerText(tick);
    return valueText(tick, column && layout.percent);
  }
  const texts = ticks.map((tick) => [share(tick), text(tick)]);
  axes(ctx, box, across, { name: column ? layout.score : layout.loss, ticks: texts }, true);
  clip(ctx, box);
  if (single) drawBars(ctx, box, view, column, y);
  if (pinned) drawPinned(ctx, box, view, pinned, column, x, y, theme.paper);
  if (!single && status.last) drawCurves(ctx, box, view, column, x, y, theme);
  else if (!single && !pinned) {
    write(ctx, gettext("The curves appear here while it learns."), box.x(0.5), box.y(0.5), { maxWidth: box.width - 8 });
  }
  if (column && layout.baseline !== null) {
    const height = y(layout.baseline);
    polyline(ctx, { colour: scene.parts.truth, dash: [6, 4], width: 1.5 }, [box.x(0), height], [box.x(1), height]);
    write(ctx, gettext("baseline"), box.x(1) - 4, height - 8, { align: "right" });
  }
}
