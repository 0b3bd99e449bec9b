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

// A teacher who moves the class on takes a box away in mid-sentence, before Streamlit has sent its last characters.
// class.js sends them. Keys are no shortcuts from then on, until the learner shows that they have noticed.
{
  const LOOK_EVERY = 200; // ms
  let [box, watch] = [];

  function leave() {
    clearInterval(watch);
    box = undefined;
  }

  addEventListener("input", ({ target }) => {
    const holder = target.closest?.('[class*="st-key-typed-"], [class*="st-key-number-"]');
    if (!holder || target === box) return;
    leave();
    box = target;
    const name = holder.className; // the holder may go on to hold the next step's box
    watch = setInterval(() => {
      if (box.isConnected) return;
      clearInterval(watch);
      dispatchEvent(new CustomEvent("interrupted", { detail: { box: name, text: box.value } }));
    }, LOOK_EVERY);
  });
  addEventListener("pointerdown", leave, true);
  addEventListener(
    "keydown",
    (event) => {
      if (!box || !event.isTrusted) return;
      const submits = event.key === "Enter" && box.matches("input");
      if (submits || ["Tab", "Escape"].includes(event.key)) leave();
      else if (event.key.length === 1 && (!box.isConnected || box.disabled)) event.stopImmediatePropagation();
    },
    true,
  );
}
