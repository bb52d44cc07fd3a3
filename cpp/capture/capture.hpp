#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "diagnose/source.hpp"
#include "shader/matrix_program.hpp"

namespace rp {

struct CapturedDraw {
  std::uint32_t id = 1;
  std::vector<glm::vec3> positions;
  std::optional<std::vector<Triangle>> triangles;  // else the positions come in threes
  glm::dmat4 model{1};
  Cull cull = Cull::None;
  std::vector<glm::vec3> colors;  // none when the renderer shades the draw in its own way
  bool flat = false;
  std::string name;
};

// In the order in which the API returns rows. An empty buffer was not given.
struct CapturedBuffers {
  std::vector<std::uint32_t> ids;
  std::vector<float> depth;
  std::vector<glm::vec4> color;  // 8-bit levels count from 0 to 255
};

struct CaptureSettings {
  Size size;
  DepthCompare depthCompare = DepthCompare::Less;
  std::optional<ProvokingVertex> provokingVertex;  // in place of the API's
  Readback readback;  // its formats count; the buffers that are given decide the rest
  // Depth is cleared to 0, and `depthCompare` stands for its opposite. The frame is judged as its
  // mirror image in depth.
  bool reversedDepth = false;
  std::vector<Omission> omissions;
};

// A frame from another renderer, with what it was asked to draw. The checks that need the data
// throw an InputError that names the argument of check().
class Capture final : public Source {
 public:
  Capture(Api api, const glm::dmat4& viewProjection, const CaptureSettings& settings);

  void addDraw(const CapturedDraw& draw);
  // After the last draw.
  void setBuffers(const CapturedBuffers& buffers);

  Api api() const { return api_; }
  const MatrixProgram::Bindings& bindings() const { return bindings_; }
  const std::vector<glm::dmat4>& models() const { return models_; }  // one for each draw
  bool reversedDepth() const { return settings_.reversedDepth; }
  const Image& device() const { return device_; }

  // As one pass of the MatrixProgram. No draw may be added while that is in use.
  BoundPass lower() const;

  double givenId(float id) const override;
  std::string nameOfDraw(std::size_t index, const std::string& id) const override;
  std::span<const Omission> omissions() const override { return settings_.omissions; }
  void forEachForm(const BoundPass& correct, FaultKind kind, const VisitPass& visit) const override;
  void forEachTransposition(const BoundPass& correct, std::span<const std::size_t> draws,
                            const VisitPass& visit) const override;
  // A buffer may have been taken from a texture with more channels.
  std::vector<int> possibleBytesPerPixel() const override { return {4, 16, 8, 2}; }
  bool mayComposeInFloat32() const override { return true; }
  std::vector<Control> controls(const Subject& subject) const override;

 private:
  std::uint32_t storedId(std::uint32_t given);

  Api api_;
  CaptureSettings settings_;
  MatrixProgram::Bindings bindings_;
  std::vector<glm::dmat4> models_;
  std::shared_ptr<Geometry> geometry_ = std::make_shared<Geometry>();
  std::vector<Draw> draws_;
  std::vector<std::string> names_;
  Image device_;
  // Float32 cannot tell large ids apart, so each is stored as a number that it can.
  std::map<std::uint32_t, std::uint32_t> storedOfLargeIds_;
};

}  // namespace rp
