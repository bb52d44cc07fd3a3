#include "replay/assembly.hpp"

#include "base/error.hpp"
#include "base/limits.hpp"
#include "replay/vertex_fetch.hpp"

namespace rp {
namespace {

using cmd::Topology;
constexpr std::size_t kPrimitivesPerRun = 4096;

struct DrawCounts {
  Word count;
  Word instanceCount;
  Word first;
  Word baseVertex;
  Word firstInstance;
};

std::optional<DrawCounts> countsOf(const cmd::Draw& draw, Memory& memory) {
  if (!draw.indirect)
    return {{draw.count, draw.instanceCount, draw.first, static_cast<Word>(draw.baseVertex),
             draw.firstInstance}};
  std::array<Word, 5> words{};
  for (int i = 0; i < (draw.indices ? 5 : 4); ++i) {
    if (draw.indirect->size < 4U * (i + 1))
      throw InputError("a draw's indirect arguments are cut short");
    const auto word = exactWordAt(memory.buffer(*draw.indirect), *draw.indirect, 4 * i, 4);
    if (!word) return std::nullopt;
    words[i] = *word;
  }
  return {{words[0], words[1], words[2], draw.indices ? words[3] : 0, words[draw.indices ? 4 : 3]}};
}

// Turns a stream of vertices into primitives.
class Assembler {
 public:
  Assembler(const cmd::Draw& draw, const DrawCounts& counts,
            const std::function<void(const Assembled&)>& take)
      : topology_(draw.topology),
        firstProvokes_(draw.rasterization.provokingVertex == ProvokingVertex::First),
        take_(take),
        listed_(std::bit_ceil(
            2 * std::min<std::uint64_t>(std::uint64_t{counts.count} * counts.instanceCount,
                                        3 * kPrimitivesPerRun))) {
    run_.corners = topology_ == Topology::Points ? 1 : (topology_ <= Topology::LineLoop ? 2 : 3);
    run_.firstInstance = counts.firstInstance;
  }

  void add(VertexId next) {
    const std::uint32_t n = inStrip_++;
    if (n == 0) first_ = next;
    switch (topology_) {
      case Topology::Points: emit({next}); break;
      case Topology::Lines:
      case Topology::LineStrip:
      case Topology::LineLoop:
        if (topology_ == Topology::Lines ? n % 2 == 1 : n > 0) emit({last_, next});
        break;
      case Topology::Triangles:
        if (n % 3 == 2) emit({beforeLast_, last_, next});
        break;
      case Topology::TriangleStrip:
        // Every other one is turned round, without moving its provoking vertex.
        if (n >= 2 && n % 2 == 0) emit({beforeLast_, last_, next});
        if (n >= 2 && n % 2 == 1)
          emit(firstProvokes_ ? Corners{beforeLast_, next, last_}
                              : Corners{last_, beforeLast_, next});
        break;
      case Topology::TriangleFan:
        if (n >= 2)
          emit(firstProvokes_ ? Corners{last_, next, first_} : Corners{first_, last_, next});
        break;
    }
    beforeLast_ = std::exchange(last_, next);
  }

  void endStrip() {
    if (topology_ == Topology::LineLoop && inStrip_ > 1) emit({last_, first_});
    inStrip_ = 0;
  }

  void flush() {
    if (!run_.primitives.empty()) take_(run_);
    run_.vertices.clear();
    run_.primitives.clear();
    std::ranges::fill(listed_, 0);
  }

 private:
  using Corners = std::array<VertexId, 3>;

  std::uint32_t indexInRun(VertexId id) {
    for (Word slot = (id.vertex + id.instance * 0x10001) * 0x9e3779b1 >> 16;; ++slot) {
      std::uint16_t& entry = listed_[slot & (listed_.size() - 1)];
      if (entry == 0) {
        run_.vertices.push_back(id);
        entry = static_cast<std::uint16_t>(run_.vertices.size());
      }
      if (run_.vertices[entry - 1] == id) return entry - 1;
    }
  }

  void emit(const Corners& corners) {
    std::array<std::uint32_t, 3>& primitive = run_.primitives.emplace_back();
    for (int i = 0; i < run_.corners; ++i) primitive[i] = indexInRun(corners[i]);
    if (run_.primitives.size() == kPrimitivesPerRun) flush();
  }

  Topology topology_;
  bool firstProvokes_;
  const std::function<void(const Assembled&)>& take_;
  std::vector<std::uint16_t> listed_;  // a hash table of the run's vertices, counted from 1
  Assembled run_;
  std::uint32_t inStrip_ = 0;
  VertexId first_;
  VertexId beforeLast_;
  VertexId last_;
};

}  // namespace

bool assemble(const cmd::Draw& draw, Memory& memory,
              const std::function<void(const Assembled&)>& take) {
  const auto counts = countsOf(draw, memory);
  if (!counts) return false;
  if (std::uint64_t{counts->count} * counts->instanceCount > limits::kMaxInvocations)
    throw NotModelled("a draw of more than " + std::to_string(limits::kMaxInvocations) +
                      " vertices");
  const BufferMemory* indices = draw.indices ? &memory.buffer(draw.indices->data) : nullptr;
  const int bytes = draw.indices ? draw.indices->bytes : 4;
  if (bytes != 1 && bytes != 2 && bytes != 4)
    throw InputError("an index has " + std::to_string(bytes) + " bytes");
  if (draw.indices &&
      (std::uint64_t{counts->first} + counts->count) * bytes > draw.indices->data.size)
    throw NotModelled("a draw that reads past the end of its indices");

  Assembler assembler(draw, *counts, take);
  for (Word instance = 0; instance < counts->instanceCount && counts->count > 0; ++instance) {
    for (std::uint64_t i = counts->first; i < std::uint64_t{counts->first} + counts->count; ++i) {
      const auto index = draw.indices ? exactWordAt(*indices, draw.indices->data, i * bytes, bytes)
                                      : static_cast<Word>(i);
      if (!index) return false;
      if (draw.indices && draw.indices->restart && *index == ~Word{0} >> (32 - 8 * bytes)) {
        assembler.endStrip();
      } else {
        assembler.add({*index + counts->baseVertex, instance});
      }
    }
    assembler.endStrip();
  }
  assembler.flush();
  return true;
}

}  // namespace rp
