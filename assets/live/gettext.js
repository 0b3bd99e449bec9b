// Text in the reader's language, for every script. The server puts the translations into the page.

window.gettext = (template, values = {}) =>
  (window.labMessages[template] ?? template).replace(/\{(\w+)\}/g, (_, name) => values[name]);
