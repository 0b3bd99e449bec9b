// The split as one bar, with a divider before the validation part and one before the test part.

import { renderer } from "./component.js";
import { element, setText } from "./panel.js";

const PARTS = ["training", "validation", "test"];
const STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, Home: -100, End: 100 };
const KEY_PAUSE = 400; // milliseconds; keys that follow each other sooner are one change
const PATIENCE = 15_000; // milliseconds to wait for the server's answer, before the bar goes back

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const same = (one, other) => one.validation === other.validation && one.test === other.test;
const totalRows = (data) => sum(PARTS.map((part) => data.parts[part].rows));

// In percent of all rows. A given part keeps its size, and the others share the rest.
function widthsOf(data, shares) {
  const validation = data.given.includes("validation") ? 0 : shares.validation;
  const weights = { training: 100 - validation - shares.test, validation, test: shares.test };
  const actual = (part) => (100 * data.parts[part].rows) / totalRows(data);
  const room = 100 - sum(data.given.map(actual));
  const weight = sum(PARTS.filter((part) => !data.given.includes(part)).map((part) => weights[part]));
  const width = (part) => (data.given.includes(part) ? actual(part) : (room * weights[part]) / weight);
  return Object.fromEntries(PARTS.map((part) => [part, width(part)]));
}

function placeOf(data, shares, divider) {
  const widths = widthsOf(data, shares);
  return divider === "test" ? 100 - widths.test : widths.training;
}

// NaN for a number that only the server can tell.
function rowsOf(data, shares) {
  const isKnown = (part) => same(shares, data.shares) || data.given.includes(part);
  const rows = (part) => (isKnown(part) ? data.parts[part].rows : (data.rows_at?.[shares[part]] ?? Number.NaN));
  const [validation, test] = [rows("validation"), rows("test")];
  return { training: totalRows(data) - validation - test, validation, test };
}

// The shares that this divider can reach, from left to right.
function stopsOf(data, from, divider) {
  const { limits } = data;
  // The test part grows into the validation part if that may change, and pushes it along if not.
  const takesFromValidation = divider === "test" && data.movable.includes("validation");
  const stops = Array.from({ length: limits.share + 1 }, (_, place) => {
    const stop = { ...from, [divider]: limits.share - place };
    if (takesFromValidation)
      stop.validation = Math.min(limits.share, Math.max(0, from.validation + from.test - stop.test));
    return stop;
  });
  const leavesTraining = (stop) =>
    stop.validation + stop.test <= limits.held_out && !(rowsOf(data, stop).training < limits.training_rows);
  return stops.filter(leavesTraining);
}

function mount(root) {
  const segments = PARTS.map(() => element("div", {}, element("span"), element("span")));
  const cards = PARTS.map(() =>
    element("div", { className: "card" }, element("strong"), element("span"), element("small", { className: "aside" })),
  );
  const labels = {
    validation: gettext("Divider between training and validation"),
    test: gettext("Divider between validation and test"),
  };
  const handles = Object.entries(labels).map(([divider, ariaLabel]) => {
    const handle = element("div", { className: "divider", role: "slider", tabIndex: 0, ariaLabel });
    return [divider, Object.assign(handle, { ariaValueMin: 0, ariaValueMax: 100 })];
  });
  const bar = element("div", { className: "dividers-bar", ariaHidden: true }, ...segments);
  const track = element("div", { className: "dividers-track" }, bar, ...handles.map(([, handle]) => handle));
  root.replaceChildren(track, element("div", { className: "cards" }, ...cards));

  let data, report, shares, timer;
  let start = null; // the shares before the drag, or the run of keys, that is under way
  let awaited = null; // the move that the server has not answered yet

  function draw() {
    const [widths, rows] = [widthsOf(data, shares), rowsOf(data, shares)];
    const percent = (part) => Number(widths[part].toFixed(data.given.length ? 0 : 1));
    PARTS.forEach((part, place) => {
      const { colour, name, title, purpose } = data.parts[part];
      const count = Number.isNaN(rows[part]) ? "…" : formatNumber(rows[part]);
      const texts = [name, formatPercent(percent(part) / 100), count, title, purpose];
      for (const [at, child] of [...segments[place].children, ...cards[place].children].entries())
        setText(child, texts[at]);
      Object.assign(segments[place].style, { width: `${widths[part]}%`, background: colour });
      cards[place].style.borderColor = colour;
    });
    const places = handles.map(([divider]) => placeOf(data, shares, divider));
    const middle = `${sum(places) / 2}%`;
    handles.forEach(([divider, handle], second) => {
      // Where the two meet they stand side by side, so that an empty part can be opened again.
      const apart = second
        ? `max(${places[1]}%, ${middle} + var(--grip) / 2)`
        : `min(${places[0]}%, ${middle} - var(--grip) / 2)`;
      handle.style.left = data.movable.length > 1 ? apart : `${places[second]}%`;
      handle.hidden = !data.movable.includes(divider);
      handle.ariaValueNow = Math.round(places[second]);
      handle.ariaValueText = gettext(
        "Training {training}%, validation {validation}%, test {test}%",
        Object.fromEntries(PARTS.map((part) => [part, percent(part)])),
      );
    });
  }

  function showServers() {
    clearTimeout(timer);
    [shares, start, awaited] = [data.shares, null, null];
    draw();
  }

  function begin() {
    clearTimeout(timer);
    start ??= shares;
  }

  function finish() {
    start = null;
    if (!awaited && same(shares, data.shares)) return;
    awaited = Date.now();
    report({ ...shares, move: awaited });
    timer = setTimeout(showServers, PATIENCE);
  }

  for (const [divider, handle] of handles) {
    const pointed = (event) => (100 * event.clientX) / bar.offsetWidth;
    let offset = null; // from the pointer to the divider, while it is held

    handle.onpointerdown = (event) => {
      if (event.button) return;
      begin();
      offset = placeOf(data, shares, divider) - pointed(event);
      handle.setPointerCapture(event.pointerId);
    };
    handle.onpointermove = (event) => {
      if (offset === null) return;
      const distance = (stop) => Math.abs(placeOf(data, stop, divider) - pointed(event) - offset);
      shares = stopsOf(data, start, divider).reduce((best, s) => (distance(s) < distance(best) ? s : best), start);
      draw();
    };
    handle.onpointerup = handle.onpointercancel = (event) => {
      if (offset === null) return;
      offset = null;
      if (event.type === "pointercancel") shares = start;
      finish();
      draw();
    };
    handle.onkeydown = (event) => {
      if (!(event.key in STEPS) || offset !== null) return;
      event.preventDefault();
      begin();
      const step = STEPS[event.key] * (event.shiftKey ? 5 : 1);
      const distance = (stop) => Math.abs(stop[divider] - shares[divider] + step);
      shares = stopsOf(data, shares, divider).reduce((best, s) => (distance(s) < distance(best) ? s : best), shares);
      draw();
      timer = setTimeout(finish, KEY_PAUSE);
    };
  }

  return {
    update(component) {
      data = component.data;
      report = (moved) => component.setTriggerValue("shares", moved);
      if (data.answered === awaited) awaited = null;
      if (start || awaited) draw();
      else showServers();
    },
    stop: () => clearTimeout(timer),
  };
}

export default renderer(".dividers", mount);
