// The compute dispatches of one frame, in order.

import type { DiceSetup } from './types.ts';

const GROUP = 256;
const TILE_PX = 16;
/** Work whose size only the GPU knows is shared among this many workgroups at most. */
export const MOST_GROUPS = 1024;

export interface Dispatch {
  entryPoint: string;
  /** The buffers that it uses. */
  uses: string[];
  /** Its workgroups, or the entry of `diceGroups` in which the GPU has counted them. */
  groups: ((taskCount: number) => [number, number?]) | number;
}

/** By the stage under which they are timed. */
export function dispatchesOf(setup: DiceSetup): Record<string, Dispatch[]> {
  const step = (entryPoint: string, uses: string, groups: Dispatch['groups']): Dispatch => ({
    entryPoint,
    uses: ['frame', ...uses.split(' ')],
    groups,
  });
  const threadEach = (tasks: number): [number] => [Math.max(1, Math.ceil(tasks / GROUP))];
  const groupEach = (tasks: number): [number] => [Math.min(tasks, 8 * MOST_GROUPS)];
  const strided = (): [number] => [Math.min(MOST_GROUPS, Math.ceil(setup.cells / (4 * GROUP)))];
  const [across, down] = [Math.ceil(setup.width / TILE_PX), Math.ceil(setup.height / TILE_PX)];
  const rating = 'tasks patches edges views plans tiles';
  const binning = 'counters descriptors vertices screen tiles';
  // These work from the list of changed tasks, and read none of the frame's uniforms.
  const listed = (entryPoint: string, uses: string, groups: number): Dispatch => ({
    entryPoint,
    uses: ['changed', ...uses.split(' ')],
    groups,
  });
  const dicing = {
    scatter: [
      listed('scatterVertices', 'tasks plans patches edges controls vertices', 0),
      listed('scatterDescriptors', 'tasks plans patches controls vertices descriptors', 1),
    ],
    gather: [listed('gather', 'tasks plans patches edges controls vertices descriptors', 2)],
  };
  return {
    plan: [
      step('cullAndTally', rating, threadEach),
      step('countAtScales', `${rating} counters`, threadEach),
      step('chooseRates', `${rating} counters lastPlans`, threadEach),
      step('scanPlans', 'plans counters', () => [1]),
      step('listChanged', 'plans changed diceGroups', () => [1]),
    ],
    reuse: [
      step('reuse', 'plans lastPlans vertices lastVertices descriptors lastDescriptors', groupEach),
    ],
    dice: dicing[setup.mode],
    project: [step('projectVertices', 'counters vertices screen', strided)],
    bin: [
      step('countInTiles', binning, strided),
      step('scanTiles', 'tiles counters', () => [1]),
      step('placeInTiles', `${binning} lists`, strided),
    ],
    ...(setup.sort && { sort: [step('sortLists', 'tiles lists', () => [across, down + 1])] }),
    ...(setup.raster && {
      raster: [step('rasterize', 'tiles lists descriptors screen visible', () => [across, down])],
    }),
  };
}
