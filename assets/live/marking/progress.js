// The grid of learners by steps. A large class is shown in several tables side by side, where there is room.

import { element } from "../element.js";
import { learnerList } from "./learner_list.js";
import { KINDS, STATES, shape, timeOf } from "./states.js";

const ROWS_IN_SIGHT = 16;
const [NAME_WIDTH, STEP_WIDTH] = [11, 2.6]; // the least, in ems; the name's includes the last column

export function progressGrid(book) {
  const summary = element("p", { className: "marking-summary" });
  const rule = element("small", { className: "aside" });
  const keys = Object.entries(STATES).map(([state, text]) => element("span", {}, shape(state), text));
  const here = element("span", {}, element("i", { className: "marking-here" }), gettext("Is here now"));
  const legend = element("div", { className: "marking-legend" }, ...keys, here);
  const sheet = element("div", { className: "marking-grid" });
  let tables = [];
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(sheet);

  function draw() {
    if (!sheet.isConnected) return;
    const { learners, steps } = book;
    const width = sheet.offsetWidth / Number.parseFloat(getComputedStyle(sheet).fontSize);
    const fitting = Math.floor(width / (NAME_WIDTH + STEP_WIDTH * steps.length));
    const count = Math.max(1, Math.min(fitting, Math.ceil(learners.length / ROWS_IN_SIGHT)));
    const isNarrow = count > 1 || fitting <= 1;
    if (tables.length !== count || tables[0].root.classList.contains("narrow") !== isNarrow) {
      tables = Array.from({ length: count }, () => gridTable(book, isNarrow));
      sheet.replaceChildren(...tables.map((table) => table.root));
    }
    const length = Math.ceil(learners.length / count);
    for (const [place, table] of tables.entries()) table.draw(learners.slice(place * length, (place + 1) * length));
    const figures = {
      all: learners.length,
      handed: learners.filter((row) => row.receipt).length,
      stuck: learners.filter((row) => row.cells.some((cell) => cell.state === "stuck")).length,
    };
    summary.textContent = learners.length
      ? gettext("Handed in: {handed} of {all}. Stuck: {stuck}.", figures)
      : gettext("Each learner gets a row here when they join, or when you add their homework.");
    rule.textContent = `${gettext("Click a cell to see the answer, or a step to see all its answers.")} ${book.rule}`;
  }

  return { root: element("div", {}, element("header", {}, summary, legend), sheet, rule), draw };
}

function gridTable(book, isNarrow) {
  const headings = book.steps.map((step, index) => stepHeading(book, step, index + 1, isNarrow));
  const [first, last] = [gettext("Learner"), gettext("Handed in")].map((text) => element("th", { scope: "col" }, text));
  const head = element("thead", {}, element("tr", {}, first, ...headings.map((each) => each.root), last));
  const body = element("tbody");
  const drawRows = learnerList(body, (id) => learnerRow(book, id));
  const root = element("table", { "aria-label": gettext("Learners by steps") }, head, body);
  root.classList.toggle("narrow", isNarrow);
  root.style.setProperty("--steps", book.steps.length);
  return {
    root,
    draw(learners) {
      for (const heading of headings) heading.draw();
      drawRows(learners);
    },
  };
}

function stepHeading(book, { title, kind }, number, isNarrow) {
  const count = element("small");
  const properties = { type: "button", disabled: kind === "text", onclick: () => book.openQuestion(number) };
  const opener = element("button", properties, element("b", {}, `${number}. ${title}`), count);
  const root = element("th", { scope: "col", title: `${title} (${KINDS[kind]})` }, opener);
  const isDone = ({ cells }) => (kind === "text" ? cells[number - 1].state !== "none" : cells[number - 1].answer);
  return {
    root,
    draw() {
      const isClosed = book.closed.includes(number);
      const done = `${book.learners.filter(isDone).length}/${book.learners.length}`;
      count.textContent = isClosed ? gettext("Closed") : isNarrow ? done : `${KINDS[kind]} · ${done}`;
      root.classList.toggle("closed", isClosed);
    },
  };
}

function learnerRow(book, id) {
  const onclick = () => book.openWork(id);
  const name = element("button", { type: "button", dir: "auto", title: gettext("See this learner's work"), onclick });
  const cells = book.steps.map((_, index) =>
    element("button", { type: "button", onclick: () => book.openAnswer(id, index + 1) }, shape("none")),
  );
  const handedIn = element("td");
  const places = cells.map((cell) => element("td", {}, cell));
  let drawn;
  return {
    root: element("tr", {}, element("th", { scope: "row" }, name), ...places, handedIn),
    draw(row) {
      if (row === drawn) return;
      drawn = row;
      name.textContent = row.name;
      handedIn.textContent = row.receipt ? gettext("Yes") : "";
      handedIn.title = row.receipt ? timeOf(row.receipt.made) : "";
      for (const [index, { state }] of row.cells.entries()) {
        const words = { name: row.name, step: index + 1, state: STATES[state] };
        cells[index].firstChild.className = `marking-shape ${state}`;
        cells[index].dataset.state = state;
        cells[index].title = gettext("{name}, step {step}: {state}", words);
        cells[index].setAttribute("aria-current", row.online && row.step === index + 1 && "step");
      }
    },
  };
}
