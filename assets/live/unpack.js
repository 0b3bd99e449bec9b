// Reads the bytes that lab/live/encoding.py packs.

const ARRAYS = { uint8: Uint8Array, float32: Float32Array };

export function unpack(buffer, start = 0) {
  const length = new DataView(buffer).getUint32(start, true);
  const header = new TextDecoder().decode(new Uint8Array(buffer, start + 4, length));
  const body = start + 4 + length;
  return JSON.parse(header, (_, value) => {
    if (value?.array === "frame") return unpack(buffer, body + value.offset);
    return value?.array in ARRAYS ? new ARRAYS[value.array](buffer, body + value.offset, value.length) : value;
  });
}
