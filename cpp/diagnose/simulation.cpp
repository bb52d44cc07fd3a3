#include "diagnose/simulation.hpp"

#include <limits>

#include "base/srgb.hpp"
#include "diagnose/sparse_render.hpp"

namespace rp {
namespace {

constexpr int kRowAlignmentBytes = 256;
// pow(x, y) inherits from exp2(y * log2(x)), which WGSL lets be off by about this much for colours.
constexpr double kPowRelativeError = 64 * kRounding;

// With each clip coordinate scaled, and moved by a share of w.
BoundPass withClipMapped(const BoundPass& pass, const glm::dvec3& scale, const glm::dvec3& offset) {
  glm::dmat4 clipFromClip(1);
  for (int i = 0; i < 3; ++i)
    std::tie(clipFromClip[i][i], clipFromClip[3][i]) = std::pair(scale[i], offset[i]);
  return pass.withProgram(pass.program->followedBy(clipFromClip));
}

// The pass that a fault in the uploaded data or the pipeline's state amounts to.
std::optional<BoundPass> faultyPass(const Subject& subject, Fault fault) {
  const BoundPass& correct = subject.prediction->pass();
  const Api api = subject.prediction->profile().api;
  switch (fault.kind) {
    case FaultKind::ScaledLight:
    case FaultKind::WrongTick:
    case FaultKind::TransposedMatrix:
    case FaultKind::FarFromOrigin:
      return subject.source->withFault(correct, fault).value_or(correct);
    case FaultKind::PixelOffset: return shifted(correct, glm::dvec2(fault.amount));
    case FaultKind::DepthRange:
      return api == Api::WebGpu ? withClipMapped(correct, {1, 1, 2}, {0, 0, -1})
                                : withClipMapped(correct, {1, 1, 0.5}, {0, 0, 0.5});
    case FaultKind::ReversedCulling:
      return correct.withState([](Pass& pass) {
        for (Draw& draw : pass.draws) {
          if (draw.cull != Cull::None)
            draw.cull = draw.cull == Cull::Back ? Cull::Front : Cull::Back;
        }
      });
    case FaultKind::NoDepthTest:
      return correct.withState([](Pass& pass) { pass.depthCompare = DepthCompare::Always; });
    case FaultKind::AffineInterpolation:
      return correct.withState([](Pass& pass) { pass.interpolation = Interpolation::Affine; });
    case FaultKind::ProvokingVertex:
      return correct.withState([&](Pass& pass) {
        pass.provokingVertex =
            correct.provokingCorner(api) == 0 ? ProvokingVertex::Last : ProvokingVertex::First;
      });
    case FaultKind::MissingGeometry:
      return correct.withGeometry([&](Geometry& geometry) {
        const auto missing =
            static_cast<std::size_t>(std::min<double>(fault.amount, correct.triangleCount()));
        std::ranges::fill(std::span(geometry.triangles).last(missing), Triangle{});
      });
    default: return std::nullopt;
  }
}

// Where a pixel comes from when rows of `size.width` are cut from padded ones, in the API's row
// order.
std::optional<PixelXy> sourceWithPadding(PixelXy pixel, Size size, Api api, int alignmentPx) {
  const auto inApiOrder = [&](PixelXy p) {
    return api == Api::WebGl2 ? PixelXy(p.x, size.height - 1 - p.y) : p;
  };
  const Size padded{(size.width + alignmentPx - 1) / alignmentPx * alignmentPx, size.height};
  const PixelXy source = pixelAt(indexOf(inApiOrder(pixel), size), padded);
  return source.x < size.width ? std::optional(inApiOrder(source)) : std::nullopt;
}

// A fault can make a triangle so ill-conditioned that its bounds take in anything at all.
bool isEvidence(const BoundedFragment& fragment, const Pixel& actual) {
  return fragment.narrowed().agreesWith(actual);
}

double encodeGamma(double linear) {
  return std::pow(std::max(0.0, linear), 1 / 2.2);
}

void encode(BoundedFragment& fragment, double (*curve)(double)) {
  for (int i = 0; i < 3; ++i) {
    const double linear = fragment.value.color[i];
    const double encoded = curve(linear);
    // The curve is concave, so it falls further than it rises.
    fragment.bound.color[i] =
        encoded - curve(linear - fragment.bound.color[i]) + kPowRelativeError * std::abs(encoded);
    fragment.value.color[i] = static_cast<float>(encoded);
  }
}

}  // namespace

BoundPass shifted(const BoundPass& pass, glm::dvec2 offsetPx) {
  return withClipMapped(pass, glm::dvec3(1),
                        {2 * offsetPx.x / pass.size.width, -2 * offsetPx.y / pass.size.height, 0});
}

BoundPass upsideDown(const BoundPass& pass) {
  return withClipMapped(pass, {1, -1, 1}, {});
}

Simulation::Simulation(const Subject& subject, const BoundPass& pass)
    : correct_(subject.prediction),
      drawn_(std::make_shared<const Prediction>(pass, correct_->profile())) {}

Simulation::Simulation(const Subject& subject, Fault fault) : Simulation(subject) {
  if (const auto pass = faultyPass(subject, fault)) {
    drawn_ = std::make_shared<const Prediction>(*pass, correct_->profile());
    return;
  }
  const Size size = correct_->pass().size;
  switch (fault.kind) {
    case FaultKind::FlippedY:
      source_ = [=](PixelXy p) { return PixelXy(p.x, size.height - 1 - p.y); };
      break;
    case FaultKind::RowPadding:
      *this = ofPadding(subject, kRowAlignmentBytes / sizeof(glm::vec4));
      break;
    case FaultKind::SrgbEncoded:
      recolor_ = [](BoundedFragment& fragment) { encode(fragment, encodeSrgb); };
      break;
    case FaultKind::ScaledColor:
      recolor_ = [=](BoundedFragment& fragment) {
        fragment.value.color *= static_cast<float>(fault.amount);
        fragment.bound.color =
            fragment.bound.color * std::abs(fault.amount) + leastBound(fragment.value, {}).color;
      };
      break;
    case FaultKind::SwappedChannels:
      recolor_ = [](BoundedFragment& fragment) {
        std::swap(fragment.value.color.r, fragment.value.color.b);
        std::swap(fragment.bound.color.r, fragment.bound.color.b);
      };
      break;
    default:
      recolor_ = [](BoundedFragment& fragment) {
        fragment.value.color.r = std::numeric_limits<float>::quiet_NaN();
      };
  }
}

Simulation Simulation::ofPadding(const Subject& subject, int alignmentPx) {
  Simulation simulation(subject);
  const Size size = subject.prediction->pass().size;
  const Api api = subject.prediction->profile().api;
  simulation.source_ = [=](PixelXy p) { return sourceWithPadding(p, size, api, alignmentPx); };
  return simulation;
}

void Simulation::forEachForm(const Subject& subject, FaultKind kind,
                             const std::function<void(const Simulation&)>& visit) {
  const BoundPass& pass = subject.prediction->pass();
  const VisitPass visitPass = [&](const BoundPass& faulty) { visit(Simulation(subject, faulty)); };
  if (kind == FaultKind::TransposedMatrix || kind == FaultKind::FarFromOrigin) {
    subject.source->forEachForm(pass, kind, visitPass);
  } else if (kind == FaultKind::RowPadding) {
    for (const int bytesPerPixel : subject.source->possibleBytesPerPixel())
      visit(ofPadding(subject, kRowAlignmentBytes / bytesPerPixel));
  } else {
    visit(Simulation(subject, Fault{kind}));
  }
  if (kind == FaultKind::SrgbEncoded) {
    Simulation approximate(subject);
    approximate.recolor_ = [](BoundedFragment& fragment) { encode(fragment, encodeGamma); };
    visit(approximate);
  }
  if (kind == FaultKind::FlippedY)
    visitPass(upsideDown(pass));  // in the projection, not the readback
}

BoundedFragment Simulation::recolor(BoundedFragment fragment) const {
  if (recolor_) recolor_(fragment);
  return fragment;
}

std::uint32_t Simulation::winnerAt(PixelXy pixel) const {
  const std::optional<PixelXy> source = source_ ? source_(pixel) : pixel;
  return source ? drawn_->render().owners[indexOf(*source, drawn_->pass().size)] : kNoTriangle;
}

std::vector<std::uint32_t> Simulation::winnersAt(std::span<const PixelXy> pixels) const {
  if (drawn_ != correct_) return ownersAt(drawn_->setup(), pixels);
  std::vector<std::uint32_t> winners(pixels.size());
  std::ranges::transform(pixels, winners.begin(), [&](PixelXy pixel) { return winnerAt(pixel); });
  return winners;
}

BoundedFragment Simulation::fragmentAt(PixelXy pixel, std::uint32_t winner) const {
  if (const std::optional<PixelXy> source = source_ ? source_(pixel) : pixel) {
    return recolor(winner == kNoTriangle ? drawn_->background()
                                         : drawn_->primitive(winner)->fragmentAt(*source));
  }
  BoundedFragment padding = drawn_->background();
  padding.value.depth = 0;
  return padding;
}

Image Simulation::image() const {
  Image image(correct_->pass().size);
  for (std::size_t i = 0; i < image.size.pixelCount(); ++i)
    image.set(i, fragmentAt(pixelAt(i, image.size)).value);
  return image;
}

bool Simulation::gives(PixelXy pixel, const BoundedFragment& winner, const Pixel& actual) const {
  if (isEvidence(winner, actual)) return true;
  // Fans differ in their values only by the snapping of their vertices.
  if (winner.triangle == kNoTriangle || drawn_->profile().planes == PlaneSource::Unsnapped ||
      (winner.bound.judged.id && winner.value.id != actual.id))
    return false;
  const auto primitive = drawn_->primitive(winner.triangle);
  if (!primitive->triangle().polygon.clipped) return false;
  std::vector<BoundedFragment> fragments;
  for (const Triangulation triangulation : primitive->triangulations()) {
    if (triangulation >= 0)
      primitive->addFragments(triangulation, source_ ? *source_(pixel) : pixel, fragments);
  }
  return std::ranges::any_of(fragments, [&](const BoundedFragment& fragment) {
    return isEvidence(recolor(fragment), actual);
  });
}

bool Simulation::allows(PixelXy pixel, const Pixel& actual) const {
  if (!source_ && !recolor_) {
    // Most pixels agree so closely that their bound need not be worked out.
    const std::size_t index = indexOf(pixel, drawn_->pass().size);
    const Pixel drawn = drawn_->render().image[index];
    PixelBound least = leastBound(drawn, drawn_->pass().readbackOf(drawn_->render().owners[index]));
    least.color = {};  // all that is left of a wide bound on an 8-bit colour
    if (agrees(drawn, least, actual)) return true;
  }
  if (gives(pixel, actual)) return true;
  const std::optional<PixelXy> source = source_ ? source_(pixel) : pixel;
  return source &&
         std::ranges::any_of(drawn_->contendersAt(*source), [&](const BoundedFragment& fragment) {
           return isEvidence(recolor(fragment), actual);
         });
}

bool Simulation::shows(Swaps swaps) const {
  const Size size = correct_->pass().size;
  const bool onlyFrameChanged = !source_ && !recolor_;
  for (std::size_t i = 0; i < size.pixelCount(); ++i) {
    if (onlyFrameChanged && drawn_->render().image[i] == correct_->render().image[i]) continue;
    const BoundedFragment right = correct_->fragmentAt(pixelAt(i, size)).narrowed();
    const BoundedFragment wrong = fragmentAt(pixelAt(i, size)).narrowed();
    const PixelBound both{right.bound.color + wrong.bound.color,
                          right.bound.position + wrong.bound.position,
                          right.bound.depth + wrong.bound.depth, right.bound.judged};
    const bool swapped = right.value.id != wrong.value.id && right.value.isForeground() &&
                         wrong.value.isForeground() &&
                         std::abs(right.value.depth - wrong.value.depth) <= both.depth;
    if (swapped && swaps == Swaps::Ignored) continue;
    if (!agrees(right.value, both, wrong.value)) return true;
  }
  return false;
}

}  // namespace rp
