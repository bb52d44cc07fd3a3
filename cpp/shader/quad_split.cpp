#include "shader/quad_split.hpp"

#include "shader/schedule.hpp"

namespace rp {
namespace {

bool takesDerivative(const ir::Instruction& instruction, const ir::Shader& shader,
                     const Resources& resources) {
  if (instruction.op != ir::Op::Texture)
    return instruction.op == ir::Op::DerivativeX || instruction.op == ir::Op::DerivativeY;
  const ir::TextureAccess& access = shader.textureAccesses[instruction.immediate];
  return access.implicitGradients && needsGradients(resources.texture(access.textureSlot),
                                                    resources.sampler(access.samplerSlot));
}

// The first instruction outside all constructs from which on there is no derivative.
std::uint32_t endOfDerivatives(const ir::Shader& shader, const Resources& resources) {
  using enum ir::Op;
  std::uint32_t end = 0;
  int depth = 0;
  bool isPending = false;
  for (std::uint32_t at = 0; at < shader.body.size(); ++at) {
    const ir::Op op = shader.body[at].op;
    depth += op == If || op == Block || op == Loop ? 1 : (op == End ? -1 : 0);
    isPending = isPending || takesDerivative(shader.body[at], shader, resources) ||
                (op == TextureResult && end == at);
    if (isPending && depth == 0) end = at + 1;
    isPending = isPending && depth > 0;
  }
  return end;
}

// How a stretch of instructions treats each register, and then each variable.
struct PlaceUse {
  bool takesIn = false;  // it may read what was there before
  bool writes = false;
};

std::vector<PlaceUse> usesIn(const ir::Shader& shader, std::uint32_t first, std::uint32_t end) {
  std::vector<PlaceUse> uses(shader.registerCount + shader.variables.size());
  for (std::uint32_t at = first; at < end; ++at) {
    const ir::Instruction& instruction = shader.body[at];
    ir::forEachOperand(shader, instruction, [&](ir::Value operand) {
      if (!uses[operand.id].writes) uses[operand.id].takesIn = true;
    });
    if (instruction.result) uses[instruction.result.id].writes = true;
    if (instruction.op < ir::Op::Load || instruction.op > ir::Op::StoreIndexed) continue;
    for (std::uint32_t i = 0; i < instruction.extent; ++i) {
      // A store may leave some lanes as they were.
      PlaceUse& use = uses[shader.registerCount + instruction.immediate + i];
      use.takesIn = true;
      use.writes = use.writes || !instruction.result;
    }
  }
  return uses;
}

}  // namespace

ShaderPart wholeOf(const ir::Shader& shader) {
  ShaderPart whole{.end = static_cast<std::uint32_t>(shader.body.size()),
                   .needsQuads = shader.needsQuads,
                   .variables = shader.assigned};
  for (std::size_t input = 0; input < shader.inputs.size(); ++input) {
    if (shader.inputRegisters[input]) whole.inputs.push_back(input);
  }
  return whole;
}

QuadSplit splitAfterDerivatives(const ir::Shader& shader, const Resources& resources) {
  // Carrying a value costs about as much as a few instructions do.
  constexpr std::size_t kInstructionsPerCarried = 4;
  const ShaderPart whole = wholeOf(shader);
  if (!shader.needsQuads || shader.hasSideEffects) return {.last = whole};
  const std::uint32_t at = endOfDerivatives(shader, resources);
  if (at == 0) return {.last = {0, whole.end, false, whole.inputs, whole.variables}};

  std::vector<PlaceUse> before = usesIn(shader, 0, at);
  std::vector<PlaceUse> after = usesIn(shader, at, whole.end);
  for (const ir::Output& output : shader.outputs)
    after[shader.registerCount + output.variable.id].takesIn = true;
  ShaderPart early{0, at, true};
  QuadSplit split{.last = {at, whole.end, false}};
  for (const std::size_t input : whole.inputs) {
    PlaceUse& use = before[shader.inputRegisters[input].id];
    use.writes = use.takesIn;
    (use.writes ? early : split.last).inputs.push_back(input);
  }
  for (const std::uint32_t variable : whole.variables) {
    const PlaceUse& use = before[shader.registerCount + variable];
    (use.writes ? early : split.last).variables.push_back(variable);
  }
  for (std::uint32_t place = 0; place < before.size(); ++place) {
    if (before[place].writes && after[place].takesIn) split.carried.push_back(place);
  }
  if (whole.end - at <= kInstructionsPerCarried * split.carried.size()) return {.last = whole};
  split.early = std::move(early);
  return split;
}

}  // namespace rp
