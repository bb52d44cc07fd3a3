#pragma once

#include <optional>

#include "labs/precision/spelling.hpp"
#include "shader/ir.hpp"

// A person's expression or function, lowered by the front end of its language.
namespace rp::precision {

enum class Numbers : std::uint8_t { Float, Signed, Unsigned, Boolean };

// A scalar, a vector or a matrix.
struct ValueType {
  Numbers numbers = Numbers::Float;
  int rows = 1;
  int columns = 1;

  std::string nameIn(Language language) const;
  bool operator==(const ValueType&) const = default;
};

// By its name in WGSL with no template list, such as `vec2f` or `u32`.
std::optional<ValueType> wgslTypeNamed(std::string_view name);

struct OwnParameter {
  std::string name;
  ValueType type;
};

// One scalar of a parameter.
struct OwnInput {
  std::string name;  // such as `uv.x`
  std::string parameter;
  Numbers numbers = Numbers::Float;
};
inline constexpr std::size_t kMaxOwnInputs = 32;

struct OwnFunction {
  std::string text;
  Language language = Language::Wgsl;
  // An expression has its inputs renamed, so that no name of theirs can be a reserved word.
  Pieces pieces;
  std::string name;  // of the function that is called; empty for an expression
  bool translated = false;
  std::vector<OwnParameter> parameters;
  ValueType result;
  // A fragment shader, whose input at location i is the scalar i of `inputs`.
  std::shared_ptr<const ir::Shader> shader;

  std::vector<OwnInput> inputs() const;
  // What an instruction was made from.
  const Piece& pieceAt(std::uint32_t line) const;

  // For the device: the text in its own lines, and a call that gives the bits of the result.
  std::string declarations() const;
  std::string call() const;

  // Whether the front end takes it, with whatever result.
  bool isWellTyped() const;
  // Finds the type of the result and makes the shader. Throws an InputError that marks the text.
  void lower();
};

// What stands for a parameter in an expression.
std::string parameterName(std::size_t index);
// Where the first piece of a text is, in what its front end is given.
inline constexpr std::size_t kFirstPieceLine = 3;
std::string spreadOut(const Pieces& pieces, Language language);

// The text in one language, or why it cannot be run there.
struct OwnVersion {
  std::optional<OwnFunction> function;
  std::string refusal;
};
// By Language. Throws an InputError if neither takes it. A name such as `v.z` among `named` makes
// an expression's input a vector, as it would in the text.
std::array<OwnVersion, 2> readOwnText(std::string_view text, std::span<const std::string> named);

// A WGSL expression in GLSL ES, if each part of it has a counterpart that means the same.
std::optional<Pieces> translatedToGlsl(const OwnFunction& expression);

}  // namespace rp::precision
