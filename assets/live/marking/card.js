// One learner's answer to one step, with the teacher's mark and comment.

import { button, element } from "../element.js";
import { STATES, shape } from "./states.js";

const LONGEST_COMMENT = 2000;

export function answerCard(book, learner, number) {
  let [cell, step] = [];
  const name = element("b", { dir: "auto" });
  const state = shape("none");
  const answer = element("p", { dir: "auto" });
  const remark = element("small");
  const points = element("input", { type: "text", inputMode: "decimal" });
  const outOf = element("span");
  const quick = (text, title, value) => button(text, () => give(value()), { title, "aria-label": title, tabIndex: -1 });
  const full = quick("✓", gettext("Give the full mark"), () => step.most);
  const zero = quick("✕", gettext("Give no marks"), () => 0);
  const mark = element("div", { className: "marking-points" }, full, zero, points, outOf);
  const placeholder = gettext("Comment for the learner");
  const comment = element("textarea", { rows: 2, dir: "auto", maxLength: LONGEST_COMMENT, placeholder });
  const mistake = element("small", { className: "marking-mistake", role: "alert" });
  const words = element("div", {}, answer, remark, mistake);
  const root = element("div", { className: "marking-card" }, element("div", {}, state, name), words, mark, comment);
  const put = (field, value) => book.unsaved.put(learner, number, cell.revision, field, value);

  // A comma may be the decimal sign. What is no mark counts as none, so that the 1 of a mistyped 15 does not stay.
  function readPoints() {
    const value = points.value.trim() ? Number(points.value.replace(",", ".")) : null;
    const isMark = value === null || (value >= 0 && value <= step.most);
    points.setCustomValidity(isMark ? "" : gettext("Type a mark from 0 to {most}.", { most: step.most }));
    mistake.textContent = points.validationMessage;
    put("points", isMark ? value : null);
  }

  function give(value) {
    points.value = value;
    readPoints();
  }

  points.oninput = readPoints;
  points.onfocus = () => points.select();
  points.onblur = () => points.validity.valid && show(points, "points");
  comment.oninput = () => put("comment", comment.value);
  // Enter goes on after a mistyped mark too, as the next keys are meant for the next learner.
  root.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    const next = root.nextElementSibling?.querySelector(step.most ? "input" : "textarea");
    event.preventDefault();
    next?.focus();
    next?.scrollIntoView({ block: "nearest" });
  };

  function show(box, field) {
    const value = (book.unsaved.find(learner, number, field) ?? cell)[field] ?? "";
    box.value = typeof value === "number" ? formatNumber(value) : value;
  }

  return {
    root,
    draw(row) {
      const most = step?.most;
      [cell, step] = [row.cells[number - 1], book.steps[number - 1]];
      if (step.most !== most && !points.validity.valid) readPoints();
      name.textContent = row.name;
      state.className = `marking-shape ${cell.state}`;
      state.title = STATES[cell.state];
      answer.textContent = cell.answer || gettext("No answer");
      answer.classList.toggle("empty", !cell.answer);
      remark.textContent = cell.remark;
      mark.hidden = !step.most;
      outOf.textContent = `/ ${step.most}`;
      points.ariaLabel = gettext("Mark for {name}", { name: row.name });
      comment.ariaLabel = gettext("Comment for {name}", { name: row.name });
      if (document.activeElement !== points && points.validity.valid) show(points, "points");
      if (document.activeElement !== comment) show(comment, "comment");
    },
  };
}
