#include "diagnose/simulation.hpp"

#include <glm/gtc/matrix_access.hpp>
#include <limits>

#include "view/display.hpp"

namespace rp {
namespace {

constexpr int kPaddedRowPixels = 256 / sizeof(glm::vec4);
// pow(x, y) inherits from exp2(y * log2(x)), which WGSL lets be off by about this much for colours.
constexpr double kPowRelativeError = 64 * kRounding;

void combineRows(Frame& frame, int row, double ofItself, double ofW) {
  const glm::dmat4 m(frame.viewProjection);
  frame.viewProjection = glm::row(m, row, ofItself * glm::row(m, row) + ofW * glm::row(m, 3));
}

// The frame that a fault in the uploaded data or the pipeline's state amounts to.
std::optional<Frame> faultyFrame(const Subject& subject, Fault fault) {
  const bool webGpu = subject.prediction->profile().api == Api::WebGpu;
  const auto changed = [&](auto change) {
    Frame frame = subject.prediction->frame();
    change(frame);
    return frame;
  };
  switch (fault.kind) {
    case FaultKind::ScaledLight:
      return changed([&](Frame& frame) {
        for (Light& light : frame.lights)
          light.intensity = static_cast<float>(light.intensity * fault.amount);
      });
    case FaultKind::WrongTick:
      return subject.scene->freeze(subject.tick + static_cast<int>(fault.amount));
    case FaultKind::PixelOffset:
      return shifted(subject.prediction->frame(), glm::dvec2(fault.amount));
    case FaultKind::TransposedMatrix:
      return changed(
          [](Frame& frame) { frame.viewProjection = glm::transpose(frame.viewProjection); });
    case FaultKind::DepthRange:
      return changed(
          [&](Frame& frame) { combineRows(frame, 2, webGpu ? 2 : 0.5, webGpu ? -1 : 0.5); });
    case FaultKind::ReversedCulling:
      return changed([](Frame& frame) {
        for (Draw& draw : frame.draws) {
          Cull& cull = draw.material.cull;
          if (cull != Cull::None) cull = cull == Cull::Back ? Cull::Front : Cull::Back;
        }
      });
    case FaultKind::NoDepthTest:
      return changed([](Frame& frame) { frame.depthCompare = DepthCompare::Always; });
    case FaultKind::AffineInterpolation:
      return changed([](Frame& frame) { frame.interpolation = Interpolation::Affine; });
    case FaultKind::ProvokingVertex:
      return changed([&](Frame& frame) {
        for (Triangle& t : frame.triangles) std::ranges::rotate(t, t.begin() + (webGpu ? 2 : 1));
      });
    case FaultKind::MissingGeometry:
      return changed([&](Frame& frame) {
        const auto missing =
            static_cast<std::size_t>(std::min<double>(fault.amount, frame.triangleCount()));
        std::ranges::fill(std::span(frame.triangles).last(missing), Triangle{});
      });
    case FaultKind::FarFromOrigin:
      return changed([&](Frame& frame) {
        const auto distance = static_cast<float>(fault.amount);
        for (Vertex& vertex : frame.vertices)
          vertex.position = (vertex.position + distance) - distance;
      });
    default: return std::nullopt;
  }
}

// Where a pixel comes from when rows of `size.width` are cut from padded ones, in the API's row
// order.
std::optional<PixelXy> sourceWithPadding(PixelXy pixel, Size size, Api api) {
  const auto inApiOrder = [&](PixelXy p) {
    return api == Api::WebGl2 ? PixelXy(p.x, size.height - 1 - p.y) : p;
  };
  const Size padded{(size.width + kPaddedRowPixels - 1) / kPaddedRowPixels * kPaddedRowPixels,
                    size.height};
  const PixelXy source = pixelAt(indexOf(inApiOrder(pixel), size), padded);
  return source.x < size.width ? std::optional(inApiOrder(source)) : std::nullopt;
}

void encode(Fragment& fragment) {
  for (int i = 0; i < 3; ++i) {
    const double linear = fragment.value.color[i];
    const double encoded = encodeSrgb(linear);
    // The curve is concave, so it falls further than it rises.
    fragment.bound.color[i] = encoded - encodeSrgb(linear - fragment.bound.color[i]) +
                              kPowRelativeError * std::abs(encoded);
    fragment.value.color[i] = static_cast<float>(encoded);
  }
}

}  // namespace

Frame shifted(Frame frame, glm::dvec2 offsetPx) {
  combineRows(frame, 0, 1, 2 * offsetPx.x / frame.size.width);
  combineRows(frame, 1, 1, -2 * offsetPx.y / frame.size.height);
  return frame;
}

Frame upsideDown(Frame frame) {
  combineRows(frame, 1, -1, 0);
  return frame;
}

Simulation::Simulation(const Subject& subject, Frame frame)
    : correct_(subject.prediction),
      drawn_(std::make_shared<const Prediction>(std::move(frame), correct_->profile())) {}

Simulation::Simulation(const Subject& subject, Fault fault)
    : correct_(subject.prediction), drawn_(correct_) {
  if (auto frame = faultyFrame(subject, fault)) {
    drawn_ = std::make_shared<const Prediction>(std::move(*frame), correct_->profile());
    return;
  }
  const Size size = correct_->frame().size;
  const Api api = correct_->profile().api;
  switch (fault.kind) {
    case FaultKind::FlippedY:
      source_ = [=](PixelXy p) { return PixelXy(p.x, size.height - 1 - p.y); };
      break;
    case FaultKind::RowPadding:
      source_ = [=](PixelXy p) { return sourceWithPadding(p, size, api); };
      break;
    case FaultKind::SrgbEncoded: recolor_ = encode; break;
    case FaultKind::ScaledColor:
      recolor_ = [=](Fragment& fragment) {
        fragment.value.color *= static_cast<float>(fault.amount);
        fragment.bound.color =
            fragment.bound.color * std::abs(fault.amount) + leastBound(fragment.value).color;
      };
      break;
    case FaultKind::SwappedChannels:
      recolor_ = [](Fragment& fragment) {
        std::swap(fragment.value.color.r, fragment.value.color.b);
        std::swap(fragment.bound.color.r, fragment.bound.color.b);
      };
      break;
    default:
      recolor_ = [](Fragment& fragment) {
        fragment.value.color.r = std::numeric_limits<float>::quiet_NaN();
      };
  }
}

Fragment Simulation::recolor(Fragment fragment) const {
  if (recolor_) recolor_(fragment);
  return fragment;
}

Fragment Simulation::fragmentAt(PixelXy pixel) const {
  const std::optional<PixelXy> source = source_ ? source_(pixel) : pixel;
  return source ? recolor(drawn_->fragmentAt(*source)) : Fragment{.value = {.depth = 0}};
}

bool Simulation::allows(PixelXy pixel, const Pixel& actual) const {
  if (fragmentAt(pixel).agreesWith(actual)) return true;
  const std::optional<PixelXy> source = source_ ? source_(pixel) : pixel;
  return source &&
         std::ranges::any_of(drawn_->contendersAt(*source), [&](const Fragment& fragment) {
           return recolor(fragment).agreesWith(actual);
         });
}

bool Simulation::shows() const {
  const Size size = correct_->frame().size;
  const bool onlyFrameChanged = !source_ && !recolor_;
  for (std::size_t i = 0; i < size.pixelCount(); ++i) {
    if (onlyFrameChanged && drawn_->render().image[i] == correct_->render().image[i]) continue;
    const Fragment right = correct_->fragmentAt(pixelAt(i, size));
    const Fragment wrong = fragmentAt(pixelAt(i, size));
    const PixelBound both{right.bound.color + wrong.bound.color,
                          right.bound.position + wrong.bound.position,
                          right.bound.depth + wrong.bound.depth};
    if (!agrees(right.value, both, wrong.value)) return true;
  }
  return false;
}

}  // namespace rp
