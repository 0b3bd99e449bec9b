// The language switch. The server reads its cookie, in lab/server/language.py.

{
  const TYPED = "typed before the language changed";
  const fields = () => [...document.querySelectorAll("main > form input:not([type=hidden], [type=password])")];

  addEventListener("change", ({ target }) => {
    if (!target.matches?.("select[data-language]")) return;
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store needs HTTPS, which a classroom lacks
    document.cookie = `holdout_lab_language=${target.value}; Path=/; Max-Age=31536000; SameSite=Lax`;
    sessionStorage.setItem(TYPED, JSON.stringify(fields().map(({ value }) => value)));
    history.replaceState(history.state, "", location.href); // or the answer to a form would be sent again
    location.reload();
  });

  const typed = JSON.parse(sessionStorage.getItem(TYPED)) ?? [];
  sessionStorage.removeItem(TYPED);
  for (const [place, field] of fields().entries()) field.value = typed[place] ?? field.value;
}
