// The words and controls. Everything from the server is set as text, never as HTML.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

const [SPOKEN_AT_REST, SPOKEN_IN_TRAINING] = [700, 8000]; // ms before a screen reader is told
const QUICK_REFIT = 400; // ms

export function showStory(root, story, training = false) {
  if (!story) return;
  const [shown, spoken] = [root.querySelector("[data-show=story]"), root.querySelector(".live-spoken")];
  setText(shown, story.text);
  root.classList.toggle("live-warns", story.warns);
  if (training && spoken.timer) return;
  clearTimeout(spoken.timer);
  spoken.timer = setTimeout(
    () => {
      spoken.timer = undefined;
      setText(spoken, shown.textContent);
    },
    training ? SPOKEN_IN_TRAINING : SPOKEN_AT_REST,
  );
}

export function showLost(root, why) {
  root.classList.add("live-lost");
  for (const place of root.querySelectorAll("[data-show=note], .live-spoken")) setText(place, why);
  for (const button of root.querySelectorAll("[data-do]")) button.disabled = true;
}

// Pause takes Train's place, but not for the moment in which a quick model follows a slider.
function showMainButton(train, pause, view) {
  const { status, layout } = view;
  function swap() {
    const hadFocus = [train, pause].includes(document.activeElement);
    [train.disabled, pause.disabled] = [!view.status.train.enabled, !view.status.pause];
    [train.hidden, pause.hidden] = [train.disabled, pause.disabled];
    setText(train, view.status.train.label);
    // A hidden button would drop the keyboard's place.
    if (hadFocus && document.activeElement.disabled !== false)
      (pause.hidden ? train : pause).focus({ preventScroll: true });
  }
  if (status.pause && layout.quick && pause.hidden) pause.timer ??= setTimeout(swap, QUICK_REFIT);
  else {
    clearTimeout(pause.timer);
    pause.timer = undefined;
    swap();
  }
}

export function showStatus(root, view) {
  const { status, layout, scene } = view;
  root.classList.remove("live-lost");
  for (const name of ["label", "of", "note"]) setText(root.querySelector(`[data-show=${name}]`), status[name]);
  const button = (name) => root.querySelector(`[data-do=${name}]`);
  const focused = document.activeElement;
  showMainButton(button("train"), button("pause"), view);
  const enabled = {
    step: status.stepper,
    reset: status.reset,
    pin: status.pinnable,
    unpin: status.pinned,
    keep: status.keep,
  };
  for (const [name, on] of Object.entries(enabled)) button(name).disabled = !on;
  if (root.contains(focused) && focused.disabled) {
    root.querySelector("[data-key=space]:not([hidden])").focus({ preventScroll: true });
  }
  button("pin").hidden = !status.pins;
  setText(button("keep"), status.keep);
  button("keep").hidden = !status.keep;
  const best = root.querySelector(".live-best");
  best.hidden = !status.showBest;
  setText(best, status.showBest);
  root.classList.toggle("live-stale", status.stale);
  root.classList.toggle("live-finished", status.finished);

  const speed = root.querySelector(".live-speed select");
  if (!speed.length)
    speed.append(...Object.entries(status.speeds).map(([value, text]) => element("option", { value, text })));
  if (speed.value !== status.speed && focused !== speed) speed.value = status.speed;
  speed.parentElement.hidden = button("step").hidden = !status.stepwise;

  const chart = root.querySelector(".live-chart");
  chart.ariaValueMax = status.last;
  chart.ariaValueNow = status.step;
  chart.ariaValueText = [status.label, ...status.scores.map(({ name, value }) => `${name} ${value}`)].join(", ");
  setText(root.querySelector("[data-show=score]"), layout.score);

  const cards = root.querySelector(".live-scores");
  status.scores.forEach(({ part, name, value, detail }, i) => {
    if (!cards.children[i]) cards.append(element("div", {}, element("span"), element("strong"), element("small")));
    cards.children[i].style.borderColor = scene.parts[part];
    [name, value, detail].forEach((text, j) => {
      setText(cards.children[i].children[j], text);
    });
  });
}

const LEGEND = {
  model: ["━", "", gettext("model")],
  margin: ["╍", "", gettext("margin")],
  miss: ["│", "", gettext("miss")],
  mistake: ["◯", "", gettext("validation mistake")],
  support: ["◯", "", gettext("support vector")],
  neighbour: ["◯", "", gettext("neighbour")],
  pinned: ["•••", "", gettext("pinned run")],
};

export function showLegend(root, { scene, picture, pin }) {
  const kinds = [...(picture?.legend ?? []), ...(pin?.sharesMap && scene.askable ? ["pinned"] : [])];
  const entries = [...scene.legend, ...kinds.map((kind) => LEGEND[kind])];
  const legend = root.querySelector(".live-legend");
  if (legend.dataset.entries === String(entries)) return;
  legend.dataset.entries = entries;
  const names = scene.legend.map(([, , text]) => text).join(", ");
  root.querySelector(".live-map").ariaLabel = gettext(
    "A map of the rows and the model's answers, by {across} and {up}. It shows: {names}.",
    { across: scene.across.name, up: scene.up.name, names },
  );
  legend.replaceChildren(
    ...entries.map(([sign, colour, text]) =>
      element("span", {}, element("span", { style: `color: ${colour}` }, sign), ` ${text}`),
    ),
  );
}

export function showDials(root, view, send) {
  const holder = root.querySelector(".live-dials");
  const { dials } = view;
  const names = String(dials.map(({ name, stops, locked }) => [name, stops, locked]));
  if (holder.dataset.names !== names) {
    // New stops while a slider is held would pull it from under the pointer, so they wait.
    const held = holder.querySelector("input:active");
    clearTimeout(holder.timer);
    if (held) {
      holder.timer = setTimeout(showDials, 100, root, view, send);
      return;
    }
    const focused = [...holder.querySelectorAll("input")].indexOf(document.activeElement);
    holder.dataset.names = names;
    holder.replaceChildren(...dials.map((dial) => makeDial(dial, send)));
    holder.querySelectorAll("input")[focused]?.focus();
  }
  dials.forEach(({ index }, i) => {
    const input = holder.children[i].querySelector("input");
    // The server's value wins, but not while it is still catching up with the learner's hand.
    if (input.sent === index) input.sent = undefined;
    if (input.sent === undefined) input.show(index);
  });
}

function makeDial({ name, label, help, stops, texts, locked }, send) {
  const value = element("strong");
  const input = element("input", { type: "range", min: 0, max: stops.length - 1, ariaLabel: label, disabled: locked });
  input.show = (index) => {
    input.value = index;
    value.textContent = input.ariaValueText = texts[index];
  };
  input.oninput = input.onchange = ({ type }) => {
    if (type === "input") input.sent = input.valueAsNumber;
    input.show(input.valueAsNumber);
    send({ do: "dial", name, value: stops[input.valueAsNumber], settled: type === "change" });
  };
  const words = element("span", {}, `${label} `, value, locked ? ` ${gettext("(locked)")}` : "");
  return element(
    "label",
    { title: locked ? gettext("The link that you opened locks this setting.") : help },
    words,
    input,
  );
}
