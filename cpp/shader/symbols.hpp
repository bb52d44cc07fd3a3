#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

// What a shader's author called things, and where. Nothing here changes what the shader computes.
namespace rp::ir {

// A scalar, a vector, a matrix or an array of scalars in a buffer, or a run of bytes that is too
// long to take apart. Each element of such an array is a column.
struct BufferField {
  enum class Number : std::uint8_t { Float, Signed, Unsigned, Bytes };
  struct Extent {
    std::uint32_t offset = 0;
    std::uint32_t bytes = 0;
  };
  static constexpr std::uint32_t kToTheEnd = 0x3fffffff;
  // A longer array is one field of bytes.
  static constexpr std::uint32_t kMostElements = 64;
  static constexpr std::size_t kMostFields = 4096;

  std::string name;  // such as `lights[1].color`
  std::uint32_t slot = 0;
  Number number = Number::Float;
  Extent extent;
  Extent outermostArray;  // any part of which a variable index may reach; empty outside one
  std::uint32_t rows = 1;
  std::uint32_t columns = 1;
  std::uint32_t rowStrideBytes = 4;
  std::uint32_t columnStrideBytes = 0;
};

struct Symbols {
  std::vector<BufferField> fields;
  std::vector<std::string> textures;  // by slot
  std::vector<std::string> samplers;
  std::map<std::uint32_t, std::string> attributes;  // by location
  std::map<std::string, double> overrides;          // as the pipeline gave them

  // Source lines count from 1. These are all that were compiled, in rising order.
  std::vector<std::uint32_t> linesReached;
  std::vector<std::uint32_t> inputLines;  // where each input and output is declared
  std::vector<std::uint32_t> outputLines;
  bool positionIsInvariant = false;
};

}  // namespace rp::ir
