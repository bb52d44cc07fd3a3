#pragma once

#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "frame/frame.hpp"
#include "scene/finish.hpp"

namespace rp {

// Geometry in float64, before it is frozen. Each attribute has one value a position, or none.
struct Mesh {
  std::vector<glm::dvec3> positions;
  std::vector<glm::dvec3> normals;
  std::vector<glm::vec3> colors;
  std::vector<Triangle> triangles;
  std::vector<glm::vec2> uvs;  // 0, 0 is the top left of an image

  // A mirroring matrix also reverses the winding, so that fronts stay fronts.
  void transform(const glm::dmat4& matrix);
  // Gives every triangle its own vertices, with its geometric normal.
  void shadeFlat();
  // Averages the normals of the triangles that meet at each position, by area.
  void shadeSmooth();

  // Towards the triangle's front, with twice its area as length.
  glm::dvec3 areaNormal(const Triangle& triangle) const;
};

// What becomes one draw, with one object id.
struct Part {
  Mesh mesh;
  Material material;
  Finish finish;
};

enum class MarkKind : std::uint8_t { Lines, LineStrip, Points };

// Lines or points, one pixel wide. The part's mesh has no triangles.
struct Marks {
  Part part;
  MarkKind kind = MarkKind::Lines;
  std::vector<std::uint32_t> indices;
};

// The edges or the corners of a part's triangles. Those in one place are drawn once.
Marks marksOf(Part part, MarkKind kind);

std::size_t triangleCount(const std::vector<Part>& parts);

// A file's faces as it has them, before they are cut into triangles: a subdivision control mesh.
struct Cage {
  std::vector<glm::dvec3> positions;
  std::vector<std::uint32_t> corners;
  std::vector<std::uint32_t> faceStarts{0};  // in `corners`, with one more for the end
  std::vector<std::uint32_t> faceParts;

  std::uint32_t faceCount() const { return static_cast<std::uint32_t>(faceParts.size()); }
  std::span<const std::uint32_t> face(std::uint32_t index) const {
    return std::span(corners).subspan(faceStarts[index], faceStarts[index + 1] - faceStarts[index]);
  }
  // Makes a face of the corners that were added since the last one.
  void endFace(std::uint32_t part) {
    faceStarts.push_back(static_cast<std::uint32_t>(corners.size()));
    faceParts.push_back(part);
  }
};

// The contents of a model file, or of an image file, which has one image and no parts.
struct Model {
  std::vector<Part> parts;
  std::shared_ptr<const Cage> cage;  // of an OBJ file
  std::vector<std::string> notes;    // what the file holds that is left out
  std::vector<SharedImage> images;

  void note(const std::string& text);  // once, however often it is said
};

inline constexpr glm::vec3 kDefaultAlbedo{0.8F, 0.8F, 0.8F};

// A verdict holds each vertex once in float64 and twice in float32, within WebAssembly's 4 GiB.
inline constexpr std::size_t kMaxVertices = 15'000'000;

// These throw an InputError past the limit.
void checkTriangleCount(double count);
void checkVertexCount(double count);

// Carries normals along with `matrix`, up to their length. It exists for a singular matrix too.
glm::dmat3 normalMatrix(const glm::dmat4& matrix);
glm::dvec3 unitOrZero(const glm::dvec3& vector);

}  // namespace rp
