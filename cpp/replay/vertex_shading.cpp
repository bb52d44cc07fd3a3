#include "replay/vertex_shading.hpp"

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "shader/operations.hpp"

namespace rp {

std::optional<std::size_t> findOutput(const ir::Shader& shader, ir::Builtin builtin,
                                      std::uint32_t component, std::uint32_t location) {
  for (std::size_t i = 0; i < shader.outputs.size(); ++i) {
    const ir::Port& port = shader.outputs[i].port;
    if (port.builtin == builtin && port.component == component &&
        (builtin != ir::Builtin::None || port.location == location))
      return i;
  }
  return std::nullopt;
}

VertexShading::VertexShading(const cmd::Draw& draw, Memory& memory, const Device& device)
    : draw_(&draw),
      shader_(draw.vertex.shader.get()),
      memory_(&memory),
      device_(&device),
      resources_(draw.vertex, memory),
      pointSize_(findOutput(*shader_, ir::Builtin::PointSize, 0)) {
  if (shader_->hasSideEffects) throw InputError("a vertex shader writes to storage");
  for (std::uint32_t i = 0; i < 4; ++i)
    position_[i] = findOutput(*shader_, ir::Builtin::Position, i);
  for (const ir::Port& port : shader_->inputs) {
    const auto attribute =
        std::ranges::find(draw.attributes, port.location, &cmd::VertexAttribute::location);
    readers_.emplace_back();
    if (port.builtin == ir::Builtin::None && attribute != draw.attributes.end())
      readers_.back().emplace(*attribute, memory);
  }
}

WordRange VertexShading::inputOf(std::size_t input, VertexId id,
                                 std::uint32_t firstInstance) const {
  const ir::Port& port = shader_->inputs[input];
  if (const auto& reader = readers_[input])
    return reader->read(reader->elementOf(id.vertex, id.instance, firstInstance),
                        static_cast<int>(port.component & 3), port.kind);
  const cmd::Viewport& viewport = draw_->rasterization.viewport;
  const auto word = [&]() -> Word {
    switch (port.builtin) {
      case ir::Builtin::VertexIndex: return id.vertex;
      case ir::Builtin::InstanceIndex: return id.instance + firstInstance;
      case ir::Builtin::DrawIndex: return draw_->drawIndex;
      case ir::Builtin::DepthRange:
        return wordOf(port.component == 0 ? viewport.minDepth : viewport.maxDepth);
      default: return port.component != 3 ? 0 : (port.kind == Kind::Float ? wordOf(1) : 1);
    }
  }();
  return {word, word};
}

ShadedVertices VertexShading::shade(const Assembled& run, WorkObserver* observer) {
  constexpr std::size_t kVerticesPerShare = 8 * kShaderLanes;
  ShadedVertices shaded{shader_->outputs.size()};
  shaded.values.resize(shaded.outputs * run.vertices.size());
  parallelRuns(run.vertices.size(), kVerticesPerShare, [&](std::size_t first, std::size_t end) {
    const auto watcher = observer != nullptr ? observer->watchVertices() : nullptr;
    Evaluator evaluator(*shader_, resources_, *device_, memory_->domain(), watcher.get());
    for (; first < end; first += kShaderLanes) {
      const LaneMask lanes = firstLanes(end - first);
      for (std::size_t input = 0; input < shader_->inputs.size(); ++input) {
        if (!shader_->inputRegisters[input]) continue;
        forEachLane(lanes, [&](int lane) {
          evaluator.setInput(input, lane,
                             inputOf(input, run.vertices[first + lane], run.firstInstance));
        });
      }
      if (watcher) watcher->beginBatch(first);
      evaluator.start({lanes});
      evaluator.resume();
      forEachLane(lanes, [&](int lane) {
        for (std::size_t output = 0; output < shaded.outputs; ++output)
          shaded.values[(first + lane) * shaded.outputs + output] = evaluator.output(output, lane);
      });
    }
  });
  return shaded;
}

void VertexShading::capture(const Assembled& run, const ShadedVertices& shaded) {
  for (const cmd::Feedback& feedback : draw_->feedback) {
    BufferMemory& buffer = memory_->buffer(feedback.data);
    std::uint64_t word = std::uint64_t{capturedVertices_} * feedback.outputs.size();
    for (std::size_t i = 0; i < run.primitives.size() * run.corners; ++i) {
      for (const std::uint32_t output : feedback.outputs) {
        if (output >= shaded.outputs || word >= feedback.data.size / 4)
          throw InputError("transform feedback does not fit its buffer");
        const Kind kind = shader_->outputs[output].port.kind;
        WordRange value = shaded.at(run.primitives[i / run.corners][i % run.corners], output);
        if (kind == Kind::Float && value.isPoint())
          value.low = value.high = ir::canonicalBits(asFloat(value.low));
        buffer.setRange(feedback.data.offset / 4 + static_cast<std::size_t>(word++), kind, value);
      }
    }
  }
  capturedVertices_ += run.primitives.size() * run.corners;
}

std::optional<Shape> VertexShading::setUp(const ShapeSetup& setup, const Assembled& run,
                                          const ShadedVertices& shaded,
                                          std::size_t primitive) const {
  std::array<ClipRange, 3> corners{};
  for (int i = 0; i < run.corners; ++i) {
    for (int axis = 0; axis < 4; ++axis)
      corners[i][axis] = shaded.at(run.primitives[primitive][i], position_[axis]).floats();
  }
  if (run.corners == 3) return setup.triangle(corners);
  if (run.corners == 2) return setup.line({corners[0], corners[1]});
  return setup.point(corners[0], shaded.at(run.primitives[primitive][0], pointSize_).floats());
}

}  // namespace rp
