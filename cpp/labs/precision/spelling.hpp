#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "numeric/interval.hpp"

// A front end knows where things are by their line alone. So it is given a person's text with each
// token on a line of its own, and a line in an error or an instruction then names one token.
namespace rp::precision {

// A token, or a whole directive of GLSL's preprocessor.
struct Piece {
  std::string text;
  std::size_t offset = 0;  // in bytes, of what it stands for in the person's text
  std::size_t length = 0;
  bool isName = false;
  bool inTemplate = false;  // of WGSL, or one of the angle brackets
};
using Pieces = std::vector<Piece>;

// The same length, with blanks for a byte order mark and a #version, and only LF to end a line.
std::string tidied(std::string_view text);
Pieces piecesOf(std::string_view text, Language language);
std::string joined(const Pieces& pieces, char separator);

// Both count from 1.
struct LineAndColumn {
  std::size_t line = 1;
  std::size_t column = 1;
};
LineAndColumn positionOf(std::string_view text, std::size_t offset);

// The message starts with the columns, after the line if the text has several.
[[noreturn]] void refusePiece(std::string_view text, const Piece& piece, const std::string& reason);

// For a front end's error about `pieces`, of which the first was on `firstLine`.
[[noreturn]] void refuseAsWritten(std::string_view text, const Pieces& pieces,
                                  std::size_t firstLine, const std::string& message);

}  // namespace rp::precision
