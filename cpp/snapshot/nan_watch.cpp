#include "snapshot/nan_watch.hpp"

namespace rp::snapshot {

template <class Observer>
class NanWatch::Watcher final : public Observer {
 public:
  explicit Watcher(NanWatch& watch) : watch_(watch) {}

  void started(Evaluator& evaluator) override {
    const ir::Shader& shader = evaluator.shader();
    for (std::size_t i = 0; shader.stage == ir::Stage::Vertex && i < shader.inputs.size(); ++i) {
      if (shader.inputRegisters[i] && shader.inputs[i].kind == Kind::Float)
        look(evaluator.values(shader.inputRegisters[i].id), evaluator.batch().lanes);
    }
  }

  void executed(Evaluator& evaluator, const ir::Instruction& instruction) override {
    const bool enters =
        instruction.op == ir::Op::LoadBuffer || instruction.op == ir::Op::TextureResult;
    if (enters && instruction.kind == Kind::Float)
      look(evaluator.values(instruction.result.id), evaluator.active());
  }

  void finished(Evaluator& evaluator) override {
    for (const auto& [port, variable] : evaluator.shader().outputs) {
      if (port.kind == Kind::Float && port.builtin == ir::Builtin::None)
        look(evaluator.values(evaluator.placeOf(variable.id)),
             evaluator.batch().lanes & ~evaluator.batch().helpers);
    }
  }

 private:
  void look(ShaderLanes& values, LaneMask lanes) {
    constexpr float kStandIn = 0.625F;
    const auto isNan = [](Word word) { return (word & 0x7fffffff) > 0x7f800000; };
    int count = 0;
    for (const Word word : values) count += isNan(word) ? 1 : 0;
    forEachLane(count > 0 ? lanes : 0, [&](int lane) {
      if (!isNan(values[lane])) return;
      watch_.seen_.store(true, std::memory_order_relaxed);
      if (watch_.mode_ == Mode::Replace) values[lane] = wordOf(kStandIn);
    });
  }

  NanWatch& watch_;
};

std::unique_ptr<VertexObserver> NanWatch::watchVertices() {
  return std::make_unique<Watcher<VertexObserver>>(*this);
}

std::unique_ptr<FragmentObserver> NanWatch::watchFragments() {
  return std::make_unique<Watcher<FragmentObserver>>(*this);
}

std::unique_ptr<ShaderObserver> NanWatch::watchInvocations() {
  return std::make_unique<Watcher<ShaderObserver>>(*this);
}

}  // namespace rp::snapshot
