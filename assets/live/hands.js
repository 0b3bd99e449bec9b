// What pointer and keyboard do on the map: ask the model, or draw, erase and move the learner's own points.
// A spot is a pair of shares of the map's box.

import { toolOf } from "./brush.js";
import { sizeOf } from "./canvas.js";
import { mapArea } from "./map.js";
import { setText } from "./panel.js";

const SPACING = 14; // pixels between the points of a stroke
const [CLOSE, NEAR] = [7, 30]; // pixels within which a brush, and the Move tool, take hold of a point
const BETWEEN_MOVES = 40; // ms
const RESTING = [0.04, 0.07];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const inside = (spot) => spot.map((share) => Math.max(0, Math.min(1, share)));

export function listenOnMap(root, view, look, send) {
  const map = root.querySelector(".live-map");
  const [handle, tip] = [".live-probe", ".live-tip"].map((name) => map.querySelector(name));
  let spot = RESTING;
  let drag; // what the pointer or Enter has taken hold of
  let [queued, timer] = [];

  const box = () => mapArea(sizeOf(map, look), view.scene, look.bare);
  const distance = (a, b) => look.scale * Math.hypot((a[0] - b[0]) * box().width, (a[1] - b[1]) * box().height);

  function spotOf({ clientX, clientY }) {
    const [{ left, width, height, y }, corner] = [box(), map.getBoundingClientRect()];
    return [
      ((clientX - corner.left) / look.scale - left) / width,
      (y(0) - (clientY - corner.top) / look.scale) / height,
    ];
  }

  function pointNear(at, tool) {
    let [nearest, least] = [undefined, tool === "move" ? NEAR : CLOSE];
    if (tool === "ask" || tool === "erase") return nearest;
    const { width, height } = box();
    for (const { points } of [...view.scene.filled, ...view.scene.hollow]) {
      for (let i = 0; i < points.length; i += 2) {
        const pixels = look.scale * Math.hypot((points[i] - at[0]) * width, (points[i + 1] - at[1]) * height);
        if (pixels < least) [nearest, least] = [inside([points[i], points[i + 1]]), pixels];
      }
    }
    return nearest;
  }

  // A pointer moves more often than the model can answer, so only its latest place is sent.
  function sendSoon(command) {
    queued = command;
    if (timer) return;
    if (queued) send(queued);
    timer =
      queued &&
      setTimeout(() => {
        timer = undefined;
        sendSoon(queued);
      }, BETWEEN_MOVES);
    queued = undefined;
  }

  function begin(at) {
    const tool = toolOf(root);
    const start = pointNear(at, tool);
    drag = start ? { tool: "move", start } : tool === "move" ? undefined : { tool };
    if (drag && !start) reach(at);
  }

  function reach(at) {
    const { tool, start, last } = drag;
    spot = inside(at);
    drag.moved = true;
    if (tool === "ask") sendSoon({ do: "probe", at: spot });
    else if (tool === "move") sendSoon({ do: "move", start, to: spot, settled: false });
    else if (!distance(at, spot) && (!last || distance(at, last) >= SPACING)) {
      drag.last = spot;
      send({ do: "draw", at: [spot], label: tool === "erase" ? null : +tool, settled: false });
    }
    show();
  }

  function end() {
    const { tool, start, moved } = drag ?? {};
    drag = undefined;
    if (!moved || tool === "ask") return;
    queued = undefined;
    if (tool === "move") send({ do: "move", start, to: spot, settled: true });
    else send({ do: "draw", at: [], label: tool === "erase" ? null : +tool, settled: true });
  }

  map.onpointerdown = (event) => {
    if (event.button || !event.isPrimary || !view.scene || (event.ctrlKey && event.pointerType === "mouse")) return;
    const [at, onHandle] = [spotOf(event), event.target === handle];
    if (!onHandle && distance(at, inside(at))) return;
    // A finger beside the handle may be scrolling the page, so only its tap counts.
    if (event.pointerType === "touch" && toolOf(root) === "ask" && !onHandle) return;
    end();
    map.setPointerCapture(event.pointerId);
    begin(at);
  };
  map.onpointermove = (event) => {
    if (drag && map.hasPointerCapture(event.pointerId)) reach(spotOf(event));
    else if (view.scene?.brushes.length) map.toggleAttribute("data-grabs", !!pointNear(spotOf(event), toolOf(root)));
  };
  map.onpointerup = (event) => {
    if (!drag && event.pointerType === "touch" && toolOf(root) === "ask" && view.scene) begin(spotOf(event));
    end();
  };
  map.onpointercancel = handle.onblur = () => drag?.tool !== "ask" && !map.matches(":active") && end();
  handle.onkeydown = (event) => {
    const way = ARROWS[event.key];
    if (!way && event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation();
    const at = way ? inside(spot.map((share, i) => share + way[i] * (event.shiftKey ? 0.1 : 0.02))) : spot;
    if (drag) way ? reach(at) : end();
    else if (way && toolOf(root) !== "ask") spot = at;
    else {
      begin(at);
      if (drag?.tool !== "move") end();
    }
    show();
  };
  root.querySelector(".live-brushes").onchange = () => {
    if (view.status.probing) send({ do: "probe", at: null });
    show();
  };

  function show(news = {}) {
    if (news.status?.probing === false && !drag && toolOf(root) === "ask") spot = RESTING;
    const asks = toolOf(root) === "ask";
    const { picture, scene, status } = view;
    handle.hidden = asks && !(picture && scene.askable && (status.probing || drag || !status.pause));
    root.classList.toggle("live-drawable", !asks);
    root.classList.toggle("live-probing", status.probing);
    const invitation = gettext("Drag me to ask the model");
    const text = !asks || handle.hidden ? "" : status.probing ? picture.answer.join("\n") : invitation;
    tip.hidden = !text;
    setText(tip, text);
    if (handle.hidden) return;
    handle.ariaLabel = asks
      ? `${gettext("Ask the model. Move with the arrow keys.")} ${picture.answer.join(" ")}`
      : gettext("Pen. Move with the arrow keys, and press Enter to draw, erase, take a point or drop it.");
    const [left, top] = [box().x(spot[0]) * look.scale, box().y(spot[1]) * look.scale];
    for (const { style } of [handle, tip]) Object.assign(style, { left: `${left}px`, top: `${top}px` });
    const up = !status.probing ? "-50%" : spot[1] > 0.5 ? "0.6rem" : "calc(-100% - 0.6rem)";
    tip.style.translate = `${spot[0] > 0.55 ? "calc(-100% - 1.1rem)" : "1.1rem"} ${up}`;
    tip.style.maxWidth = `calc(${spot[0] > 0.55 ? `${left}px` : `100% - ${left}px`} - 1.2rem)`;
  }

  return show;
}
