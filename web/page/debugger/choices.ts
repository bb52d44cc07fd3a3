// What a person has chosen in the frame debugger. It is plain data, which the page keeps.

import type { Layer, Look, Stage, UniformEdit } from './protocol.ts';

export const VIEWS = {
  step: 'Step',
  canonical: 'Canonical',
  device: 'Device',
  difference: 'Difference',
  undetermined: 'Undetermined',
  hazards: 'Hazards',
  changes: 'Changes',
};

export const TABS = {
  history: 'Pixel history',
  shaders: 'Shaders',
  uniforms: 'Uniforms',
  textures: 'Textures',
  state: 'State',
};

export interface OpenRecording {
  id: string;
  name: string;
  /** When it was last put on the screen. The latest is there now. */
  shownAt: number;
  edits: UniformEdit[];
  /** Whether a slider changes every step that has its uniform. */
  editsEverywhere: boolean;
  /** Null for the finished frame. */
  step: number | null;
  view: keyof typeof VIEWS;
  tab: keyof typeof TABS;
  /** What the Step view shows, if not the step's first target. */
  layer?: Layer;
  look: Look;
  zoom: number;
  pixel?: [number, number];
  /** Among the step's fragments at the pixel. Without one, the last that was drawn. */
  fragment?: number;
  stage: Stage;
  corner: number;
  /** The line of the shader that a finding has led to. */
  line?: number;
  finding?: number;
  /** The recording that the Changes view takes as the older one. */
  olderId?: string;
}

export function newlyOpened(id: string, name: string): OpenRecording {
  return {
    id,
    name,
    shownAt: 0,
    edits: [],
    editsEverywhere: false,
    step: null,
    view: 'canonical',
    tab: 'history',
    look: {},
    zoom: 1,
    stage: 'fragment',
    corner: 0,
  };
}
