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
  const points = element("input", { type: "number", min: 0, step: "any", inputMode: "decimal" });
  const outOf = element("span");
  const quick = (text, title, value) => button(text, () => give(value()), { title, "aria-label": title, tabIndex: -1 });
  const full = quick("✓", gettext("Give the full mark"), () => step.most);
  const zero = quick("✕", gettext("Give no marks"), () => 0);
  const mark = element("div", { className: "marking-points" }, full, zero, points, outOf);
  const placeholder = gettext("Comment for the learner");
  const comment = element("textarea", { rows: 2, dir: "auto", maxLength: LONGEST_COMMENT, placeholder });
  const words = element("div", {}, answer, remark);
  const root = element("div", { className: "marking-card" }, element("div", {}, state, name), words, mark, comment);
  const put = (field, value) => book.unsaved.put(learner, number, cell.revision, field, value);

  function give(value) {
    points.value = value;
    put("points", value);
  }

  points.oninput = () => points.validity.valid && put("points", points.value === "" ? null : points.valueAsNumber);
  points.onchange = () => points.reportValidity();
  points.onfocus = () => points.select();
  points.onblur = () => points.validity.valid && show(points, "points");
  points.onwheel = () => points.blur(); // or scrolling the page would change the mark
  comment.oninput = () => put("comment", comment.value);
  root.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || !points.reportValidity()) return;
    const next = root.nextElementSibling?.querySelector(step.most ? "input" : "textarea");
    event.preventDefault();
    next?.focus();
    next?.scrollIntoView({ block: "nearest" });
  };

  function show(box, field) {
    box.value = (book.unsaved.find(learner, number, field) ?? cell)[field] ?? "";
  }

  return {
    root,
    draw(row) {
      [cell, step] = [row.cells[number - 1], book.steps[number - 1]];
      name.textContent = row.name;
      state.className = `marking-shape ${cell.state}`;
      state.title = STATES[cell.state];
      answer.textContent = cell.answer || gettext("No answer");
      answer.classList.toggle("empty", !cell.answer);
      remark.textContent = cell.remark;
      [mark.hidden, points.max] = [!step.most, step.most];
      outOf.textContent = `/ ${step.most}`;
      points.ariaLabel = gettext("Mark for {name}", { name: row.name });
      comment.ariaLabel = gettext("Comment for {name}", { name: row.name });
      if (document.activeElement !== points && points.validity.valid) show(points, "points");
      if (document.activeElement !== comment) show(comment, "comment");
    },
  };
}
