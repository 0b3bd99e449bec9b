// In place of the live view's socket. What the view takes for its project is a player.

export const connect = (player, onFrame) => player.connect(onFrame);
