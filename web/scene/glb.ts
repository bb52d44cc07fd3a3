const HEADER_BYTES = 20;
const SPACE = 0x20;

/**
 * A whole .glb file whose JSON chunk is padded as the specification says: with spaces, to a multiple
 * of four bytes. Exporters leave the padding out, or write zeros, or do not count it.
 */
export function withPadding(glb: Uint8Array<ArrayBuffer>): Uint8Array<ArrayBuffer> {
  const end = HEADER_BYTES + new DataView(glb.buffer, glb.byteOffset).getUint32(12, true);
  if (end > glb.length || (end % 4 === 0 && glb[end - 1] !== 0)) return glb;

  const aligned = 4 * Math.ceil(end / 4);
  const isBinaryChunk = (at: number): boolean =>
    String.fromCharCode(...glb.subarray(at + 4, at + 8)) === 'BIN\0';
  const rest = glb.subarray(isBinaryChunk(end) ? end : aligned);
  const padded = new Uint8Array(aligned + rest.length).fill(SPACE, 0, aligned);
  padded.set(glb.subarray(0, glb.subarray(0, end).findLastIndex(Boolean) + 1));
  padded.set(rest, aligned);
  const header = new DataView(padded.buffer);
  header.setUint32(8, padded.length, true);
  header.setUint32(12, aligned - HEADER_BYTES, true);
  return padded;
}
