#include "base/error.hpp"
#include "base/limits.hpp"
#include "replay/draw.hpp"
#include "replay/observer.hpp"
#include "replay/vertex_fetch.hpp"

namespace rp {
namespace {

// Each run can show races that the last one hid. After this many, nothing is taken to be known.
constexpr int kMostDispatchRuns = 4;
// WebGPU's maxComputeWorkgroupsPerDimension. An indirect dispatch of more does nothing.
constexpr Word kMostIndirectWorkgroups = 65535;

std::optional<glm::uvec3> workgroupsOf(const cmd::Dispatch& dispatch, Memory& memory) {
  glm::uvec3 counts = dispatch.workgroups;
  for (int axis = 0; dispatch.indirect && axis < 3; ++axis) {
    if (dispatch.indirect->size < 12)
      throw InputError("a dispatch's indirect arguments are cut short");
    const auto word =
        exactWordAt(memory.buffer(*dispatch.indirect), *dispatch.indirect, 4 * axis, 4);
    if (!word) return std::nullopt;
    if (*word > kMostIndirectWorkgroups) return glm::uvec3(0);
    counts[axis] = *word;
  }
  return counts;
}

glm::uvec3 placeIn(glm::uvec3 size, std::uint32_t index) {
  return {index % size.x, index / size.x % size.y, index / size.x / size.y};
}

Word computeInput(const ir::Port& port, glm::uvec3 groups, glm::uvec3 groupSize,
                  const Invocation& invocation) {
  const int axis = static_cast<int>(port.component % 3);
  const Word group = placeIn(groups, invocation.workgroup)[axis];
  const Word local = placeIn(groupSize, invocation.index)[axis];
  switch (port.builtin) {
    case ir::Builtin::LocalInvocationId: return local;
    case ir::Builtin::LocalInvocationIndex: return invocation.index;
    case ir::Builtin::GlobalInvocationId: return group * groupSize[axis] + local;
    case ir::Builtin::WorkgroupId: return group;
    case ir::Builtin::NumWorkgroups: return groups[axis];
    default: return 0;
  }
}

// Workgroups run in order. Within one, each batch of lanes runs up to the next barrier in turn.
void runWorkgroups(const ir::Shader& shader, glm::uvec3 groups, Resources& resources,
                   const Device& device, Domain domain, WorkObserver* observer) {
  const glm::uvec3 size = shader.workgroupSize;
  const std::uint32_t invocations = size.x * size.y * size.z;
  std::vector<std::unique_ptr<ShaderObserver>> watchers((invocations + kShaderLanes - 1) /
                                                        kShaderLanes);
  std::vector<Evaluator> batches;
  batches.reserve(watchers.size());
  for (std::unique_ptr<ShaderObserver>& watcher : watchers) {
    if (observer != nullptr) watcher = observer->watchInvocations();
    batches.emplace_back(shader, resources, device, domain, watcher.get());
  }
  for (std::uint32_t group = 0; group < groups.x * groups.y * groups.z; ++group) {
    resources.beginWorkgroup();
    for (std::uint32_t first = 0; first < invocations; first += kShaderLanes) {
      Evaluator& batch = batches[first / kShaderLanes];
      const LaneMask lanes = firstLanes(invocations - first);
      for (std::size_t input = 0; input < shader.inputs.size(); ++input) {
        forEachLane(lanes, [&](int lane) {
          const Word word =
              computeInput(shader.inputs[input], groups, size, {group, 0, first + lane});
          batch.setInput(input, lane, {word, word});
        });
      }
      batch.start({.lanes = lanes, .first = {group, 0, first}});
    }
    for (bool finished = false; !finished;) {
      finished = true;
      for (Evaluator& batch : batches) finished = batch.resume() && finished;
    }
  }
}

}  // namespace

Footprint runDispatch(const cmd::Dispatch& dispatch, Memory& memory, const Device& device,
                      WorkObserver* observer) {
  const ir::Shader* shader = dispatch.compute.shader.get();
  if (shader == nullptr || shader->stage != ir::Stage::Compute)
    throw InputError("a dispatch has no compute shader");
  Resources resources(dispatch.compute, memory);
  if (const auto groups = workgroupsOf(dispatch, memory)) {
    const glm::dvec3 across = glm::dvec3(*groups) * glm::dvec3(shader->workgroupSize);
    if (across.x * across.y * across.z > static_cast<double>(limits::kMaxInvocations))
      throw NotModelled("a dispatch of more than " + std::to_string(limits::kMaxInvocations) +
                        " invocations");
    for (int run = 0; run < kMostDispatchRuns; ++run) {
      runWorkgroups(*shader, *groups, resources, device, memory.domain(), observer);
      if (resources.endRun())
        return {.invocations = static_cast<std::uint64_t>(across.x * across.y * across.z),
                .metNan = resources.metNan()};
    }
  }
  // The first call puts the memory back, as it does after any new race.
  resources.spoilAll();
  if (!resources.endRun()) resources.endRun();
  return {};
}

}  // namespace rp
