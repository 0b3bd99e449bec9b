// Text and numbers as the reader writes them, for every script. The server puts the translations into the page.

{
  const formats = new Map(); // making one takes far longer than using it

  // The options are those of Intl.NumberFormat. Thousands are always grouped, as on the server.
  window.formatNumber = (value, options = {}) => {
    const key = JSON.stringify(options);
    const usual = { numberingSystem: "latn", useGrouping: true };
    if (!formats.has(key)) formats.set(key, new Intl.NumberFormat(window.labNumbers, { ...usual, ...options }));
    return formats.get(key).format(value);
  };

  window.formatPercent = (share, digits = 1) =>
    formatNumber(share, { style: "percent", maximumFractionDigits: digits });

  // The browser's own variety of the page's language, such as en-GB.
  window.dateLocale = () => {
    const { lang } = document.documentElement;
    return navigator.languages.find((each) => each.split("-")[0] === lang) ?? lang;
  };

  window.gettext = (template, values = {}) =>
    (window.labMessages[template] ?? template).replace(/\{(\w+)\}/g, (_, name) => {
      const value = values[name];
      return typeof value === "number" ? formatNumber(value, { useGrouping: false, maximumFractionDigits: 10 }) : value;
    });
}
