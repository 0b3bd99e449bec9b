// A button that copies a text. A class reaches the lab over plain HTTP, where there is no `navigator.clipboard`.

import { renderer } from "./component.js";

function copyBySelecting(text, button) {
  const box = Object.assign(document.createElement("textarea"), { value: text, readOnly: true });
  box.style.cssText = "position: fixed; top: 0; opacity: 0";
  document.body.append(box);
  box.select();
  box.setSelectionRange(0, text.length); // Safari on a phone ignores select()
  const copied = document.execCommand("copy");
  box.remove();
  button.focus();
  return copied;
}

export async function copy(text, button) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyBySelecting(text, button);
  }
}

export default renderer(".copy", (root) => {
  const [button, status] = root.children;
  let text;
  button.onclick = async () => {
    status.textContent = (await copy(text, button))
      ? gettext("Copied. Now paste it into a message.")
      : gettext("The browser did not copy it. Select the link below, and copy it yourself.");
  };
  return {
    update({ data }) {
      if (data.text !== text) status.textContent = "";
      text = data.text;
      button.textContent = data.label;
    },
    stop() {},
  };
});
