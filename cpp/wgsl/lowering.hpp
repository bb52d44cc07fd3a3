#pragma once

#include "wgsl/module.hpp"
#include "wgsl/object.hpp"

namespace rp::wgsl {

// Turns one entry point into a shader. It checks types as it goes and inlines every call, so it
// never looks at what the entry point does not reach.
class Lowering {
 public:
  Lowering(const SyntaxTree& tree, std::shared_ptr<const std::string> source, ir::Stage stage,
           const std::map<std::string, double>& overrides);

  EntryPoint run(std::size_t entryIndex);
  std::uint32_t line() const { return line_; }

 private:
  // One inlined call.
  struct Frame {
    Objects locals;
    const Type* resultType = nullptr;
    // With an early return, this is a reference and `returnTarget` is set.
    Object result;
    std::optional<ir::Label> returnTarget;
    std::optional<ir::Label> breakTarget;
    std::optional<ir::Label> continueTarget;
  };

  // Whether the statement after this one can be reached.
  enum class Flow : std::uint8_t { GoesOn, Leaves };

  // lower_module.cpp
  void setLine(std::uint32_t line);
  void descend();
  std::optional<std::size_t> globalIndex(const Expression& name) const;
  std::vector<std::size_t> dependenciesInOrder(std::size_t entryIndex) const;
  void declareGlobal(std::size_t index);
  Object overrideValue(const Declaration& declared);
  Object globalVariable(const Declaration& declared);
  std::uint32_t bind(const Declaration& declared, std::vector<BindingPoint>& points);
  std::uint32_t unsignedConstant(const Expression& expression);
  std::optional<std::uint32_t> numberAttribute(const Attributes& attributes, std::string_view name);

  // lower_types.cpp
  const Type* typeOf(const Expression& name);
  const Type* typeIfAny(const Expression& name);
  const Type* numericType(const Expression& name);
  const Type* textureType(const Expression& name);
  const Type* structType(const Declaration& declared);
  ScalarType scalarParameter(const Expression& name);
  std::optional<Object> constructInferred(std::string_view name, Objects& arguments);

  // lower_expressions.cpp
  Object evaluate(const Expression& expression);
  Object dispatch(const Expression& expression);
  Object valueOf(const Expression& expression);
  Scalar conditionOf(const Expression& expression);
  Object named(const Expression& name);
  Object accessed(const Expression& expression);
  Object unary(const Expression& expression);
  Object chain(const Expression& expression);
  Object shortCircuit(Operator op, const Object& left, const Expression& right);
  Object call(const Expression& expression);
  Object callPredeclared(const Expression& expression, Objects arguments);
  Object immutable(const Expression& expression, const Type* type);
  Object inlineCall(const Declaration& function, Objects arguments);

  // lower_statements.cpp
  Flow lower(std::span<const Statement> statements);
  Flow lower(const Statement& statement);
  void declareLocal(const Statement& statement);
  void checkAssertion(const Expression& condition);
  void assign(const Statement& statement);
  void lowerReturn(const Statement& statement);
  void lowerIf(const Statement& statement);
  void lowerSwitch(const Statement& statement);
  void lowerLoop(const Statement& statement);
  void leave(const std::optional<ir::Label>& target);
  void breakIf(const Scalar& condition);

  // lower_interface.cpp
  Object readInput(std::string_view name, const Type* type, const Attributes& attributes);
  void writeOutput(const Object& value, const Attributes& attributes);
  ir::Port portOf(const Type& type, const Attributes& attributes, bool isInput);
  Object linearIndex(ir::Builtin position, glm::uvec3 perWorkgroup);
  glm::uvec3 workgroupSize(const Declaration& entry);

  const SyntaxTree& tree_;
  const std::map<std::string, double>& overrides_;
  ir::Stage stage_;
  Context c_;
  EntryPoint entryPoint_;
  Objects globals_;  // by declaration; a structure or an alias has only its type
  Frame* frame_ = nullptr;
  std::map<const Statement*, Object> largeLocals_;
  glm::uvec3 workgroupSize_{1};
  std::uint32_t workgroupBytes_ = 0;
  std::uint32_t line_ = 0;
  int depth_ = 0;
  // An expression is a const-expression if evaluating it leaves this count as it was.
  std::uint64_t runTimeNamesRead_ = 0;
  std::optional<std::uint64_t> namesReadBefore_;  // the innermost expression that is being lowered
};

}  // namespace rp::wgsl
