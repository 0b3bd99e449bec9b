// The folds take their turns. It replays finished results, and waits at a fold that is still training.

import { renderer, themeOf } from "./component.js";
import { drawFold, rolesIn } from "./fold_map.js";

const WHOLE_REPLAY = 7000; // milliseconds, as are the next three
const [SHORTEST_TURN, LONGEST_TURN, MOVE] = [500, 1400, 350];
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const percent = (share) => `${100 * share}%`;

// From a score to its share of the axis, which holds the baseline and all scores.
function axisOf({ turns, baseline }) {
  const values = [baseline.value, ...turns.flatMap((turn) => [turn.value, turn.total?.value])].filter(Number.isFinite);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return (value) => (high > low ? 0.03 + (0.94 * (value - low)) / (high - low) : 0.5);
}

export default renderer(".folds", (root) => {
  const part = (name) => root.querySelector(`.folds-${name}`);
  const [canvas, slider] = [root.querySelector("canvas"), root.querySelector("input")];
  const shadings = new Map();
  let data, report, timer, frame, roles;
  let [current, reached, playing] = [0, 0, false]; // scores are shown up to the fold `reached`

  function shadingOf(model) {
    if (!model?.shading) return null;
    if (!shadings.has(model.shading)) {
      shadings.set(model.shading, Object.assign(new Image(), { onload: () => paint(), src: model.shading }));
    }
    const image = shadings.get(model.shading);
    return image.complete ? image : null;
  }

  function paint() {
    const { model } = data.turns[current];
    drawFold(canvas, data, { model, shading: shadingOf(model), roles }, themeOf(root));
  }

  function moveDots() {
    const [from, to] = [roles, rolesIn(data.turns[current], data.dots.points.length)];
    const [started, jumps] = [performance.now(), stillness.matches || !from];
    cancelAnimationFrame(frame);
    (function step() {
      const share = jumps ? 1 : Math.min(1, (performance.now() - started) / MOVE);
      roles = share === 1 ? to : to.map((role, dot) => from[dot] + share * (role - from[dot]));
      paint();
      if (share < 1) frame = requestAnimationFrame(step);
    })();
  }

  function showStrips() {
    data.turns.forEach((turn, place) => {
      const row = part("rows").children[place];
      const hidden = turn.done && place > reached;
      row.setAttribute("aria-pressed", place === current);
      row.style.setProperty("--filled", percent(hidden ? 0 : turn.progress));
      row.lastChild.textContent = hidden ? "…" : turn.text;
    });
    const { start, size } = data.turns[current];
    const top = percent((current + 0.5) / data.turns.length);
    Object.assign(part("block").style, { left: percent(start), width: percent(size), top });
  }

  function showAxis() {
    const shareOf = axisOf(data);
    const put = (mark, value) => {
      mark.style.opacity = Number.isFinite(value) ? "" : 0;
      if (Number.isFinite(value)) mark.style.setProperty("--at", percent(shareOf(value)));
    };
    data.turns.forEach((turn, place) => {
      const mark = part("marks").children[place];
      put(mark, place <= reached ? turn.value : null);
      mark.classList.toggle("current", place === current);
    });
    const total = data.turns.findLast((turn, place) => turn.done && place <= reached)?.total;
    part("total").textContent = total?.text ?? "…";
    part("baseline").textContent = data.baseline.text;
    for (const name of ["mean", "total"]) put(part(name), total?.value);
    for (const name of ["base", "baseline"]) put(part(name), data.baseline.value);
  }

  function show() {
    const turn = data.turns[current];
    slider.value = current + 1;
    slider.setAttribute("aria-valuetext", `${turn.name}, ${turn.text}`);
    part("story").textContent = turn.story;
    part("play").textContent = playing ? gettext("Pause") : gettext("Replay");
    part("open").disabled = !(turn.done && data.ended);
    root.dataset.fold = turn.place + 1;
    showStrips();
    showAxis();
  }

  // A finished fold stays on show for one turn. An unfinished one waits for the next update.
  function wait() {
    if (!playing || timer) return;
    const last = current === data.turns.length - 1;
    if (data.turns[current].done ? last : data.ended) return stop();
    if (!data.turns[current].done) return;
    const turn = Math.min(LONGEST_TURN, Math.max(SHORTEST_TURN, WHOLE_REPLAY / data.turns.length));
    timer = setTimeout(() => go(current + 1, true), turn);
  }

  function go(place, plays) {
    clearTimeout(timer);
    [timer, current, playing] = [null, place, plays];
    reached = plays ? place : data.turns.length;
    show();
    moveDots();
    wait();
  }

  const stop = () => go(current, false);

  function build() {
    const rows = data.turns.map((turn, place) => {
      const strip = element("span", "folds-strip", element("i", ""));
      strip.style.width = percent(turn.used);
      Object.assign(strip.firstChild.style, {
        left: percent(turn.start / turn.used),
        width: percent(turn.size / turn.used),
      });
      const cells = [element("span", "", turn.name), element("span", "", strip), element("span", "folds-score")];
      return Object.assign(element("button", "", ...cells), { type: "button", onclick: () => go(place, false) });
    });
    part("rows").replaceChildren(...rows);
    part("marks").replaceChildren(...data.turns.map(() => element("i", "")));
    const names = data.classes.map(({ name, colour, sign }) => {
      const mark = element("span", "", `${sign} `);
      mark.style.color = colour;
      mark.setAttribute("aria-hidden", true);
      return element("span", "", mark, name);
    });
    part("axes").textContent = data.axes;
    part("classes").replaceChildren(...names);
    root.style.setProperty("--name", `${Math.max(...data.turns.map((turn) => turn.name.length))}ch`);
    root.style.setProperty("--ratio", data.ratio);
    for (const [name, colour] of Object.entries(data.colours)) root.style.setProperty(`--${name}`, colour);
    slider.max = data.turns.length;
    shadings.clear();
    roles = null;
  }

  part("play").onclick = () => (playing ? stop() : go(0, true));
  part("open").onclick = () => report("opened", data.turns[current].place);
  slider.oninput = () => go(slider.value - 1, false);
  const sizes = new ResizeObserver(() => roles && paint());
  sizes.observe(part("map"));

  return {
    update(component) {
      const isNew = component.data.identity !== data?.identity;
      const restarted = !isNew && data.ended && !component.data.ended;
      [data, report] = [component.data, component.setTriggerValue];
      part("measure").textContent = data.measure;
      part("open").hidden = !data.opens;
      if (isNew) build();
      for (const turn of data.turns) shadingOf(turn.model);
      if (isNew || restarted) return go(0, !stillness.matches);
      show();
      paint();
      wait();
    },
    stop() {
      clearTimeout(timer);
      cancelAnimationFrame(frame);
      sizes.disconnect();
    },
  };
});
