// libFuzzer's entry to the parsers that are written here. An input's first byte picks one, and
// what it accepts is also drawn, diced or evaluated. Anything but a refusal is a finding.

#include <algorithm>
#include <cstdint>

#include "base/error.hpp"
#include "calibrate/profile_json.hpp"
#include "fuzz/recordings.hpp"
#include "labs/micropoly/dicer.hpp"
#include "labs/precision/studies.hpp"
#include "replay/replay.hpp"
#include "scene/obj.hpp"
#include "scene/scene_json.hpp"
#include "scene/text_scene.hpp"
#include "snapshot/baseline.hpp"

namespace rp {
namespace {

constexpr Size kSize{24, 16};
constexpr std::size_t kMostTriangles = 2000;

void draw(const Scene& scene) {
  if (scene.triangleCount() > kMostTriangles) return;
  const Frame frame = scene.freeze(scene.ticks[0] % 1000);
  replayPass(Setup(lower(frame), {}));
}

void dice(const Scene& scene, micropoly::ObjSurface kind) {
  if (scene.triangleCount() > kMostTriangles) return;
  micropoly::Dicer dicer(std::make_shared<micropoly::Surfaces>(micropoly::sourceOf(scene, kind)),
                         {.size = kSize, .budget = 30'000});
  dicer.settle(scene.camera);
}

void readModel(std::string_view text) {
  const auto model =
      std::make_shared<Model>(readObj(text, [&](const std::string&) { return std::string(text); }));
  const Scene scene =
      readScene(R"({"formatVersion": 1, "objects": [{"shape": {"type": "model", "file": "a"}}]})",
                {{"a", model}}, kSize);
  draw(scene);
  dice(scene, static_cast<micropoly::ObjSurface>(text.size() % 2));
}

void evaluate(std::string_view text) {
  const auto language = static_cast<Language>(text.size() % 2);
  precision::ownExpression(text, {}, language);
}

}  // namespace
}  // namespace rp

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  if (size > 0 && data[0] == 'm' && seed % 8 != 0) {
    const auto text =
        rp::fuzz::mutatedJson({reinterpret_cast<const char*>(data) + 1, size - 1}, seed);
    if (text && text->size() < most) return std::ranges::copy(*text, data + 1).out - data;
  }
  return LLVMFuzzerMutate(data, size, most);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string_view text(reinterpret_cast<const char*>(data) + 1, size - 1);
  try {
    switch (data[0]) {
      case 't': rp::draw(rp::readScene(rp::sceneJsonFromText(text), {}, rp::kSize)); break;
      case 'j': rp::draw(rp::readScene(text, {}, rp::kSize)); break;
      case 'd': rp::dice(rp::readScene(text, {}, rp::kSize), {}); break;
      case 'o': rp::readModel(text); break;
      case 'e': rp::evaluate(text); break;
      case 'p': rp::readProfile(text).resolved(); break;
      case 's': rp::micropoly::readSettings(text, rp::kSize); break;
      case 'g': rp::fuzz::linkGlsl(text); break;
      case 'w': rp::fuzz::lowerWgsl(text); break;
      case 'f': rp::fuzz::replayFile(text); break;
      case 'm': rp::fuzz::replayManifest(text); break;
      case 'b': rp::snapshot::writeBaseline(rp::snapshot::readBaseline(text)); break;
      default: return -1;
    }
  } catch (const rp::InputError&) {
    return 0;
  } catch (const rp::NotModelled&) {
    return 0;
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
