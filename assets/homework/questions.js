// The ways to answer. Each is given the step, its stored answer and `save`, and gives `node` and perhaps `onMoment`.
// All HTML here comes from lab/lessons/prose.py, which lets nothing run.

import { element } from "../live/element.js";

const caption = (text) => element("p", { className: "caption" }, text);
const MARKED_LATER = gettext("You get the mark from your teacher. You can change your answer until you hand it in.");

function guess(step, answer, save) {
  if (!answer) {
    const option = (innerHTML, place) =>
      element("button", { type: "button", innerHTML, onclick: () => save({ sent: { option: place } }) });
    const options = element("div", { className: "options" }, ...step.options.map(option));
    return { node: element("div", {}, options, caption(gettext("Choose your guess. Then the recording plays."))) };
  }
  const [node, { html, agrees }] = [element("div", { role: "status" }), step.feedback[answer.sent.option]];
  return {
    node,
    onMoment(moment) {
      if (!moment) [node.className, node.innerHTML] = ["note", step.options[answer.sent.option]];
      else if (moment.changed) [node.className, node.innerHTML] = ["caption", step.earlier];
      else [node.className, node.innerHTML] = [agrees ? "note good" : "note", html];
    },
  };
}

function choice(step, answer, save) {
  function option(innerHTML, place) {
    const onchange = () => save({ sent: { option: place } });
    const input = element("input", { type: "radio", name: "option", checked: answer?.sent.option === place, onchange });
    return element("label", {}, input, element("span", { innerHTML }));
  }
  const group = { className: "options", role: "radiogroup", "aria-labelledby": "question" };
  return { node: element("div", {}, element("div", group, ...step.options.map(option)), caption(MARKED_LATER)) };
}

function typed(step, answer, save, limits) {
  const isNumber = step.kind === "number";
  const box = element(isNumber ? "input" : "textarea", {
    value: answer?.sent.text ?? "",
    maxLength: isNumber ? 60 : limits.answer,
    placeholder: isNumber ? gettext("Type a number") : gettext("Write your answer"),
    autocomplete: "off",
    dir: "auto",
    "aria-labelledby": "question",
  });
  const remark = caption(MARKED_LATER);
  box.oninput = () => {
    save(box.value.trim() ? { sent: { text: box.value } } : null);
    const lacksDigit = isNumber && box.value.trim() && !/\p{Nd}/u.test(box.value);
    remark.textContent = lacksDigit ? gettext("Write the number in digits, such as 12.") : MARKED_LATER;
  };
  const undo = gettext("This question is about the experiment as it starts. Undo your changes to answer it.");
  const other = element("p", { role: "status" });
  return {
    node: element("div", {}, element("div", { className: "typed" }, box, step.unit), other, remark),
    // A figure is marked on the step's own experiment, so it can be given only while that is on show.
    onMoment(moment) {
      if (!step.needs_own_run) return;
      box.disabled = !moment || moment.changed;
      other.textContent = moment?.changed ? undo : "";
    },
  };
}

function goal(step, answer, save) {
  const conditions = element("ul", {}, ...step.goals.map((text) => element("li", {}, text)));
  const [standing, kept] = [element("div", { role: "status" }), caption("")];

  function showKept(words) {
    kept.textContent = words
      ? gettext("This is kept as your answer: {model}.", { model: words })
      : gettext("Change the settings until the model meets the goal.");
  }

  showKept(answer?.words);
  return {
    node: element("div", { className: "blocks" }, conditions, standing, kept),
    // As in the lab, a model that meets the goal becomes the answer by itself.
    onMoment(moment, place) {
      standing.hidden = !moment?.answer;
      if (standing.hidden) return;
      const { met, figures } = moment;
      const verdict = met ? gettext("This model meets the goal.") : gettext("This model does not meet the goal.");
      standing.className = met ? "note good" : "note";
      standing.replaceChildren(element("strong", {}, verdict), ` ${figures}`);
      if (!met) return;
      save({ sent: moment.answer, words: figures, place });
      showKept(figures);
    },
  };
}

export const QUESTIONS = { guess, choice, number: typed, written: typed, goal };
