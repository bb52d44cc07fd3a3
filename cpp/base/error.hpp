#pragma once

#include <stdexcept>

namespace rp {

// Input that cannot be used. The message says where and why, and is shown to the user as it is.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace rp
