#include "calibrate/probes.hpp"

#include <cmath>
#include <glm/vec2.hpp>

namespace rp::probes {
namespace {

constexpr int kSidePx = 64;
constexpr int kCellPx = 4;

// An unlit frame whose world X and Y are pixels from the top left.
Frame inPixels(int sidePx) {
  Frame frame{.size = {sidePx, sidePx}, .draws = {Draw{.material = {.lit = false}}}};
  frame.viewProjection[0].x = 2.0F / static_cast<float>(sidePx);
  frame.viewProjection[1].y = -2.0F / static_cast<float>(sidePx);
  frame.viewProjection[3] = {-1, 1, 0.5F, 1};
  return frame;
}

void add(Frame& frame, const std::array<glm::dvec3, 3>& corners) {
  const auto first = static_cast<std::uint32_t>(frame.vertices.size());
  for (const glm::dvec3& corner : corners) frame.vertices.push_back({.position = corner});
  frame.triangles.push_back({first, first + 1, first + 2});
  ++frame.draws[0].triangleCount;
}

// In the next free cell, a triangle on the `inward` side of an edge beside a sample. `offsetsPx`
// move the edge's two ends inwards.
void addCell(Frame& frame, glm::dvec2 inward, glm::dvec2 offsetsPx) {
  const auto cell = static_cast<int>(frame.triangles.size());
  const glm::ivec2 place(cell % (kSidePx / kCellPx), cell / (kSidePx / kCellPx));
  const glm::dvec2 sample = glm::dvec2(place * kCellPx) + 1.5;
  const glm::dvec2 along = glm::dvec2(-inward.y, inward.x) * 0.75;
  add(frame, {{{sample - along + inward * offsetsPx[0], 0},
               {sample + along + inward * offsetsPx[1], 0},
               {sample + inward * 0.75, 0}}});
}

// A fill rule hides whether an edge on one side of a sample was snapped onto it. An edge whose
// second end leans the other way shows that too.
void addEverySide(Frame& frame, double offsetPx, double otherWayPx) {
  for (const glm::dvec2 inward : {glm::dvec2(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
    for (const double sign : {-1, 1}) {
      addCell(frame, inward, sign * glm::dvec2(offsetPx, offsetPx));
      addCell(frame, inward, sign * glm::dvec2(offsetPx, -otherWayPx));
    }
  }
}

}  // namespace

Frame snapping() {
  Frame frame = inPixels(kSidePx);
  for (const double x : {-1, 0, 1}) {
    for (const double y : {-1, 0, 1}) {
      if (x != 0 || y != 0) addCell(frame, {x, y}, {0, 0});
    }
  }
  for (int bit = 3; bit <= kMaxSubpixelBits + 2; ++bit)
    addEverySide(frame, std::ldexp(1.25, -bit), 0x1p-16);
  return frame;
}

Frame ties(const DeviceProfile& profile) {
  Frame frame = inPixels(kSidePx);
  addEverySide(frame, profile.stepPx() / 2, profile.stepPx());
  return frame;
}

Frame planes(const DeviceProfile& profile) {
  Frame frame = inPixels(8);
  const glm::dvec3 offset = glm::dvec3(1, 1, 0) * (0.4375 * profile.stepPx());
  add(frame, {glm::dvec3(0.25, 0.75, 0) + offset, glm::dvec3(7.25, 1.25, 0) + offset,
              glm::dvec3(2.25, 7.25, 0) + offset});
  return frame;
}

Frame clipping(const DeviceProfile& profile) {
  Frame frame = inPixels(kSidePx);
  // The viewport cuts each edge at 7/8 of its length, which leaves the clipper nothing to round.
  for (int rise = 2; rise <= 6; ++rise) {
    const double row = 8 * rise + 0.5;
    add(frame, {{{8, row - profile.stepPx(), 0},
                 {72, row + rise * profile.stepPx(), 0},
                 {8, row + 0.75, 0}}});
  }
  return frame;
}

Frame fusing(bool mirrored) {
  // a * a is 1 + 2^-11 + 2^-24, whose last term float32 cannot hold. Scaled, that term is 1/4.
  constexpr float kA = 1 + 0x1p-12F;
  constexpr float kScale = kA * 0x1p22F;
  Frame frame = inPixels(kSidePx);
  frame.viewProjection = {{kScale, 0, 0, 0}, {kScale, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 0.5F, 1}};
  const double a = mirrored ? -kA : kA;
  add(frame, {{{a, -a, 0}, {0.75 / kScale, 0, -0.75}, {0.75 / kScale, 0, 0.75}}});
  return frame;
}

Frame provoking() {
  Frame frame = inPixels(1);
  frame.draws[0].material.flatColor = true;
  add(frame, {{{0, 0, 0}, {1, 0, 0}, {0.5, 1, 0}}});
  for (int i = 0; i < 3; ++i) frame.vertices[i].color = {i == 0, i == 1, i == 2};
  return frame;
}

}  // namespace rp::probes
