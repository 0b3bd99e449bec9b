// Trying a model: the camera, a photo or typed text go to the server, which sends back pieces of HTML.

import { openCamera, photoButton, shrunk, whyNoCamera } from "./camera.js";
import { renderer } from "./component.js";
import { button, element } from "./element.js";
import { keepOpen } from "./socket.js";

const TYPING_PAUSE = 300; // ms without a key, after which the words are explained
const SPEAKING_PAUSE = 700; // ms for which an answer must stay before a screen reader says it

// One question is on its way at a time. Of those that wait, only the latest is sent.
function asker(project, onReply) {
  let [isReady, sent, waiting] = [false];

  function send() {
    if (!isReady || sent || !waiting) return;
    [sent, waiting] = [waiting, undefined];
    socket.send(sent);
  }

  // The server's first message only says that it is ready.
  function received(text) {
    const question = sent;
    [isReady, sent] = [true, undefined];
    send();
    if (question) onReply(JSON.parse(text), question);
  }

  function lost({ reason }) {
    [isReady, sent, waiting] = [false, undefined, waiting ?? sent];
    if (reason) onReply({ error: reason });
  }

  const socket = keepOpen(`try?project=${encodeURIComponent(project)}`, received, lost);
  return {
    ask(question) {
      waiting = question;
      send();
    },
    close: socket.close,
  };
}

// Keeps the elements that are there, so that the bars glide.
function morph(old, next) {
  const isAlike = (node, at) => node.nodeName === next.childNodes[at].nodeName;
  if (old.childNodes.length !== next.childNodes.length || ![...old.childNodes].every(isAlike)) {
    old.replaceChildren(...next.childNodes);
    return;
  }
  [...next.childNodes].forEach((node, at) => {
    const kept = old.childNodes[at];
    if (node.nodeType === Node.TEXT_NODE) kept.data = node.data;
    else {
      kept.style.cssText = node.style.cssText;
      morph(kept, node);
    }
  });
}

const base64 = (blob) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.slice(reader.result.lastIndexOf(",") + 1));
    reader.onerror = reject;
    reader.readAsDataURL(blob);
  });

function sentences(view, data) {
  const box = element("textarea", {
    rows: 2,
    value: data.text,
    maxLength: data.mostCharacters,
    placeholder: gettext("Type a sentence"),
    "aria-label": gettext("A sentence to try"),
  });
  let timer;

  function typed() {
    clearTimeout(timer);
    const text = box.value.toWellFormed?.() ?? box.value;
    if (!text.trim()) return view.clear();
    view.ask({ text });
    timer = setTimeout(() => view.ask({ text, explain: true }), TYPING_PAUSE);
  }

  box.oninput = typed;
  box.onchange = () => view.report({ text: box.value });
  view.root.append(box, view.answer, view.problem, view.decided, view.details);
  typed();
  return { stop: () => clearTimeout(timer) };
}

function photos(view, data) {
  const video = element("video", { hidden: true, "aria-label": gettext("The camera") });
  const hint = element("span", {}, gettext("Drop a photo here"));
  const frame = element("div", { className: "trying-frame" }, hint, view.decided, video);
  const toggle = button("", () => (wanted ? pause() : start()), { "data-key": "space" });
  const flip = button(gettext("Other camera"), () => camera.flip().catch(view.fail));
  let [camera, wanted, starts, examples] = [null, false, 0, 0];

  function refresh() {
    toggle.textContent = wanted ? gettext("Pause and see why") : gettext("Use the camera");
    flip.hidden = !camera?.canFlip;
    video.hidden = !camera;
  }

  function close() {
    camera?.close();
    camera = null;
    starts += 1;
    refresh();
  }

  function stop() {
    wanted = false;
    close();
  }

  async function sendFrame() {
    const from = camera;
    const photo = from && (await base64(await from.jpeg()));
    if (from && from === camera) view.ask({ photo });
  }

  async function start() {
    const mine = ++starts;
    wanted = true;
    view.clear();
    refresh();
    try {
      const opened = await openCamera(video);
      if (mine === starts) camera = opened;
      else if (!wanted || document.hidden) opened.close(); // it was stopped while the browser asked for permission
      refresh();
      sendFrame();
    } catch (error) {
      if (mine !== starts) return;
      stop();
      view.fail(error);
    }
  }

  function explain(question, mirror = "") {
    stop();
    view.clear(true);
    view.decided.style.transform = mirror;
    view.ask({ ...question, explain: true });
  }

  async function pause() {
    if (!camera) return stop();
    const photo = await base64(await camera.jpeg());
    explain({ photo }, video.style.transform);
    view.decided.append(element("img", { src: `data:image/jpeg;base64,${photo}`, alt: "" }));
  }

  async function take([file]) {
    const small = await shrunk(file);
    const megabytes = data.mostBytes / 2 ** 20;
    if (!small.size) return view.fail(new Error(gettext("That file is empty.")));
    if (small.size > data.mostBytes)
      return view.fail(new Error(gettext("That file is over {megabytes} MB. Save it as a JPEG first.", { megabytes })));
    const photo = await base64(small);
    explain({ photo });
    view.report({ photo });
  }

  function hiddenOrShown() {
    if (document.hidden) close();
    else if (wanted) start();
  }

  view.root.ondragover = (event) => event.preventDefault();
  view.root.ondrop = (event) => {
    event.preventDefault();
    if (event.dataTransfer.files.length) take(event.dataTransfer.files);
  };
  document.addEventListener("visibilitychange", hiddenOrShown);
  const controls = element(
    "div",
    { className: "trying-controls" },
    whyNoCamera() ? photoButton(gettext("Take a photo"), take, { capture: true }) : toggle,
    flip,
    photoButton(gettext("Choose a photo"), take),
    data.hasValidationRows && button(gettext("Validation photo"), () => explain({ validation_row: examples++ })),
  );
  view.root.append(frame, view.answer, controls, view.problem, view.details);
  refresh();
  return {
    replied: sendFrame,
    stop() {
      document.removeEventListener("visibilitychange", hiddenOrShown);
      stop();
    },
  };
}

function mount(root, first) {
  const [answer, decided, details] = ["answer", "decided", "details"].map((name) =>
    element("div", { className: `trying-${name}` }),
  );
  const problem = element("p", { className: "trying-problem", role: "alert" });
  const spoken = element("span", { className: "trying-spoken", role: "status" });
  let [data, report, latest, cleared, said, timer] = [first, () => {}, null, 0];
  let answers = 0;

  function speak(words) {
    if (words === said) return;
    said = words;
    clearTimeout(timer);
    timer = setTimeout(
      () => spoken.replaceChildren(gettext("The model says {answer}", { answer: words })),
      SPEAKING_PAUSE,
    );
  }

  // The server has escaped all text in these pieces.
  function show(reply, question) {
    if (question && question.round !== cleared) return;
    problem.textContent = reply.error ?? "";
    root.classList.toggle("busy", Boolean(latest?.explain) && question !== latest && !reply.error);
    morph(answer, element("div", { innerHTML: reply.answer ?? data.question }));
    if (reply.answer) speak(answer.querySelector("strong").textContent);
    if (question?.explain) [decided.innerHTML, details.innerHTML] = [reply.decided ?? "", reply.details ?? ""];
    root.dataset.answers = ++answers;
    if (!reply.error) input.replied?.();
  }

  function ask(question) {
    latest = { ...question, run: data.run, step: data.step, round: cleared };
    root.classList.toggle("busy", Boolean(question.explain));
    line.ask(latest);
  }

  // Replies to earlier questions are ignored from here on.
  function clear(keepsAnswer = false) {
    [latest, cleared] = [null, cleared + 1];
    if (!keepsAnswer) answer.innerHTML = data.question;
    for (const part of [decided, details, problem]) part.replaceChildren();
    root.classList.remove("busy");
  }

  const line = asker(first.project, show);
  const view = { root, answer, decided, details, problem, ask, clear };
  view.fail = (error) => problem.replaceChildren(error.message);
  view.report = (example) => report(example);
  root.classList.add(first.medium);
  clear();
  const input = (first.medium === "photos" ? photos : sentences)(view, first);
  root.append(spoken);
  return {
    update(component) {
      const isOther = component.data.model !== data.model;
      data = component.data;
      report = (example) => data.reports && component.setStateValue("example", example);
      if (isOther && latest) ask(latest);
    },
    stop() {
      clearTimeout(timer);
      input.stop();
      line.close();
    },
  };
}

export default renderer(".trying", mount);
