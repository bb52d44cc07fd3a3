#include "calls/call_log.hpp"

#include <cmath>
#include <limits>

#include "base/error.hpp"
#include "base/names.hpp"

namespace rp {

std::span<const std::byte> CallLog::bytesOf(const Json& reference) const {
  return blobs[integerOf(reference.at("blob"), 0, std::ssize(blobs) - 1)];
}

void CallLog::forEachCall(
    const std::function<void(const std::string& name, const Json& call)>& visit) const {
  std::size_t index = 0;
  for (const Json& call : *calls) {
    std::string name;
    const auto refusal = [&](const std::string& reason) {
      return InputError("call " + std::to_string(index) + ", " + inQuotes(name) + ": " + reason);
    };
    try {
      name = call.at(0).get<std::string>();
      if (!skipsObservations || !name.starts_with("observe")) visit(name, call);
    } catch (const InputError& error) {
      throw refusal(error.what());
    } catch (const Json::exception&) {
      throw refusal("an argument is missing, or has the wrong type");
    }
    ++index;
  }
}

double numberOf(const Json& value) {
  if (value == "NaN") return std::numeric_limits<double>::quiet_NaN();
  if (value == "Infinity") return std::numeric_limits<double>::infinity();
  if (value == "-Infinity") return -std::numeric_limits<double>::infinity();
  if (value == "-0") return -0.0;
  return value.get<double>();
}

std::int64_t integerOf(const Json& value, std::int64_t low, std::int64_t high) {
  const double number = numberOf(value);
  if (number >= static_cast<double>(low) && number <= static_cast<double>(high) &&
      number == std::floor(number)) {
    return static_cast<std::int64_t>(number);
  }
  throw InputError(shortNumber(number) + " is not a whole number from " + std::to_string(low) +
                   " to " + std::to_string(high));
}

}  // namespace rp
