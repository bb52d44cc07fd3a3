#include "replay/draw_cache.hpp"

#include "replay/command_access.hpp"
#include "replay/draw_inputs.hpp"
#include "replay/observer.hpp"
#include "shader/ir.hpp"

namespace rp {
namespace {

thread_local DrawStore* drawStore = nullptr;

bool looksUpInLoop(const ir::Shader& shader) {
  std::uint32_t loopEnd = 0;
  for (std::uint32_t at = 0; at < shader.body.size(); ++at) {
    const ir::Instruction& instruction = shader.body[at];
    if (instruction.op == ir::Op::Loop)
      loopEnd = std::max(loopEnd, shader.constructs[instruction.immediate].endAt);
    if (instruction.op == ir::Op::Texture && at < loopEnd) return true;
  }
  return false;
}

std::size_t areaOf(const PixelBox& box) {
  return box.empty() ? 0 : std::size_t(box.max.x - box.min.x + 1) * (box.max.y - box.min.y + 1);
}

}  // namespace

bool isFilterPass(const cmd::Draw& draw, cmd::ImageId canvas) {
  constexpr std::uint64_t kMostVertices = 64;
  return draw.vertex.shader && draw.fragment.shader && !draw.fragment.shader->hasSideEffects &&
         draw.colors.size() == 1 && draw.colors[0].surface.image != canvas && !draw.depth &&
         !draw.stencil && draw.feedback.empty() && !draw.indirect &&
         std::uint64_t{draw.count} * draw.instanceCount <= kMostVertices &&
         looksUpInLoop(*draw.fragment.shader);
}

void setDrawStore(DrawStore* store) {
  drawStore = store;
}

const std::string& ImageDigests::of(cmd::ImageId image, Memory& memory) {
  if (!has(image)) {
    const auto& [described, low, high] = memory.image(image);
    digests_[image] = drawStore->keyOf(std::array<std::span<const std::byte>, 2>{low, high});
  }
  return digests_[image];
}

void ImageDigests::forgetWrittenBy(const cmd::Command& command) {
  const auto* draw = std::get_if<cmd::Draw>(&command);
  const bool writesOnlyTargets = draw != nullptr
                                     ? !writesMoreThanTargets(*draw)
                                     : std::holds_alternative<cmd::Clear>(command) ||
                                           std::holds_alternative<cmd::BeginPass>(command) ||
                                           std::holds_alternative<cmd::WriteBuffer>(command);
  if (!writesOnlyTargets) digests_.clear();
  for (const cmd::Surface& target : targetsOf(command)) digests_.erase(target.image);
}

std::optional<CachedDraw> CachedDraw::of(const cmd::Draw& draw, Memory& memory,
                                         const Device& device, const DrawOptions& options,
                                         ImageDigests& digests) {
  // A pixel of a filter, on each face of a cube, takes about as long as the digest of this much.
  constexpr std::size_t kMostInputBytesPerPixel = 6 * 16384;
  if (drawStore == nullptr || memory.pace() == Pace::Plain ||
      !isFilterPass(draw, memory.list().canvas))
    return std::nullopt;
  const std::optional<std::string> watching =
      options.observer != nullptr ? options.observer->cacheKey() : "";
  if (!watching) return std::nullopt;
  const cmd::Surface& surface = draw.colors[0].surface;
  ImageMemory& target = memory.image(surface);
  if (memory.domain() == Domain::Ranged) target.allowRanges();
  CachedDraw cached(options, drawableBox(draw.rasterization, target.image->size));
  const PixelBox box = cached.box_;

  DrawInputs inputs(draw, memory, device);
  std::uint64_t inputBytes = 0;
  for (const std::span<const std::byte> part : inputs.contents) inputBytes += part.size();
  for (const cmd::ImageId level : inputs.textureLevels)
    inputBytes += digests.has(level) ? 0 : memory.image(level).low.size();
  if (inputBytes / kMostInputBytesPerPixel >= areaOf(box)) return std::nullopt;
  std::string ofTextures;
  for (const cmd::ImageId level : inputs.textureLevels)
    ofTextures.append(digests.of(level, memory));
  inputs.contents.push_back(std::as_bytes(std::span(ofTextures)));

  const std::size_t texelBytes = traitsOf(surface.format).bytes;
  cmd::Bytes before;
  for (int row = box.min.y; row <= box.max.y; ++row) {
    const std::size_t first = target.texelIndex(box.min.x, row, surface.layer) * texelBytes;
    const std::size_t end = target.texelIndex(box.max.x + 1, row, surface.layer) * texelBytes;
    for (cmd::Bytes* texels : {&target.low, &target.high}) {
      if (texels->empty()) continue;
      cached.rows_.push_back(std::span(*texels).subspan(first, end - first));
      before.insert(before.end(), cached.rows_.back().begin(), cached.rows_.back().end());
    }
  }
  const std::array sizes{inputs.state.size(), options.wantedPixels.size(), options.notes.size(),
                         watching->size()};
  inputs.contents.insert(inputs.contents.begin(), {std::as_bytes(std::span(sizes)), inputs.state,
                                                   std::as_bytes(options.wantedPixels),
                                                   std::as_bytes(std::span(*watching)), before});
  cached.key_ = drawStore->keyOf(inputs.contents);
  return cached;
}

template <class Visit>
void CachedDraw::forEachNote(Visit visit) const {
  for (const auto& [draws, columns] : options_->notes) {
    for (int row = box_.min.y; row <= box_.max.y; ++row)
      for (int column = box_.min.x; column <= box_.max.x; ++column)
        visit(draws[row * columns + column]);
  }
}

// An entry has the footprint, the rows, for each noted pixel whether the draw wrote it, and what
// an observer learnt.
std::optional<Footprint> CachedDraw::restore() {
  const cmd::Bytes entry = drawStore->read(key_);
  std::size_t size = sizeof(Footprint) + options_->notes.size() * areaOf(box_);
  for (const std::span<std::byte> row : rows_) size += row.size();
  if (entry.size() < size || (entry.size() - size) % sizeof(double) != 0) return std::nullopt;
  if (entry.size() > size && options_->observer != nullptr) {
    std::vector<double> learnt((entry.size() - size) / sizeof(double));
    std::memcpy(learnt.data(), &entry[size], entry.size() - size);
    options_->observer->relearn(learnt);
  }
  const std::byte* next = entry.data() + sizeof(Footprint);
  for (const std::span<std::byte> row : rows_) {
    std::memcpy(row.data(), next, row.size());
    next += row.size();
  }
  forEachNote([&](std::uint32_t& note) { note = *next++ == std::byte{} ? note : options_->index; });
  return simd::load<Footprint>(entry.data());
}

bool CachedDraw::save(const Footprint& footprint) {
  if (2 * areaOf(footprint.box) < areaOf(box_)) return false;
  cmd::Bytes entry(sizeof footprint);
  simd::store(entry.data(), footprint);
  for (const std::span<std::byte> row : rows_) entry.insert(entry.end(), row.begin(), row.end());
  forEachNote([&](std::uint32_t note) { entry.push_back(std::byte{note == options_->index}); });
  if (options_->observer != nullptr) {
    const std::vector<double> learnt = options_->observer->learnt();
    const std::span bytes = std::as_bytes(std::span(learnt));
    entry.insert(entry.end(), bytes.begin(), bytes.end());
  }
  drawStore->write(key_, entry);
  return true;
}

}  // namespace rp
