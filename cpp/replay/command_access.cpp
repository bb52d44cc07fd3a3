#include "replay/command_access.hpp"

#include "shader/ir.hpp"

namespace rp {

void forEachImageRead(const cmd::Command& command, const std::function<void(cmd::ImageId)>& visit) {
  const auto visitStage = [&](const cmd::Stage& stage) {
    for (const cmd::TextureView& view : stage.bindings.textures)
      for (const cmd::ImageId level : view.levels) visit(level);
  };
  if (const auto* draw = std::get_if<cmd::Draw>(&command)) {
    visitStage(draw->vertex);
    visitStage(draw->fragment);
  } else if (const auto* dispatch = std::get_if<cmd::Dispatch>(&command)) {
    visitStage(dispatch->compute);
  } else if (const auto* blit = std::get_if<cmd::Blit>(&command)) {
    visit(blit->from.image);
  } else if (const auto* copy = std::get_if<cmd::CopyImage>(&command)) {
    visit(copy->from.image);
  } else if (const auto* between = std::get_if<cmd::CopyBetweenBufferAndImage>(&command)) {
    visit(between->region.image);
  } else if (const auto* generate = std::get_if<cmd::GenerateMipLevel>(&command)) {
    visit(generate->from);
  }
}

std::vector<cmd::Surface> targetsOf(const cmd::Draw& draw) {
  std::vector<cmd::Surface> targets(draw.colors.size());
  std::ranges::transform(draw.colors, targets.begin(), &cmd::ColorTarget::surface);
  if (draw.depth) targets.push_back(draw.depth->surface);
  if (draw.stencil) targets.push_back(draw.stencil->surface);
  return targets;
}

std::vector<cmd::Surface> targetsOf(const cmd::Command& command) {
  if (const auto* clear = std::get_if<cmd::Clear>(&command)) return {clear->surface};
  const auto* draw = std::get_if<cmd::Draw>(&command);
  return draw != nullptr ? targetsOf(*draw) : std::vector<cmd::Surface>{};
}

bool writesMoreThanTargets(const cmd::Draw& draw) {
  return !draw.feedback.empty() || (draw.fragment.shader && draw.fragment.shader->hasSideEffects);
}

void HeldResources::hold(const cmd::Command& command) {
  forEachImageRead(command, [&](cmd::ImageId image) { images_.insert(image); });
  for (const cmd::Surface& target : targetsOf(command)) images_.insert(target.image);
  const auto* draw = std::get_if<cmd::Draw>(&command);
  if (draw == nullptr) return;
  for (const cmd::Stage* stage : {&draw->vertex, &draw->fragment}) {
    for (const cmd::BufferSlice& slice : stage->bindings.buffers) buffers_.insert(slice.buffer);
  }
  for (const cmd::VertexAttribute& attribute : draw->attributes)
    buffers_.insert(attribute.data.buffer);
  if (draw->indices) buffers_.insert(draw->indices->data.buffer);
  if (draw->indirect) buffers_.insert(draw->indirect->buffer);
}

bool HeldResources::mayBeOvertakenBy(const cmd::Command& command) const {
  const auto isApart = [&](cmd::ImageId image) { return !images_.contains(image); };
  if (const auto* clear = std::get_if<cmd::Clear>(&command)) return isApart(clear->surface.image);
  if (const auto* write = std::get_if<cmd::WriteImage>(&command)) return isApart(write->to.image);
  if (const auto* observed = std::get_if<cmd::ObserveImage>(&command))
    return isApart(observed->image);
  if (const auto* generate = std::get_if<cmd::GenerateMipLevel>(&command))
    return isApart(generate->from) && isApart(generate->to);
  if (const auto* write = std::get_if<cmd::WriteBuffer>(&command))
    return !buffers_.contains(write->buffer);
  return std::holds_alternative<cmd::BeginPass>(command);
}

}  // namespace rp
