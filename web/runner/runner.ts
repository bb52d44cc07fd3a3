// The page that the command line drives. Small values pass through the driver; files pass through
// the server's exchange, which has no limit on their size.

import { present, type Scene, withCore } from '../core/core.ts';
import { InputError, isInputError, messageOf } from '../core/errors.ts';
import { preferThreads } from '../core/threads.ts';
import type { Api, Picture, Profile, Size } from '../core/types.ts';
import { ApiUnavailable } from '../gpu/backend.ts';
import { runExperiments } from '../labs/experiments/run.ts';
import type { ExperimentResults } from '../labs/experiments/types.ts';
import { diceDeviceOf } from '../labs/micropoly/device.ts';
import { diceOnce } from '../labs/micropoly/session.ts';
import type { DiceChoices, DiceResults } from '../labs/micropoly/types.ts';
import { probeAll, probeExpression } from '../labs/precision/run.ts';
import type { Formula, ProbeResults } from '../labs/precision/types.ts';
import { Devices, reportOf } from '../pipeline/devices.ts';
import { verifyFeatures } from '../pipeline/features.ts';
import {
  bufferFiles,
  FaultCannotShow,
  inspect,
  judgedOf,
  picturesOf,
  verify,
  worstReports,
} from '../pipeline/verify.ts';
import { png } from '../report/files.ts';
import type { DeviceReport, Judged, PixelReport } from '../report/types.ts';
import { loadScene } from '../scene/open.ts';

/** The names of files that wait in the exchange. */
type Sent = { files: string[] };

export interface VerifyRequest {
  api: Api;
  tick: number;
  fault?: string;
  /** To inspect; the worst few when there are none. */
  pixels: [number, number][];
  pictures: boolean;
  buffers: boolean;
}

export type Failure = 'input' | 'cannot-show' | 'unavailable' | 'other';
export type Answer<T> = { value: T } | { failure: Failure; message: string };

const query = new URLSearchParams(location.search);
const exchange = query.get('exchange');
const devices = new Devices();
let loaded: Scene | undefined;

async function transfer(name: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(`${exchange}${encodeURIComponent(name)}`, init);
  if (!response.ok) throw new Error(`could not exchange ${name}: status ${response.status}`);
  return response;
}

async function send(files: string[], name: string, bytes: Uint8Array<ArrayBuffer>): Promise<void> {
  // A blob is far quicker, but a remote Playwright server cannot pass one on.
  await transfer(name, { method: 'PUT', body: query.has('remote') ? bytes : new Blob([bytes]) });
  files.push(name);
}

async function sendPictures(files: string[], pictures: Record<string, Picture>): Promise<void> {
  for (const [name, picture] of Object.entries(pictures))
    await send(files, `${name}.png`, png(picture));
}

function scene(): Scene {
  if (!loaded) throw new InputError('no scene is loaded');
  return loaded;
}

const commands = {
  async open(api: Api): Promise<DeviceReport> {
    return reportOf(await devices.get(api));
  },

  async profileAt({ api, size }: { api: Api; size: Size }): Promise<Profile> {
    return (await devices.get(api)).profileAt(size);
  },

  /** The exchange holds the files by their place in `paths`. */
  async load({
    entry,
    paths,
    size,
  }: {
    entry: string;
    paths: string[];
    size?: Size;
  }): Promise<void> {
    loaded?.delete();
    loaded = undefined;
    const files = new Map<string, Uint8Array<ArrayBuffer>>();
    for (const [index, path] of paths.entries()) {
      files.set(path, new Uint8Array(await (await transfer(String(index))).arrayBuffer()));
    }
    loaded = await loadScene(entry, (path) => files.get(path), size);
  },

  verify(
    request: VerifyRequest,
  ): Promise<Sent & { judged: Judged; pixels: PixelReport[]; stepsMs: Record<string, number> }> {
    return withCore(async (_, own) => {
      const starts: [string, number][] = [];
      const onStep = (step: string): void => void starts.push([step, performance.now()]);
      const verification = own(
        await verify(scene(), await devices.get(request.api), { ...request, onStep }),
      );
      const features = await verifyFeatures(scene(), await devices.get(request.api), {
        ...request,
        onStep,
      });
      if (features) own(features);
      const stepsMs = Object.fromEntries(
        starts.map(([step, at], i) => [step, (starts[i + 1]?.[1] ?? performance.now()) - at]),
      );
      const files: string[] = [];
      if (request.pictures) await sendPictures(files, await picturesOf(verification, features));
      if (request.buffers) {
        const both = {
          ...bufferFiles('reference', present(verification.predicted())),
          ...bufferFiles('device', present(verification.device())),
        };
        for (const [name, bytes] of Object.entries(both)) await send(files, name, bytes);
      }
      return {
        stepsMs,
        judged: judgedOf(verification, features),
        pixels:
          request.pixels.length > 0
            ? request.pixels.map(([x, y]) => inspect(verification, x, y, features))
            : worstReports(verification, features),
        files,
      };
    });
  },

  async probes({ api, formula }: { api: Api; formula?: Formula }): Promise<ProbeResults> {
    const { backend } = await devices.get(api);
    return formula ? probeExpression(backend, formula) : probeAll(backend);
  },

  async dice(request: {
    generated?: string;
    choices: DiceChoices;
    objSurface?: string;
    fault?: string;
    files: boolean;
  }): Promise<Sent & { results: DiceResults; device: DeviceReport }> {
    const device = await devices.get('webgpu');
    const { results, pictures, obj } = await diceOnce(
      request.generated ?? scene(),
      request,
      diceDeviceOf(device, request.fault),
    );
    const files: string[] = [];
    await sendPictures(files, pictures);
    if (obj) await send(files, 'mesh.obj', obj);
    const [width, height] = results.settings.size;
    return { results, device: reportOf(device, await device.profileAt({ width, height })), files };
  },

  async experiments(request: {
    apis: Api[];
    tick: number;
    pictures: boolean;
  }): Promise<Sent & { results: ExperimentResults }> {
    const opened = [];
    for (const api of request.apis) opened.push(await devices.get(api));
    const { results, pictures } = await runExperiments(scene(), request.tick, opened);
    const files: string[] = [];
    if (request.pictures) await sendPictures(files, pictures);
    return { results, files };
  },
};

export type Commands = typeof commands;

function failureOf(error: unknown): Failure {
  if (error instanceof FaultCannotShow) return 'cannot-show';
  if (error instanceof ApiUnavailable) return 'unavailable';
  return isInputError(error) ? 'input' : 'other';
}

declare global {
  interface Window {
    runCommand(name: keyof Commands, argument: unknown): Promise<Answer<unknown>>;
  }
}

preferThreads();
window.runCommand = async (name, argument) => {
  try {
    return { value: await commands[name](argument as never) };
  } catch (error) {
    return { failure: failureOf(error), message: messageOf(error) };
  }
};
