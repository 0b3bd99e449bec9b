// A socket to the lab that comes back after it drops.

export function keepOpen(path, onMessage, onLost = () => {}) {
  const address = new URL(`../${path}`, import.meta.url);
  address.protocol = address.protocol.replace("http", "ws");
  let socket;
  let retry;

  function open() {
    socket = new WebSocket(address);
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => onMessage(data);
    socket.onclose = (why) => {
      onLost(why);
      retry = setTimeout(open, 1000);
    };
  }

  function drop() {
    clearTimeout(retry);
    socket.onclose = socket.onmessage = null;
    socket.close();
  }

  // A socket that was cut off with the Wi-Fi may never say so.
  function reopen() {
    drop();
    onLost({});
    open();
  }

  open();
  addEventListener("online", reopen);
  return {
    send(message) {
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
    },
    close() {
      removeEventListener("online", reopen);
      drop();
    },
  };
}
