// The address bar, Back and the links between pages. This runs before Streamlit's script.

{
  // The lab marks an address that it wrote. Reloaded or restored, that may be older than the work, and is passed over.
  // Pasted or bookmarked, it is a link to follow.
  const address = new URL(location.href);
  if (address.searchParams.has("here") && performance.getEntriesByType("navigation")[0]?.type === "navigate") {
    address.searchParams.delete("here");
    history.replaceState(history.state, "", address);
  }

  // Streamlit adds a history entry for each changed setting. Back should move between pages and a lesson's steps.
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) => {
    const next = new URL(url, location.href);
    const both = [next, location].map(({ search }) => new URLSearchParams(search));
    const inLesson = both.some((query) => query.has("lesson")) || both.every((query) => query.has("step"));
    if (next.pathname === location.pathname && !inLesson) history.replaceState(state, title, url);
    else push(state, title, url);
  };

  // Our own links change the page as Back does, which keeps the session. A plain link would load everything again.
  addEventListener("click", (event) => {
    const link = event.target.closest?.("a[data-page]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    link.blur(); // closes its menu
    history.pushState(null, "", link.href);
    dispatchEvent(new PopStateEvent("popstate"));
    document.querySelector("[data-testid=stMain]").scrollTo(0, 0);
  });
}
