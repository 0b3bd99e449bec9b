// One row's contributions, from the typical answer to its own, with a control for each column.
// The answer follows a slider at once, from answers that came with the data. The server then shares it out again.

import { renderer } from "./component.js";
import { element, setText } from "./panel.js";

const PAUSE = 200; // milliseconds without a move, before the server is asked

function part(name, tag = "div", ...children) {
  return element(tag, { className: `waterfall-${name}` }, ...children);
}

function makeLine() {
  const [name, control, bar, number] = [part("name"), part("control"), element("i"), element("b")];
  return { name, control, bar, number, root: part("line", "div", name, control, part("track", "div", bar, number)) };
}

function mount(root) {
  const [said, about, finding] = [element("strong"), part("about", "span"), part("finding", "p")];
  const chance = part("chance", "span");
  const reset = element("button", { type: "button", textContent: gettext("Back to the real row") });
  const [first, last, list, threshold, ghost] = [
    makeLine(),
    makeLine(),
    part("lines"),
    part("threshold"),
    part("ghost"),
  ];
  said.role = "status";
  first.root.classList.add("waterfall-end");
  last.root.classList.add("waterfall-end");
  first.name.textContent = gettext("Typical answer");
  threshold.append(element("span", { textContent: gettext("Threshold") }));
  last.bar.before(ghost);
  const picture = part("picture", "div", part("marks", "div", threshold), first.root, list, last.root);
  root.append(part("head", "div", said, chance, about, reset), finding, picture);

  const lines = new Map();
  let [changes, added] = [new Map(), []];
  let data;
  let send;
  let timer;
  let sent;

  const chosen = (line) => changes.get(line.name) ?? line.real;
  const asked = () => ({ row: data.row, changes: [...changes], added });
  const moved = () => data.lines.filter((line) => line.kind !== "rest" && chosen(line) !== line.chosen);

  function commit() {
    clearTimeout(timer);
    timer = undefined;
    if (sent === JSON.stringify(asked())) return;
    sent = JSON.stringify(asked());
    send(asked());
  }

  function choose(name, place) {
    if (place === data.lines.find((line) => line.name === name).real) changes.delete(name);
    else changes.set(name, place);
    draw();
    clearTimeout(timer);
    timer = setTimeout(commit, PAUSE);
  }

  reset.onclick = () => {
    changes = new Map();
    draw();
    commit();
  };

  function fill(drawn, line) {
    const options = line.kind === "rest" ? data.others : line.labels;
    const shape = JSON.stringify([line.kind, line.label, options]);
    if (drawn.shape === shape) return;
    Object.assign(drawn, { shape, input: undefined, value: undefined });
    setText(drawn.name, line.label);
    drawn.name.title = line.title ?? "";
    if (line.kind === "rest") {
      const menu = element("select", { ariaLabel: gettext("Show another column"), className: "aside" });
      menu.append(
        new Option(gettext("Show another column"), ""),
        ...options.map(([name, text]) => new Option(text, name)),
      );
      menu.onchange = () => {
        added = [...added, menu.value];
        commit();
      };
      drawn.control.replaceChildren(...(options.length ? [menu] : []));
      return;
    }
    if (line.kind === "choice") {
      drawn.input = element("select", {}, ...options.map((text, place) => new Option(text, place)));
    } else {
      drawn.value = element("span", { title: line.remark });
      if (line.kind === "slider") drawn.input = element("input", { type: "range", max: options.length - 1 });
    }
    if (drawn.input) {
      drawn.input.ariaLabel = line.label;
      drawn.input.oninput = () => choose(line.name, Number(drawn.input.value));
    }
    const remark =
      line.remark && element("small", { textContent: gettext("follows other columns"), title: line.remark });
    drawn.control.replaceChildren(...[drawn.input, remark, drawn.value].filter(Boolean));
  }

  function draw() {
    // Until the server answers, the one column that has moved takes the whole change.
    const pending = moved();
    const answer = pending.length === 1 ? pending[0].answers[chosen(pending[0])] : data.answer;
    const taker = pending[0]?.push === null ? data.lines.find((line) => line.push !== null) : pending[0];
    const ends = [data.typical.at];
    for (const line of data.lines)
      ends.push(ends.at(-1) + (line.push ?? 0) + (line === taker ? answer.at - data.answer.at : 0));
    const every = [...ends, ...data.reach, data.threshold ?? ends[0]];
    const [low, high] = [Math.min(...every), Math.max(...every)];
    const share = (at) => (high > low ? (at - low) / (high - low) : 0.5);
    const place = (target, from, to = from) => {
      target.style.setProperty("--from", share(Math.min(from, to)));
      target.style.setProperty("--to", share(Math.max(from, to)));
    };

    data.lines.forEach((line, i) => {
      const drawn = lines.get(line.name);
      place(drawn.root, ends[i], ends[i + 1]);
      drawn.root.dataset.way = line.push === null ? "none" : ends[i + 1] < ends[i] ? "down" : "up";
      drawn.root.classList.toggle("changed", changes.has(line.name));
      setText(drawn.number, line.push === null ? "" : line.text);
      if (drawn.input && Number(drawn.input.value) !== chosen(line)) drawn.input.value = chosen(line);
      if (drawn.value) setText(drawn.value, line.labels[chosen(line)]);
      if (line.kind === "slider") drawn.input.ariaValueText = line.labels[chosen(line)];
    });
    place(first.root, data.typical.at);
    place(last.root, answer.at);
    // A long number would not fit to the right of a dot near the end.
    first.root.classList.toggle("late", share(data.typical.at) > 0.85);
    last.root.classList.toggle("late", share(answer.at) > 0.85);
    place(ghost, data.real.at);
    place(threshold, data.threshold ?? low);
    threshold.hidden = data.threshold === null;
    ghost.hidden = !changes.size;
    reset.disabled = !changes.size;
    setText(first.number, data.typical.text);
    setText(last.number, answer.text);
    setText(chance, answer.said === answer.text ? "" : `${data.title}: ${answer.text}`);
    setText(last.name, changes.size ? gettext("With your changes") : gettext("This row's answer"));
    setText(last.control, changes.size ? gettext("Real row: {answer}", { answer: data.real.text }) : "");
    const words = { answer: answer.said };
    setText(said, changes.size ? gettext("Now it says: {answer}", words) : gettext("The model says: {answer}", words));
    root.ariaBusy = pending.length > 0 || data.waiting;
  }

  return {
    update(component) {
      const isNew = data?.identity !== component.data.identity;
      data = component.data;
      send = (value) => component.setTriggerValue("asked", value);
      if (isNew) {
        clearTimeout(timer);
        const own = data.lines.filter((line) => line.chosen !== line.real);
        [changes, added] = [new Map(own.map((line) => [line.name, line.chosen])), data.added];
        sent = JSON.stringify(asked());
      }
      for (const [name, drawn] of lines) {
        if (data.lines.some((line) => line.name === name)) continue;
        drawn.root.remove();
        lines.delete(name);
      }
      data.lines.forEach((line, i) => {
        if (!lines.has(line.name)) lines.set(line.name, makeLine());
        const drawn = lines.get(line.name);
        fill(drawn, line);
        // Moving a line that is in its place already would take the focus from its slider.
        if (list.children[i] !== drawn.root) list.insertBefore(drawn.root, list.children[i] ?? null);
      });
      for (const [way, colour] of Object.entries(data.colours)) root.style.setProperty(`--${way}`, colour);
      setText(about, data.about);
      setText(finding, data.finding);
      setText(first.control, data.title);
      draw();
    },
    stop: () => clearTimeout(timer),
  };
}

export default renderer(".waterfall", mount);
