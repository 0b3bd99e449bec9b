// The learner's name and answers, kept in the browser apart for each lesson. Where it refuses, they last as long as the tab.

const blank = () => ({ name: "", answers: {} });

export function openNotebook({ key, fingerprint }, onChange) {
  const entry = `holdout-lab homework ${key} ${fingerprint}`;
  let held = blank();
  let isKept = true;

  // Read anew each time, as another tab may have written.
  function read() {
    try {
      if (isKept) held = { ...blank(), ...JSON.parse(localStorage.getItem(entry)) };
    } catch (error) {
      isKept = error instanceof SyntaxError;
    }
    return held;
  }

  function write(content) {
    held = content;
    try {
      if (content.name || Object.keys(content.answers).length) localStorage.setItem(entry, JSON.stringify(content));
      else localStorage.removeItem(entry);
      isKept = true;
    } catch {
      isKept = false;
    }
    onChange();
  }

  return {
    entry,
    read,
    isKept: () => read() && isKept,
    setName: (name) => write({ ...read(), name }),
    // `answer.sent` goes to the teacher. Without an answer, the step's is removed.
    setAnswer(number, answer) {
      const answers = { ...read().answers, [number]: answer };
      if (!answer) delete answers[number];
      write({ ...read(), answers });
    },
    clear: () => write(blank()),
  };
}
