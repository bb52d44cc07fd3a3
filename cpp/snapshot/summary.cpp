#include "snapshot/summary.hpp"

#include "shader/source_lines.hpp"
#include "snapshot/digest.hpp"
#include "snapshot/settings.hpp"
#include "snapshot/shader_text.hpp"
#include "snapshot/uniforms.hpp"
#include "snapshot/uploads.hpp"
#include "snapshot/words.hpp"

namespace rp::snapshot {
namespace {

constexpr std::size_t kLongestLabelBytes = 80;

std::vector<std::pair<std::string, cmd::Surface>> targetsOf(const cmd::Draw& draw) {
  std::vector<std::pair<std::string, cmd::Surface>> targets;
  targets.reserve(draw.colors.size() + 2);
  for (const cmd::ColorTarget& target : draw.colors)
    targets.emplace_back("color " + std::to_string(target.location), target.surface);
  if (draw.depth) targets.emplace_back("depth", draw.depth->surface);
  if (draw.stencil) targets.emplace_back("stencil", draw.stencil->surface);
  return targets;
}

std::string textOfNumbers(std::initializer_list<std::int64_t> numbers) {
  std::string text;
  for (const std::int64_t number : numbers)
    text.append(text.empty() ? "" : " ").append(std::to_string(number));
  return text;
}

class Summarizer {
 public:
  explicit Summarizer(const cmd::List& list) : list_(list), uploads_(list) {
    for (const cmd::Command& command : list.commands) {
      if (const auto* draw = std::get_if<cmd::Draw>(&command))
        for (const auto& [name, surface] : targetsOf(*draw)) everDrawn_.insert(surface.image);
    }
  }

  Summary run(std::span<const Footprint> footprints) {
    std::string pass;
    for (std::size_t index = 0; index < list_.commands.size(); ++index) {
      const cmd::Command& command = list_.commands[index];
      if (const auto* begin = std::get_if<cmd::BeginPass>(&command))
        pass = oneLine(begin->label, kLongestLabelBytes);
      if (std::optional<Step> step = stepOf(command, footprints[index])) {
        addSettings(command, step->facts);
        for (const cmd::Stage* stage : stagesOf(command)) addStage(*stage, *step);
        step->pass = pass;
        step->label = oneLine(step->label, kLongestLabelBytes);
        step->firstCommand = index;
        step->endCommand = index + 1;
        summary_.steps.push_back(std::move(*step));
      }
      uploads_.follow(command);
    }
    widenSharedLabels();
    return std::move(summary_);
  }

 private:
  struct Known {
    std::string key;
    std::string name;
    std::string type;
    std::vector<const ir::BufferField*> fields;
  };

  // Materials of one type may share a shader, which has the name of the first that needed it.
  void widenSharedLabels() {
    std::map<std::pair<std::string, const ir::Shader*>, std::vector<Step*>> users;
    for (Step& step : summary_.steps) {
      if (const auto* draw = std::get_if<cmd::Draw>(&list_.commands[step.firstCommand]))
        users[{step.pass, draw->vertex.shader.get()}].push_back(&step);
    }
    for (const auto& [place, steps] : users) {
      const Known& known = know(*place.second);
      if (steps.size() < 2 || known.type.empty() || known.type == known.name) continue;
      const std::string label =
          oneLine(known.name + " or another " + known.type, kLongestLabelBytes);
      for (Step* step : steps) step->label = label;
    }
  }

  // An upload is no step. It shows in the facts of the draws that use it.
  std::optional<Step> stepOf(const cmd::Command& command, const Footprint& footprint) {
    if (const auto* draw = std::get_if<cmd::Draw>(&command)) return drawStep(*draw, footprint);
    if (const auto* dispatch = std::get_if<cmd::Dispatch>(&command)) {
      const glm::uvec3 groups = dispatch->workgroups;
      return Step{.action = Action::Dispatch,
                  .label = dispatch->label,
                  .facts = {{{Topic::Geometry, "workgroups"},
                             textOfNumbers({groups.x, groups.y, groups.z})}}};
    }
    const auto* clear = std::get_if<cmd::Clear>(&command);
    if (clear != nullptr && (everDrawn_.contains(clear->surface.image) || clear->value != Texel{}))
      return Step{.action = Action::Clear,
                  .label = list_.images.at(clear->surface.image).label,
                  .facts = {{{Topic::Target, "image"}, uploads_.describe(clear->surface)}}};
    if (const auto* blit = std::get_if<cmd::Blit>(&command);
        blit && uploads_.isDrawn(blit->from.image)) {
      const auto& [a, b] = blit->fromCorners;
      const auto& [c, d] = blit->toCorners;
      return copyStep(blit->to, "from " + textOfNumbers({a.x, a.y, b.x, b.y}) + ", to " +
                                    textOfNumbers({c.x, c.y, d.x, d.y}) +
                                    (blit->filter == cmd::Filter::Linear ? ", filter linear" : ""));
    }
    if (const auto* copy = std::get_if<cmd::CopyImage>(&command);
        copy && uploads_.isDrawn(copy->from.image)) {
      const auto& [image, from, size] = copy->from;
      const glm::ivec3 to = copy->toOrigin;
      return copyStep({copy->to, to.z, list_.images.at(copy->to).format},
                      "from " + textOfNumbers({from.x, from.y, from.z}) + ", to " +
                          textOfNumbers({to.x, to.y}) + ", size " +
                          textOfNumbers({size.x, size.y, size.z}));
    }
    return std::nullopt;
  }

  Step copyStep(const cmd::Surface& to, const std::string& region) {
    return {.action = Action::Copy,
            .label = list_.images.at(to.image).label,
            .facts = {{{Topic::Target, "image"}, uploads_.describe(to)},
                      {{Topic::Raster, "region"}, region}}};
  }

  Step drawStep(const cmd::Draw& draw, const Footprint& footprint) {
    Step step{.label = draw.label, .draws = 1};
    uploads_.addGeometry(draw, step.facts);
    const glm::ivec3 canvas = list_.images.at(list_.canvas).size;
    for (const auto& [name, surface] : targetsOf(draw)) {
      step.facts[{Topic::Target, name}] = uploads_.describe(surface);
      if (list_.images.at(surface.image).size == canvas) step.box = footprint.box;
    }
    if (step.box && !step.box->empty() && list_.api != Api::WebGpu)
      step.box = {{step.box->min.x, canvas.y - 1 - step.box->max.y},
                  {step.box->max.x, canvas.y - 1 - step.box->min.y}};
    return step;
  }

  const Known& know(const ir::Shader& shader) {
    Known& known = known_[&shader];
    if (known.key.empty()) {
      known = {codeDigest(shader), ir::declaredName(shader),
               ir::definitionOf(shader, "SHADER_TYPE"), fieldsRead(shader)};
      if (!summary_.shaders.contains(known.key))
        summary_.shaders[known.key] = significantLines(shader);
    }
    return known;
  }

  void addStage(const cmd::Stage& stage, Step& step) {
    const Known& known = know(*stage.shader);
    const ir::Symbols& symbols = stage.shader->symbols;
    step.shaders.push_back(known.key);
    if (!known.name.empty()) step.label = known.name;
    // Two WGSL modules may give one name to different things.
    const auto add = [&](FactName name, const std::string& value) {
      if (step.facts.try_emplace(name, value).first->second == value) return;
      name.name += " in the fragment shader";
      step.facts[name] = value;
    };
    for (const ir::BufferField* field : known.fields) {
      const std::span bytes = bytesOf(*field, stage, uploads_.memory());
      add({Topic::Uniform, field->name}, field->number == ir::BufferField::Number::Bytes
                                             ? uploads_.digestOf(bytes)
                                             : readField(*field, bytes));
    }
    for (const auto& [name, value] : symbols.overrides)
      add({Topic::Shader, "override " + oneLine(name, kLongestLabelBytes)}, shortNumber(value));
    for (std::size_t slot = 0;
         slot < std::min(symbols.textures.size(), stage.bindings.textures.size()); ++slot)
      add({Topic::Texture, symbols.textures[slot]},
          uploads_.describe(stage.bindings.textures[slot]));
  }

  const cmd::List& list_;
  Uploads uploads_;
  std::set<cmd::ImageId> everDrawn_;
  std::map<const ir::Shader*, Known> known_;
  Summary summary_;
};

}  // namespace

Summary summarize(const cmd::List& list, std::span<const Footprint> footprints) {
  return Summarizer(list).run(footprints);
}

std::uint64_t digestOf(const Step& step) {
  Digest digest;
  digest.add(nameOf(step.action));
  for (const std::string& shader : step.shaders) digest.add(shader);
  for (const auto& [name, value] : step.facts)
    digest.add(nameOf(name.topic)).add(name.name).add(value);
  return digest.value();
}

}  // namespace rp::snapshot
