// The socket: frames in, commands out.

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
  const address = new URL("../socket", import.meta.url);
  address.protocol = address.protocol.replace("http", "ws");
  let socket;
  let retry;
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

  function send(command) {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(command));
  }

  function open() {
    socket = new WebSocket(address);
    socket.binaryType = "arraybuffer";
    // A hidden tab gets no animation frames, so it stops asking for more.
    socket.onmessage = ({ data }) => {
      drawing = requestAnimationFrame(() => {
        send({ do: "ack" });
        receive(unpack(data));
      });
    };
    socket.onclose = ({ code, reason }) => {
      cancelAnimationFrame(drawing); // a new socket is told everything again
      stopReel();
      onLost(code === TOO_MANY_TABS ? reason : "No connection to the lab. Trying again…");
      retry = setTimeout(open, 1000);
    };
  }

  function close() {
    clearTimeout(retry);
    cancelAnimationFrame(drawing);
    stopReel();
    socket.onclose = socket.onmessage = null;
    socket.close();
  }

  open();
  return { send, close };
}
