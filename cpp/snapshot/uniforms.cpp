#include "snapshot/uniforms.hpp"

#include <cstring>

#include "shader/reads.hpp"
#include "snapshot/words.hpp"

namespace rp::snapshot {
namespace {

using Number = ir::BufferField::Number;

std::size_t offsetOfScalar(const ir::BufferField& field, std::size_t index) {
  return index / field.rows * field.columnStrideBytes + index % field.rows * field.rowStrideBytes;
}

}  // namespace

std::vector<const ir::BufferField*> fieldsRead(const ir::Shader& shader) {
  std::map<std::uint32_t, std::set<std::size_t>> offsets;
  std::vector<const ir::BufferField*> fields;
  for (const ir::BufferField& field : shader.symbols.fields) {
    if (!offsets.contains(field.slot)) offsets[field.slot] = ir::offsetsRead(shader, field.slot);
    const auto [offset, bytes] =
        field.outermostArray.bytes > 0 ? field.outermostArray : field.extent;
    const std::set<std::size_t>& read = offsets[field.slot];
    if (read.lower_bound(offset) != read.lower_bound(std::size_t{offset} + bytes))
      fields.push_back(&field);
  }
  return fields;
}

std::span<std::byte> bytesOf(const ir::BufferField& field, const cmd::Stage& stage,
                             Memory& memory) {
  if (field.slot >= stage.bindings.buffers.size()) return {};
  const cmd::BufferSlice& slice = stage.bindings.buffers[field.slot];
  const std::size_t offset = std::min<std::size_t>(field.extent.offset, slice.size);
  return std::span(memory.buffer(slice).low)
      .subspan(slice.offset + offset,
               std::min<std::size_t>(field.extent.bytes, slice.size - offset));
}

std::string readField(const ir::BufferField& field, std::span<const std::byte> bytes) {
  std::vector<std::string> numbers(field.rows * field.columns);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    Word word = 0;
    const std::size_t at = offsetOfScalar(field, i);
    if (at + sizeof word <= bytes.size()) std::memcpy(&word, &bytes[at], sizeof word);
    if (field.number == Number::Float) {
      numbers[i] = textOfFloat(asFloat(word));
    } else {
      numbers[i] =
          field.number == Number::Signed ? std::to_string(asInt(word)) : std::to_string(word);
    }
  }
  return join(numbers, " ");
}

void writeField(const ir::BufferField& field, std::string_view text, std::span<std::byte> bytes) {
  const std::vector<std::string_view> numbers = split(text, " ");
  for (std::size_t i = 0; i < std::min<std::size_t>(numbers.size(), field.rows * field.columns);
       ++i) {
    const Word word =
        field.number == Number::Float
            ? wordOf(floatOfText(numbers[i]))
            : static_cast<Word>(std::strtoll(std::string(numbers[i]).c_str(), nullptr, 10));
    const std::size_t at = offsetOfScalar(field, i);
    if (at + sizeof word <= bytes.size()) std::memcpy(&bytes[at], &word, sizeof word);
  }
}

}  // namespace rp::snapshot
