// A Plotly figure on a page. It is drawn only when it can be seen, and again only when it, its width or the theme changes.

import { renderer, themeOf } from "./component.js";
import { element } from "./panel.js";

const FRAME = { across: 70, up: 94 }; // the pixels around a figure's plane
const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false };
let plotly;

function loadPlotly() {
  plotly ??= new Promise((onload, fail) => {
    const onerror = () => {
      plotly = undefined;
      fail(new Error("The charts' script did not load."));
    };
    document.head.append(
      element("script", { src: new URL("../plotly/plotly-cartesian.min.js.gz", import.meta.url), onload, onerror }),
    );
  });
  return plotly;
}

// A plane with fixed proportions would leave the rest of its height blank.
function heightOf({ data, layout: { height, xaxis, yaxis } }, width) {
  if (!yaxis.scaleanchor) return height;
  const span = ({ range }) => (range ? range[1] - range[0] : 1);
  const shape = ((yaxis.scaleratio ?? 1) * span(yaxis)) / span(xaxis);
  const legend = data.length > 3 ? 10 * data.length : 0; // it wraps into two columns
  return Math.min(height, Math.round(Math.max(150, (width - FRAME.across) * shape) + FRAME.up + legend));
}

function themed({ figure, ink }, look) {
  const drawn = JSON.parse(figure, (name, value) => (name.endsWith("color") && value === ink ? look.ink : value));
  const axis = { gridcolor: "#8883", zerolinecolor: "#8888", ticks: "", title: { standoff: 8 } };
  const layout = {
    font: { color: look.ink, family: look.font, size: 13 },
    paper_bgcolor: look.paper,
    plot_bgcolor: look.paper,
    xaxis: { ...axis, showgrid: false },
    yaxis: axis,
  };
  drawn.layout.template = { layout };
  return drawn;
}

function mount(root) {
  const [plot, save] = root.children;
  const now = {};
  let [shown, drawn] = ["", ""];
  let figure;

  async function draw() {
    const { data, look, width } = now;
    if (!width) return;
    const wanted = [width, look.ink, data.reports, data.figure].join();
    if (wanted !== shown) {
      shown = wanted;
      figure = themed(data, look);
      Object.assign(figure.layout, { width, height: heightOf(figure, width) });
      if (data.reports === "click") figure.layout.clickanywhere = true;
      if (data.reports === "box") {
        Object.assign(figure.layout, { dragmode: "select", selectdirection: "d" });
        figure.layout.xaxis.fixedrange = figure.layout.yaxis.fixedrange = false;
      }
      plot.style.height = `${figure.layout.height}px`;
      root.ariaBusy = true;
    }
    if (!now.seen || drawn === shown) return;
    await loadPlotly();
    if (drawn === shown || !root.isConnected) return;
    const first = !drawn;
    drawn = shown;
    await Plotly.react(plot, figure.data, figure.layout, CONFIG);
    root.ariaBusy = drawn !== shown;
    if (first) listen();
  }

  function listen() {
    plot.on("plotly_click", ({ xvals, yvals }) => xvals && now.report([xvals[0], yvals[0]]));
    plot.on("plotly_selected", (chosen) => chosen?.range && now.report([...chosen.range.x, ...chosen.range.y]));
    save.onclick = () => Plotly.downloadImage(plot, { format: "png", filename: now.data.name, scale: 2 });
  }

  const resizing = new ResizeObserver(([{ contentRect }]) => {
    now.width = Math.floor(contentRect.width);
    draw();
  });
  const watching = new IntersectionObserver(
    (entries) => {
      now.seen = entries.at(-1).isIntersecting;
      draw();
    },
    { root: root.closest("[data-testid=stMain]"), rootMargin: "60px" },
  );
  resizing.observe(root);
  watching.observe(root);

  return {
    update({ data, setTriggerValue }) {
      Object.assign(now, { data, look: themeOf(root), report: (place) => setTriggerValue("place", place) });
      plot.ariaLabel = data.alt;
      root.dataset.reports = data.reports;
      draw();
    },
    stop() {
      resizing.disconnect();
      watching.disconnect();
      if (drawn) Plotly.purge(plot);
    },
  };
}

export default renderer(".plot", mount);
