#include "glsl/place.hpp"

#include "base/limits.hpp"

namespace rp::glsl {
namespace {

// Up to here, choosing among an array's values is cheaper than keeping them in variables.
constexpr std::size_t kMostScalarsToSelect = 16;

// With offsets from the start of the whole variable or buffer.
std::vector<Leaf> leavesAt(const Place& place) {
  std::vector<Leaf> leaves = leavesOf(place.type, place.precision, place.layout);
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    if (place.type.isScalarOrVector()) leaves[i].offsetWords = place.componentWords[i];
    leaves[i].offsetWords += place.offsetWords;
  }
  return leaves;
}

std::size_t componentNamed(char letter) {
  const std::size_t at = std::string_view("xyzwrgbastpq").find(letter);
  return at == std::string_view::npos ? at : at % 4;
}

}  // namespace

Place Place::of(Operand operand) {
  return {.type = operand.type,
          .precision = operand.precision,
          .constant = operand.constant,
          .held = std::make_shared<Held>(Held{std::move(operand.scalars), operand.constant})};
}

Place Place::ofVariables(const Type& type, Precision precision, ir::Variable first) {
  return {.type = type, .precision = precision, .in = In::Variables, .first = first};
}

Place Places::member(Place place, std::string_view name) const {
  if (place.type.structure && !place.type.isArray()) {
    const std::vector<Field>& fields = place.type.structure->fields;
    const auto field = std::ranges::find(fields, name, &Field::name);
    if (field == fields.end()) e_.refuse("there is no member " + inQuotes(name));
    e_.spend(fields.size() / 16);
    place.type = field->type;
    place.precision = field->precision;
    place.offsetWords += field->offsetWords[static_cast<std::size_t>(place.layout)];
    place.layout = field->layout.value_or(place.layout);
    return place;
  }
  const auto isComponent = [&](char letter) { return componentNamed(letter) < place.type.rows; };
  if (!place.type.isScalarOrVector() || name.size() > 4 || !std::ranges::all_of(name, isComponent))
    e_.refuse("there is no member " + inQuotes(name));
  const auto before = place.componentWords;
  for (std::size_t i = 0; i < name.size(); ++i)
    place.componentWords[i] = before[componentNamed(name[i])];
  place.type = Type::vector(place.type.base, name.size());
  return place;
}

Place Places::element(Place place, const Operand& index) {
  const Type whole = place.type;
  if (!index.type.isScalar() || !index.type.isInteger()) e_.refuse("an index is no integer");
  if (!whole.isArray() && (!whole.isBasic() || whole.isScalar())) e_.refuse("this has no elements");
  const bool ofVector = whole.isScalarOrVector();
  const std::uint32_t count = whole.isArray() ? whole.length
                              : ofVector      ? whole.rows
                                              : whole.columns;
  const std::uint32_t stride = strideWords(whole, place.layout);
  const auto components = place.componentWords;
  place.type =
      whole.isArray() ? whole.element() : Type::vector(whole.base, ofVector ? 1 : whole.rows);
  place.constant &= index.constant;
  for (std::uint32_t row = 0; row < 4; ++row)
    place.componentWords[row] = row * (whole.isMatrix() ? rowStrideWords(place.layout) : 1);

  Value at = index.scalars[0];
  if (index.type.base == Base::Uint) at = e_.op(Op::UnsignedMin, at, e_.integer(count - 1));
  at = e_.op(Op::ClampIndex, at, e_.integer(count));
  at = e_.guard(ir::Rule::IndexInBounds, at, index.scalars[0], e_.integer(count));
  if (place.in == Place::In::ArrayOfBlocks) {
    place.in = Place::In::Buffer;
    place.slot += e_.knownInteger(at, "the index of a uniform block");
    return place;
  }
  const auto offsetOf = [&](std::uint32_t i) { return ofVector ? components[i] : i * stride; };
  if (const std::optional<Word> known = e_.constantOf(at)) {
    place.offsetWords += offsetOf(*known);
    return place;
  }
  std::vector<std::uint32_t> choices(count);
  for (std::uint32_t i = 0; i < count; ++i) choices[i] = offsetOf(i);
  Value words = ofVector ? e_.integer(choices[0]) : e_.op(Op::IntMultiply, at, e_.integer(stride));
  for (std::uint32_t i = 1; ofVector && i < count; ++i)
    words =
        e_.op(Op::Select, e_.op(Op::IntEqual, at, e_.integer(i)), e_.integer(choices[i]), words);
  addDynamic(place, words, choices);
  return place;
}

void Places::addDynamic(Place& place, Value words, const std::vector<std::uint32_t>& choices) {
  place.dynamicWords = place.dynamicWords ? e_.op(Op::IntAdd, place.dynamicWords, words) : words;
  place.reachWords += std::ranges::max(choices);
  e_.spend(choices.size() / 16);
  const bool selects = place.in == Place::In::Held && !place.held->copy;
  if (!selects && !place.type.holdsSamplers()) return;
  if (place.dynamicChoices.empty()) place.dynamicChoices = {0};
  e_.spend(place.dynamicChoices.size() * choices.size());
  std::vector<std::uint32_t> sums;
  for (const std::uint32_t outer : place.dynamicChoices)
    for (const std::uint32_t inner : choices) sums.push_back(outer + inner);
  place.dynamicChoices = std::move(sums);
}

Operand Places::load(const Place& place) {
  if (place.in == Place::In::ArrayOfBlocks) e_.refuse("an array of blocks needs an index");
  Operand result{place.type, place.precision, place.constant};
  const std::vector<Leaf> leaves = leavesAt(place);
  e_.spend(leaves.size() * (1 + place.dynamicChoices.size()));
  result.scalars.reserve(leaves.size());
  for (const Leaf& leaf : leaves) {
    const Value value = loadLeaf(place, leaf);
    // An index that is not constant takes a constant's element out of the compiler's hands.
    const bool unrounded = place.held && place.held->constant && !place.constant;
    result.scalars.push_back(unrounded ? e_.relaxed(value, leaf) : value);
  }
  return result;
}

Value Places::loadLeaf(const Place& place, const Leaf& leaf) {
  if (place.in == Place::In::Buffer) return loadUniform(place, leaf);
  if (place.in == Place::In::Held && !(place.dynamicWords && place.held->copy))
    return loadHeld(place, leaf);
  const ir::Variable at = (place.first ? *place.first : *place.held->copy) + leaf.offsetWords;
  return place.dynamicWords ? e_.loadIndexed(at, place.reachWords + 1, place.dynamicWords)
                            : e_.load(at);
}

Value Places::loadHeld(const Place& place, const Leaf& leaf) {
  const Values& scalars = place.held->scalars;
  if (!place.dynamicWords) return scalars[leaf.offsetWords];
  Value result;
  std::vector<std::uint32_t> samplers;
  for (const std::uint32_t choice : place.dynamicChoices) {
    const Value candidate = scalars[leaf.offsetWords + choice];
    const Value chosen = e_.op(Op::IntEqual, place.dynamicWords, e_.integer(choice));
    result = result ? e_.op(Op::Select, chosen, candidate, result) : candidate;
    if (leaf.base != Base::Sampler) continue;
    const std::vector<std::uint32_t> more = choicesOf(candidate);
    e_.spend(more.size());
    samplers.insert(samplers.end(), more.begin(), more.end());
  }
  if (leaf.base == Base::Sampler) noteChoices(result, samplers);
  return result;
}

Value Places::loadUniform(const Place& place, const Leaf& leaf) {
  Value words = e_.integer(leaf.offsetWords);
  if (place.dynamicWords) words = e_.op(Op::IntAdd, place.dynamicWords, words);
  if (leaf.base == Base::Sampler) {
    std::vector<std::uint32_t> choices = place.dynamicChoices;
    for (std::uint32_t& choice : choices) choice += leaf.offsetWords;
    noteChoices(words, choices);
    return words;
  }
  const Value bytes = e_.op(Op::IntMultiply, words, e_.integer(4));
  const Value value = e_.loadBuffer(place.slot, bytes, kindOf(leaf.base), true);
  // In a block, anything but 0 is true.
  if (leaf.base == Base::Bool) return e_.converted(value, Base::Uint, Base::Bool);
  return e_.relaxed(value, leaf);
}

void Places::noteChoices(Value sampler, const std::vector<std::uint32_t>& choices) {
  if (e_.constantOf(sampler)) return;
  std::vector<std::uint32_t>& all = samplerChoices_[sampler.id];
  all.insert(all.end(), choices.begin(), choices.end());
  e_.spend(all.size());
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
}

std::vector<std::uint32_t> Places::choicesOf(Value sampler) const {
  if (const std::optional<Word> known = e_.constantOf(sampler)) return {*known};
  const auto found = samplerChoices_.find(sampler.id);
  if (found == samplerChoices_.end()) e_.refuse("a sampler does not come from a uniform");
  return found->second;
}

Operand Places::store(const Place& place, const Operand& value) {
  if (!place.first) e_.refuse("this cannot be assigned");
  if (place.type != value.type) e_.refuse("a value has another type than where it goes");
  Operand stored{place.type, place.precision, false, e_.rounded(value, place.precision)};
  const std::vector<Leaf> leaves = leavesAt(place);
  e_.spend(leaves.size());
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    const ir::Variable at = *place.first + leaves[i].offsetWords;
    if (place.dynamicWords)
      e_.storeIndexed(at, place.reachWords + 1, place.dynamicWords, stored.scalars[i]);
    else
      e_.store(at, stored.scalars[i]);
  }
  return stored;
}

// Variables of its own let the Builder drop each inlined call's stores separately. When they grow
// scarce, a declaration takes its last ones again, which is safe because there is no recursion.
Place Places::allocate(const void* owner, const Type& type, Precision precision) {
  if (type.holdsSamplers()) e_.refuse("a sampler cannot be assigned");
  auto& [lastType, first] = lastAllocations_[owner];
  if (!owner || lastType != type || variableCount_ < limits::kMaxShaderVariables / 4) {
    std::vector<Kind> kinds;
    for (const Leaf& leaf : leavesOf(type, precision)) kinds.push_back(kindOf(leaf.base));
    variableCount_ += kinds.size();
    lastType = type;
    if (!kinds.empty()) first = e_.variables(kinds);
  }
  return Place::ofVariables(type, precision, first);
}

Place Places::hold(const void* owner, Operand value) {
  const bool isLong = value.scalars.size() > kMostScalarsToSelect && !value.type.holdsSamplers();
  const auto isKnown = [&](Value scalar) { return e_.constantOf(scalar).has_value(); };
  Held held{.constant = value.constant};
  e_.spend(value.scalars.size());
  if (isLong && std::ranges::all_of(value.scalars, isKnown)) {
    std::vector<std::uint32_t> ids;
    ids.reserve(value.scalars.size());
    for (const Value scalar : value.scalars) ids.push_back(scalar.id);
    const auto [table, isNew] = tables_.try_emplace(std::move(ids));
    if (isNew) table->second = e_.table(value.scalars);
    held.copy = table->second;
  } else if (isLong && (value.type.isArray() || value.type.structure->holdsArrays)) {
    held.copy = allocate(owner, value.type, value.precision).first;
    for (std::size_t i = 0; i < value.scalars.size(); ++i)
      e_.store(*held.copy + i, value.scalars[i]);
  }
  held.scalars = std::move(value.scalars);
  return {.type = value.type,
          .precision = value.precision,
          .constant = value.constant,
          .held = std::make_shared<Held>(std::move(held))};
}

}  // namespace rp::glsl
