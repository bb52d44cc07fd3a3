#pragma once

#include "webgpu/resources.hpp"

namespace rp::webgpu {

// The calls that move bytes: uploads, copies, and what the device was seen to hold.
class Transfers {
 public:
  Transfers(const CallLog& log, Resources& resources, ListWriter& writer)
      : log_(log), resources_(resources), writer_(writer) {}

  // False if it is not one of them.
  bool lower(const std::string& name, Field call);

 private:
  cmd::Bytes copyOf(Field blob);
  cmd::Region onlyRegion(Field texels, Field size);
  cmd::Bytes packedTexels(Field blob, Field layout, const cmd::Region& to);
  void writeTexture(Field call);
  void copyBetween(Field rows, Field texels, Field size, bool toImage);
  void copyTexture(Field call);
  void observeTexture(Field call);
  // The canvas is judged whatever wrote it last, so a copy to it counts as a pass.
  void noteCopyTo(Field texels, const std::string& name);

  const CallLog& log_;
  Resources& resources_;
  ListWriter& writer_;
};

}  // namespace rp::webgpu
