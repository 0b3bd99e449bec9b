// A class's news: the stamp that wakes a page, and the leaderboard.

const RESHUFFLE = { duration: 2000, delay: 1500, easing: "ease-in-out", fill: "backwards" };
const OVERTAKE = { duration: 500, easing: "ease-in-out" };
const mounted = new WeakMap();

function listen(topic, onNews) {
  const address = new URL(`../class/${topic}`, import.meta.url);
  address.protocol = address.protocol.replace("http", "ws");
  let socket;
  let retry;

  function close() {
    clearTimeout(retry);
    if (!socket) return;
    socket.onclose = socket.onmessage = null;
    socket.close();
  }

  function open() {
    close();
    socket = new WebSocket(address);
    socket.onmessage = ({ data }) => onNews(JSON.parse(data));
    socket.onclose = () => {
      retry = setTimeout(open, 1000);
    };
  }

  open();
  // A socket that was cut off with the Wi-Fi may never say so.
  addEventListener("online", open);
  return () => {
    removeEventListener("online", open);
    close();
  };
}

// Streamlit calls a component again whenever its data or the theme changes.
function once(root, start) {
  if (!mounted.has(root)) {
    const state = {};
    const stop = start(state);
    state.unmount = () => {
      stop();
      mounted.delete(root);
    };
    mounted.set(root, state);
  }
  return mounted.get(root);
}

export function stamp({ parentElement, data, setTriggerValue }) {
  const state = once(parentElement, (page) => {
    let latest;
    const catchUp = () => latest && latest !== page.stamp && page.wake();
    // After a drop this socket may be back before Streamlit's, which then misses the first call.
    const again = setInterval(catchUp, 3000);
    const close = listen("stamp", (news) => {
      latest = news;
      if (news === "signed out") location.reload();
      else catchUp();
    });
    return () => {
      clearInterval(again);
      close();
    };
  });
  Object.assign(state, { stamp: data.stamp, wake: () => setTriggerValue("news", true) });
  return state.unmount;
}

function drawBoard(root, lines, news) {
  const body = root.querySelector(".board-rows");
  const before = new Map([...lines].map(([learner, line]) => [learner, line.offsetTop - body.offsetTop]));
  // The test scores show for a moment in the old order, and then the rows move.
  const motion = news.opened && !root.classList.contains("opened") ? RESHUFFLE : OVERTAKE;
  root.classList.toggle("opened", news.opened);
  root.querySelector(".board-remark").textContent = news.remark;
  lines.clear();
  for (const { learner, cells } of news.rows) {
    const line = root.querySelector(".board-head").cloneNode(true);
    line.className = learner === news.you ? "board-row you" : "board-row";
    for (const cell of line.children) {
      cell.role = "cell";
      cell.ariaLabel = null;
      cell.textContent = cells[cell.dataset.cell];
    }
    lines.set(learner, line);
  }
  body.replaceChildren(...lines.values());
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const shifts = [...lines].map(([learner, line]) => [line, before.get(learner) - line.offsetTop + body.offsetTop]);
  for (const [line, shift] of shifts) if (shift) line.animate({ translate: [`0 ${shift}px`, "0 0"] }, motion);
}

export function board({ parentElement, data }) {
  const root = parentElement.querySelector(".board");
  for (const [part, colour] of Object.entries(data.colours)) root.style.setProperty(`--${part}`, colour);
  const lines = new Map();
  return once(root, () => listen("board", (news) => news && drawBoard(root, lines, news))).unmount;
}
