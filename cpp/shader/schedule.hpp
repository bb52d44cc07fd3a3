#pragma once

#include "shader/ir.hpp"

namespace rp::ir {

// The shader and the instruction are both constant, or neither is.
template <class AnyShader, class AnyInstruction, class Visit>
void forEachOperand(AnyShader& shader, AnyInstruction& instruction, Visit visit) {
  for (auto& operand : instruction.operands) {
    if (operand) visit(operand);
  }
  if (instruction.op == Op::Dot) {
    for (int i = 0; i < 2 * instruction.mode; ++i)
      visit(shader.dotOperands[instruction.immediate + i]);
  } else if (instruction.op == Op::Texture) {
    TextureAccess::forEachOperand(shader.textureAccesses[instruction.immediate], visit);
  }
}

// Finishes a shader whose body is as Builder emitted it, with one Value for each result: drops
// what nothing needs, moves what is the same in all invocations to `perDraw`, and assigns
// registers.
void schedule(Shader& shader, std::size_t valueCount);

}  // namespace rp::ir
