// The live view: it draws the frames that the server sends, and passes on what the learner does.

import { showBrushes } from "./brush.js";
import { drawChart } from "./chart.js";
import { renderer, themeOf } from "./component.js";
import { listenOnMap } from "./hands.js";
import { showLayers } from "./layers.js";
import { connect } from "./link.js";
import { drawPicture, drawScene } from "./map.js";
import { drawNetwork } from "./network.js";
import { showDials, showLegend, showLost, showStatus, showStory } from "./panel.js";
import { drawPin, showPin } from "./pin.js";
import { savePicture } from "./save.js";
import { listenOnChart } from "./scrub.js";
import { watchTyping } from "./typed.js";

const LONGEST_WAIT_FOR_A_REFIT = 700; // ms; one that ends sooner costs the page one rerun, not two

function withRows(curves, { start, rows }) {
  const end = 4 * start + rows.length;
  const grown = end > curves.length ? new Float32Array(2 * end).fill(Number.NaN) : curves;
  if (grown !== curves) grown.set(curves);
  grown.set(rows, 4 * start);
  return grown;
}

function mount(root, { project, layout: arrangement }) {
  root.dataset.layout = arrangement;
  const onlyMap = arrangement === "map";
  const [map, chart, figure, card] = ["map", "chart", "network", "pin"].map((s) => root.querySelector(`.live-${s}`));
  const [below, points, above] = map.querySelectorAll("canvas");
  const [lossChoice, scoreChoice, logChoice] = root.querySelectorAll(".live-options input");
  const view = { curves: new Float32Array(), insides: null };
  const look = { sizes: new Map(), bare: onlyMap };
  const page = {};
  const column = () => (scoreChoice.checked ? 2 : 0);
  const link = connect(project, take, (why) => showLost(root, why));
  const showHands = listenOnMap(root, view, look, link.send);
  listenOnChart(chart, view, look, column, link.send);
  const typing = watchTyping(() =>
    showStory(root, { text: gettext("That setting cannot be used. Correct it, and press Train again."), warns: true }),
  );

  function take(frame) {
    if (frame.picture) Object.assign(frame.picture, frame.picture.drawn);
    const { curves, status, ...parts } = frame;
    if (curves === null || curves?.start === 0) view.curves = new Float32Array();
    if (curves) view.curves = withRows(view.curves, curves);
    Object.assign(view, parts, { status: { ...view.status, ...status } });
    // In training, only some pictures bring the network's insides.
    if (view.picture?.weights || view.picture?.run !== view.insides?.run) view.insides = view.picture;
    if (status?.pinned && !onlyMap) link.send({ do: "draw-pin" });
    if (frame.dials) showDials(root, view, link.send);
    if (frame.scene) {
      showBrushes(root, onlyMap ? [] : view.scene.brushes);
      root.querySelector(".live-remark").textContent = view.scene.remark;
      root.classList.toggle("live-square", view.scene.ratio !== null && view.scene.ratio < 1.2);
      map.style.setProperty("--ratio", view.scene.ratio ?? 1.3);
    }
    if ("pin" in frame) showPin(card, view);
    if (status?.story || frame.dials) showStory(root, view.status.story, view.status.pause);
    showStatus(root, view);
    showLegend(root, view);
    root.classList.toggle("live-waiting", Boolean(view.picture) && view.picture.run !== view.status.run);
    if ("picture" in frame) root.dataset.picture = view.picture ? `${view.picture.run}:${view.picture.step}` : "";
    draw(frame);
    refreshPage();
  }

  function draw(news = { scene: true, pinDrawing: true }) {
    if (!view.scene) return;
    const { layout, network, picture, scene } = view;
    if (news.scene) drawScene(points, look, scene);
    if (news.scene || ["picture", "pin", "pinDrawing"].some((name) => name in news)) {
      drawPicture(below, above, look, scene, picture, view.pin?.sharesMap && view.pinDrawing?.picture);
    }
    showHands(news);
    if (onlyMap) return;
    if ("pinDrawing" in news) drawPin(card, look, view);
    if (news.layout) {
      lossChoice.disabled = !layout.loss;
      lossChoice.parentElement.title = layout.lossName ?? "";
      // A loss is worth showing as a curve. As two bars, a score says more.
      if (!layout.loss || !page.curveChosen)
        (layout.loss && layout.steps > 1 ? lossChoice : scoreChoice).checked = true;
    }
    if (news.scene || "network" in news) {
      figure.hidden = !network;
      figure.classList.toggle("live-blocks", !network?.full);
      if (network) showLayers(figure, look, network, link.send);
    }
    if (network && (news.scene || news.network || (network.full && news.picture === view.insides))) {
      drawNetwork(figure.querySelector("canvas"), look, network, scene, network.weighted ? view.insides : null);
    }
    logChoice.disabled = scoreChoice.checked || !view.status.last;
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

  for (const button of root.querySelectorAll("[data-do]")) {
    const send = () => link.send({ do: button.dataset.do });
    const trains = ["train", "step"].includes(button.dataset.do);
    // Pause takes Train's place, so the second click of a double click must not count.
    const once = ["train", "pause"].includes(button.dataset.do);
    button.onclick = ({ detail }) => (once && detail > 1 ? null : trains ? typing.afterwards(send) : send());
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
    // Drawing can change the layout, which must not happen inside this callback.
    cancelAnimationFrame(page.redraw);
    page.redraw = requestAnimationFrame(() => draw());
  });
  for (const stack of root.querySelectorAll(".live-stack")) resizing.observe(stack);

  return {
    update({ data, setTriggerValue }) {
      typing.update(data);
      Object.assign(page, { state: data.page, rerun: () => setTriggerValue("moved", true) });
      const theme = themeOf(root);
      if (theme.ink === look.ink && theme.scale === look.scale) return;
      Object.assign(look, theme);
      draw();
    },
    stop() {
      typing.stop();
      clearTimeout(page.timer);
      resizing.disconnect();
      link.close();
    },
  };
}

export default renderer(".live", mount);
