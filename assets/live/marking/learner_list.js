// Keeps one element for each learner, and moves none that is in its place: a moved element loses the focus.

export function learnerList(parent, make) {
  const made = new Map();
  return (learners) => {
    for (const [id, part] of made) {
      if (learners.some((row) => row.id === id)) continue;
      part.root.remove();
      made.delete(id);
    }
    for (const [place, row] of learners.entries()) {
      if (!made.has(row.id)) made.set(row.id, make(row.id));
      const part = made.get(row.id);
      part.draw(row);
      if (parent.children[place] !== part.root) parent.insertBefore(part.root, parent.children[place] ?? null);
    }
  };
}
