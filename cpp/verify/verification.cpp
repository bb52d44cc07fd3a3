#include "verify/verification.hpp"

#include "base/error.hpp"
#include "judge/ideal.hpp"
#include "ray/trace.hpp"

namespace rp {
namespace {

// Ties along the line where two surfaces meet are a far smaller share of the foreground than this.
constexpr double kManyTies = 0.01;

std::string pixels(std::size_t count) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits + (count == 1 ? " pixel is" : " pixels are");
}

}  // namespace

Verification::Verification(Subject subject) : subject_(std::move(subject)) {
  if (subject_.capture) {
    // Another renderer draws no controls. The least that its buffers must tell apart is a blank
    // frame.
    const Frame& frame = subject_.prediction->frame();
    const bool shows = exactFails(*subject_.prediction, Image(frame.size));
    controls_.push_back(
        {{FaultKind::MissingGeometry, static_cast<double>(frame.triangleCount())}, shows, shows});
    return;
  }
  for (const FaultKind kind :
       {FaultKind::ScaledColor, FaultKind::ScaledLight, FaultKind::WrongTick}) {
    const Fault fault = readFault(nameOf(kind), *subject_.scene, subject_.tick);
    const bool possible = kind != FaultKind::WrongTick || subject_.scene->moves();
    controls_.push_back({fault, possible && Simulation(subject_, fault).shows()});
  }
}

void Verification::checkSizeOf(const Image& device) const {
  if (device.size != subject_.prediction->frame().size) {
    throw InputError("the device's frame is not the size of the scene");
  }
}

bool Verification::plant(Fault fault) {
  faultPlanted_ = true;
  return Simulation(subject_, fault).shows();
}

void Verification::judge(Image device, std::optional<std::vector<Finding>> findings) {
  checkSizeOf(device);
  const Prediction& prediction = *subject_.prediction;
  const Image& predicted = prediction.render().image;

  Judgement found{.device = std::move(device)};
  found.exact = judgeExact(prediction, found.device);
  found.diagnosis =
      findings ? std::move(*findings) : diagnose(subject_, found.device, found.exact.causes);
  if (subject_.scene) {
    found.interior = judgeInterior(predicted, found.device, boundaryMask(prediction.frame()),
                                   tolerances().interior);
    found.declared =
        judgeDeclared(predicted, found.device, tolerances().declared.value_or(DisplayLimits{}));
    if (found.exact.nonFinite > 0) found.declared.verdict = Verdict::Fail;
    found.ideal = trace(prediction.frame(), prediction.profile().api, Shadows::Off);
    found.idealCauses = idealCauses(prediction, *found.ideal, found.device, found.exact.causes);
  }
  judgement_ = std::move(found);
}

void Verification::judgeControl(std::size_t index, const Image& device) {
  checkSizeOf(device);
  controls_.at(index).rejected = exactFails(*subject_.prediction, device);
}

Outcome Verification::outcome() const {
  if (!judgement_) return {Verdict::Error, "The device's frame has not been judged."};
  if (subject_.prediction->render().image.foregroundCount() == 0) {
    return {Verdict::Error, "Nothing is in view, so there is nothing to verify."};
  }
  if (subject_.capture && !controls_.front().applicable) {
    return {Verdict::Error,
            "Nothing could be judged: in these buffers a blank frame would pass. Give ids or "
            "depth, or colors for the draws."};
  }

  const ExactGate& exact = judgement_->exact;
  if (exact.nonFinite > 0) return {Verdict::Fail, pixels(exact.nonFinite) + " not finite."};
  if (judgement_->device.foregroundCount() == 0) return {Verdict::Fail, "The device drew nothing."};
  if (exact.verdict() != Verdict::Pass)
    return {Verdict::Fail, pixels(exact.unexplained) + " unexplained."};
  if (tolerances().interior && judgement_->interior.verdict == Verdict::Fail) {
    return {Verdict::Fail,
            "Every pixel is explained, but the scene's interior bounds do not hold."};
  }
  if (tolerances().declared && judgement_->declared.verdict == Verdict::Fail) {
    return {Verdict::Fail, "Every pixel is explained, but the scene's display limits do not hold."};
  }

  if (faultPlanted_) {
    return {Verdict::Error,
            "The planted fault changed only pixels that a device is free to change."};
  }
  for (const Control& control : controls_) {
    if (control.applicable && !control.rejected) {
      return {Verdict::Error, "The control " + std::string(nameOf(control.fault.kind)) +
                                  " was not rejected, so a pass would prove nothing."};
    }
  }
  if (std::ranges::none_of(controls_, &Control::applicable)) {
    return {Verdict::Error, "No control can show in this scene, so a pass would prove nothing."};
  }
  std::string reason = "Every pixel matches the prediction or has a demonstrated cause.";
  const std::size_t ties = std::ranges::count(exact.causes, Cause::DepthTie);
  if (static_cast<double>(ties) >
      kManyTies * static_cast<double>(judgement_->device.foregroundCount())) {
    reason += " But " + pixels(ties) +
              " passed as depth ties, where a wrong order or a missing surface would not "
              "show. Unless those surfaces are meant to coincide, move the near plane out.";
  }
  return {Verdict::Pass, reason};
}

}  // namespace rp
