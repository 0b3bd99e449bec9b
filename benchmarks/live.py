"""The live view in Chromium: a 2-8-8-1 network on 250 training points (or 2,500), in batches of 10."""

from collections.abc import Sequence
from statistics import median

from benchmarks.browser import one_learner, rows

# Counts the different pictures drawn, and the frames without one. The view draws at most once for each screen refresh.
WATCH = """seconds => new Promise(done => {
  const root = document.querySelector('.live'), seen = new Set(), started = performance.now();
  const epoch = () => +root.querySelector('[data-show=label]').textContent.split(' ')[1], first = epoch();
  let blanks = 0;
  const observer = new MutationObserver(() => root.dataset.picture ? seen.add(root.dataset.picture) : blanks++);
  observer.observe(root, {attributeFilter: ['data-picture']});
  setTimeout(() => {
    const spent = (performance.now() - started) / 1000;
    observer.disconnect();
    done([seen.size / spent, (epoch() - first) / spent, blanks + !root.isConnected]);
  }, 1000 * seconds);
})"""
# Milliseconds from the click until the page says that it has paused.
PAUSE = """() => new Promise(done => {
  const started = performance.now();
  document.querySelector('[data-do=pause]').click();
  (function look() {
    if (document.querySelector('[data-do=pause]').disabled) done(performance.now() - started);
    else requestAnimationFrame(look);
  })();
})"""
SMALL_NETWORK = "split=50/30/20&model.layers=8,8&model.epochs=100000&model.batch=10"


def main(words: Sequence[str] = ()) -> None:
    with one_learner(words) as (learner, server):
        learner.page.goto(f"{server.url}/train?{rows(words)}&{SMALL_NETWORK}")
        learner.press("Train")
        learner.button("Pause").wait_for()
        learner.page.wait_for_timeout(2000)
        pictures, epochs, blanks = learner.page.evaluate(WATCH, 10)
        pauses = []
        for _ in range(10):
            pauses.append(learner.page.evaluate(PAUSE))
            learner.press("Train")
            learner.page.wait_for_timeout(500)
        learner.press("Pause")
        learner.go("Evaluate")
        learner.sees("rows right")
        usage = [process.memory_full_info() for process in server.family]
        memory, shared_once = (sum(getattr(each, kind, each.rss) for each in usage) for kind in ("rss", "pss"))
    print(f"{pictures:.0f} new pictures a second (target 60), {epochs:.0f} epochs a second (target 100)")
    print(f"{blanks} frames without a picture")
    print(f"Pause: median {median(pauses):.0f} ms, slowest {max(pauses):.0f} ms (target 100)")
    print(f"Server and workers: {shared_once / 1e9:.2f} GB (target 1.2)")
    print(f"With shared libraries counted again for each process: {memory / 1e9:.2f} GB")
