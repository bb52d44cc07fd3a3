// The part of pngjs that is used. It reads every kind of PNG as 8-bit RGBA.

declare module 'pngjs' {
  export const PNG: {
    sync: { read(file: Buffer): { width: number; height: number; data: Buffer } };
  };
}
