#include "verify/verification.hpp"

#include "base/error.hpp"
#include "diagnose/symptoms.hpp"
#include "verify/doubt_text.hpp"
#include "verify/plain_comparison.hpp"

namespace rp {
namespace {

// Ties along the line where two surfaces meet are a far smaller share of the foreground than this.
constexpr double kManyTies = 0.01;

// At a depth tie the device has been shown to give another surface's value, which is as right.
Image withTiesAsDrawn(Image predicted, const Judgement& judgement) {
  for (std::size_t i = 0; i < judgement.exact.causes.size(); ++i) {
    if (judgement.exact.causes[i] == Cause::DepthTie) predicted.set(i, judgement.device[i]);
  }
  return predicted;
}

std::string omissionsWarning(std::span<const Omission> omissions) {
  constexpr std::size_t kMostNamed = 3;
  std::string text = "Not everything was judged:";
  for (const Omission& omission : omissions.first(std::min(kMostNamed, omissions.size()))) {
    text.append(&omission == omissions.data() ? " " : "; ")
        .append(inQuotes(omission.object))
        .append(" was left out, because ")
        .append(omission.reason);
  }
  if (omissions.size() > kMostNamed)
    text += "; the notes name " + std::to_string(omissions.size() - kMostNamed) + " more";
  return text + ". A recording or a snapshot of the page covers the whole picture.";
}

}  // namespace

const std::vector<Control>& Verification::controls() const {
  if (!controls_) controls_ = subject_.source->controls(subject_);
  return *controls_;
}

void Verification::setMeasuredProfile(const DeviceProfile& measured) {
  const Prediction& byHand = *subject_.prediction;
  if (measured == byHand.profile() && byHand.pass().interpolation == Interpolation::Perspective)
    return;
  asMeasured_ = subject_;
  asMeasured_->prediction = std::make_shared<const Prediction>(
      byHand.pass().withState([](Pass& pass) { pass.interpolation = Interpolation::Perspective; }),
      measured);
}

void Verification::checkSizeOf(const Image& device) const {
  if (device.size != subject_.prediction->pass().size) {
    throw InputError("the device's frame is not the size of the scene");
  }
}

bool Verification::plant(Fault fault) {
  faultPlanted_ = true;
  return Simulation(subject_, fault).shows();
}

void Verification::judge(Image device, std::optional<std::vector<Finding>> findings, Known known) {
  checkSizeOf(device);
  const Prediction& prediction = *subject_.prediction;
  const Image& predicted = prediction.render().image;

  Judgement found{.device = std::move(device)};
  found.exact = judgeExact(prediction, found.device, known);
  found.doubt = findDoubt(prediction, found.device, found.exact);
  if (found.exact.unexplained > 0) {
    const Subject& examined = asMeasured_ ? *asMeasured_ : subject_;
    const CauseMap causes =
        asMeasured_ ? judgeExact(*examined.prediction, found.device).causes : found.exact.causes;
    found.diagnosis = findings ? std::move(*findings) : diagnose(examined, found.device, causes);
    found.notes = describeSymptoms(examined, found.device, causes, found.diagnosis);
    if (std::ranges::count(causes, Cause::Unexplained) == 0) {
      found.notes.emplace_back(
          "The frame matches the device's measured profile. It differs only from the reference "
          "that was set by hand.");
    }
  }
  found.ideal = subject_.source->traceIdeal(prediction.profile().api);
  if (found.ideal) {
    // The interior gate has no causes of its own, so it is held against the vertices as the device
    // snapped them, and leaves out the ties that the exact gate demonstrated.
    const auto moved = prediction.variant(prediction.profile(), found.exact.choices);
    const Image& reference =
        found.exact.choices.vertexMoves.empty() ? predicted : moved->render().image;
    found.interior = judgeInterior(reference, found.device, boundaryMask(prediction.setup()),
                                   tolerances().interior, found.exact.causes);
    found.declared =
        tolerances().declared
            ? judgeDeclared(withTiesAsDrawn(predicted, found), found.device, *tolerances().declared)
            : judgeDeclared(predicted, found.device, DisplayLimits{});
    if (found.exact.nonFinite > 0) found.declared.verdict = Verdict::Fail;
    found.againstIdeal =
        compareWithIdeal(prediction, *found.ideal, found.device, found.exact.causes);
  }
  judgement_ = std::move(found);
}

void Verification::judgeControl(std::size_t index, const Image& device) {
  checkSizeOf(device);
  controls();
  controls_->at(index).rejected = exactFails(*subject_.prediction, device);
}

std::optional<Outcome> Verification::failure() const {
  const auto fail = [](std::string reason) { return Outcome{Verdict::Fail, std::move(reason)}; };
  const ExactGate& exact = judgement_->exact;
  if (exact.nonFinite > 0) return fail(pixelsAre(exact.nonFinite) + " not finite.");
  // A blank frame that ties excuse is in doubt, not wrong.
  if (judgement_->device.foregroundCount() == 0 && exact.unexplained > 0)
    return fail("The device drew nothing.");
  // A reference that was set by hand is not expected to agree with the ray tracer.
  if (exact.unexplained > (asMeasured_ ? 0 : judgement_->againstIdeal.disputedAndUnexplained))
    return fail(pixelsAre(exact.unexplained) +
                " unexplained: further from the CPU's picture than a correct GPU may be.");
  if (exact.unexplained > 0) return std::nullopt;
  if (tolerances().interior && judgement_->interior.verdict == Verdict::Fail)
    return fail(
        "No pixel is wrong for a GPU, but the scene's own interior bounds do not hold. See "
        "tolerances.interior.");
  if (tolerances().declared && judgement_->declared.verdict == Verdict::Fail)
    return fail(
        "No pixel is wrong for a GPU, but the scene's own display limits do not hold. See "
        "tolerances.declared.");
  return std::nullopt;
}

std::optional<Outcome> Verification::lackOfProof() const {
  const auto error = [](std::string reason) { return Outcome{Verdict::Error, std::move(reason)}; };
  if (const std::size_t disputed = judgement_->againstIdeal.disputed;
      disputed > 0 && !asMeasured_) {
    return error("The reference is in doubt: " + pixelsAre(disputed) +
                 " drawn differently by its rasterizer and its ray tracer, for no known cause. Try "
                 "a less extreme camera or smaller triangles, and please report this scene.");
  }
  if (judgement_->doubt) return error(describe(*judgement_->doubt, subject_));
  if (faultPlanted_)
    return error("The planted fault changed only pixels that a device is free to change.");
  for (const Control& control : controls()) {
    if (!control.applicable || control.rejected) continue;
    std::string reason =
        "The fault " + std::string(nameOf(control.fault.kind)) +
        ", planted as a self-test, was not rejected, so a pass would prove nothing.";
    if (!control.buffer.empty()) {
      reason += " The bounds on " + std::string(control.buffer) + " are too wide. " +
                adviceFor(Doubt::Source::VertexError);
    }
    return error(reason);
  }
  if (std::ranges::none_of(controls(), &Control::applicable))
    return error(
        "No control can show in this scene: the faults that are planted as a self-test change no "
        "pixel, so a pass would prove nothing. Give the scene some light or colour.");
  return std::nullopt;
}

Outcome Verification::outcome() const {
  if (!judgement_) return {Verdict::Error, "The device's frame has not been judged."};
  const Prediction& prediction = *subject_.prediction;
  const std::optional<Doubt>& doubt = judgement_->doubt;
  const std::size_t foreground = prediction.render().image.foregroundCount();
  const std::span<const Omission> omissions = subject_.source->omissions();
  if (const auto broken = std::ranges::find_if(omissions, &Omission::notFinite);
      broken != omissions.end() && (foreground == 0 || judgement_->exact.unexplained == 0)) {
    return {Verdict::Error, inQuotes(broken->object) + " cannot be drawn, because " +
                                broken->reason +
                                ". Look for a NaN or an infinity where it is set."};
  }
  // These leave no prediction for the device to be held against.
  if (doubt && (doubt->leavesNoPrediction() || foreground == 0))
    return {Verdict::Error, describe(*doubt, subject_)};
  if (foreground == 0 && judgement_->exact.unexplained > 0) {
    return {Verdict::Error,
            "Nothing is in view in the prediction, though the frame is not blank. See that the "
            "matrices are the frame's own, and that the scene is not too far from the origin for "
            "float32."};
  }
  if (foreground == 0)
    return {Verdict::Error, "Nothing is in view, so there is nothing to verify."};
  if (!differsFromBlank(prediction)) {
    return {Verdict::Error,
            "Nothing could be judged: in these buffers a blank frame would pass. Give ids or "
            "depth, or colors for the draws."};
  }
  if (const auto outcome = failure()) return *outcome;
  if (const auto outcome = lackOfProof()) return *outcome;

  const CauseMap& causes = judgement_->exact.causes;
  const std::size_t undetermined = judgement_->exact.undetermined();
  Outcome pass{Verdict::Pass, std::string("Every ") + (undetermined > 0 ? "determined " : "") +
                                  "pixel matches the prediction or has a demonstrated cause."};
  if (undetermined > 0) {
    pass.warnings.push_back(
        pixelsAre(undetermined) +
        " undetermined: accepted only by a wide bound, so a wrong value there would not fail. " +
        adviceFor(sourceOfUndetermined(prediction, judgement_->device, causes)));
  }
  const std::size_t ties = std::ranges::count(causes, Cause::DepthTie);
  if (static_cast<double>(ties) > kManyTies * static_cast<double>(foreground)) {
    pass.warnings.push_back(
        pixelsAre(ties) +
        " passed as depth ties, where a wrong order or a missing surface would not show. Unless "
        "those surfaces are meant to coincide, move the near plane out or use a finer depth "
        "format.");
  }
  if (!omissions.empty()) pass.warnings.push_back(omissionsWarning(omissions));
  for (const std::string& warning : pass.warnings)
    pass.reason += (&warning == pass.warnings.data() ? " But " : " And ") + warning;
  return pass;
}

}  // namespace rp
