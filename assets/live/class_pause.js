// The cover over a learner's page while the teacher has paused all screens. The page stays as it is below.

const cover = Object.assign(document.createElement("dialog"), { className: "class-pause" });
const line = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
let paused = false;

cover.append(line("h1", gettext("Your teacher has paused all screens")), line("p", gettext("Your work is safe.")));
cover.addEventListener("close", () => paused && cover.showModal()); // Escape closes any dialog
addEventListener("keydown", (event) => paused && event.stopImmediatePropagation(), true);

export function showPause(now) {
  if (now === paused) return;
  paused = now;
  if (!paused) return cover.close();
  document.body.append(cover);
  cover.showModal();
}
