#include "snapshot/uploads.hpp"

#include "replay/assembly.hpp"
#include "replay/vertex_fetch.hpp"
#include "shader/ir.hpp"
#include "snapshot/digest.hpp"
#include "snapshot/words.hpp"

namespace rp::snapshot {
namespace {

std::string shapeOf(const cmd::Image& image, TexelFormat format) {
  std::string text = std::to_string(image.size.x) + "x" + std::to_string(image.size.y);
  if (image.size.z > 1) text += "x" + std::to_string(image.size.z);
  text = "size " + text + ", format " + std::string(nameOf(format));
  return image.samples > 1 ? text + ", samples " + std::to_string(image.samples) : text;
}

// One attribute's values over a draw.
struct AttributeValues {
  std::optional<AttributeReader> reader;
  std::vector<ir::Port> ports;
  Digest digest;
  std::vector<Word> first;
  bool varies = false;

  void add(VertexId id, std::uint32_t firstInstance) {
    for (std::size_t i = 0; i < ports.size(); ++i) {
      Word word =
          ports[i].builtin == ir::Builtin::VertexIndex ? id.vertex : id.instance + firstInstance;
      if (reader)
        word = reader
                   ->read(reader->elementOf(id.vertex, id.instance, firstInstance),
                          static_cast<int>(ports[i].component & 3), ports[i].kind)
                   .low;
      digest.add(word);
      if (i == first.size()) first.push_back(word);
      varies = varies || first[i] != word;
    }
  }

  std::string text() const {
    if (varies || first.empty()) return "#" + digest.hex();
    std::vector<std::string> numbers(first.size());
    for (std::size_t i = 0; i < first.size(); ++i)
      numbers[i] =
          ports[i].kind == Kind::Float ? textOfFloat(asFloat(first[i])) : std::to_string(first[i]);
    return join(numbers, " ");
  }
};

std::map<std::string, AttributeValues> attributesRead(const cmd::Draw& draw, Memory& memory) {
  const ir::Shader& shader = *draw.vertex.shader;
  std::map<std::pair<ir::Builtin, std::uint32_t>, AttributeValues> byPlace;
  for (std::size_t input = 0; input < shader.inputs.size(); ++input) {
    const ir::Port& port = shader.inputs[input];
    if (shader.inputRegisters[input]) byPlace[{port.builtin, port.location}].ports.push_back(port);
  }
  std::map<std::string, AttributeValues> byName;
  for (auto& [place, values] : byPlace) {
    const auto [builtin, location] = place;
    const auto attribute =
        std::ranges::find(draw.attributes, location, &cmd::VertexAttribute::location);
    const auto named = shader.symbols.attributes.find(location);
    if (builtin == ir::Builtin::VertexIndex || builtin == ir::Builtin::InstanceIndex) {
      byName[builtin == ir::Builtin::VertexIndex ? "vertex index" : "instance index"] = values;
    } else if (builtin == ir::Builtin::None && attribute != draw.attributes.end()) {
      values.reader.emplace(*attribute, memory);
      std::string name =
          named != shader.symbols.attributes.end() ? named->second : std::to_string(location);
      // The columns of a matrix share its name.
      while (byName.contains(name)) name += "'";
      byName[name] = values;
    }
  }
  return byName;
}

}  // namespace

Uploads::Uploads(const cmd::List& list)
    : machine_(list, Device::canonical(list.api), Domain::Nominal) {}

void Uploads::carry(cmd::ImageId from, cmd::ImageId to, const cmd::Command& command) {
  if (isDrawn(from)) drawn_.insert(to);
  if (!uploaded_.contains(from)) return;
  machine_.run(command);
  uploaded_[to].reset();
}

void Uploads::follow(const cmd::Command& command) {
  if (const auto* draw = std::get_if<cmd::Draw>(&command)) {
    for (const cmd::ColorTarget& target : draw->colors) drawn_.insert(target.surface.image);
    if (draw->depth) drawn_.insert(draw->depth->surface.image);
    if (draw->stencil) drawn_.insert(draw->stencil->surface.image);
  } else if (const auto* write = std::get_if<cmd::WriteImage>(&command)) {
    machine_.run(command);
    uploaded_[write->to.image].reset();
  } else if (const auto* copy = std::get_if<cmd::CopyImage>(&command)) {
    carry(copy->from.image, copy->to, command);
  } else if (const auto* blit = std::get_if<cmd::Blit>(&command)) {
    carry(blit->from.image, blit->to.image, command);
  } else if (const auto* between = std::get_if<cmd::CopyBetweenBufferAndImage>(&command)) {
    machine_.run(command);
    if (between->toImage) uploaded_[between->region.image].reset();
    bufferDigests_.clear();
  } else if (std::holds_alternative<cmd::WriteBuffer>(command) ||
             std::holds_alternative<cmd::CopyBuffer>(command)) {
    machine_.run(command);
    const auto* written = std::get_if<cmd::WriteBuffer>(&command);
    const cmd::Bytes& bytes =
        memory()
            .buffer(written != nullptr ? written->buffer : std::get<cmd::CopyBuffer>(command).to)
            .low;
    bufferDigests_.erase(bufferDigests_.lower_bound({bytes.data(), 0}),
                         bufferDigests_.lower_bound({bytes.data() + bytes.size(), 0}));
  }
}

std::string Uploads::describe(const cmd::TextureView& view) {
  if (view.levels.empty()) return "incomplete";
  std::string text = shapeOf(memory().list().images.at(view.levels[0]), view.format);
  if (view.levels.size() > 1) text += ", levels " + std::to_string(view.levels.size());
  if (view.firstLayer > 0) text += ", firstLayer " + std::to_string(view.firstLayer);
  std::optional<Digest> texels;
  for (const cmd::ImageId level : view.levels) {
    const auto found = uploaded_.find(level);
    if (found == uploaded_.end()) continue;
    if (!found->second) found->second = Digest().add(memory().image(level).low).value();
    texels = texels.value_or(Digest()).add(*found->second);
  }
  return text + ", texels " + (texels ? "#" + texels->hex() : "drawn");
}

std::string Uploads::describe(const cmd::Surface& surface) {
  const std::string text = shapeOf(memory().list().images.at(surface.image), surface.format);
  return surface.layer > 0 ? text + ", layer " + std::to_string(surface.layer) : text;
}

std::string Uploads::digestOf(std::span<const std::byte> bufferBytes) {
  std::string& digest = bufferDigests_[{bufferBytes.data(), bufferBytes.size()}];
  if (digest.empty()) digest = "#" + Digest().add(bufferBytes).hex();
  return digest;
}

void Uploads::addGeometry(const cmd::Draw& draw, Facts& facts) {
  std::map<std::string, AttributeValues> attributes = attributesRead(draw, memory());
  Digest corners;
  std::size_t primitives = 0;
  assemble(draw, memory(), [&](const Assembled& run) {
    primitives += run.primitives.size();
    corners.add(std::as_bytes(std::span(run.primitives)));
    for (auto& [name, values] : attributes)
      for (const VertexId id : run.vertices) values.add(id, run.firstInstance);
  });
  const char* noun = draw.topology >= cmd::Topology::Triangles ? "triangles "
                     : draw.topology >= cmd::Topology::Lines   ? "lines "
                                                               : "points ";
  facts[{Topic::Geometry, "primitives"}] =
      noun + std::to_string(primitives) + ", indices #" + corners.hex();
  for (const auto& [name, values] : attributes) facts[{Topic::Geometry, name}] = values.text();
}

}  // namespace rp::snapshot
