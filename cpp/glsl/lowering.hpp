#pragma once

#include "glsl/interface.hpp"

namespace rp::glsl {

// Walks one shader from `main`, into every function that it calls, and checks types as it goes.
class Lowering {
 public:
  Lowering(const Unit& unit, const std::string& source, Linkage& linkage);

  ir::Shader run();

 private:
  // Where the jumps in the function that is being inlined go.
  struct Frame {
    const Function* function = nullptr;
    Type resultType;
    std::optional<ir::Label> onBreak;
    std::optional<ir::Label> onContinue;
    std::optional<ir::Label> onReturn;  // only if it returns early, and then into `resultPlace`
    Place resultPlace;
    std::optional<Operand> result;
  };

  // lowering.cpp
  Type typeOf(const TypeSyntax& syntax, std::size_t impliedLength = 0);
  const Struct* structOf(const StructSyntax& syntax);
  void declare(const Symbol& symbol);
  void bind(const Symbol& symbol, const Type& type, const std::optional<Operand>& value);
  Operand zeroOf(const Type& type, Precision precision);
  Operand call(const Expression& call);
  const Function* definitionFor(std::string_view name, const std::vector<Place>& arguments);
  Operand inlineCall(const Function& function, const std::vector<Place>& places,
                     const std::vector<Operand>& values);
  Operand runBody(const Function& function);
  Operand missingResultOf(const Function& function);
  Operand modf(const std::vector<Place>& places, const std::vector<Operand>& values);

  // lower_expressions.cpp
  Place place(const Expression& expression);
  Place variable(const Expression& expression);
  Operand value(const Expression& expression);
  Operand evaluate(const Expression& expression);
  Value condition(const Expression& expression);
  Operand length(const Expression& expression);
  Operand constructor(const Expression& expression);
  Operand unary(const Expression& expression);
  Operand binary(const Expression& expression);
  Operand shortCircuit(const Expression& expression);
  Operand selection(const Expression& expression);
  Operand branchingSelection(const Expression& expression, Value test);
  Operand assignment(const Expression& expression);
  Operand step(const Expression& expression);

  // lower_statements.cpp. Those that give a bool say whether control can go on after the statement.
  bool execute(const Statement& statement);
  bool branch(const Statement& statement);
  void loop(const Statement& statement);
  void leaveUnlessCondition(const Statement& loop);
  void switchOn(const Statement& statement);
  std::vector<Value> caseMatches(const Statement& statement);
  void jump(const std::optional<ir::Label>& target);
  void returnFrom(const Statement& statement);

  const Unit& unit_;
  Linkage& linkage_;
  Emitter e_;
  Places places_;
  Interface interface_;
  std::vector<std::optional<Place>> bindings_;  // of each symbol, as it was last declared
  std::map<const StructSyntax*, const Struct*> structs_;
  std::vector<const Function*> calls_;
  Frame* frame_ = nullptr;
  std::optional<ir::Label> outermostLoop_;  // in this function or in one that called it
  int depth_ = 0;
};

}  // namespace rp::glsl
