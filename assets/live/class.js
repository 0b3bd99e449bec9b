// A class's news: the stamp that wakes a page, and the leaderboard.

import { showPause } from "./class_pause.js";
import { renderer } from "./component.js";
import { keepOpen } from "./socket.js";

const RESHUFFLE = { duration: 2000, delay: 1500, easing: "ease-in-out", fill: "backwards" };
const OVERTAKE = { duration: 500, easing: "ease-in-out" };

const listen = (topic, onNews) => keepOpen(`class/${topic}`, (data) => onNews(JSON.parse(data)));

export const stamp = renderer(".stamp", () => {
  let [page, latest] = [];
  const catchUp = () => latest && latest !== page.data.stamp && page.setTriggerValue("news", true);
  // After a drop this socket may be back before Streamlit's, which then misses the first call.
  const again = setInterval(catchUp, 3000);
  const socket = listen("stamp", (news) => {
    showPause(news === "paused");
    latest = news === "paused" ? null : news;
    if (news === "signed out") location.reload();
    else catchUp();
  });
  const interrupted = ({ detail }) => page.setTriggerValue("interrupted", detail);
  addEventListener("interrupted", interrupted);
  return {
    update(component) {
      page = component;
    },
    stop() {
      clearInterval(again);
      removeEventListener("interrupted", interrupted);
      socket.close();
    },
  };
});

export const reloadAfterPause = () => listen("stamp", (news) => news === "paused" || location.reload());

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

export const board = renderer(".board", (root, { html }) => {
  // The lab's own template, with no learner's text. It comes as data, because learners read it in different languages.
  root.innerHTML = html;
  const lines = new Map();
  return {
    update({ data }) {
      for (const [part, colour] of Object.entries(data.colours)) root.style.setProperty(`--${part}`, colour);
    },
    stop: listen("board", (news) => news && drawBoard(root, lines, news)).close,
  };
});
