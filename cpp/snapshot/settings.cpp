#include "snapshot/settings.hpp"

#include "shader/ir.hpp"
#include "snapshot/words.hpp"

namespace rp::cmd {

// clang-format off
constexpr auto namesOf(Filter) { return nameList("nearest", "linear"); }
constexpr auto namesOf(Wrap) { return nameList("clamp-to-edge", "repeat", "mirror-repeat"); }
constexpr auto namesOf(BlendOp) { return nameList("add", "subtract", "reverse-subtract", "min", "max"); }
constexpr auto namesOf(Compare) {
  return nameList("never", "less", "equal", "less-equal", "greater", "not-equal", "greater-equal",
                  "always");
}
constexpr auto namesOf(StencilOp) {
  return nameList("keep", "zero", "replace", "invert", "increment-clamp", "decrement-clamp",
                  "increment-wrap", "decrement-wrap");
}
constexpr auto namesOf(BlendFactor) {
  return nameList("zero", "one", "src", "one-minus-src", "src-alpha", "one-minus-src-alpha", "dst",
                  "one-minus-dst", "dst-alpha", "one-minus-dst-alpha", "src-alpha-saturated",
                  "constant", "one-minus-constant", "constant-alpha", "one-minus-constant-alpha");
}
// clang-format on

}  // namespace rp::cmd

namespace rp::snapshot {
namespace {

// A setting's text is a list of parts, such as `compare less, write yes`. One function describes
// the parts of each setting, both to write them and to read them.
class Parts {
 public:
  Parts() = default;
  explicit Parts(std::string_view text) : reads_(true) {
    for (const std::string_view part : split(text, ", ")) {
      std::vector<std::string_view> words = split(part, " ");
      given_[words[0]] = {words.begin() + 1, words.end()};
    }
  }

  template <class... Values>
  void always(std::string_view name, Values&... values) {
    if (!reads_) return parts_.push_back(join({std::string(name), write(values)...}, " "));
    std::vector<std::string_view>& words = given_[name];
    words.resize(sizeof...(values));
    auto word = words.begin();
    (read(*word++, values), ...);
  }

  // A part that is left out while it has its usual value.
  template <class Value>
  void unless(std::string_view name, Value& value, std::type_identity_t<Value> usual) {
    if (reads_ ? given_.contains(name) : value != usual) return always(name, value);
    value = usual;
  }

  // Whether the parts of an optional setting follow. `name` is one of them.
  template <class Value>
  bool has(std::optional<Value>& setting, std::string_view name) {
    if (reads_) setting = given_.contains(name) ? std::optional(Value{}) : std::nullopt;
    if (!setting) parts_.emplace_back("off");
    return setting.has_value();
  }

  std::string text() const { return parts_.empty() ? "off" : join(parts_, ", "); }

 private:
  template <class Value>
  static std::string write(const Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      return std::string(nameOf(value));
    } else if constexpr (std::is_same_v<Value, bool>) {
      return value ? "yes" : "no";
    } else if constexpr (std::is_same_v<Value, float>) {
      return textOfFloat(value);
    } else if constexpr (std::is_integral_v<Value>) {
      return std::to_string(value);
    } else {
      return value ? write(*value) : "none";
    }
  }

  template <class Value>
  static void read(std::string_view word, Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      value = fromName<Value>(word).value_or(value);
    } else if constexpr (std::is_same_v<Value, bool>) {
      value = word == "yes";
    } else if constexpr (std::is_same_v<Value, float>) {
      value = floatOfText(word);
    } else if constexpr (std::is_integral_v<Value>) {
      value = static_cast<Value>(std::strtoll(std::string(word).c_str(), nullptr, 10));
    } else {
      value = fromName<typename Value::value_type>(word);
    }
  }

  bool reads_ = false;
  std::vector<std::string> parts_;
  std::map<std::string_view, std::vector<std::string_view>> given_;
};

void describe(Parts& parts, cmd::Sampler& sampler) {
  const cmd::Sampler usual;
  parts.always("magFilter", sampler.magFilter);
  parts.always("minFilter", sampler.minFilter);
  parts.always("mipmapFilter", sampler.mipFilter);
  parts.always("wrap", sampler.wrap[0], sampler.wrap[1], sampler.wrap[2]);
  parts.unless("minLod", sampler.minLod, usual.minLod);
  parts.unless("maxLod", sampler.maxLod, usual.maxLod);
  parts.unless("compare", sampler.compare, usual.compare);
  parts.unless("anisotropy", sampler.maxAnisotropy, usual.maxAnisotropy);
}

void describe(Parts& parts, cmd::ColorTarget& target) {
  if (parts.has(target.blend, "color")) {
    auto& [color, alpha, constant] = *target.blend;
    parts.always("color", color.op, color.source, color.destination);
    parts.always("alpha", alpha.op, alpha.source, alpha.destination);
    constexpr std::array kNames{"constantRed", "constantGreen", "constantBlue", "constantAlpha"};
    for (int i = 0; i < 4; ++i) parts.unless(kNames[i], constant[i], 0);
  }
  parts.unless("writeMask", target.writeMask, cmd::kAllChannels);
}

void describe(Parts& parts, cmd::StencilFace& face) {
  parts.always("compare", face.compare);
  parts.always("reference", face.reference);
  parts.always("ops", face.fail, face.depthFail, face.pass);
  parts.unless("readMask", face.readMask, 0xff);
  parts.unless("writeMask", face.writeMask, 0xff);
}

void describe(Parts& parts, cmd::DepthTarget& depth) {
  parts.always("compare", depth.compare);
  parts.always("write", depth.write);
}

void describe(Parts& parts, cmd::DepthBias& bias) {
  parts.unless("constant", bias.constant, 0);
  parts.unless("slopeScale", bias.slopeScale, 0);
  parts.unless("clamp", bias.clamp, 0);
}

void describe(Parts& parts, cmd::Viewport& viewport) {
  parts.always("origin", viewport.originPx.x, viewport.originPx.y);
  parts.always("size", viewport.sizePx.x, viewport.sizePx.y);
  parts.unless("minDepth", viewport.minDepth, 0);
  parts.unless("maxDepth", viewport.maxDepth, 1);
}

void describe(Parts& parts, std::optional<cmd::Rect>& scissor) {
  if (!parts.has(scissor, "size")) return;
  parts.always("origin", scissor->origin.x, scissor->origin.y);
  parts.always("size", scissor->size.x, scissor->size.y);
  scissor->origin = glm::clamp(scissor->origin, -(1 << 29), 1 << 29);
  scissor->size = glm::clamp(scissor->size, 0, 1 << 30);
}

void describe(Parts& parts, cmd::Rasterization& state) {
  parts.always("cullBack", state.cullsBack);
  parts.unless("cullFront", state.cullsFront, false);
  parts.always("frontIsCcw", state.frontIsCounterClockwise);
  parts.unless("clipDepth", state.clipsDepth, true);
  parts.unless("lineWidth", state.lineWidthPx, 1);
  parts.unless("sampleMask", state.sampleMask, 0xffffffff);
  parts.unless("alphaToCoverage", state.alphaToCoverage, false);
  parts.unless("discardAll", state.discardsAll, false);
}

void describe(Parts& parts, cmd::Clear& clear) {
  const FormatTraits& traits = traitsOf(clear.surface.format);
  Texel& value = clear.value;
  if (traits.kind() == Kind::Integer) {
    parts.always("value", value[0], value[1], value[2], value[3]);
  } else {
    auto reals = std::bit_cast<std::array<float, 4>>(value);
    if (traits.depth) {
      parts.always("value", reals[0]);
    } else {
      parts.always("value", reals[0], reals[1], reals[2], reals[3]);
    }
    value = std::bit_cast<Texel>(reals);
  }
  const int allBits = clear.surface.format == TexelFormat::Stencil8 ? 0xff : cmd::kAllChannels;
  clear.writeMask &= allBits;
  parts.unless("writeMask", clear.writeMask, allBits);
}

// Calls `visit` with the name of each setting, and something that `describe` takes.
template <class Visit>
void forEachSetting(cmd::Command& command, Visit visit) {
  const auto visitSamplers = [&](cmd::Stage& stage) {
    if (!stage.shader) return;
    const std::vector<std::string>& names = stage.shader->symbols.samplers;
    for (std::size_t slot = 0; slot < std::min(names.size(), stage.bindings.samplers.size());
         ++slot)
      visit({Topic::Sampler, names[slot]}, stage.bindings.samplers[slot]);
  };
  if (auto* draw = std::get_if<cmd::Draw>(&command)) {
    visitSamplers(draw->vertex);
    visitSamplers(draw->fragment);
    for (cmd::ColorTarget& target : draw->colors)
      visit({Topic::Blend, "target " + std::to_string(target.location)}, target);
    if (draw->depth) visit({Topic::Depth, "test"}, *draw->depth);
    if (draw->depth) visit({Topic::Depth, "bias"}, draw->rasterization.depthBias);
    if (draw->stencil) visit({Topic::Stencil, "front"}, draw->stencil->front);
    if (draw->stencil) visit({Topic::Stencil, "back"}, draw->stencil->back);
    visit({Topic::Raster, "state"}, draw->rasterization);
    visit({Topic::Raster, "viewport"}, draw->rasterization.viewport);
    visit({Topic::Raster, "scissor"}, draw->rasterization.scissor);
  } else if (auto* dispatch = std::get_if<cmd::Dispatch>(&command)) {
    visitSamplers(dispatch->compute);
  } else if (auto* clear = std::get_if<cmd::Clear>(&command)) {
    visit({Topic::Clear, "value"}, *clear);
    visit({Topic::Raster, "scissor"}, clear->scissor);
  }
}

}  // namespace

void addSettings(const cmd::Command& command, Facts& facts) {
  cmd::Command copy = command;
  forEachSetting(copy, [&](FactName name, auto& setting) {
    Parts parts;
    describe(parts, setting);
    facts[std::move(name)] = parts.text();
  });
}

bool restoreSetting(cmd::Command& command, const FactName& name, std::string_view value) {
  bool found = false;
  forEachSetting(command, [&](const FactName& own, auto& setting) {
    if (own != name) return;
    Parts parts(value);
    describe(parts, setting);
    found = true;
  });
  return found;
}

}  // namespace rp::snapshot
