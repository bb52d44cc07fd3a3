// Tells an expression from a function and WGSL from GLSL, and finds the inputs.

#include "glsl/syntax.hpp"
#include "labs/precision/own_function.hpp"
#include "numeric/builtins.hpp"
#include "wgsl/syntax.hpp"

namespace rp::precision {
namespace {

constexpr std::size_t kMaxOwnBytes = 20'000;
// Each subset of this many names is tried with each type.
constexpr std::size_t kMostNamesInferred = 7;

bool hasAny(const Pieces& pieces, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(pieces, [&](const Piece& piece) {
    return std::ranges::find(words, piece.text) != words.end();
  });
}

template <class Parse>
auto parsedFrom(const OwnFunction& own, Parse parse) {
  try {
    return parse();
  } catch (const InputError& error) {
    refuseAsWritten(own.text, own.pieces, kFirstPieceLine, error.what());
  }
}

constexpr auto kNoFunction = "there is no function to call; write one, or a single expression";
constexpr auto kNotBound = "nothing is bound to this; make it a parameter or a constant";
constexpr auto kNotAnInput =
    "a parameter of the function that is tried must be a scalar, a vector or a matrix that is "
    "passed by value; add a function after it that calls it";

std::optional<ValueType> typeWritten(const wgsl::Expression& type, const wgsl::SyntaxTree& tree,
                                     int aliases = 0) {
  if (const auto found = tree.indexByName.find(type.name); found != tree.indexByName.end()) {
    const wgsl::Declaration& alias = tree.declarations[found->second];
    if (alias.form != wgsl::Declaration::Form::Alias || aliases > 16) return std::nullopt;
    return typeWritten(*alias.type, tree, aliases + 1);
  }
  if (type.templates.empty()) return wgslTypeNamed(type.name);
  std::optional<ValueType> shape = wgslTypeNamed(std::string(type.name) + "f");
  const std::optional<ValueType> scalar = typeWritten(type.templates[0], tree, aliases + 1);
  if (!shape || !scalar) return std::nullopt;
  shape->numbers = scalar->numbers;
  return shape;
}

// In both languages, the function that is tried is the last one that no other calls.
void findWgslFunction(OwnFunction& own) {
  using Form = wgsl::Declaration::Form;
  const std::string source = spreadOut(own.pieces, own.language);
  const wgsl::SyntaxTree tree = parsedFrom(own, [&] { return wgsl::parse(source); });
  const wgsl::Declaration* chosen = nullptr;
  for (const wgsl::Declaration& each : tree.declarations) {
    if (each.form == Form::Var && each.addressSpace != "private")
      refusePiece(own.text, own.pieceAt(each.line), kNotBound);
    if (each.form != Form::Function) continue;
    if (wgsl::findAttribute(each.attributes, "fragment") != nullptr ||
        wgsl::findAttribute(each.attributes, "vertex") != nullptr ||
        wgsl::findAttribute(each.attributes, "compute") != nullptr)
      refusePiece(own.text, own.pieceAt(each.line),
                  "an entry point cannot be called; leave it out");
    const bool isCalled = std::ranges::any_of(tree.declarations, [&](const auto& other) {
      return std::ranges::binary_search(other.mentions, each.name);
    });
    if (!isCalled || chosen == nullptr) chosen = &each;
  }
  if (chosen == nullptr) throw InputError(kNoFunction);
  if (!chosen->result)
    refusePiece(own.text, own.pieceAt(chosen->line + 1), "this function returns nothing");
  own.name = chosen->name;
  for (const wgsl::Field& field : chosen->fields) {
    const std::optional<ValueType> type = typeWritten(field.type, tree);
    if (!type) refusePiece(own.text, own.pieceAt(field.type.line), kNotAnInput);
    own.parameters.push_back({std::string(field.name), *type});
  }
}

bool hasBreak(const glsl::Statement* statement) {
  return statement != nullptr && (statement->action == glsl::Action::Break ||
                                  std::ranges::any_of(statement->children, hasBreak));
}

// GLSL ES compiles a function that can end without a return, and leaves its result undefined.
bool alwaysReturns(const glsl::Statement& statement) {
  using enum glsl::Action;
  const auto returns = [](const glsl::Statement* each) {
    return each != nullptr && alwaysReturns(*each);
  };
  const auto isDefault = [](const glsl::Statement* each) {
    return each->action == Case && each->expression == nullptr;
  };
  switch (statement.action) {
    case Return: return true;
    case Sequence: return std::ranges::any_of(statement.children, returns);
    case If: return std::ranges::count_if(statement.children, returns) == 2;
    case Switch:
      return std::ranges::any_of(statement.children, isDefault) &&
             returns(statement.children.back()) && !hasBreak(&statement);
    default: return false;
  }
}

void findGlslFunction(OwnFunction& own) {
  const std::string source = spreadOut(own.pieces, own.language);
  const auto unit = parsedFrom(own, [&] { return glsl::parse(ir::Stage::Fragment, source, {}); });
  for (const glsl::Symbol* symbol : unit->globals) {
    if (symbol->storage > glsl::Storage::Constant)
      refusePiece(own.text, own.pieceAt(symbol->line - 1), kNotBound);
  }
  const glsl::Function* chosen = nullptr;
  std::pair<bool, std::uint32_t> best;
  for (const auto& [name, overloads] : unit->functions) {
    const bool isCalled = std::ranges::any_of(unit->expressions, [&](const auto& each) {
      return each.form == glsl::Form::Call && each.text == name;
    });
    for (const glsl::Function& function : overloads) {
      if (function.body == nullptr) continue;
      if (name == "main")
        refusePiece(own.text, own.pieceAt(function.body->line),
                    "main cannot be called; leave it out");
      if (function.result.element.base != glsl::Base::Void && !alwaysReturns(*function.body))
        refusePiece(own.text, own.pieceAt(function.body->line),
                    "this function may end without a return, which leaves its result undefined");
      if (const std::pair rank{!isCalled, function.body->line}; rank > best)
        std::tie(best, chosen, own.name) = std::tuple(rank, &function, name);
    }
  }
  if (chosen == nullptr) throw InputError(kNoFunction);
  for (const glsl::Symbol* parameter : chosen->parameters) {
    const glsl::Type& type = parameter->type.element;
    if (parameter->type.isArray || !type.isBasic() ||
        parameter->storage == glsl::Storage::OutParameter)
      refusePiece(own.text, own.pieceAt(parameter->line - 1), kNotAnInput);
    own.parameters.push_back(
        {std::string(parameter->name), {static_cast<Numbers>(type.base), type.rows, type.columns}});
  }
  if (chosen->result.element.base == glsl::Base::Void)
    refusePiece(own.text, own.pieceAt(chosen->body->line), "this function returns nothing");
}

// The least size of a vector that has these components, or 1 if they are none.
int rowsFor(std::string_view swizzle) {
  std::size_t rows = 2;
  for (const char letter : swizzle) {
    const std::size_t at = std::string_view("xyzwrgbastpq").find(letter);
    if (at == std::string_view::npos) return 1;
    rows = std::max(rows, at % 4 + 1);
  }
  return static_cast<int>(rows);
}

// WGSL has no leading zeros, and no whole numbers past 64 bits.
void respellNumber(std::string& digits) {
  const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
  while (digits.size() > 1 && digits[0] == '0' && isDigit(digits[1])) digits.erase(0, 1);
  if (digits.size() > 18 && std::ranges::all_of(digits, isDigit)) digits += ".0";
}

// Every name that is no function, type or member is an input.
void findInputs(OwnFunction& own) {
  Pieces& pieces = own.pieces;
  const auto textAt = [&](std::size_t i) { return i < pieces.size() ? pieces[i].text : ""; };
  int depth = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    Piece& piece = pieces[i];
    if (std::ranges::any_of(piece.text, [](char c) { return (c & 0x80) != 0; }))
      refusePiece(own.text, piece, "only ASCII is understood; write -, * and / for −, × and ÷");
    depth += hasAny({piece}, {"(", "["}) ? 1 : (hasAny({piece}, {")", "]"}) ? -1 : 0);
    // GLSL would take this for its comma operator.
    if (piece.text == "," && depth == 0 && !piece.inTemplate)
      refusePiece(own.text, piece, "a comma only separates arguments; write a decimal point");
    if (piece.text == "=") refusePiece(own.text, piece, "leave out the assignment, or write ==");
    if (hasAny({piece}, {"++", "--"}))
      refusePiece(own.text, piece, "an expression cannot change its inputs");
    if (piece.text.starts_with("texture") && textAt(i + 1) == "(")
      refusePiece(own.text, piece, "no texture is bound; make what it gives an input");
    if (own.language == Language::Wgsl) respellNumber(piece.text);
    const bool hasTemplate = i + 1 < pieces.size() && pieces[i + 1].inTemplate;
    if (!piece.isName || piece.inTemplate || hasTemplate || textAt(i + 1) == "(" ||
        textAt(i - 1) == "." || hasAny({piece}, {"true", "false"}))
      continue;
    if (piece.text[0] != '_' &&
        std::ranges::find(builtins(), piece.text, &Builtin::name) != builtins().end())
      refusePiece(own.text, piece, piece.text + " is a function, and needs its arguments");
    const std::size_t index =
        std::ranges::find(own.parameters, piece.text, &OwnParameter::name) - own.parameters.begin();
    if (index == own.parameters.size()) own.parameters.push_back({piece.text});
    int& rows = own.parameters[index].type.rows;
    if (textAt(i + 1) == ".") rows = std::max(rows, rowsFor(textAt(i + 2)));
    piece.text = parameterName(index);
  }
}

// Where floats will not do, gives as few inputs as it can one other type.
void inferTypes(OwnFunction& own) {
  const std::vector<OwnParameter> plain = own.parameters;
  if (plain.size() > kMostNamesInferred || own.isWellTyped()) return;
  std::vector<ValueType> types = {{.rows = 3}, {.rows = 2}, {.rows = 4}};
  // A ^ alone is more likely meant as a power.
  const bool hasIntegers = std::ranges::any_of(own.pieces, [](const Piece& piece) {
    return !piece.isName && (piece.text.ends_with('u') || piece.text.ends_with('i'));
  });
  const bool takesIntegers = std::ranges::any_of(own.pieces, [](const Piece& piece) {
    const std::string& name = piece.text;
    return name == "ldexp" || name.starts_with("unpack") || name.starts_with("count") ||
           name.ends_with("Bit") || name.ends_with("Bits") || name.ends_with("BitsToFloat");
  });
  if (hasIntegers || takesIntegers || hasAny(own.pieces, {"<<", ">>", "&", "|", "~"})) {
    for (const int rows : {1, 3, 2, 4})
      types.insert(types.end(), {{Numbers::Signed, rows}, {Numbers::Unsigned, rows}});
  }
  for (int count = 1; count <= std::ssize(plain); ++count) {
    for (const ValueType& type : types) {
      for (unsigned set = 1; set < 1U << plain.size(); ++set) {
        if (std::popcount(set) != count) continue;
        own.parameters = plain;
        for (std::size_t i = 0; i < plain.size(); ++i) {
          ValueType& changed = own.parameters[i].type;
          if ((set >> i & 1) != 0) changed = {type.numbers, std::max(type.rows, changed.rows)};
        }
        if (own.isWellTyped()) return;
      }
    }
  }
  own.parameters = plain;
}

// With `like`, the inputs have the types that another language gave them.
OwnFunction expressionIn(Language language, std::string_view text,
                         std::span<const std::string> named, const OwnFunction* like) {
  OwnFunction own{std::string(text), language, piecesOf(text, language)};
  if (!own.pieces.empty() && own.pieces.back().text == ";") own.pieces.pop_back();
  if (!own.pieces.empty() && own.pieces.front().text == "return")
    own.pieces.erase(own.pieces.begin());
  if (own.pieces.empty()) refusePiece(text, {}, "write an expression, or paste a function");
  findInputs(own);
  for (auto& [name, type] : own.parameters) {
    for (const std::string_view each : named) {
      if (each.starts_with(name) && each.substr(name.size()).starts_with('.'))
        type.rows = std::max(type.rows, rowsFor(each.substr(name.size() + 1)));
    }
  }
  if (like == nullptr) {
    inferTypes(own);
  } else {
    own.parameters = like->parameters;
  }
  own.lower();
  return own;
}

std::array<OwnVersion, 2> readExpression(std::string_view text, std::span<const std::string> named,
                                         Language likelier) {
  std::array<OwnVersion, 2> versions;
  const auto versionIn = [&](Language language) -> OwnVersion& {
    return versions[static_cast<std::size_t>(language)];
  };
  const Language other = likelier == Language::Wgsl ? Language::GlslEs : Language::Wgsl;
  // A copy, because the bindings cannot read the place of an exception_ptr that is thrown again.
  std::optional<InputError> firstError;
  const OwnFunction* taken = nullptr;
  for (const Language language : {likelier, other}) {
    try {
      taken = &versionIn(language).function.emplace(expressionIn(language, text, named, taken));
    } catch (const InputError& error) {
      if (!firstError) firstError = error;
      versionIn(language).refusal =
          std::string(language == Language::Wgsl ? "This is not WGSL" : "This is not GLSL ES")
              .append(" (")
              .append(error.what())
              .append(").");
    }
  }
  if (taken == nullptr) throw InputError(firstError.value());
  if (versionIn(Language::GlslEs).function) return versions;

  OwnFunction translation = *taken;
  translation.language = Language::GlslEs;
  translation.translated = true;
  translation.pieces = translatedToGlsl(*taken).value_or(Pieces{});
  if (translation.pieces.empty() || !translation.isWellTyped()) {
    versionIn(Language::GlslEs).refusal = "This is WGSL, and has no exact counterpart in GLSL ES.";
  } else {
    translation.lower();
    versionIn(Language::GlslEs) = {translation};
  }
  return versions;
}

}  // namespace

std::array<OwnVersion, 2> readOwnText(std::string_view text, std::span<const std::string> named) {
  if (text.size() > kMaxOwnBytes)
    throw InputError("the text may have " + std::to_string(kMaxOwnBytes) + " characters");
  // GLSL's tokens allow any character.
  Pieces words = piecesOf(text, Language::GlslEs);
  if (!words.empty() && words.back().text == ";") words.pop_back();
  if (!hasAny(words, {"{"})) {
    if (const auto end = std::ranges::find(words, ";", &Piece::text); end != words.end())
      refusePiece(text, *end, "statements need a function round them");
    const bool glsl =
        hasAny(words, {"?", "float", "int", "uint", "mod", "inversesqrt", "ivec2", "ivec3", "uvec2",
                       "uvec3", "mat2", "mat3", "mat4", "dFdx", "dFdy"});
    return readExpression(text, named, glsl ? Language::GlslEs : Language::Wgsl);
  }
  const bool wgsl = std::ranges::adjacent_find(words, [](const Piece& a, const Piece& b) {
                      return a.text == "fn" && b.isName;
                    }) != words.end();
  const Language language = wgsl ? Language::Wgsl : Language::GlslEs;
  OwnFunction own{std::string(text), language, piecesOf(text, language)};
  try {
    wgsl ? findWgslFunction(own) : findGlslFunction(own);
  } catch (const NotModelled& error) {
    throw InputError(error.what());
  }
  own.lower();
  std::array<OwnVersion, 2> versions;
  versions[wgsl ? 0 : 1].function = std::move(own);
  versions[wgsl ? 1 : 0].refusal = wgsl ? "This function is WGSL, which only WebGPU runs."
                                        : "This function is GLSL ES, which only WebGL2 runs.";
  return versions;
}

}  // namespace rp::precision
