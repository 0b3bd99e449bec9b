// Streamlit has no translations. Its own words are replaced where they appear, and nowhere that holds a user's text.

if (document.documentElement.lang !== "en") {
  const WORDS = new Map([
    ["Upload", gettext("Choose a file")],
    ["Drag and drop a file here", gettext("Drop the file here")],
    ["Drag and drop files here", gettext("Drop the files here")],
    ["Press Enter to apply", gettext("Press Enter to apply")],
    ["Press Enter to submit form", gettext("Press Enter to apply")],
    ["Choose options", gettext("Choose options")],
    ["Choose an option", gettext("Choose an option")],
    ["No options to select", gettext("Nothing to choose from")],
    ["No results", gettext("No results")],
    ["Select all", gettext("Select all")],
    ["System", gettext("As the system")],
    ["Light", gettext("Light theme")],
    ["Dark", gettext("Dark theme")],
    ["Print", gettext("Print this page")],
    ["Record screen", gettext("Record screen")],
  ]);
  const PATTERNS = [
    [/^(\S+) per file(.*)/, (size, kinds) => gettext("Up to {size} for each file", { size }) + kinds],
    [/^Press (\S+\+Enter) to .*/, (keys) => gettext("Press {keys} to apply", { keys })],
    [/^File must be (\S+) or smaller\.$/, (size) => gettext("This file is too large. The limit is {size}.", { size })],
    [/ files are not allowed\.$/, () => gettext("This kind of file cannot be used here.")],
    [/^Select (\d+) matches$/, (count) => gettext("Select all that match ({count})", { count })],
    [/^You can only select up to (\d+) .*/, (most) => gettext("The most that you can choose is {most}.", { most })],
    [
      /^Number is outside .* (\S+) and (\S+)\.$/,
      (low, high) => gettext("Type a number from {low} to {high}.", { low, high }),
    ],
    [/^Number is below .* (\S+)\.$/, (low) => gettext("Type {low} or more.", { low })],
    [/^Number is above .* (\S+)\.$/, (high) => gettext("Type {high} or less.", { high })],
  ];
  const PLACES = `[data-testid=stFileUploaderDropzone], [data-testid=InputInstructions], [data-testid=stMainMenuPopover],
    [data-testid=stTooltipErrorContent], [role=listbox][data-empty], [role=option][data-key^="__"]`;

  const translated = (text) => {
    const [pattern, write] = PATTERNS.find(([each]) => each.test(text)) ?? [];
    return WORDS.get(text) ?? (pattern ? write(...pattern.exec(text).slice(1)) : text);
  };

  const replaceWords = () => {
    for (const place of document.querySelectorAll(PLACES)) {
      const texts = document.createTreeWalker(place, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) {
        const text = translated(texts.currentNode.data);
        if (text !== texts.currentNode.data) texts.currentNode.data = text;
      }
    }
    for (const box of document.querySelectorAll("input[role=combobox][placeholder]")) {
      const text = translated(box.placeholder);
      if (text !== box.placeholder) box.placeholder = text;
    }
  };

  let waiting = false;
  new MutationObserver(() => {
    if (waiting) return;
    waiting = true;
    requestAnimationFrame(() => {
      waiting = false;
      replaceWords();
    });
  }).observe(document.body, { subtree: true, childList: true, characterData: true, attributeFilter: ["placeholder"] });
}
