#include "glsl/parser.hpp"

namespace rp::glsl {
namespace {

Precision precisionNamed(const Token& token) {
  if (token.is("highp")) return Precision::High;
  if (token.is("mediump")) return Precision::Medium;
  return token.is("lowp") ? Precision::Low : Precision::None;
}

// Calls and members are looked up one by one.
constexpr std::size_t kMaxOverloads = 256;
constexpr std::size_t kMaxFields = 4096;

}  // namespace

void Parser::declareBuiltIns() {
  const TypeSyntax real{.element = {Base::Float}, .precision = Precision::High};
  unit_.depthRangeParameters = &unit_.structs.emplace_back(
      StructSyntax{"gl_DepthRangeParameters", {{"near", real}, {"far", real}, {"diff", real}}});
  declare(unit_.depthRangeParameters->name, {.structure = unit_.depthRangeParameters});
}

bool Parser::startsType() const {
  if (peek().kind != TokenKind::Name) return false;
  return builtInType(peek().text, unit_.version) || meaningOf(peek().text).structure;
}

// A type starts a constructor too, which has a bracket after it.
bool Parser::startsDeclaration() {
  if (peek().is("struct") || peek().is("precision")) return true;
  if (!startsType()) {
    const std::size_t start = at_;
    const bool qualified = qualifiers().any;
    at_ = start;
    return qualified;
  }
  std::size_t ahead = 1;
  for (int open = 0; (open > 0 || peek(ahead).is("[")) && peek(ahead).kind != TokenKind::End;
       ++ahead)
    open += static_cast<int>(peek(ahead).is("[")) - static_cast<int>(peek(ahead).is("]"));
  return !peek(ahead).is("(");
}

// Gives a Sequence that declares each variable.
Statement* Parser::declaration() {
  Statement* sequence = newStatement(Action::Sequence);
  if (accept("precision")) {
    const Precision precision = precisionNamed(peek());
    if (precision == Precision::None) unexpected();
    take();
    setDefaultPrecision(typeSpecifier(precision).element, precision);
    expect(";");
    return sequence;
  }
  const Qualifiers given = qualifiers();
  const bool global = scopes_.size() == 1;
  if (!global && given.storage > Storage::Constant) unexpected();
  if (accept(";")) {
    if (given.storage == Storage::Uniform) blockLayout_ = given.layout.value_or(blockLayout_);
    return sequence;
  }
  if (given.storage == Storage::Uniform && !peek().is("struct") && peek(1).is("{")) {
    uniformBlock(given);
  } else if (given.invariant && given.storage == Storage::Plain) {
    do unit_.positionIsInvariant |= takeName() == "gl_Position";
    while (accept(","));
  } else {
    const TypeSyntax type = typeSpecifier(given.precision);
    if (global && peek().kind == TokenKind::Name && peek(1).is("(")) {
      function(type);
      return sequence;
    }
    for (bool more = !peek().is(";"); more; more = accept(",")) {
      Statement* declared = newStatement(Action::Declare);
      declared->symbol = &declarator(type, given);
      sequence->children.push_back(declared);
    }
  }
  expect(";");
  return sequence;
}

Parser::Qualifiers Parser::qualifiers() {
  Qualifiers result;
  while (peek().kind == TokenKind::Name && qualifier(result)) {
    result.any = true;
    if (take().is("layout")) layoutQualifier(result);
  }
  return result;
}

bool Parser::qualifier(Qualifiers& result) {
  const Token& word = peek();
  const bool modern = unit_.version >= 300;
  if (precisionNamed(word) != Precision::None)
    result.precision = precisionNamed(word);
  else if (word.is("const"))
    result.storage = Storage::Constant;
  else if (word.is("uniform"))
    result.storage = Storage::Uniform;
  else if (word.is("in") || (!modern && word.is("attribute")))
    result.storage = Storage::Input;
  else if (word.is("out"))
    result.storage = Storage::Output;
  else if (word.is("inout") && scopes_.size() > 1)
    result.storage = Storage::InOutParameter;
  else if (!modern && word.is("varying"))
    result.storage = unit_.stage == ir::Stage::Vertex ? Storage::Output : Storage::Input;
  else if (word.is("invariant"))
    result.invariant = true;
  else if (modern && word.is("flat"))
    result.flat = true;
  else if (modern && word.is("centroid"))
    result.centroid = true;
  else
    return modern && (word.is("smooth") || word.is("layout"));
  return true;
}

// WebGL lays out every block by std140, whatever it asks for.
void Parser::layoutQualifier(Qualifiers& result) {
  constexpr Word kLastLocation = 255;
  expect("(");
  do {
    if (accept("location")) {
      expect("=");
      if (integerOf(peek()) > kLastLocation) unexpected();
      result.location = integerOf(take());
    } else if (accept("row_major")) {
      result.layout = Layout::RowMajor;
    } else if (accept("column_major")) {
      result.layout = Layout::ColumnMajor;
    } else if (!accept("std140") && !accept("shared") && !accept("packed")) {
      unexpected();
    }
  } while (accept(","));
  expect(")");
}

TypeSyntax Parser::typeSpecifier(Precision precision) {
  TypeSyntax type{.element = {Base::Struct}};
  if (accept("struct")) {
    const std::string_view name = peek().is("{") ? "" : takeName();
    type.structure = structBody(name, std::nullopt);
    if (!name.empty()) declare(name, {.structure = type.structure});
  } else if (!startsType()) {
    refuse(peek().line, inQuotes(peek().text) + " is no type");
  } else if (const auto builtIn = builtInType(peek().text, unit_.version)) {
    take();
    type.element = *builtIn;
    type.precision = precision == Precision::None ? defaultPrecision(*builtIn) : precision;
  } else {
    type.structure = meaningOf(take().text).structure;
  }
  arraySuffix(type);
  return type;
}

void Parser::arraySuffix(TypeSyntax& type) {
  if (!accept("[")) return;
  if (type.isArray) refuse(peek().line, "GLSL ES has no arrays of arrays");
  type.isArray = true;
  if (!peek().is("]")) type.length = assignment();
  expect("]");
}

const StructSyntax* Parser::structBody(std::string_view name, std::optional<Layout> blockLayout) {
  const Nesting nesting(depth_, peek().line);
  StructSyntax result{name};
  expect("{");
  do {
    const Qualifiers given = qualifiers();
    const TypeSyntax type = typeSpecifier(given.precision);
    do {
      if (result.fields.size() == kMaxFields) refuse(peek().line, "a struct has too many members");
      FieldSyntax field{takeName(), type, blockLayout && given.layout ? given.layout : blockLayout};
      arraySuffix(field.type);
      result.fields.push_back(field);
    } while (accept(","));
    expect(";");
  } while (!accept("}"));
  return &unit_.structs.emplace_back(std::move(result));
}

void Parser::uniformBlock(const Qualifiers& given) {
  const std::string_view name = takeName();
  const StructSyntax* members = structBody(name, given.layout.value_or(blockLayout_));
  Symbol& block =
      newSymbol(name, {.element = {Base::Struct}, .structure = members}, {Storage::Block});
  unit_.globals.push_back(&block);
  if (peek().is(";")) {
    for (const FieldSyntax& field : members->fields)
      declare(field.name, {.symbol = &block, .isMember = true});
    return;
  }
  const std::string_view instance = takeName();
  arraySuffix(block.type);
  declare(instance, {.symbol = &block});
}

Symbol& Parser::newSymbol(std::string_view name, const TypeSyntax& type, const Qualifiers& given) {
  return unit_.symbols.emplace_back(Symbol{.name = name,
                                           .type = type,
                                           .storage = given.storage,
                                           .line = peek().line,
                                           .index = unit_.symbols.size(),
                                           .flat = given.flat,
                                           .centroid = given.centroid,
                                           .location = given.location});
}

Symbol& Parser::declarator(TypeSyntax type, const Qualifiers& given) {
  const std::string_view name = takeName();
  arraySuffix(type);
  Symbol& symbol = newSymbol(name, type, given);
  if (accept("=")) symbol.initializer = assignment();
  // A later case can see the variable without having run its initializer.
  symbol.changes = scopes_.back().isSwitch;
  declare(name, {.symbol = &symbol});
  return symbol;
}

void Parser::function(const TypeSyntax& result) {
  const std::string_view name = takeName();
  Function parsed{.result = result};
  scopes_.emplace_back();
  expect("(");
  if (peek(1).is(")")) accept("void");
  for (bool more = !peek().is(")"); more; more = accept(","))
    parsed.parameters.push_back(parameter());
  expect(")");
  if (!accept(";")) {
    returnCount_ = 0;
    parsed.body = compound(Action::Sequence);
    const auto& statements = parsed.body->children;
    const bool endsInReturn = !statements.empty() && statements.back()->action == Action::Return;
    parsed.returnsEarly = returnCount_ > (endsInReturn ? 1 : 0);
  }
  closeScope();
  std::vector<Function>& overloads = unit_.functions[name];
  if (overloads.size() == kMaxOverloads)
    refuse(peek().line, inQuotes(name) + " has too many overloads");
  overloads.push_back(std::move(parsed));
}

const Symbol* Parser::parameter() {
  Qualifiers given = qualifiers();
  if (given.storage == Storage::Output)
    given.storage = Storage::OutParameter;
  else if (given.storage != Storage::InOutParameter)
    given.storage = Storage::InParameter;
  TypeSyntax type = typeSpecifier(given.precision);
  const std::string_view name = peek().kind == TokenKind::Name ? takeName() : "";
  arraySuffix(type);
  Symbol& symbol = newSymbol(name, type, given);
  symbol.changes = given.storage != Storage::InParameter;
  if (!name.empty()) declare(name, {.symbol = &symbol});
  return &symbol;
}

}  // namespace rp::glsl
