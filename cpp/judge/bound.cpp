#include "judge/bound.hpp"

#include <glm/geometric.hpp>
#include <limits>

#include "base/srgb.hpp"
#include "numeric/rounding.hpp"

namespace rp {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();
constexpr double kFlushedSubnormal = std::numeric_limits<float>::min();

double valueOf(const Linear& linear, glm::dvec2 offsetPx) {
  return linear.x * offsetPx.x + linear.y * offsetPx.y + linear.z;
}

bool within(const glm::vec3& expected, const glm::dvec3& bound, const glm::vec3& actual) {
  return glm::all(glm::lessThanEqual(glm::abs(glm::dvec3(actual) - glm::dvec3(expected)), bound));
}

// Answers withinLevel for sRGB from a table of linear values, which spares three calls of pow.
class SrgbLevelTable {
 public:
  SrgbLevelTable() noexcept {
    for (int half = -2; half <= 512; ++half) linear_[half + 2] = decodeSrgb(half / 510.0);
    for (int bucket = 0, level = 0; bucket <= kBuckets; ++bucket) {
      if (bucket > kBuckets * linearAt(2 * level + 1)) ++level;
      levelOfBucket_[bucket] = static_cast<std::uint8_t>(level);
    }
  }

  // Nothing where a value is so near a threshold that the curve's own rounding could decide.
  std::optional<bool> isWithin(double low, double high, double actual) const {
    constexpr double kMargin = 1e-9;
    if (!(actual >= 0 && actual <= 1)) return std::nullopt;
    int half = 2 * levelOfBucket_[static_cast<int>(actual * kBuckets)];
    if (actual > linearAt(half + 1)) half += 2;
    const double room = std::min(linearAt(half + 2) - std::clamp(low, 0.0, 1.0),
                                 std::clamp(high, 0.0, 1.0) - linearAt(half - 2));
    const bool isClear =
        std::abs(room) > kMargin && low <= high &&
        std::min(actual - linearAt(half - 1), linearAt(half + 1) - actual) > kMargin;
    return isClear ? std::optional(room > 0) : std::nullopt;
  }

 private:
  static constexpr int kBuckets = 4096;  // each is narrower than the narrowest level

  double linearAt(int halfLevels) const { return linear_[halfLevels + 2]; }

  std::array<double, 515> linear_{};
  std::array<std::uint8_t, kBuckets + 1> levelOfBucket_{};
};
const SrgbLevelTable kSrgbLevelTable;

// An 8-bit attachment clamps a colour, and may store the level on either side of it.
bool withinLevel(double expected, double bound, double actual, ColorFormat format) {
  if (format == ColorFormat::Srgb8) {
    if (const auto known = kSrgbLevelTable.isWithin(expected - bound, expected + bound, actual))
      return *known;
  }
  const auto levelOf = [&](double linear) {
    linear = std::clamp(linear, 0.0, 1.0);
    return 255 * (format == ColorFormat::Srgb8 ? encodeSrgb(linear) : linear);
  };
  const double level = std::round(levelOf(actual));
  return level > levelOf(expected - bound) - 1 && level < levelOf(expected + bound) + 1;
}

bool colorAgrees(const glm::vec3& expected, const PixelBound& bound, const glm::vec3& actual) {
  const ColorFormat format = bound.judged.colorFormat;
  if (format == ColorFormat::Float) return within(expected, bound.color, actual);
  for (int i = 0; i < 3; ++i) {
    if (!withinLevel(expected[i], bound.color[i], actual[i], format)) return false;
  }
  return true;
}

}  // namespace

PixelBound leastBound(const Pixel& value, const Readback& judged) {
  if (!value.isForeground()) return {.judged = judged};
  const auto of = [](auto magnitude) { return kFinal * kRounding * magnitude + kFlushedSubnormal; };
  return {of(glm::abs(glm::dvec3(value.color))), of(glm::abs(glm::dvec3(value.position))),
          of(std::abs(double{value.depth})) + judged.depthStep(), judged};
}

PixelBound narrowPart(const Pixel& value, PixelBound bound) {
  constexpr double kHalfLevel = 0.5 / 255;
  for (int i = 0; i < 3; ++i) {
    const double range = std::max(1.0, std::abs(double{value.color[i]}));
    if (bound.color[i] <= kWideColorBound * range) continue;
    // An 8-bit colour may round to either neighbouring level anyway, and needs no bound for it.
    bound.color[i] = bound.judged.colorFormat == ColorFormat::Float ? kHalfLevel * range : 0;
  }
  bound.position = glm::min(bound.position, kNarrowDepthShare * bound.positionScale +
                                                leastBound(value, bound.judged).position);
  bound.depth = std::min(bound.depth, narrowDepthBound(storedDepth(value.depth), bound.judged));
  return bound;
}

double narrowDepthBound(double depth, const Readback& judged) {
  return std::max(kNarrowDepthShare * (1 - depth), kOrdinaryDepthError) + judged.depthStep();
}

bool isOnGrid(const Setup& setup, const ClipVertex& vertex) {
  if (!vertex.madeByClipping && setup.volume().outcode(vertex.clip) == 0) return true;
  const glm::dvec2 errorPx = setup.stage().windowErrorPx(vertex.clip, vertex.error);
  return std::max(errorPx.x, errorPx.y) <= setup.profile().stepPx() / 2;
}

bool mayMeetGuardBand(const Setup& setup, const TriangleSetup& triangle) {
  return setup.profile().clipping != Clipping::Viewport &&
         std::ranges::any_of(triangle.corners, [](const ClipVertex& corner) {
           return std::max(std::abs(corner.clip.x), std::abs(corner.clip.y)) > corner.clip.w;
         });
}

bool agrees(const Pixel& expected, const PixelBound& bound, const Pixel& actual) {
  const Readback& judged = bound.judged;
  // Some devices clamp the depth before the fragment shader sees it.
  const auto near = [&](double depth) { return std::abs(actual.depth - depth) <= bound.depth; };
  return (!judged.id || actual.id == expected.id) &&
         (!judged.depth || near(expected.depth) || near(storedDepth(expected.depth))) &&
         (!judged.color || colorAgrees(expected.color, bound, actual.color)) &&
         (!judged.position || within(expected.position, bound.position, actual.position)) &&
         actual.isFinite() && expected.isFinite();
}

struct ErrorModel::Sample {
  glm::dvec2 offsetPx;            // from the model's origin
  std::array<double, 3> weights;  // b
  std::array<double, 3> terms;    // S: the size of what is summed to reach each b
  double inverseW;                // q
  glm::dvec2 shiftPx;             // how far the planes may have slid under the sample
  glm::dvec2 fromWindowOriginPx;
};

ErrorModel::ErrorModel(const Setup& setup, const TriangleSetup& triangle,
                       const ClipTriangle& planeVertices, double slackSteps)
    : pass_(&setup.pass()),
      draw_(&pass_->drawOf(triangle.triangle)),
      judged_(pass_->readbackOf(triangle.triangle)),
      originPx_(glm::dvec2(triangle.box.min) + 0.5),
      anchorsLowPx_(originPx_),
      anchorsHighPx_(originPx_) {
  const DeviceProfile& profile = setup.profile();
  if (profile.planes == PlaneSource::Snapped && mayMeetGuardBand(setup, triangle)) ++slackSteps;
  maxShiftPx_ = (profile.maxMoveSteps() + slackSteps) * profile.stepPx();
  if (triangle.polygon.clipped) maxShiftPx_ = std::max(maxShiftPx_, kMaxClippingShiftPx);
  for (int i = 0; i < 3; ++i) {
    const glm::dvec3 size = glm::abs(pass_->corner(triangle.triangle, i).position);
    positionScale_ = std::max({positionScale_, size.x, size.y, size.z});
  }

  const PlaneCorners planes = setup.planeCorners(planeVertices);
  const auto weights = weightsOverW(planes, originPx_);
  if (!weights) return;
  hasArea_ = true;

  double largestW = 0;
  for (int i = 0; i < 3; ++i) {
    corners_[i].depthWeight = (*weights)[i];
    measureCorner(setup, i, planeVertices[i], planes[i], slackSteps);
    steepness_ += glm::abs(glm::dvec2((*weights)[i]) * corners_[i].w);
    largestW = std::max(largestW, corners_[i].w);
  }

  // A device evaluates planes from one of the corners. Of those that were clipped away, only the
  // farthest can serve: the others may be at w = 0.
  for (int i = 0; i < 3; ++i) {
    Corner& corner = corners_[i];
    const bool inside =
        planeVertices[i].madeByClipping || setup.volume().outcode(planeVertices[i].clip) == 0;
    corner.steepness = glm::abs(glm::dvec2(corner.depthWeight));
    if (inside || corner.w == largestW) {
      const glm::dvec2 px = glm::dvec2(planes[i].image) / corner.w;
      anchorsLowPx_ = glm::min(anchorsLowPx_, px);
      anchorsHighPx_ = glm::max(anchorsHighPx_, px);
      corner.steepness = steepness_ / corner.w;
    }
    const bool affine = pass_->interpolation == Interpolation::Affine;
    corner.weight = corner.depthWeight * (affine ? corner.w : 1);
    corner.steepness *= affine ? std::abs(corner.w) : 1;
  }

  const bool blended = std::ranges::any_of(planeVertices, &ClipVertex::madeByClipping);
  const auto gather = [&](glm::vec3 Vertex::* member) {
    Attribute attribute{};
    for (int j = 0; j < 3; ++j) {
      const glm::dvec3 value(pass_->corner(triangle.triangle, j).*member);
      for (int i = 0; i < 3; ++i) attribute.atCorner[i] += planes[i].weights[j] * value;
      const glm::dvec3 next(pass_->corner(triangle.triangle, (j + 1) % 3).*member);
      attribute.spread = glm::max(attribute.spread, glm::abs(next - value));
      if (blended) attribute.clippingError += kPerAttribute * kRounding * glm::abs(value);
    }
    return attribute;
  };
  position_ = gather(&Vertex::position);
  normal_ = gather(&Vertex::normal);
  color_ = gather(&Vertex::color);
  flatColor_ = pass_->corner(triangle.triangle, pass_->provokingCorner(setup.profile().api)).color;
}

void ErrorModel::measureCorner(const Setup& setup, int index, const ClipVertex& vertex,
                               const PlaneCorner& plane, double slackSteps) {
  Corner& corner = corners_[index];
  corner.w = vertex.clip.w;
  corner.depthTimesW = plane.depthTimesW;
  const double w = std::abs(corner.w);
  const double step = setup.profile().stepPx();
  const glm::dvec4 size = glm::abs(glm::dvec4(vertex.clip));

  // A corner that was snapped has an exact x and y, so only its w adds error.
  const VertexStage& stage = setup.stage();
  const glm::dvec4& error = vertex.offPlaneError;
  const bool onGrid = plane.snapped && isOnGrid(setup, vertex);
  if (onGrid) {
    corner.wRelativeError = error.w / w;
    // Sliding along its edge changes the attributes that are snapped to that point.
    if (vertex.madeByClipping)
      corner.shiftTimesW = stage.windowErrorPx(vertex.clip, vertex.error) * w;
    // Where many vertices take another grid point, each by 1/256 px or by one step, their values
    // are bounded for any of those points. Their coverage must still be demonstrated.
    if (setup.profile().maxMoveSteps() > 1 ||
        setup.profile().snapRounding == SnapRounding::Approximate) {
      const auto [least, most] = stage.snapReach(vertex.clip, vertex.error);
      corner.shiftTimesW += glm::dvec2(most - least) * (step * w);
    }
  } else {
    corner.shiftTimesW =
        stage.windowErrorTimesW(vertex.clip, error, glm::dvec2(1)) + (plane.snapped ? step * w : 0);
  }
  corner.shiftTimesW += slackSteps * step * w;

  const double ndc = onGrid ? size.z / w : 1;
  const double ndcError = error.z + ndc * error.w + (kDivisionRoundings + 2) * kRounding * size.z;
  corner.depthErrorTimesW =
      setup.profile().api == Api::WebGl2 ? ndcError / 2 + 2 * kRounding * w : ndcError;
}

Bounded ErrorModel::interpolate(const Attribute& attribute, const Sample& sample) const {
  const double q = std::abs(sample.inverseW);
  Bounded result;
  for (int i = 0; i < 3; ++i)
    result.value += attribute.atCorner[i] * (sample.weights[i] / sample.inverseW);
  const glm::dvec3 size = glm::abs(result.value);

  // Rounding in setting up and evaluating the planes, and error in the corners' w.
  for (int i = 0; i < 3; ++i) {
    const glm::dvec3 apart = glm::abs(attribute.atCorner[i] - result.value);
    const glm::dvec3 roundings =
        kPerAttribute * (glm::abs(attribute.atCorner[i]) + size) + kPerWeight * apart;
    result.error += sample.terms[i] * kRounding * roundings +
                    std::abs(sample.weights[i]) *
                        (corners_[i].wRelativeError * apart + attribute.clippingError);
  }

  // What grows with the gradient: the planes sliding, and planes anchored at the window's origin.
  for (int axis = 0; axis < 2; ++axis) {
    glm::dvec3 numeratorSlope{};
    double denominatorSlope = 0;
    for (int i = 0; i < 3; ++i) {
      numeratorSlope += attribute.atCorner[i] * corners_[i].weight[axis];
      denominatorSlope += corners_[i].weight[axis];
    }
    result.error +=
        glm::abs(numeratorSlope - result.value * denominatorSlope) * sample.shiftPx[axis] +
        kReanchoring * kRounding * sample.fromWindowOriginPx[axis] *
            (glm::abs(numeratorSlope) + size * std::abs(denominatorSlope));
  }
  result.error = result.error / q + kRounding * (kFinal * size + kBarycentric * attribute.spread);
  return result;
}

// Depth is linear on the screen, and is set up from differences between the corners.
double ErrorModel::depthError(const Sample& sample) const {
  Linear plane{};
  for (const Corner& corner : corners_) plane += corner.depthWeight * corner.depthTimesW;
  const double depth = valueOf(plane, sample.offsetPx);

  double error = glm::dot(glm::abs(glm::dvec2(plane)),
                          sample.shiftPx + kReanchoring * kRounding * sample.fromWindowOriginPx);
  for (int i = 0; i < 3; ++i) {
    const Corner& corner = corners_[i];
    error += std::abs(valueOf(corner.depthWeight, sample.offsetPx)) * corner.depthErrorTimesW +
             (kPerAttribute + kPerWeight) * kRounding * sample.terms[i] *
                 std::abs(corner.depthTimesW - depth * corner.w);
  }
  return error;
}

PixelBound ErrorModel::at(PixelXy pixel, const Pixel& value) const {
  const PixelBound unbounded{glm::dvec3(kUnbounded), glm::dvec3(kUnbounded), kUnbounded, judged_,
                             positionScale_};
  if (!hasArea_) return unbounded;

  const glm::dvec2 px = glm::dvec2(pixel) + 0.5;
  const glm::dvec2 reachPx = glm::max(glm::abs(px - anchorsLowPx_), glm::abs(px - anchorsHighPx_));
  Sample sample{
      .offsetPx = px - originPx_,
      .fromWindowOriginPx = reachPx + glm::dvec2(px.x, std::max(px.y, pass_->size.height - px.y))};
  double areaError = 4 * kRounding * glm::dot(steepness_, reachPx);  // relative
  double extrapolation = 0;
  for (int i = 0; i < 3; ++i) {
    const Corner& corner = corners_[i];
    sample.weights[i] = valueOf(corner.weight, sample.offsetPx);
    sample.terms[i] = std::abs(sample.weights[i]) + glm::dot(corner.steepness, reachPx);
    sample.inverseW += sample.weights[i];
    const double share = std::abs(valueOf(corner.depthWeight, sample.offsetPx));
    sample.shiftPx += share * corner.shiftTimesW;
    extrapolation += share * std::abs(corner.w);
    areaError += glm::dot(glm::abs(glm::dvec2(corner.depthWeight)), corner.shiftTimesW);
  }
  sample.shiftPx = glm::min(sample.shiftPx, maxShiftPx_ * extrapolation);

  // The terms above are of first order. The rest is a geometric series in the area's relative
  // error, which has no sum when rounding alone can flatten the triangle.
  if (!(areaError < 1) || sample.inverseW == 0) return unbounded;
  sample.shiftPx /= 1 - areaError;
  for (double& term : sample.terms) term /= 1 - areaError;

  const Program& program = *pass_->program;
  const std::uint32_t draw = pass_->indexOf(*draw_);
  const bool readsAll = judged_.color && program.readsPositionAndNormal(draw);
  const BoundedVaryings varyings{
      .position = judged_.position || readsAll ? interpolate(position_, sample) : Bounded{},
      .normal = readsAll ? interpolate(normal_, sample) : Bounded{},
      .color =
          draw_->flatColor || !judged_.color ? Bounded{flatColor_} : interpolate(color_, sample)};

  PixelBound bound = leastBound(value, judged_);
  bound.positionScale = positionScale_;
  bound.position += varyings.position.error;
  bound.depth += depthError(sample);
  if (judged_.color) bound.color += program.colorError(draw, varyings);
  return bound;
}

}  // namespace rp
