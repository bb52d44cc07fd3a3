#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace rp {

// Without the white space at either end.
std::string_view trimmed(std::string_view text);

// Throws an InputError unless `field` is a finite decimal number within the core's limit.
double readNumber(const std::string& field);

// One line of a line-based format, split at white space, without its `#` comment.
struct TextLine {
  int number = 0;  // from 1
  std::vector<std::string> fields;

  [[noreturn]] void refuse(const std::string& reason) const;
  double numberAt(std::size_t index) const;
  // The fields from `first` on, joined by single spaces.
  std::string textFrom(std::size_t first) const;
};

// Walks through a text's lines that are not blank. Lines end in LF, CRLF or CR, and one that ends
// in a backslash goes on in the next.
class TextLines {
 public:
  explicit TextLines(std::string_view text) : rest_(text) {}

  // False at the end of the text.
  bool next(TextLine& line);
  int linesRead() const { return linesRead_; }

 private:
  std::string_view rest_;
  int linesRead_ = 0;
};

}  // namespace rp
