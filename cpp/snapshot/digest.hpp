#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

namespace rp::snapshot {

// A 64-bit hash of a sequence of values, eight bytes at a time. Baselines hold these, so it may
// never change.
class Digest {
 public:
  Digest& add(std::uint64_t word) {
    state_ = (state_ ^ word) * 0x9e3779b97f4a7c15;
    state_ = (state_ ^ state_ >> 32) * 0xd6e8feb86659fd93;
    state_ ^= state_ >> 29;
    return *this;
  }
  Digest& add(std::span<const std::byte> bytes) {
    add(bytes.size());
    for (std::size_t at = 0; at < bytes.size(); at += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, &bytes[at], std::min<std::size_t>(8, bytes.size() - at));
      add(word);
    }
    return *this;
  }
  Digest& add(std::string_view text) { return add(std::as_bytes(std::span(text))); }

  std::uint64_t value() const { return state_; }
  std::string hex(int digits = 8) const {
    std::string text;
    for (int i = 0; i < digits; ++i) text += "0123456789abcdef"[state_ >> (60 - 4 * i) & 15];
    return text;
  }

 private:
  std::uint64_t state_ = 0x243f6a8885a308d3;
};

}  // namespace rp::snapshot
