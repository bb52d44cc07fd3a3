#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "texture/memory.hpp"

// A command's uniforms, and other values for them.
namespace rp::inspect {

// One number of a uniform. Those of a matrix are counted column by column.
struct UniformEdit {
  std::optional<std::size_t> command;  // without one, every command that reads the uniform
  std::string name;
  std::size_t component = 0;
  double value = 0;

  bool operator==(const UniformEdit&) const = default;
  bool touches(const cmd::List& list, std::size_t index) const;
};

// Each uniform that the command's shaders read, with what `memory` holds for it.
Json uniformsOf(const cmd::Command& command, Memory& memory);

// Holds the edits of one command in memory for as long as it lives. Other commands may read the
// same bytes, and must find them as they were.
class EditedUniforms {
 public:
  EditedUniforms(const std::vector<UniformEdit>& edits, std::size_t command, Memory& memory);
  EditedUniforms(const EditedUniforms&) = delete;
  EditedUniforms& operator=(const EditedUniforms&) = delete;
  ~EditedUniforms();

 private:
  struct Replaced {
    std::byte* place;
    Word before;
    Word edited;
  };

  std::vector<Replaced> replaced_;
};

}  // namespace rp::inspect
