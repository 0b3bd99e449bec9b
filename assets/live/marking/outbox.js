// Marks and comments that the lab has not stored yet. They outlast a reload, and are sent until it has.

const TYPING_PAUSE = 300;
const RETRY = 2000;

const keyOf = (learner, step, field) => `${learner}/${step}/${field}`;

export function outbox(name, send, onChange) {
  const waiting = new Map(JSON.parse(localStorage.getItem(name) ?? "[]"));
  const flush = () => [...waiting.values()].map(send);
  const retry = setInterval(flush, RETRY);
  let pause;

  function store() {
    if (waiting.size) localStorage.setItem(name, JSON.stringify([...waiting]));
    else localStorage.removeItem(name);
    onChange();
  }

  return {
    flush,
    size: () => waiting.size,
    find: (learner, step, field) => waiting.get(keyOf(learner, step, field)),
    // `field` is "points" or "comment", and `revision` the version of the answer that was on show.
    put(learner, step, revision, field, value) {
      const command = { do: field, id: Math.random().toString(36), learner, step, revision, [field]: value };
      waiting.set(keyOf(learner, step, field), command);
      store();
      clearTimeout(pause);
      pause = setTimeout(flush, TYPING_PAUSE);
    },
    acknowledge(id) {
      const [key] = [...waiting].find(([, command]) => command.id === id) ?? [];
      if (waiting.delete(key)) store();
    },
    stop() {
      flush();
      clearTimeout(pause);
      clearInterval(retry);
    },
  };
}
