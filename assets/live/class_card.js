// One class in the studio: its name, the ways to add examples, and the examples.

import { photoButton } from "./camera.js";
import { button, element } from "./element.js";
import { DRAGGED, exampleList } from "./example_list.js";
import { recorder } from "./recorder.js";

const MOST_MESSAGES = 5;

// With `fixed`, the class cannot be renamed or removed. `onCamera` is called before its camera opens.
export function classCard({ kind, fixed, name: setName, longestName }, set, { onCamera, onRenamed }) {
  let [label, camera] = ["", null];
  const send = async (command) => tell(await set.command({ label: () => label, ...command }), true);
  const examples = exampleList({ kind, photoAddress: set.photoAddress, send, setName });
  const title = fixed ? element("strong") : nameBox();
  const count = element("span", { className: "studio-count" });
  const removal = !fixed && button("×", () => send({ do: "remove_class" }), { className: "studio-close" });
  const invitation =
    kind === "photos"
      ? gettext("Show one thing to the camera, or add photos of it.")
      : gettext("Write sentences of one kind here, such as happy ones or sad ones.");
  const empty = !fixed && element("p", { className: "studio-empty" }, invitation);
  const hint = element("p", { className: "studio-hint" });
  const messages = element("div", { className: "studio-messages", role: "status" });
  const cameraButton = button(gettext("Camera"), openRecorder);
  const adding = kind === "photos" ? photoControls() : sentenceControls();
  const header = element("header", {}, title, count, removal);
  const root = element(
    "div",
    { className: "studio-class", role: "group" },
    header,
    adding,
    messages,
    examples.root,
    empty,
    hint,
  );
  let told = [];

  function tell(texts, anew = false) {
    told = [...new Set([...(anew ? [] : told), ...texts])];
    const lines = told.map((text) => element("p", {}, text));
    const rest = element(
      "details",
      {},
      element("summary", {}, gettext("More messages")),
      ...lines.splice(MOST_MESSAGES),
    );
    const dismiss = button("×", () => tell([], true), { className: "studio-close", "aria-label": gettext("Dismiss") });
    messages.replaceChildren(
      ...(told.length ? [dismiss, ...lines] : []),
      ...(told.length > MOST_MESSAGES ? [rest] : []),
    );
  }

  function nameBox() {
    const box = element("input", { type: "text", maxLength: longestName, "aria-label": gettext("Class name") });
    box.onfocus = () => box.select();
    box.onkeydown = ({ key, isComposing }) => {
      if (key === "Escape") box.value = label;
      if (key === "Escape" || (key === "Enter" && !isComposing)) box.blur();
    };
    box.onchange = async () => {
      const name = box.value;
      onRenamed(label);
      tell(await set.command({ do: "rename", label: () => label, name }), true);
      if (document.activeElement !== box) box.value = label;
    };
    return box;
  }

  function photoControls() {
    const picker = photoButton(gettext("Add photos"), addFiles, { multiple: true });
    const drop = element("small", { className: "studio-drop" }, gettext("or drop them here"));
    return element("div", { className: "studio-add" }, cameraButton, picker, drop);
  }

  function sentenceControls() {
    const placeholder = gettext("Type or paste sentences, one on each line.");
    const box = element("textarea", { rows: 2, placeholder, dir: "auto", "aria-label": gettext("New sentences") });
    async function write() {
      const text = box.value;
      if (!text.trim()) return;
      box.value = "";
      const answer = await set.command({ do: "write", label: () => label, text }, () => {
        box.value = `${text}\n${box.value}`.trim();
      });
      tell(answer, true);
    }
    box.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      write();
    };
    box.oninput = ({ inputType }) => inputType === "insertFromPaste" && box.value.trim().includes("\n") && write();
    return element("div", { className: "studio-add" }, box, button(gettext("Add"), write));
  }

  function openRecorder() {
    onCamera();
    camera = recorder({
      record,
      onFiles: addFiles,
      onClose(hadFocus) {
        [camera, adding.hidden] = [null, false];
        if (hadFocus) cameraButton.focus({ preventScroll: true });
      },
    });
    adding.after(camera.root);
    adding.hidden = true;
  }

  function record(takeFrames, stop) {
    tell([], true);
    const frames = (add) =>
      takeFrames((file) => {
        examples.showWaiting(file);
        add(file);
      });
    set.record(
      () => label,
      frames,
      (files, texts) => {
        examples.forgetWaiting(files);
        tell(texts);
        if (texts.length) stop();
      },
    );
  }

  async function addFiles(files) {
    let cancelled = false;
    const bar = element("progress", { max: files.length, value: 0, "aria-label": gettext("Adding files") });
    const done = element("small");
    const cancel = button(gettext("Cancel"), () => {
      cancelled = cancel.disabled = true;
    });
    const progress = element("div", { className: "studio-progress" }, bar, done, cancel);
    function onSent(sent, texts) {
      bar.value += sent.length;
      done.textContent = gettext("{done} of {total}", { done: bar.value, total: files.length });
      tell(texts);
    }
    tell([], true);
    onSent([], []);
    messages.before(progress);
    await set.addFiles(
      () => label,
      files,
      onSent,
      () => cancelled,
    );
    progress.remove();
  }

  root.ondragover = (event) => {
    if (!event.dataTransfer.types.some((type) => type === "Files" || type === DRAGGED)) return;
    event.preventDefault();
    root.classList.add("target");
  };
  root.ondragleave = () => root.classList.remove("target");
  root.ondrop = async (event) => {
    root.classList.remove("target");
    const dragged = JSON.parse(event.dataTransfer.getData(DRAGGED) || "null");
    if (!dragged && !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (!dragged) addFiles(await droppedFiles(event.dataTransfer));
    else if (dragged.setName === setName && dragged.label !== label)
      send({ do: "move", label: () => dragged.label, ids: [dragged.id], to: label });
  };

  return {
    root,
    closeCamera: () => camera?.close(),
    focusName: () => title.focus(),
    showHint(text) {
      hint.textContent = text ?? "";
    },
    update(name, own, classes, colour) {
      if (fixed) title.textContent = name;
      else if (name !== label) title.value = name;
      label = name;
      root.setAttribute("aria-label", name);
      root.style.setProperty("--class-colour", colour);
      count.textContent = own.length;
      count.title = gettext("Examples: {count}", { count: own.length });
      if (removal) removal.title = removal.ariaLabel = gettext("Remove the class {name}", { name });
      examples.update(name, own, classes);
    },
  };
}

// A dropped folder gives the files in it, without the hidden ones that operating systems add.
async function droppedFiles({ items, files }) {
  const entries = [...items].map((item) => item.webkitGetAsEntry?.()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return [...files];
  const found = [];
  for (const entry of entries) {
    if (entry.name.startsWith(".")) continue;
    if (entry.isFile) found.push(await new Promise((...settle) => entry.file(...settle)));
    const reader = entry.isDirectory && entry.createReader();
    while (reader) {
      const inside = await new Promise((...settle) => reader.readEntries(...settle));
      if (!inside.length) break;
      entries.push(...inside);
    }
  }
  return found;
}
