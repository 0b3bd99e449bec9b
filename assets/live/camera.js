// The camera, and photos made small in the browser. A photo is a JPEG of the middle square.

import { button, element } from "./element.js";

export const SIDE = 224;
const QUALITY = 0.92;
const PHOTO_TYPES = ["image/jpeg", "image/heic", "image/heif", "image/webp"];
const PICTURES = "image/*,.heic,.heif";

// Phones give out one stream at a time, so all previews on the page share it.
const previews = new Set();
let [stream, facingMode] = [null, "user"];

// Empty if the browser will at least ask the learner.
export function whyNoCamera() {
  if (navigator.mediaDevices?.getUserMedia) return "";
  return isSecureContext
    ? gettext("This browser cannot show the camera in a page.")
    : gettext("The browser shows the live camera only over HTTPS, or on the computer that runs the lab.");
}

function reasonFor({ name }) {
  if (name === "NotAllowedError" || name === "SecurityError")
    return gettext("The browser has no permission to use the camera. You can allow it next to the address bar.");
  if (name === "NotFoundError" || name === "OverconstrainedError") return gettext("The browser found no camera.");
  return gettext("The camera did not start. Another program may be using it.");
}

function release() {
  stream?.then(
    (old) => {
      for (const track of old.getTracks()) track.stop();
    },
    () => {},
  );
  stream = null;
}

async function show(video) {
  stream ??= navigator.mediaDevices.getUserMedia({ video: { facingMode, width: 640, height: 480 } });
  const source = await stream;
  const mirrored = source.getVideoTracks()[0].getSettings().facingMode !== "environment";
  Object.assign(video, { srcObject: source, muted: true, playsInline: true });
  video.style.transform = mirrored ? "scaleX(-1)" : ""; // only the preview: people expect a mirror
  await video.play();
}

// Shows the camera in that video element. An error's message is written for the learner.
export async function openCamera(video) {
  if (whyNoCamera()) throw new Error(whyNoCamera());

  function close() {
    video.srcObject = null;
    if (previews.delete(video) && !previews.size) release();
  }

  async function flip() {
    facingMode = facingMode === "user" ? "environment" : "user";
    release();
    await Promise.all([...previews].map(show));
  }

  previews.add(video);
  try {
    await show(video);
    const cameras = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");
    const canFlip = cameras.length > 1 && Boolean(video.srcObject.getVideoTracks()[0].getSettings().facingMode);
    return { close, flip, canFlip, jpeg: () => middleSquare(video, video.videoWidth, video.videoHeight) };
  } catch (error) {
    close();
    throw new Error(reasonFor(error));
  }
}

// With `mustShow`, it throws if nothing was drawn. A browser that is short of memory can fail so, without an error.
async function middleSquare(picture, width, height, mustShow = false) {
  const canvas = element("canvas", { width: SIDE, height: SIDE });
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  const side = Math.min(width, height);
  pen.imageSmoothingQuality = "high";
  pen.drawImage(picture, (width - side) / 2, (height - side) / 2, side, side, 0, 0, SIDE, SIDE);
  if (mustShow && !pen.getImageData(0, 0, SIDE, SIDE).data.some(Boolean)) throw new Error("Nothing was drawn.");
  Object.assign(pen, { fillStyle: "white", globalCompositeOperation: "destination-over" });
  pen.fillRect(0, 0, SIDE, SIDE);
  // `toBlob` waits until the page is idle, which can take a second.
  const text = atob(canvas.toDataURL("image/jpeg", QUALITY).split(",")[1]);
  return new Blob([Uint8Array.from(text, (letter) => letter.charCodeAt(0))], { type: "image/jpeg" });
}

// Where it can, the browser decodes a JPEG at a fraction of its size, which takes a third of the time.
async function decodedSmall(file) {
  if (!(window.ImageDecoder && "rotation" in VideoFrame.prototype)) return null; // older ones may ignore the rotation
  const size = { desiredWidth: 3 * SIDE, desiredHeight: 3 * SIDE };
  const decoder = new ImageDecoder({ data: await file.arrayBuffer(), type: file.type, ...size });
  try {
    const { image } = await decoder.decode();
    if (Math.min(image.displayWidth, image.displayHeight) >= SIDE) return image;
    image.close();
    return null;
  } finally {
    decoder.close();
  }
}

// The file itself if the browser cannot read it. So too for formats that may hold 16 bits, which the lab scales better.
export async function shrunk(file) {
  if (!PHOTO_TYPES.includes(file.type)) return file;
  let picture;
  try {
    picture = (await decodedSmall(file).catch(() => null)) ?? (await createImageBitmap(file));
    const size = [picture.displayWidth ?? picture.width, picture.displayHeight ?? picture.height];
    return await middleSquare(picture, ...size, true);
  } catch (_) {
    return file;
  } finally {
    picture?.close();
  }
}

// With `capture`, a phone opens its own camera app, which needs no HTTPS.
export function photoButton(label, onFiles, { capture = false, multiple = false } = {}) {
  const input = element("input", { type: "file", accept: PICTURES, multiple, hidden: true });
  if (capture) input.setAttribute("capture", "environment");
  input.onchange = () => {
    const files = [...input.files];
    input.value = ""; // so that the same file can be chosen again
    if (files.length) onFiles(files);
  };
  return element(
    "span",
    {},
    button(label, () => input.click()),
    input,
  );
}
