// One set of examples on the server. Requests go one at a time, so the answers arrive in order.

import { shrunk } from "./camera.js";

const MOST_FILES = 16; // in one request
const MOST_BYTES = 8 * 2 ** 20; // in one request, unless it is one file
const LARGEST_FILE = 50 * 2 ** 20;
const DECODERS = Math.min(4, navigator.hardwareConcurrency || 2); // each holds a whole photo in memory
const PAUSES = [0.5, 1, 2, 4, 8, 15]; // seconds, before files are sent again

const randomId = () => Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(16)).join("");

// `onAnswer` gets the whole list of examples. `onIdle` is called when the last change has been stored.
export function exampleSet({ name, project }, { onAnswer, onIdle }) {
  const address = (path = "") =>
    new URL(`../examples/${name}${path}?project=${encodeURIComponent(project)}`, import.meta.url).href;
  let [queue, changes, version, hasGivenUp] = [Promise.resolve(), 0, null, false];
  const warnOfLeaving = (event) => event.preventDefault();

  async function request(options) {
    const lost = gettext("The lab did not answer, so this was not saved. Try it again.");
    try {
      const response = await fetch(address(), options);
      const { ok, status } = response;
      const mayPass = status === 429 || status >= 500;
      if (!ok) return { messages: [[413, 429].includes(status) ? await response.text() : lost], mayPass };
      const answer = await response.json();
      const changed = answer.version !== version;
      version = answer.version;
      onAnswer(answer);
      return { messages: answer.messages, changed };
    } catch (_) {
      return { messages: [lost], mayPass: true };
    }
  }

  // Sending files twice does no harm, as a class holds each example once. After giving up, later ones get one try.
  async function sendFiles(body) {
    let answer = await request({ method: "PUT", body });
    for (const seconds of hasGivenUp ? [] : PAUSES) {
      if (!answer.mayPass) break;
      await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
      answer = await request({ method: "PUT", body });
    }
    hasGivenUp = Boolean(answer.mayPass);
    return answer.messages;
  }

  function inTurn(job) {
    queue = queue.then(job);
    return queue;
  }

  async function changing(work) {
    if (!changes++) addEventListener("beforeunload", warnOfLeaving);
    try {
      return await work();
    } finally {
      if (!--changes) {
        removeEventListener("beforeunload", warnOfLeaving);
        onIdle();
      }
    }
  }

  // Files that join while a request is under way go together in the next. `onSent` gets them, and the lab's messages.
  function batch(label, recorded, onSent) {
    const [id, waiting] = [randomId(), []];

    async function sendWaiting() {
      const [files, body] = [[], new FormData()];
      let bytes = 0;
      while (waiting.length && files.length < MOST_FILES && (!files.length || bytes + waiting[0].size < MOST_BYTES)) {
        bytes += waiting[0].size;
        files.push(waiting.shift());
      }
      if (!files.length) return;
      body.append("label", label());
      body.append("batch", id);
      if (recorded) body.append("recorded", "yes");
      for (const file of files) body.append("files", file);
      onSent(files, await sendFiles(body));
    }

    return (file) => {
      waiting.push(file);
      inTurn(sendWaiting);
    };
  }

  return {
    photoAddress: (id) => address(`/${id}`),
    isChanging: () => changes > 0,
    refresh: () => inTurn(request),

    // Here and below, `label` is a function, since the class may be renamed before the request's turn.
    command: ({ label, ...rest }, onRefused) =>
      changing(async () => {
        const put = () => request({ method: "PUT", body: JSON.stringify({ label: label?.(), ...rest }) });
        const answer = await inTurn(put);
        if (!answer.changed) onRefused?.();
        return answer.messages;
      }),

    // `frames` is given a function that adds one.
    record: (label, frames, onSent) =>
      changing(async () => {
        await frames(batch(label, true, onSent));
        await queue;
      }),

    addFiles: (label, files, onSent, isCancelled) =>
      changing(async () => {
        const [add, left] = [batch(label, false, onSent), [...files]];
        async function decode() {
          while (left.length && !isCancelled()) {
            const file = left.shift();
            const small = await shrunk(file);
            if (small.size <= LARGEST_FILE) add(new File([small], file.name));
            else {
              const values = { file: file.name, most: LARGEST_FILE / 2 ** 20 };
              onSent([file], [gettext("{file} is over the limit of {most} MB, so it was not added.", values)]);
            }
            if (small === file) await queue; // or Cancel would come too late for files that the lab must decode
          }
        }
        await Promise.all(Array.from({ length: DECODERS }, decode));
        await queue;
      }),
  };
}
