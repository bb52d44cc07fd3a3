// The compute rasterizer, with one workgroup a tile. There are no 64-bit atomics, so it finds the
// least depth first, and then the least descriptor at that depth.

var<workgroup> depths: array<atomic<u32>, GROUP>;
var<workgroup> winners: array<atomic<u32>, GROUP>;

// (b - a) x (p - a), as x * 2^24 + y with y from 0 up to 2^24.
fn edgeFunction(a: vec2i, b: vec2i, p: vec2i) -> vec2i {
  let m = vec2(b.x - a.x, a.y - b.y);
  let n = (p - a).yx;
  let mHigh = m >> vec2(12u);
  let nHigh = n >> vec2(12u);
  let mLow = m & vec2(4095);
  let nLow = n & vec2(4095);
  let middle = dot(mHigh, nLow) + dot(mLow, nHigh);
  let low = dot(mLow, nLow) + ((middle & 4095) << 12);
  return vec2(dot(mHigh, nHigh) + (middle >> 12) + (low >> 24), low & 0xffffff);
}

fn shifted(wide: vec2i, by: u32) -> u32 {
  if (by >= 24) { return u32(wide.x) >> (by - 24); }
  return (u32(wide.x) << (24 - by)) | (u32(wide.y) >> by);
}

fn isInside(weight: vec2i, start: vec2i, end: vec2i) -> bool {
  let owns = end.y < start.y || (end.y == start.y && end.x > start.x);
  return weight.x >= 0 && (owns || any(weight != vec2(0)));
}

fn cornerOf(descriptor: u32, k: u32) -> vec3i {
  let v = screen[descriptors[descriptor].corners[k]];
  return vec3(v.x, v.y, i32(v.depthAndFlags & (UNPROJECTED | 0xffffff)));
}

// Gives the number of fragments.
fn drawTriangle(descriptor: u32, second: u32, origin: vec2i, findsDepth: bool) -> u32 {
  let a = cornerOf(descriptor, 0u);
  var b = cornerOf(descriptor, second);
  var c = cornerOf(descriptor, second + 1);
  let first = max(origin, (min(a, min(b, c)).xy + 127) >> vec2(8u));
  let last = min(min(origin + TILE_PX, frame.size) - 1, (max(a, max(b, c)).xy - 128) >> vec2(8u));
  if ((u32(a.z | b.z | c.z) & UNPROJECTED) != 0 || any(first > last)) { return 0u; }
  if (edgeFunction(a.xy, b.xy, c.xy).x < 0) {
    let was = b;
    b = c;
    c = was;
  }
  let area = edgeFunction(a.xy, b.xy, c.xy);
  let by = u32(max(0, select(bitWidth(area.y), 24 + bitWidth(area.x), area.x > 0) - 15));

  var fragments = 0u;
  let span = last - first + 1;
  for (var i = 0; i < span.x * span.y; i++) {
    let pixel = first + vec2(i % span.x, i / span.x);
    let p = pixel * 256 + 128;
    let ofB = edgeFunction(c.xy, a.xy, p);
    let ofC = edgeFunction(a.xy, b.xy, p);
    if (!isInside(edgeFunction(b.xy, c.xy, p), b.xy, c.xy) || !isInside(ofB, c.xy, a.xy) || !isInside(ofC, a.xy, b.xy)) { continue; }
    let shares = vec2i((vec2(shifted(ofB, by), shifted(ofC, by)) << vec2(16u)) / shifted(area, by));
    let steps = lerp(vec4(0), vec4(b.z - a.z, c.z - a.z, 0, 0), shares.xyxy);
    let depth = u32(max(0, a.z + steps.x + steps.y));
    let at = dot(pixel - origin, vec2(1, TILE_PX));
    if (findsDepth) {
      atomicMin(&depths[at], depth);
      fragments++;
    } else if (atomicLoad(&depths[at]) == depth) {
      atomicMin(&winners[at], descriptor);
    }
  }
  return fragments;
}

// A micropolygon is listed where its top left lies, and reaches at most one tile further. The fifth
// list holds those that may be anywhere.
fn drawLists(tile: vec2i, lane: u32, findsDepth: bool) -> u32 {
  var fragments = 0u;
  for (var n = 0; n < 5; n++) {
    let home = tile - vec2(n & 1, (n >> 1) & 1);
    if (any(home < vec2(0))) { continue; }
    let list = select(u32(home.y * frame.tilesAcross + home.x), frame.tileCount, n == 4);
    let count = atomicLoad(&tiles[list].count);
    for (var i = lane; i < 2 * count; i += GROUP) {
      fragments += drawTriangle(lists[tiles[list].first + i / 2].y, 1 + i % 2, tile * TILE_PX, findsDepth);
    }
  }
  return fragments;
}

@compute @workgroup_size(GROUP)
fn rasterize(thread: Thread) {
  let tile = vec2i(thread.group.xy);
  atomicStore(&depths[thread.lane], NONE);
  atomicStore(&winners[thread.lane], NONE);
  workgroupBarrier();
  let fragments = drawLists(tile, thread.lane, true);
  if (fragments > 0) { atomicAdd(&tiles[tile.y * frame.tilesAcross + tile.x].fragments, fragments); }
  workgroupBarrier();
  _ = drawLists(tile, thread.lane, false);
  workgroupBarrier();
  let pixel = tile * TILE_PX + vec2(i32(thread.lane) % TILE_PX, i32(thread.lane) / TILE_PX);
  if (all(pixel < frame.size)) {
    visible[pixel.y * frame.size.x + pixel.x] = vec2(atomicLoad(&depths[thread.lane]), atomicLoad(&winners[thread.lane]));
  }
}
