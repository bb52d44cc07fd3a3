import { InputError } from '../core/errors.ts';
import type { Backend } from '../gpu/backend.ts';
import { WebGl2Backend } from '../gpu/webgl2.ts';
import { WebGpuBackend } from '../gpu/webgpu.ts';
import { measureProfile } from '../pipeline/devices.ts';
import type { CalibratedProfile } from './types.ts';

function backendOf(device: GPUDevice | WebGL2RenderingContext): Backend {
  if ('createCommandEncoder' in Object(device)) return new WebGpuBackend(device as GPUDevice);
  if ('fenceSync' in Object(device))
    return new WebGl2Backend(device as WebGL2RenderingContext, { borrowed: true });
  throw new InputError('device: must be a GPUDevice or a WebGL2 context');
}

/** Measures the profile of the caller's own device, and leaves its state as it was. */
export async function calibrate(
  device: GPUDevice | WebGL2RenderingContext,
): Promise<CalibratedProfile> {
  const backend = backendOf(device);
  try {
    return { ...(await measureProfile(backend)), adapter: backend.adapter };
  } finally {
    if (backend instanceof WebGl2Backend) backend.destroy();
  }
}
