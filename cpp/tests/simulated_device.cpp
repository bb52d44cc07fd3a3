#include "tests/simulated_device.hpp"

#include <bit>
#include <cmath>
#include <glm/ext/vector_int2_sized.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <numbers>

namespace rp::test {
namespace {

struct Varying {
  glm::vec4 clip;
  glm::mat3 attributes;  // position, normal, colour
};

struct Projected {
  glm::i64vec2 snapped;  // upright, in subpixel steps
  glm::vec2 forPlanes;   // upright, in pixels
  float depth;
  float inverseW;
  glm::mat3 attributesOverW;
};

class Pipeline {
 public:
  Pipeline(const SimulatedDevice& device, const Frame& frame)
      : image(frame.size),
        device_(device),
        frame_(frame),
        gl_(device.profile.api == Api::WebGl2),
        steps_(1 << device.profile.subpixelBits),
        depths_(frame.size.pixelCount(), 1) {}

  void draw(std::uint32_t triangle) {
    std::vector<Varying> polygon;
    for (int i = 0; i < 3; ++i) {
      const Vertex& vertex = frame_.corner(triangle, i);
      polygon.push_back(
          {transform(vertex.position), {vertex.position, vertex.normal, vertex.color}});
    }
    const float side = device_.profile.clipping == Clipping::GuardBand ? 24 : 1;
    for (const glm::vec4 plane : {glm::vec4(0, 0, 1, gl_ ? 1 : 0),
                                  {0, 0, -1, 1},
                                  {0, 1, 0, side},
                                  {0, -1, 0, side},
                                  {-1, 0, 0, side},
                                  {1, 0, 0, side}}) {
      polygon = clip(polygon, plane);
    }
    for (std::size_t i = 1; i + 1 < polygon.size(); ++i) {
      fill(triangle, {project(polygon.back()), project(polygon[i - 1]), project(polygon[i])});
    }
  }

  Image image;

 private:
  glm::vec4 transform(const glm::vec3& p) const {
    const glm::mat4& m = frame_.viewProjection;
    const bool fused = device_.profile.vertexTransform == VertexTransform::Fused;
    const auto mad = [&](float a, float b, float c) {
      return fused ? std::fma(a, b, c) : a * b + c;
    };
    glm::vec4 clip;
    for (int i = 0; i < 4; ++i) {
      clip[i] = device_.sloppy ? mad(m[0][i], p.x, m[1][i] * p.y) + mad(m[2][i], p.z, m[3][i])
                               : mad(m[2][i], p.z, mad(m[1][i], p.y, m[0][i] * p.x)) + m[3][i];
    }
    if (gl_) clip.z = 2 * clip.z - clip.w;
    return clip;
  }

  static std::vector<Varying> clip(const std::vector<Varying>& polygon, const glm::vec4& plane) {
    std::vector<Varying> kept;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const Varying* in = &polygon[i];
      const Varying* out = &polygon[(i + 1) % polygon.size()];
      const auto distance = [&](const Varying* v) { return glm::dot(plane, v->clip); };
      if (distance(in) >= 0) kept.push_back(*in);
      if ((distance(in) >= 0) == (distance(out) >= 0)) continue;
      if (distance(in) < 0) std::swap(in, out);
      const float t = distance(in) / (distance(in) - distance(out));
      kept.push_back({in->clip + t * (out->clip - in->clip),
                      in->attributes + t * (out->attributes - in->attributes)});
    }
    return kept;
  }

  Projected project(const Varying& v) const {
    float inverseW = 1 / v.clip.w;
    if (device_.sloppy && v.clip.w != 1) {
      inverseW =
          std::nextafter(inverseW, std::bit_cast<std::uint32_t>(v.clip.w) % 2 == 0 ? 0.0F : 1e30F);
    }
    const glm::vec2 half = glm::vec2(frame_.size.width, frame_.size.height) / 2.0F;
    glm::vec2 window =
        glm::vec2(v.clip) * inverseW * glm::vec2(half.x, gl_ ? half.y : -half.y) + half;
    glm::i64vec2 snapped(snap(window.x), snap(window.y));
    if (gl_) {
      snapped.y = frame_.size.height * steps_ - snapped.y;
      window.y = 2 * half.y - window.y;
    }
    if (device_.profile.planes == PlaneSource::Snapped)
      window = glm::vec2(snapped) / static_cast<float>(steps_);
    const float ndc = v.clip.z * inverseW;
    return {snapped, window, gl_ ? ndc / 2 + 0.5F : ndc, inverseW, v.attributes * inverseW};
  }

  std::int64_t snap(float px) const {
    const double steps = double{px} * static_cast<double>(steps_);
    if (device_.profile.snapRounding == SnapRounding::NearestEven) return std::llrint(steps);
    return std::llrint(
        std::floor(steps + (device_.profile.snapRounding == SnapRounding::Down ? 0 : 0.5)));
  }

  // A fill rule amounts to nudging the sample sideways by a hair, and up or down by far less.
  bool inside(glm::i64vec2 a, glm::i64vec2 b, glm::i64vec2 sample) const {
    const std::int64_t side = (b.x - a.x) * (sample.y - a.y) - (b.y - a.y) * (sample.x - a.x);
    if (side != 0) return side > 0;
    const std::string_view rule = nameOf(device_.profile.fillRule);
    if (a.y != b.y) return (a.y - b.y) * (rule.ends_with("left") ? 1 : -1) > 0;
    return (b.x - a.x) * (rule.starts_with("top") ? 1 : -1) > 0;
  }

  void fill(std::uint32_t triangle, std::array<Projected, 3> corners) {
    auto& [a, b, c] = corners;
    const glm::i64vec2 ab = b.snapped - a.snapped;
    const glm::i64vec2 ac = c.snapped - a.snapped;
    const std::int64_t area = ab.x * ac.y - ab.y * ac.x;
    if (area == 0 || culls(frame_.drawOf(triangle).material.cull, area < 0)) return;
    if (area < 0) std::swap(b, c);

    const glm::vec2 u = b.forPlanes - a.forPlanes;
    const glm::vec2 v = c.forPlanes - a.forPlanes;
    const float inverseArea = 1 / (u.x * v.y - u.y * v.x);
    const glm::i64vec2 low =
        glm::max(glm::min(a.snapped, glm::min(b.snapped, c.snapped)) / steps_, std::int64_t{0});
    const glm::i64vec2 high = glm::min(glm::max(a.snapped, glm::max(b.snapped, c.snapped)) / steps_,
                                       glm::i64vec2(frame_.size.width - 1, frame_.size.height - 1));
    for (std::int64_t y = low.y; y <= high.y; ++y) {
      for (std::int64_t x = low.x; x <= high.x; ++x) {
        const glm::i64vec2 sample = glm::i64vec2(x, y) * steps_ + steps_ / 2;
        if (!inside(a.snapped, b.snapped, sample) || !inside(b.snapped, c.snapped, sample) ||
            !inside(c.snapped, a.snapped, sample))
          continue;
        const glm::vec2 offset = glm::vec2(x, y) + 0.5F - a.forPlanes;
        const auto plane = [&](auto Projected::* member) {
          const auto toB = b.*member - a.*member;
          const auto toC = c.*member - a.*member;
          return a.*member + (toB * v.y - toC * u.y) * inverseArea * offset.x +
                 (toC * u.x - toB * v.x) * inverseArea * offset.y;
        };
        const std::size_t index = indexOf(PixelXy(x, y), frame_.size);
        const float depth = std::max(plane(&Projected::depth), 0.0F);
        if (!(depth < depths_[index])) continue;
        depths_[index] = depth;
        image.set(index,
                  shade(triangle, plane(&Projected::attributesOverW) / plane(&Projected::inverseW),
                        depth));
      }
    }
  }

  Pixel shade(std::uint32_t triangle, const glm::mat3& attributes, float depth) const {
    const Draw& draw = frame_.drawOf(triangle);
    const glm::vec3 flat =
        frame_.corner(triangle, device_.provokingVertex == ProvokingVertex::First ? 0 : 2).color;
    float light = frame_.ambient;
    for (const Light& lamp : frame_.lights) {
      const glm::vec3 toLight = lamp.position - attributes[0];
      const float cosine = glm::dot(glm::normalize(attributes[1]), glm::normalize(toLight));
      light += lamp.intensity * std::max(cosine, 0.0F) / std::numbers::pi_v<float> /
               glm::dot(toLight, toLight);
    }
    const glm::vec3 color = draw.material.albedo * (draw.material.flatColor ? flat : attributes[2]);
    return {draw.material.lit ? color * light : color, static_cast<float>(draw.id), attributes[0],
            depth};
  }

  const SimulatedDevice& device_;
  const Frame& frame_;
  bool gl_;
  std::int64_t steps_;
  std::vector<float> depths_;
};

}  // namespace

Image SimulatedDevice::draw(const Frame& frame) const {
  Pipeline pipeline(*this, frame);
  for (std::uint32_t triangle = 0; triangle < frame.triangleCount(); ++triangle)
    pipeline.draw(triangle);
  return std::move(pipeline.image);
}

}  // namespace rp::test
