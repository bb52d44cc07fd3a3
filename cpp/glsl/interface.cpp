#include "glsl/interface.hpp"

#include <charconv>

#include "base/error.hpp"

namespace rp::glsl {
namespace {

using ir::Builtin;

constexpr std::size_t kMaxPorts = 1024;  // of one variable; devices have about 128 in all
constexpr std::uint32_t kMaxVaryingLocations = 4096;
constexpr int kMaxDrawBuffers = 32;

// Each vector, or column of a matrix, takes the next location.
void addPorts(const Type& type, std::uint32_t& location, std::vector<ir::Port>& ports) {
  for (std::uint32_t element = 0; element < std::max(type.length, 1U); ++element) {
    if (type.structure) {
      for (const Field& field : type.structure->fields) addPorts(field.type, location, ports);
      continue;
    }
    for (std::uint32_t column = 0; column < type.columns; ++column, ++location)
      for (std::uint32_t row = 0; row < type.rows; ++row)
        ports.push_back({.location = location, .component = row, .kind = kindOf(type.base)});
  }
}

std::vector<ir::Port> portsFrom(std::uint32_t& location, const Type& type) {
  std::vector<ir::Port> ports;
  addPorts(type, location, ports);
  return ports;
}

std::vector<ir::Port> builtInPorts(Builtin builtin, const Type& type) {
  std::uint32_t location = 0;
  std::vector<ir::Port> ports = portsFrom(location, type);
  for (ir::Port& port : ports) port.builtin = builtin;
  return ports;
}

}  // namespace

Interface::Interface(const Unit& unit, Linkage& linkage, Emitter& emitter, Places& places)
    : unit_(unit), linkage_(linkage), e_(emitter), places_(places) {
  for (const Symbol* symbol : linkage.vertex.globals)
    if (symbol->storage == Storage::Output)
      vertexPrecisions_[symbol->name] = symbol->type.precision;
}

Place Interface::declare(const Symbol& symbol, const Type& type) {
  const Precision precision = symbol.type.precision;
  if (symbol.storage == Storage::Uniform)
    return {.type = type,
            .precision = precision,
            .in = Place::In::Buffer,
            .offsetWords = linkage_.resources.addUniform(e_, symbol.name, type)};
  if (symbol.storage == Storage::Block)
    return {.type = type,
            .in = type.isArray() ? Place::In::ArrayOfBlocks : Place::In::Buffer,
            .slot = linkage_.resources.addBlock(e_, symbol.name, type),
            .layout = Layout::ColumnMajor};
  if (type.holdsSamplers() || type.scalarCount() > kMaxPorts)
    e_.refuse(inQuotes(symbol.name) + " cannot be an input or an output");
  const bool inVertex = unit_.stage == ir::Stage::Vertex;
  if (symbol.storage == Storage::Input)
    return inVertex ? attribute(symbol, type) : varying(symbol, type);
  return outputs_[symbol.name] = inVertex ? places_.allocate(&symbol, type, precision)
                                          : colors(type, precision, symbol.location);
}

Place Interface::input(const Symbol* symbol, const Type& type, Precision precision,
                       const std::vector<ir::Port>& ports) {
  Operand value{type, precision};
  for (const Leaf& leaf : leavesOf(type, precision))
    value.scalars.push_back(e_.relaxed(e_.input(ports[leaf.offsetWords]), leaf));
  return places_.hold(symbol, std::move(value));
}

Place Interface::attribute(const Symbol& symbol, const Type& type) {
  if (!type.isBasic()) e_.refuse(inQuotes(symbol.name) + " cannot be an attribute");
  const auto& locations = linkage_.sources.attributeLocations;
  const auto found = locations.find(std::string(symbol.name));
  if (found == locations.end())
    return Place::of(
        {type, symbol.type.precision, false, Values(type.scalarCount(), e_.zero(type.base))});
  std::uint32_t location = found->second;
  for (std::uint32_t column = 0; column < type.columns; ++column)
    e_.symbols().attributes[location + column] = symbol.name;
  return input(&symbol, type, symbol.type.precision, portsFrom(location, type));
}

// It is interpolated at the lower of the two shaders' precisions (GLSL ES 3.00, 4.5.3).
Place Interface::varying(const Symbol& symbol, const Type& type) {
  std::vector<ir::Port> ports = portsFrom(linkage_.nextLocation, type);
  if (linkage_.nextLocation > kMaxVaryingLocations) e_.refuse("it has too many varyings");
  linkage_.varyings[symbol.name] = {type, symbol.type.precision, ports};
  for (ir::Port& port : ports) {
    if (symbol.flat || port.kind == Kind::Integer) port.interpolate = ir::Interpolate::Flat;
    if (symbol.centroid) port.sampleAt = ir::SampleAt::Centroid;
  }
  Precision precision = symbol.type.precision;
  if (const auto other = vertexPrecisions_.find(symbol.name); other != vertexPrecisions_.end())
    precision = std::min(precision, other->second);
  Place place = input(&symbol, type, precision, ports);
  place.precision = symbol.type.precision;
  return place;
}

void Interface::addOutputs(const Place& place, const std::vector<ir::Port>& ports) {
  for (std::size_t i = 0; i < ports.size(); ++i) e_.addOutput(ports[i], *place.first + i);
}

Place Interface::colors(const Type& type, Precision precision, std::uint32_t location) {
  if (!type.element().isScalarOrVector()) e_.refuse("a colour is no scalar or vector");
  Place place = places_.allocate(nullptr, type, precision);
  addOutputs(place, portsFrom(location, type));
  return place;
}

Place Interface::builtInInput(Builtin builtin, const Type& type, Precision precision) {
  return input(nullptr, type, precision, builtInPorts(builtin, type));
}

Place Interface::builtInOutput(Builtin builtin, const Type& type, Precision precision) {
  Place place = places_.allocate(nullptr, type, precision);
  addOutputs(place, builtInPorts(builtin, type));
  return place;
}

Place Interface::builtIn(std::string_view name) {
  if (const auto found = outputs_.find(name); found != outputs_.end()) return found->second;
  const std::optional<Place> place =
      unit_.stage == ir::Stage::Vertex ? vertexBuiltIn(name) : fragmentBuiltIn(name);
  if (!place) return builtInConstant(name);
  if (place->first) outputs_[name] = *place;
  return *place;
}

std::optional<Place> Interface::vertexBuiltIn(std::string_view name) {
  const Precision high = Precision::High;
  if (name == "gl_VertexID") return builtInInput(Builtin::VertexIndex, {Base::Int}, high);
  if (name == "gl_InstanceID") return builtInInput(Builtin::InstanceIndex, {Base::Int}, high);
  if (name == "gl_DrawID") return builtInInput(Builtin::DrawIndex, {Base::Int}, high);
  if (name == "gl_Position") return builtInOutput(Builtin::Position, {Base::Float, 4}, high);
  if (name != "gl_PointSize") return std::nullopt;
  return builtInOutput(Builtin::PointSize, {Base::Float},
                       unit_.version >= 300 ? high : Precision::Medium);
}

std::optional<Place> Interface::fragmentBuiltIn(std::string_view name) {
  const bool modern = unit_.version >= 300;
  const Precision medium = Precision::Medium;
  Type vec4{Base::Float, 4};
  if (name == "gl_FragCoord")
    return builtInInput(Builtin::FragCoord, vec4, modern ? Precision::High : medium);
  if (name == "gl_PointCoord") return builtInInput(Builtin::PointCoord, {Base::Float, 2}, medium);
  if (name == "gl_FrontFacing")
    return builtInInput(Builtin::FrontFacing, {Base::Bool}, Precision::None);
  if (name == (modern ? "gl_FragDepth" : "gl_FragDepthEXT"))
    return builtInOutput(Builtin::FragDepth, {Base::Float}, Precision::High);
  if (modern || (name != "gl_FragColor" && name != "gl_FragData")) return std::nullopt;
  if (outputs_.contains("gl_FragColor") || outputs_.contains("gl_FragData"))
    e_.refuse("it uses both gl_FragColor and gl_FragData");
  const auto count = static_cast<std::uint32_t>(
      unit_.enablesDrawBuffers ? std::clamp(linkage_.sources.maxDrawBuffers, 1, kMaxDrawBuffers)
                               : 1);
  if (name == "gl_FragData") {
    vec4.length = count;
    return colors(vec4, medium, 0);
  }
  Place color = colors(vec4, medium, 0);
  for (std::uint32_t location = 1; location < count;) addOutputs(color, portsFrom(location, vec4));
  return color;
}

Place Interface::builtInConstant(std::string_view name) {
  const Sources& sources = linkage_.sources;
  if (!name.starts_with("gl_Max") && name != "gl_MinProgramTexelOffset")
    e_.refuse(inQuotes(name) + " is not declared");
  const auto found = sources.builtInConstants.find(name);
  if (found == sources.builtInConstants.end() && name != "gl_MaxDrawBuffers")
    throw NotModelled("The constant " + inQuotes(name));
  const int value = name == "gl_MaxDrawBuffers" ? sources.maxDrawBuffers : found->second;
  return Place::of({{Base::Int}, Precision::Medium, true, {e_.integer(value)}});
}

Place Interface::depthRange(const Type& type) {
  const Value near = e_.input({.builtin = Builtin::DepthRange, .component = 0});
  const Value far = e_.input({.builtin = Builtin::DepthRange, .component = 1});
  e_.computeAt(Precision::High);
  return Place::of({type, Precision::None, false, {near, far, e_.op(Op::Subtract, far, near)}});
}

void Interface::finish() {
  if (unit_.stage != ir::Stage::Vertex) return;
  builtIn("gl_Position");
  e_.symbols().positionIsInvariant = unit_.positionIsInvariant;
  for (const auto& [name, varying] : linkage_.varyings) passOn(name, varying);
  for (const std::string& name : linkage_.sources.feedbackVaryings)
    linkage_.feedbackPorts.push_back(feedback(name));
}

// A device may round a varying to the fragment shader's precision before it interpolates.
void Interface::passOn(std::string_view name, const Linkage::Varying& varying) {
  const auto isRead = [&](const ir::Port& port) {
    return linkage_.portsRead.contains({port.location, port.component});
  };
  if (std::ranges::none_of(varying.ports, isRead)) return;
  const auto output = outputs_.find(name);
  if (output == outputs_.end() || !matchAcrossStages(output->second.type, varying.type))
    e_.refuse("it lacks the varying " + inQuotes(name) + " that the fragment shader reads");
  for (const Symbol* symbol : unit_.globals)
    if (symbol->name == name) e_.moveTo(symbol->line);
  Place passed = output->second;
  if (varying.precision < passed.precision) {
    passed = places_.allocate(&varying, passed.type, varying.precision);
    places_.store(passed, places_.load(output->second));
  }
  for (std::size_t i = 0; i < varying.ports.size(); ++i)
    if (isRead(varying.ports[i])) e_.addOutput(varying.ports[i], *passed.first + i);
}

// The name may choose a part of an output, as `points[1].color` does.
std::vector<ir::Port> Interface::feedback(std::string_view name) {
  const auto nextPart = [](std::string_view& rest) {
    const std::string_view part = rest.substr(0, rest.find_first_of(".[", 1));
    rest.remove_prefix(part.size());
    return part;
  };
  std::string_view rest = name;
  const std::string_view root = nextPart(rest);
  if (root == "gl_PointSize") builtIn(root);
  const auto output = outputs_.find(root);
  if (output == outputs_.end()) e_.refuse("it lacks the feedback varying " + inQuotes(name));
  Place place = output->second;
  while (!rest.empty()) {
    const std::string_view part = nextPart(rest);
    std::uint32_t index = 0;
    std::from_chars(part.data() + 1, part.data() + part.size(), index);
    if (part[0] == '[' ? index >= place.type.length : !place.type.structure)
      e_.refuse("it lacks the feedback varying " + inQuotes(name));
    place = part[0] == '.'
                ? places_.member(place, part.substr(1))
                : places_.element(place, {{Base::Int}, Precision::None, true, {e_.integer(index)}});
  }
  // Locations of their own keep these apart from what the fragment shader reads.
  std::vector<ir::Port> ports = portsFrom(linkage_.nextLocation, place.type);
  if (linkage_.nextLocation > kMaxVaryingLocations) e_.refuse("it has too many varyings");
  place.first = *place.first + place.offsetWords;
  addOutputs(place, ports);
  return ports;
}

}  // namespace rp::glsl
