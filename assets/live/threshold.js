// The threshold, dragged on the histogram of scores. The server has counted the mistakes at every stop.

import { renderer } from "./component.js";

const KEY_PAUSE = 450; // ms without a key before the threshold is sent
const ANSWER_WAIT = 5000; // ms after which a threshold that the server did not take is given up
const KEYS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, Home: -Infinity, End: Infinity };

function mount(root) {
  const part = (name) => root.querySelector(`[data-part=${name}]`);
  const [plot, handle] = [part("plot"), part("handle")];
  let data, send, timer;
  let chosen; // the learner's threshold, until the server has it
  let sent; // the last one sent, while its answer is awaited
  let pointer; // the id of the one that drags

  function nearest(values, wanted) {
    const distances = values.map((value) => Math.abs(value - wanted));
    return distances.indexOf(Math.min(...distances));
  }

  const stop = () => nearest(data.thresholds, chosen ?? data.threshold);

  function show() {
    const at = stop();
    const [label, misses, alarms] = [data.labels[at], data.misses[at], data.alarms[at]];
    root.style.setProperty("--at", `${100 * data.places[at]}%`);
    part("value").textContent = label;
    part("misses").textContent = formatNumber(misses);
    part("alarms").textContent = formatNumber(alarms);
    handle.setAttribute("aria-valuenow", Math.round(100 * data.places[at]));
    const words = gettext("{label}. Misses: {misses}. False alarms: {alarms}.", { label, misses, alarms });
    handle.setAttribute("aria-valuetext", words);
  }

  function drawBars() {
    const tallest = Math.max(1, ...data.bars.flat());
    root.querySelectorAll(".threshold-side").forEach((side, which) => {
      side.style.setProperty("--colour", data.colours[which]);
      for (const layer of side.querySelectorAll(".threshold-bars")) {
        const bars = data.bars[which].map((count) => {
          const bar = document.createElement("i");
          bar.style.height = count ? `max(2px, ${(100 * count) / tallest}%)` : "0";
          return bar;
        });
        layer.replaceChildren(...bars);
      }
      // Each side's tallest bar is given its count, on the side of it where there is room.
      const [counts, label] = [data.bars[which], side.querySelector(".threshold-most")];
      const most = Math.max(...counts);
      const place = (counts.indexOf(most) + 0.5) / counts.length;
      label.textContent = most ? formatNumber(most) : "";
      label.style.cssText = `--place: ${100 * place}%; --height: ${(100 * most) / tallest}%; --half: ${50 / counts.length}%`;
      label.classList.toggle("before", place > 0.5);
    });
  }

  function choose(at) {
    clearTimeout(timer);
    timer = undefined;
    chosen = data.thresholds[Math.min(Math.max(at, 0), data.thresholds.length - 1)];
    show();
  }

  function giveUp() {
    clearTimeout(timer);
    chosen = pointer = timer = undefined;
    show();
  }

  function commit() {
    if (chosen === data.threshold && sent === undefined) return giveUp();
    sent = chosen;
    send(chosen);
    timer = setTimeout(() => {
      sent = undefined;
      giveUp();
    }, ANSWER_WAIT);
  }

  function follow({ clientX }) {
    const { left, width } = plot.getBoundingClientRect();
    choose(nearest(data.places, (clientX - left) / width));
  }

  plot.onpointerdown = (event) => {
    if (data.fixed || event.button) return;
    event.preventDefault();
    pointer = event.pointerId;
    plot.setPointerCapture(pointer);
    handle.focus({ preventScroll: true });
    follow(event);
  };
  plot.onpointermove = (event) => event.pointerId === pointer && follow(event);
  plot.onpointerup = (event) => {
    if (event.pointerId !== pointer) return;
    pointer = undefined;
    commit();
  };
  plot.onpointercancel = giveUp; // the finger scrolls the page instead
  handle.onkeydown = (event) => {
    if (event.key === "Escape" && pointer !== undefined) return giveUp();
    if (data.fixed || !(event.key in KEYS) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    choose(stop() + KEYS[event.key] * (event.shiftKey ? 10 : 1));
    timer = setTimeout(commit, KEY_PAUSE);
  };

  return {
    update(component) {
      data = component.data;
      send = (threshold) => component.setTriggerValue("threshold", threshold);
      if (sent === data.threshold) {
        if (chosen === sent && pointer === undefined) giveUp();
        sent = undefined;
      }
      for (const [name, text] of Object.entries(data.words)) part(name).textContent = text;
      handle.setAttribute("aria-label", data.name);
      handle.setAttribute("aria-disabled", data.fixed);
      root.classList.toggle("fixed", data.fixed);
      drawBars();
      show();
    },
    stop: () => clearTimeout(timer),
  };
}

export default renderer(".threshold", mount);
