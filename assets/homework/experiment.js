// A step's recorded experiment: its controls, which lead from stop to stop, and the picture of the stop on show.

import { element } from "../live/element.js";
import { createBlocks } from "./blocks.js";
import { createControl } from "./controls.js";
import { createPart } from "./parts.js";
import { createPlayer } from "./player.js";

const THRESHOLD = "scoring.threshold";

// `onMoment` is given the moment on show, or null while a run plays, and the place from which `go` finds it again.
export function createExperiment(stops, pool, onMoment) {
  let [at, live] = [0];
  const controls = new Map();
  const bar = element("div", { className: "controls" });
  const blocks = createBlocks({ pool, report });
  const player = createPlayer((place, playing) => onMoment(playing ? null : stops[at].moments[place], [at, place]));
  const node = element("div", { className: "blocks" }, bar, blocks.node);
  const controlOf = (name) => stops[at].controls.find((control) => control.name === name);

  function report(name, value) {
    const control = name === "threshold" && controlOf(THRESHOLD);
    if (control) go(control.targets[control.values.indexOf(value)]);
  }

  function showControls() {
    const nodes = stops[at].controls.map((control) => {
      const { name, is_slider: isSlider } = control;
      const key = `${name} ${isSlider}`;
      if (!controls.has(key))
        controls.set(
          key,
          createControl(isSlider, (index) => go(controlOf(name).targets[index])),
        );
      controls.get(key).show(control);
      return controls.get(key).node;
    });
    for (const child of [...bar.children]) if (!nodes.includes(child)) child.remove();
    for (const [place, child] of nodes.entries())
      if (bar.children[place] !== child) bar.insertBefore(child, bar.children[place] ?? null);
  }

  function showRun(stop, place, plays) {
    if (!live) {
      live = createPart("live");
      node.append(live.node);
      live.update({ project: player, layout: stop.run.probes ? "map" : "full", page: "" });
    }
    live.node.classList.toggle("one-frame", stop.moments.length === 1);
    player.load(stop, pool[stop.run.scene], plays ? 0 : place, plays);
  }

  function go(to, place = stops[to].moments.length - 1, plays = false) {
    at = to;
    const stop = stops[at];
    showControls();
    if (!stop.run) {
      live?.node.remove();
      live = undefined;
    }
    blocks.show(stop.blocks);
    if (stop.run) showRun(stop, Math.min(place, stop.moments.length - 1), plays);
    else onMoment(stop.moments[0], [at, 0]);
  }

  return { node, go };
}
