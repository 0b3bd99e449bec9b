// The teacher's view of an assignment: the grid, marking and the totals. All three follow one socket.

import { renderer } from "../component.js";
import { button, element } from "../element.js";
import { keepOpen } from "../socket.js";
import { answerDialog } from "./dialog.js";
import { outbox } from "./outbox.js";
import { progressGrid } from "./progress.js";
import { questionView } from "./question.js";
import { totalsView } from "./totals.js";

const isProjected = () => document.documentElement.classList.contains("projector");

export default renderer(".marking", (root, { assignment, identity }) => {
  let [page, projected, connected, refusal] = [null, false, true, ""];
  const rows = new Map();
  const unsaved = outbox(`marks ${identity}`, (command) => socket.send(command), showStatus);
  const socket = keepOpen(`grid/${assignment}`, receive, () => {
    connected = false;
    showStatus();
  });
  const book = {
    steps: [],
    learners: [],
    closed: [],
    rule: "",
    unsaved,
    send: (command) => socket.send(command),
    openWork: (learner) => page.setTriggerValue("work", { learner }),
    openAnswer: (learner, step) => dialog.open(learner, step),
    openQuestion(step) {
      views.mark.choose(step);
      show("mark");
    },
  };
  const views = { progress: progressGrid(book), mark: questionView(book), totals: totalsView(book) };
  const titles = { progress: gettext("Progress"), mark: gettext("Mark"), totals: gettext("Totals and return") };
  const tabs = Object.keys(views).map((name) => button(titles[name], () => show(name), { "data-view": name }));
  const hiding = element("input", { type: "checkbox", onchange: hideNames });
  const status = element("span", { className: "marking-status", role: "status" });
  const dialog = answerDialog(book);
  const body = element("div");
  let shown = sessionStorage.getItem(`view ${identity}`) ?? "progress";
  hiding.checked = Boolean(sessionStorage.getItem("names hidden"));
  const label = element("label", {}, hiding, gettext("Hide names"));
  const bar = element("div", { className: "marking-bar" }, element("div", { role: "group" }, ...tabs), status, label);
  root.replaceChildren(bar, body, dialog.root);

  function receive(data) {
    const news = JSON.parse(data);
    if (news.steps) [book.steps, book.rule] = [news.steps, news.rule];
    for (const row of news.rows) rows.set(row.id, row);
    for (const id of rows.keys()) if (news.present?.includes(id) === false) rows.delete(id);
    connected = true;
    if (news.reply) refusal = news.reply.error;
    if (news.reply && !news.reply.retry) unsaved.acknowledge(news.reply.id);
    draw();
  }

  function hideNames() {
    sessionStorage.setItem("names hidden", hiding.checked ? "yes" : "");
    draw();
  }

  // Hidden names also change places, as the alphabet would give them away.
  function learners() {
    const all = [...rows.values()];
    if (!hiding.checked) return all.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
    all.sort((a, b) => a.shuffled - b.shuffled);
    return all.map((row, place) => ({ ...row, name: gettext("Learner {number}", { number: place + 1 }) }));
  }

  function show(name) {
    shown = name;
    sessionStorage.setItem(`view ${identity}`, name);
    draw();
  }

  function showStatus() {
    const saving = unsaved.size() ? gettext("Saving…") : shown === "mark" ? gettext("All marks are saved.") : "";
    const lost = gettext("The lab does not answer. What you type waits in this browser.");
    status.textContent = connected ? refusal || saving : lost;
    status.classList.toggle("problem", !connected || Boolean(refusal));
  }

  function draw() {
    book.learners = learners();
    for (const tab of tabs) tab.setAttribute("aria-pressed", tab.dataset.view === shown);
    showStatus();
    if (!book.steps.length) return;
    const waiting = book.learners.flatMap((row) => row.cells).filter((cell) => cell.state === "waiting").length;
    tabs[1].textContent = waiting ? gettext("Mark ({count} waiting)", { count: waiting }) : titles.mark;
    if (body.firstChild !== views[shown].root) body.replaceChildren(views[shown].root);
    views[shown].draw();
    dialog.draw();
  }

  return {
    update(component) {
      [page, book.closed] = [component, component.data.closed];
      if (isProjected() && !projected) {
        hiding.checked = true;
        hideNames();
      }
      projected = isProjected();
      draw();
    },
    stop() {
      unsaved.stop();
      socket.close();
    },
  };
});
