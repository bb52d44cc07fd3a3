#include "shader/resources.hpp"

#include <cstring>

#include "base/error.hpp"
#include "shader/buffer_offset.hpp"
#include "shader/operations.hpp"
#include "shader/range_operations.hpp"

namespace rp {
namespace {

using ir::AtomicOp;
using ir::Op;

// An access whose offset may reach more words than this is taken to reach them all.
constexpr std::size_t kMostWordsReached = 1024;

std::optional<Op> operationOf(AtomicOp op) {
  constexpr std::array kOperations{Op::IntAdd,    Op::IntSubtract, Op::SignedMin,
                                   Op::SignedMax, Op::UnsignedMin, Op::UnsignedMax,
                                   Op::And,       Op::Or,          Op::Xor};
  if (op < AtomicOp::Add || op > AtomicOp::Xor) return std::nullopt;
  return kOperations[static_cast<int>(op) - static_cast<int>(AtomicOp::Add)];
}

std::optional<TexelAddress> pointOf(const TexelAddressRange& address) {
  for (const IntRange range : {address.column, address.row, address.layer}) {
    if (range.low != range.high) return std::nullopt;
  }
  return TexelAddress{address.column.low, address.row.low, address.layer.low};
}

}  // namespace

Resources::Resources(const cmd::Stage& stage, Memory& memory)
    : bindings_(&stage.bindings),
      isQuick_(memory.isQuick()),
      repeats_(stage.shader->stage == ir::Stage::Compute) {
  for (const cmd::BufferSlice& slice : bindings_->buffers) {
    if (slice.offset % 4 != 0) throw InputError("a shader's buffer is not bound at a whole word");
    buffers_.push_back(
        {slice.size == 0 ? &workgroup_ : &memory.buffer(slice), slice.offset / 4, slice.size / 4});
  }
  const ir::Shader& shader = *stage.shader;
  buffers_.push_back({&workgroup_, 0, (shader.workgroupBytes + 3) / 4});
  beginWorkgroup();
  for (const cmd::TextureView& view : bindings_->textures) textures_.emplace_back(view, memory);
  for (const auto* list : {&shader.perDraw, &shader.body}) {
    for (const ir::Instruction& instruction : *list) {
      checkSlots(instruction, shader);
      if (memory.domain() == Domain::Ranged) watch(instruction, shader);
    }
  }
  for (Slice& slice : buffers_) {
    const auto written = writtenBuffers_.find(slice.memory);
    if (written != writtenBuffers_.end()) slice.races = &written->second.races;
  }
}

void Resources::checkSlots(const ir::Instruction& instruction, const ir::Shader& shader) {
  const std::uint32_t slot = instruction.immediate;
  if (instruction.op >= Op::LoadBuffer && instruction.op <= Op::Atomic) {
    if (slot != ir::kWorkgroupSlot && slot >= bindings_->buffers.size())
      throw InputError("a shader uses a buffer that is not bound");
  } else if (instruction.op == Op::Texture) {
    const ir::TextureAccess& access = shader.textureAccesses[slot];
    const bool filters = access.action <= ir::TextureAction::Gather;
    if (access.textureSlot >= textures_.size() ||
        (filters && access.samplerSlot >= bindings_->samplers.size()) ||
        (access.action == ir::TextureAction::Store && texture(access.textureSlot).levels.empty())) {
      throw InputError("a shader uses a texture or a sampler that is not bound");
    }
  }
}

void Resources::watch(const ir::Instruction& instruction, const ir::Shader& shader) {
  const bool allRace = !repeats_;
  if (instruction.op == Op::StoreBuffer || instruction.op == Op::Atomic) {
    BufferMemory* buffer = sliceOf(instruction.immediate).memory;
    if (writtenBuffers_.contains(buffer)) return;
    writtenBuffers_.emplace(buffer,
                            Written<BufferMemory>{Races(buffer->low.size() / 4, allRace), *buffer});
  } else if (instruction.op == Op::Texture) {
    const ir::TextureAccess& access = shader.textureAccesses[instruction.immediate];
    if (access.action != ir::TextureAction::Store) return;
    ImageMemory* image = texture(access.textureSlot).levels[0];
    if (writtenImages_.contains(image)) return;
    image->allowRanges();
    const std::size_t texels = image->low.size() / traitsOf(image->image->format).bytes;
    writtenImages_.emplace(image, Written<ImageMemory>{Races(texels, allRace), *image});
  }
}

Word Resources::bufferBytes(std::uint32_t slot) const {
  return static_cast<Word>(sliceOf(slot).words * 4);
}

Word Resources::load(std::uint32_t slot, Word offset) const {
  const Slice& slice = sliceOf(slot);
  const std::size_t word = unmarked(offset) / 4;
  Word value = 0;
  if (word < slice.words) std::memcpy(&value, &slice.memory->low[(slice.firstWord + word) * 4], 4);
  return value;
}

void Resources::store(std::uint32_t slot, Word offset, Word value) {
  const Slice& slice = sliceOf(slot);
  const std::size_t word = unmarked(offset) / 4;
  if (word < slice.words) std::memcpy(&slice.memory->low[(slice.firstWord + word) * 4], &value, 4);
}

std::optional<std::size_t> Resources::texelIndex(std::uint32_t slot,
                                                 const TexelAddress& address) const {
  const cmd::TextureView& view = *texture(slot).view;
  const ImageMemory& image = *texture(slot).levels[0];
  const glm::ivec3 size = image.image->size;
  const bool volume = view.dimension == cmd::Dimension::D3;
  if (address.column < 0 || address.column >= size.x || address.row < 0 || address.row >= size.y ||
      address.layer < 0 || address.layer >= (volume ? size.z : view.layerCount)) {
    return std::nullopt;
  }
  return image.texelIndex(address.column, address.row,
                          address.layer + (volume ? 0 : view.firstLayer));
}

void Resources::storeTexel(std::uint32_t slot, const TexelAddress& address, const Texel& texel) {
  const TexelFormat format = texture(slot).view->format;
  if (const auto index = texelIndex(slot, address))
    encodeTexel(format, texel, &texture(slot).levels[0]->low[*index * traitsOf(format).bytes]);
}

WordRange Resources::load(std::uint32_t slot, WordRange offset, Kind kind, const Invocation& by) {
  const Slice& slice = sliceOf(slot);
  const std::size_t first = offset.low / 4;
  const std::size_t last = offset.high / 4;
  if (last >= slice.words || first > last || last - first > kMostWordsReached)
    return WordRange::any(kind);
  WordRange result = slice.memory->rangeAt(slice.firstWord + first, kind);
  for (std::size_t word = slice.firstWord + first; word <= slice.firstWord + last; ++word) {
    if (slice.races != nullptr && slice.races->note(word, by, Races::Access::Read))
      result = WordRange::any(kind);
    if (first != last) result = hull(kind, result, slice.memory->rangeAt(word, kind));
  }
  return result;
}

void Resources::store(std::uint32_t slot, WordRange offset, Kind kind, WordRange value,
                      const Visit& visit) {
  const Slice& slice = sliceOf(slot);
  const std::size_t first = unmarked(offset.low) / 4;
  const std::size_t last = unmarked(offset.high) / 4;
  const bool sure = visit.sure && offset.high < kOutOfBoundsMark;
  if (first > last || last - first > kMostWordsReached) return slice.races->spoil();
  for (std::size_t at = first; at <= last && at < slice.words; ++at) {
    const std::size_t word = slice.firstWord + at;
    const bool isFirst = !slice.races->mayBeWritten(word);
    const bool races = slice.races->note(word, visit.by, Races::Access::Write);
    const bool replaces = sure && first == last && (isFirst || !races);
    slice.memory->setRange(word, kind,
                           replaces ? value : hull(kind, value, slice.memory->rangeAt(word, kind)));
  }
}

WordRange Resources::atomic(AtomicOp op, std::uint32_t slot, WordRange offset, WordRange value,
                            WordRange compare, const Visit& visit) {
  constexpr WordRange kAny = WordRange::any(Kind::Integer);
  if (op == AtomicOp::Load) return load(slot, offset, Kind::Integer, visit.by);
  const Slice& slice = sliceOf(slot);
  if (!offset.isPoint() || offset.low / 4 >= slice.words) {
    store(slot, offset, Kind::Integer, kAny, visit);
    return kAny;
  }
  const std::size_t word = slice.firstWord + offset.low / 4;
  const WordRange old = slice.memory->rangeAt(word, Kind::Integer);
  const bool races = slice.races->note(word, visit.by, Races::Access::Atomic);
  const bool alone = slice.races->isOnlyAtomic(word, op);

  // Operations of one kind give the same total in any order. An exchange need not happen.
  WordRange next = value;
  if (const auto operation = operationOf(op)) {
    next = races && !alone
               ? kAny
               : ranges::operation(*operation, Kind::Integer, old, value, {}, kRounding);
  } else if (races) {
    next = kAny;
  } else if (op == AtomicOp::CompareExchange) {
    const WordRange same =
        ranges::operation(Op::IntEqual, Kind::Integer, old, compare, {}, kRounding);
    next = ranges::operation(Op::Select, Kind::Integer, same, value, old, kRounding);
  }
  slice.memory->setRange(word, Kind::Integer, visit.sure ? next : hull(Kind::Integer, old, next));
  return races ? kAny : old;
}

TexelRange Resources::fetchTexel(std::uint32_t slot, const TexelAddressRange& address,
                                 const Invocation& by) {
  const BoundTexture& bound = texture(slot);
  const auto written = writtenImages_.find(bound.levels.empty() ? nullptr : bound.levels[0]);
  if (written != writtenImages_.end()) {
    const auto point = pointOf(address);
    const auto index = point ? texelIndex(slot, *point) : std::nullopt;
    if (!index || written->second.races.note(*index, by, Races::Access::Read))
      return anyTexel(bound.view->format);
  }
  return fetch(bound, address);
}

void Resources::storeTexel(std::uint32_t slot, const TexelAddressRange& address,
                           const TexelRange& texel, const Visit& visit) {
  ImageMemory* image = texture(slot).levels[0];
  Races& races = writtenImages_.at(image).races;
  const auto point = pointOf(address);
  if (!point) return races.spoil();
  const auto index = texelIndex(slot, *point);
  if (!index) return;
  const TexelFormat format = texture(slot).view->format;
  std::byte* low = &image->low[*index * traitsOf(format).bytes];
  std::byte* high = &image->high[*index * traitsOf(format).bytes];
  TexelRange next = texel;
  const bool isFirst = !races.mayBeWritten(*index);
  if ((races.note(*index, visit.by, Races::Access::Write) && !isFirst) || !visit.sure) {
    const TexelRange old = decodeTexelRange(format, low, high);
    for (int c = 0; c < 4; ++c) next[c] = hull(traitsOf(format).kind(), next[c], old[c]);
  }
  encodeTexelRange(format, next, low, high);
}

void Resources::spoilAll() {
  for (auto& [buffer, written] : writtenBuffers_) written.races.spoil();
  for (auto& [image, written] : writtenImages_) written.races.spoil();
}

void Resources::beginWorkgroup() {
  workgroup_ = {cmd::Bytes(buffers_.back().words * 4)};
  if (buffers_.back().races != nullptr) buffers_.back().races->forgetAccesses();
}

void Resources::loseSpoilt() {
  for (const Slice& slice : buffers_) {
    if (slice.races == nullptr || !slice.races->isSpoilt()) continue;
    for (std::size_t word = 0; word < slice.words; ++word)
      slice.memory->setRange(slice.firstWord + word, Kind::Float, WordRange::any(Kind::Float));
  }
  for (auto& [image, written] : writtenImages_) {
    const TexelFormat format = image->image->format;
    for (std::size_t at = 0; written.races.isSpoilt() && at < image->low.size();
         at += traitsOf(format).bytes) {
      encodeTexelRange(format, anyTexel(format), &image->low[at], &image->high[at]);
    }
  }
}

bool Resources::endRun() {
  loseSpoilt();
  bool foundMore = false;
  for (auto& [buffer, written] : writtenBuffers_) foundMore = written.races.endRun() || foundMore;
  for (auto& [image, written] : writtenImages_) foundMore = written.races.endRun() || foundMore;
  if (!foundMore || !repeats_) return true;
  for (auto& [buffer, written] : writtenBuffers_) *buffer = written.before;
  for (auto& [image, written] : writtenImages_) *image = written.before;
  return false;
}

}  // namespace rp
