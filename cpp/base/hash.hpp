#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace rp {

// 64-bit FNV-1a.
inline std::uint64_t fnv1a(std::span<const std::byte> bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const std::byte byte : bytes)
    hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

// The hash of a contiguous container's bytes, as 16 hexadecimal digits.
template <class Container>
std::string hashOf(const Container& values) {
  const std::uint64_t hash = fnv1a(std::as_bytes(std::span(values)));
  std::string digits;
  for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[(hash >> shift) & 15];
  return digits;
}

}  // namespace rp
