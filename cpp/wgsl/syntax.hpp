#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

// A module as it is written. Names point into the source text.
namespace rp::wgsl {

enum class ScalarType : std::uint8_t { Bool, AbstractInt, AbstractFloat, I32, U32, F32, F16 };

// clang-format off
enum class Operator : std::uint8_t {
  Add, Subtract, Multiply, Divide, Remainder, And, Or, Xor, ShiftLeft, ShiftRight,
  Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual, LogicalAnd, LogicalOr,
  Negate, Not, Complement, AddressOf, Dereference,
};
// clang-format on

struct Literal {
  ScalarType type = ScalarType::Bool;
  std::int64_t whole = 0;
  double real = 0;
};

// A function's parameters and declarations are numbered, so lowering looks up no local name.
using LocalIndex = std::uint32_t;

// A type is an expression too: a Name.
struct Expression {
  enum class Form : std::uint8_t {
    Literal,
    Name,
    Call,
    Index,
    Member,
    Unary,
    Chain  // binary operators, applied from left to right, so that a long sum is not a deep tree
  };
  Form form = Form::Literal;
  Operator op = Operator::Add;  // of a Unary
  bool callsOrIndexes = false;  // anywhere within it
  std::uint32_t line = 0;
  std::optional<LocalIndex> local;
  std::string_view name;
  Literal literal;
  std::vector<Expression> templates;
  std::vector<Expression> operands;
  std::vector<Operator> operators;  // of a Chain: one fewer than its operands
  std::vector<std::uint32_t> operatorLines;
};

struct Attribute {
  std::string_view name;
  std::vector<Expression> arguments;
};
using Attributes = std::vector<Attribute>;

inline const Attribute* findAttribute(const Attributes& attributes, std::string_view name) {
  for (const Attribute& attribute : attributes)
    if (attribute.name == name) return &attribute;
  return nullptr;
}

struct Statement;
using Statements = std::vector<Statement>;

// A branch of an `if`, with one test or none, or a case of a `switch`, with its selectors.
struct Clause {
  std::vector<Expression> tests;
  bool isDefault = false;
  Statements body;
};

struct Statement {
  // clang-format off
  enum class Form : std::uint8_t {
    Block, Var, Let, Const, Assert, Assign, Evaluate, If, Switch, Loop, Break, BreakIf, Continue,
    Return, Discard,
  };
  // clang-format on
  Form form = Form::Block;
  std::uint32_t line = 0;
  LocalIndex local = 0;        // what a declaration declares
  std::optional<Operator> op;  // of a compound assignment
  // A declaration has its type, if written, as `target`. Each holds one expression or none.
  std::vector<Expression> target;
  std::vector<Expression> value;  // of a Loop: the condition that is tested before its body
  std::vector<Clause> clauses;
  Statements body;
  Statements continuing;
  std::optional<std::size_t> firstContinue;  // the first statement of `body` with one inside it
};

// A structure's member, or a function's parameter or result.
struct Field {
  std::string_view name;
  Attributes attributes;
  Expression type;
};

struct Declaration {
  enum class Form : std::uint8_t { Var, Const, Override, Assert, Alias, Struct, Function };
  Form form = Form::Var;
  std::uint32_t line = 0;
  std::string_view name;
  Attributes attributes;
  std::string_view addressSpace;
  std::string_view access;
  std::optional<Expression> type;
  std::optional<Expression> value;
  std::vector<Field> fields;  // members or parameters
  std::optional<Field> result;
  Statements body;
  LocalIndex localCount = 0;
  bool returnsEarly = false;               // anywhere but in the last statement of `body` itself
  std::vector<std::string_view> mentions;  // every name in it that is not local
};

struct SyntaxTree {
  std::vector<Declaration> declarations;
  std::map<std::string_view, std::size_t> indexByName;
};

SyntaxTree parse(std::string_view source);

}  // namespace rp::wgsl
