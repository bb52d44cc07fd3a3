#include "scene/finish_json.hpp"

#include "scene/object_json.hpp"

namespace rp {
namespace {

std::array<JsonValue, 2> twoItemsOf(const JsonValue& json) {
  const std::vector<JsonValue> items = json.items();
  if (items.size() != 2) json.refuse("must be a list of two");
  return {items[0], items[1]};
}

SharedImage readPattern(const JsonValue& json) {
  PatternOptions options{.pattern = json["pattern"].choice<TexturePattern>()};
  if (const auto size = json.find("size")) {
    const glm::ivec2 sides = readPair(*size, 1, kMaxTextureSide);
    options.size = {sides.x, sides.y};
  }
  if (const auto cell = json.find("cell")) options.cellSide = cell->integer(1, kMaxTextureSide);
  if (const auto seed = json.find("seed")) options.seed = seed->integer(0, 0x7fffffff);
  for (std::size_t i = 0; i < 2; ++i) {
    if (const auto colors = json.find("colors"))
      options.colors[i] = twoItemsOf(*colors)[i].vector3({0, 1});
    if (const auto alphas = json.find("alphas"))
      options.alphas[i] = twoItemsOf(*alphas)[i].number({0, 1});
  }
  return std::make_shared<const TextureImage>(patternImage(options));
}

SharedImage readImageFile(const JsonValue& json, const Models& models) {
  for (const char* key : {"pattern", "size", "cell", "seed", "colors", "alphas"}) {
    if (const auto value = json.find(key)) value->refuse("does not apply to an image from a file");
  }
  const auto loaded = models.find(json["file"].text());
  if (loaded == models.end() || !loaded->second->parts.empty() || loaded->second->images.empty())
    json["file"].refuse(inQuotes(json["file"].text()) + " is not a loaded image");
  return loaded->second->images[0];
}

SampledImage readTexture(const JsonValue& json, const Models& models) {
  json.allowKeys({"file", "pattern", "size", "cell", "seed", "colors", "alphas", "tintLevels",
                  "magFilter", "minFilter", "mipFilter", "wrap", "repeat", "offset"});
  if (!json.find("file") && !json.find("pattern")) json.refuse(R"(needs a "file" or a "pattern")");
  SampledImage texture{json.find("file") ? readImageFile(json, models) : readPattern(json)};
  if (const auto tint = json.find("tintLevels"); tint && tint->boolean()) {
    const auto tinted = std::make_shared<TextureImage>(*texture.image);
    tintLevels(*tinted);
    texture.image = tinted;
  }
  if (const auto mag = json.find("magFilter")) texture.magFilter = mag->choice<TextureFilter>();
  if (const auto min = json.find("minFilter")) texture.minFilter = min->choice<TextureFilter>();
  if (const auto mip = json.find("mipFilter")) texture.mipFilter = mip->choice<MipFilter>();
  if (const auto wrap = json.find("wrap")) {
    for (std::size_t axis = 0; axis < 2; ++axis)
      texture.wrap[axis] = (wrap->isList() ? twoItemsOf(*wrap)[axis] : *wrap).choice<TextureWrap>();
  }
  return texture;
}

void applyTexture(const JsonValue& json, const Models& models, std::vector<Part>& parts) {
  const SampledImage texture = readTexture(json, models);
  const auto repeat = json.find("repeat");
  const auto offset = json.find("offset");
  const glm::vec2 scale = repeat ? readUv(*repeat) : glm::vec2(1);
  const glm::vec2 shift = offset ? readUv(*offset) : glm::vec2(0);
  for (Part& part : parts) {
    if (part.mesh.uvs.empty())
      json.refuse(R"(the shape has no texture coordinates; a mesh gives them as "uvs")");
    part.finish.texture = texture;
    for (glm::vec2& uv : part.mesh.uvs) uv = uv * scale + shift;
  }
}

template <class Visit>
void forEachTexture(Scene& scene, Visit visit) {
  const auto visitPart = [&](Part& part) {
    if (part.finish.texture) visit(part.finish.texture->image);
  };
  for (SceneObject& object : scene.objects) {
    std::ranges::for_each(object.parts, visitPart);
    for (Marks& marks : object.marks) visitPart(marks.part);
  }
}

}  // namespace

std::optional<JsonValue> imageFileOf(const JsonValue& object) {
  const auto texture = object.find("texture");
  return texture && !texture->isNull() ? texture->find("file") : std::nullopt;
}

void readFinish(const JsonValue& object, const Models& models, std::vector<Part>& parts) {
  const auto texture = object.find("texture");
  if (texture && !texture->isNull()) applyTexture(*texture, models, parts);
  for (Part& part : parts) {
    Finish& finish = part.finish;
    if (texture && texture->isNull()) finish.texture.reset();
    if (const auto opacity = object.find("opacity")) {
      finish.opacity = static_cast<float>(opacity->number({0, 1}));
      if (finish.opacity < 1) finish.blend = BlendMode::Alpha;
    }
    if (const auto blend = object.find("blend")) finish.blend = blend->choice<BlendMode>();
    if (const auto cutoff = object.find("alphaCutoff"))
      finish.alphaCutoff = static_cast<float>(cutoff->number({0, 1}));
    if (!finish.texture) part.mesh.uvs = std::vector<glm::vec2>();
  }
}

void limitTextures(Scene& scene) {
  std::map<SharedImage, SharedImage> replacements;
  forEachTexture(scene, [&](const SharedImage& image) { replacements[image] = image; });
  for (int side = kMaxTextureSide / 2; side > 0; side /= 2) {
    std::uint64_t texels = 0;
    for (const auto& [original, image] : replacements) texels += image->size.pixelCount();
    if (texels <= kMaxSceneTexels) break;
    for (auto& [original, image] : replacements) {
      if (image->size.longerSide() <= side) continue;
      const auto smaller = std::make_shared<TextureImage>(*image);
      halve(*smaller);
      image = smaller;
    }
  }
  int reducedSide = 0;
  forEachTexture(scene, [&](SharedImage& image) {
    image = replacements.at(image);
    if (image->reduced) reducedSide = std::max(reducedSide, image->size.longerSide());
  });
  if (reducedSide > 0) {
    scene.notes.push_back("Large textures are reduced to at most " + std::to_string(reducedSide) +
                          " texels a side.");
  }
}

}  // namespace rp
