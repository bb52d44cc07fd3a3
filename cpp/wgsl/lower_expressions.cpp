#include <utility>

#include "base/error.hpp"
#include "wgsl/access.hpp"
#include "wgsl/builtins.hpp"
#include "wgsl/lowering.hpp"
#include "wgsl/operators.hpp"

namespace rp::wgsl {

Object Lowering::evaluate(const Expression& expression) {
  descend();
  const std::optional<std::uint64_t> outer = std::exchange(namesReadBefore_, runTimeNamesRead_);
  Object result = dispatch(expression);
  result.isConstExpression = runTimeNamesRead_ == namesReadBefore_;
  namesReadBefore_ = outer;
  c_.spend(result.parts.size());
  --depth_;
  return result;
}

Object Lowering::dispatch(const Expression& expression) {
  setLine(expression.line);
  switch (expression.form) {
    case Expression::Form::Literal: return vectorOf(c_, {literalScalar(c_.b, expression.literal)});
    case Expression::Form::Name: return named(expression);
    case Expression::Form::Call: return call(expression);
    case Expression::Form::Unary: return unary(expression);
    case Expression::Form::Chain: return chain(expression);
    default: return accessed(expression);
  }
}

Object Lowering::valueOf(const Expression& expression) {
  return loaded(c_, evaluate(expression));
}

Scalar Lowering::conditionOf(const Expression& expression) {
  return converted(c_, valueOf(expression), c_.types.scalar(ScalarType::Bool)).parts[0];
}

Object Lowering::named(const Expression& name) {
  const Object* object = nullptr;
  if (name.local) {
    object = &frame_->locals[*name.local];
  } else if (const std::optional<std::size_t> index = globalIndex(name)) {
    if (typeIfAny(name) == nullptr) object = &globals_[*index];
  }
  if (object == nullptr || object->type == nullptr)
    refuse(std::string(name.name) + " is not a value");
  if (!object->isConstExpression) ++runTimeNamesRead_;
  return *object;
}

Object Lowering::accessed(const Expression& expression) {
  Object base = evaluate(expression.operands[0]);
  if (expression.form == Expression::Form::Member) return memberOf(c_, base, expression.name);
  const Object index = valueOf(expression.operands[1]);
  setLine(expression.line);
  return elementOf(c_, std::move(base), index);
}

Object Lowering::unary(const Expression& expression) {
  Object operand = evaluate(expression.operands[0]);
  setLine(expression.line);
  if (expression.op == Operator::AddressOf) {
    if (operand.role != Object::Role::Reference || operand.place.swizzle)
      refuse("this has no address");
    operand.role = Object::Role::Pointer;
  } else if (expression.op == Operator::Dereference) {
    if (operand.role != Object::Role::Pointer) refuse("this is not a pointer");
    operand.role = Object::Role::Reference;
  } else {
    return unaryOperation(c_, expression.op, loaded(c_, std::move(operand)));
  }
  return operand;
}

Object Lowering::chain(const Expression& expression) {
  Object left = valueOf(expression.operands[0]);
  for (std::size_t i = 0; i < expression.operators.size(); ++i) {
    const Operator op = expression.operators[i];
    const Expression& operand = expression.operands[i + 1];
    if (op == Operator::LogicalAnd || op == Operator::LogicalOr) {
      left = shortCircuit(op, left, operand);
    } else {
      Object right = valueOf(operand);
      setLine(expression.operatorLines[i]);
      left = binaryOperation(c_, op, std::move(left), std::move(right));
    }
  }
  return left;
}

Object Lowering::shortCircuit(Operator op, const Object& left, const Expression& right) {
  const bool isAnd = op == Operator::LogicalAnd;
  const Scalar first = converted(c_, left, c_.types.scalar(ScalarType::Bool)).parts[0];
  if (const std::optional<std::int64_t> known = knownWhole(c_.b, first))
    return vectorOf(c_, {(*known != 0) == isAnd ? conditionOf(right) : first});
  // Without a call or an index, nothing shows whether the right side ran, and a branch is slower.
  if (!right.callsOrIndexes) {
    const Operator plain = isAnd ? Operator::And : Operator::Or;
    return vectorOf(c_, {applyBinary(c_.b, plain, first, conditionOf(right))});
  }
  const ir::Variable result = c_.b.variable(Kind::Integer);
  c_.b.store(result, first.value);
  c_.b.beginIf(isAnd ? first.value : ir::logicalNot(c_.b, first.value));
  c_.b.store(result, conditionOf(right).value);
  c_.b.end();
  return vectorOf(c_, {{ScalarType::Bool, c_.b.load(result)}});
}

Object Lowering::call(const Expression& expression) {
  const std::optional<std::size_t> index = globalIndex(expression);
  const Declaration* function = index ? &tree_.declarations[*index] : nullptr;
  Objects arguments;
  arguments.reserve(expression.operands.size());
  if (function == nullptr || function->form != Declaration::Form::Function) {
    for (const Expression& operand : expression.operands) arguments.push_back(valueOf(operand));
    setLine(expression.line);
    return callPredeclared(expression, std::move(arguments));
  }
  if (function->fields.size() != expression.operands.size())
    refuse(std::string(function->name) + " is given the wrong number of arguments");
  for (std::size_t i = 0; i < function->fields.size(); ++i)
    arguments.push_back(immutable(expression.operands[i], typeOf(function->fields[i].type)));
  ++runTimeNamesRead_;
  Object result = inlineCall(*function, std::move(arguments));
  setLine(expression.line);
  return result;
}

Object Lowering::callPredeclared(const Expression& expression, Objects arguments) {
  if (const Type* type = typeIfAny(expression)) return construct(c_, type, std::move(arguments));
  const std::string name(expression.name);
  if (expression.local || globalIndex(expression)) refuse(name + " cannot be called");
  if (std::optional<Object> made = constructInferred(name, arguments)) return std::move(*made);
  BuiltinCall builtin{expression.name, std::move(arguments)};
  if (name == "bitcast" && expression.templates.size() == 1) {
    builtin.expectArguments(1);
    return bitcast(c_, typeOf(expression.templates[0]), std::move(builtin.arguments[0]));
  }
  for (const auto family :
       {generalBuiltin, floatBuiltin, geometryBuiltin, textureBuiltin, bitBuiltin, memoryBuiltin})
    if (std::optional<Object> result = family(c_, builtin)) return std::move(*result);
  // The browser knew it, so it belongs to a later version of the language.
  throw NotModelled("The WGSL function " + name);
}

// What a `let` or a parameter stands for. Its type is inferred if `type` is null.
Object Lowering::immutable(const Expression& expression, const Type* type) {
  constexpr std::uint32_t kMostScalarsCopied = 16;
  Object object = evaluate(expression);
  object.isConstExpression = false;
  if (object.role == Object::Role::Pointer || object.role == Object::Role::Handle) {
    const bool isPointer = object.role == Object::Role::Pointer;
    if (type != nullptr && (isPointer ? type->form != Type::Form::Pointer : type != object.type))
      refuse("expected " + describe(*type));
    return object;
  }
  // What cannot change need not be copied, and most of a large block is never read.
  if (object.place.readOnly && object.type->scalarCount > kMostScalarsCopied &&
      (type == nullptr || type == object.type))
    return object;
  if (type == nullptr) type = c_.types.concreteOf(object.type);
  return converted(c_, loaded(c_, std::move(object)), type);
}

Object Lowering::inlineCall(const Declaration& function, Objects arguments) {
  descend();
  c_.spend(function.localCount);
  Frame frame{.locals = std::move(arguments), .result = nothing(c_)};
  frame.locals.resize(function.localCount);
  if (function.result) frame.resultType = typeOf(function.result->type);
  if (function.returnsEarly) {
    if (function.result) frame.result = allocate(c_, frame.resultType);
    frame.returnTarget = c_.b.beginBlock();
  }
  Frame* const caller = std::exchange(frame_, &frame);
  lower(function.body);
  frame_ = caller;
  if (function.returnsEarly) c_.b.end();
  --depth_;
  // A function that only loops for ever needs no `return`.
  if (function.result && frame.result.type != frame.resultType) return zeroOf(c_, frame.resultType);
  return loaded(c_, std::move(frame.result));
}

}  // namespace rp::wgsl
