// A page that the lab has written, with buttons to print it and to download it.

import { renderer } from "./component.js";
import { element } from "./element.js";

export default renderer(".printable", (root, { html, name }) => {
  const address = URL.createObjectURL(new Blob([html], { type: "text/html" }));
  const frame = element("iframe", { src: address, title: gettext("The sheet, as it will be printed") });
  const print = element("button", { type: "button", onclick: () => frame.contentWindow.print() }, gettext("Print"));
  const download = element("a", { href: address, download: name }, gettext("Download"));
  root.replaceChildren(element("div", {}, print, download), frame);
  return { update() {}, stop: () => URL.revokeObjectURL(address) };
});
