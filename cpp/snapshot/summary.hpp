#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "gpu/commands.hpp"
#include "replay/draw.hpp"

// What a page asked for in one frame, in its own names and as text. It is what a baseline keeps,
// and what two frames are compared by when their pictures differ. It never decides a verdict.
namespace rp::snapshot {

// What a fact, or a change, is about. Of changes with equal effects, the earlier kind comes first.
// clang-format off
enum class Topic : std::uint8_t {
  Canvas, Uniform, Sampler, Blend, Depth, Stencil, Raster, Clear, DrawOrder, Texture, Target, Shader,
  Geometry, DrawRemoved, DrawAdded, Folded, Unknown,
};
constexpr auto namesOf(Topic) {
  return nameList("canvas", "uniform", "sampler", "blend", "depth", "stencil", "raster", "clear",
                  "draw-order", "texture", "target", "shader", "geometry", "draw-removed",
                  "draw-added", "folded", "unknown");
}
// clang-format on

struct FactName {
  Topic topic = Topic::Uniform;
  std::string name;

  auto operator<=>(const FactName&) const = default;
};

// A value is never empty. One that starts with # is only a digest of the data.
using Facts = std::map<FactName, std::string>;

// Several is a run of steps that an abridged baseline keeps only a digest of.
enum class Action : std::uint8_t { Draw, Dispatch, Clear, Copy, Several };
constexpr auto namesOf(Action) {
  return nameList("draw", "dispatch", "clear", "copy", "several");
}

struct Step {
  Action action = Action::Draw;
  std::string pass;  // this and the label are for people, and are not compared
  std::string label;
  std::vector<std::string> shaders;  // keys of the summary's
  Facts facts;
  // Around what it drew, in the upright picture. Only for a target of the canvas's size.
  std::optional<PixelBox> box;
  std::size_t draws = 0;
  // The list's commands that it stands for. A baseline does not keep them.
  std::size_t firstCommand = 0;
  std::size_t endCommand = 0;
};

struct ShaderLine {
  std::string text;
  std::uint32_t number = 0;  // in the source; a baseline does not keep it
};

struct Summary {
  std::vector<Step> steps;
  // By a digest of the compiled code, so a new name or comment makes no new shader.
  std::map<std::string, std::vector<ShaderLine>> shaders;
};

// `footprints` has one for each command.
Summary summarize(const cmd::List& list, std::span<const Footprint> footprints);

std::uint64_t digestOf(const Step& step);

}  // namespace rp::snapshot
