// Reruns a page that follows the training. It waits while the learner drags, types, chooses or looks elsewhere.

import { renderer } from "./component.js";

const QUIET = 1500; // ms after the last key or click
const RETRY = 300; // ms
const EVENTS = ["pointerdown", "pointermove", "pointerup", "pointercancel", "keydown", "input", "dragover"];

function mount() {
  let timer;
  let [pressed, lastUse] = [false, -QUIET];

  function used({ type, buttons }) {
    if (type.startsWith("pointer")) pressed = buttons > 0 && type !== "pointercancel";
    if (type !== "pointermove") lastUse = performance.now();
  }

  const isBusy = () =>
    pressed ||
    document.hidden ||
    performance.now() - lastUse < QUIET ||
    document.querySelector("[role=dialog], [role=listbox], [data-test-script-state=running]");

  for (const name of EVENTS) addEventListener(name, used, true);
  return {
    update({ data, setTriggerValue }) {
      function tick() {
        const busy = isBusy();
        if (!busy) setTriggerValue("tick", Date.now());
        timer = setTimeout(tick, busy ? RETRY : 1000 * data.seconds);
      }
      clearTimeout(timer);
      timer = setTimeout(tick, 1000 * data.seconds);
    },
    stop() {
      clearTimeout(timer);
      for (const name of EVENTS) removeEventListener(name, used, true);
    },
  };
}

export default renderer(".ticker", mount);
