#include "diagnose/diagnosis.hpp"

#include <glm/geometric.hpp>

#include "diagnose/estimate.hpp"

namespace rp {
namespace {

using estimate::Evidence;

// A fault is named when it leaves at most this share of the unexplained pixels.
constexpr double kMostRemaining = 0.25;
// A simulation that gives less than this share of the sample is not counted over the whole frame.
constexpr double kLeastPromise = 0.2;

class Diagnosis {
 public:
  explicit Diagnosis(const Evidence& evidence) : evidence_(evidence), subject_(evidence.subject) {}

  std::optional<Finding> examine(FaultKind kind) const {
    switch (kind) {
      case FaultKind::ScaledColor: return withEstimate(kind, estimate::colorScale(evidence_));
      case FaultKind::ScaledLight: return withEstimate(kind, estimate::lightScale(evidence_));
      case FaultKind::WrongTick: return withBestOf(kind, estimate::tickOffsets(evidence_));
      case FaultKind::FarFromOrigin:
        return withBestOf(kind, estimate::distancesFromOrigin(evidence_));
      case FaultKind::PixelOffset: return pixelOffset();
      case FaultKind::MissingGeometry: return missingGeometry();
      case FaultKind::NonFinite: return nonFinite();
      case FaultKind::FlippedY:  // in the readback, or in the projection
        return better(count({kind}, Simulation(subject_, Fault{kind})),
                      count({kind}, Simulation(subject_, upsideDown(frame()))));
      default: return count({kind}, Simulation(subject_, Fault{kind}));
    }
  }

 private:
  const Frame& frame() const { return subject_.prediction->frame(); }

  static std::optional<Finding> better(const std::optional<Finding>& a,
                                       const std::optional<Finding>& b) {
    return !b || (a && a->remaining <= b->remaining) ? a : b;
  }

  // The share of the sample that a simulation gives.
  double promiseOf(const Simulation& simulation) const {
    const auto agreeing = std::ranges::count_if(evidence_.sample, [&](PixelXy pixel) {
      return simulation.fragmentAt(pixel).agreesWith(evidence_.at(pixel));
    });
    return static_cast<double>(agreeing) / static_cast<double>(evidence_.sample.size());
  }

  std::optional<Finding> count(Finding finding, const Simulation& simulation) const {
    if (promiseOf(simulation) < kLeastPromise) return std::nullopt;
    const double limit = kMostRemaining * static_cast<double>(evidence_.unexplained.size());
    for (std::size_t i = 0; i < evidence_.causes.size(); ++i) {
      const Cause cause = evidence_.causes[i];
      if (cause == Cause::VertexRounding || cause == Cause::Clipping) continue;  // not simulated
      if (!simulation.allows(pixelAt(i, frame().size), evidence_.device[i])) {
        if (static_cast<double>(++finding.remaining) > limit) return std::nullopt;
      } else if (cause == Cause::Unexplained) {
        ++finding.pixels;
      }
    }
    return finding;
  }

  std::optional<Finding> withEstimate(FaultKind kind, std::optional<double> amount) const {
    if (!amount || std::abs(*amount) > 1e15) return std::nullopt;
    return count({.fault = kind, .amount = amount}, Simulation(subject_, Fault{kind, *amount}));
  }

  std::optional<Finding> withBestOf(FaultKind kind, const std::vector<double>& amounts) const {
    std::optional<double> best;
    double bestPromise = 0;
    for (const double amount : amounts) {
      const double promise = promiseOf(Simulation(subject_, Fault{kind, amount}));
      if (promise > bestPromise) std::tie(best, bestPromise) = std::pair(amount, promise);
      if (promise == 1) break;
    }
    return withEstimate(kind, best);
  }

  // How far the sample's positions are from a simulation's. Unlike the share that agrees, this
  // shrinks as an offset gets close; the root keeps a few pixels on edges from ruling it.
  double misfitOf(const Simulation& simulation) const {
    double misfit = 0;
    for (const PixelXy pixel : evidence_.sample) {
      const Fragment fragment = simulation.fragmentAt(pixel);
      const Pixel actual = evidence_.at(pixel);
      if (!actual.isFinite() || fragment.agreesWith(actual)) continue;
      misfit += std::sqrt(PixelDifference(fragment.value, actual).position);
    }
    return misfit;
  }

  // Snapping blurs the estimate by up to half a step, so it is refined: first by trying round
  // numbers near it, then by ever finer scans along each axis.
  std::optional<Finding> pixelOffset() const {
    const auto estimated = estimate::offsetPx(evidence_);
    if (!estimated || glm::length(*estimated) > frame().size.width + frame().size.height)
      return std::nullopt;
    glm::dvec2 best{};
    const double unshiftedMisfit = misfitOf(Simulation(subject_, frame()));
    double bestMisfit = unshiftedMisfit;
    const auto consider = [&](glm::dvec2 offset) {
      if (bestMisfit == 0 || offset == best) return;
      const double misfit = misfitOf(Simulation(subject_, shifted(frame(), offset)));
      if (misfit < bestMisfit) std::tie(best, bestMisfit) = std::pair(offset, misfit);
    };
    for (const double parts : {2, 8, 10, 20, 100, 1024})
      consider(glm::round(*estimated * parts) / parts);
    if (!(bestMisfit < 0.9 * unshiftedMisfit)) return std::nullopt;

    for (int round = 0; round < 3; ++round) {
      const double stride = std::ldexp(subject_.prediction->profile().stepPx(), -3 - 2 * round);
      for (const glm::dvec2 axis : {glm::dvec2(1, 0), {0, 1}}) {
        const glm::dvec2 centre = best;
        for (int strides = -6; strides <= 6; ++strides) consider(centre + strides * stride * axis);
      }
    }
    const double larger = std::abs(best.x) > std::abs(best.y) ? best.x : best.y;
    return count({.fault = FaultKind::PixelOffset, .amount = larger, .offsetPx = best},
                 Simulation(subject_, shifted(frame(), best)));
  }

  std::optional<Finding> missingGeometry() const {
    const std::vector<std::uint32_t> missing = estimate::missingTriangles(evidence_);
    if (missing.empty()) return std::nullopt;
    Frame without = frame();
    for (const std::uint32_t triangle : missing) without.triangles[triangle] = {};
    return count({.fault = FaultKind::MissingGeometry, .amount = missing.size()},
                 Simulation(subject_, std::move(without)));
  }

  // Named whenever there is one such pixel: it needs no simulation to be certain.
  std::optional<Finding> nonFinite() const {
    const std::size_t pixels = std::ranges::count_if(
        evidence_.unexplained, [&](PixelXy pixel) { return !evidence_.at(pixel).isFinite(); });
    if (pixels == 0) return std::nullopt;
    return Finding{FaultKind::NonFinite, pixels, evidence_.unexplained.size() - pixels};
  }

  const Evidence& evidence_;
  const Subject& subject_;
};

}  // namespace

std::vector<Finding> diagnose(const Subject& subject, const Image& device, const CauseMap& causes) {
  const Evidence evidence(subject, device, causes);
  std::vector<Finding> findings;
  if (evidence.unexplained.empty()) return findings;

  const Diagnosis diagnosis(evidence);
  for (const FaultKind kind : allOf<FaultKind>()) {
    if (const auto finding = diagnosis.examine(kind)) findings.push_back(*finding);
  }
  std::ranges::stable_sort(findings, {}, &Finding::remaining);
  for (Finding& finding : findings) {
    finding.tied = std::ranges::count(findings, finding.remaining, &Finding::remaining) > 1;
  }
  return findings;
}

}  // namespace rp
