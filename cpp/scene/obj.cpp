// tinyobjloader does the parsing, but it reads a bad number as 0 and knows no continuation lines.
// So it is given a checked copy of the statements that we draw, and errors keep the file's own
// lines.

#include "scene/obj.hpp"

#define TINYOBJLOADER_IMPLEMENTATION
#include <tiny_obj_loader.h>

#include <cctype>
#include <charconv>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text_lines.hpp"
#include "scene/polygon.hpp"

namespace rp {
namespace {

// The indices of one kind of element. A face may name an element that is defined further down.
class IndexCheck {
 public:
  explicit IndexCheck(std::string element) : element_(std::move(element)) {}

  void define() { ++defined_; }

  void use(std::string_view text, const TextLine& line) {
    if (text.starts_with('+')) text.remove_prefix(1);
    std::int64_t index = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
    if (error != std::errc() || end != text.data() + text.size()) {
      line.refuse(inQuotes(text) + " is not a " + element_ + " index");
    }
    if (index == 0) line.refuse(element_ + " indices start at 1, not 0");
    if (index < -defined_) refuse(index, line);
    if (index > highest_) {
      highest_ = index;
      lineOfHighest_.number = line.number;
    }
  }

  void finish() const {
    if (highest_ > defined_) refuse(highest_, lineOfHighest_);
  }

 private:
  [[noreturn]] void refuse(std::int64_t index, const TextLine& line) const {
    line.refuse(element_ + " index " + std::to_string(index) + " is out of range; there are " +
                std::to_string(defined_));
  }

  std::string element_;
  std::int64_t defined_ = 0;
  std::int64_t highest_ = 0;
  TextLine lineOfHighest_;
};

// Each corner may become a vertex of its own.
void checkTrianglesOfObj(double count) {
  constexpr std::size_t kMost = kMaxVertices / 3;
  if (count > kMost) {
    throw InputError("more triangles than the limit of " + std::to_string(kMost) +
                     " for an OBJ file; a .glb file may have " +
                     std::to_string(limits::kMaxTriangles));
  }
}

void checkNumbers(const TextLine& line, std::size_t least) {
  for (std::size_t i = 1; i < line.fields.size(); ++i) line.numberAt(i);
  if (line.fields.size() <= least) {
    line.refuse(inQuotes(line.fields[0]) + " needs " + std::to_string(least) + " numbers");
  }
}

// As C libraries print them: nan, -nan(ind), inf, 1.#QNAN and so on.
bool spellsNonFinite(std::string_view field) {
  field.remove_prefix(std::min(field.size(), field.find_first_not_of("+-")));
  std::string start(field.substr(0, 3));
  for (char& letter : start)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return start == "nan" || start == "inf" || start == "1.#";
}

bool hasNonFinite(const TextLine& line, std::size_t firstField) {
  return firstField < line.fields.size() &&
         std::ranges::any_of(std::span(line.fields).subspan(firstField), spellsNonFinite);
}

// Exporters write normals and colours that mean nothing, and other programs open such files. This
// takes them out of each statement, and says so.
class ShadingRepair {
 public:
  ShadingRepair(std::string_view text, Model& model) : model_(model) {
    TextLines lines(text.find("vn") == std::string_view::npos ? "" : text);
    for (TextLine line; lines.next(line);) {
      if (line.fields[0] == "vn") isFinite_.push_back(!hasNonFinite(line, 1));
    }
  }

  const TextLine& operator()(TextLine& line) {
    std::vector<std::string>& fields = line.fields;
    if (fields[0] == "vn") {
      ++normalsSoFar_;
      if (hasNonFinite(line, 1)) fields = {"vn", "0", "0", "0"};
    } else if (fields[0] == "v" && fields.size() >= 7 && hasNonFinite(line, 4)) {
      model_.note("Some vertex colours are not finite, and are drawn grey.");
      std::fill(fields.begin() + 4, fields.end(), shortNumber(kDefaultAlbedo.r));
    } else if (fields[0] == "f") {
      for (std::string& corner : std::span(fields).subspan(1)) dropUnusableNormal(corner);
    }
    return line;
  }

 private:
  void dropUnusableNormal(std::string& corner) {
    const std::size_t slash = corner.rfind('/');
    if (slash == corner.find('/')) return;
    const char* const end = corner.data() + corner.size();
    const char* const start = corner.data() + slash + (corner[slash + 1] == '+' ? 2 : 1);
    std::int64_t index = 0;
    if (start == end || std::from_chars(start, end, index).ptr != end) return;
    if (index < 0) index += normalsSoFar_ + 1;
    if (index >= 1 && index <= std::ssize(isFinite_) && isFinite_[index - 1]) return;
    model_.note("Some faces name normals that are missing or not finite, and are shaded flat.");
    corner.resize(slash);
  }

  Model& model_;
  std::vector<bool> isFinite_;  // of each normal in the file
  std::int64_t normalsSoFar_ = 0;
};

// Before the file is parsed, so that one that is far too large is refused at once.
void checkSizeOfObj(std::string_view text) {
  double vertices = 0;
  double faces = 0;
  for (std::size_t at = text.find('\n'); at != std::string_view::npos;
       at = text.find('\n', at + 1)) {
    vertices += text.substr(at).starts_with("\nv ") ? 1 : 0;
    faces += text.substr(at).starts_with("\nf ") ? 1 : 0;
  }
  checkVertexCount(vertices);
  checkTrianglesOfObj(faces);
}

class CheckedText {
 public:
  CheckedText(std::string_view text, const ReadSibling& readSibling, Model& model)
      : readSibling_(readSibling), model_(model) {
    checkSizeOfObj(text);
    obj.reserve(obj.size() + text.size() + 1);
    ShadingRepair repaired(text, model);
    TextLines lines(text);
    for (TextLine line; lines.next(line);) addStatement(repaired(line));
    vertices_.finish();
    normals_.finish();
  }

  std::string obj = "mtllib all\n";
  std::string mtl;
  bool usesMaterials = false;
  std::vector<glm::vec2> uvs;
  std::map<std::string, std::string> folderOfMaterial;

 private:
  void addStatement(const TextLine& line) {
    const std::string& keyword = line.fields[0];
    if (keyword == "v" || keyword == "vn") {
      checkNumbers(line, 3);
      (keyword == "v" ? vertices_ : normals_).define();
      obj += line.textFrom(0) + '\n';
    } else if (keyword == "vt") {
      addUv(line);
    } else if (keyword == "f") {
      addFace(line);
    } else if (keyword == "g" || keyword == "o") {
      obj += "g part\n";
    } else if (keyword == "usemtl") {
      usesMaterials = true;
      obj += "usemtl " + materialToken(line) + '\n';
    } else if (keyword == "mtllib") {
      // The rest of the line is one name with spaces in it, or else several names.
      if (addMaterials(line.textFrom(1))) return;
      bool found = line.fields.size() > 2;
      for (std::size_t i = 1; i < line.fields.size(); ++i) found &= addMaterials(line.fields[i]);
      if (!found)
        model_.note("The material file " + inQuotes(line.textFrom(1)) + " was not found.");
    } else if (keyword == "l" || keyword == "p") {
      model_.note("Lines and points are left out.");
    } else if (keyword == "curv" || keyword == "surf") {
      model_.note("Free-form curves and surfaces are left out.");
    } else if (keyword.find("\u00a0") != std::string::npos || keyword.starts_with("\ufeff")) {
      line.refuse("it starts with an invisible character: a no-break space or a byte-order mark");
    }
  }

  // A model opens even if its texture coordinates are damaged: their faces then have none.
  void addUv(const TextLine& line) {
    glm::vec2 uv(std::numeric_limits<float>::quiet_NaN());
    try {
      if (line.fields.size() > 1)
        uv = {line.numberAt(1), line.fields.size() > 2 ? line.numberAt(2) : 0};
    } catch (const InputError& error) {
      model_.note(uvsDamaged_ ? "More texture coordinates are damaged." : error.what());
      uvsDamaged_ = true;
    }
    uvs.push_back(uv);
  }

  // From 1, or empty.
  std::string uvIndexOf(std::string_view text) const {
    if (text.starts_with('+')) text.remove_prefix(1);
    int index = 0;
    std::from_chars(text.data(), text.data() + text.size(), index);
    if (index < 0) index += static_cast<int>(uvs.size()) + 1;
    return index > 0 ? std::to_string(index) : "";
  }

  void addFace(const TextLine& line) {
    const std::size_t corners = line.fields.size() - 1;
    if (corners < 3) line.refuse("a face needs at least 3 corners");
    if (corners > limits::kMaxPolygonCorners) {
      line.refuse("more corners than the limit of " + std::to_string(limits::kMaxPolygonCorners));
    }
    checkTrianglesOfObj(triangles_ += static_cast<double>(corners - 2));
    obj += 'f';
    for (const std::string_view corner : std::span(line.fields).subspan(1)) {
      const std::size_t firstSlash = corner.find('/');
      const std::size_t lastSlash = corner.rfind('/');
      vertices_.use(corner.substr(0, firstSlash), line);
      (obj += ' ') += corner.substr(0, firstSlash);
      const std::string uv =
          firstSlash == std::string_view::npos ? "" : uvIndexOf(corner.substr(firstSlash + 1));
      if (!uv.empty()) (obj += '/') += uv;
      if (lastSlash != firstSlash && lastSlash + 1 < corner.size()) {
        normals_.use(corner.substr(lastSlash + 1), line);
        (obj += uv.empty() ? "//" : "/") += corner.substr(lastSlash + 1);
      }
    }
    obj += '\n';
  }

  bool addMaterials(const std::string& file) {
    const std::optional<std::string> text = readSibling_(file);
    if (!text) return false;
    const std::string folder = file.substr(0, file.find_last_of("/\\") + 1);
    try {
      TextLines lines(*text);
      for (TextLine line; lines.next(line);) addMaterialStatement(line, folder);
    } catch (const InputError& error) {
      throw InputError(file + ": " + error.what());
    }
    noteMissingTextures(file, *text);
    return true;
  }

  void addMaterialStatement(const TextLine& line, const std::string& folder) {
    const std::string& keyword = line.fields[0];
    if (keyword == "Kd" && hasNonFinite(line, 1)) {
      model_.note("A material's colour is not finite, and is drawn grey.");
      return;
    }
    if (keyword == "newmtl") {
      mtl += "newmtl " + materialToken(line) + "\nKd -1 -1 -1\n";  // until the file gives a colour
      folderOfMaterial[materialToken(line)] = folder;
    } else if (keyword == "Kd" && line.textFrom(1).find_first_of("xs") != 0) {  // not xyz, spectral
      const bool grey = line.fields.size() == 2;
      checkNumbers(line, grey ? 1 : 3);
      const std::string values = ' ' + line.textFrom(1);
      mtl += "Kd" + (grey ? values + values + values : values) + '\n';
    } else if (keyword == "map_Kd") {
      mtl += line.textFrom(0) + '\n';
    } else if (keyword.starts_with("map_") || keyword == "bump" || keyword == "disp") {
      model_.note("Of a material's textures, only map_Kd is drawn.");
    } else if (keyword == "d" && line.fields.size() == 2 && line.numberAt(1) < 1) {
      model_.note("Transparency is left out: everything is drawn opaque.");
    }
  }

  void noteMissingTextures(const std::string& file, std::string_view text) {
    constexpr std::array<std::string_view, 5> kOtherMaps = {"bump", "disp", "decal", "norm",
                                                            "refl"};
    std::set<std::string> names;
    TextLines lines(text);
    for (TextLine line; lines.next(line);) {
      const std::string& keyword = line.fields[0];
      if (!keyword.starts_with("map_") && std::ranges::count(kOtherMaps, keyword) == 0) continue;
      std::string name;
      tinyobj::texture_option_t options{};
      if (keyword != "map_aat" &&
          tinyobj::ParseTextureNameAndOption(&name, &options, line.textFrom(1).c_str()))
        names.insert(name.insert(0, file, 0, file.find_last_of("/\\") + 1));
    }
    for (const std::string& name : names) {
      if (readSibling_(name)) continue;
      model_.note(
          std::string("The texture ").append(inQuotes(name)).append(" is left out: no such file."));
    }
  }

  // tinyobjloader would cut a material's name at its first space.
  static std::string materialToken(const TextLine& line) {
    std::string token = '_' + line.textFrom(1);
    std::ranges::replace(token, ' ', '\x1f');
    return token;
  }

  const ReadSibling& readSibling_;
  Model& model_;
  IndexCheck vertices_{"vertex"};
  IndexCheck normals_{"normal"};
  double triangles_ = 0;
  bool uvsDamaged_ = false;
};

glm::dvec3 vectorAt(const std::vector<double>& values, std::size_t index) {
  return {values[3 * index], values[3 * index + 1], values[3 * index + 2]};
}

// Gathers the faces of one group that share a material.
class MeshBuilder {
 public:
  // Without `uvs`, the mesh gets no texture coordinates.
  explicit MeshBuilder(std::span<const glm::vec2> uvs) : uvs_(uvs) {}

  void addFace(const tinyobj::attrib_t& attributes, std::span<const tinyobj::index_t> corners) {
    std::vector<glm::dvec3> positions;
    for (const auto& corner : corners)
      positions.push_back(vectorAt(attributes.vertices, corner.vertex_index));

    for (Triangle triangle : triangulate(positions)) {
      const glm::dvec3& a = positions[triangle[0]];
      const glm::dvec3 geometric =
          glm::cross(positions[triangle[1]] - a, positions[triangle[2]] - a);
      for (std::uint32_t& index : triangle)
        index = vertexFor(attributes, corners[index], geometric);
      mesh_.triangles.push_back(triangle);
    }
  }

  Mesh finish() {
    if (shared_.empty()) mesh_.normals.clear();  // the file gave none
    if (!hasUvs_) mesh_.uvs.clear();
    return std::move(mesh_);
  }

 private:
  // A corner without a normal takes its triangle's, so it cannot be shared.
  std::uint32_t vertexFor(const tinyobj::attrib_t& attributes, const tinyobj::index_t& corner,
                          const glm::dvec3& geometricNormal) {
    const auto next = static_cast<std::uint32_t>(mesh_.positions.size());
    const bool hasNormal = corner.normal_index >= 0;
    const auto uv = static_cast<std::size_t>(corner.texcoord_index);
    const bool hasUv = uv < uvs_.size() && !std::isnan(uvs_[uv].x);
    if (hasNormal) {
      const auto [entry, isNew] = shared_.try_emplace(
          {corner.vertex_index, corner.normal_index, hasUv ? corner.texcoord_index : -1}, next);
      if (!isNew) return entry->second;
    }
    mesh_.positions.push_back(vectorAt(attributes.vertices, corner.vertex_index));
    mesh_.normals.push_back(hasNormal ? vectorAt(attributes.normals, corner.normal_index)
                                      : geometricNormal);
    if (attributes.colors.size() == attributes.vertices.size()) {
      mesh_.colors.emplace_back(vectorAt(attributes.colors, corner.vertex_index));
    }
    // The file counts from the bottom of an image.
    if (!uvs_.empty())
      mesh_.uvs.push_back(hasUv ? glm::vec2(uvs_[uv].x, 1 - uvs_[uv].y) : glm::vec2(0, 1));
    hasUvs_ = hasUvs_ || hasUv;
    return next;
  }

  std::span<const glm::vec2> uvs_;
  bool hasUvs_ = false;
  Mesh mesh_;
  std::map<std::array<int, 3>, std::uint32_t> shared_;
};

// Gives parts their material's map_Kd. Each image is read once.
class DiffuseMaps {
 public:
  DiffuseMaps(const CheckedText& checked, const ReadImage& readImage, Model& model)
      : checked_(checked), readImage_(readImage), model_(model) {}

  void apply(const tinyobj::material_t& material, Part& part) {
    if (material.diffuse_texname.empty()) return;
    const auto folder = checked_.folderOfMaterial.find(material.name);
    const std::string name = (folder == checked_.folderOfMaterial.end() ? "" : folder->second) +
                             material.diffuse_texname;
    const auto leaveOut = [&](const std::string& reason) {
      model_.note("The texture " + inQuotes(name) + " is left out: " + reason + ".");
    };
    if (part.mesh.uvs.empty()) return leaveOut("its faces have no texture coordinates");
    if (!images_.contains(name)) {
      images_[name] = "images are not read";
      if (readImage_) images_[name] = readImage_(name);
    }
    if (const auto* reason = std::get_if<std::string>(&images_[name])) return leaveOut(*reason);

    const tinyobj::texture_option_t& options = material.diffuse_texopt;
    const TextureWrap wrap = options.clamp ? TextureWrap::ClampToEdge : TextureWrap::Repeat;
    part.finish.texture = {.image = std::get<SharedImage>(images_[name]), .wrap = {wrap, wrap}};
    if (material.diffuse[0] < 0) part.material.albedo = glm::vec3(1);
    for (glm::vec2& uv : part.mesh.uvs) {
      uv = {uv.x * options.scale[0] + options.origin_offset[0],
            1 - ((1.0 - uv.y) * options.scale[1] + options.origin_offset[1])};
    }
  }

 private:
  const CheckedText& checked_;
  const ReadImage& readImage_;
  Model& model_;
  std::map<std::string, std::variant<SharedImage, std::string>> images_;
};

}  // namespace

Model readObj(std::string_view text, const ReadSibling& readSibling, const ReadImage& readImage) {
  Model model;
  const CheckedText checked(text, readSibling, model);
  tinyobj::ObjReaderConfig config;
  config.triangulate = false;
  config.vertex_color = false;  // only when every vertex has one
  tinyobj::ObjReader reader;
  if (!reader.ParseFromString(checked.obj, checked.mtl, config)) throw InputError(reader.Error());

  const auto cage = std::make_shared<Cage>();
  for (std::size_t i = 0; i < reader.GetAttrib().vertices.size() / 3; ++i)
    cage->positions.push_back(vectorAt(reader.GetAttrib().vertices, i));
  model.cage = cage;

  DiffuseMaps maps(checked, readImage, model);
  for (const tinyobj::shape_t& group : reader.GetShapes()) {
    std::map<int, MeshBuilder> byMaterial;
    std::span corners(group.mesh.indices);
    for (std::size_t face = 0; face < group.mesh.num_face_vertices.size(); ++face) {
      const std::size_t count = group.mesh.num_face_vertices[face];
      byMaterial.try_emplace(group.mesh.material_ids[face], checked.uvs)
          .first->second.addFace(reader.GetAttrib(), corners.first(count));
      for (const auto& corner : corners.first(count)) cage->corners.push_back(corner.vertex_index);
      cage->endFace(0);
      corners = corners.subspan(count);
    }
    std::map<int, std::uint32_t> partOf;
    for (const auto& [material, builder] : byMaterial)
      partOf.emplace(material, model.parts.size() + partOf.size());
    std::ranges::transform(group.mesh.material_ids,
                           cage->faceParts.end() - std::ssize(group.mesh.material_ids),
                           [&](int material) { return partOf[material]; });
    for (auto& [material, builder] : byMaterial) {
      Part part{builder.finish()};
      if (part.mesh.colors.empty()) part.material.albedo = kDefaultAlbedo;
      if (material >= 0) {
        const double* diffuse = reader.GetMaterials()[material].diffuse;
        if (diffuse[0] >= 0) part.material.albedo = {diffuse[0], diffuse[1], diffuse[2]};
        maps.apply(reader.GetMaterials()[material], part);
      } else if (checked.usesMaterials) {
        model.note("Faces without a known material are drawn grey.");
      }
      model.parts.push_back(std::move(part));
    }
  }
  if (model.parts.empty()) throw InputError("the file has no faces");
  return model;
}

}  // namespace rp
