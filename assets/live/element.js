// Makes an element. Names with a hyphen, and `role`, become attributes, and the others properties. Strings stay text.

export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") made.setAttribute(name, value);
    else made[name] = value;
  }
  made.append(...children.filter(Boolean));
  return made;
}

export const button = (label, onclick, properties = {}) =>
  element("button", { type: "button", className: "studio-button", onclick, ...properties }, label);
