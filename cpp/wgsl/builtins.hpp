#pragma once

#include "wgsl/object.hpp"

// The built-in functions, in families. Each family gives nothing for a name that is not its own.
namespace rp::wgsl {

struct BuiltinCall {
  std::string_view name;
  Objects arguments;

  void expectArguments(std::size_t count) const {
    if (arguments.size() != count)
      refuse(std::string(name) + " takes " + std::to_string(count) + " arguments");
  }

  // Unlike GLSL, WGSL takes no scalar in place of a vector for any of the first `count` arguments.
  void expectOneShape(std::size_t count) const {
    for (const Object& argument : std::span(arguments).first(count)) {
      if (argument.parts.size() != arguments[0].parts.size())
        refuse(std::string(name) +
               " cannot mix a scalar and a vector; make a vector of the scalar");
    }
  }
};

// Finds the row of a family's table.
template <class Table>
const typename Table::value_type* rowNamed(const Table& table, std::string_view name) {
  for (const auto& row : table)
    if (row.name == name) return &row;
  return nullptr;
}

std::optional<Object> floatBuiltin(Context& c, BuiltinCall& call);     // component by component
std::optional<Object> geometryBuiltin(Context& c, BuiltinCall& call);  // of vectors and matrices
std::optional<Object> generalBuiltin(Context& c, BuiltinCall& call);   // for several scalar types
std::optional<Object> bitBuiltin(Context& c, BuiltinCall& call);       // with packing
std::optional<Object> memoryBuiltin(Context& c, BuiltinCall& call);    // with barriers
std::optional<Object> textureBuiltin(Context& c, BuiltinCall& call);

Object bitcast(Context& c, const Type* to, Object from);

}  // namespace rp::wgsl
