#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace rp {

// An enum that appears in files and reports declares `constexpr auto namesOf(Enum)`, which returns
// its names in the order of its enumerators.
template <class... Text>
constexpr auto nameList(Text... names) {
  return std::array<std::string_view, sizeof...(names)>{names...};
}

template <class Enum>
constexpr std::string_view nameOf(Enum value) {
  return namesOf(Enum{})[static_cast<std::size_t>(value)];
}

template <class Enum>
constexpr auto allOf() {
  std::array<Enum, namesOf(Enum{}).size()> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Enum>(i);
  return values;
}

template <class Enum>
constexpr std::optional<Enum> fromName(std::string_view name) {
  for (const Enum value : allOf<Enum>()) {
    if (nameOf(value) == name) return value;
  }
  return std::nullopt;
}

// What to tell someone who wrote `word`: the closest of `choices` if one is close, else all of
// them.
std::string suggestion(std::string_view word, std::span<const std::string_view> choices);

// `text` in quotes, shortened if it is long.
std::string inQuotes(std::string_view text);

// A number for a message, to six significant digits.
std::string shortNumber(double value);

}  // namespace rp
