// Runs before Streamlit's script, which leaves the page blank in a browser that lacks anything it uses.

{
  const compiles = (source, flags) => {
    try {
      return Boolean(new RegExp(source, flags));
    } catch (_) {
      return false;
    }
  };

  if (!(window.OffscreenCanvas && [].toSorted && compiles("(?<=a)") && CSS.supports("selector(:has(a))"))) {
    document.body.textContent = gettext(
      "This browser is too old for Holdout Lab. Use Safari 16.4 or newer, or a current Chrome, Edge or Firefox.",
    );
  }

  // Safari has this from 18.4.
  const iterator = Object.getPrototypeOf(Object.getPrototypeOf([].keys()));
  if (!iterator.toArray) {
    iterator.toArray = function () {
      return Array.from(this);
    };
  }

  // Safari has the flag v from 17. Streamlit's patterns mean the same with u, once [A--B] is written as (?!B)A.
  if (!compiles("", "v")) {
    const make = (Native, [source, flags]) => {
      if (!/v/.test(flags)) return new Native(source, flags);
      const [kept, ...taken] = /^\[.*--.*\]$/.test(source) ? source.replace(/[[\]]/g, "").split("--") : [];
      return new Native(kept ? `(?![${taken.join("")}])[${kept}]` : source, flags.replace("v", "u"));
    };
    window.RegExp = new Proxy(RegExp, { construct: make, apply: (Native, _, words) => make(Native, words) });
  }
}
