// What JavaScript sees of the core. Structured results cross as JSON text, arrays as typed
// arrays, and exceptions as they are, to be turned into errors by web/core/core.ts.

#include <memory>

#include "base/json_reader.hpp"
#include "calibrate/profile_json.hpp"
#include "labs/experiments/experiments.hpp"
#include "ray/trace.hpp"
#include "replay/replay.hpp"
#include "scene/gltf_primitive.hpp"
#include "scene/obj.hpp"
#include "scene/scene_json.hpp"
#include "scene/scene_summary.hpp"
#include "scene/text_scene.hpp"
#include "verify/inspect.hpp"
#include "verify/report.hpp"
#include "verify/scene_faults.hpp"
#include "verify/scene_source.hpp"
#include "view/edges.hpp"
#include "view/views.hpp"
#include "wasm/convert.hpp"
#include "wasm/textures.hpp"

namespace rp::wasm {
namespace {

using Text = const std::string&;
using ScenePointer = std::shared_ptr<Scene>;
using experiments::Experiments;

DeviceProfile profileFrom(Text json) {
  return readProfile(json).resolved();
}

// `readImage` gives a picture, or the reason why there is none.
std::shared_ptr<Model> modelFromObj(Text text, const val& readSibling, const val& readImage) {
  const auto siblingOf = [&](Text name) -> std::optional<std::string> {
    const val sibling = readSibling(name);
    if (sibling.isUndefined()) return std::nullopt;
    return sibling.as<std::string>();
  };
  std::vector<SharedImage> images;
  const auto imageOf = [&](Text name) -> std::variant<SharedImage, std::string> {
    const val image = readImage(name);
    if (image.isString()) return image.as<std::string>();
    addPicture(images, image);
    return images.back();
  };
  return std::make_shared<Model>(readObj(text, siblingOf, imageOf));
}

// Gives its index.
std::size_t addModelImage(Model& model, const val& picture) {
  addPicture(model.images, picture);
  return model.images.size() - 1;
}

void readGltfFinish(GltfPrimitive& primitive, const Model& model, const val& js) {
  primitive.uvs = vectorFrom<glm::vec2, float>(js["uvs"]);
  primitive.finish = {.blend = choiceFrom<BlendMode>(js["blend"]),
                      .opacity = js["opacity"].as<float>(),
                      .alphaCutoff = js["alphaCutoff"].as<float>()};
  const val texture = js["texture"];
  if (texture.isUndefined()) return;
  primitive.finish.texture =
      sampledFrom(texture, model.images.at(texture["image"].as<std::size_t>()));
  primitive.uvScale = vectorFrom<glm::dvec2, double>(texture["scale"]).at(0);
  primitive.uvRotationRadians = texture["rotation"].as<double>();
  primitive.uvOffset = vectorFrom<glm::dvec2, double>(texture["offset"]).at(0);
}

void addGltfPrimitive(Model& model, const val& js) {
  GltfPrimitive primitive{
      .mode = static_cast<GltfPrimitive::Mode>(js["mode"].as<int>()),
      .positions = vectorFrom<float>(js["positions"]),
      .normals = vectorFrom<float>(js["normals"]),
      .colors = vectorFrom<float>(js["colors"]),
      .worldFromLocal = vectorFrom<glm::dmat4, double>(js["worldMatrix"]).at(0),
      .material = {.albedo = vectorFrom<glm::vec4, float>(js["baseColor"]).at(0),
                   .cull = js["doubleSided"].as<bool>() ? Cull::None : Cull::Back,
                   .lit = !js["unlit"].as<bool>()},
      .worldFromBindPose = vectorFrom<glm::dmat4, double>(js["jointMatrices"]),
      .joints = vectorFrom<std::uint32_t>(js["joints"]),
      .weights = vectorFrom<float>(js["weights"])};
  if (!js["indices"].isUndefined()) primitive.indices = vectorFrom<std::uint32_t>(js["indices"]);
  const auto inverseBinds = vectorFrom<glm::dmat4, double>(js["inverseBindMatrices"]);
  for (std::size_t i = 0; i < std::min(inverseBinds.size(), primitive.worldFromBindPose.size());
       ++i) {
    primitive.worldFromBindPose[i] *= inverseBinds[i];
  }
  readGltfFinish(primitive, model, js);
  addPrimitive(model, primitive);
}

ScenePointer sceneFrom(Text json, const Models& models, const val& size) {
  return std::make_shared<Scene>(
      readScene(json, models, size.isUndefined() ? std::nullopt : std::optional(sizeFrom(size))));
}

val describeFault(const Fault& fault) {
  val object = val::object();
  object.set("name", std::string(nameOf(fault.kind)));
  object.set("amount", fault.amount);
  return object;
}

// `reference` is a profile, which may also name an interpolation.
Subject subjectOf(const ScenePointer& scene, int tick, Text reference) {
  const auto interpolation = JsonValue::parse(reference).find("interpolation");
  return subjectOfScene(
      scene, tick, profileFrom(reference),
      interpolation ? interpolation->choice<Interpolation>() : Interpolation::Perspective);
}

std::shared_ptr<Prediction> newPrediction(const ScenePointer& scene, int tick, Text reference) {
  return std::const_pointer_cast<Prediction>(subjectOf(scene, tick, reference).prediction);
}

std::shared_ptr<Verification> newVerification(const ScenePointer& scene, int tick, Text reference) {
  auto verification = std::make_shared<Verification>(subjectOf(scene, tick, reference));
  verification->controls();  // which draws the prediction, before the device is asked for anything
  return verification;
}

val springCurves(const Scene& scene, std::size_t object, int lastTick) {
  if (object >= scene.objects.size() || !scene.objects[object].motion) return val::undefined();
  checkTick(lastTick);
  const Spring& spring = scene.objects[object].motion->spring;
  std::map<std::string, std::vector<double>> curves;
  SpringState state = spring.initial;
  for (int tick = 0; tick <= lastTick; ++tick, state = spring.step(state)) {
    const SpringState exact = spring.exactAt(tick * kStepSeconds);
    curves["displacement"].push_back(state.displacement);
    curves["exactDisplacement"].push_back(exact.displacement);
    curves["energy"].push_back(spring.energyOf(state));
    curves["exactEnergy"].push_back(spring.energyOf(exact));
  }
  val byName = val::object();
  for (const auto& [name, values] : curves) byName.set(name, typedArray<double>(values));
  return byName;
}

// Embind cannot return a pointer to const, and Image has no method here that changes it.
Image* lend(const Image& image) {
  return const_cast<Image*>(&image);
}

bool judges(const Verification& verification, Text channel) {
  const Readback& judged = verification.subject().prediction->pass().readback;
  const std::array byChannel = {judged.color, judged.id, judged.depth, judged.position};
  return byChannel[static_cast<std::size_t>(enumFrom<Channel>(channel))];
}

val controlsOf(const Verification& verification) {
  val list = val::array();
  for (const Control& control : verification.controls()) {
    val entry = describeFault(control.fault);
    entry.set("applicable", control.applicable);
    list.call<void>("push", entry);
  }
  return list;
}

void addDevice(Experiments& experiments, Text profile, const val& images) {
  const val divided = images["divided"];
  experiments.addDevice({profileFrom(profile), imageFrom(images["perspective"]),
                         imageFrom(images["affine"]),
                         divided.isUndefined() ? std::nullopt : std::optional(imageFrom(divided))});
}

val picturesOf(const Experiments& experiments) {
  val byName = val::object();
  for (const auto& [name, picture] : experiments.pictures) byName.set(name, toJs(picture));
  return byName;
}

}  // namespace

EMSCRIPTEN_BINDINGS(rasterproof) {
  using emscripten::class_;
  using emscripten::function;

  function("glossary", writeGlossary);
  function("profileFields", writeProfileFields);
  function(
      "placeOfInputError", +[](std::uintptr_t address) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): JavaScript holds an exception by its address
        return toJs(reinterpret_cast<const InputError*>(address)->place());
      });
  emscripten::constant("sceneFormatVersion", kSceneFormatVersion);
  emscripten::constant("defaultGain", kDefaultGain);

  function("readObj", modelFromObj);
  class_<Model>("Model")
      .smart_ptr_constructor("ModelPointer", std::make_shared<Model>)
      .function("addGltfPrimitive", addGltfPrimitive)
      .function("addImage", addModelImage)
      .function("note", &Model::note)
      .function("isEmpty", +[](const Model& model) { return model.parts.empty(); });
  class_<Models>("Models").constructor().function(
      "add", +[](Models& models, Text file, const std::shared_ptr<Model>& model) {
        models[file] = model;
      });

  function("sceneJsonFromText", +[](Text text) { return sceneJsonFromText(text); });
  function("modelFilesOf", +[](Text json) { return val::array(modelFilesOf(json)); });
  function("imageFilesOf", +[](Text json) { return val::array(imageFilesOf(json)); });
  function(
      "placeOfModelFile", +[](Text json, Text file) { return toJs(placeOfModelFile(json, file)); });
  function("readScene", sceneFrom);
  function("checkTick", checkTick);
  function("checkTriangleCount", checkTriangleCount);
  function("checkVertexCount", checkVertexCount);
  class_<Scene>("Scene")
      .smart_ptr<ScenePointer>("ScenePointer")
      .function("springCurves", springCurves)
      .function(
          "posed", +[](const Scene& scene,
                       double ticks) { return std::make_shared<Scene>(scene.posed(ticks)); })
      .function(
          "summary", +[](const Scene& scene) { return writeSummary(scene); })
      .function(
          "freeze", +[](const Scene& scene, int tick) { return toJs(scene.freeze(tick)); })
      .function(
          "readFault", +[](const Scene& scene, Text text,
                           int tick) { return describeFault(readFault(text, scene, tick)); })
      .function(
          "rasterize",
          +[](const Scene& scene, int tick, Text profile) {
            return replayPass(Setup(lower(scene.freeze(tick)), profileFrom(profile))).image;
          })
      .function(
          "trace", +[](const Scene& scene, int tick, Text api, bool shadows) {
            return trace(scene.freeze(tick), enumFrom<Api>(api),
                         shadows ? Shadows::On : Shadows::Off)
                .image;
          });

  class_<Image>("Image")
      .constructor(imageFrom)
      .function(
          "size", +[](const Image& image) { return sized(image.size); })
      .function(
          "buffers", +[](const Image& image) { return toJs(image); })
      .function(
          "paint",
          +[](const Image& image, Text channel, const Image& scale) {
            return toJs(paintChannel(image, enumFrom<Channel>(channel), scale));
          })
      .function(
          "paintDifference", +[](const Image& a, const Image& b, Text channel, double gain) {
            return toJs(paintDifference(a, b, enumFrom<Channel>(channel), gain));
          });

  class_<Calibration>("Calibration")
      .constructor(+[](Text api) { return Calibration(enumFrom<Api>(api)); })
      .constructor(+[](Text profile, const val& size) {
        return Calibration(readProfile(profile), sizeFrom(size));
      })
      .function(
          "probe",
          +[](const Calibration& calibration) {
            const auto frame = calibration.probe();
            return frame ? toJs(*frame) : val::undefined();
          })
      .function(
          "observe", +[](Calibration& calibration,
                         const val& image) { calibration.observe(imageFrom(image)); })
      .function(
          "profile", +[](const Calibration& calibration) {
            return writeProfile(calibration.result(), calibration.readings());
          });

  // The images that these lend belong to their lenders, and must not be deleted.
  const emscripten::return_value_policy::reference lent;
  class_<Prediction>("Prediction")
      .smart_ptr_constructor("PredictionPointer", newPrediction)
      .function(
          "image", +[](const Prediction& p) { return lend(p.render().image); }, lent)
      .function(
          "paintMask",
          +[](const Prediction& p) {
            return toJs(paintMask(boundaryMask(p.setup()), p.render().image));
          })
      .function(
          "edges", +[](const Prediction& p, int left, int top, int right, int bottom) {
            return typedArray<float>(visibleEdges(p, {{left, top}, {right, bottom}}));
          });

  class_<Verification>("Verification")
      .smart_ptr_constructor("VerificationPointer", newVerification)
      .function("controls", controlsOf)
      .function(
          "setMeasuredProfile",
          +[](Verification& v, Text profile) { v.setMeasuredProfile(profileFrom(profile)); })
      .function(
          "prediction",
          +[](const Verification& v) {
            return std::const_pointer_cast<Prediction>(v.subject().prediction);
          })
      .function(
          "plant", +[](Verification& v, Text fault,
                       double amount) { return v.plant({enumFrom<FaultKind>(fault), amount}); })
      .function(
          "judge", +[](Verification& v, const val& image) { v.judge(imageFrom(image)); })
      .function(
          "judgeControl", +[](Verification& v, int index,
                              const val& image) { v.judgeControl(index, imageFrom(image)); })
      .function("report", writeRun)
      .function("judges", judges)
      .function(
          "hasIdeal", +[](const Verification& v) { return v.judgement().ideal.has_value(); })
      .function(
          "inspect", +[](const Verification& v, int x, int y) { return inspectPixel(v, {x, y}); })
      .function(
          "worstPixels",
          +[](const Verification& v, int count) { return typedArray<int>(worstPixels(v, count)); })
      .function(
          "predicted",
          +[](const Verification& v) { return lend(v.subject().prediction->render().image); }, lent)
      .function(
          "device", +[](const Verification& v) { return lend(v.judgement().device); }, lent)
      .function(
          "paintCauses", +[](const Verification& v, bool fromIdeal) {
            const Judgement& found = v.judgement();
            if (fromIdeal && !found.ideal) throw InputError("a capture has no ideal image");
            return toJs(paintCauses(fromIdeal ? found.againstIdeal.causes : found.exact.causes,
                                    v.subject().prediction->render().image));
          });

  class_<Experiments>("Experiments")
      .constructor(+[](const Scene& scene, int tick) {
        return Experiments(scene.freeze(tick), scene.tolerances.declared.value_or(DisplayLimits{}));
      })
      .function("addDevice", addDevice)
      .function("report", experiments::writeExperiments)
      .function("pictures", picturesOf);
}

}  // namespace rp::wasm
