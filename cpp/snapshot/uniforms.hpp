#pragma once

#include <string>
#include <vector>

#include "shader/ir.hpp"
#include "texture/memory.hpp"

// The named values in a shader's buffers, as text and back again.
namespace rp::snapshot {

// Those that some instruction may load.
std::vector<const ir::BufferField*> fieldsRead(const ir::Shader& shader);

// What the stage has bound there. It is cut short, or empty, where the binding ends.
std::span<std::byte> bytesOf(const ir::BufferField& field, const cmd::Stage& stage, Memory& memory);

// Numbers with spaces between them, column by column. Neither is for a field of bytes.
std::string readField(const ir::BufferField& field, std::span<const std::byte> bytes);
void writeField(const ir::BufferField& field, std::string_view text, std::span<std::byte> bytes);

}  // namespace rp::snapshot
