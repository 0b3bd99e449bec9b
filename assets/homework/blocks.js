// Draws the blocks of lab/homework/blocks.py. A block that stays of one kind is updated in place, so nothing flickers.

import { element } from "../live/element.js";
import { createControl } from "./controls.js";
import { createPart, releaseRemovedParts } from "./parts.js";
import { createRule } from "./rule.js";

function createHtml() {
  const node = element("div");
  return { node, update: ({ html }) => Object.assign(node, { innerHTML: html }) };
}

function createColumns(context) {
  const [node, lists] = [element("div", { className: "columns" }), []];
  return {
    node,
    update({ widths, columns }) {
      while (lists.length < columns.length) lists.push(createBlocks(context));
      if (node.children.length !== columns.length)
        node.replaceChildren(...lists.slice(0, columns.length).map((list) => list.node));
      node.style.setProperty("--widths", widths.map((width) => `minmax(0, ${width}fr)`).join(" "));
      for (const [place, column] of columns.entries()) lists[place].show(column);
    },
  };
}

function createSlider(context) {
  let block, index;
  const list = createBlocks(context);
  const control = createControl(true, choose);

  function choose(chosen) {
    index = Math.min(chosen, block.views.length - 1);
    control.show({ ...block, index });
    list.show(block.views[index]);
  }

  return {
    node: element("div", { className: "blocks" }, control.node, list.node),
    update(shown) {
      block = shown;
      choose(index ?? block.start);
    },
  };
}

const OWN = { html: createHtml, columns: createColumns, slider: createSlider, rule: createRule };

function create(kind, context) {
  if (kind in OWN) return OWN[kind](context);
  const part = createPart(kind, context.report);
  return { node: part.node, update: ({ data }) => part.update(data) };
}

// `context` has the recording's `pool`, and `report`, which is told when a script reports a value.
export function createBlocks(context) {
  const [node, drawn] = [element("div", { className: "blocks" }), []];
  return {
    node,
    show(places) {
      for (const gone of drawn.splice(places.length)) gone.node.remove();
      for (const [at, place] of places.entries()) {
        const block = context.pool[place];
        if (drawn[at]?.kind !== block.kind) {
          const made = Object.assign(create(block.kind, context), { kind: block.kind });
          if (drawn[at]) drawn[at].node.replaceWith(made.node);
          else node.append(made.node);
          drawn[at] = made;
        }
        if (drawn[at].place !== place) drawn[at].update(block);
        drawn[at].place = place;
      }
      releaseRemovedParts();
    },
  };
}
