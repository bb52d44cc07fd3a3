#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "judge/prediction.hpp"

namespace rp {

// Looks for vertices that the device snapped to a neighbouring grid point.
//
// A vertex may move only as far as its float32 error reaches, and never by more than one step. It
// moves for every triangle that shares it, so a move must also keep every pixel that is explained
// already. Where it breaks one, the search tries to mend that pixel with further moves, and takes
// everything back if it cannot.
class LandingSearch {
 public:
  // `causes` says which pixels of `device` are still unexplained.
  LandingSearch(Prediction& prediction, const Image& device, const CauseMap& causes);

  // On success the moves stay in the prediction.
  bool explain(PixelXy pixel);

 private:
  // A vertex with the grid points it may take instead of its present one.
  struct Movable {
    VertexKey vertex;
    std::vector<glm::ivec2> choices;
  };
  struct Undo {
    VertexKey vertex;
    glm::ivec2 steps;
  };
  using Goal = std::function<bool()>;

  bool mend(PixelXy pixel, int depth);
  bool uncover(PixelXy pixel, int occludersLeft, const Goal& then);
  bool tryMoves(std::uint32_t triangle, const Goal& goal);
  bool tryMoves(std::span<const Movable> vertices, int count, const Goal& goal);
  bool keepsOtherPixels(std::size_t firstMove, int depth);
  void undoTo(std::size_t moves);

  std::vector<Movable> movableVertices(std::uint32_t triangle) const;
  std::vector<std::uint32_t> trianglesOf(const VertexKey& vertex) const;
  glm::ivec2 presentSteps(const VertexKey& vertex) const;
  bool holds(PixelXy pixel) const;

  Prediction& prediction_;
  const Image& device_;
  std::vector<bool> explained_;
  std::unordered_multimap<VertexKey, std::uint32_t, VertexKey::Hash> clippedTrianglesOfVertex_;
  std::vector<Undo> moves_;  // of the attempt under way
  int triesLeft_ = 0;
};

// True when no landing could give this pixel, so that there is no need to search.
bool isBeyondLandings(const Prediction& prediction, PixelXy pixel, const Pixel& actual);

// The vertices whose landing shapes a triangle: its corners, and those that clipping made.
std::vector<ClipVertex> verticesOf(const TriangleSetup& triangle);

}  // namespace rp
