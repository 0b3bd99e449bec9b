// The Overfitting page's slider. It is given every stop at once, so that dragging asks nothing of the server.

import { evenTicks } from "./canvas.js";
import { renderer, themeOf } from "./component.js";
import { drawChart } from "./flexibility_chart.js";
import { svg } from "./svg.js";

function element(tag, style, ...children) {
  const made = document.createElement(tag);
  Object.assign(made.style, style);
  made.append(...children);
  return made;
}

// Gives a function that shows one stop's layers.
function drawMap(map, { size: [width, height], stops, rows, outline, truthColour }) {
  const shadings = stops.map(({ shading }) =>
    shading ? svg("image", { class: "stop", href: shading, width, height, preserveAspectRatio: "none" }) : svg("g"),
  );
  const lines = stops.map(({ line, rings }) =>
    svg("g", { class: "stop" }, svg("path", { class: "model", d: line }), svg("path", { class: "rings", d: rings })),
  );
  map.setAttribute("viewBox", `0 0 ${width} ${height}`);
  map.replaceChildren(
    ...shadings,
    svg("path", { class: "outline", d: outline, stroke: truthColour }),
    ...lines,
    ...rows.map(({ colour, path }) => svg("path", { class: "rows", d: path, fill: colour })),
  );
  return (shown) => {
    for (const layers of [shadings, lines]) {
      for (const [place, layer] of layers.entries()) layer.classList.toggle("shown", place === shown);
    }
  };
}

function axisLabels({ name, range: [low, high], ticks }, side) {
  ticks ??= evenTicks(low, high).map((value) => [value, formatNumber(value, { maximumSignificantDigits: 6 })]);
  const inside = ticks
    .map(([value, text]) => [(value - low) / (high - low), text])
    .filter(([share]) => share > 0.06 && share < 0.94);
  const labels = inside.map(([share, text]) =>
    element("span", { [side ? "bottom" : "left"]: `${100 * share}%` }, text),
  );
  return element("div", {}, element("b", {}, name), ...labels);
}

function legendEntry({ symbol, colour, name }) {
  return element("span", {}, element("i", { color: colour }, ...symbol), name);
}

function scoreCard({ name, remark, colour }) {
  return element("div", { borderColor: colour }, name, element("strong", {}), element("small", {}, remark));
}

function mount(root) {
  const part = (name) => root.querySelector(`.flexibility-${name}`);
  const slider = root.querySelector("input");
  const [map, chartBox] = [part("map").firstElementChild, part("chart")];
  const [[title, sentence], [setting, adopt, changes]] = [part("words").children, part("foot").children];
  let [data, showLayers, chart, report] = [];

  function show() {
    const place = slider.valueAsNumber;
    const stop = data.drawing.stops[place];
    adopt.hidden = !(stop && data.action);
    root.dataset.kind = stop?.kind ?? "";
    title.textContent = stop?.title ?? "";
    sentence.textContent = stop?.sentence ?? "";
    setting.textContent = stop?.setting ?? "";
    changes.textContent = adopt.hidden ? "" : stop.changes;
    map.setAttribute("aria-label", stop?.sentence ?? gettext("The training rows"));
    if (!stop) return;
    showLayers(place);
    chart?.mark(place);
    for (const [at, score] of part("scores").querySelectorAll("strong").entries()) score.textContent = stop.texts[at];
    slider.setAttribute("aria-valuetext", `${stop.setting}. ${stop.title}. ${stop.sentence}`);
    adopt.disabled = place === data.inUse;
    adopt.textContent = adopt.disabled ? gettext("You are using this model") : data.action;
  }

  function resize() {
    const size = { width: chartBox.clientWidth, height: chartBox.clientHeight };
    const canDraw = data?.drawing.stops.length && size.width;
    chart = canDraw ? drawChart(chartBox.firstElementChild, data.drawing, size, themeOf(root).scale) : undefined;
    if (chart) chart.mark(slider.valueAsNumber);
    else chartBox.firstElementChild.replaceChildren();
  }

  function rebuild() {
    const { drawing, start } = data;
    const { size, stops } = drawing;
    const has = (kind) => stops.some((stop) => stop.kind === kind);
    chart = undefined;
    slider.previousElementSibling.textContent = has("simple") ? gettext("Too simple") : gettext("Simple");
    slider.nextElementSibling.textContent = has("flexible") ? gettext("Too flexible") : gettext("Flexible");
    root.style.setProperty("--ratio", size[0] / size[1]);
    root.setAttribute("aria-busy", !stops.length);
    showLayers = drawMap(map, drawing);
    part("axes").replaceChildren(...drawing.axes.map(axisLabels));
    part("legend").replaceChildren(...drawing.legend.map(legendEntry));
    part("scores").replaceChildren(...drawing.parts.map(scoreCard));
    Object.assign(slider, { max: Math.max(0, stops.length - 1), value: start, disabled: !stops.length });
  }

  slider.oninput = show;
  adopt.onclick = () => report("adopted", slider.valueAsNumber);
  chartBox.onpointerdown = chartBox.onpointermove = (event) => {
    if (!event.buttons || !chart) return;
    slider.value = chart.placeAt(event.clientX - chartBox.getBoundingClientRect().left);
    show();
  };
  const observer = new ResizeObserver(resize);
  observer.observe(chartBox);

  return {
    update(component) {
      const isNew = component.data.key !== data?.key;
      [data, report] = [component.data, component.setTriggerValue];
      if (isNew) rebuild();
      show();
      resize(); // last, as the words above the chart decide its height
    },
    stop: () => observer.disconnect(),
  };
}

export default renderer(".flexibility", mount);
