// A Plotly figure on a page. It is drawn only when it can be seen, and again only when it, its width or the theme changes.

import { renderer, themeOf } from "./component.js";
import { loadPlotly } from "./plotly.js";

const MARGINS = { across: 70, up: 94 }; // the pixels around the plot area
const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false };

// Axes with a fixed ratio would leave the rest of the height blank.
function heightOf({ data, layout: { height, xaxis, yaxis } }, width) {
  if (!yaxis.scaleanchor) return height;
  const span = ({ range }) => (range ? range[1] - range[0] : 1);
  const shape = ((yaxis.scaleratio ?? 1) * span(yaxis)) / span(xaxis);
  const legend = data.length > 3 ? 10 * data.length : 0; // it wraps into two columns
  return Math.min(height, Math.round(Math.max(150, (width - MARGINS.across) * shape) + MARGINS.up + legend));
}

function themed({ figure, ink }, theme) {
  const drawn = JSON.parse(figure, (name, value) => {
    if (name.endsWith("color") && value === ink) return theme.ink;
    return ["size", "width"].includes(name) && typeof value === "number" && value >= 1 ? value * theme.scale : value;
  });
  const axis = { gridcolor: "#8883", zerolinecolor: "#8888", ticks: "", title: { standoff: 8 }, automargin: true };
  const layout = {
    font: { color: theme.ink, family: theme.font, size: 13 * theme.scale },
    separators: window.labSeparators,
    paper_bgcolor: theme.paper,
    plot_bgcolor: theme.paper,
    xaxis: { ...axis, showgrid: false },
    yaxis: axis,
  };
  const scatter = [{ line: { width: 2 * theme.scale }, marker: { size: 6 * theme.scale } }];
  drawn.layout.template = { layout, data: { scatter } };
  // On a projector or a large screen a chart grows, as far as there is room.
  const { height } = drawn.layout;
  const growth = Math.max(theme.scale ** 2, innerWidth > 1600 ? 1.35 : 1);
  drawn.layout.height = Math.round(Math.max(height, Math.min(height * growth, innerHeight * 0.62)));
  return drawn;
}

function mount(root) {
  const [plot, save] = root.children;
  const state = {};
  save.ariaLabel = gettext("Save the chart as PNG");
  let [latest, drawn, drawnRanges] = ["", "", ""];
  let figure;

  async function draw() {
    const { data, theme, width } = state;
    if (!width) return;
    const wanted = [width, theme.ink, theme.scale, data.reports, data.figure].join();
    if (wanted !== latest) {
      latest = wanted;
      figure = themed(data, theme);
      Object.assign(figure.layout, { width, height: heightOf(figure, width) });
      if (data.reports === "click") figure.layout.clickanywhere = true;
      if (data.reports === "box") {
        Object.assign(figure.layout, { dragmode: "select", selectdirection: "d" });
        figure.layout.xaxis.fixedrange = figure.layout.yaxis.fixedrange = false;
      }
      plot.style.height = `${figure.layout.height}px`;
      root.ariaBusy = true;
    }
    if (!state.visible || drawn === latest) return;
    await loadPlotly();
    if (drawn === latest || !root.isConnected) return;
    // With axes of a fixed ratio, Plotly.react remembers the first ranges, and would widen new ones.
    const { xaxis, yaxis } = figure.layout;
    const ranges = yaxis.scaleanchor ? [xaxis.range, yaxis.range, width].join() : "";
    const first = !drawn || ranges !== drawnRanges;
    [drawn, drawnRanges] = [latest, ranges];
    await Plotly[first ? "newPlot" : "react"](plot, figure.data, figure.layout, CONFIG);
    root.ariaBusy = drawn !== latest;
    if (first) listen();
  }

  function listen() {
    plot.on("plotly_click", ({ xvals, yvals }) => xvals && state.report([xvals[0], yvals[0]]));
    plot.on("plotly_selected", (chosen) => chosen?.range && state.report([...chosen.range.x, ...chosen.range.y]));
    save.onclick = () => Plotly.downloadImage(plot, { format: "png", filename: state.data.name, scale: 2 });
  }

  const resizeObserver = new ResizeObserver(([{ contentRect }]) => {
    state.width = Math.floor(contentRect.width);
    draw();
  });
  const visibilityObserver = new IntersectionObserver(
    (entries) => {
      state.visible = entries.at(-1).isIntersecting;
      draw();
    },
    { root: root.closest("[data-testid=stMain]"), rootMargin: "60px" },
  );
  resizeObserver.observe(root);
  visibilityObserver.observe(root);

  return {
    update({ data, setTriggerValue }) {
      Object.assign(state, { data, theme: themeOf(root), report: (place) => setTriggerValue("place", place) });
      plot.ariaLabel = data.alt;
      root.dataset.reports = data.reports;
      draw();
    },
    stop() {
      resizeObserver.disconnect();
      visibilityObserver.disconnect();
      if (drawn) Plotly.purge(plot);
    },
  };
}

export default renderer(".plot", mount);
