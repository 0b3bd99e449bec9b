// The grid of learners by steps.

import { element } from "../element.js";
import { learnerList } from "./learner_list.js";
import { KINDS, STATES, shape, timeOf } from "./states.js";

export function progressGrid(book) {
  const [head, body] = [element("tr"), element("tbody")];
  const table = element("table", { "aria-label": gettext("Learners by steps") }, element("thead", {}, head), body);
  const summary = element("p", { className: "marking-summary" });
  const rule = element("small", { className: "aside" });
  const keys = Object.entries(STATES).map(([state, text]) => element("span", {}, shape(state), text));
  const here = element("span", {}, element("i", { className: "marking-here" }), gettext("Is here now"));
  const legend = element("div", { className: "marking-legend" }, ...keys, here);
  const sheet = element("div", { className: "marking-grid" }, table);
  const drawRows = learnerList(body, line);
  let counts;

  function heading(step, index) {
    const title = element("b", {}, `${index + 1}. ${step.title}`);
    const count = element("small");
    const onclick = () => book.openQuestion(index + 1);
    const disabled = step.kind === "text";
    const opener = element("button", { type: "button", title: step.title, disabled, onclick }, title, count);
    head.append(element("th", { scope: "col" }, opener));
    return count;
  }

  function line(id) {
    const name = element("button", { type: "button", dir: "auto", title: gettext("See this learner's work") });
    const cells = book.steps.map((_, index) =>
      element("button", { type: "button", onclick: () => book.openAnswer(id, index + 1) }, shape("none")),
    );
    const handedIn = element("td");
    const places = cells.map((cell) => element("td", {}, cell));
    return {
      root: element("tr", {}, element("th", { scope: "row" }, name), ...places, handedIn),
      draw(row) {
        name.textContent = row.name;
        name.onclick = () => book.openWork(id, row.step);
        handedIn.textContent = row.receipt ? timeOf(row.receipt.made) : "";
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

  return {
    root: element("div", {}, summary, legend, sheet, rule),
    draw() {
      const { learners, steps } = book;
      if (!counts) {
        head.append(element("th", { scope: "col" }, gettext("Learner")));
        counts = steps.map(heading);
        head.append(element("th", { scope: "col" }, gettext("Handed in")));
      }
      for (const [index, { kind }] of steps.entries()) {
        const done = learners.filter(({ cells }) =>
          kind === "text" ? cells[index].state !== "none" : cells[index].answer,
        );
        const isClosed = book.closed.includes(index + 1);
        counts[index].textContent = `${isClosed ? gettext("Closed") : KINDS[kind]} · ${done.length}/${learners.length}`;
        head.children[index + 1].classList.toggle("closed", isClosed);
      }
      const figures = {
        all: learners.length,
        handed: learners.filter((row) => row.receipt).length,
        stuck: learners.filter((row) => row.cells.some((cell) => cell.state === "stuck")).length,
      };
      summary.textContent = learners.length
        ? gettext("Handed in: {handed} of {all}. Stuck: {stuck}. Click a cell to see the answer.", figures)
        : gettext("Each learner gets a row here when they join, or when you add their homework.");
      rule.textContent = book.rule;
      drawRows(learners);
    },
  };
}
