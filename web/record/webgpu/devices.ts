// What is known of each of the page's devices.

import { type AdapterReport, namesSoftware } from '../../gpu/backend.ts';
import type { Problem } from '../api.ts';
import { DeviceErrors } from './errors.ts';
import { wrap } from './hooks.ts';

export interface DeviceState {
  adapter: AdapterReport;
  errors: DeviceErrors;
  lost?: string;
}

export const devices = new WeakMap<GPUDevice, DeviceState>();
export const deviceOfQueue = new WeakMap<GPUQueue, GPUDevice>();
let made: WeakRef<GPUDevice>[] = [];

export async function problemsOf(device: GPUDevice): Promise<Problem[]> {
  return devices.get(device)?.errors.list(device) ?? [];
}

/** For a page that did not get as far as giving its canvas a device. */
export async function problemsOfDevices(): Promise<Problem[]> {
  return (await Promise.all(made.flatMap((device) => device.deref() ?? []).map(problemsOf))).flat();
}

function watchErrors(): void {
  wrap<GPUDevice, Promise<GPUError | null>>(
    GPUDevice.prototype,
    'popErrorScope',
    (device, _, proceed) => devices.get(device)?.errors.popped(proceed()) ?? proceed(),
  );
  wrap<GPUDevice>(GPUDevice.prototype, 'pushErrorScope', (device, [filter], proceed) => {
    proceed();
    devices.get(device)?.errors.pushed(filter as GPUErrorFilter);
  });
}

/** It reads through the getters as they are now, before the fixed capabilities replace them. */
function adapterReader(): (info: GPUAdapterInfo) => AdapterReport {
  const getters = Object.getOwnPropertyDescriptors(GPUAdapterInfo.prototype);
  return (info) => {
    const real = (name: string) => getters[name]?.get?.call(info) ?? null;
    const names = ['vendor', 'architecture', 'device', 'description'];
    const fields = [...names, 'isFallbackAdapter', 'subgroupMinSize', 'subgroupMaxSize'];
    return {
      software: Boolean(real('isFallbackAdapter')) || namesSoftware(...names.map(real)),
      ...Object.fromEntries(fields.map((name) => [name, real(name)])),
    };
  };
}

export function watchDevices(): void {
  const describe = adapterReader();
  watchErrors();
  wrap<GPUAdapter, Promise<GPUDevice>>(
    GPUAdapter.prototype,
    'requestDevice',
    (adapter, _, proceed) =>
      proceed().then((device) => {
        const state: DeviceState = { adapter: describe(adapter.info), errors: new DeviceErrors() };
        device.addEventListener('uncapturederror', ({ error }) => state.errors.add(error.message));
        made = [...made.filter((each) => each.deref()), new WeakRef(device)];
        devices.set(device, state);
        deviceOfQueue.set(device.queue, device);
        void device.lost.then(({ reason, message }) => {
          state.lost = reason === 'destroyed' ? 'the page destroyed its device' : message || reason;
        });
        return device;
      }),
  );
}
