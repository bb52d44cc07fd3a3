#include "capture/capture.hpp"

#include <glm/common.hpp>
#include <numeric>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/srgb.hpp"
#include "capture/capture_controls.hpp"
#include "capture/matrix_faults.hpp"
#include "scene/mesh.hpp"

namespace rp {
namespace {

constexpr std::size_t kMaxLargeIds = 1 << 22;

glm::dmat4 absolute(glm::dmat4 matrix) {
  for (int i = 0; i < 4; ++i) matrix[i] = glm::abs(matrix[i]);
  return matrix;
}

void checkValues(const std::vector<glm::vec3>& values, const std::string& name) {
  for (std::size_t i = 0; i < 3 * values.size(); ++i) {
    if (!(std::abs(values[i / 3][static_cast<int>(i % 3)]) <= limits::kMaxMagnitude)) {
      throw InputError(name + "[" + std::to_string(i) + "]: must be finite and at most " +
                       shortNumber(limits::kMaxMagnitude) + " in size");
    }
  }
}

glm::vec3 linearOf(const glm::vec3& stored, ColorFormat format) {
  if (format == ColorFormat::Float) return stored;
  const glm::dvec3 unit = glm::dvec3(stored) / 255.0;
  if (format == ColorFormat::Linear8) return unit;
  return {decodeSrgb(unit.r), decodeSrgb(unit.g), decodeSrgb(unit.b)};
}

}  // namespace

Capture::Capture(Api api, const glm::dmat4& viewProjection, const CaptureSettings& settings)
    : api_(api), settings_(settings), bindings_{viewProjection} {
  checkSize(settings_.size);
  for (int i = 0; i < 4 && settings_.reversedDepth; ++i) {
    glm::dvec4& column = bindings_.viewProjection[i];
    column.z = (api == Api::WebGpu ? column.w : 0) - column.z;
  }
}

void Capture::addDraw(const CapturedDraw& draw) {
  const std::string name = "draws[" + std::to_string(draws_.size()) + "]";
  const std::size_t vertices = draw.positions.size();
  const std::size_t triangles = draw.triangles ? draw.triangles->size() : vertices / 3;
  if (geometry_->triangles.size() + triangles > limits::kMaxTriangles ||
      geometry_->vertices.size() + vertices > kMaxVertices) {
    throw InputError(name + ": passes the limit of " + std::to_string(limits::kMaxTriangles) +
                     " triangles or " + std::to_string(kMaxVertices) + " vertices");
  }
  checkValues(draw.positions, name + ".positions");
  checkValues(draw.colors, name + ".colors");

  const auto base = static_cast<std::uint32_t>(geometry_->vertices.size());
  const bool colored = !draw.colors.empty();
  draws_.push_back({static_cast<std::uint32_t>(geometry_->triangles.size()),
                    static_cast<std::uint32_t>(triangles), storedId(draw.id), draw.cull, draw.flat,
                    colored});
  for (std::size_t i = 0; i < vertices; ++i) {
    geometry_->vertices.push_back(
        {.position = draw.positions[i], .color = colored ? draw.colors.at(i) : glm::vec3(1)});
  }
  for (std::uint32_t t = 0; t < triangles; ++t) {
    Triangle triangle =
        draw.triangles ? (*draw.triangles)[t] : Triangle{3 * t, 3 * t + 1, 3 * t + 2};
    for (std::uint32_t& index : triangle) {
      if (index >= vertices) {
        throw InputError(name + ".indices: " + std::to_string(index) +
                         " is out of range; there are " + std::to_string(vertices) + " positions");
      }
      index += base;
    }
    geometry_->triangles.push_back(triangle);
  }
  models_.push_back(draw.model);
  names_.push_back(draw.name);
  const glm::dmat4& viewProjection = bindings_.viewProjection;
  bindings_.transforms.push_back({static_cast<std::uint32_t>(geometry_->vertices.size()),
                                  viewProjection * draw.model,
                                  absolute(viewProjection) * absolute(draw.model)});
}

void Capture::setBuffers(const CapturedBuffers& buffers) {
  const Size size = settings_.size;
  Readback& readback = settings_.readback;
  readback.position = false;
  readback.id = !buffers.ids.empty();
  readback.depth = !buffers.depth.empty();
  readback.color = !buffers.color.empty() &&
                   std::ranges::any_of(draws_, [](const Draw& draw) { return draw.colorKnown; });

  device_ = Image(size);
  for (std::size_t i = 0; i < size.pixelCount(); ++i) {
    Pixel pixel;
    if (readback.depth) pixel.depth = buffers.depth.at(i);
    if (readback.depth && settings_.reversedDepth) pixel.depth = 1 - pixel.depth;
    if (!buffers.color.empty()) pixel.color = linearOf(buffers.color.at(i), readback.colorFormat);
    // An id that was not given is not judged, and only tells the pictures what is foreground.
    const bool drawn = pixel.depth != 1 || pixel.color != glm::vec3();
    pixel.id = static_cast<float>(readback.id ? storedId(buffers.ids.at(i)) : (drawn ? 1 : 0));

    const PixelXy place = pixelAt(i, size);
    device_.set(api_ == Api::WebGl2 ? indexOf({place.x, size.height - 1 - place.y}, size) : i,
                pixel);
  }
}

BoundPass Capture::lower() const {
  Recording recording;
  recording.addPass({.geometry = geometry_,
                     .program = std::make_shared<MatrixProgram>(bindings_),
                     .draws = draws_,
                     .depthCompare = settings_.depthCompare,
                     .provokingVertex = settings_.provokingVertex},
                    settings_.size, settings_.readback);
  return BoundPass(std::move(recording));
}

void Capture::forEachForm(const BoundPass& correct, FaultKind kind, const VisitPass& visit) const {
  if (kind == FaultKind::FarFromOrigin) {
    forEachFloat32Product(*this, correct, visit);
  } else {
    std::vector<std::size_t> all(draws_.size());
    std::iota(all.begin(), all.end(), 0);
    forEachTransposition(correct, all, visit);
  }
}

void Capture::forEachTransposition(const BoundPass& correct, std::span<const std::size_t> draws,
                                   const VisitPass& visit) const {
  forEachTransposedProduct(bindings_.viewProjection, [&](const Composition& clipFromLocal) {
    MatrixProgram::Bindings faulty = bindings_;
    for (const std::size_t draw : draws)
      faulty.transforms[draw].clipFromLocal = clipFromLocal(models_[draw]);
    visit(correct.withProgram(std::make_shared<MatrixProgram>(std::move(faulty))));
  });
}

std::vector<Control> Capture::controls(const Subject& subject) const {
  return judgeControlsOfCapture(*subject.prediction);
}

std::uint32_t Capture::storedId(std::uint32_t given) {
  if (given <= limits::kMaxObjectId) return given;
  if (const auto known = storedOfLargeIds_.find(given); known != storedOfLargeIds_.end())
    return known->second;
  const auto stored =
      static_cast<std::uint32_t>(limits::kMaxObjectId + 2 * (storedOfLargeIds_.size() + 1));
  // Only a buffer of noise holds this many. Its further ids share one number, which no draw has.
  if (storedOfLargeIds_.size() < kMaxLargeIds + draws_.size()) storedOfLargeIds_[given] = stored;
  return stored;
}

std::string Capture::nameOfDraw(std::size_t index, const std::string& id) const {
  const std::string& name = names_.at(index);
  return (name.empty() ? "draws[" + std::to_string(index) + "]" : inQuotes(name)) + " (id " + id +
         ")";
}

double Capture::givenId(float id) const {
  const auto large = std::ranges::find_if(
      storedOfLargeIds_, [&](const auto& entry) { return static_cast<float>(entry.second) == id; });
  return large == storedOfLargeIds_.end() ? double{id} : static_cast<double>(large->first);
}

}  // namespace rp
