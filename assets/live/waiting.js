// A progress bar that the server moves. It reruns its part of the page when the server says that this is due.

import { renderer } from "./component.js";
import { keepOpen } from "./socket.js";

const RETRY = 50; // ms, while the page cannot run
const AGAIN = 3000; // ms after which a request to run is taken as lost
const parts = new Set();
let socket;

const subscribe = () => socket.send([...parts].map((part) => part.watch));

function receive(data) {
  const news = JSON.parse(data);
  if (!Object.keys(news).length) subscribe();
  for (const part of parts) {
    if (news[part.watch]) part.draw(news[part.watch]);
    else if (part.watch in news) part.rerun();
  }
}

// The server forgets the watches of a lost socket. So a page still ends its wait if the socket never comes back.
function lost() {
  for (const part of parts) part.rerun();
}

function mount(root) {
  const [label, track] = root.children;
  let [timer, report] = [];

  function ask() {
    const { testScriptState, testConnectionState } = document.querySelector("[data-testid=stApp]").dataset;
    const canRun = testScriptState === "notRunning" && testConnectionState === "CONNECTED";
    if (canRun) report("due", Date.now());
    timer = setTimeout(ask, canRun ? AGAIN : RETRY);
  }

  const part = {
    draw([fraction, text]) {
      label.textContent = text;
      Object.assign(track, { role: "progressbar", ariaValueNow: Math.round(100 * fraction) });
      track.ariaLabel = text || gettext("Training");
      track.firstChild.style.width = `${100 * fraction}%`;
    },
    rerun() {
      if (!timer) ask();
    },
  };
  return {
    update({ data, setTriggerValue }) {
      report = setTriggerValue;
      if (data.watch === part.watch) return;
      timer = clearTimeout(timer);
      part.watch = data.watch;
      root.hidden = !data.bar;
      if (data.bar) part.draw(data.bar);
      parts.add(part);
      socket ??= keepOpen("waiting", receive, lost);
      subscribe();
    },
    stop() {
      clearTimeout(timer);
      parts.delete(part);
      subscribe();
    },
  };
}

export default renderer(".waiting", mount);
