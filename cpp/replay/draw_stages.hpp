#pragma once

#include <deque>
#include <functional>

#include "replay/fragment_shading.hpp"

namespace rp {

// What a run of primitives has become, in their order.
struct ShapeBatch {
  ShadedVertices shaded;
  std::vector<std::deque<Shape>> shapes;  // in parts, as threads made them
  std::vector<PlacedShape> placed;        // points into the rest, and into the run
};

// A target for which the shader has no output keeps what it holds.
cmd::Draw withoutIdleTargets(cmd::Draw draw);

// One draw's stages up to its shapes, and what shading their fragments takes.
class DrawStages {
 public:
  DrawStages(const cmd::Draw& draw, Memory& memory, const Device& device, DrawOptions options);
  DrawStages(const DrawStages&) = delete;
  DrawStages& operator=(const DrawStages&) = delete;

  const FragmentWork& work() const { return work_; }
  void markDeferred() { work_.isDeferred = true; }

  // It makes none once a shape has strayed: one whose place is not known.
  void makeShapes(const Assembled& run, ShapeBatch& batch);
  bool hasStrayed() const { return hasStrayed_; }
  std::optional<Shape> anywhere() const { return setup_.anywhere(); }

  // After the last fragment has been shaded.
  Footprint finish();

 private:
  cmd::Draw draw_;
  DrawOptions options_;
  SampleMerger merger_;
  ShapeSetup setup_;
  VertexShading vertices_;
  std::optional<Resources> resources_;
  FragmentWork work_;
  Footprint footprint_;
  bool hasStrayed_ = false;
};

// Threads take turns at stripes of the target. No quad crosses one.
class Stripes {
 public:
  Stripes(std::span<const PlacedShape> shapes, int mostShares);

  int shares() const { return shares_; }
  // For each shape in turn: its index, and the first and the end row of a stripe that it reaches.
  void forEachOf(std::size_t share, const std::function<void(std::size_t, int, int)>& visit) const;

 private:
  std::span<const PlacedShape> shapes_;
  int shares_;
};

}  // namespace rp
