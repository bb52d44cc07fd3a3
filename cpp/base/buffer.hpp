#pragma once

#include <memory>
#include <vector>

namespace rp {

template <class T>
struct UninitializedAllocator : std::allocator<T> {
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
};

// A vector whose new elements hold nothing in particular unless a value is given. For large arrays
// that are about to be written whole, where clearing them first would double the memory traffic.
template <class T>
using Buffer = std::vector<T, UninitializedAllocator<T>>;

}  // namespace rp
