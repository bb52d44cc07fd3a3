// Runs in a page: times the threaded WASM build that the page ships, in turns with a peer.

import { core, THREADS } from './core.js';
import { glPeer } from './gl-peer.js';
import { timeInTurns } from './timing.js';
import { slabs, spheres } from './workload.js';

function prepare(json, profile, threads = THREADS) {
  core.setThreadCount(threads);
  const scene = core.readScene(json, new core.Models(), undefined);
  const prediction = new core.Prediction(scene, 0, JSON.stringify(profile));
  return { scene, prediction, steps: new core.Steps(prediction) };
}

/** `step` is `rasterize`, or `judge`. Both sides drew the same if the peer's frame passes. */
export async function againstGpu(triangles, profile, step, lean) {
  const { scene, prediction, steps } = prepare(spheres(triangles), profile);
  const peer = await glPeer(scene.freeze(0), lean);
  peer.draw();
  const drawn = new core.Image(peer.buffers());
  prediction.image();
  if (!steps.judge(drawn)) throw new Error("the peer's frame does not pass");
  const [oursMs, peerMs] = await timeInTurns([
    () => steps[step](...(step === 'judge' ? [drawn] : [])),
    () => peer.draw(),
  ]);
  return { oursMs, peerMs, threads: THREADS };
}

async function peerTree(frame) {
  const [THREE, { MeshBVH, SAH }] = await Promise.all([import('three'), import('three-mesh-bvh')]);
  const positions = new THREE.BufferAttribute(
    frame.vertices.filter((_, i) => i % 9 < 3),
    3,
  );
  // Building reorders the indices, so each build gets them afresh.
  const build = () =>
    new MeshBVH(
      new THREE.BufferGeometry()
        .setAttribute('position', positions)
        .setIndex(new THREE.BufferAttribute(frame.indices.slice(), 1)),
      { strategy: SAH },
    );

  const cast = (tree, every) => {
    const { width, height } = frame;
    const unproject = new THREE.Matrix4().fromArray(frame.viewProjection).invert();
    const ray = new THREE.Ray();
    const firstCorners = new Int32Array(width * height);
    for (let i = 0; i < firstCorners.length; i += every) {
      const [x, y] = [
        (2 * (i % width) + 1) / width - 1,
        1 - (2 * Math.floor(i / width) + 1) / height,
      ];
      ray.origin.set(x, y, 0).applyMatrix4(unproject);
      ray.direction.set(x, y, 1).applyMatrix4(unproject).sub(ray.origin).normalize();
      const face = tree.raycastFirst(ray, THREE.DoubleSide)?.face;
      firstCorners[i] = face ? face.a + face.b + face.c : -1;
    }
    return firstCorners;
  };

  /** The share of rays on which both find the same triangle; a tie on an edge may go either way. */
  const mustAgree = (theirs, ours, every) => {
    const sumOf = (triangle) =>
      frame.indices[3 * triangle] +
      frame.indices[3 * triangle + 1] +
      frame.indices[3 * triangle + 2];
    const differing = ours.filter(
      (triangle, i) =>
        i % every === 0 && (triangle === 0xffffffff ? -1 : sumOf(triangle)) !== theirs[i],
    ).length;
    if (differing > 1e-5 * (ours.length / every))
      throw new Error(`${differing} rays hit another triangle than the peer's`);
    return differing;
  };
  return { build, cast, mustAgree };
}

export async function againstMeshBvh(step) {
  const { scene, steps } = prepare(spheres('1m'), { api: 'webgpu' }, 1);
  const peer = await peerTree(scene.freeze(0));
  let tree = peer.build();
  let theirs;
  steps.freeze(scene);
  steps.buildBvh();
  const every = step === 'buildBvh' ? 7 : 1;
  const cast = () => {
    theirs = peer.cast(tree, every);
  };
  const build = () => {
    tree = peer.build();
  };
  const [oursMs, peerMs] = await timeInTurns(
    [() => steps[step](), step === 'buildBvh' ? build : cast],
    5,
    1,
  );
  if (step === 'buildBvh') cast();
  steps.castRays();
  peer.mustAgree(theirs, steps.hitTriangles(), every);
  return { oursMs, peerMs, threads: 1 };
}

export async function alone(triangles, size, step, threads = THREADS) {
  const { steps } = prepare(spheres(triangles, size), { api: 'webgpu' }, threads);
  const [ms] = await timeInTurns([() => steps[step]()], triangles === '10m' ? 3 : 9, 2);
  return { ms, heapBytes: core.heapBytes() };
}

/** For each count of layers, the time to predict a frame, judge it and diagnose a wrong pixel. */
export function overdraw(counts) {
  core.setThreadCount(THREADS);
  const works = counts.map((count) => {
    const scene = core.readScene(slabs(count), new core.Models(), undefined);
    return () => {
      const verification = new core.Verification(scene, 0, '{"api": "webgpu"}');
      const frame = verification.predicted().buffers();
      frame.color[4 * (10 * frame.width + 10)] += 0.25;
      verification.judge(frame);
      const { verdict, gates } = JSON.parse(verification.report());
      verification.delete();
      if (verdict !== 'fail' || gates.exact.unexplained !== 1)
        throw new Error(`the one wrong pixel over ${count} layers was not found`);
    };
  });
  return timeInTurns(works, 3, 1);
}

/** The hashes of a scene under each profile: scalar, SIMD on one thread, and SIMD on all. */
export function hashes(json, profiles) {
  return profiles.map((profile) => {
    const { steps } = prepare(json, profile);
    return [
      ['rasterizeScalar', 1],
      ['rasterize', 1],
      ['rasterize', THREADS],
    ].map(([step, threads]) => {
      core.setThreadCount(threads);
      steps[step]();
      return steps.hash();
    });
  });
}
