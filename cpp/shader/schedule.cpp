#include "shader/schedule.hpp"

#include <algorithm>

#include "shader/operations.hpp"

namespace rp::ir {
namespace {

bool isControl(Op op) {
  return op >= Op::If;
}

bool writesMemory(const Shader& shader, const Instruction& instruction) {
  if (instruction.op == Op::Texture)
    return shader.textureAccesses[instruction.immediate].action == TextureAction::Store;
  return instruction.op == Op::StoreBuffer || instruction.op == Op::Atomic;
}

// Marks from the outputs and the side effects, through operands and through the variables that
// needed instructions read.
void dropDeadCode(Shader& shader, std::size_t valueCount) {
  std::vector<Instruction>& body = shader.body;
  std::vector<std::uint32_t> definedAt(valueCount);
  std::vector<std::vector<std::uint32_t>> storesTo(shader.variables.size());
  std::vector<bool> needed(body.size());
  std::vector<bool> isRead(shader.variables.size());
  std::vector<std::uint32_t> pending;
  const auto need = [&](std::uint32_t at) {
    if (!needed[at]) pending.push_back(at);
    needed[at] = true;
  };
  const auto read = [&](std::uint32_t variable) {
    if (!isRead[variable]) std::ranges::for_each(storesTo[variable], need);
    isRead[variable] = true;
  };

  for (std::uint32_t at = 0; at < body.size(); ++at) {
    const Instruction& instruction = body[at];
    if (instruction.result) definedAt[instruction.result.id] = at;
    if (instruction.op == Op::Store) storesTo[instruction.immediate].push_back(at);
    if (isControl(instruction.op) || instruction.op == Op::Barrier ||
        instruction.op == Op::StoreIndexed || writesMemory(shader, instruction)) {
      need(at);
    }
  }
  for (const Output& output : shader.outputs) read(output.variable.id);
  while (!pending.empty()) {
    Instruction& instruction = body[pending.back()];
    pending.pop_back();
    forEachOperand(shader, instruction, [&](Value operand) { need(definedAt[operand.id]); });
    if (instruction.op == Op::Load || instruction.op == Op::LoadIndexed) {
      for (std::uint32_t i = 0; i < instruction.extent; ++i) read(instruction.immediate + i);
    }
  }
  std::size_t kept = 0;
  for (std::size_t at = 0; at < body.size(); ++at) {
    if (needed[at]) body[kept++] = body[at];
  }
  body.resize(kept);
}

// Gives whether each value is kept in a register of its own, outside the body.
std::vector<bool> hoist(Shader& shader, std::size_t valueCount) {
  std::vector<bool> uniform(valueCount);
  std::vector<bool> pinned(valueCount);
  shader.inputRegisters.assign(shader.inputs.size(), {});
  std::erase_if(shader.body, [&](Instruction& instruction) {
    const Op op = instruction.op;
    const bool guardsOperands =
        op == Op::Guard && static_cast<Rule>(instruction.mode) != Rule::NotReached;
    bool same = isScalarOperation(op) || op == Op::Constant || guardsOperands || op == Op::Dot ||
                op == Op::BufferSize || (op == Op::LoadBuffer && instruction.mode != 0);
    forEachOperand(shader, instruction, [&](Value operand) { same = same && uniform[operand.id]; });
    if (op == Op::Input) {
      shader.inputRegisters[instruction.immediate] = instruction.result;
    } else if (same) {
      uniform[instruction.result.id] = true;
      shader.perDraw.push_back(instruction);
    } else {
      return false;
    }
    pinned[instruction.result.id] = true;
    return true;
  });
  return pinned;
}

void sortUnique(std::vector<std::uint32_t>& ids) {
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
}

// An Exit's `extent` becomes the depth of the block that it leaves.
void findConstructs(Shader& shader) {
  std::vector<std::uint32_t> open;
  const auto assigned = [&]() -> std::vector<std::uint32_t>& {
    return open.empty() ? shader.assigned : shader.constructs[open.back()].assigned;
  };
  for (std::uint32_t at = 0; at < shader.body.size(); ++at) {
    Instruction& instruction = shader.body[at];
    const Op op = instruction.op;
    if (op == Op::If || op == Op::Block || op == Op::Loop) {
      open.push_back(instruction.immediate);
    } else if (op == Op::Else) {
      shader.constructs[open.back()].elseAt = at;
    } else if (op == Op::Exit) {
      instruction.extent = std::ranges::find(open, instruction.immediate) - open.begin();
    } else if (op == Op::End) {
      Construct& construct = shader.constructs[open.back()];
      open.pop_back();
      construct.endAt = at;
      if (construct.elseAt == 0) construct.elseAt = at;
      sortUnique(construct.assigned);
      assigned().insert(assigned().end(), construct.assigned.begin(), construct.assigned.end());
    } else if (op == Op::Store || op == Op::StoreIndexed) {
      for (std::uint32_t i = 0; i < instruction.extent; ++i)
        assigned().push_back(instruction.immediate + i);
      if (op == Op::StoreIndexed) sortUnique(assigned());
    }
    shader.hasSideEffects = shader.hasSideEffects || writesMemory(shader, instruction);
    shader.needsQuads = shader.needsQuads || op == Op::DerivativeX || op == Op::DerivativeY;
  }
  sortUnique(shader.assigned);
}

// The last instruction that needs each value. One that a loop reads from outside lives to its end.
std::vector<std::uint32_t> lastUses(Shader& shader, std::size_t valueCount) {
  std::vector<std::uint32_t> definedAt(valueCount);
  std::vector<std::uint32_t> lastUse(valueCount);
  std::vector<std::uint32_t> loops;  // where the open ones begin, outermost first
  const auto endOf = [&](std::uint32_t loop) {
    return shader.constructs[shader.body[loop].immediate].endAt;
  };
  for (std::uint32_t at = 0; at < shader.body.size(); ++at) {
    Instruction& instruction = shader.body[at];
    if (instruction.op == Op::Loop) loops.push_back(at);
    if (!loops.empty() && endOf(loops.back()) == at) loops.pop_back();
    forEachOperand(shader, instruction, [&](Value operand) {
      const auto loop = std::ranges::upper_bound(loops, definedAt[operand.id]);
      lastUse[operand.id] = std::max(lastUse[operand.id], loop == loops.end() ? at : endOf(*loop));
    });
    if (instruction.result) definedAt[instruction.result.id] = lastUse[instruction.result.id] = at;
  }
  return lastUse;
}

// A result never shares a register with one of its own operands.
void assignRegisters(Shader& shader, const std::vector<bool>& pinned) {
  const std::vector<std::uint32_t> lastUse = lastUses(shader, pinned.size());
  std::vector<std::uint32_t> registerOf(pinned.size());
  for (std::size_t value = 0; value < pinned.size(); ++value) {
    if (pinned[value]) registerOf[value] = shader.registerCount++;
  }
  std::vector<std::vector<std::uint32_t>> freedAfter(shader.body.size());
  std::vector<std::uint32_t> free;
  for (std::size_t at = 0; at < shader.body.size(); ++at) {
    if (const Value result = shader.body[at].result) {
      if (free.empty()) free.push_back(shader.registerCount++);
      registerOf[result.id] = free.back();
      freedAfter[lastUse[result.id]].push_back(free.back());
      free.pop_back();
    }
    free.insert(free.end(), freedAfter[at].begin(), freedAfter[at].end());
  }

  const auto rename = [&](Value& value) { value.id = registerOf[value.id]; };
  for (auto* list : {&shader.perDraw, &shader.body}) {
    for (Instruction& instruction : *list) {
      forEachOperand(shader, instruction, rename);
      if (instruction.result) rename(instruction.result);
    }
  }
  for (Value& input : shader.inputRegisters) {
    if (input) rename(input);
  }
}

}  // namespace

void schedule(Shader& shader, std::size_t valueCount) {
  dropDeadCode(shader, valueCount);
  const std::vector<bool> pinned = hoist(shader, valueCount);
  findConstructs(shader);
  assignRegisters(shader, pinned);
}

}  // namespace rp::ir
