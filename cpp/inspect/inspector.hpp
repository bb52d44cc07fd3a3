#pragma once

#include <map>

#include "inspect/image_view.hpp"
#include "inspect/timeline.hpp"
#include "snapshot/summary.hpp"

// Answers the frame debugger's questions about one frame, as the canonical device draws it.
// web/page/debugger/protocol.ts declares the shape of each question and answer. Pixels are counted
// in the upright picture, and a question that names what does not exist is an InputError.
namespace rp::inspect {

class FrameInspector {
 public:
  // Gets how many commands have run, of how many are needed.
  using Progress = std::function<void(std::size_t done, std::size_t needed)>;

  explicit FrameInspector(cmd::List list, Progress progress = {});
  FrameInspector(const FrameInspector&) = delete;
  FrameInspector& operator=(const FrameInspector&) = delete;

  // The passes, steps and images. It replays nothing.
  Json outline() const;
  // They hold for all the answers that follow.
  void setEdits(const Json& edits);

  // A step's state, targets, textures, shaders, and uniforms as they were before any edit of it.
  Json details(std::size_t step);
  // Of an image after a step, or after the whole frame.
  ShownImage image(const Json& question);
  Json texel(const Json& question);
  // Of the step's first target. It is empty if it has none.
  Picture thumbnail(std::size_t step);
  // The canvas as a page shows it: as replayed, and as the device drew it, if that was recorded.
  Picture canvas();
  std::optional<Picture> deviceCanvas() const;

  Json history(const Json& question);
  // Those of one step at a pixel of its target.
  Json fragments(const Json& question);
  // Null if there is no such fragment.
  Json shaderValues(const Json& question);

  const Timeline& timeline() const { return timeline_; }
  // Null for a command that is no step, such as an upload.
  Json stepOf(std::size_t command) const;

 private:
  const snapshot::Step& stepAt(std::size_t step) const;
  Memory& memoryAfter(const Json& step);
  ImagePixel placeOf(const Json& question) const;
  Json factsOf(std::size_t step) const;
  Json sourcesOf(std::size_t step, Json place) const;
  void noteReplayed(std::size_t command, std::size_t goal, Memory& memory);
  Picture drawThumbnail(std::size_t step, Memory& memory) const;

  cmd::List list_;
  Progress progress_;
  Timeline timeline_;
  std::vector<snapshot::Step> steps_;
  std::map<std::size_t, std::size_t> stepOfCommand_;
  std::map<std::size_t, Picture> thumbnails_;  // by step
};

}  // namespace rp::inspect
