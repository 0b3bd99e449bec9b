// The live view: it draws the frames that the server sends, and passes on what the learner does.

import { brushOf, listenForStrokes, showBrushes } from "./brush.js";
import { chartArea, drawChart, lastOnAxis, valueText } from "./chart.js";
import { renderer, themeOf } from "./component.js";
import { connect } from "./link.js";
import { drawPicture, drawScene, mapArea } from "./map.js";
import { drawNetwork, networkHeight } from "./network.js";
import { setText, showDials, showLegend, showStatus } from "./panel.js";
import { savePicture } from "./save.js";

const LONGEST_WAIT_FOR_A_REFIT = 700; // ms; one that ends sooner costs the page one rerun, not two
const LONGEST_WAIT_FOR_A_SETTING = 2000; // ms; a refused one never arrives

function withRows(curves, { start, rows }) {
  const end = 4 * start + rows.length;
  const grown = end > curves.length ? new Float32Array(2 * end).fill(Number.NaN) : curves;
  if (grown !== curves) grown.set(curves);
  grown.set(rows, 4 * start);
  return grown;
}

function mount(root, { project, layout }) {
  root.dataset.layout = layout;
  const [map, chart, figure] = [".live-map", ".live-chart", ".live-network"].map((name) => root.querySelector(name));
  const [below, points, above] = map.querySelectorAll("canvas");
  const [lossChoice, scoreChoice, logChoice] = root.querySelectorAll(".live-options input");
  const view = { curves: new Float32Array(), insides: null };
  const look = { sizes: new Map() };
  const page = {};
  const link = connect(project, take, (why) => {
    setText(root.querySelector("[data-show=note]"), why);
    for (const button of root.querySelectorAll("[data-do]")) button.disabled = true;
  });

  function take(frame) {
    if (frame.picture) Object.assign(frame.picture, frame.picture.drawn);
    const { curves, status, ...parts } = frame;
    if (curves === null || curves?.start === 0) view.curves = new Float32Array();
    if (curves) view.curves = withRows(view.curves, curves);
    Object.assign(view, parts, { status: { ...view.status, ...status } });
    // In training, only some pictures bring the network's insides.
    if (view.picture?.weights || view.picture?.run !== view.insides?.run) view.insides = view.picture;
    if (frame.dials) showDials(root, view.dials, link.send);
    if (frame.scene) {
      showBrushes(root, view.scene.brushes);
      setText(root.querySelector(".live-remark"), view.scene.remark);
    }
    showStatus(root, view);
    showLegend(root, view);
    root.classList.toggle("live-waiting", Boolean(view.picture) && view.picture.run !== view.status.run);
    if ("picture" in frame) root.dataset.picture = view.picture ? `${view.picture.run}:${view.picture.step}` : "";
    draw(frame);
    refreshPage();
  }

  function draw(news = { scene: true }) {
    if (!view.scene) return;
    const { layout, picture, scene } = view;
    if (news.scene) drawScene(points, look, scene);
    if (news.scene || "picture" in news) {
      drawPicture(below, above, look, scene, picture);
      showTip(map, picture?.probed);
    }
    if (news.layout) {
      figure.hidden = !layout.network;
      figure.firstElementChild.style.height = `${layout.network ? networkHeight(layout.network) : 0}px`;
      const hint = layout.network?.full
        ? ". Squares show what each neuron responds to; orange is positive, blue negative."
        : "";
      setText(figure.querySelector("figcaption"), (layout.network?.caption ?? "") + hint);
      lossChoice.disabled = !layout.loss;
      // A loss is worth showing as a curve. As two bars, a score says more.
      if (!layout.loss || !page.curveChosen)
        (layout.loss && layout.steps > 1 ? lossChoice : scoreChoice).checked = true;
    }
    if (layout.network && (news.scene || news.layout || (layout.network.full && news.picture === view.insides))) {
      drawNetwork(figure.querySelector("canvas"), look, { layout, scene, picture: view.insides });
    }
    logChoice.disabled = scoreChoice.checked;
    drawChart(chart.firstElementChild, look, view, { column: column(), log: logChoice.checked && !column() });
  }

  // The page around the view reruns only when it has something new to say, and never during a drag.
  function refreshPage() {
    clearTimeout(page.timer);
    page.since = view.status.page === page.state ? undefined : (page.since ?? performance.now());
    if (!page.since) return;
    page.timer = setTimeout(
      () => {
        if (root.querySelector("input:active, .live-stack:active")) return refreshPage();
        page.since = undefined;
        page.state = view.status.page;
        page.rerun();
      },
      view.status.pause ? page.since + LONGEST_WAIT_FOR_A_REFIT - performance.now() : 200,
    );
  }

  const column = () => (scoreChoice.checked ? 2 : 0);

  function showTip(holder, text) {
    holder.lastElementChild.hidden = !text;
    setText(holder.lastElementChild, text ?? "");
  }

  function stepUnder(event) {
    const box = chartArea(look.sizes.get(chart));
    const share = (event.clientX - chart.getBoundingClientRect().left - box.left) / box.width;
    return Math.max(0, Math.min(view.status.last, Math.round(share * lastOnAxis(view.layout, view.status))));
  }

  chart.onpointerdown = chart.onpointermove = (event) => {
    if (!view.status?.last || view.layout.steps === 1) return;
    const step = stepUnder(event);
    const [training, validation] = [0, 1].map((i) =>
      valueText(view.curves[4 * step + column() + i], column() && view.layout.percent),
    );
    showTip(chart, `At ${view.layout.stepName.toLowerCase()} ${step}\ntraining ${training}, validation ${validation}`);
    if (event.type === "pointerdown") chart.setPointerCapture(event.pointerId);
    // A finger that lands on the chart may only be scrolling the page.
    const scrolling = event.type === "pointerdown" && event.pointerType === "touch";
    if (chart.hasPointerCapture(event.pointerId) && !scrolling) link.send({ do: "view", step });
  };
  chart.onpointerleave = () => showTip(chart, "");
  chart.onkeydown = (event) => {
    const { step, last } = view.status;
    const leap = Math.ceil(last / 20);
    const to = {
      ArrowLeft: step - 1,
      ArrowRight: step + 1,
      PageDown: step - leap,
      PageUp: step + leap,
      Home: 0,
      End: last,
    }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    link.send({ do: "view", step: to });
  };
  function sharesAt(event) {
    const [box, corner] = [mapArea(look.sizes.get(map), view.scene), map.getBoundingClientRect()];
    const at = [
      (event.clientX - corner.left - box.left) / box.width,
      (box.y(0) - event.clientY + corner.top) / box.height,
    ];
    return at.every((share) => share >= 0 && share <= 1) ? at : null;
  }
  map.onclick = (event) => brushOf(root) || link.send({ do: "probe", at: sharesAt(event) });
  listenForStrokes(root, map, sharesAt, link.send);
  // A typed setting leaves its box with the very click on Train, and travels by the page's slower socket. It must arrive first.
  function noteTyping({ target }) {
    if (target.matches("[class*=st-key-model-] input:is([type=text], [type=number])")) page.typed = true;
  }
  function sendWaiting() {
    if (page.waiting) link.send({ do: page.waiting });
    page.typed = page.waiting = undefined;
  }
  document.addEventListener("input", noteTyping);
  for (const button of root.querySelectorAll("[data-do]")) {
    button.onclick = () => {
      page.waiting = button.dataset.do;
      if (page.typed && ["train", "step"].includes(page.waiting)) setTimeout(sendWaiting, LONGEST_WAIT_FOR_A_SETTING);
      else sendWaiting();
    };
  }
  for (const button of root.querySelectorAll("[data-save]")) {
    button.onclick = () => savePicture(button.parentElement, look, button.dataset.save);
  }
  root.querySelector(".live-best").onclick = () => link.send({ do: "view", step: view.status.best });
  root.querySelector(".live-speed select").onchange = ({ target }) => link.send({ do: "speed", speed: target.value });
  root.querySelector(".live-options").onchange = () => {
    page.curveChosen = true;
    draw({});
  };

  const resizing = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) look.sizes.set(target, contentRect);
    draw();
  });
  for (const stack of root.querySelectorAll(".live-stack")) resizing.observe(stack);

  return {
    update({ data, setTriggerValue }) {
      if (data.page !== page.drawnFor) sendWaiting();
      Object.assign(page, { drawnFor: data.page, state: data.page, rerun: () => setTriggerValue("moved", true) });
      const theme = themeOf(root);
      if (theme.ink === look.ink) return;
      Object.assign(look, theme);
      draw();
    },
    stop() {
      document.removeEventListener("input", noteTyping);
      clearTimeout(page.timer);
      resizing.disconnect();
      link.close();
    },
  };
}

export default renderer(".live", mount);
