// What a cell of the grid can show. Each state has a shape of its own, so that colour is never needed.

import { element } from "../element.js";

export const STATES = {
  right: gettext("Right"),
  partly: gettext("Partly right"),
  wrong: gettext("Wrong"),
  guessed: gettext("Guessed"),
  waiting: gettext("Waiting for your mark"),
  checking: gettext("Being checked"),
  stuck: gettext("Stuck"),
  opened: gettext("Opened"),
  none: gettext("Not begun"),
};

export const KINDS = {
  text: gettext("Reading"),
  guess: gettext("Guess"),
  choice: gettext("Choice"),
  number: gettext("Number"),
  written: gettext("Written"),
  goal: gettext("Goal"),
};

export const shape = (state) => element("i", { className: `marking-shape ${state}`, "aria-hidden": "true" });

export const timeOf = (text) =>
  new Date(text).toLocaleString(dateLocale(), { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
