// Hands the browser a file that the page has just made.

import { renderer } from "./component.js";

export default renderer("a[download]", (link) => ({
  update({ data, setTriggerValue }) {
    if (link.href) return;
    link.download = data.name;
    link.href = URL.createObjectURL(new Blob([data.text], { type: link.type }));
    link.click();
    setTriggerValue("taken", true);
  },
  stop: () => setTimeout(URL.revokeObjectURL, 60_000, link.href), // the browser may still be asking where to save it
}));
