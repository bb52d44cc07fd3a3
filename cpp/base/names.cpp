#include "base/names.hpp"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <numeric>
#include <vector>

namespace rp {
namespace {

constexpr std::size_t kLongestQuote = 60;

// Levenshtein distance, ignoring case.
std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j - 1]));
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view word, std::span<const std::string_view> choices) {
  word = word.substr(0, kLongestQuote);
  const auto distance = [&](std::string_view choice) {
    return word.size() >= 3 && choice.starts_with(word) ? 1 : editDistance(word, choice);
  };
  const auto closest = std::ranges::min_element(choices, {}, distance);
  if (closest != choices.end() && distance(*closest) <= std::min<std::size_t>(2, word.size() / 2)) {
    return "did you mean " + inQuotes(*closest) + "?";
  }
  std::string list;
  for (const std::string_view choice : choices) (list += list.empty() ? "" : ", ") += choice;
  return "expected one of: " + list;
}

std::string inQuotes(std::string_view text) {
  return '"' + std::string(text.substr(0, kLongestQuote)) +
         (text.size() > kLongestQuote ? "...\"" : "\"");
}

std::string shortNumber(double value) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.6g", value);
  return text.data();
}

}  // namespace rp
