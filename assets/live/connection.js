// Mends the tab after a closed lid, a dropped network or a restart. This runs before Streamlit's script.

{
  const POLL = 2500; // ms
  const SILENT_DROP = 10_000; // ms without an answer, after which a socket may be dead though it looks open
  const GIVE_UP = 15_000; // ms that Streamlit gets to reconnect, before the page is reloaded
  const AWAY = gettext("The lab is not answering. When it is back, this page will continue by itself, with your work.");
  const CLICKABLE = "button, a[href]";
  const plainFetch = window.fetch.bind(window);
  const sockets = new Set();
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const app = () => document.querySelector("[data-testid=stApp]")?.dataset ?? {};
  let [mending, labAnswers, unanswered, heldClicks, lastContact] = [false, Promise.resolve(), null, [], Date.now()];
  let who;

  const banner = Object.assign(document.createElement("div"), { className: "lab-banner", hidden: true });
  const cover = Object.assign(document.createElement("div"), { className: "lab-cover", hidden: true });
  const style = document.createElement("style");
  style.textContent = `
    .lab-cover { position: fixed; inset: 0; z-index: 2000000; background: #8882; cursor: progress; }
    .lab-banner { position: fixed; inset: auto 0 0; z-index: 2000001; padding: 0.7rem 1rem; color: #23262f;
      background: #ffe9a8; font: 16px/1.4 system-ui, sans-serif; text-align: center; }
    body:has(.lab-cover:not([hidden])) [data-testid=stConnectionStatus] { display: none; }`;
  banner.setAttribute("role", "status");
  document.body.append(style, cover, banner);

  function say(text) {
    banner.hidden = !text;
    if (banner.textContent !== text) banner.textContent = text;
  }

  window.WebSocket = class extends WebSocket {
    constructor(...details) {
      super(...details);
      sockets.add(this);
      this.addEventListener("message", () => {
        unanswered = null;
      });
      this.addEventListener("close", () => sockets.delete(this) && this.url.includes("/_stcore/") && mend());
    }
  };

  // Streamlit would show its own dialog when these fail, and then wait up to a minute between tries.
  window.fetch = (resource, options) =>
    /_stcore\/(health|host-config)/.test(resource) && mending
      ? labAnswers.then(() => plainFetch(resource))
      : plainFetch(resource, options);

  async function ask() {
    try {
      const answer = await plainFetch(siteUrl("/live/status"), { signal: AbortSignal.timeout(SILENT_DROP) });
      if (answer.status === 403) location.reload(); // signed out of the class
      const status = answer.ok ? await answer.json() : null;
      who ??= status?.who;
      if (status && status.who !== who) location.reload();
      return status;
    } catch (_) {
      return null;
    }
  }

  // A click that nothing answered was lost with the connection. While the lab is away, clicks wait.
  const keyOf = (target) => target.closest("[class*=st-key-]")?.className.match(/st-key-\S+/)[0];
  const describe = (target) => target && { target, text: target.textContent, key: keyOf(target) };
  addEventListener(
    "click",
    ({ target, clientX, clientY }) => {
      if (target !== cover) {
        const click = describe(target.closest?.(CLICKABLE));
        unanswered = click && { ...click, at: Date.now() };
        return;
      }
      const below = document.elementsFromPoint(clientX, clientY).map((each) => each.closest(CLICKABLE));
      const click = describe(below.find(Boolean));
      if (click && click.target !== heldClicks.at(-1)?.target) heldClicks.push(click);
      if (!click) return;
      const button = click.text.trim() || click.target.getAttribute("aria-label"); // an icon has no text
      const held = button
        ? gettext("Your click on “{button}” will count then.", { button })
        : gettext("Your click will count then.");
      say(`${AWAY} ${held}`);
    },
    true,
  );

  async function until(condition, ms) {
    const end = Date.now() + ms;
    while (!condition() && Date.now() < end) await pause(50);
    return condition();
  }

  async function pageSettled() {
    await pause(300);
    await until(() => app().testScriptState === "notRunning", GIVE_UP);
  }

  async function replay({ target, text, key }) {
    const same = (each) => each.textContent === text && keyOf(each) === key && each.offsetParent;
    const find = () => (target.isConnected ? target : [...document.querySelectorAll(CLICKABLE)].find(same));
    if (await until(() => find() && same(find()) && !find().disabled, 3000)) find().click();
    await pageSettled();
  }

  function dropSockets() {
    for (const socket of sockets) {
      socket.close();
      socket.dispatchEvent(new CloseEvent("close")); // a dead socket would take minutes to say so
    }
  }

  async function waitForLab() {
    while (!(await ask())) await pause(1000);
  }

  async function mend() {
    if (mending) return;
    mending = true;
    if (unanswered?.at > lastContact) heldClicks.push(unanswered);
    unanswered = null;
    cover.hidden = false;
    say(AWAY);
    labAnswers = waitForLab();
    dropSockets();
    await labAnswers;
    while (!(await until(() => app().testConnectionState === "CONNECTED", GIVE_UP))) {
      if (await ask()) return location.reload();
      labAnswers = waitForLab();
      await labAnswers;
    }
    // The server may have forgotten the page, and then ignores its clicks until it has run again. R reruns it.
    for (const type of ["keydown", "keyup"])
      document.body.dispatchEvent(new KeyboardEvent(type, { key: "r", code: "KeyR", keyCode: 82, bubbles: true }));
    await pageSettled();
    while (heldClicks.length) await replay(heldClicks.shift());
    [mending, cover.hidden, lastContact] = [false, true, Date.now()];
    say("");
    if (app().testConnectionState !== "CONNECTED") mend();
  }

  async function watch() {
    for (;;) {
      await pause(POLL);
      if (mending || document.hidden || app().testConnectionState !== "CONNECTED") continue;
      const [asked, status] = [Date.now(), await ask()];
      if (mending) continue;
      if (status) lastContact = asked;
      if (status) say(status.error && gettext("Your latest work is not saved yet. {reason}", { reason: status.error }));
      else mend();
    }
  }

  // Timers stand still while the computer sleeps.
  let tick = Date.now();
  setInterval(() => {
    if (Date.now() - tick > (document.hidden ? 90_000 : SILENT_DROP)) mend();
    tick = Date.now();
  }, 1000);
  document.addEventListener("visibilitychange", () => {
    if (Date.now() - tick < 90_000) tick = Date.now(); // a hidden tab's timers run only once a minute
  });
  addEventListener("offline", async () => (await ask()) || mend());
  addEventListener("focus", ask);
  ask().then(watch);
}
