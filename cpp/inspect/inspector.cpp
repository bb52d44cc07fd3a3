#include "inspect/inspector.hpp"

#include <glm/glm.hpp>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "base/error.hpp"
#include "inspect/invocation.hpp"
#include "inspect/line_values.hpp"
#include "inspect/pixel_history.hpp"
#include "recorded/canvas.hpp"

namespace rp::inspect {
namespace {

constexpr int kThumbnailSidePx = 64;
// With more steps than this, a thumbnail is drawn only when it is asked for.
constexpr std::size_t kMostThumbnails = 1000;

using NamedLayers = std::vector<std::pair<std::string, ImageLayer>>;

// What a command writes, with the most telling first.
NamedLayers writtenBy(const cmd::Command& command) {
  NamedLayers layers;
  const auto add = [&](const std::string& name, const cmd::Surface& surface) {
    layers.push_back({name, {surface.image, surface.layer}});
  };
  if (const auto* draw = std::get_if<cmd::Draw>(&command)) {
    for (const cmd::ColorTarget& target : draw->colors)
      add("color " + std::to_string(target.location), target.surface);
    if (draw->depth) add("depth", draw->depth->surface);
    if (draw->stencil) add("stencil", draw->stencil->surface);
  }
  if (const auto* clear = std::get_if<cmd::Clear>(&command)) add("cleared", clear->surface);
  if (const auto* blit = std::get_if<cmd::Blit>(&command)) add("copy", blit->to);
  if (const auto* copy = std::get_if<cmd::CopyImage>(&command))
    add("copy", {copy->to, copy->toOrigin.z});
  for (const cmd::Stage* stage : cmd::stagesOf(command)) {
    std::set<std::uint32_t> slots;
    for (const ir::TextureAccess& access : stage->shader->textureAccesses) {
      const std::vector<cmd::TextureView>& views = stage->bindings.textures;
      if (access.action == ir::TextureAction::Store && access.textureSlot < views.size() &&
          !views[access.textureSlot].levels.empty() && slots.insert(access.textureSlot).second)
        add("storage", {views[access.textureSlot].levels[0], views[access.textureSlot].firstLayer});
    }
  }
  return layers;
}

Json texturesOf(const cmd::Command& command) {
  constexpr std::array kDimensions{"1d", "2d", "2d-array", "cube", "cube-array", "3d"};
  Json textures = Json::array();
  for (const cmd::Stage* stage : cmd::stagesOf(command)) {
    const std::vector<std::string>& names = stage->shader->symbols.textures;
    for (std::size_t slot = 0; slot < std::min(names.size(), stage->bindings.textures.size());
         ++slot) {
      const cmd::TextureView& view = stage->bindings.textures[slot];
      Json texture{{"name", names[slot]},
                   {"dimension", kDimensions[static_cast<std::size_t>(view.dimension)]},
                   {"levels", view.levels},
                   {"firstLayer", view.firstLayer}};
      if (std::ranges::find(textures, texture) == textures.end())
        textures.push_back(std::move(texture));
    }
  }
  return textures;
}

Json shadersOf(const cmd::Command& command) {
  constexpr std::array kStages{"vertex", "fragment", "compute"};
  Json shaders = Json::array();
  for (const cmd::Stage* stage : cmd::stagesOf(command)) {
    const ir::Shader& shader = *stage->shader;
    shaders.push_back({{"stage", kStages[static_cast<std::size_t>(shader.stage)]},
                       {"source", shader.source ? *shader.source : ""},
                       {"compiled", shader.symbols.linesReached}});
  }
  return shaders;
}

template <class Value>
std::optional<Value> ifGiven(const Json& question, const char* key) {
  if (!question.contains(key) || question[key].is_null()) return std::nullopt;
  return question[key].get<Value>();
}

}  // namespace

FrameInspector::FrameInspector(cmd::List list, Progress progress)
    : list_(std::move(list)),
      progress_(std::move(progress)),
      timeline_(list_, std::bind_front(&FrameInspector::noteReplayed, this)),
      steps_(snapshot::summarize(list_, std::vector<Footprint>(list_.commands.size())).steps) {
  for (std::size_t step = 0; step < steps_.size(); ++step)
    stepOfCommand_[steps_[step].firstCommand] = step;
}

const snapshot::Step& FrameInspector::stepAt(std::size_t step) const {
  if (step >= steps_.size()) throw InputError("the frame has no step " + std::to_string(step));
  return steps_[step];
}

Json FrameInspector::stepOf(std::size_t command) const {
  const auto found = stepOfCommand_.find(command);
  return found == stepOfCommand_.end() ? Json() : Json(found->second);
}

Json FrameInspector::outline() const {
  Json passes = Json::array();
  Json steps = Json::array();
  std::size_t draws = 0;
  for (std::size_t index = 0; index < list_.commands.size(); ++index) {
    const cmd::Command& command = list_.commands[index];
    if (const auto* begin = std::get_if<cmd::BeginPass>(&command)) passes.push_back(begin->label);
    const auto found = stepOfCommand_.find(index);
    if (found == stepOfCommand_.end()) continue;
    const snapshot::Step& step = steps_[found->second];
    Json targets = Json::array();
    for (const auto& [name, layer] : writtenBy(command))
      targets.push_back({{"name", name}, {"image", layer.image}, {"layer", layer.layer}});
    steps.push_back({{"action", nameOf(step.action)},
                     {"label", step.label},
                     {"pass", passes.empty() ? Json() : Json(passes.size() - 1)},
                     {"draw", step.action == snapshot::Action::Draw ? Json(draws++) : Json()},
                     {"targets", targets}});
  }
  Json images = Json::array();
  for (const cmd::Image& image : list_.images) {
    images.push_back({{"label", image.label},
                      {"format", nameOf(image.format)},
                      {"width", image.size.x},
                      {"height", image.size.y},
                      {"layers", image.size.z},
                      {"samples", image.samples}});
  }
  return {{"passes", passes}, {"draws", draws},         {"steps", steps},
          {"images", images}, {"canvas", list_.canvas}, {"warnings", list_.warnings}};
}

void FrameInspector::setEdits(const Json& edits) {
  std::vector<UniformEdit> all;
  all.reserve(edits.size());
  for (const Json& edit : edits) {
    const auto step = ifGiven<std::size_t>(edit, "step");
    all.push_back({step ? std::optional(stepAt(*step).firstCommand) : std::nullopt,
                   edit.at("name").get<std::string>(), edit.at("component").get<std::size_t>(),
                   edit.at("value").get<double>()});
  }
  const std::size_t first = timeline_.setEdits(std::move(all));
  std::erase_if(thumbnails_,
                [&](const auto& entry) { return steps_[entry.first].firstCommand >= first; });
}

Json FrameInspector::factsOf(std::size_t step) const {
  Json facts = Json::array();
  for (const auto& [name, value] : stepAt(step).facts) {
    if (name.topic != snapshot::Topic::Uniform)
      facts.push_back({{"topic", nameOf(name.topic)}, {"name", name.name}, {"value", value}});
  }
  return facts;
}

Json FrameInspector::details(std::size_t step) {
  const std::size_t index = stepAt(step).firstCommand;
  const cmd::Command& command = list_.commands[index];
  // The step's picture has just been asked for, and going back before it would cost a replay.
  const bool storesToBuffers =
      std::ranges::any_of(cmd::stagesOf(command),
                          [](const cmd::Stage* stage) { return stage->shader->hasSideEffects; });
  Memory& memory = timeline_.seek(storesToBuffers ? index : index + 1).memory();
  return {{"facts", factsOf(step)},
          {"uniforms", uniformsOf(command, memory)},
          {"textures", texturesOf(command)},
          {"shaders", shadersOf(command)}};
}

Memory& FrameInspector::memoryAfter(const Json& step) {
  return timeline_
      .seek(step.is_null() ? list_.commands.size() : stepAt(step.get<std::size_t>()).endCommand)
      .memory();
}

ShownImage FrameInspector::image(const Json& question) {
  ImageLook look{.sample = ifGiven<int>(question, "sample"),
                 .channel = ifGiven<int>(question, "channel"),
                 .fitsRange = question.value("fit", false),
                 .longestSidePx = question.value("longestSide", 0)};
  if (const auto range = ifGiven<std::array<float, 2>>(question, "range"))
    look.range = FloatRange{(*range)[0], (*range)[1]};
  return showImage(memoryAfter(question.at("step")),
                   {question.at("image").get<cmd::ImageId>(), question.at("layer").get<int>()},
                   look);
}

ImagePixel FrameInspector::placeOf(const Json& question) const {
  const auto image = question.at("image").get<cmd::ImageId>();
  const glm::ivec3 at(question.at("x").get<int>(), question.at("y").get<int>(),
                      question.at("layer").get<int>());
  if (image >= list_.images.size() ||
      glm::clamp(at, glm::ivec3(0), list_.images[image].size - 1) != at)
    throw InputError("the frame has no such image or pixel");
  return {{image, at.z}, upright(list_, image, at)};
}

Json FrameInspector::texel(const Json& question) {
  return samplesAt(memoryAfter(question.at("step")), placeOf(question));
}

Picture FrameInspector::drawThumbnail(std::size_t step, Memory& memory) const {
  const NamedLayers layers = writtenBy(list_.commands[steps_[step].firstCommand]);
  if (layers.empty()) return {};
  return showImage(memory, layers[0].second, {.sample = 0, .longestSidePx = kThumbnailSidePx})
      .picture;
}

void FrameInspector::noteReplayed(std::size_t command, std::size_t goal, Memory& memory) {
  if (progress_) progress_(command + 1, goal);
  const auto found = stepOfCommand_.find(command);
  if (found != stepOfCommand_.end() && steps_.size() <= kMostThumbnails &&
      !thumbnails_.contains(found->second))
    thumbnails_[found->second] = drawThumbnail(found->second, memory);
}

Picture FrameInspector::thumbnail(std::size_t step) {
  if (const auto found = thumbnails_.find(step); found != thumbnails_.end()) return found->second;
  return drawThumbnail(step, timeline_.seek(stepAt(step).endCommand).memory());
}

Picture FrameInspector::canvas() {
  return canvasPicture(list_, memoryAfter(nullptr).image(list_.canvas).low);
}

std::optional<Picture> FrameInspector::deviceCanvas() const {
  for (const cmd::Command& command : std::views::reverse(list_.commands)) {
    const auto* observed = std::get_if<cmd::ObserveImage>(&command);
    if (observed == nullptr || observed->image != list_.canvas) continue;
    const cmd::Image& image = list_.images.at(list_.canvas);
    if (observed->texels.size() !=
        static_cast<std::size_t>(image.size.x) * image.size.y * traitsOf(image.format).bytes)
      throw InputError("what the device drew does not have the canvas's size");
    return canvasPicture(list_, observed->texels);
  }
  return std::nullopt;
}

// Each is the last step before `step` that wrote one of its textures, with the same pixel there.
Json FrameInspector::sourcesOf(std::size_t step, Json place) const {
  const auto sizeOf = [&](cmd::ImageId image) { return glm::ivec2(list_.images.at(image).size); };
  const glm::ivec2 size = sizeOf(place["image"].get<cmd::ImageId>());
  std::set<cmd::ImageId> unfound;
  const auto& draw = std::get<cmd::Draw>(list_.commands[steps_[step].firstCommand]);
  for (const cmd::TextureView& view : draw.fragment.bindings.textures) {
    if (!view.levels.empty() && sizeOf(view.levels[0]) == size) unfound.insert(view.levels[0]);
  }
  Json sources = Json::array();
  while (!unfound.empty() && step-- > 0) {
    for (const auto& [name, layer] : writtenBy(list_.commands[steps_[step].firstCommand])) {
      if (unfound.erase(layer.image) == 0) continue;
      place["image"] = layer.image;
      place["layer"] = layer.layer;
      sources.push_back({{"step", step}, {"place", place}});
    }
  }
  return sources;
}

Json FrameInspector::history(const Json& question) {
  Json events = historyOf(timeline_, placeOf(question));
  for (Json& event : events) {
    const Json step = stepOf(event["command"].get<std::size_t>());
    event.erase("command");
    event["step"] = step;
    if (event["action"] != "draw") continue;
    event["facts"] = factsOf(step.get<std::size_t>());
    event["sources"] = sourcesOf(step.get<std::size_t>(), event["place"]);
  }
  return events;
}

Json FrameInspector::fragments(const Json& question) {
  return fragmentsOf(timeline_, stepAt(question.at("step").get<std::size_t>()).firstCommand,
                     placeOf(question));
}

Json FrameInspector::shaderValues(const Json& question) {
  const ChosenInvocation chosen{stepAt(question.at("step").get<std::size_t>()).firstCommand,
                                placeOf(question).pixel, question.at("fragment").get<std::size_t>(),
                                ifGiven<std::size_t>(question, "corner")};
  const std::optional<InvocationTrace> trace = traceInvocation(timeline_, chosen);
  if (!trace) return nullptr;
  const auto& draw = std::get<cmd::Draw>(list_.commands[chosen.command]);
  return lineValuesOf(*(chosen.corner ? draw.vertex : draw.fragment).shader, *trace);
}

}  // namespace rp::inspect
