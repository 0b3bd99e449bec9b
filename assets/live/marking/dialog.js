// The answer behind one cell of the grid.

import { button, element } from "../element.js";
import { answerCard } from "./card.js";

export function answerDialog(book) {
  const root = element("dialog", { className: "marking-dialog", role: "dialog", "aria-label": gettext("An answer") });
  let [learner, card] = [];
  root.onclick = ({ target }) => target === root && root.close();

  function draw() {
    const row = book.learners.find((each) => each.id === learner);
    if (row) card?.draw(row);
    else root.close();
  }

  function open(id, number) {
    const { title, question, kind } = book.steps[number - 1];
    [learner, card] = [id, kind === "text" ? null : answerCard(book, id, number)];
    const work = button(gettext("See this learner's work"), () => {
      root.close();
      book.openWork(id);
    });
    const close = button(gettext("Close"), () => root.close(), { autofocus: true });
    const asked = element("p", {}, question || gettext("This step asks no question."));
    const heading = element("h3", {}, `${number}. ${title}`);
    root.replaceChildren(element("div", {}, heading, asked, card?.root, element("footer", {}, work, close)));
    draw();
    root.showModal();
  }

  return { root, draw, open };
}
