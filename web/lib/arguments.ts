// The types and lengths of check()'s argument. The core sees to the values in its arrays.

import { InputError } from '../core/errors.ts';
import { APIS, PROFILE_LABELS } from '../core/types.ts';
import type { Capture, CaptureDraw, CaptureFrame, Skipped } from '../pipeline/capture.ts';

const MAX_ID = 2 ** 32 - 1;
const PROFILE_KEYS = [
  ...PROFILE_LABELS.map(([key]): string => key),
  ...['provokingVertex', 'size', 'api', 'adapter', 'formatVersion', 'fits', 'probes'],
];

const isText = (text: unknown): boolean => typeof text === 'string';
const isFlag = (flag: unknown): boolean => typeof flag === 'boolean';

/** Takes an object's keys one by one, and remembers which. An optional key may also be null. */
class Fields {
  private readonly taken = new Set<string>();
  private readonly values: Record<string, unknown>;

  constructor(
    value: unknown,
    private readonly path: string,
  ) {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) {
      throw new InputError(`${path || 'the capture'}: must be an object`);
    }
    this.values = value as Record<string, unknown>;
  }

  refuse(key: string, reason: string): never {
    throw new InputError(`${this.pathOf(key)}: ${reason}`);
  }

  optional<Value>(key: string, must: string, holds: (value: Value) => boolean): Value | undefined {
    this.taken.add(key);
    const value = (this.values[key] ?? undefined) as Value | undefined;
    return value === undefined || holds(value) ? value : this.refuse(key, `must be ${must}`);
  }

  required<Value>(key: string, value: Value | undefined): Value {
    return value ?? this.refuse(key, 'is missing');
  }

  choice<Name extends string>(key: string, names: readonly Name[]): Name | undefined {
    return this.optional<Name>(key, `one of: ${names.join(', ')}`, (name) => names.includes(name));
  }

  whole(key: string, most: number): number {
    const holds = (value: number): boolean =>
      Number.isInteger(value) && value >= 1 && value <= most;
    return this.required(key, this.optional(key, `a whole number from 1 to ${most}`, holds));
  }

  matrix(key: string): number[] | undefined {
    const matrix = this.optional<ArrayLike<number>>(
      key,
      '16 finite numbers',
      (values) => values.length === 16 && Array.from(values).every(Number.isFinite),
    );
    return matrix && Array.from(matrix);
  }

  /** By its tag, since an array from another realm is no instance of this one's classes. */
  array<Values extends ArrayLike<number>>(
    key: string,
    types: string[],
    length?: number,
  ): Values | undefined {
    const values = this.optional<Values>(key, `a ${types.join(' or ')}`, (value) =>
      types.some((type) => Object.prototype.toString.call(value) === `[object ${type}]`),
    );
    if (values && length !== undefined && values.length !== length) {
      const hint =
        this.path === 'frame' && values.length > length
          ? '; take out padding and other channels'
          : '';
      this.refuse(key, `must hold ${length} numbers, and has ${values.length}${hint}`);
    }
    return values;
  }

  untaken(): string[] {
    return Object.keys(this.values)
      .filter((key) => !this.taken.has(key))
      .map((key) => this.pathOf(key));
  }

  private pathOf(key: string): string {
    return this.path ? `${this.path}.${key}` : key;
  }
}

function readDraw(fields: Fields): CaptureDraw {
  const id = fields.whole('id', MAX_ID);
  const positions = fields.required(
    'positions',
    fields.array<Float32Array>('positions', ['Float32Array']),
  );
  const indices = fields.array<Uint32Array>('indices', ['Uint16Array', 'Uint32Array']);
  if (positions.length % (indices ? 3 : 9) !== 0) {
    fields.refuse(
      'positions',
      `must hold ${indices ? 'three numbers a vertex' : 'nine numbers a triangle, as there are no indices'}`,
    );
  }
  if (indices && indices.length % 3 !== 0)
    fields.refuse('indices', 'must hold three numbers a triangle');
  return {
    id,
    positions,
    indices,
    model: fields.matrix('model'),
    cull: fields.choice('cull', ['none', 'back', 'front']),
    colors: fields.array('colors', ['Float32Array'], positions.length),
    flat: fields.optional<boolean>('flat', 'true or false', isFlag),
    name: fields.optional<string>('name', 'text', isText),
  };
}

function readSkipped(fields: Fields): Skipped {
  const text = (key: string): string =>
    fields.required(key, fields.optional<string>(key, 'text', isText));
  return {
    object: text('object'),
    reason: text('reason'),
    notFinite: fields.optional<boolean>('notFinite', 'true or false', isFlag),
  };
}

/** A field that is misspelt would be fitted instead, and the check would be laxer than it looks. */
export function strangeProfileKeys(profile: unknown): string[] {
  if (typeof profile !== 'object' || Array.isArray(profile)) return [];
  return Object.keys(profile ?? {}).filter((key) => !PROFILE_KEYS.includes(key));
}

function readFrame(fields: Fields, pixels: number): CaptureFrame {
  const frame: CaptureFrame = {
    ids: fields.array('ids', ['Uint32Array'], pixels),
    depth: fields.array('depth', ['Float32Array'], pixels),
    color: fields.array('color', ['Float32Array', 'Uint8Array', 'Uint8ClampedArray'], 4 * pixels),
  };
  if (!frame.ids && !frame.depth && !frame.color)
    throw new InputError('frame: needs at least one of ids, depth and color');
  return frame;
}

/** The capture with its known keys alone, and a note on any others. */
export function readCapture(given: unknown): Capture {
  const fields = new Fields(given, '');
  const child = (key: string): unknown =>
    fields.required(
      key,
      fields.optional(key, '', () => true),
    );
  const api = fields.required('api', fields.choice('api', APIS));
  const [width, height] = [fields.whole('width', 2 ** 31 - 1), fields.whole('height', 2 ** 31 - 1)];
  const viewProjection = fields.required('viewProjection', fields.matrix('viewProjection'));
  const list = fields.required(
    'draws',
    fields.optional<unknown[]>('draws', 'an array', Array.isArray),
  );
  const draws = Array.from(list, (draw, index) => new Fields(draw, `draws[${index}]`));
  const frame = new Fields(child('frame'), 'frame');
  const skipped = fields.optional<unknown[]>('skipped', 'an array', Array.isArray);

  const capture: Capture = {
    api,
    width,
    height,
    viewProjection,
    draws: draws.map(readDraw),
    provokingVertex: fields.choice('provokingVertex', ['first', 'last']),
    depthCompare: fields.choice('depthCompare', ['less', 'less-equal', 'greater', 'greater-equal']),
    depthFormat: fields.choice('depthFormat', ['float32', 'unorm24', 'unorm16']),
    colorEncoding: fields.choice('colorEncoding', ['linear', 'srgb']),
    frame: readFrame(frame, width * height),
    profile: fields.optional<object>(
      'profile',
      'an object',
      (value) => typeof value === 'object' && !Array.isArray(value),
    ),
    name: fields.optional<string>('name', 'text', isText),
    skipped:
      skipped &&
      Array.from(skipped, (each, index) => readSkipped(new Fields(each, `skipped[${index}]`))),
    notes: fields.optional<string[]>(
      'notes',
      'an array of texts',
      (notes) => Array.isArray(notes) && notes.every(isText),
    ),
  };
  for (const key of strangeProfileKeys(capture.profile))
    fields.refuse(
      `profile.${key}`,
      `is not a key of a profile; those are ${PROFILE_KEYS.join(', ')}`,
    );
  if (capture.colorEncoding === 'srgb' && capture.frame.color?.BYTES_PER_ELEMENT === 4) {
    fields.refuse('colorEncoding', 'srgb is for 8-bit colour; float colour is linear');
  }

  const unknown = [fields, frame, ...draws].flatMap((object) => object.untaken());
  const kinds = new Set(unknown.map((path) => path.replace(/\[\d+\]/, '[]')));
  if (kinds.size > 0)
    capture.notes = [...(capture.notes ?? []), `Ignored unknown keys: ${[...kinds].join(', ')}.`];
  return capture;
}
