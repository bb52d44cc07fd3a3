#include "base/text_lines.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/names.hpp"

namespace rp {

void TextLine::refuse(const std::string& reason) const {
  throw InputError("line " + std::to_string(number) + ": " + reason);
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n\v\f";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kSpace)));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

double readNumber(const std::string& field) {
  char* end = nullptr;
  const double value = std::strtod(field.c_str(), &end);
  if (field.empty() || end != field.c_str() + field.size() ||
      field.find_first_of("xX") != std::string::npos) {
    throw InputError(
        inQuotes(field) + " is not a number" +
        (*end == ',' ? "; write a decimal point, and spaces between numbers, not a comma" : ""));
  }
  if (!std::isfinite(value)) throw InputError(inQuotes(field) + " is not a finite number");
  if (std::abs(value) > limits::kMaxMagnitude) {
    throw InputError(inQuotes(field) + " is larger than the limit of " +
                     shortNumber(limits::kMaxMagnitude));
  }
  return value;
}

double TextLine::numberAt(std::size_t index) const {
  try {
    return readNumber(fields[index]);
  } catch (const InputError& error) {
    refuse(error.what());
  }
}

std::string TextLine::textFrom(std::size_t first) const {
  std::string text;
  for (std::size_t i = first; i < fields.size(); ++i) (text += i > first ? " " : "") += fields[i];
  return text;
}

bool TextLines::next(TextLine& line) {
  constexpr std::string_view kSpace = " \t\f\v";
  line.fields.clear();
  while (!rest_.empty()) {
    const std::size_t length = std::min(rest_.find_first_of("\r\n"), rest_.size());
    std::string_view text = rest_.substr(0, length);
    rest_.remove_prefix(length);
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
    ++linesRead_;
    if (line.fields.empty()) line.number = linesRead_;
    if (linesRead_ == 1 && text.find('\0') != std::string_view::npos)
      line.refuse("this is not UTF-8 text; save the file as UTF-8");

    text = text.substr(0, text.find_last_not_of(kSpace) + 1);
    bool goesOn = text.ends_with('\\');
    if (goesOn) text.remove_suffix(1);
    for (std::size_t at = text.find_first_not_of(kSpace); at != std::string_view::npos;) {
      if (text[at] == '#') {
        goesOn = false;
        break;
      }
      const std::size_t end = text.find_first_of(kSpace, at);
      line.fields.emplace_back(text.substr(at, end - at));
      at = text.find_first_not_of(kSpace, end);
    }
    if (!goesOn && !line.fields.empty()) return true;
  }
  return !line.fields.empty();
}

}  // namespace rp
