#pragma once

#include "features/feature_faults.hpp"
#include "features/scene_pass.hpp"
#include "recorded/device_fit.hpp"
#include "recorded/judgement.hpp"

namespace rp {

struct FeatureFinding {
  FeatureFault fault;
  std::size_t remaining = 0;  // unexplained pixels, had the reference made the same mistake
};

// A scene drawn with its features on one device, and judged as a recording's pass is.
class FeatureFrame {
 public:
  FeatureFrame(const Scene& scene, int tick, const FeatureShaders& shaders, DeviceFit fit);

  const PlainPass& pass() const { return pass_; }
  const DeviceFit& fit() const { return fit_; }
  const std::vector<Feature>& features() const { return features_; }

  Picture predicted() const;
  // Of what a device drew, in the API's own order of rows.
  Picture pictureOf(const cmd::Bytes& texels) const;

  // Announces that the device will draw with this fault, and says whether it can show. The judge is
  // not told; it only keeps a surviving fault from counting as a pass.
  bool plant(FeatureFault fault);
  bool isPlanted() const { return planted_; }
  void judge(const cmd::Bytes& texels);

  // Only after judge().
  const ListJudgement& judgement() const { return judgement_.value(); }
  const JudgedCanvas& canvas() const { return judgement().canvas.value(); }
  const std::vector<FeatureFinding>& diagnosis() const { return diagnosis_; }
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  cmd::List listOf(const PlainPass& pass) const;
  Picture nominalOf(const PlainPass& pass) const;
  cmd::List observedListOf(const PlainPass& pass, const cmd::Bytes& texels) const;

  PlainPass pass_;
  DeviceFit fit_;
  std::vector<Feature> features_;
  bool planted_ = false;
  std::optional<ListJudgement> judgement_;
  std::vector<FeatureFinding> diagnosis_;  // best first
  std::vector<std::string> notes_;
};

}  // namespace rp
