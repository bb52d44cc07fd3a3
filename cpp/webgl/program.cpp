#include "webgl/program.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "shader/reads.hpp"

namespace rp::webgl {
namespace {

// Which element of the uniform `array` a name means: `lights[2]` is element 2 of `lights`.
std::optional<std::size_t> elementNamed(std::string_view name, std::string_view array) {
  if (!name.starts_with(array)) return std::nullopt;
  name.remove_prefix(array.size());
  if (name.empty()) return 0;
  if (name.size() < 3 || name.front() != '[' || name.back() != ']') return std::nullopt;
  std::uint16_t index = 0;
  const auto [end, error] = std::from_chars(&name[1], &name.back(), index);
  if (error != std::errc() || end != &name.back()) return std::nullopt;
  return index;
}

Word uniformWord(glsl::Scalar scalar, const Json& value, bool givenAsFloat) {
  const Word word = givenAsFloat ? wordOf(floatOf(value)) : static_cast<Word>(intOf(value));
  if (scalar != glsl::Scalar::Bool) return word;
  return (givenAsFloat ? asFloat(word) != 0 : word != 0) ? 1 : 0;
}

glsl::LinkedProgram linkSources(const Json& link, const CallLog& log,
                                std::vector<std::string> extensions) {
  const Json& header = *log.header;
  const bool hasDrawBuffers =
      log.api != "webgl" || std::ranges::count(extensions, "WEBGL_draw_buffers") > 0;
  glsl::Sources sources{
      .vertex = link.at("vertex").get<std::string>(),
      .fragment = link.at("fragment").get<std::string>(),
      .extensions = std::move(extensions),
      .maxDrawBuffers =
          hasDrawBuffers ? static_cast<int>(integerOf(header.at("maxDrawBuffers"), 1, 16)) : 1};
  for (const auto& [name, value] : header.at("shaderConstants").items())
    sources.builtInConstants[name] = intOf(value);
  for (const auto& [name, location] : link.at("attributes").items())
    sources.attributeLocations[name] = static_cast<std::uint32_t>(integerOf(location, 0, 255));
  for (const Json& name : link.at("feedbackVaryings"))
    sources.feedbackVaryings.push_back(name.get<std::string>());
  return glsl::link(sources);
}

}  // namespace

Program::Program(const Json& link, const CallLog& log, std::vector<std::string> extensions)
    : linked_(linkSources(link, log, std::move(extensions))), values_(linked_.uniformBytes) {
  offsetsRead_ = ir::offsetsRead(*linked_.vertex, 0);
  offsetsRead_.merge(ir::offsetsRead(*linked_.fragment, 0));
  for (const auto& outputs : linked_.feedbackOutputs) {
    if (feedback_.empty() || link.at("separate").get<bool>()) feedback_.emplace_back();
    feedback_.back().insert(feedback_.back().end(), outputs.begin(), outputs.end());
  }
}

int Program::unitOf(std::uint32_t slot) const {
  const auto found = units_.find(slot);
  return found == units_.end() ? 0 : found->second;
}

bool Program::reads(const std::string& name) const {
  for (const glsl::Uniform& uniform : linked_.uniforms) {
    const auto element = elementNamed(name, uniform.name);
    if (!element || std::cmp_greater_equal(*element, uniform.arrayLength)) continue;
    const std::size_t bytes = sizeof(Word) * uniform.rows * uniform.columns;
    const std::size_t start = uniform.offset + *element * bytes;
    return offsetsRead_.lower_bound(start) != offsetsRead_.lower_bound(start + bytes);
  }
  return std::ranges::any_of(linked_.samplers, [&](const glsl::SamplerUniform& sampler) {
    return elementNamed(name, sampler.name) == std::size_t{0};
  });
}

void Program::setUniform(const std::string& setter, const std::string& name, const Json& values,
                         bool transpose) {
  for (const glsl::SamplerUniform& sampler : linked_.samplers) {
    const auto first = elementNamed(name, sampler.name);
    for (std::size_t i = 0;
         first && i < values.size() && std::cmp_less(*first + i, sampler.arrayLength); ++i)
      units_[static_cast<std::uint32_t>(sampler.firstSlot + *first + i)] = intOf(values.at(i));
  }
  const bool givenAsFloat = setter.ends_with("f") || setter.ends_with("fv");
  for (const glsl::Uniform& uniform : linked_.uniforms) {
    const auto first = elementNamed(name, uniform.name);
    if (!first) continue;
    const auto rows = static_cast<std::size_t>(uniform.rows);
    const auto columns = static_cast<std::size_t>(uniform.columns);
    const std::size_t scalars = rows * columns;
    const std::size_t end =
        std::min<std::size_t>(uniform.arrayLength, *first + values.size() / scalars);
    for (std::size_t element = *first; element < end; ++element) {
      for (std::size_t i = 0; i < scalars; ++i) {
        const std::size_t given = transpose ? i % rows * columns + i / rows : i;
        const Word word = uniformWord(
            uniform.scalar, values.at((element - *first) * scalars + given), givenAsFloat);
        std::memcpy(&values_[uniform.offset + (element * scalars + i) * sizeof word], &word,
                    sizeof word);
      }
    }
    copy_.reset();
  }
}

cmd::BufferSlice Program::uniforms(Objects& objects) {
  if (!copy_) copy_ = objects.addBuffer("uniforms", values_.size(), values_);
  return *copy_;
}

}  // namespace rp::webgl
