// What every user of a WebGL2 context needs: errors that are noticed, and objects that are freed.

export type Gl = WebGL2RenderingContext;
/** Has something done when the work at hand ends. */
export type Defer = (release: () => void) => void;

export function link(gl: Gl, vertex: string, fragment: string): WebGLProgram {
  const program = gl.createProgram();
  const logs: (string | null)[] = [];
  for (const [stage, source] of [
    [gl.VERTEX_SHADER, vertex],
    [gl.FRAGMENT_SHADER, fragment],
  ] as const) {
    const shader = gl.createShader(stage);
    if (!shader) break;
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    logs.push(gl.getShaderInfoLog(shader));
    gl.deleteShader(shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    logs.push(gl.getProgramInfoLog(program));
    gl.deleteProgram(program);
    throw new Error(`the GLSL program did not link: ${logs.join(' ')}`);
  }
  return program;
}

export function throwOnError(gl: Gl): void {
  const code = gl.getError();
  if (code === gl.OUT_OF_MEMORY) throw new Error('WebGL2 ran out of memory');
  if (code !== gl.NO_ERROR || gl.isContextLost())
    throw new Error(`WebGL2 reported error 0x${code.toString(16)}`);
}

export async function withObjects<T>(gl: Gl, work: (defer: Defer) => T | Promise<T>): Promise<T> {
  const releases: (() => void)[] = [];
  try {
    return await work((release) => releases.push(release));
  } catch (error) {
    throw gl.isContextLost() ? new Error('the WebGL2 context was lost') : error;
  } finally {
    for (const release of releases) release();
  }
}

export function bindNewBuffer(gl: Gl, target: GLenum, defer: Defer): WebGLBuffer {
  const buffer = gl.createBuffer();
  defer(() => gl.deleteBuffer(buffer));
  gl.bindBuffer(target, buffer);
  return buffer;
}

export function bindFilledBuffer(
  gl: Gl,
  target: GLenum,
  data: ArrayBufferView,
  defer: Defer,
): WebGLBuffer {
  const buffer = bindNewBuffer(gl, target, defer);
  gl.bufferData(target, data, gl.STATIC_DRAW);
  return buffer;
}

export function bindNewVertexArray(gl: Gl, defer: Defer): void {
  const vertexArray = gl.createVertexArray();
  defer(() => gl.deleteVertexArray(vertexArray));
  gl.bindVertexArray(vertexArray);
}

/** Colour attachments of these formats, and float depth cleared to 1. */
export function bindNewTargets(
  gl: Gl,
  { width, height }: { width: number; height: number },
  formats: GLenum[],
  defer: Defer,
): void {
  const largest: number = gl.getParameter(gl.MAX_RENDERBUFFER_SIZE);
  if (Math.max(width, height) > largest)
    throw new Error(`this adapter draws at most ${largest} pixels a side`);

  const framebuffer = gl.createFramebuffer();
  defer(() => gl.deleteFramebuffer(framebuffer));
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  for (const [index, format] of [...formats, gl.DEPTH_COMPONENT32F].entries()) {
    const storage = gl.createRenderbuffer();
    defer(() => gl.deleteRenderbuffer(storage));
    gl.bindRenderbuffer(gl.RENDERBUFFER, storage);
    gl.renderbufferStorage(gl.RENDERBUFFER, format, width, height);
    const attachment = index < formats.length ? gl.COLOR_ATTACHMENT0 + index : gl.DEPTH_ATTACHMENT;
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, attachment, gl.RENDERBUFFER, storage);
  }
  gl.drawBuffers(formats.map((_, index) => gl.COLOR_ATTACHMENT0 + index));
  gl.viewport(0, 0, width, height);
  gl.clearBufferfv(gl.DEPTH, 0, [1]);
}
