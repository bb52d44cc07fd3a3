// fflate does not check the checksums of what it unpacks. The layout is that of PKWARE's APPNOTE.

import { ZipPassThrough } from 'fflate';

const END_RECORD = 0x06054b50;

function crc32(bytes: Uint8Array): number {
  const entry = new ZipPassThrough('');
  entry.ondata = () => {};
  entry.push(bytes, true);
  return entry.crc >>> 0;
}

/** `names` are in the order of the archive's directory. Throws at the first file that is damaged. */
export function checkChecksums(
  zip: Uint8Array,
  names: string[],
  files: Record<string, Uint8Array>,
): void {
  const view = new DataView(zip.buffer, zip.byteOffset, zip.length);
  const [u16, u32] = [
    (at: number) => view.getUint16(at, true),
    (at: number) => view.getUint32(at, true),
  ];
  let end = zip.length - 22;
  while (u32(end) !== END_RECORD) end--;
  const isZip64 = u32(end + 16) === 0xffffffff;
  let entry = isZip64 ? u32(u32(end - 12) + 48) : u32(end + 16);
  for (const name of names) {
    if (crc32(files[name] ?? new Uint8Array()) !== u32(entry + 16))
      throw new Error(`${name} is damaged, as its checksum shows`);
    entry += 46 + u16(entry + 28) + u16(entry + 30) + u16(entry + 32);
  }
}
