#include "labs/micropoly/settings.hpp"

#include <nlohmann/json.hpp>

#include "base/json_reader.hpp"
#include "gpu/image.hpp"
#include "scene/object_json.hpp"

namespace rp::micropoly {
namespace {

// A micropolygon has four vertices of its own at the worst.
constexpr double kMostBytesEach = 4 * sizeof(Lattice);
constexpr double kMaxBudget = 8'000'000;
constexpr double kLeastUsualBudget = 1 << 19;
constexpr double kUsualLayers = 4;

constexpr std::array<std::pair<const char*, bool Settings::*>, 8> kSwitches = {
    {{"cull", &Settings::cull},
     {"occlusion", &Settings::occlusion},
     {"coarse", &Settings::coarse},
     {"merge", &Settings::merge},
     {"reuse", &Settings::reuse},
     {"sort", &Settings::sort},
     {"raster", &Settings::raster},
     {"checker", &Settings::checker}}};

}  // namespace

Settings readSettings(std::string_view text, Size sceneSize, double bindingBytes) {
  const JsonValue json = JsonValue::parse(text);
  json.allowKeys({"preset", "size", "targetPixel", "maxSubdiv", "errorPixels", "normalTolerance",
                  "budget", "mode", "rateMode", "cull", "occlusion", "coarse", "merge", "reuse",
                  "sort", "raster", "checker", "accumulate"});
  Settings settings{sceneSize};
  if (const auto preset = json.find("preset"); preset && preset->choice<Preset>() == Preset::Mobile)
    settings = {.size = sceneSize, .targetPixel = 0.8, .maxSubdiv = 2, .mode = Mode::Gather};
  if (const auto value = json.find("accumulate"); value && value->boolean())
    settings.errorPixels = 0.15;
  if (const auto value = json.find("size")) {
    const glm::ivec2 sides = readPair(*value, 1, limits::kMaxSidePx);
    settings.size = {sides.x, sides.y};
  }
  checkSize(settings.size);
  if (const auto value = json.find("targetPixel"))
    settings.targetPixel = value->number({0.01, 1e9});
  if (const auto value = json.find("maxSubdiv")) settings.maxSubdiv = value->integer(0, kMaxSubdiv);
  if (const auto value = json.find("errorPixels")) settings.errorPixels = value->number({0, 1e6});
  if (const auto value = json.find("normalTolerance"))
    settings.normalTolerance = value->number({0, 4});
  if (const auto value = json.find("mode")) settings.mode = value->choice<Mode>();
  if (const auto value = json.find("rateMode")) settings.rateMode = value->choice<RateMode>();
  for (const auto& [name, member] : kSwitches) {
    if (const auto value = json.find(name)) settings.*member = value->boolean();
  }

  const double most = std::min(kMaxBudget, bindingBytes / kMostBytesEach);
  // Curvature may ask for as much under a large target as under the usual one.
  const double useful = kUsualLayers * static_cast<double>(settings.size.pixelCount()) /
                        std::min(settings.targetPixel, Settings{}.targetPixel);
  const auto budget = json.find("budget");
  settings.budget = budget ? budget->integer(1, static_cast<int>(most))
                           : static_cast<int>(std::min(most, std::max(kLeastUsualBudget, useful)));
  return settings;
}

Json toJson(const Settings& settings) {
  Json json = {{"size", {settings.size.width, settings.size.height}},
               {"targetPixel", settings.targetPixel},
               {"maxSubdiv", settings.maxSubdiv},
               {"errorPixels", settings.errorPixels},
               {"normalTolerance", settings.normalTolerance},
               {"budget", settings.budget},
               {"mode", nameOf(settings.mode)},
               {"rateMode", nameOf(settings.rateMode)}};
  for (const auto& [name, member] : kSwitches) json[name] = settings.*member;
  return json;
}

}  // namespace rp::micropoly
