// Each learner's receipt and total, and returning the marks.

import { button, element } from "../element.js";
import { learnerList } from "./learner_list.js";
import { timeOf } from "./states.js";

export function totalsView(book) {
  const titles = [gettext("Learner"), gettext("Answered"), gettext("Total"), gettext("Handed in"), gettext("Receipt")];
  const head = element(
    "tr",
    {},
    ...[...titles, gettext("Marks"), gettext("Work")].map((text) => element("th", { scope: "col" }, text)),
  );
  const body = element("tbody");
  const table = element("table", { "aria-label": gettext("Totals") }, element("thead", {}, head), body);
  const returning = button("", () => ask("return", aboutReturn), { className: "studio-button primary" });
  const collecting = button("", () => ask("collect", aboutCollect));
  const [aboutReturn, aboutCollect] = [element("span"), element("span")];
  const actions = element("div", { className: "marking-actions" }, returning, aboutReturn, collecting, aboutCollect);
  const drawRows = learnerList(body, line);

  function send(action, learner) {
    book.unsaved.flush();
    book.send({ do: action, learner });
  }

  function ask(action, about) {
    if (confirm(about.textContent)) send(action);
  }

  function line(id) {
    const cells = [element("th", { scope: "row", dir: "auto" }), ...[...titles].map(() => element("td"))];
    const title = gettext("The learner can then change their answers, and hand in again.");
    const giveBack = button(gettext("Give back"), () => send("give_back", id), { title });
    return {
      root: element("tr", {}, ...cells, element("td", {}, giveBack)),
      draw({ name, answered, total, receipt, ...row }) {
        const waiting = row.cells.filter((cell) => cell.state === "waiting").length;
        const marks = waiting ? gettext("To mark: {count}", { count: waiting }) : receipt ? gettext("Ready") : "";
        const handed = receipt ? [timeOf(receipt.made), receipt.code] : ["–", ""];
        const texts = [name, answered, total, ...handed, receipt?.returned && !waiting ? gettext("Returned") : marks];
        for (const [place, text] of texts.entries()) cells[place].textContent = text;
        giveBack.hidden = !receipt;
      },
    };
  }

  return {
    root: element("div", {}, actions, element("div", { className: "sheet", tabIndex: 0 }, table)),
    draw() {
      const ready = book.learners.filter(({ receipt }) => receipt && !receipt.returned);
      const open = book.learners.filter(({ receipt, cells }) => !receipt && cells.some((cell) => cell.answer));
      const unmarked = ready.flatMap((row) => row.cells).filter((cell) => cell.state === "waiting").length;
      returning.textContent = gettext("Return the marks ({count})", { count: ready.length });
      returning.disabled = !ready.length;
      aboutReturn.textContent = [
        gettext("Learners who have handed in then see their marks, your comments and the right answers."),
        unmarked ? gettext("Answers that still wait for your mark: {count}.", { count: unmarked }) : "",
      ].join(" ");
      collecting.textContent = gettext("Collect the rest ({count})", { count: open.length });
      aboutCollect.textContent = gettext(
        "This hands in for those who have answered but not handed in. They can then change nothing.",
      );
      collecting.hidden = aboutCollect.hidden = !open.length;
      drawRows(book.learners);
    },
  };
}
