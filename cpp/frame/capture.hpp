#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "frame/image.hpp"

namespace rp {

struct CapturedDraw {
  std::uint32_t id = 1;
  std::vector<glm::vec3> positions;
  std::optional<std::vector<Triangle>> triangles;  // else the positions come in threes
  glm::dmat4 model{1};
  Cull cull = Cull::None;
  std::vector<glm::vec3> colors;  // none when the renderer shades the draw in its own way
  bool flat = false;
};

// In the order in which the API returns rows. An empty buffer was not given.
struct CapturedBuffers {
  std::vector<std::uint32_t> ids;
  std::vector<float> depth;
  std::vector<glm::vec4> color;  // 8-bit levels count from 0 to 255
};

// A frame from another renderer, with what it was asked to draw. The checks that need the data
// throw an InputError that names the argument of check().
class Capture {
 public:
  // Of `settings`, the size, depth test, provoking vertex and formats count.
  Capture(Api api, const glm::dmat4& viewProjection, Frame settings);

  void addDraw(const CapturedDraw& draw);
  // After the last draw.
  void setBuffers(const CapturedBuffers& buffers);

  Api api() const { return api_; }
  const glm::dmat4& viewProjection() const { return viewProjection_; }
  const std::vector<glm::dmat4>& models() const { return models_; }  // one for each draw
  const Frame& frame() const { return frame_; }
  const Image& device() const { return device_; }

  // The frame with another matrix for each draw, made from the draw's model matrix.
  Frame composedBy(const std::function<glm::dmat4(const glm::dmat4&)>& clipFromLocal) const;
  // The caller's id for one that a pixel holds.
  double givenId(float id) const;

 private:
  std::uint32_t storedId(std::uint32_t given);

  Api api_;
  glm::dmat4 viewProjection_;
  std::vector<glm::dmat4> models_;
  Frame frame_;
  Image device_;
  // Float32 cannot tell large ids apart, so each is stored as a number that it can.
  std::map<std::uint32_t, std::uint32_t> storedOfLargeIds_;
};

}  // namespace rp
