#include "glsl/resources.hpp"

namespace rp::glsl {
namespace {

// Far above what any device offers.
constexpr std::uint32_t kMaxUniformWords = 1 << 18;
constexpr std::size_t kMaxSlots = 1024;

std::vector<ir::Instruction*> instructionsOf(std::span<ir::Shader> shaders, Op op) {
  std::vector<ir::Instruction*> found;
  for (ir::Shader& shader : shaders)
    for (auto* list : {&shader.perDraw, &shader.body})
      for (ir::Instruction& instruction : *list)
        if (instruction.op == op) found.push_back(&instruction);
  return found;
}

std::string withIndex(std::string_view name, std::uint32_t index) {
  return std::string(name) + "[" + std::to_string(index) + "]";
}

// Lists the parts of a uniform or a block. `field` has its name, its slot and its offset.
void addFields(ir::BufferField field, const Type& type, Layout layout,
               std::vector<ir::BufferField>& fields) {
  using Number = ir::BufferField::Number;
  if (type.base == Base::Sampler) return;
  field.extent.bytes = 4 * sizeWords(type, layout);
  const auto part = [&](std::string name, std::uint32_t offsetWords) {
    ir::BufferField inner = field;
    inner.name = std::move(name);
    inner.extent.offset += 4 * offsetWords;
    return inner;
  };
  if (type.length > ir::BufferField::kMostElements ||
      (!type.isBasic() && fields.size() > ir::BufferField::kMostFields)) {
    field.number = Number::Bytes;
    fields.push_back(field);
  } else if (type.isArray() && !type.element().isScalar()) {
    if (field.outermostArray.bytes == 0) field.outermostArray = field.extent;
    for (std::uint32_t i = 0; i < type.length; ++i)
      addFields(part(withIndex(field.name, i), i * strideWords(type, layout)), type.element(),
                layout, fields);
  } else if (type.structure) {
    for (const Field& member : type.structure->fields)
      addFields(part(field.name + "." + std::string(member.name),
                     member.offsetWords[static_cast<std::size_t>(layout)]),
                member.type, member.layout.value_or(layout), fields);
  } else {
    if (type.base != Base::Float)
      field.number = type.base == Base::Int ? Number::Signed : Number::Unsigned;
    field.rows = type.rows;
    field.columns = type.isArray() ? type.length : type.columns;
    field.rowStrideBytes = type.isMatrix() ? 4 * rowStrideWords(layout) : 4;
    field.columnStrideBytes = 4 * strideWords(type, layout);
    fields.push_back(field);
  }
}

}  // namespace

bool matchAcrossStages(const Type& a, const Type& b) {
  if (!a.structure || !b.structure) return a == b;
  return a.length == b.length && std::ranges::equal(a.structure->fields, b.structure->fields,
                                                    [](const Field& x, const Field& y) {
                                                      return x.name == y.name &&
                                                             matchAcrossStages(x.type, y.type);
                                                    });
}

std::uint32_t Resources::addUniform(Emitter& e, std::string_view name, const Type& type) {
  const auto [entry, isNew] = uniformsByName_.try_emplace(name, Declared{uniformWords_, type});
  e.spend(type.scalarCount());
  if (!matchAcrossStages(entry->second.type, type))
    e.refuse("the uniform " + inQuotes(name) + " has two types");
  if (isNew) {
    uniformWords_ += type.scalarCount();
    if (uniformWords_ > kMaxUniformWords) e.refuse("it has too many uniforms");
    addParts(e, std::string(name), type, entry->second.at);
  }
  return entry->second.at;
}

void Resources::addParts(Emitter& e, const std::string& name, const Type& type,
                         std::uint32_t offsetWords) {
  e.spend(name.size());
  const auto length = static_cast<int>(std::max(type.length, 1U));
  if (type.structure && type.isArray()) {
    for (std::uint32_t i = 0; i < type.length; ++i)
      addParts(e, withIndex(name, i), type.element(),
               offsetWords + i * strideWords(type, Layout::Tight));
  } else if (type.structure) {
    for (const Field& field : type.structure->fields)
      addParts(e, name + "." + std::string(field.name), field.type,
               offsetWords + field.offsetWords[0]);
  } else if (type.base == Base::Sampler) {
    const auto firstSlot = static_cast<std::uint32_t>(samplerSlots_.size());
    if (firstSlot + length > kMaxSlots) e.refuse("it has too many samplers");
    samplers_.push_back({name, type.sampler.dimension, static_cast<Scalar>(type.sampler.result),
                         type.sampler.shadow, length, firstSlot});
    for (int i = 0; i < length; ++i) samplerSlots_[offsetWords + i] = firstSlot + i;
  } else {
    uniforms_.push_back({name, static_cast<Scalar>(type.base), type.columns, type.rows, length,
                         std::size_t{4} * offsetWords});
  }
}

std::uint32_t Resources::addBlock(Emitter& e, std::string_view name, const Type& type) {
  const auto slot = static_cast<std::uint32_t>(blocks_.size() + 1);
  const auto [entry, isNew] = blocksByName_.try_emplace(name, Declared{slot, type});
  e.spend(type.element().scalarCount());
  if (type.holdsSamplers()) e.refuse("the block " + inQuotes(name) + " holds a sampler");
  if (!matchAcrossStages(entry->second.type, type))
    e.refuse("the block " + inQuotes(name) + " has two types");
  if (blocks_.size() + type.length > kMaxSlots) e.refuse("it has too many uniform blocks");
  const std::size_t bytes = std::size_t{4} * sizeWords(type.element(), Layout::ColumnMajor);
  for (std::uint32_t i = 0; isNew && i < std::max(type.length, 1U); ++i)
    blocks_.push_back({type.isArray() ? withIndex(name, i) : std::string(name), slot + i, bytes});
  return entry->second.at;
}

std::uint32_t Resources::samplerSlotAt(const Emitter& e, std::uint32_t offsetWords) const {
  const auto found = samplerSlots_.find(offsetWords);
  if (found == samplerSlots_.end()) e.refuse("a sampler does not come from a uniform");
  return found->second;
}

void Resources::finish(std::span<ir::Shader> shaders, LinkedProgram& program) {
  program.uniforms = std::move(uniforms_);
  program.uniformBytes = std::size_t{4} * uniformWords_;
  listSamplers(shaders, program);
  listBlocks(shaders, program);
  for (ir::Shader& shader : shaders) nameSlots(shader.symbols, program);
}

void Resources::nameSlots(ir::Symbols& symbols, const LinkedProgram& program) const {
  for (const auto& [name, uniform] : uniformsByName_)
    addFields({.name = std::string(name), .extent = {4 * uniform.at}}, uniform.type, Layout::Tight,
              symbols.fields);
  for (const UniformBlock& block : program.blocks) {
    const std::string_view name = std::string_view(block.name).substr(0, block.name.find('['));
    addFields({block.name, block.slot}, blocksByName_.at(name).type.element(), Layout::ColumnMajor,
              symbols.fields);
  }
  for (const SamplerUniform& sampler : program.samplers) {
    for (int i = 0; i < sampler.arrayLength; ++i)
      symbols.textures.push_back(sampler.arrayLength > 1 ? withIndex(sampler.name, i)
                                                         : sampler.name);
  }
  symbols.samplers = symbols.textures;
}

void Resources::listSamplers(std::span<ir::Shader> shaders, LinkedProgram& program) const {
  std::vector<bool> used(samplerSlots_.size());
  for (ir::Shader& shader : shaders)
    for (const ir::Instruction* access : instructionsOf({&shader, 1}, Op::Texture))
      used[shader.textureAccesses[access->immediate].textureSlot] = true;
  std::vector<std::uint32_t> newSlots(used.size());
  std::uint32_t next = 0;
  for (const SamplerUniform& sampler : samplers_) {
    const auto first = used.begin() + sampler.firstSlot;
    if (std::count(first, first + sampler.arrayLength, true) == 0) continue;
    program.samplers.push_back(sampler);
    program.samplers.back().firstSlot = next;
    for (int i = 0; i < sampler.arrayLength; ++i) newSlots[sampler.firstSlot + i] = next++;
  }
  for (ir::Shader& shader : shaders)
    for (ir::TextureAccess& access : shader.textureAccesses)
      access.textureSlot = access.samplerSlot = newSlots[access.textureSlot];
}

void Resources::listBlocks(std::span<ir::Shader> shaders, LinkedProgram& program) const {
  const std::vector<ir::Instruction*> loads = instructionsOf(shaders, Op::LoadBuffer);
  std::vector<bool> used(blocks_.size() + 1);
  for (const ir::Instruction* load : loads) used[load->immediate] = true;
  std::vector<std::uint32_t> newSlots(used.size());
  for (const UniformBlock& block : blocks_) {
    if (!used[block.slot]) continue;
    newSlots[block.slot] = static_cast<std::uint32_t>(program.blocks.size() + 1);
    program.blocks.push_back({block.name, newSlots[block.slot], block.bytes});
  }
  for (ir::Instruction* load : loads) load->immediate = newSlots[load->immediate];
}

}  // namespace rp::glsl
