#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "diagnose/fault.hpp"
#include "judge/prediction.hpp"
#include "judge/tolerances.hpp"

namespace rp {

struct Subject;
namespace estimate {
struct Evidence;
}

using VisitPass = std::function<void(const BoundPass&)>;

// Something that the renderer had to draw, and that is in neither the pass nor the device's frame.
struct Omission {
  std::string object;
  std::string reason;
  bool notFinite = false;  // a mistake in the scene, where the others are only not modelled
};

// What a pass was lowered from, such as a scene or a capture. The diagnosis and the verdict ask it
// for whatever the pass does not say, and never ask which kind it is. Each default stands for a
// source that has no such thing.
class Source {
 public:
  virtual ~Source() = default;

  // The id that the user knows for one that a pixel holds.
  virtual double givenId(float id) const { return id; }
  virtual std::string nameOfDraw(std::size_t index, const std::string& id) const = 0;
  virtual std::span<const Omission> omissions() const { return {}; }
  // What was subtracted from every position.
  virtual glm::dvec3 origin() const { return {}; }

  // `correct` with a fault in what only the source knows of: its lights, clock or matrices.
  virtual std::optional<BoundPass> withFault(const BoundPass& /*correct*/, Fault) const {
    return std::nullopt;
  }
  // Each form of such a fault that has no amount. By default that is withFault's.
  virtual void forEachForm(const BoundPass& correct, FaultKind kind, const VisitPass& visit) const {
    if (const auto faulty = withFault(correct, {kind})) visit(*faulty);
  }
  // Each form of a transposed matrix that only these draws suffer from.
  virtual void forEachTransposition(const BoundPass& /*correct*/,
                                    std::span<const std::size_t> /*draws*/,
                                    const VisitPass&) const {}
  // The amounts of such a fault that are worth simulating, best first.
  virtual std::vector<double> likelyAmounts(FaultKind, const estimate::Evidence&) const {
    return {};
  }
  // The texel sizes of the textures that its buffers may have been read from, the likeliest first.
  virtual std::vector<int> possibleBytesPerPixel() const = 0;
  // Whether its renderer may multiply matrices in float32, which can throw everything out of view.
  virtual bool mayComposeInFloat32() const { return false; }

  // The faults that prove the judge. A source may judge them itself, on its own buffers. The caller
  // has the device draw any that is not yet marked as rejected.
  virtual std::vector<Control> controls(const Subject& subject) const = 0;
  // The ray tracer's image. The interior and declared gates come with it.
  virtual std::optional<Render> traceIdeal(Api) const { return std::nullopt; }
  virtual Tolerances tolerances() const { return {}; }
};

// What is being verified: where it came from, and what the device should draw.
struct Subject {
  std::shared_ptr<const Source> source;
  std::shared_ptr<const Prediction> prediction;

  double idOfDraw(std::size_t draw) const {
    return source->givenId(static_cast<float>(prediction->pass().draws[draw].id));
  }
  std::string nameOfDraw(std::size_t draw) const {
    return source->nameOfDraw(draw, std::to_string(static_cast<std::uint64_t>(idOfDraw(draw))));
  }
};

}  // namespace rp
