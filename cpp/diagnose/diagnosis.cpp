#include "diagnose/diagnosis.hpp"

#include "diagnose/offset.hpp"
#include "judge/bands.hpp"
#include "judge/exact.hpp"

namespace rp {
namespace {

using estimate::Evidence;

// A fault is named when it leaves at most this share of the unexplained pixels.
constexpr double kMostRemaining = 0.25;
// A simulation that gives less than this share of the sample is not counted over the whole frame.
constexpr double kLeastPromise = 0.2;
constexpr std::size_t kSuspectsTriedAlone = 3;

class Diagnosis {
 public:
  explicit Diagnosis(const Evidence& evidence) : evidence_(evidence), subject_(evidence.subject) {}

  std::optional<Finding> examine(FaultKind kind) const {
    switch (kind) {
      case FaultKind::ScaledColor: return withEstimate(kind, estimate::colorScale(evidence_));
      case FaultKind::ScaledLight: return withEstimate(kind, estimate::lightScale(evidence_));
      case FaultKind::WrongTick:
        return withBestOf(kind, subject_.source->likelyAmounts(kind, evidence_));
      case FaultKind::FarFromOrigin: {
        const std::vector<double> amounts = subject_.source->likelyAmounts(kind, evidence_);
        return amounts.empty() ? inAnyForm(kind) : withBestOf(kind, amounts);
      }
      case FaultKind::PixelOffset: return pixelOffset();
      case FaultKind::MissingGeometry: return missingGeometry();
      case FaultKind::NonFinite: return nonFinite();
      default: return inAnyForm(kind);
    }
  }

  // Tries each suspect alone, and then all of them together.
  std::optional<Finding> transposedInSomeDraws() const {
    const std::vector<std::size_t> suspects = estimate::mostlyWrongDraws(evidence_);
    std::vector<std::vector<std::size_t>> sets;
    for (std::size_t i = 0; i < std::min(suspects.size(), kSuspectsTriedAlone); ++i)
      sets.push_back({suspects[i]});
    if (suspects.size() > 1) sets.push_back(suspects);

    std::optional<Finding> best;
    for (std::vector<std::size_t>& draws : sets) {
      if (draws.size() == pass().draws.size()) continue;
      std::ranges::sort(draws);
      subject_.source->forEachTransposition(pass(), draws, [&](const BoundPass& faulty) {
        if (best && best->remaining == 0) return;
        const auto finding = count({.fault = FaultKind::TransposedMatrix, .draws = draws},
                                   Simulation(subject_, faulty));
        if (finding && (!best || finding->remaining < best->remaining)) best = finding;
      });
    }
    return best;
  }

 private:
  const BoundPass& pass() const { return subject_.prediction->pass(); }

  std::optional<Finding> inAnyForm(FaultKind kind) const {
    std::optional<Finding> best;
    Simulation::forEachForm(subject_, kind, [&](const Simulation& simulation) {
      if (best && best->remaining == 0) return;
      const auto finding = count({kind}, simulation);
      if (finding && (!best || finding->remaining < best->remaining)) best = finding;
    });
    return best;
  }

  // The share of the sample that a simulation gives.
  double promiseOf(const Simulation& simulation) const {
    const std::vector<std::uint32_t> winners = simulation.winnersAt(evidence_.sample);
    std::size_t agreeing = 0;
    for (std::size_t i = 0; i < winners.size(); ++i) {
      const PixelXy pixel = evidence_.sample[i];
      if (simulation.gives(pixel, simulation.fragmentAt(pixel, winners[i]), evidence_.at(pixel)))
        ++agreeing;
    }
    return static_cast<double>(agreeing) / static_cast<double>(evidence_.sample.size());
  }

  std::optional<Finding> count(Finding finding, const Simulation& simulation) const {
    if (promiseOf(simulation) < kLeastPromise) return std::nullopt;
    const double limit = kMostRemaining * static_cast<double>(evidence_.unexplained.size());
    const Size size = pass().size;
    const auto leavesTooMany = [&] { return static_cast<double>(finding.remaining) > limit; };
    forEachInBand(size, 0, size.height, [&](PixelXy pixel) {
      const Cause cause = evidence_.causes[indexOf(pixel, size)];
      // Moved vertices and other triangulations are not simulated, and a wide bound is no evidence.
      if (cause == Cause::VertexRounding || cause == Cause::Clipping ||
          cause == Cause::Undetermined || leavesTooMany())
        return;
      if (!simulation.allows(pixel, evidence_.at(pixel))) {
        ++finding.remaining;
      } else if (cause == Cause::Unexplained) {
        ++finding.pixels;
      }
    });
    if (leavesTooMany()) return std::nullopt;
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

  std::optional<Finding> pixelOffset() const {
    const auto offset = estimate::offsetPx(evidence_);
    if (!offset) return std::nullopt;
    const double larger = std::abs(offset->x) > std::abs(offset->y) ? offset->x : offset->y;
    return count({.fault = FaultKind::PixelOffset, .amount = larger, .offsetPx = offset},
                 Simulation(subject_, shifted(pass(), *offset)));
  }

  std::optional<Finding> missingGeometry() const {
    const std::vector<std::uint32_t> missing = estimate::missingTriangles(evidence_);
    if (missing.empty()) return std::nullopt;
    const BoundPass without = pass().withGeometry([&](Geometry& geometry) {
      for (const std::uint32_t triangle : missing) geometry.triangles[triangle] = {};
    });
    return count({.fault = FaultKind::MissingGeometry, .amount = missing.size()},
                 Simulation(subject_, without));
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
  const auto examine = [&](FaultKind kind) {
    if (const auto finding = diagnosis.examine(kind)) findings.push_back(*finding);
  };
  // The search for an offset is long, and is spared where another fault fits exactly.
  for (const FaultKind kind : allOf<FaultKind>()) {
    if (kind != FaultKind::PixelOffset && kind != FaultKind::MissingGeometry) examine(kind);
  }
  const auto fitsExactly = [&] { return std::ranges::count(findings, 0, &Finding::remaining) > 0; };
  std::optional<Finding> inSomeDraws;
  if (!fitsExactly() &&
      std::ranges::count(findings, FaultKind::TransposedMatrix, &Finding::fault) == 0)
    inSomeDraws = diagnosis.transposedInSomeDraws();
  if (!fitsExactly() && !(inSomeDraws && inSomeDraws->remaining == 0))
    examine(FaultKind::PixelOffset);
  examine(FaultKind::MissingGeometry);  // late, because it fits any frame that is blank
  // Later still: a transposed matrix often throws a draw out of view, but so does leaving it out.
  if (inSomeDraws) findings.push_back(*inSomeDraws);

  // Where float32 products can blank a frame at all, they are the likeliest reason for it. They
  // are the least likely of faults that tie on any other frame.
  const bool farFirst = subject.source->mayComposeInFloat32() && device.foregroundCount() == 0;
  std::ranges::stable_sort(findings, {}, [&](const Finding& finding) {
    return std::pair(finding.remaining, farFirst != (finding.fault == FaultKind::FarFromOrigin));
  });
  for (Finding& finding : findings) {
    finding.tied = std::ranges::count(findings, finding.remaining, &Finding::remaining) > 1;
  }
  return findings;
}

bool isBeyondDiagnosis(const Subject& subject, const Image& device) {
  constexpr int kOneRowIn = 31;
  constexpr std::ptrdiff_t kLeastTelling = 500;
  // The pixels that are left out count as no evidence.
  CauseMap causes(device.size.pixelCount(), Cause::Undetermined);
  for (int row = kOneRowIn / 2; row < device.size.height; row += kOneRowIn) {
    for (PixelXy pixel(0, row); pixel.x < device.size.width; ++pixel.x) {
      const std::size_t index = indexOf(pixel, device.size);
      causes[index] = causeAt(*subject.prediction, pixel, device[index]);
    }
  }
  return std::ranges::count(causes, Cause::Unexplained) >= kLeastTelling &&
         diagnose(subject, device, causes).empty();
}

}  // namespace rp
