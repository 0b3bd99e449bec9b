// What the parts that Streamlit mounts have in common.

// Streamlit calls the result again whenever the data or the theme changes. `mount` gives `update` and `stop`.
export function renderer(selector, mount) {
  const mounted = new WeakMap();
  return (component) => {
    const root = component.parentElement.querySelector(selector);
    if (!mounted.has(root)) mounted.set(root, mount(root, component.data));
    const part = mounted.get(root);
    removeEventListener("projector", part.again);
    part.again = () => root.isConnected && part.update(component);
    addEventListener("projector", part.again);
    part.update(component);
    // Streamlit also calls this for a call that a newer one overtook, while the part is still in use.
    return () => {
      if (root.isConnected) return;
      removeEventListener("projector", part.again);
      part.stop();
      mounted.delete(root);
    };
  };
}

// Drawings multiply their type sizes, line widths and dots by `scale`.
export function themeOf(root) {
  const style = getComputedStyle(root);
  const scale = document.documentElement.classList.contains("projector") ? 1.5 : 1;
  return { ink: style.color, paper: style.getPropertyValue("--st-background-color"), font: style.fontFamily, scale };
}
