#pragma once

#include <vector>

#include "replay/draw.hpp"
#include "replay/quad_cover.hpp"
#include "replay/vertex_shading.hpp"

namespace rp {

// What all of a draw's threads share.
struct FragmentWork {
  const cmd::Draw* draw;
  const DrawOptions* options;
  const Device* device;
  Domain domain;
  bool isQuick;
  const SampleMerger* merger;
  Resources* resources = nullptr;  // null without a fragment shader
  QuadSplit split;
  bool isDeferred = false;  // the fragments have been through the tests already
};

// One thread's share of a draw: gathers quads from shapes, shades them in batches, and merges their
// fragments in the order that they came.
class FragmentShading {
 public:
  explicit FragmentShading(const FragmentWork& work);

  // The first row is even. What `placed` points to must last until the next flush.
  void add(const PlacedShape& placed, int firstRow, int endRow);
  // For a deferred draw: a quad, with the samples whose colour it is to have in the end.
  void addShown(const PlacedShape& placed, glm::ivec2 origin, QuadMask shown);
  void flush();

 private:
  using Lane = FragmentLane;

  // The lanes that wait for one part of the shader.
  struct Phase {
    std::vector<Lane> lanes;
    std::optional<Evaluator> evaluator;
  };

  // An input that is interpolated at the pixel's centre, with perspective.
  struct PlainVarying {
    Word* lanes;
    std::optional<std::size_t> output;  // of the vertex shader
    std::array<double, 3> ofShape;      // at the first corner, and from there to the others
  };

  glm::dvec2 samplePx(glm::ivec2 pixel, int sample) const;
  FragmentRange fragmentAt(const Shape& shape, glm::ivec2 pixel) const;
  FloatRange depthAt(const Shape& shape, glm::dvec2 px) const;
  FloatRange clampedDepth(FloatRange depth) const;
  bool isWanted(glm::ivec2 quad, const PixelBox& within) const;
  bool isHidden(const FragmentRange& fragment) const;
  // Drops what the early tests do, and adds the rest.
  void addVisible(const PlacedShape& placed, std::array<FragmentRange, 4>& quad);
  void addQuad(const PlacedShape& placed, const std::array<FragmentRange, 4>& quad,
               std::optional<int> sample);

  LaneMask shade(Phase& phase);
  void flushEarly();
  void flushLast();
  void setInputs(Phase& phase, int lane);
  WordRange builtinInput(const ir::Port& port, const Lane& lane, glm::dvec2 px) const;
  WordRange flatInput(std::size_t input, const PlacedShape& placed) const;
  void applyOutputs(int lane, FragmentRange& fragment);
  void merge(int lane);
  void mergeNominal(int lane);

  // fragments_quick.cpp. Those that give a bool give false if they leave the work to the plain
  // path.
  static bool suitsQuickPath(const ir::Port& input);
  bool addQuickly(const PlacedShape& placed, int firstRow, int endRow);
  bool setInputsQuickly(Phase& phase);
  void interpolateQuickly(std::span<const Lane> lanes);
  void mergeQuickly(LaneMask lanes);
  void overwriteTargets();
  const ShaderLanes& outputLanes(std::size_t output);

  const FragmentWork& work_;
  const ir::Shader* shader_;
  bool ranged_;
  int samples_;
  int columns_;
  QuadCover cover_;
  bool interpolatesQuickly_ = false;
  bool perSample_ = false;
  bool testsEarly_ = true;
  std::unique_ptr<FragmentObserver> observer_;
  Phase early_;  // unused if the shader is not split
  Phase last_;
  bool needsHelpers_ = false;
  std::vector<std::optional<std::size_t>> varyings_;  // for each input, the vertex shader's output
  std::vector<std::array<std::optional<std::size_t>, 4>> colorOutputs_;
  std::optional<std::size_t> discarded_;
  std::optional<std::size_t> depthOutput_;
  std::optional<std::size_t> maskOutput_;
  std::optional<std::size_t> alphaOutput_;

  std::vector<PlainVarying> plainVaryings_;
  std::vector<TexelRange> colorRanges_;
  std::vector<Texel> colors_;
};

}  // namespace rp
