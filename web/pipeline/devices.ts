import { withCore } from '../core/core.ts';
import type { Api, Frame, Profile } from '../core/types.ts';
import type { DiceDevice } from '../dice/session.ts';
import type { Backend } from '../gpu/backend.ts';
import { WebGl2Backend } from '../gpu/webgl2.ts';
import { WebGpuBackend } from '../gpu/webgpu.ts';
import type { DeviceReport } from '../report/types.ts';

/** A back end with its measured profile. */
export interface Device {
  backend: Backend;
  profile: Profile;
}

export function reportOf({ backend, profile }: Device): DeviceReport {
  return { api: backend.api, adapter: backend.adapter, profile };
}

/** For the micropolygon pipeline, which drives WebGPU itself. */
export function diceDeviceOf({ backend, profile }: Device, fault?: string): DiceDevice {
  if (!(backend instanceof WebGpuBackend)) throw new Error('dicing needs WebGPU');
  return { device: backend.device, profile, fault };
}

export function measureProfile(backend: Backend): Promise<Profile> {
  return withCore(async (core, own) => {
    const calibration = own(new core.Calibration(backend.api));
    for (let frame: Frame | undefined = calibration.probe(); frame; frame = calibration.probe()) {
      calibration.observe(await backend.draw({ frame }));
    }
    return JSON.parse(calibration.profile());
  });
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
      const device = { backend, profile: await measureProfile(backend) };
      this.opened.set(api, device);
      return device;
    } catch (error) {
      backend.destroy();
      throw error;
    }
  }
}
