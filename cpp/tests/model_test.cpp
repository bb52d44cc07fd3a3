#include <glm/geometric.hpp>

#include "base/trig.hpp"
#include "scene/gltf_primitive.hpp"
#include "scene/obj.hpp"
#include "scene/polygon.hpp"
#include "tests/support.hpp"

namespace rp::test {
namespace {

constexpr const char* kVertices = "v 0 0 0\nv 1 0 0\nv 1 0.5 0\nv 0 0.5 0\n";

Model obj(const std::string& text, const std::map<std::string, std::string>& files = {}) {
  return readObj(text, [&](const std::string& name) {
    return files.contains(name) ? std::optional(files.at(name)) : std::nullopt;
  });
}

TEST(Polygon, TrianglesOfAConcaveOneTileItExactly) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    const int count = 4 + random.below(30);
    std::vector<glm::dvec3> star;
    for (int i = 0; i < count; ++i) {
      const SinCos angle = sinCosDegrees(360.0 * i / count);
      star.push_back(glm::dvec3(angle.cos, 0, angle.sin) * random.between(0.1, 1));
    }
    double area = 0;
    for (int i = 0; i < count; ++i) area += glm::length(glm::cross(star[i], star[(i + 1) % count]));

    const Mesh mesh{.positions = star, .triangles = triangulate(star)};
    ASSERT_EQ(std::ssize(mesh.triangles), count - 2);
    for (const Triangle& triangle : mesh.triangles) area -= glm::length(mesh.areaNormal(triangle));
    ASSERT_NEAR(area, 0, 1e-12) << "round " << round;
  }
}

TEST(Polygon, WithoutAreaStillGivesItsCount) {
  EXPECT_EQ(triangulate(std::vector<glm::dvec3>(6, {1, 2, 3})).size(), 4U);
}

TEST(Obj, ReadsAFileAsExportersWriteIt) {
  const Mesh clean = obj(std::string(kVertices) + "f 1 2 3 4\n").parts.at(0).mesh;
  const Mesh messy = obj("# note\r\nvp 1 2\r\nv\t0 -0 0.\r\n\r\n  v +1 0 0 \r\nv 1e0 .5 0\rv 0 "
                         "5E-1 0\nvt 0 0\ns off\nf -4/1 -3/1 \\\r\n -2/1 +4/1")
                         .parts.at(0)
                         .mesh;
  EXPECT_EQ(clean.triangles.size(), 2U);
  EXPECT_EQ(messy.triangles, clean.triangles);
  EXPECT_EQ(messy.positions, clean.positions);
}

TEST(Obj, TakesColoursFromMaterialsAndVertices) {
  const Model model = obj(
      std::string("mtllib my paints.mtl\n") + kVertices +
          "usemtl deep red\nf 1 2 3\nusemtl deep grey\nf 1 3 4\nusemtl plain\nf 1 2 4\n",
      {{"a.png", ""},
       {"my paints.mtl",
        "newmtl deep red\nKd 0.5 0 0\nmap_Kd a.png\nnewmtl deep grey\nKd 0.25\nnewmtl plain\n"}});
  ASSERT_EQ(model.parts.size(), 3U);
  EXPECT_EQ(model.parts[0].material.albedo, glm::vec3(0.5, 0, 0));
  EXPECT_EQ(model.parts[1].material.albedo, glm::vec3(0.25));
  EXPECT_EQ(model.parts[2].material.albedo, kDefaultAlbedo);
  EXPECT_EQ(model.notes,
            std::vector<std::string>{
                "The texture \"a.png\" is left out: its faces have no texture coordinates."});
  EXPECT_EQ(obj("v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nf 1 2 3").parts[0].mesh.colors.at(1),
            glm::vec3(0, 1, 0));
}

TEST(Obj, NotesAMissingMaterialFile) {
  EXPECT_TRUE(contains(obj(std::string("mtllib gone.mtl\n") + kVertices + "f 1 2 3").notes.at(0),
                       "\"gone.mtl\" was not found"));
}

TEST(Obj, RefusesEachMistakeWithItsLine) {
  const auto refusal = [](const std::string& text) {
    return refusalOf([&] { obj(kVertices + text); });
  };
  EXPECT_TRUE(contains(refusal("f 1 2 5"), "line 5: vertex index 5 is out of range"));
  EXPECT_TRUE(contains(refusal("f 1 2 -5"), "line 5: vertex index -5 is out of range"));
  EXPECT_TRUE(contains(refusal("f 0 1 2"), "line 5: vertex indices start at 1"));
  EXPECT_TRUE(contains(refusal("f 1//a 2 3"), "line 5: \"a\" is not a normal index"));
  EXPECT_TRUE(contains(refusal("f 1 2"), "line 5: a face needs at least 3"));
  EXPECT_TRUE(
      contains(refusal("v 0,5 1 2"), "line 5: \"0,5\" is not a number; write a decimal point"));
  EXPECT_TRUE(contains(refusal("v 1 inf 2"), "line 5: \"inf\" is not a finite"));
  EXPECT_TRUE(contains(refusal("v 1 2"), "line 5: \"v\" needs 3 numbers"));
  EXPECT_TRUE(contains(refusal(""), "no faces"));
}

TEST(GltfPrimitive, StripsFansAndMirrorsKeepTheirFronts) {
  using Mode = GltfPrimitive::Mode;
  const std::vector<float> square = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0};
  glm::dmat4 mirror(1);
  mirror[0].x = -1;
  Model model;
  addPrimitive(model, {.mode = Mode::Strip, .positions = square});
  addPrimitive(model, {.mode = Mode::Fan, .positions = square, .indices = {{0, 1, 3, 2}}});
  addPrimitive(model, {.mode = Mode::Strip, .positions = square, .worldFromLocal = mirror});
  for (const Part& part : model.parts) {
    ASSERT_EQ(part.mesh.triangles.size(), 2U);
    for (const Triangle& triangle : part.mesh.triangles)
      EXPECT_EQ(part.mesh.areaNormal(triangle), glm::dvec3(0, 0, 1));
  }
  EXPECT_TRUE(contains(
      refusalOf([&] { addPrimitive(model, {.positions = square, .indices = {{0, 1, 4}}}); }),
      "index 4 is out of range"));
}

}  // namespace
}  // namespace rp::test
