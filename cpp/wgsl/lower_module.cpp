#include "base/error.hpp"
#include "base/limits.hpp"
#include "wgsl/access.hpp"
#include "wgsl/lowering.hpp"

namespace rp::wgsl {
namespace {

// Lists the parts of a buffer. `field` has its name, its slot and its offset.
void addFields(ir::BufferField field, const Type& type, std::vector<ir::BufferField>& fields) {
  using Number = ir::BufferField::Number;
  const bool isArray = type.form == Type::Form::Array;
  field.extent.bytes = isArray && type.count == 0 ? ir::BufferField::kToTheEnd : type.sizeBytes;
  const auto part = [&](const std::string& suffix, std::uint32_t offsetBytes) {
    ir::BufferField inner = field;
    inner.name += suffix;
    inner.extent.offset += offsetBytes;
    return inner;
  };
  if ((isArray && (type.count == 0 || type.count > ir::BufferField::kMostElements)) ||
      fields.size() > ir::BufferField::kMostFields ||
      (!type.isStruct() && type.scalar == ScalarType::F16)) {
    field.number = Number::Bytes;
    fields.push_back(field);
  } else if (isArray && !type.element->isScalar()) {
    if (field.outermostArray.bytes == 0) field.outermostArray = field.extent;
    for (std::uint32_t i = 0; i < type.count; ++i)
      addFields(part("[" + std::to_string(i) + "]", i * type.strideBytes), *type.element, fields);
  } else if (type.isStruct()) {
    for (const Member& member : type.members)
      addFields(part("." + std::string(member.name), member.offsetBytes), *member.type, fields);
  } else {
    if (!isFloat(type.scalar))
      field.number = type.scalar == ScalarType::I32 ? Number::Signed : Number::Unsigned;
    field.columns = type.isMatrix() || isArray ? type.count : 1;
    field.rows = type.scalarCount / field.columns;
    field.columnStrideBytes = type.strideBytes;
    fields.push_back(field);
  }
}

}  // namespace

Lowering::Lowering(const SyntaxTree& tree, std::shared_ptr<const std::string> source,
                   ir::Stage stage, const std::map<std::string, double>& overrides)
    : tree_(tree),
      overrides_(overrides),
      stage_(stage),
      c_(stage, std::move(source)),
      globals_(tree.declarations.size()) {}

EntryPoint Lowering::run(std::size_t entryIndex) {
  const Declaration& entry = tree_.declarations[entryIndex];
  setLine(entry.line);
  for (const std::size_t index : dependenciesInOrder(entryIndex)) declareGlobal(index);
  setLine(entry.line);
  if (stage_ == ir::Stage::Compute) {
    workgroupSize_ = workgroupSize(entry);
    c_.b.setWorkgroup(workgroupSize_, (workgroupBytes_ + 3) / 4 * 4);
  }
  Objects arguments;
  for (const Field& parameter : entry.fields)
    arguments.push_back(readInput(parameter.name, typeOf(parameter.type), parameter.attributes));
  const Object result = inlineCall(entry, std::move(arguments));
  if (entry.result) writeOutput(result, entry.result->attributes);
  ir::Symbols& symbols = c_.b.symbols();
  symbols.overrides = overrides_;
  for (const BindingPoint& point : entryPoint_.textures) symbols.textures.push_back(point.name);
  for (const BindingPoint& point : entryPoint_.samplers) symbols.samplers.push_back(point.name);
  entryPoint_.shader = std::make_shared<const ir::Shader>(c_.b.finish());
  return std::move(entryPoint_);
}

// Called before each operation, once its operands have been evaluated. All outside a function is
// worked out by the compiler, with the overrides.
void Lowering::setLine(std::uint32_t line) {
  line_ = line;
  c_.b.setLine(line);
  c_.b.setInConstantExpression(frame_ == nullptr || runTimeNamesRead_ == namesReadBefore_);
}

// Expressions, statements and calls all count, since each takes room on the stack.
void Lowering::descend() {
  c_.spend(1);
  if (++depth_ > 2 * limits::kMaxShaderNesting)
    refuse("the shader is nested too deeply once its calls are inlined");
}

std::optional<std::size_t> Lowering::globalIndex(const Expression& name) const {
  const auto found = tree_.indexByName.find(name.name);
  if (name.local || found == tree_.indexByName.end()) return std::nullopt;
  return found->second;
}

// What the entry point and the module's assertions use, each after what it uses itself.
std::vector<std::size_t> Lowering::dependenciesInOrder(std::size_t entryIndex) const {
  enum class Visit : std::uint8_t { NotYet, Open, Done };
  struct Step {
    std::size_t index;
    std::size_t mentionsSeen = 0;
  };
  const std::vector<Declaration>& all = tree_.declarations;
  std::vector<Visit> visits(all.size());
  std::vector<Step> path{{entryIndex}};
  for (std::size_t i = 0; i < all.size(); ++i)
    if (all[i].form == Declaration::Form::Assert) path.push_back({i});
  std::vector<std::size_t> order;
  while (!path.empty()) {
    Step& step = path.back();
    const Declaration& declared = all[step.index];
    visits[step.index] = Visit::Open;
    if (step.mentionsSeen == declared.mentions.size()) {
      visits[step.index] = Visit::Done;
      order.push_back(step.index);
      path.pop_back();
      continue;
    }
    const auto found = tree_.indexByName.find(declared.mentions[step.mentionsSeen++]);
    if (found == tree_.indexByName.end() || visits[found->second] == Visit::Done) continue;
    if (visits[found->second] == Visit::Open)
      refuse(std::string(found->first) + " depends on itself");
    path.push_back({found->second});
  }
  return order;
}

void Lowering::declareGlobal(std::size_t index) {
  const Declaration& declared = tree_.declarations[index];
  Object& global = globals_[index];
  setLine(declared.line);
  switch (declared.form) {
    case Declaration::Form::Var: global = globalVariable(declared); break;
    case Declaration::Form::Override: global = overrideValue(declared); break;
    case Declaration::Form::Assert: checkAssertion(*declared.value); break;
    case Declaration::Form::Alias: global.type = typeOf(*declared.type); break;
    case Declaration::Form::Struct: global.type = structType(declared); break;
    case Declaration::Form::Function: break;
    case Declaration::Form::Const:
      global = valueOf(*declared.value);
      if (declared.type) global = converted(c_, std::move(global), typeOf(*declared.type));
      break;
  }
}

Object Lowering::overrideValue(const Declaration& declared) {
  const std::optional<std::uint32_t> id = numberAttribute(declared.attributes, "id");
  auto given = overrides_.find(id ? std::to_string(*id) : std::string(declared.name));
  if (given == overrides_.end()) given = overrides_.find(std::string(declared.name));
  const Type* type = declared.type ? typeOf(*declared.type) : nullptr;
  if (given == overrides_.end() || type == nullptr) {
    if (!declared.value) refuse("the override " + std::string(declared.name) + " has no value");
    Object initial = immutable(*declared.value, type);
    initial.isConstExpression = false;
    if (given == overrides_.end()) return initial;
    type = initial.type;
  }
  if (!type->isScalar()) refuse("an override must be a scalar");
  return vectorOf(c_, {cast(c_.b, abstractFloat(given->second), type->scalar)});
}

Object Lowering::globalVariable(const Declaration& declared) {
  const std::string_view space = declared.addressSpace;
  const Type* type = declared.type ? typeOf(*declared.type) : nullptr;
  if (space == "private") {
    if (!declared.value) return allocate(c_, type);
    Object initial = valueOf(*declared.value);
    if (type == nullptr) type = c_.types.concreteOf(initial.type);
    return allocateHolding(c_, converted(c_, std::move(initial), type));
  }
  if (type == nullptr || type->isHandle() != space.empty() || type->form == Type::Form::Pointer)
    refuse(std::string(declared.name) + " has no type that suits its address space");
  Object variable{.type = type, .role = Object::Role::Reference, .place = {.inBuffer = true}};
  if (space.empty()) {
    const bool isSampler = type->form == Type::Form::Sampler;
    variable.role = Object::Role::Handle;
    variable.place = {.slot =
                          bind(declared, isSampler ? entryPoint_.samplers : entryPoint_.textures)};
  } else if (space == "uniform" || space == "storage") {
    variable.place.slot = bind(declared, entryPoint_.buffers);
    addFields({std::string(declared.name), variable.place.slot}, *type, c_.b.symbols().fields);
    variable.place.readOnly = declared.access != "read_write";
  } else if (space == "workgroup") {
    if (stage_ != ir::Stage::Compute || type->scalarCount == 0)
      refuse(std::string(declared.name) + " cannot be in workgroup memory");
    variable.place.slot = ir::kWorkgroupSlot;
    variable.place.offset = (workgroupBytes_ + 3) / 4 * 4;
    workgroupBytes_ = variable.place.offset + type->sizeBytes;
    if (workgroupBytes_ > limits::kMaxWorkgroupBytes)
      refuse("the shader needs too much workgroup memory");
  } else {
    throw NotModelled("The WGSL address space " + std::string(space));
  }
  return variable;
}

std::uint32_t Lowering::bind(const Declaration& declared, std::vector<BindingPoint>& points) {
  const std::optional<std::uint32_t> group = numberAttribute(declared.attributes, "group");
  const std::optional<std::uint32_t> binding = numberAttribute(declared.attributes, "binding");
  if (!group || !binding) refuse(std::string(declared.name) + " needs a group and a binding");
  points.push_back({*group, *binding, std::string(declared.name)});
  return static_cast<std::uint32_t>(points.size() - 1);
}

std::uint32_t Lowering::unsignedConstant(const Expression& expression) {
  const std::int64_t whole = constantWhole(c_, onlyScalar(valueOf(expression)));
  if (whole < 0 || whole > 0x7fffffff) refuse(std::to_string(whole) + " is out of range");
  return static_cast<std::uint32_t>(whole);
}

std::optional<std::uint32_t> Lowering::numberAttribute(const Attributes& attributes,
                                                       std::string_view name) {
  const Attribute* attribute = findAttribute(attributes, name);
  if (attribute == nullptr) return std::nullopt;
  if (attribute->arguments.size() != 1) refuse("@" + std::string(name) + " takes one number");
  return unsignedConstant(attribute->arguments[0]);
}

}  // namespace rp::wgsl
