#include "base/error.hpp"
#include "base/limits.hpp"
#include "wgsl/access.hpp"
#include "wgsl/builtins.hpp"
#include "wgsl/lowering.hpp"

namespace rp::wgsl {
namespace {

using ir::Builtin;

struct BuiltinValue {
  std::string_view name;
  ScalarType scalar;
  std::uint32_t width;
  Builtin input;
  Builtin output = Builtin::None;
};

constexpr auto kBuiltinValues = std::to_array<BuiltinValue>({
    {"vertex_index", ScalarType::U32, 1, Builtin::VertexIndex},
    {"instance_index", ScalarType::U32, 1, Builtin::InstanceIndex},
    {"position", ScalarType::F32, 4, Builtin::FragCoord, Builtin::Position},
    {"front_facing", ScalarType::Bool, 1, Builtin::FrontFacing},
    {"frag_depth", ScalarType::F32, 1, Builtin::None, Builtin::FragDepth},
    {"sample_index", ScalarType::U32, 1, Builtin::SampleIndex},
    {"sample_mask", ScalarType::U32, 1, Builtin::SampleMask, Builtin::SampleMask},
    {"local_invocation_id", ScalarType::U32, 3, Builtin::LocalInvocationId},
    {"local_invocation_index", ScalarType::U32, 1, Builtin::LocalInvocationIndex},
    {"global_invocation_id", ScalarType::U32, 3, Builtin::GlobalInvocationId},
    {"workgroup_id", ScalarType::U32, 3, Builtin::WorkgroupId},
    {"num_workgroups", ScalarType::U32, 3, Builtin::NumWorkgroups},
});

// Empty if the attribute or its argument is not there.
std::string_view wordIn(const Attributes& attributes, std::string_view name,
                        std::size_t index = 0) {
  const Attribute* attribute = findAttribute(attributes, name);
  if (attribute == nullptr || index >= attribute->arguments.size()) return {};
  return attribute->arguments[index].name;
}

Builtin builtinNamed(std::string_view name, const Type& type, bool isInput) {
  const BuiltinValue* found = rowNamed(kBuiltinValues, name);
  if (found == nullptr) throw NotModelled("The WGSL built-in value " + std::string(name));
  const Builtin builtin = isInput ? found->input : found->output;
  if (builtin == Builtin::None || type.scalar != found->scalar || type.scalarCount != found->width)
    refuse(std::string(name) + " cannot be used here, or with this type");
  return builtin;
}

void setInterpolation(ir::Port& port, const Attributes& attributes) {
  const std::string_view manner = wordIn(attributes, "interpolate");
  const std::string_view sampling = wordIn(attributes, "interpolate", 1);
  if (manner == "linear") port.interpolate = ir::Interpolate::Linear;
  if (manner == "flat" || port.kind == Kind::Integer)
    port.interpolate = sampling == "either" ? ir::Interpolate::FlatEither : ir::Interpolate::Flat;
  if (sampling == "centroid") port.sampleAt = ir::SampleAt::Centroid;
  if (sampling == "sample") port.sampleAt = ir::SampleAt::Sample;
}

const Attributes& attributesOf(const Member& member) {
  if (member.attributes == nullptr || member.type->isStruct())
    refuse(std::string(member.name) + " cannot enter or leave a shader");
  return *member.attributes;
}

}  // namespace

ir::Port Lowering::portOf(const Type& type, const Attributes& attributes, bool isInput) {
  if (!type.isScalarOrVector()) refuse(describe(type) + " cannot enter or leave a shader");
  ir::Port port{.kind = kindOf(type.scalar)};
  for (const Attribute& attribute : attributes) {
    if (!attribute.arguments.empty()) setLine(attribute.arguments[0].line);
    if (!isInput && attribute.name == "invariant") c_.b.symbols().positionIsInvariant = true;
  }
  if (const std::string_view name = wordIn(attributes, "builtin"); !name.empty()) {
    port.builtin = builtinNamed(name, type, isInput);
    return port;
  }
  const std::optional<std::uint32_t> location = numberAttribute(attributes, "location");
  if (!location || stage_ == ir::Stage::Compute)
    refuse("an input or output needs @builtin, or @location outside a compute shader");
  port.location = *location;
  if (isInput && stage_ == ir::Stage::Fragment) setInterpolation(port, attributes);
  return port;
}

Object Lowering::readInput(std::string_view name, const Type* type, const Attributes& attributes) {
  Object input{type};
  for (const Member& member : type->members) {
    const Object part = readInput(member.name, member.type, attributesOf(member));
    input.parts.insert(input.parts.end(), part.parts.begin(), part.parts.end());
  }
  if (type->isStruct()) return input;
  const std::string_view builtin = wordIn(attributes, "builtin");
  if (builtin == "workgroup_index")
    return converted(c_, linearIndex(Builtin::WorkgroupId, glm::uvec3(1)), type);
  if (builtin == "global_invocation_index")
    return converted(c_, linearIndex(Builtin::GlobalInvocationId, workgroupSize_), type);
  ir::Port port = portOf(*type, attributes, true);
  if (stage_ == ir::Stage::Vertex && port.builtin == Builtin::None)
    c_.b.symbols().attributes[port.location] = name;
  for (; port.component < type->scalarCount; ++port.component)
    input.parts.push_back(rounded(c_.b, type->scalar, c_.b.input(port)));
  return input;
}

// Counts along X first, through a grid with `perWorkgroup` cells for each workgroup.
Object Lowering::linearIndex(Builtin position, glm::uvec3 perWorkgroup) {
  ir::Builder& b = c_.b;
  const auto read = [&](Builtin builtin, std::uint32_t axis) {
    return b.input({.builtin = builtin, .component = axis, .kind = Kind::Integer});
  };
  ir::Value index = read(position, 2);
  for (const int axis : {1, 0}) {
    const ir::Value cells = b.op(ir::Op::IntMultiply, read(Builtin::NumWorkgroups, axis),
                                 b.integer(perWorkgroup[axis]));
    const ir::Value before = b.op(ir::Op::IntMultiply, index, cells);
    index = b.op(ir::Op::IntAdd, before, read(position, axis));
  }
  return vectorOf(c_, {{ScalarType::U32, index}});
}

void Lowering::writeOutput(const Object& value, const Attributes& attributes) {
  for (const Member& member : value.type->members)
    writeOutput(memberOf(c_, value, member.name), attributesOf(member));
  if (value.type->isStruct()) return;
  for (ir::Port port = portOf(*value.type, attributes, false); port.component < value.parts.size();
       ++port.component)
    c_.b.store(c_.b.output(port), value.parts[port.component].value);
}

glm::uvec3 Lowering::workgroupSize(const Declaration& entry) {
  const Attribute* attribute = findAttribute(entry.attributes, "workgroup_size");
  if (attribute == nullptr || attribute->arguments.empty() || attribute->arguments.size() > 3)
    refuse("a compute shader needs @workgroup_size with one to three numbers");
  glm::uvec3 size(1);
  std::uint64_t invocations = 1;
  int axis = 0;
  for (const Expression& argument : attribute->arguments) {
    size[axis] = unsignedConstant(argument);
    invocations *= size[axis++];
    if (invocations == 0 || invocations > limits::kMaxWorkgroupInvocations)
      refuse("a workgroup must have 1 to " + std::to_string(limits::kMaxWorkgroupInvocations) +
             " invocations");
  }
  return size;
}

}  // namespace rp::wgsl
