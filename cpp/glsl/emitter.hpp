#pragma once

#include <span>

#include "glsl/tokens.hpp"
#include "glsl/types.hpp"
#include "shader/library.hpp"

namespace rp::glsl {

using ir::Op;
using ir::Value;
using ir::Values;

// What an expression gives.
struct Operand {
  Type type;
  Precision precision = Precision::None;
  // Of a constant expression. A compiler works it out in float32 whatever its precision is, so it
  // is rounded only when it meets something else.
  bool constant = false;
  Values scalars;
};

// The Builder of one shader, with GLSL's rules of precision.
class Emitter : public ir::Builder {
 public:
  Emitter(ir::Stage stage, std::shared_ptr<const std::string> source, Precision floatPrecision)
      : Builder(stage, std::move(source)), floatPrecision_(floatPrecision) {
    keepUndefinedConstants();
  }

  void moveTo(std::uint32_t line);
  std::uint32_t line() const { return line_; }
  [[noreturn]] void refuse(const std::string& reason) const { glsl::refuse(line_, reason); }
  // Inlining can make a short text into endless work, even where it gives no instruction.
  void spend(std::size_t steps);

  void computeAt(Precision precision);
  void computeFor(const Operand& result);
  // Starts an operation at the highest precision among its operands, and rounds those that a device
  // would. Gives a result that still lacks its type and scalars.
  Operand beginOperation(std::span<Operand> operands);
  // As a variable of this precision would hold it.
  Values rounded(const Operand& operand, Precision precision);
  Value relaxed(Value value, const Leaf& leaf);

  Value converted(Value value, Base from, Base to);
  // An integer that GLSL ES does not define where the condition holds.
  Value undefinedIf(Value condition, Value value);
  Value zero(Base base) { return constant(glsl::kindOf(base), 0); }
  // Refuses anything but an integer that is known by now.
  std::int32_t knownInteger(Value value, std::string_view what) const;

 private:
  Precision floatPrecision_;
  std::uint32_t line_ = 1;
  std::size_t spent_ = 0;
};

}  // namespace rp::glsl
