// The code that carries a learner's answers. lab/lessons/returned.py describes it, and reads it.

const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

function base32(bytes) {
  const bits = Array.from(bytes, (byte) => byte.toString(2).padStart(8, "0")).join("");
  return bits.replace(/.{1,5}/g, (group) => BASE32[Number.parseInt(group.padEnd(5, "0"), 2)]);
}

// Half of an emoji, which a limit on length can leave, is no valid text.
const whole = (_, value) =>
  typeof value === "string" ? new TextDecoder().decode(new TextEncoder().encode(value)) : value;

export async function codeOf(content) {
  const packed = new Blob([JSON.stringify(content, whole)]).stream().pipeThrough(new CompressionStream("gzip"));
  const letters = base32(new Uint8Array(await new Response(packed).arrayBuffer()));
  return ["HL1", ...letters.match(/.{1,8}/g), "HL9"].join(" ");
}
