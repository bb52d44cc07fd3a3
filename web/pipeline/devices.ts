import { type Calibration, type DeviceFit, withCore } from '../core/core.ts';
import type { Api, Frame, Profile, Size } from '../core/types.ts';
import type { Backend } from '../gpu/backend.ts';
import { probePasses } from '../gpu/probes/passes.ts';
import { WebGl2Backend } from '../gpu/webgl2.ts';
import { WebGpuBackend } from '../gpu/webgpu.ts';
import type { DeviceReport } from '../report/types.ts';

/** A back end with its measured profile. */
export interface Device {
  backend: Backend;
  /** In a small viewport. */
  profile: Profile;
  /** Some GPUs choose their subpixel bits by the size, so each size is measured once. */
  profileAt(size: Size): Promise<Profile>;
  /** How it filters, blends and draws samples and lines. It is measured when first asked for. */
  fit(): Promise<DeviceFit>;
}

export function reportOf(device: Device, profile: Profile = device.profile): DeviceReport {
  return { api: device.backend.api, adapter: device.backend.adapter, profile };
}

async function runProbes(backend: Backend, calibration: Calibration): Promise<Profile> {
  for (let frame: Frame | undefined = calibration.probe(); frame; frame = calibration.probe()) {
    calibration.observe(await backend.draw({ frame, nativeFlat: true }));
  }
  return JSON.parse(calibration.profile());
}

async function measureFit(backend: Backend): Promise<DeviceFit> {
  const probes = await Promise.all(
    probePasses(backend.api).map(async (pass) => ({ pass, drawn: await backend.drawPlain(pass) })),
  );
  return withCore((core) => new core.DeviceFit(backend.api, probes));
}

export async function calibrated(backend: Backend): Promise<Device> {
  const profile = await withCore((core, own) =>
    runProbes(backend, own(new core.Calibration(backend.api))),
  );
  const bySize = new Map<string, Profile>();
  async function profileAt({ width, height }: Size): Promise<Profile> {
    if (!profile.fits) return profile;
    const key = `${width}x${height}`;
    const measured =
      bySize.get(key) ??
      (await withCore((core, own) =>
        runProbes(backend, own(new core.Calibration(JSON.stringify(profile), { width, height }))),
      ));
    bySize.set(key, measured);
    return measured;
  }
  let measuredFit: DeviceFit | undefined;
  async function fit(): Promise<DeviceFit> {
    measuredFit ??= await measureFit(backend);
    return measuredFit;
  }
  return { backend, profile, profileAt, fit };
}

/** Opens and calibrates each API when it is first asked for, and again after its device is lost. */
export class Devices {
  private readonly opened = new Map<Api, Device>();

  async get(api: Api): Promise<Device> {
    const known = this.opened.get(api);
    if (known && !known.backend.lost) return known;

    const backend =
      api === 'webgpu' ? await WebGpuBackend.open(navigator.gpu) : WebGl2Backend.open();
    try {
      const device = await calibrated(backend);
      this.opened.set(api, device);
      return device;
    } catch (error) {
      backend.destroy();
      throw error;
    }
  }
}
