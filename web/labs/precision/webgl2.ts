import { InputError, messageOf } from '../../core/errors.ts';
import { upright } from '../../gpu/readback.ts';
import {
  bindNewBuffer,
  bindNewTargets,
  bindNewVertexArray,
  type Gl,
  link,
  throwOnError,
  withObjects,
} from '../../gpu/webgl2-support.ts';
import { inputTexels, probeGlsl, WORDS_ACROSS } from './shaders.ts';
import { FLOATS_PER_PROBE_VERTEX, type Job, type Pass } from './types.ts';

/** The browser's compiler checks more of a person's text than the lab's front end does. */
function programFor(gl: Gl, job: Job, pass: Pass): WebGLProgram {
  try {
    return link(gl, ...probeGlsl(job, pass));
  } catch (error) {
    const [, line, reason] = /ERROR: \d+:(\d+): (.*)/.exec(messageOf(error)) ?? [];
    if (!job.declarations || !reason) throw error;
    throw new InputError(`The browser refuses it as GLSL ES, at line ${line}: ${reason}`);
  }
}

export function runOnWebGl2(gl: Gl, job: Job): Promise<Uint32Array> {
  return withObjects(gl, (defer) => {
    const { texels, rows } = inputTexels(job);
    const inputs = gl.createTexture();
    defer(() => gl.deleteTexture(inputs));
    gl.bindTexture(gl.TEXTURE_2D, inputs);
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
      gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
    gl.texImage2D(
      gl.TEXTURE_2D,
      0,
      gl.R32UI,
      WORDS_ACROSS,
      rows,
      0,
      gl.RED_INTEGER,
      gl.UNSIGNED_INT,
      texels,
    );

    bindNewTargets(gl, job, [gl.RGBA32UI], defer);
    gl.clearBufferuiv(gl.COLOR, 0, [0, 0, 0, 0]);
    bindNewVertexArray(gl, defer);
    bindNewBuffer(gl, gl.ARRAY_BUFFER, defer);
    gl.bufferData(gl.ARRAY_BUFFER, job.vertices, gl.STATIC_DRAW);
    for (const location of [0, 1]) {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(
        location,
        4,
        gl.FLOAT,
        false,
        4 * FLOATS_PER_PROBE_VERTEX,
        16 * location,
      );
    }
    gl.disable(gl.CULL_FACE);
    gl.enable(gl.DEPTH_TEST);
    for (const pass of job.passes) {
      const program = programFor(gl, job, pass);
      defer(() => gl.deleteProgram(program));
      gl.useProgram(program);
      gl.depthFunc(pass.depthEqual ? gl.EQUAL : gl.LESS);
      gl.drawArrays(gl.TRIANGLES, 0, job.vertices.length / FLOATS_PER_PROBE_VERTEX);
    }

    const bits = new Uint32Array(4 * job.width * job.height);
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
    gl.pixelStorei(gl.PACK_ROW_LENGTH, 0);
    gl.readPixels(0, 0, job.width, job.height, gl.RGBA_INTEGER, gl.UNSIGNED_INT, bits);
    throwOnError(gl);
    // Copies between typed arrays of one type keep every bit.
    return new Uint32Array(upright(new Float32Array(bits.buffer), job, job.width, true).buffer);
  });
}
