#pragma once

#include <array>
#include <cstdint>

#include "frame/lighting.hpp"
#include "raster/planes.hpp"

namespace rp {

template <class Number>
struct Shaded {
  simd::Vec3<Number> color;
  simd::Vec3<Number> position;
  simd::Vec3<Number> normal;
  Number depth;
};

// Interpolates and lights one triangle in float32. `Number` is float or a vector of them.
class Shader {
 public:
  Shader(const Frame& frame, Api api, std::uint32_t triangle, const Planes& planes)
      : frame_(&frame),
        draw_(&frame.drawOf(triangle)),
        corners_{&frame.corner(triangle, 0), &frame.corner(triangle, 1),
                 &frame.corner(triangle, 2)},
        provoking_(corners_[frame.provokingCorner(api)]),
        planes_(&planes) {}

  // The offsets are from the planes' origin.
  template <class Number>
  Shaded<Number> operator()(Number pixelsRight, float pixelsDown) const {
    std::array<Number, 3> weights{};
    for (int i = 0; i < 3; ++i) weights[i] = planes_->weights[i].at(pixelsRight, pixelsDown);
    const Number scale = 1.0F / (weights[0] + weights[1] + weights[2]);
    for (Number& weight : weights) weight *= scale;

    const auto blend = [&](glm::vec3 Vertex::* attribute) {
      const glm::vec3& a = corners_[0]->*attribute;
      const glm::vec3& b = corners_[1]->*attribute;
      const glm::vec3& c = corners_[2]->*attribute;
      return simd::Vec3<Number>{weights[0] * a.x + weights[1] * b.x + weights[2] * c.x,
                                weights[0] * a.y + weights[1] * b.y + weights[2] * c.y,
                                weights[0] * a.z + weights[1] * b.z + weights[2] * c.z};
    };
    const auto splat = simd::splat<Number, float>;
    const Material& material = draw_->material;
    const glm::vec3& flat = provoking_->color;
    const auto color = material.flatColor
                           ? simd::Vec3<Number>{splat(flat.x), splat(flat.y), splat(flat.z)}
                           : blend(&Vertex::color);
    const auto position = blend(&Vertex::position);
    const auto normal = blend(&Vertex::normal);

    Number light = splat(material.lit ? frame_->ambient : 1);
    if (material.lit) {
      for (const Light& lamp : frame_->lights) light += directLight<float>(lamp, position, normal);
    }
    const glm::vec3& albedo = material.albedo;
    return {{albedo.x * color.x * light, albedo.y * color.y * light, albedo.z * color.z * light},
            position,
            normal,
            planes_->depth.at(pixelsRight, pixelsDown)};
  }

  Shaded<float> shadedAt(PixelXy pixel) const {
    const glm::vec2 offset(pixel - planes_->origin);
    return (*this)(offset.x, offset.y);
  }

  Pixel pixelAt(PixelXy pixel) const {
    const auto [color, position, normal, depth] = shadedAt(pixel);
    return {{color.x, color.y, color.z}, id(), {position.x, position.y, position.z}, depth};
  }

  float id() const { return static_cast<float>(draw_->id); }

 private:
  const Frame* frame_;
  const Draw* draw_;
  std::array<const Vertex*, 3> corners_;
  const Vertex* provoking_;
  const Planes* planes_;
};

}  // namespace rp
