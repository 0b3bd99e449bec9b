// The live view's link: frames in, commands out.

import { keepOpen } from "./socket.js";
import { unpack } from "./unpack.js";

const TOO_MANY_TABS = 4429;

export function connect(project, onFrame, onLost) {
  let drawing;
  const batch = { frames: [] };

  function playBatch() {
    batch.timer = null;
    if (!batch.frames.length) return;
    onFrame(batch.frames.shift());
    batch.due = Math.max(batch.due ?? 0, performance.now() - batch.gap / 2) + batch.gap;
    const next = () => {
      batch.drawing = requestAnimationFrame(playBatch);
    };
    batch.timer = setTimeout(next, batch.due - performance.now());
  }

  // Returns the frames that were still to be shown.
  function stopBatch() {
    clearTimeout(batch.timer);
    cancelAnimationFrame(batch.drawing);
    batch.timer = batch.due = null;
    return batch.frames.splice(0);
  }

  // A frame holds only what has changed, so none may be skipped. A lone one, such as the answer to a click, cannot wait.
  function receive(message) {
    if (!message.batch) return [...stopBatch(), message].forEach(onFrame);
    batch.frames.push(...message.batch);
    batch.gap = (1000 * message.seconds) / batch.frames.length;
    if (!batch.timer) playBatch();
  }

  // A hidden tab gets no animation frames, so it stops asking for more.
  function arrive(data) {
    drawing = requestAnimationFrame(() => {
      socket.send({ do: "ack" });
      receive(unpack(data));
    });
  }

  function forgetFrames() {
    cancelAnimationFrame(drawing);
    stopBatch();
  }

  const socket = keepOpen(`socket?${new URLSearchParams({ project })}`, arrive, ({ code, reason }) => {
    forgetFrames(); // a new socket is told everything again
    onLost(code === TOO_MANY_TABS ? reason : gettext("No connection to the lab. Trying again…"));
  });
  return {
    send: socket.send,
    close() {
      forgetFrames();
      socket.close();
    },
  };
}
