// Streamlit sends a text area's content only on leaving it, or on Ctrl+Enter. Notes, and areas whose key
// starts with "typed", are saved while they are typed.

{
  const EVERY = 400; // ms
  let timer;
  addEventListener("input", ({ target }) => {
    if (timer || !target.matches?.(':is(.st-key-notes, [class*="st-key-typed-"]) textarea')) return;
    timer = setTimeout(() => {
      timer = null;
      if (document.activeElement !== target) return; // it was sent on leaving, and a rerun now could undo a click
      target.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true }));
    }, EVERY);
  });
}
