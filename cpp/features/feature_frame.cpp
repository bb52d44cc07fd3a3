#include "features/feature_frame.hpp"

#include "base/error.hpp"
#include "recorded/canvas.hpp"
#include "recorded/check.hpp"
#include "replay/machine.hpp"

namespace rp {

FeatureFrame::FeatureFrame(const Scene& scene, int tick, const FeatureShaders& shaders,
                           DeviceFit fit)
    : pass_(passOfScene(scene, tick, shaders)), fit_(std::move(fit)), features_(scene.features()) {
  if (fit_.device.raster.api != shaders.api)
    throw InputError("the shaders and the device are of different APIs");
}

cmd::List FeatureFrame::listOf(const PlainPass& pass) const {
  cmd::List list{.api = fit_.device.raster.api};
  list.canvas = lowerInto(list, pass);
  return list;
}

Picture FeatureFrame::nominalOf(const PlainPass& pass) const {
  const cmd::List list = listOf(pass);
  Machine machine(list, fit_.device, Domain::Nominal);
  machine.runAll();
  return canvasPicture(list, machine.memory().image(list.canvas).low);
}

Picture FeatureFrame::predicted() const {
  return judgement_ ? canvas().predicted : nominalOf(pass_);
}

Picture FeatureFrame::pictureOf(const cmd::Bytes& texels) const {
  if (texels.size() != traitsOf(pass_.format).bytes * pass_.size.pixelCount())
    throw InputError("the device's frame is not the size of the scene");
  const cmd::Image canvas{pass_.label, pass_.format, {pass_.size.width, pass_.size.height, 1}};
  return canvasPicture({.api = fit_.device.raster.api, .images = {canvas}}, texels);
}

bool FeatureFrame::plant(FeatureFault fault) {
  planted_ = true;
  const std::optional<PlainPass> faulty = withFault(pass_, fault);
  return faulty && nominalOf(*faulty).pixels != nominalOf(pass_).pixels;
}

cmd::List FeatureFrame::observedListOf(const PlainPass& pass, const cmd::Bytes& texels) const {
  cmd::List list = listOf(pass);
  addObservation(list, list.canvas, texels);
  return list;
}

void FeatureFrame::judge(const cmd::Bytes& texels) {
  {
    const cmd::List list = observedListOf(pass_, texels);
    judgement_ = judgeList(list, fit_.device);
    notes_ = deviceNotesOf(list, fit_);
  }
  diagnosis_.clear();
  const std::size_t unexplained = canvas().counts.unexplained;
  if (unexplained == 0) return;
  for (const FeatureFault fault : allOf<FeatureFault>()) {
    const std::optional<PlainPass> faulty = withFault(pass_, fault);
    if (!faulty) continue;
    const std::size_t remaining =
        judgeList(observedListOf(*faulty, texels), fit_.device).canvas->counts.unexplained;
    if (4 * remaining <= unexplained) diagnosis_.push_back({fault, remaining});
  }
  std::ranges::stable_sort(diagnosis_, {}, &FeatureFinding::remaining);
}

}  // namespace rp
