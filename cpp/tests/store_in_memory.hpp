#pragma once

#include <map>

#include "replay/draw_cache.hpp"

namespace rp::test {

// The cache of draws for as long as it lives. Its key is all of the bytes.
struct StoreInMemory : DrawStore {
  StoreInMemory() { setDrawStore(this); }
  ~StoreInMemory() override { setDrawStore(nullptr); }

  std::string keyOf(std::span<const std::span<const std::byte>> parts) override {
    std::string key;
    for (const auto part : parts)
      key.append(reinterpret_cast<const char*>(part.data()), part.size());
    return key;
  }
  cmd::Bytes read(const std::string& key) override { return entries[key]; }
  void write(const std::string& key, const cmd::Bytes& entry) override {
    entries[key] = entry;
    ++writes;
  }

  std::map<std::string, cmd::Bytes> entries;
  int writes = 0;
};

}  // namespace rp::test
