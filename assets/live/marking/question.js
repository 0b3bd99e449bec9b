// All answers to one question, to read and mark.

import { button, element } from "../element.js";
import { answerCard } from "./card.js";
import { learnerList } from "./learner_list.js";
import { KINDS } from "./states.js";

export function questionView(book) {
  let [number, drawCards] = [];
  const picker = element("select", { "aria-label": gettext("Question"), onchange: () => turnTo(Number(picker.value)) });
  const next = button(gettext("Next question"), () => turnTo(Number(picker.options[picker.selectedIndex + 1].value)));
  const most = element("input", { type: "number", min: 1, max: 100, required: true, onchange: setMost });
  const worth = element("label", { className: "aside" }, gettext("Marks for this question"), most);
  const question = element("p", { className: "marking-question" });
  const key = element("p", { className: "marking-key aside" });
  const bars = element("div", { className: "guesses" });
  const cards = element("div");
  const hint = element("small", { className: "aside" });
  const missing = element("p", { className: "marking-missing" });
  const controls = element("div", { className: "marking-bar" }, picker, next, worth);
  const root = element("div", { className: "marking-answers" }, controls, question, key, bars, hint, cards, missing);

  function setMost() {
    if (!most.reportValidity()) return;
    book.unsaved.flush();
    book.send({ do: "most", step: number, most: most.valueAsNumber });
  }

  function choose(step) {
    number = step;
    cards.replaceChildren();
    drawCards = learnerList(cards, (id) => answerCard(book, id, step));
  }

  function turnTo(step) {
    choose(step);
    draw();
  }

  const waiting = (index) => book.learners.filter((row) => row.cells[index].state === "waiting").length;

  function drawPicker() {
    const questions = [...book.steps.keys()].filter((index) => book.steps[index].kind !== "text");
    if (!picker.length) picker.append(...questions.map((index) => element("option", { value: index + 1 })));
    for (const [place, index] of questions.entries()) {
      const { title, kind } = book.steps[index];
      const words = { number: index + 1, title, kind: KINDS[kind], count: waiting(index) };
      picker.options[place].textContent = words.count
        ? gettext("{number}. {title} ({count} waiting)", words)
        : gettext("{number}. {title} ({kind})", words);
    }
    if (!number && questions.length) choose((questions.find(waiting) ?? questions[0]) + 1);
    picker.value = number;
    next.disabled = picker.selectedIndex === picker.length - 1;
  }

  function drawBars({ options }, cells) {
    const counts = options.map((_, place) => cells.filter((cell) => cell.option === place).length);
    const bar = (count) => element("i", { style: `width: ${(80 * count) / Math.max(1, ...counts)}%` });
    const pair = (text, place) => [
      element("span", {}, text),
      element("span", {}, bar(counts[place]), `${counts[place]}`),
    ];
    bars.replaceChildren(...options.flatMap(pair));
  }

  function draw() {
    drawPicker();
    controls.hidden = !number;
    question.textContent = number ? book.steps[number - 1].question : gettext("This lesson asks no question.");
    if (!number) return;
    const step = book.steps[number - 1];
    const cellOf = (row) => row.cells[number - 1];
    const answered = book.learners.filter((row) => cellOf(row).answer || cellOf(row).comment || cellOf(row).points);
    const others = book.learners.filter((row) => !answered.includes(row)).map((row) => row.name);
    key.textContent = step.key;
    worth.hidden = !step.most;
    if (document.activeElement !== most) most.value = step.most;
    hint.textContent = step.most
      ? gettext("Type a mark. Tab goes to the comment, and Enter to the next learner.")
      : gettext("A guess is never marked. You can leave a comment.");
    missing.textContent = others.length ? gettext("No answer yet: {names}", { names: others.join(", ") }) : "";
    drawBars(step, book.learners.map(cellOf));
    drawCards(answered);
  }

  return { root, draw, choose };
}
