// Projector mode, and its keys. It belongs to one tab, so the teacher's other tabs stay as they are.

{
  const STAGE = "[class*=st-key-stage]";
  const TYPING = "textarea, select, [role=combobox], input:not([type=range], [type=radio], [type=checkbox])";
  const classes = document.documentElement.classList;
  const usable = (each) => each.offsetParent && !each.disabled;
  const first = (...selectors) => selectors.flatMap((each) => [...document.querySelectorAll(each)]).find(usable);

  function project(on) {
    classes.toggle("projector", on);
    sessionStorage.setItem("projector", on ? "on" : "");
    document.activeElement?.blur();
    dispatchEvent(new Event("projector"));
  }

  // The key goes to the slider as if it had the focus, and it keeps the focus for the next one.
  function slide(event) {
    const slider = first(`${STAGE} input[type=range]`, `${STAGE} [role=slider]`);
    if (!slider) return;
    event.preventDefault();
    slider.focus({ preventScroll: true });
    const press = new KeyboardEvent("keydown", { key: event.key, bubbles: true, cancelable: true });
    const isHandled = !slider.dispatchEvent(press);
    if (isHandled || !slider.matches("input")) return;
    slider.stepUp(event.key === "ArrowRight" ? 1 : -1); // the browser moves a slider only for a real key
    for (const type of ["input", "change"]) slider.dispatchEvent(new Event(type, { bubbles: true }));
  }

  // Buttons of a lesson may be hidden here, and still answer the keys.
  function turn(name) {
    const button = document.querySelector(`[class*=st-key-key-${name}] button`);
    if (button) return button.click();
    const link = name === "next" && document.querySelector("a.next");
    if (link) link.click();
    else if (name === "back") history.back();
  }

  addEventListener("click", ({ target }) => {
    if (target.closest?.("[data-projector]")) project(!classes.contains("projector"));
  });

  addEventListener(
    "keydown",
    (event) => {
      const { key, target } = event;
      if (!event.isTrusted || event.ctrlKey || event.metaKey || event.altKey) return;
      if (target.closest(`${TYPING}, [role=dialog]`)) return;
      if (key.toLowerCase() === "p") return project(!classes.contains("projector"));
      if (!classes.contains("projector")) return;
      if (key === "Escape") project(false);
      if (["ArrowLeft", "ArrowRight"].includes(key) && !target.matches("input, [role=slider]")) slide(event);
      if (["PageDown", "PageUp"].includes(key)) {
        event.preventDefault();
        event.stopPropagation();
        turn(key === "PageDown" ? "next" : "back");
      }
      if (key === " " && !target.matches("button, summary, [type=radio], [type=checkbox]")) {
        event.preventDefault();
        first("[data-key=space]", `${STAGE} [data-testid=stBaseButton-primary]`)?.click();
      }
    },
    true,
  );

  classes.toggle("projector", Boolean(sessionStorage.getItem("projector")));
}
