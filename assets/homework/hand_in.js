// The last page: what has been answered, and the file or code for the teacher.

import { copy } from "../live/copy.js";
import { element } from "../live/element.js";
import { codeOf } from "./code.js";
import { fromTemplate } from "./parts.js";

export function showHandIn(main, { lesson, steps, suffix }, notebook) {
  main.replaceChildren(fromTemplate("end"));
  const part = (name) => main.querySelector(`.end-${name}`);
  const asked = steps.map((step, place) => ({ ...step, number: place + 1 })).filter(({ kind }) => kind !== "text");
  const open = asked.filter(({ number }) => !notebook.read().answers[number]);
  part("standing").classList.toggle("good", !open.length);
  part("standing").append(
    open.length ? gettext("These steps have no answer yet:") : gettext("You have answered every question."),
    element(
      "ul",
      { hidden: !open.length },
      ...open.map(({ number, title }) =>
        element("li", {}, element("a", { href: `#${number}` }, `${number}. ${title}`)),
      ),
    ),
  );
  const [box, status, buttons] = [part("code"), part("status"), [part("save"), part("copy")]];
  let asks = 0;

  // The code is made ahead, as Safari copies and saves only in direct answer to a click.
  async function renew() {
    const [{ name, answers }, ask] = [notebook.read(), ++asks];
    const sent = Object.fromEntries(Object.entries(answers).map(([number, answer]) => [number, answer.sent]));
    for (const button of buttons) button.disabled = true;
    const code = name.trim() && (await codeOf({ ...lesson, name, answers: sent }));
    if (ask !== asks) return;
    box.value = code;
    status.textContent = code
      ? ""
      : gettext("Type your name first, so that your teacher knows whose answers these are.");
    for (const button of buttons) button.disabled = !code;
  }

  part("save").onclick = () => {
    const name = notebook.read().name.trim();
    const text = `${name}\n${lesson.title}\n\n${box.value.replace(/((?:\S+ ){8})/g, "$1\n")}\n`;
    const href = URL.createObjectURL(new Blob([text], { type: "text/plain;charset=utf-8" }));
    const download = `${name.slice(0, 60)} - ${lesson.key}`.replace(/[\\/:*?"<>|]/g, "_") + suffix;
    element("a", { href, download }).click();
    status.textContent = gettext("Look for {file} in your downloads, and send it to your teacher.", { file: download });
  };
  part("copy").onclick = async ({ target }) => {
    status.textContent = (await copy(box.value, target))
      ? gettext("Copied. Now paste it into a message.")
      : gettext("The browser did not copy it. Select the code below, and copy it yourself.");
  };
  box.onfocus = () => box.select();
  return renew;
}
