// The take-home file: its first page, the steps, and handing in. The address's fragment says which is on show.

import { element } from "../live/element.js";
import { unpack } from "../live/unpack.js";
import { embedded } from "./embedded.js";
import { showHandIn } from "./hand_in.js";
import { openNotebook } from "./notebook.js";
import { fromTemplate, releaseRemovedParts } from "./parts.js";
import { showStep } from "./step.js";

function start(recording) {
  const { steps } = recording;
  const [main, marks, dialog] = ["main", "nav", "dialog"].map((name) => document.querySelector(name));
  const notebook = openNotebook(recording.lesson, showProgress);
  const hasBegun = () => Boolean(notebook.read().name || Object.keys(notebook.read().answers).length);
  const links = [...steps.map((_, place) => String(place + 1)), "end"].map((name, place) => {
    const label = steps[place] ? `${name}. ${steps[place].title}` : gettext("Hand in");
    return element("a", { href: `#${name}`, title: label, ariaLabel: label }, steps[place] ? name : label);
  });
  marks.append(...links);

  function showProgress() {
    const { name, answers } = notebook.read();
    for (const [place, link] of links.entries()) {
      link.classList.toggle("done", place + 1 in answers);
      link.setAttribute("aria-current", link.hash === location.hash && "step");
    }
    document.querySelector(".learner").textContent = name;
    document.querySelector(".afresh").hidden = !hasBegun();
    document.querySelector(".not-kept").hidden = notebook.isKept();
  }

  function askName(onInput = () => {}) {
    const box = main.querySelector(".name");
    Object.assign(box, { value: notebook.read().name, maxLength: recording.limits.name });
    box.oninput = () => {
      notebook.setName(box.value);
      onInput();
    };
    onInput();
  }

  function showStart() {
    main.replaceChildren(fromTemplate("start"));
    const { answers } = notebook.read();
    const next = steps.findIndex(({ kind }, place) => kind !== "text" && !(place + 1 in answers));
    const isReturn = Object.keys(answers).length > 0;
    main.querySelector(".start-return").hidden = !isReturn;
    main.querySelector(".start-return button").onclick = () => dialog.showModal();
    if (isReturn) main.querySelector(".primary").textContent = gettext("Go on");
    main.querySelector("form").onsubmit = (event) => {
      event.preventDefault();
      location.hash = !isReturn ? "1" : next < 0 ? "end" : String(next + 1);
    };
    askName();
  }

  function show() {
    const place = links.findIndex((link) => link.hash === location.hash);
    if (place < 0) showStart();
    else if (place < steps.length) showStep(main, recording, notebook, place + 1);
    else askName(showHandIn(main, recording, notebook));
    releaseRemovedParts();
    showProgress();
    main.querySelector("h1").focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  document.querySelector(".afresh").onclick = () => dialog.showModal();
  dialog.querySelector(".keep").onclick = () => dialog.close();
  dialog.querySelector(".primary").onclick = () => {
    dialog.close();
    notebook.clear();
    if (location.hash) location.hash = "";
    else show();
  };
  addEventListener("hashchange", show);
  addEventListener("storage", ({ key }) => (key === null || key === notebook.entry) && show());
  addEventListener("beforeunload", (event) => hasBegun() && !notebook.isKept() && event.preventDefault());
  show();
}

// An older browser has been told so, in place of the page.
if (document.querySelector("main")) {
  embedded("recording")
    .then(unpack)
    .then(start, () => {
      document.querySelector("main").textContent = gettext("This file is damaged. Ask for a new copy.");
    });
}
