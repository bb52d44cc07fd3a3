#pragma once

#include "inspect/image_view.hpp"
#include "inspect/timeline.hpp"

namespace rp::inspect {

// Every command that reaches a pixel, in order, each with its `command`, its `action` and the
// samples `before` and `after`. A draw has its `fragments`. The pixel is followed back through
// resolves and copies, and into the depth and stencil images that its draws were tested against.
Json historyOf(Timeline& timeline, const ImagePixel& place);

// The `fragments` of one command alone. `place` must be in a target of that draw.
Json fragmentsOf(Timeline& timeline, std::size_t command, const ImagePixel& place);

}  // namespace rp::inspect
