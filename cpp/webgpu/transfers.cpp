#include "webgpu/transfers.hpp"

#include <algorithm>

namespace rp::webgpu {
namespace {

// Where the rows of a copy lie among bytes.
struct Rows {
  std::uint64_t rowBytes = 0;  // without padding
  std::uint64_t bytesPerRow = 0;
  std::uint64_t rowsPerLayer = 0;

  std::uint64_t offsetOf(int row, int layer) const {
    return (rowsPerLayer * layer + row) * bytesPerRow;
  }
};

bool isEmpty(const cmd::Region& region) {
  return std::min({region.size.x, region.size.y, region.size.z}) == 0;
}

// Throws unless all the rows of a region that is not empty lie within `available` bytes.
Rows rowsOf(Field layout, const cmd::Region& region, TexelFormat format, std::size_t available) {
  const glm::ivec3 size = region.size;
  Rows rows{.rowBytes = std::uint64_t{traitsOf(format).bytes} * size.x};
  // A stride that is never stepped over may be anything.
  rows.bytesPerRow = size.y > 1 || size.z > 1 ? layout["bytesPerRow"].bytes(0) : rows.rowBytes;
  rows.rowsPerLayer = size.z > 1 ? layout["rowsPerImage"].uint32() : size.y;
  const std::uint64_t lastRow = rows.rowsPerLayer * (size.z - 1) + size.y - 1;
  if (rows.bytesPerRow < rows.rowBytes || rows.rowsPerLayer < static_cast<std::uint64_t>(size.y) ||
      lastRow > available || lastRow * rows.bytesPerRow + rows.rowBytes > available) {
    throw InputError("the rows overlap, or reach outside their bytes");
  }
  return rows;
}

}  // namespace

bool Transfers::lower(const std::string& name, Field call) {
  if (name == "writeBuffer" || name == "writeMapped") {
    const cmd::BufferSlice to = resources_.slice(call.at(1), call.at(2), {});
    writer_.add(cmd::WriteBuffer{to.buffer, to.offset, copyOf(call.at(3))});
  } else if (name == "clearBuffer") {
    const cmd::BufferSlice to = resources_.slice(call.at(1), call.at(2), call.at(3));
    writer_.charge(to.size);
    writer_.add(cmd::WriteBuffer{to.buffer, to.offset, cmd::Bytes(to.size)});
  } else if (name == "copyBufferToBuffer") {
    const cmd::BufferSlice from = resources_.slice(call.at(1), call.at(2), call.at(5));
    const cmd::BufferSlice to = resources_.slice(call.at(3), call.at(4), call.at(5));
    writer_.add(cmd::CopyBuffer{from, to.buffer, to.offset});
  } else if (name == "writeTexture") {
    noteCopyTo(call.at(1), name);
    writeTexture(call);
  } else if (name == "copyBufferToTexture") {
    noteCopyTo(call.at(2), name);
    copyBetween(call.at(1), call.at(2), call.at(3), true);
  } else if (name == "copyTextureToBuffer") {
    copyBetween(call.at(2), call.at(1), call.at(3), false);
  } else if (name == "copyTextureToTexture") {
    noteCopyTo(call.at(2), name);
    copyTexture(call);
  } else if (name == "observeBuffer") {
    const cmd::BufferSlice seen = resources_.slice(call.at(1), call.at(2), {});
    writer_.add(cmd::ObserveBuffer{seen.buffer, seen.offset, copyOf(call.at(3))});
  } else if (name == "observeTexture") {
    observeTexture(call);
  } else {
    return false;
  }
  return true;
}

cmd::Bytes Transfers::copyOf(Field blob) {
  const std::span<const std::byte> bytes = log_.bytesOf(blob.json());
  writer_.charge(bytes.size());
  return {bytes.begin(), bytes.end()};
}

cmd::Region Transfers::onlyRegion(Field texels, Field size) {
  const std::vector<cmd::Region> regions = resources_.regions(texels, size);
  if (regions.size() != 1) throw InputError("the copy must choose depth or stencil");
  return regions.front();
}

void Transfers::noteCopyTo(Field texels, const std::string& name) {
  if (texels["texture"].uint32() != Field(*log_.header)["canvas"].uint32()) return;
  writer_.add(cmd::BeginPass{name + " to canvas"});
}

cmd::Bytes Transfers::packedTexels(Field blob, Field layout, const cmd::Region& to) {
  const std::span<const std::byte> data = log_.bytesOf(blob.json());
  const Rows rows = rowsOf(layout, to, writer_.list.images[to.image].format, data.size());
  const std::uint64_t total = rows.rowBytes * to.size.y * to.size.z;
  writer_.charge(total);
  cmd::Bytes texels;
  texels.reserve(static_cast<std::size_t>(total));
  for (int layer = 0; layer < to.size.z; ++layer) {
    for (int row = 0; row < to.size.y; ++row) {
      const auto bytes = data.subspan(static_cast<std::size_t>(rows.offsetOf(row, layer)),
                                      static_cast<std::size_t>(rows.rowBytes));
      texels.insert(texels.end(), bytes.begin(), bytes.end());
    }
  }
  return texels;
}

// A decoded image may come twice: as the device copied it, and then as every browser decodes it.
void Transfers::writeTexture(Field call) {
  const cmd::Region to = onlyRegion(call.at(1), call.at(4));
  if (isEmpty(to)) return;
  cmd::WriteImage write{to, packedTexels(call.at(2), call.at(3), to)};
  if (call.size() > 5)
    write.deviceTexels = std::exchange(write.texels, packedTexels(call.at(5), call.at(3), to));
  writer_.add(std::move(write));
}

void Transfers::copyBetween(Field rows, Field texels, Field size, bool toImage) {
  const cmd::Region region = onlyRegion(texels, size);
  if (isEmpty(region)) return;
  const cmd::BufferSlice bytes = resources_.slice(rows["buffer"], rows["offset"], {});
  const Rows layout = rowsOf(rows, region, writer_.list.images[region.image].format, bytes.size);
  writer_.add(cmd::CopyBetweenBufferAndImage{
      bytes.buffer, bytes.offset, static_cast<std::size_t>(layout.bytesPerRow),
      static_cast<std::size_t>(layout.rowsPerLayer), region, toImage});
}

void Transfers::copyTexture(Field call) {
  const std::vector<cmd::Region> from = resources_.regions(call.at(1), call.at(3));
  const std::vector<cmd::Region> to = resources_.regions(call.at(2), call.at(3));
  if (from.size() != to.size()) throw InputError("the two textures have different aspects");
  for (std::size_t i = 0; i < from.size(); ++i) {
    if (!isEmpty(from[i])) writer_.add(cmd::CopyImage{from[i], to[i].image, to[i].origin});
  }
}

void Transfers::observeTexture(Field call) {
  const auto aspect =
      static_cast<Aspect>(call.at(2).choice("aspect", "", {"color", "depth", "stencil"}));
  const cmd::ImageId id = resources_.image(call.at(1), aspect, call.at(3).count(0));
  cmd::ObserveImage seen{id, call.at(4).count(0), copyOf(call.at(5))};
  const cmd::Image& image = writer_.list.images[id];
  const std::uint64_t layerBytes =
      std::uint64_t{traitsOf(image.format).bytes} * image.size.x * image.size.y;
  if (image.samples != 1 || seen.layer >= image.size.z || seen.texels.size() != layerBytes) {
    throw InputError("what was read back does not fit its texture");
  }
  writer_.add(std::move(seen));
}

}  // namespace rp::webgpu
