#pragma once

#include <string>
#include <vector>

#include "numeric/builtins.hpp"

namespace rp::precision {

// A shader has this many inputs, called a to g.
inline constexpr std::size_t kMaxVariables = 7;
using Inputs = std::array<double, kMaxVariables>;

// The formula that bounds one of the lab's own probes.
struct Expression {
  enum class Kind : std::uint8_t {
    Number,
    Variable,
    Negate,
    Add,
    Subtract,
    Multiply,
    Divide,
    Call
  };

  Kind kind = Kind::Number;
  double number = 0;
  std::size_t index = 0;  // of a variable, or into builtins()
  std::vector<Expression> operands;

  // In float64.
  double value(const Inputs& inputs) const;
};

// A scalar WGSL expression in a to g, which may call the hidden builtins.
Expression parseModel(std::string_view text);

}  // namespace rp::precision
