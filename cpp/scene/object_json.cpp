#include "scene/object_json.hpp"

#include <glm/ext/matrix_transform.hpp>
#include <numeric>
#include <set>

#include "base/trig.hpp"
#include "scene/finish_json.hpp"
#include "scene/shapes.hpp"

namespace rp {
namespace {

enum class ShapeType : std::uint8_t {
  Plane,
  Box,
  Sphere,
  Torus,
  Mesh,
  RandomTriangles,
  Model,
  Lines,
  Points
};
constexpr auto namesOf(ShapeType) {
  return nameList("plane", "box", "sphere", "torus", "mesh", "random-triangles", "model", "lines",
                  "points");
}

enum class Normals : std::uint8_t { Flat, Smooth };
constexpr auto namesOf(Normals) {
  return nameList("flat", "smooth");
}

enum class DrawnAs : std::uint8_t { Triangles, Lines, Points };
constexpr auto namesOf(DrawnAs) {
  return nameList("triangles", "lines", "points");
}

constexpr int kMaxSegments = 100'000;

glm::ivec2 readSegments(const JsonValue& shape, int least, glm::ivec2 otherwise) {
  const auto json = shape.find("segments");
  if (!json) return otherwise;
  const glm::ivec2 segments = readPair(*json, least, kMaxSegments);
  if (2.0 * segments.x * segments.y > limits::kMaxTriangles) {
    json->refuse("more triangles than the limit of " + std::to_string(limits::kMaxTriangles));
  }
  return segments;
}

glm::dvec3 readExtents(const JsonValue& json) {
  json.vector3();
  const std::vector<JsonValue> sides = json.items();
  return {sides[0].positive(), sides[1].positive(), sides[2].positive()};
}

Mesh readVertices(const JsonValue& shape) {
  Mesh mesh;
  for (const JsonValue& position : shape["positions"].items())
    mesh.positions.push_back(position.vector3());

  const auto perPosition = [&](std::string_view key, auto& values, auto read) {
    const auto list = shape.find(key);
    if (!list) return;
    for (const JsonValue& value : list->items()) values.emplace_back(read(value));
    if (values.size() != mesh.positions.size())
      list->refuse("must have one entry for each position");
  };
  perPosition("normals", mesh.normals, [](const JsonValue& value) { return value.vector3(); });
  perPosition("colors", mesh.colors,
              [](const JsonValue& value) { return value.vector3(kNotNegative); });
  perPosition("uvs", mesh.uvs, readUv);
  return mesh;
}

// Of a shape that is itself lines or points.
std::optional<MarkKind> markKindOf(const JsonValue& shape) {
  const auto type = shape["type"].choice<ShapeType>();
  if (type == ShapeType::Points) return MarkKind::Points;
  if (type != ShapeType::Lines) return std::nullopt;
  const auto strip = shape.find("strip");
  return strip && strip->boolean() ? MarkKind::LineStrip : MarkKind::Lines;
}

Mesh readLinesOrPoints(const JsonValue& shape, MarkKind kind) {
  if (kind == MarkKind::Points) {
    shape.allowKeys({"type", "positions", "colors", "uvs"});
  } else {
    shape.allowKeys({"type", "positions", "colors", "uvs", "strip"});
  }
  Mesh mesh = readVertices(shape);
  const std::size_t count = mesh.positions.size();
  if (count == 0) shape["positions"].refuse("needs a position");
  if (count == 1 && kind != MarkKind::Points) shape["positions"].refuse("needs two positions");
  if (count % 2 != 0 && kind == MarkKind::Lines)
    shape["positions"].refuse("must come in pairs, unless \"strip\" is true");
  mesh.normals.resize(count);
  return mesh;
}

Mesh readInlineMesh(const JsonValue& shape) {
  shape.allowKeys({"type", "positions", "normals", "colors", "uvs", "triangles"});
  if (shape["positions"].items().size() < 3)
    shape["positions"].refuse("needs at least three positions");
  Mesh mesh = readVertices(shape);
  const auto count = static_cast<std::uint32_t>(mesh.positions.size());

  if (const auto triangles = shape.find("triangles")) {
    for (const JsonValue& triangle : triangles->items()) {
      const std::vector<JsonValue> corners = triangle.items();
      if (corners.size() != 3) triangle.refuse("must be a list of three indices");
      Triangle& indices = mesh.triangles.emplace_back();
      for (int i = 0; i < 3; ++i) indices[i] = corners[i].integer(0, static_cast<int>(count) - 1);
    }
    if (mesh.triangles.empty()) triangles->refuse("needs at least one triangle");
  } else {
    if (count % 3 != 0)
      shape["positions"].refuse("must come in threes, as there is no \"triangles\"");
    for (std::uint32_t i = 0; i < count; i += 3) mesh.triangles.push_back({i, i + 1, i + 2});
  }
  return mesh;
}

Mesh readRandomTriangles(const JsonValue& shape) {
  shape.allowKeys({"type", "seed", "count", "region", "size", "thickness", "grid"});
  shapes::RandomTriangles options{.count = shape["count"].integer(1, kMaxVertices / 3),
                                  .region = shape["region"].vector3(kNotNegative),
                                  .size = shape["size"].positive()};
  if (const auto seed = shape.find("seed")) options.seed = seed->integer(0, 0x7fffffff);
  if (const auto thickness = shape.find("thickness")) options.thickness = thickness->number({0, 1});
  if (const auto grid = shape.find("grid")) options.grid = grid->number({.low = 1e-12});
  return shapes::randomTriangles(options);
}

Mesh readMesh(const JsonValue& shape) {
  if (const auto kind = markKindOf(shape)) return readLinesOrPoints(shape, *kind);
  switch (shape["type"].choice<ShapeType>()) {
    case ShapeType::Plane: {
      shape.allowKeys({"type", "size", "segments"});
      const std::vector<JsonValue> size = shape["size"].items();
      if (size.size() != 2) shape["size"].refuse("must be a list of two numbers");
      return shapes::plane({size[0].positive(), size[1].positive()},
                           readSegments(shape, 1, {1, 1}));
    }
    case ShapeType::Box:
      shape.allowKeys({"type", "size"});
      return shapes::box(readExtents(shape["size"]));
    case ShapeType::Sphere: {
      shape.allowKeys({"type", "radius", "segments"});
      const double radius = shape["radius"].positive();
      return shapes::sphere(radius, readSegments(shape, 3, {32, 16}));
    }
    case ShapeType::Torus: {
      shape.allowKeys({"type", "radius", "tubeRadius", "segments"});
      const double radius = shape["radius"].positive();
      const double tubeRadius = shape["tubeRadius"].positive();
      return shapes::torus(radius, tubeRadius, readSegments(shape, 3, {32, 16}));
    }
    case ShapeType::RandomTriangles: return readRandomTriangles(shape);
    default: return readInlineMesh(shape);
  }
}

// Scale, then rotation about X, Y and Z in that order, then translation.
glm::dmat4 readTransform(const JsonValue& object) {
  glm::dmat4 matrix(1);
  if (const auto position = object.find("position")) matrix[3] = {position->vector3(), 1};
  if (const auto rotation = object.find("rotationDegrees")) {
    for (int axis = 2; axis >= 0; --axis) {
      const auto [sin, cos] = sinCosDegrees(rotation->vector3()[axis]);
      const int u = (axis + 1) % 3;
      const int v = (axis + 2) % 3;
      glm::dmat4 turn(1);
      turn[u][u] = turn[v][v] = cos;
      turn[u][v] = sin;
      turn[v][u] = -sin;
      matrix *= turn;
    }
  }
  if (const auto scale = object.find("scale")) {
    matrix = glm::scale(matrix, scale->isList() ? scale->vector3() : glm::dvec3(scale->number()));
  }
  return matrix;
}

Motion readMotion(const JsonValue& json) {
  json.allowKeys({"mass", "stiffness", "damping", "displacement", "velocity", "scale", "axis"});
  Motion motion{
      {.mass = json["mass"].positive(), .stiffness = json["stiffness"].number(kNotNegative)}};
  Spring& spring = motion.spring;
  if (const auto damping = json.find("damping")) spring.damping = damping->number(kNotNegative);
  if (const auto start = json.find("displacement")) spring.initial.displacement = start->number();
  if (const auto velocity = json.find("velocity")) spring.initial.velocity = velocity->number();
  if (const auto axis = json.find("axis")) {
    motion.travel = unitOrZero(axis->vector3());
    if (motion.travel == glm::dvec3()) axis->refuse("must not be zero");
  }
  if (const auto scale = json.find("scale")) motion.travel *= scale->number();
  if (const std::string reason = spring.instability(); !reason.empty()) json.refuse(reason);
  return motion;
}

// Flat shading gives each triangle three vertices of its own. Where there is no room for those, the
// parts that merely lack normals are shaded smoothly. Gives the number of vertices.
std::size_t fitVertices(std::vector<Part>& parts, const JsonValue& object, std::size_t room,
                        Scene& scene) {
  const auto asked = object.find("normals");
  const auto count = [&] {
    std::size_t vertices = 0;
    for (const Part& part : parts) {
      const bool flat =
          asked ? asked->choice<Normals>() == Normals::Flat : part.mesh.normals.empty();
      vertices += flat ? 3 * part.mesh.triangles.size() : part.mesh.positions.size();
    }
    return vertices;
  };
  const std::string limit = "the limit of " + std::to_string(kMaxVertices);
  if (count() > room && !asked) {
    for (Part& part : parts) {
      if (part.mesh.normals.empty()) part.mesh.shadeSmooth();
    }
    scene.notes.push_back(
        "A mesh without normals is shaded smoothly: flat shading needs more vertices than " +
        limit + ".");
  }
  if (count() > room) object.refuse("more vertices than " + limit);
  return count();
}

// Moves a part into the world, and lets what the object says replace what the part brought.
void place(Part& part, const JsonValue& object, const glm::dmat4& transform) {
  Material& material = part.material;
  if (const auto albedo = object.find("albedo")) material.albedo = albedo->vector3(kNotNegative);
  if (const auto cull = object.find("cull")) material.cull = cull->choice<Cull>();
  if (const auto lit = object.find("lit")) material.lit = lit->boolean();
  if (const auto flat = object.find("flatColors")) material.flatColor = flat->boolean();

  Mesh& mesh = part.mesh;
  mesh.transform(transform);
  for (const glm::dvec3& p : mesh.positions) {
    if (!(std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}) <= limits::kMaxMagnitude)) {
      object.refuse("reaches past the limit of " + shortNumber(limits::kMaxMagnitude) +
                    " from the origin");
    }
  }
  if (mesh.triangles.empty()) return;
  const auto asked = object.find("normals");
  const bool flat = asked ? asked->choice<Normals>() == Normals::Flat : mesh.normals.empty();
  if (flat) mesh.shadeFlat();
  if (mesh.normals.empty()) mesh.shadeSmooth();
}

std::vector<Part> readParts(const JsonValue& object, const Models& models, Scene& scene) {
  const auto file = modelFileOf(object);
  if (!file) {
    std::vector<Part> parts(1);
    parts[0].mesh = readMesh(object["shape"]);
    const auto texture = object.find("texture");
    if (parts[0].mesh.colors.empty() && (!texture || texture->isNull()))
      parts[0].material.albedo = kDefaultAlbedo;
    return parts;
  }
  const auto model = models.find(*file);
  if (model == models.end()) object["shape"]["file"].refuse(inQuotes(*file) + " is not loaded");
  for (const std::string& note : model->second->notes) {
    const std::string text = *file + ": " + note;
    if (std::ranges::find(scene.notes, text) == scene.notes.end()) scene.notes.push_back(text);
  }
  return model->second->parts;
}

// Turns the object's parts into lines or points, if it is drawn as those.
void makeMarks(SceneObject& object, const JsonValue& json) {
  const auto draw = json.find("draw");
  if (const auto kind = markKindOf(json["shape"])) {
    if (draw) draw->refuse("applies only to a shape of triangles");
    if (const auto lit = json.find("lit"); lit && lit->boolean())
      lit->refuse("lines and points have no normals to be lit by");
    Marks& marks = object.marks.emplace_back(Marks{std::move(object.parts[0]), *kind});
    marks.part.material.lit = false;
    marks.indices.resize(marks.part.mesh.positions.size());
    std::iota(marks.indices.begin(), marks.indices.end(), 0);
  } else {
    const DrawnAs as = draw ? draw->choice<DrawnAs>() : DrawnAs::Triangles;
    if (as == DrawnAs::Triangles) return;
    object.marks.reserve(object.parts.size());
    for (Part& part : object.parts)
      object.marks.push_back(
          marksOf(std::move(part), as == DrawnAs::Lines ? MarkKind::Lines : MarkKind::Points));
  }
  if (const auto flat = json.find("flatColors"); flat && flat->boolean())
    flat->refuse("applies only to triangles");
  object.parts.clear();
  object.cage.reset();
}

}  // namespace

glm::vec2 readUv(const JsonValue& json) {
  const std::vector<JsonValue> pair = json.items();
  if (pair.size() != 2) json.refuse("must be a list of two numbers");
  return {pair[0].number(), pair[1].number()};
}

glm::ivec2 readPair(const JsonValue& json, int low, int high) {
  const std::vector<JsonValue> pair = json.items();
  if (pair.size() != 2) json.refuse("must be a list of two whole numbers");
  return {pair[0].integer(low, high), pair[1].integer(low, high)};
}

std::optional<std::string> modelFileOf(const JsonValue& object) {
  object.allowKeys({"name", "id", "shape", "position", "rotationDegrees", "scale", "albedo",
                    "normals", "cull", "lit", "flatColors", "motion", "texture", "blend", "opacity",
                    "alphaCutoff", "draw"});
  const JsonValue shape = object["shape"];
  if (shape["type"].choice<ShapeType>() != ShapeType::Model) return std::nullopt;
  shape.allowKeys({"type", "file"});
  return shape["file"].text();
}

void readObjects(const JsonValue& list, const Models& models, Scene& scene) {
  std::size_t nextId = 1;
  std::size_t triangles = 0;
  std::set<SharedImage> images;
  std::size_t texels = 0;
  const std::vector<JsonValue> objects = list.items();
  if (objects.size() > limits::kMaxObjects)
    list.refuse("more objects than the limit of " + std::to_string(limits::kMaxObjects));
  std::size_t vertices = 0;
  for (const JsonValue& json : objects) {
    SceneObject object{.parts = readParts(json, models, scene)};
    if (const auto name = json.find("name")) name->text();
    if (const auto id = json.find("id")) nextId = id->integer(1, limits::kMaxObjectId);
    object.firstId = static_cast<std::uint32_t>(nextId);
    nextId += object.parts.size();
    if (nextId - 1 > limits::kMaxObjectId) {
      json.refuse("its ids pass the limit of " + std::to_string(limits::kMaxObjectId));
    }

    vertices += fitVertices(object.parts, json, kMaxVertices - vertices, scene);
    const glm::dmat4 transform = readTransform(json);
    if (const auto file = modelFileOf(json)) object.cage = models.at(*file)->cage;
    object.worldFromCage = transform;
    readFinish(json, models, object.parts);
    if (const auto texture = json.find("texture"); texture && !texture->isNull()) {
      const SharedImage& image = object.parts[0].finish.texture->image;
      if (images.insert(image).second) texels += image->size.pixelCount();
      if (texels > 4 * kMaxSceneTexels)
        texture->refuse("more texels in all than the limit of " +
                        std::to_string(4 * kMaxSceneTexels));
    }
    for (Part& part : object.parts) {
      checkTriangleCount(static_cast<double>(triangles += part.mesh.triangles.size()));
      place(part, json, transform);
    }
    makeMarks(object, json);
    if (const auto motion = json.find("motion")) object.motion = readMotion(*motion);
    scene.objects.push_back(std::move(object));
  }
  const auto hasMarks = [](const SceneObject& object) { return !object.marks.empty(); };
  if (triangles == 0 && std::ranges::none_of(scene.objects, hasMarks))
    list.refuse("there is no triangle to draw");
}

}  // namespace rp
