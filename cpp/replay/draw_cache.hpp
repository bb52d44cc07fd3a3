#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpu/device.hpp"
#include "replay/draw.hpp"

// Keeps what costly draws left in their targets, such as the passes that bake an environment map,
// under a digest of all that went into them.
namespace rp {

class DrawStore {
 public:
  DrawStore() = default;
  DrawStore(const DrawStore&) = delete;
  DrawStore& operator=(const DrawStore&) = delete;
  virtual ~DrawStore() = default;

  // A digest of the parts and of this build of the core, which no others share by chance.
  virtual std::string keyOf(std::span<const std::span<const std::byte>> parts) = 0;
  // The very bytes that were written, or none.
  virtual cmd::Bytes read(const std::string& key) = 0;
  virtual void write(const std::string& key, const cmd::Bytes& entry) = 0;
};

// For replays on the calling thread. There is none at first.
void setDrawStore(DrawStore* store);

// A few triangles that look up in a loop, and write nothing but colours, not to the canvas.
bool isFilterPass(const cmd::Draw& draw, cmd::ImageId canvas);

// Filter passes often read one texture again and again. Whoever changes the memory must tell this.
class ImageDigests {
 public:
  bool has(cmd::ImageId image) const { return digests_.contains(image); }
  const std::string& of(cmd::ImageId image, Memory& memory);
  void forgetWrittenBy(const cmd::Command& command);

 private:
  std::map<cmd::ImageId, std::string> digests_;
};

class CachedDraw {
 public:
  // Gives nothing if there is no store, or if the draw is not worth a look into it.
  static std::optional<CachedDraw> of(const cmd::Draw& draw, Memory& memory, const Device& device,
                                      const DrawOptions& options, ImageDigests& digests);

  // Leaves the targets as the draw would, if the store has it.
  std::optional<Footprint> restore();
  // After the draw has run. Gives whether it was worth keeping.
  bool save(const Footprint& footprint);

 private:
  CachedDraw(const DrawOptions& options, PixelBox box) : options_(&options), box_(box) {}
  template <class Visit>
  void forEachNote(Visit visit) const;

  const DrawOptions* options_;
  PixelBox box_;                            // that the draw can reach
  std::vector<std::span<std::byte>> rows_;  // of the targets, within the box
  std::string key_;
};

}  // namespace rp
