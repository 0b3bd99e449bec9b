// One fold's model and rows, on a canvas. Its data comes from lab/figures/fold_turns.py.

const ROLES = { unused: -1, training: 0, held: 1 };

// For each dot, its role in that fold.
export function rolesIn(turn, count) {
  const roles = new Float32Array(count).fill(ROLES.training);
  for (const dot of turn.unused) roles[dot] = ROLES.unused;
  for (const dot of turn.held) roles[dot] = ROLES.held;
  return roles;
}

// `roles` may lie between two, while one fold turns into the next. `shading` is a loaded image, if there is one.
export function drawFold(canvas, data, { model, shading, roles }, theme) {
  const { width, height } = canvas.getBoundingClientRect();
  const sharpness = window.devicePixelRatio;
  Object.assign(canvas, { width: Math.round(width * sharpness), height: Math.round(height * sharpness) });
  const ctx = canvas.getContext("2d");
  ctx.scale(sharpness, sharpness);
  const at = ([x, y]) => [(x / data.units) * width, (1 - y / data.units) * height];

  function strokeLines(lines, colour, thickness) {
    Object.assign(ctx, { strokeStyle: colour, lineWidth: thickness * theme.scale, lineJoin: "round", globalAlpha: 1 });
    for (const { points, dashed } of lines) {
      ctx.setLineDash(dashed ? [5, 4] : []);
      ctx.beginPath();
      points.forEach((point, place) => {
        if (point) ctx[points[place - 1] ? "lineTo" : "moveTo"](...at(point));
      });
      ctx.stroke();
    }
    ctx.setLineDash([]);
  }

  const { points, kinds, styles } = data.dots;
  const size = Math.min(4.2 * theme.scale, Math.max(1.5, 0.2 * Math.sqrt((width * height) / points.length)));

  function drawDot(dot) {
    const [x, y] = at(points[dot]);
    const held = Math.max(0, roles[dot]);
    const radius = size * (0.75 + 0.3 * held);
    const { colour, corners } = styles[kinds[dot]];
    if (held) {
      Object.assign(ctx, { globalAlpha: held, strokeStyle: data.colours.validation, fillStyle: theme.paper });
      ctx.lineWidth = Math.max(1.2, size * 0.45);
      ctx.beginPath();
      ctx.arc(x, y, size * (2.7 - 0.9 * held), 0, 2 * Math.PI);
      ctx.fill();
      ctx.stroke();
    }
    Object.assign(ctx, { globalAlpha: 0.5 + 0.5 * roles[dot], fillStyle: colour });
    ctx.beginPath();
    for (const [dx, dy] of corners) ctx.lineTo(x + radius * dx, y + radius * dy);
    ctx.fill();
  }

  const placed = [...points.keys()].filter((dot) => points[dot]);
  ctx.globalAlpha = 0.7; // the rows matter more here than on other maps
  if (shading) ctx.drawImage(shading, 0.5, 0.5, shading.width - 1, shading.height - 1, 0, 0, width, height);
  strokeLines(data.truth, data.colours.truth, 1);
  placed.filter((dot) => roles[dot] <= 0).forEach(drawDot);
  placed.filter((dot) => roles[dot] > 0).forEach(drawDot);
  strokeLines(model?.lines ?? [], theme.ink, 2);
}
