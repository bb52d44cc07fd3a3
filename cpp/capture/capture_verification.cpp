#include "capture/capture_verification.hpp"

#include <limits>

#include "base/error.hpp"
#include "capture/matrix_faults.hpp"
#include "capture/profile_fit.hpp"

namespace rp {
namespace {

// A diagnosis that leaves under this share of what it explains ends the search among profiles.
constexpr double kConvincing = 0.01;

void checkProfile(const MeasuredProfile& profile, Api api) {
  const DeviceProfile resolved = profile.resolved();
  if (profile.api != api) {
    throw InputError("profile.api: is " + std::string(nameOf(profile.api)) +
                     ", and the frame's is " + std::string(nameOf(api)));
  }
  if (resolved.subpixelBits < kMinDeviceSubpixelBits) {
    throw InputError("profile.subpixelBits: a device has at least " +
                     std::to_string(kMinDeviceSubpixelBits));
  }
  if (std::ranges::count(kDeviceFillRules, resolved.fillRule) == 0) {
    throw InputError("profile.fillRule: no device may follow the " +
                     std::string(nameOf(resolved.fillRule)) + " rule");
  }
}

// Pixels that even the best finding leaves wrong.
std::size_t leftOver(const Verification& verification) {
  const std::vector<Finding>& findings = verification.judgement().diagnosis;
  return findings.empty() ? std::numeric_limits<std::size_t>::max() : findings.front().remaining;
}

// A fault can be in one buffer's readback alone, or take another form in each.
std::vector<Finding> diagnoseEachBuffer(const Subject& subject, const Image& device) {
  const Readback& given = subject.prediction->pass().readback;
  const std::array buffers = {std::pair("ids", &Readback::id), std::pair("depth", &Readback::depth),
                              std::pair("color", &Readback::color)};
  std::vector<Finding> all;
  if (std::ranges::count_if(buffers, [&](const auto& buffer) { return given.*buffer.second; }) < 2)
    return all;

  for (const auto& [name, member] : buffers) {
    if (!(given.*member)) continue;
    Readback only = given;
    only.id = only.depth = only.color = false;
    only.*member = true;
    const Subject alone{subject.source, std::make_shared<const Prediction>(
                                            subject.prediction->pass().withReadback(only),
                                            subject.prediction->profile())};
    if (isBeyondDiagnosis(alone, device)) return {};
    const ExactGate gate = judgeExact(*alone.prediction, device, Known::Fails);
    const std::vector<Finding> findings = diagnose(alone, device, gate.causes);
    // A buffer that nothing explains casts doubt on what was found in the others.
    if (findings.empty() && gate.unexplained > 0) return {};
    for (Finding finding : findings) {
      finding.buffers = {name};
      const auto same = std::ranges::find(all, finding.fault, &Finding::fault);
      if (same == all.end()) {
        all.push_back(finding);
        continue;
      }
      same->buffers.emplace_back(name);
      same->pixels = std::max(same->pixels, finding.pixels);
      same->remaining = std::max(same->remaining, finding.remaining);
      same->tied = same->tied && finding.tied;
    }
  }
  std::ranges::stable_sort(all, std::greater(),
                           [](const Finding& finding) { return finding.buffers.size(); });
  return all;
}

}  // namespace

Subject CaptureVerification::subjectUnder(const DeviceProfile& profile) const {
  return {capture_, std::make_shared<const Prediction>(pass_, profile)};
}

CaptureVerification::CaptureVerification(std::shared_ptr<const Capture> capture,
                                         const MeasuredProfile& known)
    : capture_(std::move(capture)), pass_(capture_->lower()), known_(known), profile_(known) {
  checkProfile(known, capture_->api());
  const Image& device = capture_->device();
  const ProfileFit fit(pass_, device, known);
  const std::vector<DeviceProfile> candidates = fit.candidates();

  for (const DeviceProfile& profile : fit.withLessUsual(candidates)) {
    const Subject subject = subjectUnder(profile);
    if (failsAtFirstLook(*subject.prediction, device)) continue;
    const auto tried = std::make_shared<Verification>(subject);
    tried->judge(device, std::vector<Finding>());
    const ExactGate& gate = tried->judgement().exact;
    if (gate.unexplained > 0 || (profile != candidates.front() && fit.leansOnWideBounds(gate)))
      continue;
    verification_ = tried;
    if (verification_->outcome().verdict == Verdict::Pass) profile_ = fit.determined(profile);
    return;
  }
  chooseBestUnderstood(candidates);
}

// The frame fails under every profile. This takes the one under which that is best understood.
void CaptureVerification::chooseBestUnderstood(const std::vector<DeviceProfile>& candidates) {
  const Image& device = capture_->device();
  for (const bool eachBuffer : {false, true}) {
    for (const DeviceProfile& profile : candidates) {
      const auto tried = std::make_shared<Verification>(subjectUnder(profile));
      // A profile with no diagnosis never replaces an earlier one.
      if (verification_ && !eachBuffer && isBeyondDiagnosis(tried->subject(), device)) continue;
      std::optional<std::vector<Finding>> findings;
      if (eachBuffer) findings = diagnoseEachBuffer(tried->subject(), device);
      if (findings && findings->empty()) continue;
      tried->judge(device, std::move(findings), Known::Fails);
      // This profile explains every pixel only by wide bounds, so it has no failure to diagnose.
      if (tried->judgement().exact.unexplained == 0) continue;
      if (!verification_ || leftOver(*tried) < leftOver(*verification_)) verification_ = tried;
      const auto unexplained = static_cast<double>(verification_->judgement().exact.unexplained);
      if (static_cast<double>(leftOver(*verification_)) <= kConvincing * unexplained) return;
    }
    if (!verification_->judgement().diagnosis.empty()) return;
  }
}

std::vector<std::string> CaptureVerification::notes() const {
  const Readback& judged = pass_.readback;
  const auto shaded =
      std::ranges::count_if(pass_.draws, [](const Draw& draw) { return !draw.colorKnown; });
  std::vector<std::string> notes;
  if (!judged.id) notes.emplace_back("Ids were not judged: the frame has none.");
  if (!judged.depth) notes.emplace_back("Depth was not judged: the frame has none.");
  if (judged.depth && capture_->reversedDepth())
    notes.emplace_back("Depth is reversed, so each depth that is reported is 1 minus the frame's.");
  if (!judged.color) {
    notes.emplace_back(
        "Colour was not judged: that needs the frame's color and a draw with colors.");
  } else if (shaded > 0) {
    notes.push_back("Colour was not judged on the " + std::to_string(shaded) + " of " +
                    std::to_string(pass_.draws.size()) + " draws that have no colors.");
  }
  const int bits = verification_->subject().prediction->profile().subpixelBits;
  if (known_.subpixelBits.value_or(bits) != bits) {
    notes.push_back("The profile was measured at another size. This frame has " +
                    std::to_string(bits) + " subpixel bits, as some GPUs choose them by the size.");
  }
  const Judgement& judgement = verification_->judgement();
  if (judgement.exact.unexplained == 0 || !judgement.diagnosis.empty()) return notes;

  // Nothing known explains the failure. Say what in the frame does not look as check() expects.
  const Render& predicted = verification_->subject().prediction->render();
  std::size_t background = 0, notCleared = 0, notBlack = 0, negative = 0;
  for (std::size_t i = 0; i < predicted.owners.size(); ++i) {
    const Pixel pixel = judgement.device[i];
    if (pixel.depth < -0.01F) ++negative;
    if (predicted.owners[i] != kNoTriangle) continue;
    ++background;
    if (pixel.depth != 1) ++notCleared;
    if (judged.color && pixel.color != glm::vec3()) ++notBlack;
  }
  if (2 * notCleared > background)
    notes.emplace_back(
        capture_->reversedDepth()
            ? "The background's depth is not 0: with this depthCompare, clear it to 0."
            : "The background's depth is not 1: clear it to 1, or give a reversed depth with "
              "depthCompare 'greater'.");
  if (2 * notBlack > background)
    notes.emplace_back("The background's colour is not 0: clear it to 0.");
  if (negative > 0)
    notes.emplace_back("Some depths are negative: give window depth, 0 to 1, and not NDC.");
  if (judged.color && judged.colorFormat != ColorFormat::Float)
    notes.emplace_back("See that colorEncoding says how the 8-bit colour is stored.");
  if (isFarFromOrigin(*capture_))
    notes.emplace_back(
        "The scene is far from the origin: compose the model and view matrices in float64.");
  return notes;
}

bool CaptureVerification::wouldPass(const Simulation& simulation) const {
  const Readback& judged = pass_.readback;
  Image planted = simulation.image();
  // What the caller does not hand over cannot show, even as NaN.
  for (glm::vec4& pixel : planted.colorAndId) {
    if (!judged.color) pixel = {0, 0, 0, pixel.w};
  }
  const std::vector<DeviceProfile> candidates = ProfileFit(pass_, planted, known_).candidates();
  return !isRejected(*verification_->subject().prediction, planted) ||
         !isRejected(Prediction(pass_, candidates.front()), planted);
}

std::vector<FaultKind> CaptureVerification::blindSpots() const {
  const Subject& subject = verification_->subject();
  std::vector<FaultKind> hidden;
  for (const FaultKind kind : allOf<FaultKind>()) {
    std::optional<bool> passes;
    const auto plantFirst = [&](const Simulation& simulation) {
      if (!passes) passes = wouldPass(simulation);
    };
    if (kind == FaultKind::WrongTick) continue;  // a capture has no clock to get wrong
    if (kind == FaultKind::NonFinite) {
      passes = !pass_.readback.color && !pass_.readback.depth;
    } else if (describe(kind).amount.empty() || kind == FaultKind::FarFromOrigin) {
      Simulation::forEachForm(subject, kind, plantFirst);
    } else {
      plantFirst(Simulation(subject, {kind, usualAmount(kind, pass_.triangleCount())}));
    }
    if (passes.value_or(true)) hidden.push_back(kind);
  }
  return hidden;
}

}  // namespace rp
