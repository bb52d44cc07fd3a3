#include "base/json_reader.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"

namespace rp {
namespace {

// Goes through a text before any of it is built, and throws at the first thing that is refused.
class Inspector : public Json::json_sax_t {
 public:
  explicit Inspector(std::string_view text) : text_(text) {}

  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool start_array(std::size_t count) override { return start_object(count); }
  bool end_array() override { return end_object(); }

  bool start_object(std::size_t) override {
    if (keysOfOpen_.size() > limits::kMaxJsonDepth)
      throw InputError("nested deeper than the limit of " + std::to_string(limits::kMaxJsonDepth));
    keysOfOpen_.emplace_back();
    return true;
  }

  bool end_object() override {
    keysOfOpen_.pop_back();
    return true;
  }

  bool key(string_t& name) override {
    if (!keysOfOpen_.back().insert(name).second)
      throw InputError("the key " + inQuotes(name) + " appears twice in one object");
    if (keysOfOpen_.back().size() > limits::kMaxJsonKeys)
      throw InputError("an object has more keys than the limit of " +
                       std::to_string(limits::kMaxJsonKeys));
    return true;
  }

  bool parse_error(std::size_t end, const std::string&, const Json::exception& error) override {
    const std::string_view message = error.what();  // "[json.exception.<kind>] <reason>"
    throw InputError(std::string(message.substr(message.find("] ") + 2, 300)) + adviceAt(end));
  }

 private:
  // For the ways of writing a number that other formats allow.
  std::string adviceAt(std::size_t end) const {
    const std::string_view read = text_.substr(0, end);
    if (text_.find('\0') != std::string_view::npos) return "; save the file as UTF-8";
    if (read.ends_with('.')) return "; JSON needs a digit before a decimal point";
    if (read.ends_with('+')) return "; JSON has no plus sign before a number";
    const std::size_t comma = read.find_last_not_of("0123456789");
    const bool splitNumber = comma > 0 && comma < read.size() - 1 && read[comma] == ',' &&
                             std::isdigit(static_cast<unsigned char>(read[comma - 1])) != 0;
    return splitNumber ? "; write a decimal point, not a comma" : "";
  }

  std::string_view text_;
  std::vector<std::set<std::string>> keysOfOpen_;
};

}  // namespace

JsonValue::JsonValue(std::shared_ptr<const Json> value, std::string path)
    : value_(std::move(value)), path_(std::move(path)) {}

JsonValue JsonValue::parse(std::string_view text, const std::string& path) {
  Inspector inspector(text);
  Json::sax_parse(text, &inspector);
  return {std::make_shared<const Json>(Json::parse(text)), path};
}

void JsonValue::refuse(const std::string& reason) const {
  throw InputError(path_.empty() ? reason : path_ + ": " + reason);
}

bool JsonValue::isNull() const {
  return value_->is_null();
}

bool JsonValue::isList() const {
  return value_->is_array();
}

bool JsonValue::boolean() const {
  if (!value_->is_boolean()) refuse("must be true or false");
  return value_->get<bool>();
}

std::string JsonValue::text() const {
  if (!value_->is_string()) refuse("must be text in quotes");
  return value_->get<std::string>();
}

double JsonValue::number(Range range) const {
  if (!value_->is_number()) refuse(std::string("must be a number, not ") + value_->type_name());
  const auto value = value_->get<double>();
  if (value < range.low) refuse("must be at least " + shortNumber(range.low));
  if (value > range.high) refuse("must be at most " + shortNumber(range.high));
  return value;
}

double JsonValue::positive() const {
  if (number() <= 0) refuse("must be greater than 0");
  return number();
}

int JsonValue::integer(int low, int high) const {
  const double value = number();
  if (value != std::floor(value) || value < low || value > high) {
    refuse("must be a whole number from " + std::to_string(low) + " to " + std::to_string(high));
  }
  return static_cast<int>(value);
}

glm::dvec3 JsonValue::vector3(Range range) const {
  if (!isList() || value_->size() != 3) refuse("must be a list of three numbers");
  const std::vector<JsonValue> parts = items();
  return {parts[0].number(range), parts[1].number(range), parts[2].number(range)};
}

std::vector<JsonValue> JsonValue::items() const {
  if (!isList()) refuse("must be a list");
  std::vector<JsonValue> list;
  list.reserve(value_->size());
  for (const Json& item : *value_) {
    list.push_back({{value_, &item}, path_ + '[' + std::to_string(list.size()) + ']'});
  }
  return list;
}

const Json& JsonValue::object() const {
  if (!value_->is_object()) refuse("must be an object");
  return *value_;
}

void JsonValue::allowKeys(std::initializer_list<std::string_view> keys) const {
  for (const auto& entry : object().items()) {
    if (std::ranges::find(keys, entry.key()) == keys.end()) {
      refuse("unknown key " + inQuotes(entry.key()) + "; " + suggestion(entry.key(), keys));
    }
  }
}

JsonValue JsonValue::operator[](std::string_view key) const {
  if (auto value = find(key)) return *value;
  refuse("the key " + inQuotes(key) + " is missing");
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  const auto found = object().find(key);
  if (found == value_->end()) return std::nullopt;
  return JsonValue({value_, &*found}, (path_.empty() ? "" : path_ + '.') + std::string(key));
}

}  // namespace rp
