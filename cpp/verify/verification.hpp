#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnose/diagnosis.hpp"
#include "judge/declared.hpp"
#include "judge/exact.hpp"
#include "judge/interior.hpp"

namespace rp {

// A fault that the device draws on purpose, and that the exact gate must reject.
struct Control {
  Fault fault;
  bool applicable = false;  // decided from the reference alone
  bool rejected = false;
};

// Everything found out about one frame from one device.
struct Judgement {
  Image device;
  ExactGate exact;
  std::vector<Finding> diagnosis;

  // These need a scene. A capture has the exact gate alone.
  std::optional<Render> ideal;
  CauseMap idealCauses;
  InteriorGate interior;
  DeclaredGate declared{.verdict = Verdict::NotApplicable};
};

struct Outcome {
  Verdict verdict;
  std::string reason;
};

// One frame on one device: hand it the device's frame and each applicable control's.
// Until it has had them all, its outcome is never a pass.
class Verification {
 public:
  explicit Verification(Subject subject);

  const Subject& subject() const { return subject_; }
  const std::vector<Control>& controls() const { return controls_; }

  // Announces that the device will draw with this fault, and says whether it can show. Neither the
  // gates nor the diagnosis are told; it only keeps a surviving fault from counting as a pass.
  bool plant(Fault fault);
  // `findings` stand in for the usual diagnosis.
  void judge(Image device, std::optional<std::vector<Finding>> findings = std::nullopt);
  void judgeControl(std::size_t index, const Image& device);

  // Only after judge().
  const Judgement& judgement() const { return judgement_.value(); }
  Outcome outcome() const;
  Tolerances tolerances() const {
    return subject_.scene ? subject_.scene->tolerances : Tolerances{};
  }

 private:
  void checkSizeOf(const Image& device) const;

  Subject subject_;
  std::vector<Control> controls_;
  std::optional<Judgement> judgement_;
  bool faultPlanted_ = false;
};

}  // namespace rp
