// Going back along the curves, by pointer or keyboard.

import { sizeOf } from "./canvas.js";
import { chartArea, lastOnAxis, valueText } from "./chart.js";
import { setText } from "./panel.js";

const LONGEST_WAIT_FOR_AN_ANSWER = 1500; // ms

export function listenOnChart(chart, view, look, column, send) {
  let asked = {};

  function showTip(text) {
    chart.lastElementChild.hidden = !text;
    setText(chart.lastElementChild, text);
  }

  function goTo(step) {
    asked = { step: Math.max(0, Math.min(view.status.last, step)), run: view.status.run, at: performance.now() };
    send({ do: "view", step: asked.step });
  }

  chart.onpointerdown = chart.onpointermove = (event) => {
    if (!view.status?.last || view.layout.steps === 1) return;
    const box = chartArea(sizeOf(chart, look));
    const share = ((event.clientX - chart.getBoundingClientRect().left) / look.scale - box.left) / box.width;
    const step = Math.max(0, Math.min(view.status.last, Math.round(share * lastOnAxis(view))));
    const [training, validation] = [0, 1].map((i) =>
      valueText(view.curves[4 * step + column() + i], column() && view.layout.percent),
    );
    const values = gettext("training {training}, validation {validation}", { training, validation });
    showTip(`${gettext("{name}: {step}", { name: view.layout.stepName, step })}\n${values}`);
    if (event.type === "pointerdown" && !event.button) chart.setPointerCapture(event.pointerId);
    // A finger that lands on the chart may only be scrolling the page.
    const scrolling = event.type === "pointerdown" && event.pointerType === "touch";
    if (chart.hasPointerCapture(event.pointerId) && !scrolling) goTo(step);
  };
  chart.onpointerleave = () => showTip("");
  chart.onkeydown = (event) => {
    if (!view.status) return;
    const { last, run } = view.status;
    // Quick presses add up, though the server has not yet answered the earlier ones.
    const isRecent = asked.run === run && performance.now() - asked.at < LONGEST_WAIT_FOR_AN_ANSWER;
    const step = isRecent ? asked.step : view.status.step;
    const leap = Math.ceil(last / 20);
    const one = event.shiftKey || look.scale > 1 ? leap : 1; // a class could not see one step of thousands
    const to = {
      ArrowLeft: step - one,
      ArrowRight: step + one,
      PageDown: step - leap,
      PageUp: step + leap,
      Home: 0,
      End: last,
    }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    // A recording has only some steps, so a key goes on to the next of those.
    const recorded = view.recordedSteps ?? [];
    goTo((to > step ? recorded.find((each) => each >= to) : recorded.findLast((each) => each <= to)) ?? to);
  };
  chart.onblur = () => {
    asked = {};
  };
}
