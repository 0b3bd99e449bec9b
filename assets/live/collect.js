// The studio's classes, side by side. The page sends only a version, and the examples are fetched when it changes.

import { classCard } from "./class_card.js";
import { renderer } from "./component.js";
import { button, element } from "./element.js";
import { exampleSet } from "./examples.js";

function mount(root, first) {
  const cards = new Map(); // by class name
  const grid = element("div", { className: "studio-classes" });
  const problem = element("span", { role: "status" });
  const adding = button(gettext("Add a class"), addClass, { className: "studio-button studio-new" });
  let [data, listing, renamed, rerun] = [first, null, new Set(), null];
  const set = exampleSet(first, {
    onAnswer(answer) {
      listing = answer;
      draw();
    },
    onIdle: () => root.isConnected && listing?.version !== data.version && rerun(),
  });
  const closeCameras = () => {
    for (const card of cards.values()) card.closeCamera();
  };
  // Beside a class, the browser would leave the lab to show the file.
  const ignoreDrop = (event) => event.dataTransfer.types.includes("Files") && event.preventDefault();
  for (const type of ["dragover", "drop"]) addEventListener(type, ignoreDrop);
  root.replaceChildren(grid, ...(first.fixed ? [] : [element("div", { className: "studio-add" }, adding, problem)]));

  async function addClass() {
    problem.textContent = (await set.command({ do: "add_class" })).join(" ");
    if (!problem.textContent) cards.get(listing.classes.at(-1)).focusName();
  }

  function draw() {
    if (!listing) return;
    const classes = data.fixed ?? listing.classes;
    const before = [...cards];
    classes.forEach((name, place) => {
      if (cards.has(name)) return;
      // A renamed class keeps its card, with its camera and the files that are on their way.
      const [old, card] = before[place] ?? [];
      const isRenamed = renamed.delete(old) && !classes.includes(old);
      if (isRenamed) cards.delete(old);
      const onRenamed = (from) => renamed.add(from);
      cards.set(name, isRenamed ? card : classCard(data, set, { onCamera: closeCameras, onRenamed }));
    });
    const ordered = classes.map((name) => [name, cards.get(name)]);
    for (const [name, card] of cards) {
      if (classes.includes(name)) continue;
      card.closeCamera();
      card.root.remove();
    }
    cards.clear();
    // A model numbers only the classes that have examples, and its charts take their colours from those numbers.
    const filled = classes.filter((name) => listing.examples.some(({ label }) => label === name));
    const numbered = data.fixed || filled.length < 2 ? classes : [...new Set([...filled, ...classes])];
    ordered.forEach(([name, card], place) => {
      cards.set(name, card);
      if (grid.children[place] !== card.root) grid.insertBefore(card.root, grid.children[place] ?? null);
      const own = listing.examples.filter(({ label }) => label === name);
      card.update(name, own, classes, data.colours[numbered.indexOf(name) % data.colours.length]);
      card.showHint(data.hints.find(([label]) => label === name)?.[1]);
    });
    root.dataset.version = listing.version;
  }

  return {
    update(component) {
      data = component.data;
      rerun = () => component.setTriggerValue("changed", Date.now());
      if (listing?.version !== data.version && !set.isChanging()) set.refresh();
      else draw();
    },
    stop() {
      closeCameras();
      for (const type of ["dragover", "drop"]) removeEventListener(type, ignoreDrop);
    },
  };
}

export default renderer(".studio-collect", mount);
