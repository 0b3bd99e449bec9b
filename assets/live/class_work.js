// The teacher's view of the learners' work, and the picture that a class makes together.

import { renderer } from "./component.js";
import { element } from "./element.js";
import { keepOpen } from "./socket.js";

// The learner is told for as long as this socket is open.
export const looking = renderer(".looking", (root, { learner }) => ({
  update({ data }) {
    root.textContent = data.text;
  },
  stop: keepOpen(`looking/${learner}`, () => {}).close,
}));

export const picker = renderer(".thumbnails", (root, first) => {
  let picked = first.picked;
  let drawn;
  function mark() {
    for (const [at, button] of [...root.children].entries()) button.setAttribute("aria-pressed", picked.includes(at));
  }
  return {
    update({ data, setStateValue }) {
      if (drawn !== data.html) root.innerHTML = drawn = data.html; // the lab's own template, which escapes all text
      root.onclick = ({ target }) => {
        const at = [...root.children].indexOf(target.closest("button"));
        if (at < 0) return;
        picked = picked.includes(at) ? picked.filter((each) => each !== at) : [...picked, at].slice(-data.most);
        mark();
        setStateValue("picked", picked);
      };
      mark();
    },
    stop() {},
  };
});

// New lines come over a socket, so they rerun nobody's page.
export const overlay = renderer(".class-pictures", (root) => {
  let [drawn, rounds] = ["", {}];

  function fill() {
    for (const figure of root.querySelectorAll("[data-round]")) {
      const round = rounds[figure.dataset.round];
      if (!round) continue;
      const pictures = round.pictures.map((src) => element("img", { src, alt: "" }));
      figure.querySelector(".class-lines").replaceChildren(...pictures);
      figure.querySelector(".class-finding").textContent = round.finding;
      figure.querySelector(".class-tally").textContent = round.tally;
    }
  }

  const socket = keepOpen("picture", (news) => {
    rounds = { ...rounds, ...JSON.parse(news) };
    fill();
  });
  return {
    update({ data }) {
      if (drawn !== data.html) root.innerHTML = drawn = data.html; // the lab's own template, which escapes all text
      fill();
    },
    stop: socket.close,
  };
});
