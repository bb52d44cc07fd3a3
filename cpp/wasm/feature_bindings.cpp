// Scenes with textures, blending, multisampling, lines or points. web/gpu/plain-pass.ts declares
// the shapes of what crosses.

#include <map>

#include "calibrate/profile_json.hpp"
#include "features/feature_report.hpp"
#include "view/views.hpp"
#include "wasm/convert.hpp"
#include "wasm/textures.hpp"

namespace rp::wasm {
namespace {

template <class Enum>
std::string textOfEnum(Enum value) {
  return std::string(nameOf(value));
}

cmd::Bytes bytesFrom(const val& array) {
  return vectorFrom<std::byte, std::uint8_t>(array);
}

val imageToJs(const TextureImage& image) {
  val levels = val::array();
  for (const auto& level : image.levels) levels.call<void>("push", typedArray<std::uint8_t>(level));
  val object = sized(image.size);
  object.set("format", textOfEnum(image.format));
  object.set("cube", image.cube);
  object.set("levels", levels);
  return object;
}

// Draws that share an image share its object, so that it is uploaded once.
val drawToJs(const PlainDraw& draw, std::map<SharedImage, val>& images) {
  val textures = val::array();
  for (const SampledImage& texture : draw.textures) {
    if (!images.contains(texture.image)) images.emplace(texture.image, imageToJs(*texture.image));
    val entry = val::object();
    entry.set("image", images.at(texture.image));
    entry.set("magFilter", textOfEnum(texture.magFilter));
    entry.set("minFilter", textOfEnum(texture.minFilter));
    entry.set("mipFilter", textOfEnum(texture.mipFilter));
    entry.set("wrapU", textOfEnum(texture.wrap[0]));
    entry.set("wrapV", textOfEnum(texture.wrap[1]));
    entry.set("anisotropy", texture.anisotropy);
    textures.call<void>("push", entry);
  }
  val object = val::object();
  object.set("topology", textOfEnum(draw.topology));
  object.set("firstIndex", draw.firstIndex);
  object.set("indexCount", draw.indexCount);
  object.set("cull", textOfEnum(draw.cull));
  object.set("blend", textOfEnum(draw.blend));
  object.set("writesDepth", draw.writesDepth);
  object.set("textures", textures);
  object.set("uniforms", typedArray<float>(draw.uniforms));
  return object;
}

val passToJs(const PlainPass& pass) {
  std::map<SharedImage, val> images;
  val draws = val::array();
  for (const PlainDraw& draw : pass.draws) draws.call<void>("push", drawToJs(draw, images));
  val object = sized(pass.size);
  object.set("label", pass.label);
  object.set("format", textOfEnum(pass.format));
  object.set("samples", pass.samples);
  if (pass.clearDepth) object.set("clearDepth", *pass.clearDepth);
  object.set("vertexShader", pass.vertexShader);
  object.set("fragmentShader", pass.fragmentShader);
  object.set("textureNames", val::array(pass.textureNames));
  object.set("attributeNames", val::array(pass.attributeNames));
  object.set("attributeSizes", val::array(pass.attributeSizes));
  object.set("vertices", typedArray<float>(pass.vertices));
  object.set("indices", typedArray<std::uint32_t>(pass.indices));
  object.set("draws", draws);
  return object;
}

SampledImage textureFrom(const val& js) {
  const val source = js["image"];
  TextureImage image{.format = choiceFrom<TexelFormat>(source["format"]),
                     .size = sizeFrom(source),
                     .cube = source["cube"].as<bool>()};
  for (const val& level : source["levels"]) image.levels.push_back(bytesFrom(level));
  return sampledFrom(js, std::make_shared<const TextureImage>(std::move(image)));
}

PlainPass passFrom(const val& js) {
  PlainPass pass{.label = js["label"].as<std::string>(),
                 .size = sizeFrom(js),
                 .format = choiceFrom<TexelFormat>(js["format"]),
                 .samples = js["samples"].as<int>(),
                 .vertexShader = js["vertexShader"].as<std::string>(),
                 .fragmentShader = js["fragmentShader"].as<std::string>(),
                 .textureNames = emscripten::vecFromJSArray<std::string>(js["textureNames"]),
                 .attributeNames = emscripten::vecFromJSArray<std::string>(js["attributeNames"]),
                 .attributeSizes = vectorFrom<int>(js["attributeSizes"]),
                 .vertices = vectorFrom<float>(js["vertices"]),
                 .indices = vectorFrom<std::uint32_t>(js["indices"])};
  if (!js["clearDepth"].isUndefined()) pass.clearDepth = js["clearDepth"].as<float>();
  for (const val& entry : js["draws"]) {
    PlainDraw draw{.topology = choiceFrom<PlainTopology>(entry["topology"]),
                   .firstIndex = entry["firstIndex"].as<std::uint32_t>(),
                   .indexCount = entry["indexCount"].as<std::uint32_t>(),
                   .cull = choiceFrom<Cull>(entry["cull"]),
                   .blend = choiceFrom<BlendMode>(entry["blend"]),
                   .writesDepth = entry["writesDepth"].as<bool>(),
                   .uniforms = vectorFrom<float>(entry["uniforms"])};
    for (const val& texture : entry["textures"]) draw.textures.push_back(textureFrom(texture));
    pass.draws.push_back(std::move(draw));
  }
  return pass;
}

// Each of `probes` has a pass, and what the device drew for it. With none, it is the canonical one.
DeviceFit fitFrom(const std::string& api, const val& probes) {
  cmd::List list{.api = enumFrom<Api>(api)};
  if (probes.isUndefined()) return {Device::canonical(list.api)};
  for (const val& probe : probes)
    addObservation(list, lowerInto(list, passFrom(probe["pass"])), bytesFrom(probe["drawn"]));
  return fitDevice(list);
}

// `profile` is the one that was measured at the scene's size, on which the subpixel bits may
// depend.
std::unique_ptr<FeatureFrame> newFeatureFrame(const Scene& scene, int tick, const val& shaders,
                                              DeviceFit fit, const val& profile) {
  DeviceProfile& raster = fit.device.raster;
  if (!profile.isUndefined())
    raster.subpixelBits = readProfile(profile.as<std::string>()).resolved().subpixelBits;
  const FeatureShaders texts{raster.api, shaders["vertex"].as<std::string>(),
                             shaders["fragment"].as<std::string>()};
  return std::make_unique<FeatureFrame>(scene, tick, texts, std::move(fit));
}

val passWithFault(const FeatureFrame& frame, const std::string& fault) {
  const auto faulty =
      fault.empty() ? std::nullopt : withFault(frame.pass(), enumFrom<FeatureFault>(fault));
  return passToJs(faulty ? *faulty : frame.pass());
}

Picture pictureFromJs(const val& object) {
  Picture picture{sizeFrom(object), vectorFrom<Rgba8, std::uint8_t>(object["rgba"])};
  if (picture.pixels.size() != picture.size.pixelCount())
    throw InputError("a picture does not hold width x height pixels");
  return picture;
}

}  // namespace

EMSCRIPTEN_BINDINGS(features) {
  using Self = FeatureFrame;
  emscripten::function(
      "featureFaults", +[] {
        val names = val::array();
        for (const FeatureFault fault : allOf<FeatureFault>())
          names.call<void>("push", textOfEnum(fault));
        return names;
      });
  emscripten::function(
      "paintLevelDifference", +[](const val& a, const val& b) {
        const Picture first = pictureFromJs(a);
        const Picture second = pictureFromJs(b);
        if (first.size != second.size) throw InputError("the two pictures differ in size");
        return toJs(paintLevelDifference(first, second));
      });
  emscripten::class_<DeviceFit>("DeviceFit").constructor(fitFrom);
  emscripten::class_<Self>("FeatureFrame")
      .constructor(newFeatureFrame)
      .function("pass", passWithFault)
      .function(
          "predicted", +[](const Self& self) { return toJs(self.predicted()); })
      .function(
          "pictureOf", +[](const Self& self,
                           const val& texels) { return toJs(self.pictureOf(bytesFrom(texels))); })
      .function(
          "plant",
          +[](Self& self, const std::string& fault) {
            return self.plant(enumFrom<FeatureFault>(fault));
          })
      .function(
          "judge", +[](Self& self, const val& texels) { self.judge(bytesFrom(texels)); })
      .function(
          "device", +[](const Self& self) { return toJs(self.canvas().device); })
      .function(
          "report",
          +[](const Self& self, const Verification& v) { return writeRunWithFeatures(v, self); })
      .function(
          "paintCauses",
          +[](const Self& self, const Verification& v) { return toJs(paintCauses(v, self)); })
      .function(
          "inspect", +[](const Self& self, int x, int y) { return inspectPixel(self, {x, y}); })
      .function(
          "worstPixels",
          +[](const Self& self, int count) { return typedArray<int>(worstPixels(self, count)); });
}

}  // namespace rp::wasm
