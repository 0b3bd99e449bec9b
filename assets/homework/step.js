// One step of the lesson: its words and its question, beside its picture.

import { element } from "../live/element.js";
import { createBlocks } from "./blocks.js";
import { createExperiment } from "./experiment.js";
import { fromTemplate, releaseRemovedParts } from "./parts.js";
import { QUESTIONS } from "./questions.js";

const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export function showStep(main, recording, notebook, number, hasJustGuessed = false) {
  const [step, answer] = [recording.steps[number - 1], notebook.read().answers[number]];
  main.replaceChildren(fromTemplate("step"));
  releaseRemovedParts();
  const part = (name) => main.querySelector(`.step-${name}`);
  const waits = step.kind === "guess" && !answer;
  main.querySelector("h1").textContent = step.title;
  part("opening").innerHTML = step.before;
  part("question").innerHTML = step.question;
  part("credit").hidden = !step.credit;
  part("credit").append(element("p", {}, step.credit));
  part("onward").href = `#${number < recording.steps.length ? number + 1 : "end"}`;
  part("onward").hidden = waits;
  part("terms").hidden = !step.terms.length;
  for (const [term, innerHTML] of step.terms)
    part("terms").append(element("p", {}, element("strong", {}, `${term}. `), element("span", { innerHTML })));
  part("columns").classList.toggle("question-first", ["guess", "goal"].includes(step.kind) && !waits);
  part("columns").classList.toggle("words-only", !step.stops.length);

  function save(given) {
    notebook.setAnswer(number, given);
    if (!waits) return;
    showStep(main, recording, notebook, number, true);
    part("answer").focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  const question = QUESTIONS[step.kind]?.(step, answer, save, recording.limits);
  if (question) part("answer").append(question.node);
  if (waits) {
    const preview = createBlocks({ pool: recording.pool });
    part("picture").append(preview.node);
    preview.show(step.preview);
  } else if (step.stops.length) {
    let words;
    const experiment = createExperiment(step.stops, recording.pool, (moment, place) => {
      question?.onMoment?.(moment, place);
      part("restore").hidden = !moment?.changed;
      if (words === (moment?.words ?? null)) return;
      words = moment?.words ?? null;
      if (moment) part("finding").innerHTML = recording.pool[words].html;
      else part("finding").textContent = gettext("Watch the picture. The explanation comes when the experiment ends.");
    });
    part("picture").append(experiment.node);
    part("restore").onclick = () => experiment.go(0);
    // A newer file of the same lesson may have recorded other stops.
    const [stop, place] = answer?.place?.[0] < step.stops.length ? answer.place : [0];
    experiment.go(stop, place, hasJustGuessed && !stillness.matches);
  }
}
