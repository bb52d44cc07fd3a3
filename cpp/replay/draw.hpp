#pragma once

#include <functional>
#include <span>

#include "gpu/device.hpp"
#include "raster/coverage.hpp"
#include "texture/memory.hpp"

// The commands that run shaders, in the memory's domain.
namespace rp {

class WorkObserver;

// The size of what one draw or dispatch did.
struct Footprint {
  std::uint64_t triangles = 0;
  std::uint64_t invocations = 0;  // of all stages, roughly
  PixelBox box;                   // around all that it may have drawn, in its target's own rows
};

// In the nominal domain, `noteWritten` gets each pixel that a fragment reached, from any thread.
// Only that domain may have an observer.
Footprint runDraw(const cmd::Draw& draw, Memory& memory, const Device& device,
                  std::span<const std::uint8_t> wantedPixels,
                  const std::function<void(glm::ivec2)>& noteWritten, WorkObserver* observer);

Footprint runDispatch(const cmd::Dispatch& dispatch, Memory& memory, const Device& device,
                      WorkObserver* observer);

}  // namespace rp
