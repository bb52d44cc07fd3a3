// The page's state as the fragment of its URL. docs/page.md lists the keys.

import { deflateSync, inflateSync, strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { InputError } from '../core/errors.ts';
import { APIS } from '../core/types.ts';
import { readRange, writeRange } from '../labs/precision/formula.ts';
import { base64 } from '../report/files.ts';
import {
  CHANNELS,
  type Channel,
  type ReferenceSettings,
  type Source,
  VIEWS,
  type View,
} from './engine/protocol.ts';
import {
  activeApi,
  type Choices,
  FIRST_CHOICES,
  LAYOUTS,
  SECTIONS,
  type State,
  viewsFor,
} from './state.ts';

const LINK_FORMAT_VERSION = 1;
/** A person's own files travel in the link while they are no larger than this. */
const MAX_LINKED_BYTES = 200_000;
/** With the files, a packed scene of this length still fits in Firefox's longest URL, 1 MiB. */
const MAX_PACKED_SCENE = 700_000;
/** A longer text would hardly fit, and packing it at each edit would hold up the page. */
const MAX_LINKED_SCENE = 4_000_000;

export interface Link {
  /** The source has an empty set of files when the link could not hold them. */
  choices: Choices;
  /** The sender's edits were too large to travel. */
  lacksEdits: boolean;
}

function pack(bytes: Uint8Array): string {
  return base64(bytes).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

function unpack(text: string): Uint8Array {
  return Uint8Array.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), (letter) =>
    letter.charCodeAt(0),
  );
}

function fieldsOf(choices: Choices): Record<string, unknown> {
  const {
    section,
    source,
    tick,
    api,
    fault,
    reference,
    views,
    layout,
    channel,
    gain,
    pixel,
    object,
  } = choices;
  const { zoom, x, y } = choices.viewport;
  const [wipe, ...viewport] = [choices.wipe, zoom, x, y].map((value) => Number(value.toFixed(5)));
  return {
    section,
    scene: source.entry,
    tick,
    api,
    fault,
    ...reference,
    views,
    layout,
    wipe,
    channel,
    gain,
    viewport,
    pixel,
    object,
    dicing: JSON.stringify(choices.dicing),
    expression: choices.formula.text,
    ranges: choices.formula.ranges.map(writeRange),
  };
}

async function packFiles({ source: { files }, used }: State): Promise<string> {
  const blobs = [...(files ?? [])].filter(([path]) => used.includes(path));
  if (blobs.reduce((bytes, [, blob]) => bytes + blob.size, 0) > MAX_LINKED_BYTES) return '';
  const contents: Record<string, Uint8Array> = {};
  for (const [path, blob] of blobs) contents[path] = new Uint8Array(await blob.arrayBuffer());
  return pack(zipSync(contents, { mtime: new Date(2000, 0) }));
}

function packScene(json: string): string {
  const packed = json.length > MAX_LINKED_SCENE ? '' : pack(deflateSync(strToU8(json)));
  return packed.length > MAX_PACKED_SCENE ? '' : packed;
}

export async function writeLink(state: State): Promise<string> {
  const usual = fieldsOf(FIRST_CHOICES);
  const fields = new URLSearchParams({ v: String(LINK_FORMAT_VERSION) });
  // The API is the one that the sender saw, as another browser may start with another.
  const seen = { ...state, api: activeApi(state) ?? state.api };
  usual.views = viewsFor(FIRST_CHOICES.views, FIRST_CHOICES.api, seen.api);
  for (const [key, value] of Object.entries(fieldsOf(seen))) {
    if (key === 'scene' || key === 'api' || String(value) !== String(usual[key]))
      fields.set(key, String(value));
  }
  if (state.json !== state.original) fields.set('json', packScene(state.json));
  if (state.source.files) fields.set('files', await packFiles(state));
  if (fields.get('files') === '' && state.source.kept) fields.set('kept', state.source.kept);
  return `#${fields}`.replaceAll('%2C', ',');
}

/** The core checks the settings themselves. */
function readDicing(text: string): Choices['dicing'] | undefined {
  const { scene, choices, pose, frozenAt, fault } = JSON.parse(text);
  const whole = [pose, frozenAt ?? pose].every((each) =>
    Object.keys(FIRST_CHOICES.dicing.pose).every((key) => Number.isFinite(each[key])),
  );
  return whole
    ? { scene: String(scene), choices: { ...choices }, pose, frozenAt, fault: String(fault) }
    : undefined;
}

export function readLink(hash: string): Link {
  const fields = new URLSearchParams(hash.slice(1));
  if (Number(fields.get('v')) > LINK_FORMAT_VERSION)
    throw new InputError('this link needs a newer rasterproof');

  /** `parse` gives nothing, or throws, for a text that it cannot read. */
  const read = <Value>(
    key: string,
    parse: (text: string) => Value | undefined,
  ): Value | undefined => {
    const text = fields.get(key);
    if (text === null) return undefined;
    try {
      const value = parse(text);
      if (value !== undefined) return value;
    } catch {}
    throw new InputError(`this link's "${key}" is damaged or cut short`);
  };
  const oneOf =
    <Name extends string>(names: readonly Name[]) =>
    (text: string) =>
      names.find((name) => name === text);
  const between =
    (least: number, most: number, whole = false) =>
    (text: string) => {
      const value = Number(text || Number.NaN);
      return value >= least && value <= most && (!whole || Number.isInteger(value))
        ? value
        : undefined;
    };
  const listOf =
    <Value>(...parsers: ((text: string) => Value | undefined)[]) =>
    (text: string) => {
      const values = parsers.map((parse, index) => parse(text.split(',')[index] ?? ''));
      return values.includes(undefined) ? undefined : (values as Value[]);
    };

  const usual = FIRST_CHOICES;
  const view = oneOf(Object.keys(VIEWS) as View[]);
  const coordinate = between(0, 8192, true);
  const [zoom = 1, x = 0.5, y = 0.5] =
    read('viewport', listOf(between(1, 1e6), between(0, 1), between(0, 1))) ?? [];
  const reference: ReferenceSettings = Object.fromEntries(
    [
      ['subpixelBits', read('subpixelBits', between(0, 12, true))],
      ...['fillRule', 'planes', 'interpolation'].map((key) => [key, read(key, String)]),
    ].filter(([, value]) => value !== undefined),
  );
  const files = read('files', (text): Source['files'] => {
    const contents =
      text === ''
        ? {}
        : unzipSync(unpack(text), { filter: (file) => file.originalSize <= MAX_LINKED_BYTES });
    return new Map(
      Object.entries(contents).map(([path, bytes]) => [path, new Blob([new Uint8Array(bytes)])]),
    );
  });
  const api = read('api', oneOf(APIS)) ?? usual.api;
  return {
    lacksEdits: fields.get('json') === '',
    choices: {
      ...usual,
      section: read('section', oneOf(SECTIONS)) ?? usual.section,
      source: {
        entry: fields.get('scene') ?? usual.source.entry,
        files,
        kept: fields.get('kept') ?? undefined,
      },
      json: read('json', (text) => text && strFromU8(inflateSync(unpack(text)))) ?? '',
      tick: read('tick', between(0, 1e6, true)) ?? usual.tick,
      api,
      fault: fields.get('fault') ?? usual.fault,
      reference,
      views: read('views', listOf(view, view, view)) ?? viewsFor(usual.views, usual.api, api),
      layout: read('layout', oneOf(LAYOUTS)) ?? usual.layout,
      wipe: read('wipe', between(0, 1)) ?? usual.wipe,
      channel: read('channel', oneOf(Object.keys(CHANNELS) as Channel[])) ?? usual.channel,
      gain: read('gain', between(1, 1e30)) ?? usual.gain,
      viewport: { zoom, x, y },
      pixel: read('pixel', listOf(coordinate, coordinate)) as Choices['pixel'],
      object: read('object', between(0, 1e9, true)),
      dicing: read('dicing', readDicing) ?? usual.dicing,
      formula: {
        text: fields.get('expression') ?? usual.formula.text,
        ranges: read('ranges', (text) => text.split(',').map(readRange)) ?? [],
      },
    },
  };
}
