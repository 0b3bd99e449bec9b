// Plays a recorded run. It answers the live view's commands with frames, as the lab's socket would.

const [LONGEST_RUN, LONGEST_FRAME] = [6000, 300]; // ms

// `onMoment` is told the place of each frame that is shown, and whether more will follow.
export function createPlayer(onMoment) {
  let onFrame, run, frames, timer;
  let [place, playing, probe] = [0, false, null];

  function show(to, plays, opening = {}) {
    clearTimeout(timer);
    const last = frames.length - 1;
    [place, playing] = [to, plays && to < last];
    const { picture, status, playing: growing } = frames[place];
    const train = { label: place === last ? gettext("Play again") : gettext("Play"), enabled: !playing };
    const note = playing || !last ? "" : gettext("Drag along the curves to go back.");
    const state = { train, note, pause: playing, finished: place === last, probing: Boolean(probe), showBest: "" };
    const shown = playing ? { ...status, ...growing, ...state } : { ...status, ...state, showBest: status.showBest };
    onFrame({ ...opening, picture: picture && probed(picture), status: shown });
    onMoment(place, playing);
    if (playing) timer = setTimeout(show, Math.min(LONGEST_FRAME, LONGEST_RUN / last), place + 1, true);
  }

  function probed(picture) {
    if (!probe) return { ...picture };
    const { across, up, answers, marks } = run.probes;
    const spot = Math.round(probe[1] * (up - 1)) * across + Math.round(probe[0] * (across - 1));
    const drawn = { ...picture.drawn, probe: marks.subarray(2 * spot, 2 * spot + 2) };
    return { ...picture, drawn, answer: answers[spot] };
  }

  function nearest(step) {
    const distances = run.steps.map((each) => Math.abs(each - step));
    return distances.indexOf(Math.min(...distances));
  }

  function send(command) {
    if (command.do === "train") show(place === frames.length - 1 ? 0 : place, true);
    else if (command.do === "pause") show(place, false);
    else if (command.do === "view") show(nearest(command.step), false);
    else if (command.do === "probe" && run.probes) {
      probe = command.at;
      show(place, false);
    }
  }

  return {
    connect(take) {
      onFrame = take;
      return { send, close: () => clearTimeout(timer) };
    },
    load(stop, scene, start, plays) {
      [run, frames] = [stop.run, stop.moments.map(({ frame }) => frame)];
      if (!run.probes) probe = null;
      show(start, plays, { ...run.opening, scene, dials: [], recordedSteps: run.steps });
    },
  };
}
