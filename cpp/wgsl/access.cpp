#include "wgsl/access.hpp"

#include <algorithm>

#include "shader/buffer_offset.hpp"

namespace rp::wgsl {
namespace {

using ir::Op;
using Role = Object::Role;

Place movedBy(Place place, std::uint32_t offset) {
  place.offset += offset;
  return place;
}

std::uint32_t strideAt(const Place& place, const Type& sequence) {
  return place.inBuffer ? sequence.strideBytes : sequence.element->scalarCount;
}

std::uint32_t offsetAt(const Place& place, const Member& member) {
  return place.inBuffer ? member.offsetBytes : member.firstScalar;
}

struct Cell {
  ScalarType type;
  std::uint32_t offset;
};

void appendCells(const Place& place, const Type& type, std::uint32_t offset,
                 std::vector<Cell>& cells) {
  if (type.isScalar()) cells.push_back({type.scalar, offset});
  for (const Member& member : type.members)
    appendCells(place, *member.type, offset + offsetAt(place, member), cells);
  for (std::uint32_t i = 0; i < type.count; ++i)
    appendCells(place, *type.element, offset + i * strideAt(place, type), cells);
}

// Each scalar that a reference covers, with its offset from the reference's place.
std::vector<Cell> cellsOf(Context& c, const Object& reference) {
  const Type& type = *reference.type;
  c.spend(scalarTypes(type).size() * type.depth);
  std::vector<Cell> cells;
  appendCells(reference.place, type, 0, cells);
  if (const auto& swizzle = reference.place.swizzle)
    for (std::size_t i = 0; i < cells.size(); ++i)
      cells[i].offset = (*swizzle)[i] * strideAt(reference.place, type);
  return cells;
}

// Buffers are reached a word at a time, and an f16 is half of one.
struct HalfWord {
  ir::Value wordOffset;
  ir::Value shiftBits;
};

HalfWord halfWordAt(Context& c, const Place& place) {
  const ir::Value offset = offsetOf(c, place);
  return {c.b.op(Op::And, offset, c.b.integer(~3)),
          c.b.op(Op::ShiftLeft, c.b.op(Op::And, offset, c.b.integer(2)), c.b.integer(3))};
}

ir::Value loadCell(Context& c, const Place& place, ScalarType type) {
  ir::Builder& b = c.b;
  if (!place.inBuffer) {
    const ir::Variable variable = place.first + place.offset;
    if (!place.dynamicOffset) return b.load(variable);
    return b.loadIndexed(variable, place.largestDynamicOffset + 1, place.dynamicOffset);
  }
  if (type != ScalarType::F16)
    return b.loadBuffer(place.slot, offsetOf(c, place), kindOf(type), place.readOnly);
  const HalfWord half = halfWordAt(c, place);
  const ir::Value word = b.loadBuffer(place.slot, half.wordOffset, Kind::Integer, place.readOnly);
  const ir::Value lowered = b.op(Op::UnsignedShiftRight, word, half.shiftBits);
  return b.op(Op::HalfBitsToFloat, b.op(Op::And, lowered, b.integer(0xffff)));
}

// Atomically, because another invocation may own the word's other half.
void storeHalf(Context& c, const Place& place, ir::Value value) {
  ir::Builder& b = c.b;
  const HalfWord half = halfWordAt(c, place);
  const ir::Value otherHalf = b.op(Op::UnsignedShiftRight, b.integer(0xffff0000), half.shiftBits);
  b.atomic(ir::AtomicOp::And, place.slot, half.wordOffset, otherHalf);
  b.atomic(ir::AtomicOp::Or, place.slot, half.wordOffset,
           b.op(Op::ShiftLeft, b.op(Op::FloatToHalfBits, value), half.shiftBits));
}

void storeCell(Context& c, const Place& place, const Scalar& x) {
  const ir::Variable variable = place.first + place.offset;
  if (place.inBuffer && x.type == ScalarType::F16) {
    storeHalf(c, place, x.value);
  } else if (place.inBuffer) {
    c.b.storeBuffer(place.slot, offsetOf(c, place), x.value);
  } else if (place.dynamicOffset) {
    c.b.storeIndexed(variable, place.largestDynamicOffset + 1, place.dynamicOffset, x.value);
  } else {
    c.b.store(variable, x.value);
  }
}

Object referenceTo(const Type* type, const Place& place) {
  return {.type = type, .role = Role::Reference, .place = place};
}

Object sliceOf(const Object& value, const Type* type, std::uint32_t firstScalar) {
  const auto first = value.parts.begin() + firstScalar;
  return {type, {first, first + type->scalarCount}};
}

bool isAllConstant(const Context& c, const Object& value) {
  return std::ranges::all_of(value.parts,
                             [&](const Scalar& x) { return c.b.constantOf(x.value).has_value(); });
}

// Only variables can be indexed at run time. The copy must be read before another is made.
Object spilled(Context& c, const Object& value) {
  if (isAllConstant(c, value)) {
    std::vector<std::uint32_t> content;
    content.reserve(value.parts.size());
    for (const Scalar& part : value.parts) content.push_back(part.value.id);
    const auto [entry, isNew] = c.tablesByContent.try_emplace(std::move(content));
    if (isNew) entry->second = c.b.table(valuesOf(value));
    return referenceTo(value.type, {.first = entry->second});
  }
  const auto [entry, isNew] = c.scratchByType.try_emplace(value.type);
  if (isNew) entry->second = allocate(c, value.type).place.first;
  Object copy = referenceTo(value.type, {.first = entry->second});
  store(c, copy, value);
  return copy;
}

Object elementAtRunTime(Context& c, const Object& reference, ir::Value index) {
  ir::Builder& b = c.b;
  const Type& type = *reference.type;
  Place place = reference.place;
  const std::uint32_t stride = strideAt(place, type);
  const ir::Value count = type.count == 0 ? elementCount(c, reference) : b.integer(type.count);
  // WGSL compilers hold an index within its array as an unsigned number, so -1 is the last.
  ir::Value offset = b.op(Op::UnsignedMin, index, b.op(Op::IntSubtract, count, b.integer(1)));
  offset = b.guard(ir::Rule::IndexInBounds, offset, index, count);
  if (stride != 1) offset = b.op(Op::IntMultiply, offset, b.integer(stride));
  place.dynamicOffset =
      place.dynamicOffset ? b.op(Op::IntAdd, place.dynamicOffset, offset) : offset;
  if (place.inBuffer) {
    const ir::Value isInside = b.op(Op::UnsignedLess, index, count);
    const ir::Value mark = place.outsideMark ? place.outsideMark : b.integer(0);
    place.outsideMark = b.op(Op::Select, isInside, mark, b.integer(kOutOfBoundsMark));
  } else {
    place.largestDynamicOffset += (type.count - 1) * stride;
  }
  return referenceTo(type.element, place);
}

Object swizzled(Context& c, const Object& base, std::string_view letters) {
  const std::string_view alphabet = letters.find_first_of("xyzw") == 0 ? "xyzw" : "rgba";
  std::array<std::uint8_t, 4> picks{};
  for (std::size_t i = 0; i < letters.size(); ++i) {
    const std::size_t pick = alphabet.find(letters[i]);
    if (i >= picks.size() || pick >= base.type->count)
      refuse(describe(*base.type) + " has no component " + std::string(letters));
    picks[i] = base.place.swizzle ? (*base.place.swizzle)[pick] : static_cast<std::uint8_t>(pick);
  }
  const Type* type = c.types.vector(base.type->scalar, letters.size());
  if (base.role == Role::Value) {
    Object made{type};
    for (std::size_t i = 0; i < letters.size(); ++i) made.parts.push_back(base.parts[picks[i]]);
    return made;
  }
  Place place = base.place;
  place.swizzle = picks;
  if (letters.size() > 1) return referenceTo(type, place);
  place.swizzle.reset();
  return referenceTo(type, movedBy(place, picks[0] * strideAt(place, *base.type)));
}

}  // namespace

Object allocate(Context& c, const Type* type) {
  std::vector<Kind> kinds;
  for (const ScalarType scalar : scalarTypes(*type)) kinds.push_back(kindOf(scalar));
  return referenceTo(type, {.first = c.b.variables(kinds)});
}

Object allocateHolding(Context& c, const Object& value) {
  if (isAllConstant(c, value))
    return referenceTo(value.type, {.first = c.b.table(valuesOf(value))});
  Object reference = allocate(c, value.type);
  store(c, reference, value);
  return reference;
}

Object loaded(Context& c, Object object) {
  if (object.role != Role::Reference) return object;
  Object value{object.type};
  for (const Cell& cell : cellsOf(c, object))
    value.parts.push_back({cell.type, loadCell(c, movedBy(object.place, cell.offset), cell.type)});
  return value;
}

void store(Context& c, const Object& reference, Object value) {
  if (reference.role != Role::Reference || reference.place.readOnly)
    refuse("this cannot be assigned to");
  value = converted(c, std::move(value), reference.type);
  const std::vector<Cell> cells = cellsOf(c, reference);
  for (std::size_t i = 0; i < cells.size(); ++i)
    storeCell(c, movedBy(reference.place, cells[i].offset), value.parts[i]);
}

Object elementOf(Context& c, Object base, const Object& index) {
  const Scalar& at = onlyScalar(index);
  if (base.type->element == nullptr) refuse(describe(*base.type) + " cannot be indexed");
  if (!isInteger(at.type)) refuse("an index must be an integer");
  if (base.place.swizzle) base = loaded(c, std::move(base));
  if (base.role == Role::Value && !index.isConstExpression) base = concretized(c, std::move(base));
  const Type& type = *base.type;
  const std::int64_t known = knownWhole(c.b, at).value_or(-1);
  if (known >= 0 && known < type.count) {
    const auto i = static_cast<std::uint32_t>(known);
    if (base.role == Role::Value) return sliceOf(base, type.element, i * type.element->scalarCount);
    return referenceTo(type.element, movedBy(base.place, i * strideAt(base.place, type)));
  }
  if (index.isConstExpression && type.count != 0) refuse("a constant index is out of bounds");
  const ir::Value position = cast(c.b, at, concrete(at.type)).value;
  if (base.role != Role::Value) return elementAtRunTime(c, base, position);
  return loaded(c, elementAtRunTime(c, spilled(c, base), position));
}

Object memberOf(Context& c, const Object& base, std::string_view name) {
  if (base.type->isVector()) return swizzled(c, base, name);
  c.spend(base.type->members.size() / 16);
  for (const Member& member : base.type->members) {
    if (member.name != name) continue;
    if (base.role == Role::Value) return sliceOf(base, member.type, member.firstScalar);
    return referenceTo(member.type, movedBy(base.place, offsetAt(base.place, member)));
  }
  refuse(describe(*base.type) + " has no member " + std::string(name));
}

ir::Value offsetOf(Context& c, const Place& place) {
  if (!place.dynamicOffset) return c.b.integer(place.offset);
  const ir::Value marked = c.b.op(Op::IntAdd, place.dynamicOffset, place.outsideMark);
  return place.offset == 0 ? marked : c.b.op(Op::IntAdd, marked, c.b.integer(place.offset));
}

ir::Value elementCount(Context& c, const Object& array) {
  if (array.type->form != Type::Form::Array || array.type->count != 0)
    refuse("expected an array without a fixed size");
  ir::Builder& b = c.b;
  const ir::Value start = b.integer(array.place.offset);
  const ir::Value end = b.op(Op::UnsignedMax, b.bufferSize(array.place.slot), start);
  return b.op(Op::UnsignedDivide, b.op(Op::IntSubtract, end, start),
              b.integer(array.type->strideBytes));
}

}  // namespace rp::wgsl
