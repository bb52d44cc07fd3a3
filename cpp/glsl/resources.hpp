#pragma once

#include "glsl/emitter.hpp"

namespace rp::glsl {

// The uniforms, samplers and blocks of a program, which its two shaders share by name.
class Resources {
 public:
  // Gives its offset in buffer slot 0, in words. A sampler takes a word that nothing reads.
  std::uint32_t addUniform(Emitter& e, std::string_view name, const Type& type);
  // Gives its slot, or that of an array's first block.
  std::uint32_t addBlock(Emitter& e, std::string_view name, const Type& type);
  std::uint32_t samplerSlotAt(const Emitter& e, std::uint32_t offsetWords) const;

  // Lists them in `program`. The samplers and blocks that neither shader uses are left out, and the
  // shaders' slots are renumbered to close the gaps.
  void finish(std::span<ir::Shader> shaders, LinkedProgram& program);

 private:
  struct Declared {
    std::uint32_t at = 0;
    Type type;
  };

  void addParts(Emitter& e, const std::string& name, const Type& type, std::uint32_t offsetWords);
  void listSamplers(std::span<ir::Shader> shaders, LinkedProgram& program) const;
  void listBlocks(std::span<ir::Shader> shaders, LinkedProgram& program) const;
  void nameSlots(ir::Symbols& symbols, const LinkedProgram& program) const;

  std::map<std::string_view, Declared> uniformsByName_;
  std::map<std::string_view, Declared> blocksByName_;
  std::vector<Uniform> uniforms_;
  std::vector<SamplerUniform> samplers_;
  std::vector<UniformBlock> blocks_;
  std::map<std::uint32_t, std::uint32_t> samplerSlots_;  // by offset
  std::uint32_t uniformWords_ = 0;
};

// Whether two shaders mean the same by their types. Each has its own Struct objects.
bool matchAcrossStages(const Type& a, const Type& b);

}  // namespace rp::glsl
