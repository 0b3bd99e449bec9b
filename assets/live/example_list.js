// The examples of one class, newest first. One can be chosen, and then removed or moved.

import { button, element } from "./element.js";

export const DRAGGED = "application/x-holdout-example";
const FIRST_SHOWN = 60;
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

// `send` takes a command about examples of this class.
export function exampleList({ kind, photoAddress, send, setName }) {
  const list = element("div", { className: `studio-examples ${kind}`, role: "group" });
  const tools = element("div", { className: "studio-tools", hidden: true });
  const more = button(gettext("Show more"), () => {
    shown *= 4;
    draw();
  });
  const root = element("div", { className: "studio-list" }, element("div", {}, list, more), tools);
  const waiting = new Map(); // frames that are not stored yet
  let [examples, others, label, chosen, shown, tiles] = [[], [], "", null, FIRST_SHOWN, new Map()];

  function tileFor({ id, text }) {
    const content = text || element("img", { src: photoAddress(id), alt: "", loading: "lazy", draggable: false });
    return element("button", { type: "button", draggable: true, dir: "auto", "data-id": id }, content);
  }

  function choose(id) {
    chosen = id;
    draw();
  }

  async function change(command) {
    const place = examples.findIndex(({ id }) => id === chosen);
    const next = [...examples.slice(place), ...examples.slice(0, place).reverse()].find(
      ({ id }) => !command.ids.includes(id),
    );
    choose(null);
    tiles.get(next?.id)?.focus({ preventScroll: true });
    await send(command);
  }

  function drawTools() {
    const example = examples.find(({ id }) => id === chosen);
    tools.hidden = !example;
    if (!example) return tools.replaceChildren();
    const frames = examples.filter(({ group }) => group && group === example.group).map(({ id }) => id);
    const moves = others.map((to) =>
      button(gettext("Move to {name}", { name: to }), () => change({ do: "move", ids: [chosen], to })),
    );
    const all = button(gettext("Remove its whole recording"), () => change({ do: "remove", ids: frames }));
    tools.replaceChildren(
      button(gettext("Remove"), () => change({ do: "remove", ids: [chosen] })),
      ...(frames.length > 1 ? [all] : []),
      ...moves,
    );
  }

  function draw() {
    const visible = examples.slice(0, shown);
    tiles = new Map(visible.map((example) => [example.id, tiles.get(example.id) ?? tileFor(example)]));
    const recordings = [...new Set(examples.map(({ group }) => group).filter(Boolean))].reverse();
    const tabStop = tiles.has(chosen) ? chosen : visible[0]?.id;
    visible.forEach(({ id, group }, place) => {
      const [tile, recording] = [tiles.get(id), recordings.indexOf(group) + 1];
      const values = { number: examples.length - place, recording };
      tile.tabIndex = id === tabStop ? 0 : -1;
      tile.setAttribute("aria-pressed", id === chosen);
      if (kind !== "photos") return;
      tile.title = recording
        ? gettext("Photo {number}, from recording {recording}", values)
        : gettext("Photo {number}", values);
      tile.setAttribute("aria-label", tile.title);
      tile.dataset.starts = recording && visible[place - 1]?.group !== group ? recording : "";
    });
    // Tiles that stay are not touched, so they keep the focus and are not loaded again.
    const wanted = [...[...waiting.values()].reverse(), ...tiles.values()];
    const kept = new Set(wanted);
    for (const child of [...list.children]) if (!kept.has(child)) child.remove();
    wanted.forEach((tile, place) => {
      if (list.children[place] !== tile) list.insertBefore(tile, list.children[place] ?? null);
    });
    more.hidden = examples.length <= shown;
    root.hidden = !wanted.length;
    drawTools();
  }

  list.onclick = ({ target }) => {
    const id = target.closest("[data-id]")?.dataset.id;
    if (id) choose(id === chosen ? null : id);
  };
  list.onkeydown = (event) => {
    const tile = event.target.closest("[data-id]");
    if (!tile) return;
    if (event.key in STEPS) {
      const next = STEPS[event.key] > 0 ? tile.nextElementSibling : tile.previousElementSibling;
      next?.focus();
      if (chosen && next?.dataset.id) choose(next.dataset.id);
    } else if (event.key === "Delete" || event.key === "Backspace") {
      chosen = tile.dataset.id;
      change({ do: "remove", ids: [chosen] });
    } else if (event.key === "Escape") choose(null);
    else return;
    event.preventDefault();
  };
  list.ondragstart = ({ target, dataTransfer }) => {
    dataTransfer.setData(DRAGGED, JSON.stringify({ setName, label, id: target.closest("[data-id]").dataset.id }));
    dataTransfer.effectAllowed = "move";
  };

  return {
    root,
    update(name, own, classes) {
      [label, examples, others] = [name, [...own].reverse(), classes.filter((each) => each !== name)];
      list.setAttribute("aria-label", gettext("Examples of {name}", { name }));
      draw();
    },
    showWaiting(file) {
      waiting.set(file, element("img", { src: URL.createObjectURL(file), alt: "", className: "waiting" }));
      draw();
      list.parentElement.scrollTop = 0;
    },
    forgetWaiting(files) {
      for (const file of files) {
        URL.revokeObjectURL(waiting.get(file).src);
        waiting.delete(file);
      }
      draw();
    },
  };
}
