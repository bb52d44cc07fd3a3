#include "recorded/device_fit.hpp"

#include <limits>
#include <nlohmann/json.hpp>

#include "recorded/probe_replay.hpp"

namespace rp {
namespace {

// Each list runs from the tightest value to the loosest that the specifications allow. The steps
// are coarse, since a probe is only a sample of what the device does.
constexpr std::array kSubTexelBitChoices = {kMaxSubTexelBits, 12, 8, 6, kMinSubTexelBits};
constexpr std::array kLevelWeightErrors = {0x1p-12F, 0x1p-8F, 0x1p-6F, 0x1p-4F, 0x1p-3F};
constexpr std::array kNarrowLerpErrors = {0.0F, 0.5F / 255, 1.0F / 255};
constexpr std::array kWideLerpErrors = {0.0F, 0x1p-11F, 0x1p-10F};
constexpr std::array kLodErrorsBelow = {0x1p-8F, 0x1p-5F, 0x1p-4F, 0x1p-2F, kLargestLodError.below};
constexpr std::array kLodErrorsAbove = {
    0x1p-8F, 0x1p-5F, 0x1p-4F, 0x1p-2F, kLargestLodError.below, kLargestLodError.above};
constexpr std::array kStoreSteps = {kNearestCodeSteps, 0.75F, kEitherCodeSteps};

class DeviceFitter {
 public:
  explicit DeviceFitter(const cmd::List& probes)
      : probes_(probes), device_(Device::canonical(probes.api)) {}

  DeviceFit fit() {
    fitGrid();
    fitRaster();
    fitSamplePositions();
    tightest(device_.sampleDepths, allOf<SampleDepths>(), {"sample depths"});
    tightest(device_.multisampledLines, allOf<MultisampledLines>(), {"multisampled lines"});
    tightest(device_.derivatives, allOf<Derivatives>(), {"derivatives"});
    if (probes_.api != Api::WebGpu)
      tightest(device_.mediumPrecision, allOf<MediumPrecision>(), {"mediump"});
    fitSampling();
    fitOutput();
    return {device_, unexplained_};
  }

 private:
  using Names = std::initializer_list<std::string_view>;

  bool isUnexplained(std::string_view name) const {
    return std::ranges::find(unexplained_, name) != unexplained_.end();
  }

  void noteUnexplained(std::string_view name) {
    if (!isUnexplained(name)) unexplained_.emplace_back(name);
  }

  std::vector<ProbeReplay> drawn(Names names) {
    std::vector<ProbeReplay> found;
    for (const std::string_view name : names) {
      if (auto probe = ProbeReplay::find(probes_, name)) {
        found.push_back(std::move(*probe));
      } else {
        noteUnexplained(name);
      }
    }
    return found;
  }

  // Gives `field`, which is part of the device, the first choice whose ranges hold the probes.
  template <class Value, std::size_t Count>
  void tightest(Value& field, const std::array<Value, Count>& choices, Names names) {
    const std::vector<ProbeReplay> probes = drawn(names);
    if (probes.empty()) return;
    const Value usual = field;
    for (const Value choice : choices) {
      field = choice;
      if (std::ranges::all_of(probes, [&](const auto& probe) { return probe.allows(device_); }))
        return;
    }
    field = usual;
    noteUnexplained(*names.begin());
  }

  // Gives it the choice whose nominal images are closest, and keeps its value on a tie.
  template <class Value, std::size_t Count>
  void closest(Value& field, const std::array<Value, Count>& choices, Names names) {
    const std::vector<ProbeReplay> probes = drawn(names);
    const auto distance = [&] {
      double sum = 0;
      for (const ProbeReplay& probe : probes) sum += probe.distance(device_);
      return sum;
    };
    Value best = field;
    double least = distance();
    for (const Value choice : choices) {
      if (least == 0 || choice == best) continue;
      field = choice;
      if (const double tried = distance(); tried < least) {
        best = choice;
        least = tried;
      }
    }
    field = best;
  }

  void fitGrid() {
    DeviceProfile& raster = device_.raster;
    const DeviceProfile usual = raster;
    for (const ProbeReplay& probe : drawn({"snapping"})) {
      for (const SnapRounding rounding : {SnapRounding::NearestEven, SnapRounding::Down}) {
        for (const FillRule rule : kDeviceFillRules) {
          for (int bits = kMinDeviceSubpixelBits; bits <= kMaxSubpixelBits; ++bits) {
            raster = {usual.api, bits, rounding, rule};
            if (probe.distance(device_) == 0) return;
          }
        }
      }
    }
    raster = usual;
    noteUnexplained("snapping");
  }

  void fitRaster() {
    DeviceProfile& raster = device_.raster;
    if (raster.snapRounding != SnapRounding::Down) {
      closest(raster.snapRounding, std::array{SnapRounding::NearestUp}, {"ties"});
      for (const ProbeReplay& probe : drawn({"ties", "near ties"}))
        if (probe.distance(device_) > 0) raster.snapRounding = SnapRounding::Approximate;
    }
    closest(raster.planes, allOf<PlaneSource>(), {"planes"});
    closest(raster.clipping, std::array{Clipping::GuardBand}, {"clipping"});
    if (raster.clipping == Clipping::GuardBand)
      closest(raster.clipping, std::array{Clipping::GuardBandThenViewport}, {"forced clipping"});
    closest(raster.depthClipping, allOf<DepthClipping>(), {"depth clipping"});
    closest(device_.lineShape, allOf<LineShape>(), {"lines"});
  }

  // WebGPU fixes them. In WebGL they are read from the probe, whose pixels stand for the
  // sixteenths of a pixel, and numbered by row as the standard ones are.
  void fitSamplePositions() {
    constexpr int kSide = 16;
    for (const ProbeReplay& probe : drawn({"sample positions"})) {
      Device measured = device_;
      std::size_t count = 0;
      const bool mayDiffer = probes_.api != Api::WebGpu && probe.size() == glm::ivec2(kSide);
      for (int pixel = 0; mayDiffer && pixel < kSide * kSide; ++pixel) {
        const glm::ivec2 place(pixel % kSide, pixel / kSide);
        const bool lit = asFloat(probe.observedAt(pixel)[0]) > 0;
        if (lit && place % 2 == glm::ivec2(0) && count < 4)
          measured.samplePositions[count++] = place / 2;
      }
      if (probe.allows(device_)) return;
      if (count == 4 && probe.allows(measured)) {
        device_ = measured;
      } else {
        noteUnexplained("sample positions");
      }
    }
  }

  void fitFilter(FilterPrecision& filter, const std::array<float, 3>& lerpErrors,
                 const std::string& kind) {
    tightest(filter.lerpError, lerpErrors, {kind + " interpolation"});
    tightest(filter.subTexelBits, kSubTexelBitChoices, {kind + " weights"});
    tightest(filter.levelWeightError, kLevelWeightErrors, {kind + " level weights"});
  }

  // One side is fitted while the other is at its loosest.
  bool fitLodError(LodError& error, std::string_view name) {
    const LodError usual = error;
    std::erase(unexplained_, name);
    error.above = kLargestLodError.above;
    tightest(error.below, kLodErrorsBelow, {name});
    error.above = usual.above;
    tightest(error.above, kLodErrorsAbove, {name});
    if (isUnexplained(name)) error = usual;
    return !isUnexplained(name);
  }

  void fitLod(LodError& error, Derivatives& kind, std::string_view name) {
    // The probe shows the level through these, so wrong weights would pass for a loose level.
    if (isUnexplained("wide level weights")) return noteUnexplained(name);
    if (fitLodError(error, name)) return;
    // A level that is off everywhere can make the wrong kind of derivative the closer one.
    const Derivatives closer =
        std::exchange(kind, kind == Derivatives::Fine ? Derivatives::Coarse : Derivatives::Fine);
    if (!fitLodError(error, name)) kind = closer;
  }

  void fitSampling() {
    Sampling& sampling = device_.sampling;
    fitFilter(sampling.narrow, kNarrowLerpErrors, "narrow");
    fitFilter(sampling.wide, kWideLerpErrors, "wide");
    tightest(sampling.nearestCoordinateBits, std::array{23, 16}, {"nearest"});
    tightest(sampling.srgbDecodeSteps, std::array{0x1p-4F, 0.5F}, {"srgb nearest", "srgb linear"});
    closest(sampling.lodDerivatives, std::array{Derivatives::Fine}, {"level of detail"});
    fitLod(sampling.lod, sampling.lodDerivatives, "level of detail");
    closest(sampling.cubeLodDerivatives, std::array{Derivatives::Fine}, {"cube level of detail"});
    closest(sampling.cubeGradientLength, allOf<GradientLength>(), {"cube level of detail"});
    fitLod(sampling.cubeLod, sampling.cubeLodDerivatives, "cube level of detail");
    tightest(sampling.anisotropy, allOf<Anisotropy>(), {"anisotropy"});
  }

  void fitOutput() {
    StoreRounding& stores = device_.stores;
    tightest(stores.unormSteps, kStoreSteps, {"unorm stores"});
    tightest(stores.srgbSteps, kStoreSteps, {"srgb stores", "srgb blending"});
    closest(stores.floats, allOf<FloatRounding>(), {"half stores"});
    tightest(device_.fixedPointBlend, allOf<BlendPrecision>(), {"unorm blending"});
    tightest(device_.halfFloatBlend, allOf<BlendPrecision>(), {"half blending"});
  }

  const cmd::List& probes_;
  Device device_;
  std::vector<std::string> unexplained_;
};

// To six digits, which hides that it was a float32.
Json shortJson(float value) {
  return Json::parse(shortNumber(value));
}

Json filterJson(const FilterPrecision& filter) {
  return {{"subTexelBits", filter.subTexelBits},
          {"levelWeightError", shortJson(filter.levelWeightError)},
          {"lerpError", shortJson(filter.lerpError)}};
}

Json samplingJson(const Sampling& sampling) {
  const auto lodJson = [](LodError error) { return Json{-error.below, error.above}; };
  return {{"narrow", filterJson(sampling.narrow)},
          {"wide", filterJson(sampling.wide)},
          {"nearestCoordinateBits", sampling.nearestCoordinateBits},
          {"srgbDecodeSteps", sampling.srgbDecodeSteps},
          {"lodError", lodJson(sampling.lod)},
          {"cubeLodError", lodJson(sampling.cubeLod)},
          {"lodDerivatives", nameOf(sampling.lodDerivatives)},
          {"cubeLodDerivatives", nameOf(sampling.cubeLodDerivatives)},
          {"cubeGradientLength", nameOf(sampling.cubeGradientLength)},
          {"anisotropy", nameOf(sampling.anisotropy)}};
}

}  // namespace

DeviceFit fitDevice(const cmd::List& probes) {
  return DeviceFitter(probes).fit();
}

Json profileJson(const DeviceFit& fit) {
  const Device& device = fit.device;
  Json json = {
      {"formatVersion", 1}, {"api", nameOf(device.raster.api)}, {"fits", fit.unexplained.empty()}};
  forEachProfileField([&]<class Type>(const ProfileField<Type>& field) {
    if constexpr (std::is_enum_v<Type>) {
      json[field.key] = nameOf(device.raster.*field.device);
    } else {
      json[field.key] = device.raster.*field.device;
    }
  });
  // A page's own shaders transform its vertices, and its own state picks the provoking one.
  for (const char* key : {"vertexTransform", "provokingVertex", "size"}) json[key] = nullptr;
  json["derivatives"] = nameOf(device.derivatives);
  json["mediumPrecision"] = nameOf(device.mediumPrecision);
  json["lineShape"] = nameOf(device.lineShape);
  for (const glm::ivec2 position : device.samplePositions)
    json["samplePositions"].push_back({position.x, position.y});
  json["multisampledLines"] = nameOf(device.multisampledLines);
  json["sampleDepths"] = nameOf(device.sampleDepths);
  json["sampling"] = samplingJson(device.sampling);
  json["stores"] = {{"unormSteps", shortJson(device.stores.unormSteps)},
                    {"srgbSteps", shortJson(device.stores.srgbSteps)},
                    {"floats", nameOf(device.stores.floats)}};
  json["fixedPointBlend"] = nameOf(device.fixedPointBlend);
  json["halfFloatBlend"] = nameOf(device.halfFloatBlend);
  json["unexplained"] = fit.unexplained;
  return json;
}

}  // namespace rp
