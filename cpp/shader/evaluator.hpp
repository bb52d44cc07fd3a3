#pragma once

#include <array>
#include <vector>

#include "gpu/device.hpp"
#include "numeric/lanes.hpp"
#include "shader/ir.hpp"
#include "shader/quad_split.hpp"
#include "shader/range_operations.hpp"
#include "shader/resources.hpp"

namespace rp {

class Evaluator;

// Watches a nominal run of a shader, and may change its values as it goes.
class ShaderObserver {
 public:
  ShaderObserver() = default;
  ShaderObserver(const ShaderObserver&) = delete;
  ShaderObserver& operator=(const ShaderObserver&) = delete;
  virtual ~ShaderObserver() = default;

  // The inputs are set, and the variables have their first values.
  virtual void started(Evaluator&) {}
  // An instruction that runs once for the draw comes before any start, with lane 0 alone. For an
  // If, it comes before the branch is taken.
  virtual void executed(Evaluator&, const ir::Instruction&) {}
  virtual void finished(Evaluator&) {}
};

// Runs a shader. In the ranged domain a lane whose condition holds both answers takes both
// branches, and its variables are joined where the paths meet. In the nominal domain every range
// is a point, and only its `low` is kept.
class Evaluator {
 public:
  Evaluator(const ir::Shader& shader, Resources& resources, const Device& device, Domain domain,
            ShaderObserver* observer = nullptr);
  // For one part of the body. It takes up where the part before left off, through `takeLanes`.
  Evaluator(const ir::Shader& shader, ShaderPart part, Resources& resources, const Device& device,
            Domain domain, ShaderObserver* observer = nullptr);

  const ShaderPart& part() const { return part_; }
  // Before `start`: the values of these `places` in the other's `lanes` become ours, from
  // `firstLane`.
  void takeLanes(const Evaluator& other, std::span<const std::uint32_t> places,
                 std::span<const std::uint8_t> lanes, int firstLane);

  // `input` and `output` index the shader's lists of them.
  void setInput(std::size_t input, int lane, WordRange value) {
    if (const ir::Value place = shader_->inputRegisters[input]) set(place.id, lane, value);
  }
  WordRange output(std::size_t output, int lane) const;

  struct Batch {
    LaneMask lanes = 0;
    LaneMask helpers = 0;   // only there for derivatives, so they store nothing
    LaneMask doubtful = 0;  // may not exist on the device
    Invocation first;       // of lane 0
  };
  void start(const Batch& batch);
  // Gives false when it has stopped at a barrier. Throws NotModelled after too many steps.
  bool resume();

  // For an observer. Registers come first among the places, then variables.
  const ir::Shader& shader() const { return *shader_; }
  const Resources& resources() const { return *resources_; }
  const Batch& batch() const { return batch_; }
  LaneMask active() const { return active_; }
  std::uint32_t placeOf(std::uint32_t variable) const { return shader_->registerCount + variable; }
  ShaderLanes& values(std::uint32_t place) { return low(place); }
  WordRange range(std::uint32_t place, int lane) const { return get(place, lane); }
  void setRange(std::uint32_t place, int lane, WordRange value) { set(place, lane, value); }
  // Each lane that runs, with the rest of its quad if the shader takes derivatives.
  LaneMask neededLanes() const;
  // The operands of a lookup, and a way to replace what the last texture instruction gave.
  Lookup nominalLookup(const ir::TextureAccess& access, int lane) const;
  void setLastTexel(int lane, const Texel& texel) {
    for (int i = 0; i < 4; ++i) texels_[0][i][lane] = texel[i];
  }

 private:
  using Lanes = ShaderLanes;

  // The variables of a construct, as some lanes had them.
  struct Snapshot {
    LaneMask lanes = 0;
    std::vector<Lanes> values;  // a low and a high for each
  };

  struct Frame {
    ir::Op op;
    const ir::Construct* construct;
    std::uint32_t startAt;
    LaneMask waiting = 0;  // for an If's other branch
    LaneMask arrived = 0;  // at the end, with their variables in place
    Snapshot atFork;       // of lanes that take both branches
    Snapshot atEnd;        // of lanes that have reached the end on one of their paths
    std::array<std::uint16_t, kShaderLanes> doubtfulRounds{};
  };

  Lanes& low(std::uint32_t place) { return storage_[place << ranged_]; }
  Lanes& high(std::uint32_t place) { return storage_[(place << ranged_) + ranged_]; }
  WordRange get(std::uint32_t place, int lane) const {
    return {storage_[place << ranged_][lane], storage_[(place << ranged_) + ranged_][lane]};
  }
  WordRange get(ir::Value value, int lane) const {
    return value ? get(value.id, lane) : WordRange{};
  }
  void set(std::uint32_t place, int lane, WordRange value) {
    high(place)[lane] = value.high;
    low(place)[lane] = value.low;
  }

  // evaluator.cpp: control flow.
  void enter(const ir::Instruction& instruction);
  void beginIf(const ir::Instruction& instruction);
  void beginElse();
  void arrive(Frame& frame);
  void end();
  void repeat(Frame& loop);
  void save(Snapshot& snapshot, const ir::Construct& construct, LaneMask lanes);
  void restore(Snapshot& snapshot, const ir::Construct& construct, LaneMask joined);
  LaneMask onOtherPaths() const;
  void finish();
  void lookForNan(std::uint32_t place, LaneMask lanes);

  // evaluator_values.cpp: arithmetic and variables.
  void execute(const ir::Instruction& instruction);
  void computeNominal(const ir::Instruction& instruction);
  void computeRanged(const ir::Instruction& instruction);
  void dot(const ir::Instruction& instruction);
  Derivatives derivativesFor(const ir::Instruction& instruction) const;
  FloatRange slope(ir::Value value, int lane, ir::Op axis, Derivatives kind) const;
  void accessVariable(const ir::Instruction& instruction);
  void accessIndexed(const ir::Instruction& instruction, int lane);
  double unitOf(const ir::Instruction& instruction) const;

  // evaluator_memory.cpp: buffers and textures.
  void accessBuffer(const ir::Instruction& instruction);
  void accessTexture(const ir::Instruction& instruction);
  template <class Real, class Integer>
  LookupOf<Real, Integer> lookupOf(const ir::TextureAccess& access, int lane) const;
  TexelRange readTexture(const ir::TextureAccess& access, int lane);
  template <class Each>
  void forEachStore(Each each);
  Invocation invocationOf(int lane) const;

  // evaluator_quick.cpp. These two give the lanes that are left for the plain path.
  LaneMask computeQuickly(const ir::Instruction& instruction);
  LaneMask sampleQuickly(const ir::TextureAccess& access);
  // Goes on from `at_` for as long as the instructions are of the commonest kinds.
  void runCommonInstructions();
  bool runIfCommon(const ir::Instruction& instruction);
  void dotQuickly(const ir::Instruction& instruction);
  void storeQuickly(const ir::Instruction& instruction);
  void slopeQuickly(const ir::Instruction& instruction);

  const ir::Shader* shader_;
  ShaderPart part_;
  Resources* resources_;
  const Device* device_;
  ShaderObserver* observer_;
  unsigned ranged_;  // 1 or 0
  std::vector<Lanes> storage_;
  bool quick_;
  // The lows and the highs of each channel that the last texture instruction gave.
  std::array<std::array<Lanes, 4>, 2> texels_{};

  Batch batch_;
  std::uint32_t at_ = 0;
  std::uint64_t steps_ = 0;
  LaneMask active_ = 0;
  LaneMask forked_ = 0;  // have taken both branches somewhere
  LaneMask lost_ = 0;    // in a loop that may go on for ever, so nothing is known of their results
  LaneMask lostBefore_ = 0;    // in an earlier part
  std::vector<Frame> frames_;  // kept when they close, for their buffers
  std::size_t depth_ = 0;
};

}  // namespace rp
