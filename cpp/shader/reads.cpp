#include "shader/reads.hpp"

namespace rp::ir {

std::set<std::size_t> offsetsRead(const Shader& shader, std::uint32_t slot) {
  std::set<std::size_t> offsets;
  std::vector<Word> knownParts(shader.registerCount);
  const auto known = [&](Value value) { return value ? knownParts.at(value.id) : Word{0}; };
  for (const auto* list : {&shader.perDraw, &shader.body}) {
    for (const Instruction& instruction : *list) {
      const auto operand = [&](int at) { return known(instruction.operands[at]); };
      Word part = 0;
      if (instruction.op == Op::Constant) part = instruction.immediate;
      if (instruction.op == Op::IntAdd || instruction.op == Op::Or) part = operand(0) + operand(1);
      if (instruction.op == Op::IntMultiply) part = operand(0) * operand(1);
      const bool reads = instruction.op == Op::LoadBuffer || instruction.op == Op::Atomic;
      if (reads && instruction.immediate == slot) offsets.insert(operand(0));
      if (instruction.result) knownParts.at(instruction.result.id) = part;
    }
  }
  return offsets;
}

}  // namespace rp::ir
