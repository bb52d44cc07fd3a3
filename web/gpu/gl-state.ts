// Borrowing someone else's WebGL2 context.

type Gl = WebGL2RenderingContext;

interface ClipControl {
  CLIP_ORIGIN_EXT: GLenum;
  CLIP_DEPTH_MODE_EXT: GLenum;
  LOWER_LEFT_EXT: GLenum;
  NEGATIVE_ONE_TO_ONE_EXT: GLenum;
  clipControlEXT(origin: GLenum, depth: GLenum): void;
}

/** The colour attachments that we draw to. */
const OWN_DRAW_BUFFERS = [0, 1];

type Keep = <Values extends unknown[]>(
  names: GLenum[],
  set: (...values: Values) => void,
  ...defaults: Values | []
) => void;

function borrow<T>(
  gl: Gl,
  prepare: (keep: Keep, restores: (() => void)[]) => void,
  work: () => T,
): T {
  const restores: (() => void)[] = [];
  /** Remembers the parameters that `set` takes, and sets them to `defaults` if there are any. */
  const keep = <Values extends unknown[]>(
    names: GLenum[],
    set: (...values: Values) => void,
    ...defaults: Values | []
  ): void => {
    const values = names.flatMap((name) => {
      const value = gl.getParameter(name);
      return ArrayBuffer.isView(value) ? [...(value as Float32Array)] : value;
    });
    restores.push(() => set.apply(gl, values as Values));
    if (defaults.length > 0) set.apply(gl, defaults as Values);
  };

  prepare(keep, restores);
  try {
    return work();
  } finally {
    for (const restore of restores.reverse()) restore();
  }
}

function resetPacking(gl: Gl, keep: Keep): void {
  for (const name of [
    gl.PACK_ROW_LENGTH,
    gl.PACK_SKIP_PIXELS,
    gl.PACK_SKIP_ROWS,
    gl.PACK_ALIGNMENT,
  ]) {
    keep(
      [name],
      (value: number) => gl.pixelStorei(name, value),
      name === gl.PACK_ALIGNMENT ? 4 : 0,
    );
  }
  for (const [target, name] of [
    [gl.DRAW_FRAMEBUFFER, gl.DRAW_FRAMEBUFFER_BINDING],
    [gl.READ_FRAMEBUFFER, gl.READ_FRAMEBUFFER_BINDING],
  ] as const) {
    keep([name], (bound: WebGLFramebuffer) => gl.bindFramebuffer(target, bound));
  }
  keep(
    [gl.PIXEL_PACK_BUFFER_BINDING],
    (bound: WebGLBuffer | null) => gl.bindBuffer(gl.PIXEL_PACK_BUFFER, bound),
    null,
  );
}

/** `colorMask` and `disable` act on every draw buffer, and the owner may have set each on its own. */
function resetColorOutput(gl: Gl, keep: Keep, restores: (() => void)[]): void {
  const indexed = gl.getExtension('OES_draw_buffers_indexed');
  if (!indexed) {
    keep([gl.COLOR_WRITEMASK], gl.colorMask, true, true, true, true);
    keep([gl.BLEND], (on: boolean) => (on ? gl.enable(gl.BLEND) : gl.disable(gl.BLEND)), false);
    return;
  }
  // WebGL tells this of the first draw buffer alone.
  const blends = gl.isEnabled(gl.BLEND);
  for (const index of OWN_DRAW_BUFFERS) {
    const mask: [boolean, boolean, boolean, boolean] = gl.getIndexedParameter(
      gl.COLOR_WRITEMASK,
      index,
    );
    restores.push(() => {
      indexed.colorMaskiOES(index, ...mask);
      if (blends) indexed.enableiOES(gl.BLEND, index);
    });
    indexed.colorMaskiOES(index, true, true, true, true);
    indexed.disableiOES(gl.BLEND, index);
  }
}

function resetDrawing(gl: Gl, keep: Keep, restores: (() => void)[]): void {
  for (const flag of [
    gl.CULL_FACE,
    gl.DEPTH_TEST,
    gl.DITHER,
    gl.POLYGON_OFFSET_FILL,
    gl.RASTERIZER_DISCARD,
    gl.SCISSOR_TEST,
    gl.STENCIL_TEST,
  ]) {
    keep([flag], (on: boolean) => (on ? gl.enable(flag) : gl.disable(flag)), false);
  }
  keep([gl.DEPTH_WRITEMASK], gl.depthMask, true);
  keep([gl.DEPTH_RANGE], gl.depthRange, 0, 1);
  keep([gl.DEPTH_FUNC], gl.depthFunc);
  keep([gl.CULL_FACE_MODE], gl.cullFace);
  keep([gl.FRONT_FACE], gl.frontFace);
  keep([gl.VIEWPORT], gl.viewport);
  keep([gl.CURRENT_PROGRAM], gl.useProgram);
  keep([gl.VERTEX_ARRAY_BINDING], gl.bindVertexArray);
  keep([gl.RENDERBUFFER_BINDING], (bound: WebGLRenderbuffer) =>
    gl.bindRenderbuffer(gl.RENDERBUFFER, bound),
  );
  for (const [target, name] of [
    [gl.ARRAY_BUFFER, gl.ARRAY_BUFFER_BINDING],
    [gl.UNIFORM_BUFFER, gl.UNIFORM_BUFFER_BINDING],
  ] as const) {
    keep([name], (bound: WebGLBuffer | null) => gl.bindBuffer(target, bound), null);
  }
  for (const index of [0, 1]) {
    const [buffer, start, size] = [
      gl.UNIFORM_BUFFER_BINDING,
      gl.UNIFORM_BUFFER_START,
      gl.UNIFORM_BUFFER_SIZE,
    ].map((name) => gl.getIndexedParameter(name, index));
    restores.push(() =>
      size > 0
        ? gl.bindBufferRange(gl.UNIFORM_BUFFER, index, buffer, start, size)
        : gl.bindBufferBase(gl.UNIFORM_BUFFER, index, buffer),
    );
  }
  const clip: ClipControl | null = gl.getExtension('EXT_clip_control');
  if (clip) {
    keep(
      [clip.CLIP_ORIGIN_EXT, clip.CLIP_DEPTH_MODE_EXT],
      clip.clipControlEXT.bind(clip),
      clip.LOWER_LEFT_EXT,
      clip.NEGATIVE_ONE_TO_ONE_EXT,
    );
  }
}

/** As `withDefaultState`, for work that only binds framebuffers and reads them. */
export function withDefaultPacking<T>(gl: Gl, work: () => T): T {
  return borrow(gl, (keep) => resetPacking(gl, keep), work);
}

/**
 * Runs `work`, which must not wait, with all state that drawing and reading depend on at its
 * default, and then puts back the owner's.
 */
export function withDefaultState<T>(gl: Gl, work: () => T): T {
  const prepare = (keep: Keep, restores: (() => void)[]): void => {
    resetPacking(gl, keep);
    resetColorOutput(gl, keep, restores);
    resetDrawing(gl, keep, restores);
  };
  return borrow(gl, prepare, work);
}
