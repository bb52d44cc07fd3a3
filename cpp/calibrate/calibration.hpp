#pragma once

#include <optional>
#include <string>

#include "frame/image.hpp"
#include "frame/profile.hpp"

namespace rp {

// What calibration found. A field that it could not determine is empty.
struct MeasuredProfile {
  Api api = Api::WebGpu;
  std::optional<int> subpixelBits;
  std::optional<SnapRounding> snapRounding;
  std::optional<FillRule> fillRule;
  std::optional<PlaneSource> planes;
  std::optional<Clipping> clipping;
  std::optional<VertexTransform> vertexTransform;
  // Reported only: the API fixes it, so the prediction never follows it.
  std::optional<ProvokingVertex> provokingVertex;

  static MeasuredProfile of(const DeviceProfile& p) {
    return {p.api,    p.subpixelBits, p.snapRounding,   p.fillRule,
            p.planes, p.clipping,     p.vertexTransform};
  }

  // The other fields move a vertex by at most one step, which the exact gate can demonstrate.
  bool fits() const { return subpixelBits && fillRule && planes; }
  // With the usual choice for each empty field.
  DeviceProfile resolved(const DeviceProfile& usual = {}) const;
};

// Measures a device: draw probe() on it and observe() the result, until there is no probe left.
// Later probes are sized by what the earlier ones found.
class Calibration {
 public:
  explicit Calibration(Api api) : measured_{.api = api} {}

  std::optional<Frame> probe() const;
  void observe(const Image& device);
  const MeasuredProfile& result() const { return measured_; }

 private:
  enum class Stage : std::uint8_t { Snapping, Ties, Planes, Clipping, Fusing, Provoking, Done };

  void observeSnapping(const Frame& frame, const Image& device);
  void observePlanes(const Frame& frame, const Image& device);

  Stage stage_ = Stage::Snapping;
  MeasuredProfile measured_;
};

}  // namespace rp
