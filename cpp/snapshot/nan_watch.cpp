#include "snapshot/nan_watch.hpp"

namespace rp::snapshot {

template <class Observer>
class NanWatch::Watcher final : public Observer {
 public:
  void started(Evaluator& evaluator) override {
    const ir::Shader& shader = evaluator.shader();
    for (std::size_t i = 0; shader.stage == ir::Stage::Vertex && i < shader.inputs.size(); ++i) {
      if (shader.inputRegisters[i] && shader.inputs[i].kind == Kind::Float)
        replace(evaluator.values(shader.inputRegisters[i].id), evaluator.batch().lanes);
    }
  }

  void executed(Evaluator& evaluator, const ir::Instruction& instruction) override {
    const bool enters =
        instruction.op == ir::Op::LoadBuffer || instruction.op == ir::Op::TextureResult;
    if (enters && instruction.kind == Kind::Float)
      replace(evaluator.values(instruction.result.id), evaluator.active());
  }

  void finished(Evaluator& evaluator) override {
    for (const auto& [port, variable] : evaluator.shader().outputs) {
      if (port.kind == Kind::Float && port.builtin == ir::Builtin::None)
        replace(evaluator.values(evaluator.placeOf(variable.id)),
                evaluator.batch().lanes & ~evaluator.batch().helpers);
    }
  }

 private:
  static void replace(ShaderLanes& values, LaneMask lanes) {
    constexpr float kStandIn = 0.625F;
    forEachLane(lanesWithNan(values) & lanes, [&](int lane) { values[lane] = wordOf(kStandIn); });
  }
};

std::unique_ptr<VertexObserver> NanWatch::watchVertices() {
  return std::make_unique<Watcher<VertexObserver>>();
}

std::unique_ptr<FragmentObserver> NanWatch::watchFragments() {
  return std::make_unique<Watcher<FragmentObserver>>();
}

std::unique_ptr<ShaderObserver> NanWatch::watchInvocations() {
  return std::make_unique<Watcher<ShaderObserver>>();
}

}  // namespace rp::snapshot
