// Tells what a file is by its first bytes, whatever its name.

const IMAGE_SIGNATURES = [/^\x89PNG/, /^\xff\xd8\xff/, /^GIF8[79]a/, /^RIFF....WEBP/s, /^....ftyp(avif|hei[cx]|mif1)/s, /^\s*(<\?xml[^>]*>\s*)?<svg/];
const HEAD_BYTES = 256;

/**
 * @param {Uint8Array} bytes
 * @returns {"image" | "pdf" | "model" | "table"} A table is anything else; reading it says what is wrong.
 */
export function sniff(bytes) {
  const head = String.fromCharCode(...bytes.subarray(0, HEAD_BYTES));
  if (IMAGE_SIGNATURES.some((signature) => signature.test(head))) return "image";
  if (head.startsWith("%PDF-")) return "pdf";
  return /^(\xef\xbb\xbf)?\s*\{\s*["}]/.test(head) ? "model" : "table";
}
