#include "raster/rasterize.hpp"
#include "raster/shade.hpp"

namespace rp {

Render rasterizeScalar(const Setup& setup) {
  const Frame& frame = setup.frame();
  Render render(frame.size);

  // Find the triangle seen at each pixel.
  std::vector<float> depths(frame.size.pixelCount(), 1);
  for (std::uint32_t triangle = 0; triangle < frame.triangleCount(); ++triangle) {
    const TriangleSetup ready = setup(triangle);
    ready.box.forEach([&](PixelXy pixel) {
      if (!setup.covers(ready, pixel)) return;
      const std::size_t index = indexOf(pixel, frame.size);
      const float depth = storedDepth(ready.planes->depthAt(pixel));
      if (passesDepthTest(frame.depthCompare, depth, depths[index])) {
        depths[index] = depth;
        render.owners[index] = triangle;
      }
    });
  }

  // Shade each pixel once.
  TriangleSetup ready;
  wholeImage(frame.size).forEach([&](PixelXy pixel) {
    const std::size_t index = indexOf(pixel, frame.size);
    const std::uint32_t owner = render.owners[index];
    if (owner == kNoTriangle) return;
    if (ready.triangle != owner) ready = setup(owner);
    render.image.set(index,
                     Shader(frame, setup.profile().api, owner, *ready.planes).pixelAt(pixel));
  });
  return render;
}

}  // namespace rp
