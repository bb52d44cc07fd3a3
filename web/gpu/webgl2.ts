import { type Buffers, FLOATS_PER_VERTEX, type Frame } from '../core/types.ts';
import {
  type AdapterReport,
  ApiUnavailable,
  type Backend,
  type DrawPlan,
  namesSoftware,
} from './backend.ts';
import { withDefaultState } from './gl-state.ts';
import type { PlainPass } from './plain-pass.ts';
import { BYTES_PER_PIXEL, paddedRowPixels, unpackRows } from './readback.ts';
import { Recent } from './recent.ts';
import { glslFor } from './shaders.ts';
import { MATERIAL_BYTES, packMaterials, packView } from './uniforms.ts';
import { drawPlainPass } from './webgl2-plain.ts';
import {
  bindFilledBuffer,
  bindNewBuffer,
  bindNewTargets,
  bindNewVertexArray,
  type Defer,
  type Gl,
  link,
  throwOnError,
  withObjects,
} from './webgl2-support.ts';

interface PendingReadback {
  buffer: WebGLBuffer;
  fence: WebGLSync;
  rowPixels: number;
}

const VIEW_BINDING = 0;
const MATERIAL_BINDING = 1;

function describeAdapter(gl: Gl): AdapterReport {
  const text = (name: GLenum | undefined): string => (name ? (gl.getParameter(name) ?? '') : '');
  const unmasked = gl.getExtension('WEBGL_debug_renderer_info');
  const renderer = text(gl.RENDERER);
  const unmaskedRenderer = text(unmasked?.UNMASKED_RENDERER_WEBGL);
  return {
    software: namesSoftware(renderer, unmaskedRenderer),
    vendor: text(gl.VENDOR),
    renderer,
    unmaskedVendor: text(unmasked?.UNMASKED_VENDOR_WEBGL),
    unmaskedRenderer,
    version: text(gl.VERSION),
    shadingLanguageVersion: text(gl.SHADING_LANGUAGE_VERSION),
    // What the driver claims. The profile holds what was measured.
    claimedSubpixelBits: gl.getParameter(gl.SUBPIXEL_BITS),
  };
}

function linkScene(gl: Gl, vertex: string, fragment: string): WebGLProgram {
  const program = link(gl, vertex, fragment);
  gl.uniformBlockBinding(program, gl.getUniformBlockIndex(program, 'View'), VIEW_BINDING);
  gl.uniformBlockBinding(program, gl.getUniformBlockIndex(program, 'Material'), MATERIAL_BINDING);
  return program;
}

/** It takes the context's state for its own, unless the context is borrowed. */
export class WebGl2Backend implements Backend {
  readonly api = 'webgl2';
  readonly adapter: AdapterReport;
  private readonly programs: Recent<WebGLProgram>;

  constructor(
    readonly gl: Gl,
    private readonly options: { borrowed?: boolean } = {},
  ) {
    if (!gl.getExtension('EXT_color_buffer_float')) {
      throw new ApiUnavailable(
        'WebGL2 lacks EXT_color_buffer_float, so it cannot draw to float targets',
      );
    }
    this.adapter = describeAdapter(gl);
    this.programs = new Recent(8, (program) => gl.deleteProgram(program));
  }

  static open(): WebGl2Backend {
    const gl = new OffscreenCanvas(1, 1).getContext('webgl2', {
      powerPreference: 'high-performance',
    });
    if (!gl) throw new ApiUnavailable('this browser has no WebGL2');
    return new WebGl2Backend(gl);
  }

  get lost(): boolean {
    return this.gl.isContextLost();
  }

  draw(plan: DrawPlan): Promise<Buffers> {
    return withObjects(this.gl, async (defer) => {
      const pending = this.inOwnState(() => {
        this.bindTargets(plan.frame, defer);
        this.drawScene(plan, defer);
        return this.startReadback(plan, defer);
      });
      while (this.gl.clientWaitSync(pending.fence, 0, 0) === this.gl.TIMEOUT_EXPIRED) {
        await new Promise((done) => setTimeout(done, 1));
      }
      return this.inOwnState(() => this.finishReadback(plan, pending));
    });
  }

  drawPlain(pass: PlainPass): Promise<Uint8Array<ArrayBuffer>> {
    const { gl } = this;
    const { vertexShader, fragmentShader } = pass;
    return withObjects(gl, (defer) =>
      this.inOwnState(() => {
        const key = vertexShader + fragmentShader;
        const program = this.programs.get(key, () => link(gl, vertexShader, fragmentShader));
        return drawPlainPass(gl, pass, program, defer);
      }),
    );
  }

  destroy(): void {
    this.programs.clear();
    if (!this.options.borrowed) this.gl.getExtension('WEBGL_lose_context')?.loseContext();
  }

  private inOwnState<T>(work: () => T): T {
    if (!this.options.borrowed) return work();
    return withDefaultState(this.gl, () => {
      this.gl.getError(); // the owner's, from earlier
      const result = work();
      throwOnError(this.gl);
      return result;
    });
  }

  private bindTargets(frame: Frame, defer: Defer): void {
    const { gl } = this;
    bindNewTargets(gl, frame, [gl.RGBA32F, gl.RGBA32F], defer);
    gl.clearBufferfv(gl.COLOR, 0, [0, 0, 0, 0]);
    gl.clearBufferfv(gl.COLOR, 1, [0, 0, 0, 1]);
  }

  private drawScene(plan: DrawPlan, defer: Defer): void {
    const { gl } = this;
    const { frame } = plan;
    const { vertex, fragment } = glslFor(plan);
    gl.useProgram(this.programs.get(vertex + fragment, () => linkScene(gl, vertex, fragment)));
    gl.disable(gl.DITHER);
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(plan.noDepthTest ? gl.ALWAYS : gl.LESS);
    gl.frontFace(plan.clockwiseFront ? gl.CW : gl.CCW);

    const upload = (target: GLenum, data: ArrayBufferView): WebGLBuffer =>
      bindFilledBuffer(gl, target, data, defer);
    bindNewVertexArray(gl, defer);
    upload(gl.ELEMENT_ARRAY_BUFFER, frame.indices);
    upload(gl.ARRAY_BUFFER, frame.vertices);
    for (const location of [0, 1, 2]) {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 4 * FLOATS_PER_VERTEX, 12 * location);
    }
    gl.bindBufferBase(gl.UNIFORM_BUFFER, VIEW_BINDING, upload(gl.UNIFORM_BUFFER, packView(frame)));
    const stride = Math.max(MATERIAL_BYTES, gl.getParameter(gl.UNIFORM_BUFFER_OFFSET_ALIGNMENT));
    const materials = upload(gl.UNIFORM_BUFFER, packMaterials(frame.draws, stride));

    frame.draws.forEach(({ cull, firstTriangle, triangleCount }, index) => {
      if (cull === 'none') gl.disable(gl.CULL_FACE);
      else gl.enable(gl.CULL_FACE);
      gl.cullFace(cull === 'front' ? gl.FRONT : gl.BACK);
      gl.bindBufferRange(
        gl.UNIFORM_BUFFER,
        MATERIAL_BINDING,
        materials,
        index * stride,
        MATERIAL_BYTES,
      );
      gl.drawElements(gl.TRIANGLES, 3 * triangleCount, gl.UNSIGNED_INT, 12 * firstTriangle);
    });
  }

  /** Through a pixel buffer and a fence, so that nothing waits for the GPU. */
  private startReadback(plan: DrawPlan, defer: Defer): PendingReadback {
    const { gl } = this;
    const { width, height } = plan.frame;
    // Rows of floats need no padding here. That fault takes a buffer laid out for WebGPU.
    const rowPixels = plan.readback?.ignorePadding ? paddedRowPixels(width) : width;
    const bytes = rowPixels * height * BYTES_PER_PIXEL;
    const buffer = bindNewBuffer(gl, gl.PIXEL_PACK_BUFFER, defer);
    gl.bufferData(gl.PIXEL_PACK_BUFFER, 2 * bytes, gl.STREAM_READ);
    gl.pixelStorei(gl.PACK_ROW_LENGTH, rowPixels === width ? 0 : rowPixels);
    for (const index of [0, 1]) {
      gl.readBuffer(gl.COLOR_ATTACHMENT0 + index);
      gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, index * bytes);
    }

    const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    if (!fence) throw new Error('WebGL2 gave no fence');
    defer(() => gl.deleteSync(fence));
    gl.flush();
    return { buffer, fence, rowPixels };
  }

  private finishReadback(plan: DrawPlan, { buffer, rowPixels }: PendingReadback): Buffers {
    const { gl } = this;
    const both = new Float32Array(2 * 4 * rowPixels * plan.frame.height);
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer);
    gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, 0, both);
    throwOnError(this.gl);
    const half = both.length / 2;
    return unpackRows(
      {
        color: both.subarray(0, half),
        position: both.subarray(half),
        rowPixels,
        bottomFirst: true,
      },
      plan,
    );
  }
}
