#include "lint/report.hpp"

#include <charconv>
#include <nlohmann/json.hpp>

#include "lint/suspects.hpp"
#include "recorded/canvas.hpp"
#include "shader/source_lines.hpp"

namespace rp::lint {
namespace {

constexpr std::array kStageNames{"vertex", "fragment", "compute"};

std::string numberText(double value) {
  if (!std::isfinite(value))
    return std::isnan(value) ? "NaN" : (value > 0 ? "infinity" : "-infinity");
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), static_cast<float>(value)).ptr};
}

// What the sighting's numbers are, as a clause. It is empty if there are none.
std::string valuesClause(Hazard hazard, const std::vector<double>& values) {
  if (values.empty()) return "";
  const std::string first = numberText(values.front());
  const std::string second = numberText(values.back());
  const std::string all = values.size() == 1 ? first : first + " and " + second;
  if ((setOf(hazard) & kOfDepth) != 0) return "its depth is " + first + ", against " + second;
  switch (hazard) {
    case Hazard::ReversedEdges: return "the edges are " + all;
    case Hazard::ReversedLimits: return "the limits are " + all;
    case Hazard::ZeroLength: return "the length is " + second;
    case Hazard::Singular: return "the determinant is " + second;
    case Hazard::Index: return "the index is " + first + ", of " + second + " elements";
    case Hazard::TexelFetch: return "the texel is " + first + ", " + second;
    case Hazard::ImplicitLevel: return "the coordinates are " + all;
    case Hazard::NearestTexel: return "the lookup is at " + all + " texels";
    case Hazard::Extrapolated: return "it is " + first + ", and the nearest corner has " + second;
    case Hazard::Trigonometry:
    case Hazard::LowPrecision:
    case Hazard::Rounding: return "a result of " + first + " may be " + second;
    default: return (values.size() == 1 ? "the operand is " : "the operands are ") + all;
  }
}

std::optional<PixelXy> uprightPixel(const cmd::List& list, const Sighting& sighting) {
  const auto* draw = std::get_if<cmd::Draw>(&list.commands[sighting.command]);
  if (draw == nullptr || !sighting.pixel || (draw->colors.empty() && !draw->depth))
    return std::nullopt;
  const glm::ivec2 size(
      list.images[(draw->colors.empty() ? draw->depth->surface : draw->colors[0].surface).image]
          .size);
  return pixelAt(uprightIndex(list, size, sighting.pixel->y * size.x + sighting.pixel->x),
                 {size.x, size.y});
}

Json findingJson(const cmd::List& list, const Finding& finding) {
  const auto& [site, sighting, pixels] = finding;
  const HazardText text = textOf(site.hazard);
  const std::optional<PixelXy> pixel = uprightPixel(list, sighting);
  std::string message(text.what);
  if (const std::string clause = valuesClause(site.hazard, sighting.values); !clause.empty()) {
    message += pixel ? " At pixel " + std::to_string(pixel->x) + "," + std::to_string(pixel->y)
                     : " In this draw";
    if (sighting.line != 0 && sighting.line != site.line)
      message += ", on line " + std::to_string(sighting.line) + ",";
    message += " " + clause +
               (sighting.isBorderline ? ", which another device may round past the edge." : ".");
  }
  Json values = Json::array();
  for (const double value : sighting.values)
    values.push_back(std::isfinite(value) ? Json(value) : Json(numberText(value)));

  const cmd::Command& command = list.commands[sighting.command];
  const auto isDraw = [](const cmd::Command& each) {
    return std::holds_alternative<cmd::Draw>(each);
  };
  const bool hasLine = site.line != 0;
  return {{"kind", text.kind},
          {"pixels", countOf(pixels)},
          {"draw", isDraw(command) ? Json(std::ranges::count_if(
                                         std::span(list.commands).first(sighting.command), isDraw))
                                   : Json()},
          {"label", ir::labelOf(command)},
          {"stage", (setOf(site.hazard) & kOfDepth) != 0 && !hasLine
                        ? Json()
                        : Json(kStageNames[static_cast<int>(site.shader->stage)])},
          {"line", hasLine ? Json(site.line) : Json()},
          {"source", hasLine ? Json(textOfLine(*site.shader, site.line)) : Json()},
          {"pixel", pixel ? Json{{"x", pixel->x}, {"y", pixel->y}} : Json()},
          {"values", values},
          {"message", message},
          {"fix", text.fix}};
}

PixelMap wholeMap(const Findings& findings) {
  PixelMap map(findings.picture.pixels.size());
  for (const Finding& finding : findings.list) include(map, finding.pixels);
  return map;
}

}  // namespace

Json reportOf(const cmd::List& list, const Findings& findings) {
  Json all = Json::array();
  for (const Finding& finding : findings.list) all.push_back(findingJson(list, finding));
  return {{"verdict", all.empty() ? "pass" : "fail"},
          {"width", findings.picture.size.width},
          {"height", findings.picture.size.height},
          {"pixels", countOf(wholeMap(findings))},
          {"noise", countOf(findings.noise)},
          {"notes", list.warnings},
          {"findings", all}};
}

Picture paintMap(const Findings& findings, std::optional<std::size_t> only) {
  const PixelMap marked = only ? findings.list.at(*only).pixels : wholeMap(findings);
  return Picture::paint(findings.picture.size, [&](std::size_t i) -> Rgba8 {
    if (marked[i] != 0) return {230, 40, 30, 255};
    if (!only && i < findings.noise.size() && findings.noise[i] != 0) return {90, 150, 255, 255};
    return faded(findings.picture.pixels[i]);
  });
}

}  // namespace rp::lint
