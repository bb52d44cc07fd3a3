#pragma once

#include <atomic>
#include <map>
#include <vector>

#include "shader/races.hpp"
#include "texture/sampling.hpp"

namespace rp {

// How an invocation comes to a store: surely, or only on some of the paths that it may take.
struct Visit {
  Invocation by;
  bool sure = true;
};

// The buffers and textures that are bound to one shader, checked against the slots that it uses.
// Threads may share it if the shader has no side effects.
class Resources {
 public:
  Resources(const cmd::Stage& stage, Memory& memory);

  const BoundTexture& texture(std::uint32_t slot) const { return textures_[slot]; }
  const cmd::Sampler& sampler(std::uint32_t slot) const { return bindings_->samplers[slot]; }
  bool isQuick() const { return isQuick_; }
  Word bufferBytes(std::uint32_t slot) const;

  // In the nominal domain.
  Word load(std::uint32_t slot, Word offset) const;
  void store(std::uint32_t slot, Word offset, Word value);
  void storeTexel(std::uint32_t slot, const TexelAddress& address, const Texel& texel);

  // Whether a NaN has entered or left the shader, other than as a position.
  bool metNan() const { return metNan_; }
  void noteNan() { metNan_.store(true, std::memory_order_relaxed); }

  // In the ranged one.
  WordRange load(std::uint32_t slot, WordRange offset, Kind kind, const Invocation& by);
  void store(std::uint32_t slot, WordRange offset, Kind kind, WordRange value, const Visit& visit);
  WordRange atomic(ir::AtomicOp op, std::uint32_t slot, WordRange offset, WordRange value,
                   WordRange compare, const Visit& visit);
  TexelRange fetchTexel(std::uint32_t slot, const TexelAddressRange& address, const Invocation& by);
  void storeTexel(std::uint32_t slot, const TexelAddressRange& address, const TexelRange& texel,
                  const Visit& visit);
  // For an invocation that may have stored anything anywhere.
  void spoilAll();

  void beginWorkgroup();
  // Gives false if the run found new races, and has then put the memory back for another.
  bool endRun();

 private:
  struct Slice {
    BufferMemory* memory;
    std::size_t firstWord;
    std::size_t words;
    Races* races = nullptr;  // if the shader may store to it
  };

  // What the shader may store to, with its contents from before the run.
  template <class Contents>
  struct Written {
    Races races;
    Contents before;
  };

  const Slice& sliceOf(std::uint32_t slot) const {
    return slot == ir::kWorkgroupSlot ? buffers_.back() : buffers_[slot];
  }
  void checkSlots(const ir::Instruction& instruction, const ir::Shader& shader);
  void watch(const ir::Instruction& instruction, const ir::Shader& shader);
  std::optional<std::size_t> texelIndex(std::uint32_t slot, const TexelAddress& address) const;
  void loseSpoilt();

  const cmd::Bindings* bindings_;
  bool isQuick_;
  bool repeats_;  // only a dispatch can be run again
  std::atomic<bool> metNan_ = false;
  BufferMemory workgroup_;
  std::vector<Slice> buffers_;  // workgroup memory is the last
  std::vector<BoundTexture> textures_;
  std::map<BufferMemory*, Written<BufferMemory>> writtenBuffers_;
  std::map<ImageMemory*, Written<ImageMemory>> writtenImages_;
};

}  // namespace rp
