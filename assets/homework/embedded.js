// The bytes that lab/homework/page.py put into the file, gzipped and in Base64.

export function embedded(name) {
  const text = atob(document.querySelector(`script[data-holds=${name}]`).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}
