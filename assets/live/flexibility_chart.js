// The scores across all stops of the Overfitting page's slider.

import { evenTicks } from "./canvas.js";
import { svg } from "./svg.js";

function scoreRange({ stops, baseline, metric }) {
  const scores = [...stops.flatMap((stop) => stop.scores), baseline?.score].filter(Number.isFinite);
  const [low, high] = [Math.min(...scores), Math.max(...scores)];
  const margin = 0.07 * (high - low) || 0.05;
  return [low - margin, Math.min(high + margin, metric.isShare ? 1.02 : Infinity)];
}

// Gives `mark`, which moves the cursor to a stop, and `placeAt`, the stop nearest to a distance from the left edge.
export function drawChart(chart, drawing, { width, height }, scale) {
  const { stops, parts, baseline, metric, best } = drawing;
  const [left, right, top, bottom] = [44 * scale, width - 10 * scale, 24 * scale, height - 24 * scale];
  const [low, high] = scoreRange(drawing);
  const gap = (right - left) / Math.max(1, stops.length - 1);
  const x = (place) => left + place * gap;
  const y = (score) => bottom - ((score - low) / (high - low)) * (bottom - top);
  const text = (words, x, y, anchor) => svg("text", { x, y, "text-anchor": anchor }, words);
  const across = (score, kind) => svg("path", { class: kind, d: `M${left} ${y(score)}H${right}` });
  const points = (part) =>
    stops.flatMap(({ scores }, place) => (scores[part] === null ? [] : `${x(place)},${y(scores[part])}`));
  const style = metric.isShare
    ? { style: "percent", maximumFractionDigits: 1 }
    : { maximumSignificantDigits: 3, notation: "compact" };

  const grid = evenTicks(low, high).flatMap((score) => [
    across(score, "grid"),
    text(formatNumber(score, style), left - 8 * scale, y(score) + 4 * scale, "end"),
  ]);
  const between = svg("polygon", {
    class: "gap",
    fill: parts[1].colour,
    points: [...points(0), ...points(1).reverse()].join(" "),
  });
  const curves = parts.map(({ colour }, part) => svg("polyline", { stroke: colour, points: points(part).join(" ") }));
  curves[2]?.classList.add("truth");
  const cursor = svg("path", { class: "cursor", d: `M0 ${top}V${bottom}` });
  const dots = parts.map(({ colour }) => svg("circle", { r: 6.5 * scale, fill: colour }));
  const bestAnchor = best === 0 ? "start" : best === stops.length - 1 ? "end" : "middle";
  chart.replaceChildren(
    ...grid,
    text(metric.name, 0, 12 * scale, "start"),
    between,
    cursor,
    ...(baseline
      ? [
          across(baseline.score, "baseline"),
          text(baseline.text, (left + right) / 2, y(baseline.score) - 5 * scale, "middle"),
        ]
      : []),
    svg("path", { class: "best", d: `M${x(best)} ${bottom - 2}l${5 * scale} ${8 * scale}h${-10 * scale}z` }),
    text(gettext("best fit"), x(best), height - 4 * scale, bestAnchor),
    ...(best >= 0.35 * stops.length ? [text(gettext("← simple"), left, height - 4 * scale, "start")] : []),
    ...(best + 1 <= 0.7 * stops.length ? [text(gettext("flexible →"), right, height - 4 * scale, "end")] : []),
    ...curves.reverse(),
    ...[...dots].reverse(),
  );
  return {
    mark(place) {
      cursor.style.transform = `translateX(${x(place)}px)`;
      dots.forEach((dot, part) => {
        const score = stops[place].scores[part];
        dot.style.visibility = score === null ? "hidden" : "";
        dot.style.transform = `translate(${x(place)}px, ${y(score)}px)`;
      });
    },
    placeAt: (offset) => Math.min(stops.length - 1, Math.max(0, Math.round((offset - left) / gap))),
  };
}
