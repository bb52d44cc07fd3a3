#pragma once

#include <vector>

#include "replay/sample_merger.hpp"
#include "replay/vertex_shading.hpp"

namespace rp {

// What all of a draw's threads share.
struct FragmentWork {
  const cmd::Draw* draw;
  const Device* device;
  Domain domain;
  const SampleMerger* merger;
  Resources* resources;                         // null without a fragment shader
  std::function<void(glm::ivec2)> noteWritten;  // with a pixel that a fragment reached
  std::span<const std::uint8_t> wantedPixels;   // empty if all are
  int wantedColumns;
  WorkObserver* observer;  // may be null
};

// One thread's share of a draw: gathers quads from shapes, shades them in batches, and merges their
// fragments in the order that they came.
class FragmentShading {
 public:
  explicit FragmentShading(const FragmentWork& work);

  // The first row is even. What `placed` points to must last until the next flush.
  void add(const PlacedShape& placed, int firstRow, int endRow);
  void flush();

 private:
  using Lane = FragmentLane;

  glm::dvec2 samplePx(glm::ivec2 pixel, int sample) const;
  FragmentRange fragmentAt(const Shape& shape, glm::ivec2 pixel) const;
  FloatRange depthAt(const Shape& shape, glm::dvec2 px) const;
  FloatRange clampedDepth(FloatRange depth) const;
  bool isHidden(const FragmentRange& fragment) const;
  void addQuad(const PlacedShape& placed, const std::array<FragmentRange, 4>& quad,
               std::optional<int> sample);

  void setInputs(int lane);
  WordRange builtinInput(const ir::Port& port, const Lane& lane, glm::dvec2 px) const;
  WordRange flatInput(std::size_t input, const PlacedShape& placed) const;
  void applyOutputs(int lane, FragmentRange& fragment);
  void merge(int lane);

  FragmentWork work_;
  const ir::Shader* shader_;
  bool ranged_;
  int samples_;
  bool perSample_ = false;
  bool testsEarly_ = true;
  std::unique_ptr<FragmentObserver> observer_;
  std::optional<Evaluator> evaluator_;
  std::vector<std::optional<std::size_t>> varyings_;  // for each input, the vertex shader's output
  std::vector<std::array<std::optional<std::size_t>, 4>> colorOutputs_;
  std::optional<std::size_t> discarded_;
  std::optional<std::size_t> depthOutput_;
  std::optional<std::size_t> maskOutput_;
  std::optional<std::size_t> alphaOutput_;

  std::vector<Lane> lanes_;
  std::vector<TexelRange> colorRanges_;
  std::vector<Texel> colors_;
};

}  // namespace rp
