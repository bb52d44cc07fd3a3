#include "calibrate/calibration.hpp"

#include "calibrate/probes.hpp"
#include "judge/exact.hpp"
#include "raster/rasterize.hpp"

namespace rp {
namespace {

bool coversAlike(const Frame& frame, const DeviceProfile& profile, const Image& device) {
  const auto id = [](const glm::vec4& pixel) { return pixel.w; };
  return std::ranges::equal(rasterize(Setup(frame, profile)).image.colorAndId, device.colorAndId,
                            {}, id, id);
}

// The first value of one field with which the prediction covers the pixels that the device did.
template <class Field>
std::optional<Field> fitting(Field DeviceProfile::* field, DeviceProfile profile,
                             const Frame& frame, const Image& device) {
  for (const Field value : allOf<Field>()) {
    profile.*field = value;
    if (coversAlike(frame, profile, device)) return value;
  }
  return std::nullopt;
}

}  // namespace

DeviceProfile MeasuredProfile::resolved(const DeviceProfile& usual) const {
  return {api,
          subpixelBits.value_or(usual.subpixelBits),
          snapRounding.value_or(usual.snapRounding),
          fillRule.value_or(usual.fillRule),
          planes.value_or(usual.planes),
          clipping.value_or(usual.clipping),
          vertexTransform.value_or(usual.vertexTransform)};
}

std::optional<Frame> Calibration::probe() const {
  switch (stage_) {
    case Stage::Snapping: return probes::snapping();
    case Stage::Ties: return probes::ties(measured_.resolved());
    case Stage::Planes: return probes::planes(measured_.resolved());
    case Stage::Clipping: return probes::clipping(measured_.resolved());
    case Stage::Fusing: return probes::fusing(false);
    case Stage::Provoking: return probes::provoking();
    case Stage::Done: break;
  }
  return std::nullopt;
}

void Calibration::observe(const Image& device) {
  const Frame frame = probe().value();
  const DeviceProfile known = measured_.resolved();
  switch (stage_) {
    case Stage::Snapping: observeSnapping(frame, device); break;
    case Stage::Ties:
      // A device that rounds to nearest can still break ties in a way of its own.
      if (known.snapRounding != SnapRounding::Down) {
        measured_.snapRounding = fitting(&DeviceProfile::snapRounding, known, frame, device);
        if (measured_.snapRounding == SnapRounding::Down) measured_.snapRounding.reset();
      }
      break;
    case Stage::Planes: observePlanes(frame, device); break;
    case Stage::Clipping:
      measured_.clipping = fitting(&DeviceProfile::clipping, known, frame, device);
      break;
    case Stage::Fusing:
      for (const bool mirrored : {false, true}) {
        if (measured_.vertexTransform) break;
        measured_.vertexTransform =
            fitting(&DeviceProfile::vertexTransform, known, probes::fusing(mirrored), device);
      }
      break;
    default:
      if (device[0].color == frame.vertices[0].color)
        measured_.provokingVertex = ProvokingVertex::First;
      if (device[0].color == frame.vertices[2].color)
        measured_.provokingVertex = ProvokingVertex::Last;
  }

  // The probes in between need the grid.
  const bool lost = stage_ == Stage::Snapping && !measured_.subpixelBits;
  stage_ = lost ? Stage::Provoking : static_cast<Stage>(static_cast<int>(stage_) + 1);
}

void Calibration::observeSnapping(const Frame& frame, const Image& device) {
  DeviceProfile profile{measured_.api};
  for (profile.subpixelBits = kMinDeviceSubpixelBits; profile.subpixelBits <= kMaxSubpixelBits;
       ++profile.subpixelBits) {
    for (const FillRule rule : kDeviceFillRules) {
      profile.fillRule = rule;
      if (const auto rounding = fitting(&DeviceProfile::snapRounding, profile, frame, device)) {
        measured_.subpixelBits = profile.subpixelBits;
        measured_.fillRule = rule;
        measured_.snapRounding = rounding;
        return;
      }
    }
  }
}

// On a fine grid both choices are within the bounds, so the closer one is taken.
void Calibration::observePlanes(const Frame& frame, const Image& device) {
  double least = std::numeric_limits<double>::infinity();
  DeviceProfile profile = measured_.resolved();
  for (const PlaneSource source : allOf<PlaneSource>()) {
    profile.planes = source;
    const ExactGate gate = judgeExact(Prediction(frame, profile), device);
    if (gate.verdict() == Verdict::Pass && gate.maxPositionError < least) {
      least = gate.maxPositionError;
      measured_.planes = source;
    }
  }
}

}  // namespace rp
