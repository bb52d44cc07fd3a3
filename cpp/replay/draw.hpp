#pragma once

#include <span>
#include <vector>

#include "gpu/device.hpp"
#include "raster/shape.hpp"
#include "texture/memory.hpp"

// The commands that run shaders, in the memory's domain.
namespace rp {

class WorkObserver;

// The size of what one draw or dispatch did.
struct Footprint {
  std::uint64_t triangles = 0;
  std::uint64_t invocations = 0;  // of all stages, roughly
  PixelBox box;                   // around all that it may have drawn, in its target's own rows
  bool metNan = false;            // as a value entered or left a shader
};

// What a draw is given besides its command.
struct DrawOptions {
  // 0 for each pixel that may be left out, row by row. Empty if none may.
  std::span<const std::uint8_t> wantedPixels;
  WorkObserver* observer = nullptr;  // only in the nominal domain

  // In that domain, `index` is written to each of `notes` wherever a fragment passes the tests.
  struct Notes {
    std::span<std::uint32_t> draws;
    int columns;
  };
  std::vector<Notes> notes;
  std::uint32_t index = 0;

  void noteWritten(glm::ivec2 pixel) const {
    for (const auto& [draws, columns] : notes) draws[pixel.y * columns + pixel.x] = index;
  }
};

Footprint runDraw(const cmd::Draw& draw, Memory& memory, const Device& device,
                  const DrawOptions& options);

Footprint runDispatch(const cmd::Dispatch& dispatch, Memory& memory, const Device& device,
                      WorkObserver* observer);

}  // namespace rp
