#include "inspect/uniform_edits.hpp"

#include <cstring>
#include <nlohmann/json.hpp>
#include <ranges>

#include "snapshot/uniforms.hpp"
#include "snapshot/words.hpp"

namespace rp::inspect {
namespace {

using Number = ir::BufferField::Number;

// A long array has no type among the symbols, and its first words are taken as floats.
constexpr std::size_t kMostUntypedWords = 1024;

std::size_t scalarCountOf(const ir::BufferField& field, std::span<const std::byte> bytes) {
  return field.number == Number::Bytes ? std::min(bytes.size() / 4, kMostUntypedWords)
                                       : std::size_t{field.rows} * field.columns;
}

// Null where the binding ends before it.
std::byte* scalarOf(const ir::BufferField& field, std::span<std::byte> bytes, std::size_t index) {
  if (index >= scalarCountOf(field, bytes)) return nullptr;
  const std::size_t offset = field.number == Number::Bytes
                                 ? 4 * index
                                 : index / field.rows * field.columnStrideBytes +
                                       index % field.rows * field.rowStrideBytes;
  return offset + sizeof(Word) <= bytes.size() ? &bytes[offset] : nullptr;
}

Word wordAt(const std::byte* place) {
  Word word = 0;
  if (place != nullptr) std::memcpy(&word, place, sizeof word);
  return word;
}

Word wordFor(Number number, double value) {
  const auto within = [&](double least, double most) {
    return value > least ? std::min(value, most) : least;
  };
  if (number == Number::Unsigned) return static_cast<Word>(std::round(within(0, 0xffffffff)));
  if (number == Number::Signed)
    return static_cast<Word>(static_cast<std::int32_t>(std::round(within(-0x1p31, 0x7fffffff))));
  constexpr double kLargest = std::numeric_limits<float>::max();
  return wordOf(static_cast<float>(within(-kLargest, kLargest)));
}

std::string textOfScalar(Number number, Word word) {
  if (number == Number::Signed) return std::to_string(asInt(word));
  return number == Number::Unsigned ? std::to_string(word) : snapshot::textOfFloat(asFloat(word));
}

}  // namespace

bool UniformEdit::touches(const cmd::List& list, std::size_t index) const {
  if (command && *command != index) return false;
  return std::ranges::any_of(cmd::stagesOf(list.commands[index]), [&](const cmd::Stage* stage) {
    const std::vector<ir::BufferField>& fields = stage->shader->symbols.fields;
    return std::ranges::find(fields, name, &ir::BufferField::name) != fields.end();
  });
}

Json uniformsOf(const cmd::Command& command, Memory& memory) {
  constexpr std::array kTypes{"float", "int", "uint", "untyped"};
  Json all = Json::array();
  for (const cmd::Stage* stage : cmd::stagesOf(command)) {
    for (const ir::BufferField* field : snapshot::fieldsRead(*stage->shader)) {
      const std::span bytes = snapshot::bytesOf(*field, *stage, memory);
      std::vector<std::string> values(scalarCountOf(*field, bytes));
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = textOfScalar(field->number, wordAt(scalarOf(*field, bytes, i)));
      Json uniform{{"name", field->name},
                   {"type", kTypes[static_cast<std::size_t>(field->number)]},
                   {"rows", field->rows},
                   {"values", values}};
      // Both stages may read it.
      if (std::ranges::find(all, uniform) == all.end()) all.push_back(std::move(uniform));
    }
  }
  return all;
}

EditedUniforms::EditedUniforms(const std::vector<UniformEdit>& edits, std::size_t command,
                               Memory& memory) {
  for (const UniformEdit& edit : edits) {
    if (edit.command && *edit.command != command) continue;
    for (const cmd::Stage* stage : cmd::stagesOf(memory.list().commands[command])) {
      for (const ir::BufferField& field : stage->shader->symbols.fields) {
        if (field.name != edit.name) continue;
        std::byte* place =
            scalarOf(field, snapshot::bytesOf(field, *stage, memory), edit.component);
        if (place == nullptr) continue;
        replaced_.push_back({place, wordAt(place), wordFor(field.number, edit.value)});
        std::memcpy(place, &replaced_.back().edited, sizeof(Word));
      }
    }
  }
}

// What a shader has stored over an edit stays.
EditedUniforms::~EditedUniforms() {
  for (const auto& [place, before, edited] : std::views::reverse(replaced_)) {
    if (wordAt(place) == edited) std::memcpy(place, &before, sizeof before);
  }
}

}  // namespace rp::inspect
