#include "check/check.hpp"

#include <glm/ext/matrix_transform.hpp>

#include "base/srgb.hpp"
#include "calibrate/profile_json.hpp"
#include "tests/simulated_device.hpp"
#include "tests/support.hpp"

namespace rp::test {
namespace {

struct Given {
  bool ids = true;
  bool depth = true;
  bool color = true;
  Readback formats;
};

Frame unlit(const std::string& scene, Size size) {
  Frame frame = builtIn(scene, size).freeze(0);
  for (Draw& draw : frame.draws) draw.material = {.cull = draw.material.cull, .lit = false};
  for (Vertex& vertex : frame.vertices)
    vertex.color = 0.5F + 0.1F * glm::sin(3.0F * vertex.position) - glm::vec3(0, 0.2F, 0.3F);
  return frame;
}

// As another renderer would hand over `image`, with the world `awayFromOrigin`.
std::shared_ptr<Capture> captureOf(const Frame& frame, Api api, const Image& image,
                                   const Given& given = {}, double awayFromOrigin = 0) {
  glm::dmat4 toApi(1);
  if (api == Api::WebGl2) std::tie(toApi[2][2], toApi[3][2]) = std::pair(2, -1);
  const glm::dmat4 model = glm::translate(glm::dmat4(1), glm::dvec3(awayFromOrigin));
  auto capture =
      std::make_shared<Capture>(api, toApi * glm::dmat4(frame.viewProjection) * glm::inverse(model),
                                Frame{.size = frame.size, .readback = given.formats});
  for (const Draw& draw : frame.draws) {
    CapturedDraw captured{.id = draw.id, .model = model, .cull = draw.material.cull};
    for (std::uint32_t corner = 3 * draw.firstTriangle; corner < 3 * draw.endTriangle(); ++corner) {
      const Vertex& vertex = frame.corner(corner / 3, static_cast<int>(corner % 3));
      captured.positions.push_back(vertex.position);
      captured.colors.push_back(vertex.color);
    }
    capture->addDraw(captured);
  }

  CapturedBuffers buffers;
  wholeImage(frame.size).forEach([&](PixelXy place) {
    if (api == Api::WebGl2) place.y = frame.size.height - 1 - place.y;
    Pixel pixel = image[indexOf(place, frame.size)];
    for (int i = 0; i < 3 && given.formats.colorFormat != ColorFormat::Float; ++i) {
      const bool srgb = given.formats.colorFormat == ColorFormat::Srgb8;
      pixel.color[i] = static_cast<float>(
          std::round(255 * (srgb ? encodeSrgb(pixel.color[i]) : pixel.color[i])));
    }
    if (const double step = given.formats.depthStep(); step > 0)
      pixel.depth = static_cast<float>(std::round(pixel.depth / step) * step);
    if (given.ids) buffers.ids.push_back(static_cast<std::uint32_t>(pixel.id));
    if (given.depth) buffers.depth.push_back(pixel.depth);
    if (given.color) buffers.color.emplace_back(pixel.color, 1);
  });
  capture->setBuffers(buffers);
  return capture;
}

Verdict verdictOf(const std::shared_ptr<Capture>& capture) {
  return Check(capture, {.api = capture->api()}).verification()->outcome().verdict;
}

TEST(Check, FitsAProfileToAnyDeviceWithAnyBuffers) {
  const std::array frames = {unlit("fault-gallery", {75, 54}), unlit("near-plane", {64, 48}),
                             unlit("coplanar", {64, 48})};
  Random random(5);
  for (int round = 0; round < rounds(21); ++round) {
    const SimulatedDevice device{.profile = randomProfile(random), .sloppy = round % 2 == 0};
    const Frame& frame = frames[round % frames.size()];
    const int buffers = 1 + round % 7;
    const Given given{(buffers & 1) != 0,
                      (buffers & 2) != 0,
                      (buffers & 4) != 0,
                      {.colorFormat = static_cast<ColorFormat>(random.below(3)),
                       .depthFormat = static_cast<DepthFormat>(random.below(3))}};
    EXPECT_EQ(verdictOf(captureOf(frame, device.profile.api, device.draw(frame), given,
                                  round % 4 == 0 ? 1e8 : 0)),
              Verdict::Pass)
        << "round " << round << ' ' << writeProfile(MeasuredProfile::of(device.profile));
  }
}

TEST(Check, ReportsOnlyWhatTheFrameDetermines) {
  const Frame frame = unlit("fault-gallery", {75, 54});
  const Image image = SimulatedDevice{{.subpixelBits = 5}}.draw(frame);
  const MeasuredProfile profile = Check(captureOf(frame, Api::WebGpu, image), {}).profile();
  EXPECT_EQ(profile.subpixelBits, 5);
  EXPECT_EQ(profile.planes, PlaneSource::Snapped);
  EXPECT_EQ(profile.vertexTransform, std::nullopt);
  EXPECT_EQ(Check(captureOf(frame, Api::WebGpu, image), {.subpixelBits = 8})
                .verification()
                ->outcome()
                .verdict,
            Verdict::Fail);
}

TEST(Check, RefusesAFrameFromTwoDevicesOrFromTooCoarseAGrid) {
  const Frame frame = unlit("fault-gallery", {75, 54});
  Image mixed = SimulatedDevice{{.subpixelBits = 4}}.draw(frame);
  const Image other = SimulatedDevice{{.subpixelBits = 8}}.draw(frame);
  for (std::size_t i = 0; i < frame.size.pixelCount(); i += 2) mixed.set(i, other[i]);
  EXPECT_EQ(verdictOf(captureOf(frame, Api::WebGpu, mixed)), Verdict::Fail);
  EXPECT_EQ(
      verdictOf(captureOf(frame, Api::WebGpu, SimulatedDevice{{.subpixelBits = 3}}.draw(frame))),
      Verdict::Fail);
}

TEST(Check, OneWrongValueInAnyBufferFails) {
  const Frame frame = unlit("fault-gallery", {75, 54});
  const Image right = SimulatedDevice{}.draw(frame);
  const auto verdictWith = [&](const Given& given, auto spoil) {
    Image image = right;
    const std::size_t index = indexOf({37, 45}, frame.size);
    Pixel pixel = image[index];
    spoil(pixel);
    image.set(index, pixel);
    return verdictOf(captureOf(frame, Api::WebGpu, image, given));
  };
  EXPECT_EQ(verdictWith({true, false, false}, [](Pixel& pixel) { pixel.id = 0; }), Verdict::Fail);
  EXPECT_EQ(verdictWith({false, true, false}, [](Pixel& pixel) { pixel.depth += 1e-4F; }),
            Verdict::Fail);
  EXPECT_EQ(verdictWith({false, false, true}, [](Pixel& pixel) { pixel.color.g *= 1.001F; }),
            Verdict::Fail);
  EXPECT_EQ(verdictWith({false, false, true, {.colorFormat = ColorFormat::Linear8}},
                        [](Pixel& pixel) { pixel.color.g += 2.0F / 255; }),
            Verdict::Fail);
  EXPECT_EQ(verdictWith({true, true, false}, [](Pixel& pixel) { pixel.color.g = 9; }),
            Verdict::Pass);
}

}  // namespace
}  // namespace rp::test
