#pragma once

#include <memory>
#include <optional>
#include <span>

#include "raster/shape.hpp"
#include "replay/assembly.hpp"
#include "replay/sample_merger.hpp"
#include "shader/evaluator.hpp"

// Hooks by which a nominal replay is watched, or made to take another course.
namespace rp {

// What the vertex shader gave for a run of vertices.
struct ShadedVertices {
  std::size_t outputs = 0;
  std::vector<WordRange> values;

  WordRange at(std::uint32_t vertex, std::optional<std::size_t> output) const {
    return output ? values[vertex * outputs + *output] : WordRange{};
  }
};

// A shape with the vertices that it was made from.
struct PlacedShape {
  const Shape* shape;
  const ShadedVertices* shaded;
  std::span<const std::uint32_t> vertices;
};

// One invocation of a fragment shader. A helper covers no sample.
struct FragmentLane {
  PlacedShape placed;
  FragmentRange fragment;
  std::optional<int> sample;  // if the shader runs for each
};

class VertexObserver : public ShaderObserver {
 public:
  // Lane 0 of the next batch has this vertex of the run.
  virtual void beginBatch(std::size_t /*firstVertex*/) {}
};

class FragmentObserver : public ShaderObserver {
 public:
  // Whether a fragment that the early tests would drop is to be shaded and merged all the same.
  virtual bool wantsHidden(const PlacedShape&, const FragmentRange&) { return false; }
  // The lanes last until their fragments have been merged.
  virtual void beginBatch(std::span<const FragmentLane> /*lanes*/) {}
  // Also for a fragment that the shader has discarded, which covers nothing. `colors` are the
  // fragment's own.
  virtual void merging(int /*lane*/, Fragment&, std::span<Texel> /*colors*/) {}
  virtual void merged(int /*lane*/, const Fragment&, SampleMask /*passed*/) {}
};

// Watches one draw or dispatch. Each thread asks for observers of its own, at any time.
class WorkObserver {
 public:
  WorkObserver() = default;
  WorkObserver(const WorkObserver&) = delete;
  WorkObserver& operator=(const WorkObserver&) = delete;
  virtual ~WorkObserver() = default;

  // The last run has been drawn by now.
  virtual void beginRun(const Assembled&) {}
  // Each may give null.
  virtual std::unique_ptr<VertexObserver> watchVertices() { return nullptr; }
  virtual std::unique_ptr<FragmentObserver> watchFragments() { return nullptr; }
  virtual std::unique_ptr<ShaderObserver> watchInvocations() { return nullptr; }

  // For the cache of draws. An observer that gives no key has every draw run. A key holds all that
  // decides, with the draw's own inputs, what the observer changes and what it learns.
  virtual std::optional<std::string> cacheKey() const { return std::nullopt; }
  virtual std::vector<double> learnt() const { return {}; }
  virtual void relearn(std::span<const double> /*learnt*/) {}
};

}  // namespace rp
