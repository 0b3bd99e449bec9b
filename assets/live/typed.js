// A typed setting leaves its box with the very click on Train, and travels by the page's slower socket.
// Training must wait for it, and must not start with the old value if it is refused.

const BOXES = "[class*=st-key-model-] input:is([type=text], [type=number]):not([role=combobox])";
const LONGEST_WAIT = 5000; // ms; a value that is only written differently never arrives

export function watchTyping(onRefused) {
  let [before, edited, refused, waiting, timer, last] = [];

  function go() {
    clearTimeout(timer);
    waiting?.();
    edited = waiting = undefined;
  }

  function refuse() {
    clearTimeout(timer);
    if (waiting) onRefused();
    edited = waiting = undefined;
  }

  const listeners = {
    focusin: ({ target }) => {
      if (target.matches?.(BOXES)) before = target.value;
    },
    input: ({ target }) => {
      if (target.matches?.(BOXES)) edited = target.value !== before;
    },
    // The refusal can come back between the press and the click.
    pointerdown: () => {
      refused = hasInvalidBox();
    },
    keydown: () => {
      refused = false;
    },
  };
  const hasInvalidBox = () =>
    [...document.querySelectorAll(BOXES)].some(
      (box) => box.type === "number" && (!box.value || box.matches(":out-of-range")),
    );
  for (const [type, listener] of Object.entries(listeners)) document.addEventListener(type, listener, true);

  return {
    afterwards(action) {
      waiting = action;
      if (refused || hasInvalidBox()) refuse();
      else if (edited) timer = setTimeout(go, LONGEST_WAIT);
      else go();
    },
    // With the component's data, each time that the page has run.
    update(data) {
      const box = document.activeElement;
      const answered = last && (data.refusals !== last.refusals || data.page !== last.page);
      if (last && data.refusals !== last.refusals) {
        refused = true;
        refuse();
      } else if (answered) go();
      if (answered && box?.matches(BOXES)) before = undefined;
      last = data;
    },
    stop() {
      clearTimeout(timer);
      for (const [type, listener] of Object.entries(listeners)) document.removeEventListener(type, listener, true);
    },
  };
}
