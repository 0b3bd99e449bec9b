// Fetches scripts before a page asks for them. This runs before Streamlit's script.

{
  const CALM = 500; // ms between two looks at whether the page is busy

  const preload = (paths) => {
    for (const path of paths) {
      document.head.append(
        Object.assign(document.createElement("link"), { rel: "modulepreload", href: siteUrl(path) }),
      );
    }
  };

  // Starting Plotly holds the page up for a moment, which would show in a moving picture.
  const isCalm = () =>
    document.querySelector("[data-test-script-state=notRunning] .bar") &&
    !document.querySelector("[data-do=pause]:enabled, :active, video");

  preload(window.labModules.first);
  let wasCalm = false;
  const timer = setInterval(() => {
    if (wasCalm && isCalm()) {
      clearInterval(timer);
      preload(window.labModules.later);
      import(siteUrl("/live/scripts/plotly.js")).then(({ warmPlotly }) => warmPlotly());
    }
    wasCalm = isCalm();
  }, CALM);
}
