#include "glsl/lowering.hpp"

#include <utility>

#include "base/limits.hpp"
#include "glsl/builtin_functions.hpp"
#include "glsl/operators.hpp"

namespace rp::glsl {
namespace {

constexpr int kMaxStructDepth = 16;  // WebGL allows 4

}  // namespace

Lowering::Lowering(const Unit& unit, const std::string& source, Linkage& linkage)
    : unit_(unit),
      linkage_(linkage),
      e_(unit.stage, std::make_shared<const std::string>(source), unit.floatPrecision),
      places_(e_),
      interface_(unit, linkage, e_, places_),
      bindings_(unit.symbols.size()) {}

ir::Shader Lowering::run() {
  for (const Symbol* symbol : unit_.globals) declare(*symbol);
  const Function* main = definitionFor("main", {});
  if (!main) e_.refuse("it has no main()");
  runBody(*main);
  interface_.finish();
  return e_.finish();
}

Type Lowering::typeOf(const TypeSyntax& syntax, std::size_t impliedLength) {
  Type type = syntax.element;
  if (syntax.structure) type.structure = structOf(*syntax.structure);
  if (!syntax.isArray) return type;
  auto length = static_cast<std::int64_t>(impliedLength);
  if (syntax.length) {
    const Operand given = value(*syntax.length);
    if (!given.type.isScalar() || !given.type.isInteger()) e_.refuse("a length is no integer");
    length = e_.knownInteger(given.scalars[0], "an array's length");
  }
  if (length <= 0 || type.base == Base::Void) e_.refuse("an array has no elements");
  if (static_cast<std::uint64_t>(length) * type.scalarCount() > limits::kMaxShaderVariables)
    e_.refuse("an array is too large");
  type.length = static_cast<std::uint32_t>(length);
  return type;
}

const Struct* Lowering::structOf(const StructSyntax& syntax) {
  if (const auto found = structs_.find(&syntax); found != structs_.end()) return found->second;
  const Nesting nesting(depth_, e_.line());
  Struct& made = linkage_.structs.emplace_back();
  for (const FieldSyntax& field : syntax.fields) {
    const Type type = typeOf(field.type);
    if (type.base == Base::Void) e_.refuse(inQuotes(field.name) + " is void");
    made.add({field.name, type, field.type.precision, field.layout});
    if (made.sizeWords[0] > limits::kMaxShaderVariables || made.depth > kMaxStructDepth)
      e_.refuse("a struct is too large");
  }
  return structs_[&syntax] = &made;
}

void Lowering::declare(const Symbol& symbol) {
  std::optional<Operand> initial;
  if (symbol.initializer) initial = value(*symbol.initializer);
  e_.moveTo(symbol.line);
  const Type type = typeOf(symbol.type, initial ? initial->type.length : 0);
  if (type.base == Base::Void) e_.refuse(inQuotes(symbol.name) + " is void");
  if (symbol.storage > Storage::Constant)
    bindings_[symbol.index] = interface_.declare(symbol, type);
  else if (type.holdsSamplers())
    e_.refuse(inQuotes(symbol.name) + " holds a sampler, and is no uniform");
  else
    bind(symbol, type, initial);
}

// WebGL starts a variable at zero.
void Lowering::bind(const Symbol& symbol, const Type& type, const std::optional<Operand>& value) {
  const Precision precision = symbol.type.precision;
  Operand initial = value ? *value : zeroOf(type, precision);
  if (initial.type != type) e_.refuse(inQuotes(symbol.name) + " is given a value of another type");
  const bool constant = symbol.storage == Storage::Constant && initial.constant;
  if (symbol.changes && !constant && !type.holdsSamplers()) {
    bindings_[symbol.index] = places_.allocate(&symbol, type, precision);
    places_.store(*bindings_[symbol.index], initial);
    return;
  }
  Values scalars = constant ? std::move(initial.scalars) : e_.rounded(initial, precision);
  bindings_[symbol.index] = places_.hold(&symbol, {type, precision, constant, std::move(scalars)});
}

Operand Lowering::zeroOf(const Type& type, Precision precision) {
  Operand zero{type, precision};
  for (const Leaf& leaf : leavesOf(type, precision)) zero.scalars.push_back(e_.zero(leaf.base));
  e_.spend(zero.scalars.size());
  return zero;
}

// Each argument is evaluated once, from left to right, and kept both as a place and as its value
// then. Only the overload says which of the two is needed.
Operand Lowering::call(const Expression& call) {
  std::vector<Place> places;
  std::vector<Operand> values;
  for (const Expression* argument : call.operands) {
    places.push_back(place(*argument));
    values.push_back(places_.load(places.back()));
  }
  const Function* function = definitionFor(call.text, places);
  e_.moveTo(call.line);
  if (function) return inlineCall(*function, places, values);
  if (call.text == "modf") return modf(places, values);
  std::optional<Operand> result =
      callTextureFunction(e_, places_, linkage_.resources, call.text, values);
  if (!result) result = callBuiltIn(e_, call.text, std::move(values));
  if (!result) e_.refuse("no function " + inQuotes(call.text) + " takes these arguments");
  return std::move(*result);
}

const Function* Lowering::definitionFor(std::string_view name,
                                        const std::vector<Place>& arguments) {
  const auto overloads = unit_.functions.find(name);
  if (overloads == unit_.functions.end()) return nullptr;
  const auto fits = [&](const Symbol* parameter, const Place& argument) {
    e_.spend(1);
    return typeOf(parameter->type) == argument.type;
  };
  e_.spend(overloads->second.size());
  for (const Function& function : overloads->second)
    if (function.body && std::ranges::equal(function.parameters, arguments, fits)) return &function;
  return nullptr;
}

Operand Lowering::inlineCall(const Function& function, const std::vector<Place>& places,
                             const std::vector<Operand>& values) {
  if (std::ranges::find(calls_, &function) != calls_.end()) e_.refuse("a function calls itself");
  const std::uint32_t line = e_.line();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Symbol& parameter = *function.parameters[i];
    const bool takesValue = parameter.storage != Storage::OutParameter;
    bind(parameter, values[i].type, takesValue ? std::optional(values[i]) : std::nullopt);
  }
  Operand result = runBody(function);
  e_.moveTo(line);
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Symbol& parameter = *function.parameters[i];
    if (parameter.storage != Storage::InParameter)
      places_.store(places[i], places_.load(*bindings_[parameter.index]));
  }
  return result;
}

Operand Lowering::runBody(const Function& function) {
  constexpr std::size_t kStepsOfACall = 32;
  e_.spend(kStepsOfACall);
  const Nesting nesting(depth_, e_.line());
  // On the heap, because WebAssembly's stack is small.
  const auto frame = std::make_unique<Frame>(Frame{&function, typeOf(function.result)});
  const Precision precision = function.result.precision;
  if (frame->resultType.holdsSamplers()) e_.refuse("a function returns a sampler");
  Frame* const caller = std::exchange(frame_, frame.get());
  calls_.push_back(&function);
  if (function.returnsEarly) {
    frame->resultPlace = places_.allocate(&function, frame->resultType, precision);
    frame->onReturn = e_.beginBlock();
  }
  const bool reachesEnd = execute(*function.body);
  if (function.returnsEarly) {
    if (reachesEnd) places_.store(frame->resultPlace, missingResultOf(function));
    e_.end();
    frame->result = places_.load(frame->resultPlace);
  }
  calls_.pop_back();
  frame_ = caller;
  return frame->result ? std::move(*frame->result) : zeroOf(frame->resultType, precision);
}

// GLSL leaves it undefined. It is zero here, with a guard for the linter to find.
Operand Lowering::missingResultOf(const Function& function) {
  Operand result = zeroOf(frame_->resultType, function.result.precision);
  e_.moveTo(function.body->line);
  for (Value& scalar : result.scalars)
    scalar = e_.guard(ir::Rule::NotReached, scalar, e_.boolean(true), e_.boolean(true));
  return result;
}

Operand Lowering::modf(const std::vector<Place>& places, const std::vector<Operand>& values) {
  if (values.size() != 2) e_.refuse("no overload of 'modf' takes these arguments");
  const Operand whole = *callBuiltIn(e_, "trunc", {values[0]});
  places_.store(places[1], whole);
  return binaryOperation(e_, "-", values[0], whole);
}

}  // namespace rp::glsl
