#pragma once

#include <deque>
#include <unordered_map>

#include "glsl/tokens.hpp"
#include "glsl/types.hpp"

// A parsed shader. Names are resolved and default precisions filled in. Types are not checked: an
// array's length is an expression, which only lowering can evaluate.
namespace rp::glsl {

struct Expression;
struct StructSyntax;

struct TypeSyntax {
  Type element;  // of a struct, only the base is set
  const StructSyntax* structure = nullptr;
  Precision precision = Precision::None;
  bool isArray = false;
  const Expression* length = nullptr;  // without one, the initializer decides
};

struct FieldSyntax {
  std::string_view name;
  TypeSyntax type;
  std::optional<Layout> layout;
};

// A struct, or the members of a uniform block.
struct StructSyntax {
  std::string_view name;
  std::vector<FieldSyntax> fields;
};

// clang-format off
enum class Storage : std::uint8_t {
  Plain, Constant, Uniform, Block, Input, Output, InParameter, OutParameter, InOutParameter,
};
// clang-format on

// A variable, a parameter, or a uniform block.
struct Symbol {
  std::string_view name;
  TypeSyntax type;
  Storage storage = Storage::Plain;
  std::uint32_t line = 0;
  std::size_t index = 0;  // among the shader's symbols
  const Expression* initializer = nullptr;
  bool changes = false;  // if not, it is only a name for its first value
  bool flat = false;
  bool centroid = false;
  std::uint32_t location = 0;
};

// clang-format off
enum class Form : std::uint8_t {
  Literal, Variable, BuiltInVariable, Member, Length, Index, Call, Constructor,
  Unary, Binary, ShortCircuit, Conditional, Comma, Assignment, PrefixStep, PostfixStep,
};
// clang-format on

struct Expression {
  Form form = Form::Literal;
  std::uint32_t line = 0;
  // A name or an operator. For `a += b` and `a++` it is `+`, and for `a = b` it is empty.
  std::string_view text;
  std::vector<const Expression*> operands;
  // It has a side effect or reads a texture, so it must not run where the source skips it.
  bool needsBranch = false;
  Word bits = 0;    // of a literal
  TypeSyntax type;  // of a literal or a constructor
  Symbol* symbol = nullptr;
};

// clang-format off
enum class Action : std::uint8_t {
  Sequence, Declare, Evaluate, If, While, DoWhile, Switch, Case, Break, Continue, Return, Discard,
};
// clang-format on

struct Statement {
  Action action = Action::Sequence;
  std::uint32_t line = 0;
  const Expression* expression = nullptr;  // a condition, a selector, a label or a result
  const Symbol* symbol = nullptr;          // declared, also by a loop's condition
  // An If's branches, a loop's body and then its step, or a list.
  std::vector<const Statement*> children;
  bool isContinued = false;  // a loop with a `continue` of its own
};

// A definition or a prototype.
struct Function {
  TypeSyntax result;
  std::vector<const Symbol*> parameters;
  const Statement* body = nullptr;
  bool returnsEarly = false;  // anywhere but in its last statement
};

struct Unit {
  ir::Stage stage = ir::Stage::Vertex;
  int version = 100;
  bool enablesDrawBuffers = false;
  bool positionIsInvariant = false;
  Precision floatPrecision = Precision::High;  // the default outside all functions
  std::vector<const Symbol*> globals;
  std::unordered_map<std::string_view, std::vector<Function>> functions;
  const StructSyntax* depthRangeParameters = nullptr;

  // Nodes lie side by side, so that freeing a deep tree needs no deep stack.
  TextStore text;
  std::deque<Symbol> symbols;
  std::deque<StructSyntax> structs;
  std::deque<Expression> expressions;
  std::deque<Statement> statements;
};

std::unique_ptr<Unit> parse(ir::Stage stage, std::string_view source,
                            const std::vector<std::string>& extensions);

}  // namespace rp::glsl
