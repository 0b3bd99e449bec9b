// A class card's camera: the preview, and the button that records while it is held.

import { openCamera, photoButton } from "./camera.js";
import { button, element } from "./element.js";

const BETWEEN_FRAMES = 150; // ms
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// `record` is given a function that takes frames for as long as the button is held.
export function recorder({ record, onFiles, onClose }) {
  const video = element("video", { "aria-label": gettext("The camera's picture") });
  const hold = button(gettext("Hold to record"), null, { className: "studio-button studio-hold", disabled: true });
  hold.dataset.key = "space"; // or Space would also press Train in projector mode
  const flip = button(gettext("Other camera"), () => camera.flip().catch(close), { hidden: true });
  const closing = button(gettext("Close camera"), close);
  const advice = element("small", {}, gettext("Move the thing a little while you hold the button, or Space."));
  const root = element("div", { className: "studio-recorder" }, video, element("div", {}, hold, flip, closing), advice);
  let [camera, recording, closed] = [null, null, false];

  function start() {
    if (recording || !camera) return;
    const mine = {};
    recording = mine;
    root.classList.add("recording");
    record(async (add) => {
      do {
        const next = pause(BETWEEN_FRAMES);
        if (video.videoWidth) add(new File([await camera.jpeg()], "camera.jpg"));
        await next;
      } while (recording === mine);
    }, stop);
  }

  function stop() {
    recording = null;
    root.classList.remove("recording");
  }

  function onSpace(event) {
    const isOurs = event.target === hold || !event.target.closest("input, textarea, select, button, summary, a");
    if (event.key !== " " || !(isOurs || recording)) return;
    event.preventDefault();
    if (event.type === "keyup") stop();
    else if (!event.repeat) start();
  }

  const listeners = { keydown: onSpace, keyup: onSpace, blur: stop, pointerup: stop, pointercancel: stop };
  for (const [type, listener] of Object.entries(listeners)) addEventListener(type, listener);
  hold.onpointerdown = (event) => event.button === 0 && start();
  hold.oncontextmenu = (event) => event.preventDefault(); // a long touch would open the menu
  hold.onclick = (event) => {
    if (!event.isTrusted || event.detail || event.pointerType || recording) return;
    start(); // Enter, or a screen reader, takes one photo
    stop();
  };

  function close() {
    if (closed) return;
    closed = true;
    stop();
    camera?.close();
    for (const [type, listener] of Object.entries(listeners)) removeEventListener(type, listener);
    const hadFocus = root.contains(document.activeElement);
    root.remove();
    onClose(hadFocus);
  }

  openCamera(video).then(
    (opened) => {
      if (closed) return opened.close();
      [camera, hold.disabled, flip.hidden] = [opened, false, !opened.canFlip];
      hold.focus({ preventScroll: true });
    },
    (error) => {
      root.className = "studio-no-camera";
      const instead = gettext("On a phone or a tablet, you can still take photos one by one.");
      root.replaceChildren(
        element("p", { role: "alert" }, `${error.message} ${instead}`),
        element("div", {}, photoButton(gettext("Take a photo"), onFiles, { capture: true }), closing),
      );
    },
  );
  return { root, close };
}
