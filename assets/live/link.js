// The live view's link: frames in, commands out.

import { keepOpen } from "./socket.js";

const TOO_MANY_TABS = 4429;
const ARRAYS = { uint8: Uint8Array, float32: Float32Array };

function unpack(buffer, start = 0) {
  const length = new DataView(buffer).getUint32(start, true);
  const header = new TextDecoder().decode(new Uint8Array(buffer, start + 4, length));
  const body = start + 4 + length;
  return JSON.parse(header, (_, value) => {
    if (value?.array === "frame") return unpack(buffer, body + value.offset);
    return value?.array in ARRAYS ? new ARRAYS[value.array](buffer, body + value.offset, value.length) : value;
  });
}

export function connect(onFrame, onLost) {
  let drawing;
  const reel = { frames: [] };

  function playReel() {
    reel.timer = null;
    if (!reel.frames.length) return;
    onFrame(reel.frames.shift());
    reel.due = Math.max(reel.due ?? 0, performance.now() - reel.gap / 2) + reel.gap;
    const next = () => {
      reel.drawing = requestAnimationFrame(playReel);
    };
    reel.timer = setTimeout(next, reel.due - performance.now());
  }

  // Returns the frames that were still to be shown.
  function stopReel() {
    clearTimeout(reel.timer);
    cancelAnimationFrame(reel.drawing);
    reel.timer = reel.due = null;
    return reel.frames.splice(0);
  }

  // A frame holds only what has changed, so none may be skipped. A lone one, such as the answer to a click, cannot wait.
  function receive(message) {
    if (!message.reel) return [...stopReel(), message].forEach(onFrame);
    reel.frames.push(...message.reel);
    reel.gap = (1000 * message.seconds) / reel.frames.length;
    if (!reel.timer) playReel();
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
    stopReel();
  }

  const socket = keepOpen("socket", arrive, ({ code, reason }) => {
    forgetFrames(); // a new socket is told everything again
    onLost(code === TOO_MANY_TABS ? reason : "No connection to the lab. Trying again…");
  });
  return {
    send: socket.send,
    close() {
      forgetFrames();
      socket.close();
    },
  };
}
