#include "inspect/pixel_history.hpp"

#include <glm/glm.hpp>
#include <set>

#include "inspect/pixel_probe.hpp"
#include "replay/command_access.hpp"

namespace rp::inspect {
namespace {

// A command that may reach the pixel, or one that the pixel is made from.
struct Reach {
  std::size_t command;
  const char* action;
  ImagePixel place;
  std::optional<ImagePixel> from;
};

bool binds(const cmd::Command& command, cmd::ImageId image, bool toStore) {
  for (const cmd::Stage* stage : cmd::stagesOf(command)) {
    if (toStore && !stage->shader->hasSideEffects) continue;
    for (const cmd::TextureView& view : stage->bindings.textures) {
      if (std::ranges::find(view.levels, image) != view.levels.end()) return true;
    }
  }
  return false;
}

bool holds(const cmd::Region& region, const ImagePixel& place) {
  const glm::dvec3 offset = glm::dvec3(place.pixel, place.layer) - glm::dvec3(region.origin);
  return region.image == place.image && glm::all(glm::greaterThanEqual(offset, glm::dvec3(0))) &&
         glm::all(glm::lessThan(offset, glm::dvec3(region.size)));
}

bool holds(const cmd::Surface& surface, const std::optional<cmd::Rect>& scissor,
           const ImagePixel& place) {
  return place.is(surface) &&
         (!scissor ||
          holds({surface.image, {scissor->origin, surface.layer}, {scissor->size, 1}}, place));
}

// The source pixel under the centre of the one that is written.
std::optional<ImagePixel> sourceOf(const cmd::List& list, const cmd::Blit& blit, glm::ivec2 pixel) {
  const glm::dvec2 to(blit.toCorners[0]);
  const glm::dvec2 from(blit.fromCorners[0]);
  const glm::dvec2 share = (glm::dvec2(pixel) + 0.5 - to) / (glm::dvec2(blit.toCorners[1]) - to);
  const glm::dvec2 source = from + share * (glm::dvec2(blit.fromCorners[1]) - from);
  const glm::ivec3 size = list.images.at(blit.from.image).size;
  if (!(share.x > 0 && share.x < 1 && share.y > 0 && share.y < 1 && source.x >= 0 &&
        source.x < size.x && source.y >= 0 && source.y < size.y))
    return std::nullopt;
  return ImagePixel{{blit.from.image, blit.from.layer}, glm::ivec2(source)};
}

std::optional<Reach> reachOf(const cmd::List& list, std::size_t index, const ImagePixel& place) {
  const cmd::Command& command = list.commands[index];
  const auto reach = [&](bool reaches, const char* action,
                         const std::optional<ImagePixel>& from = {}) -> std::optional<Reach> {
    if (!reaches) return std::nullopt;
    return Reach{index, action, place, from};
  };
  if (binds(command, place.image, true)) return reach(true, "store");
  if (const auto* draw = std::get_if<cmd::Draw>(&command)) {
    const auto isPlace = [&](const cmd::Surface& surface) { return place.is(surface); };
    return reach(std::ranges::any_of(targetsOf(*draw), isPlace), "draw");
  }
  if (const auto* clear = std::get_if<cmd::Clear>(&command))
    return reach(holds(clear->surface, clear->scissor, place), "clear");
  if (const auto* blit = std::get_if<cmd::Blit>(&command)) {
    if (!holds(blit->to, blit->scissor, place)) return std::nullopt;
    const std::optional<ImagePixel> from = sourceOf(list, *blit, place.pixel);
    return reach(from.has_value(), list.images[blit->from.image].samples > 1 ? "resolve" : "copy",
                 from);
  }
  if (const auto* copy = std::get_if<cmd::CopyImage>(&command)) {
    if (!holds({copy->to, copy->toOrigin, copy->from.size}, place)) return std::nullopt;
    const glm::ivec3 from =
        glm::ivec3(place.pixel, place.layer) - copy->toOrigin + copy->from.origin;
    return reach(true, "copy", ImagePixel{{copy->from.image, from.z}, glm::ivec2(from)});
  }
  if (const auto* write = std::get_if<cmd::WriteImage>(&command))
    return reach(holds(write->to, place), "upload");
  if (const auto* copy = std::get_if<cmd::CopyBetweenBufferAndImage>(&command))
    return reach(copy->toImage && holds(copy->region, place), "upload");
  const auto* mip = std::get_if<cmd::GenerateMipLevel>(&command);
  return reach(mip != nullptr && mip->to == place.image, "mip-level");
}

// Walks back from the end. What the pixel is only made from is followed until it was last cleared.
std::vector<Reach> reachesOf(const cmd::List& list, const ImagePixel& pixel) {
  std::vector<Reach> reaches;
  std::vector<ImagePixel> followed{pixel};
  const auto follow = [&](const ImagePixel& place) {
    if (std::ranges::find(followed, place) == followed.end()) followed.push_back(place);
  };
  for (std::size_t index = list.commands.size(); index-- > 0;) {
    std::optional<Reach> reach;
    for (std::size_t i = 0; i < followed.size() && !reach; ++i)
      reach = reachOf(list, index, followed[i]);
    if (!reach) continue;
    reaches.push_back(*reach);
    if (reach->from) follow(*reach->from);
    if (const auto* draw = std::get_if<cmd::Draw>(&list.commands[index])) {
      const auto followTested = [&](const auto& target) {
        if (target) follow({{target->surface.image, target->surface.layer}, reach->place.pixel});
      };
      followTested(draw->depth);
      followTested(draw->stencil);
    }
    if (const auto* clear = std::get_if<cmd::Clear>(&list.commands[index])) {
      const int all = clear->surface.format == TexelFormat::Stencil8 ? 0xff : cmd::kAllChannels;
      if ((clear->writeMask & all) == all && reach->place != pixel)
        std::erase(followed, reach->place);
    }
  }
  std::ranges::reverse(reaches);
  return reaches;
}

// Draws one quad of each draw, on a copy of the machine. The copy serves for the next draw too,
// unless something in between needs the pixels that were left out.
class QuadReplay {
 public:
  explicit QuadReplay(Timeline& timeline) : timeline_(timeline) {}

  // Gives false if the draw has no fragment at the pixel.
  bool describe(const Reach& reach, Json& event) {
    const auto& draw = std::get<cmd::Draw>(timeline_.list().commands[reach.command]);
    if (!catchUp(reach)) {
      machine_.reset();
      machine_ = timeline_.seek(reach.command);
      partlyDrawn_.clear();
    }
    Memory& memory = machine_->memory();
    event["before"] = samplesAt(memory, reach.place);
    PixelProbe probe(draw, reach.place, memory);
    timeline_.runOn(*machine_, reach.command, narrowedTo(draw, reach.place.pixel), &probe);
    event["after"] = samplesAt(memory, reach.place);
    event["fragments"] = probe.fragments();
    event["fragmentCount"] = probe.fragmentCount();

    position_ = reach.command + 1;
    pixel_ = reach.place.pixel;
    for (const cmd::Surface& surface : targetsOf(draw)) partlyDrawn_.insert(surface.image);
    if (draw.fragment.shader && draw.fragment.shader->hasSideEffects) machine_.reset();
    return probe.fragmentCount() > 0;
  }

 private:
  bool catchUp(const Reach& reach) {
    const std::vector<cmd::Command>& commands = timeline_.list().commands;
    const auto isRead = [&](cmd::ImageId image) {
      return binds(commands[reach.command], image, false);
    };
    const auto needsNoPixels = [](const cmd::Command& command) {
      return std::visit(
          []<class Command>(const Command&) {
            return std::is_same_v<Command, cmd::BeginPass> || std::is_same_v<Command, cmd::Clear> ||
                   std::is_same_v<Command, cmd::WriteBuffer> ||
                   std::is_same_v<Command, cmd::CopyBuffer> ||
                   std::is_same_v<Command, cmd::WriteImage> ||
                   std::is_same_v<Command, cmd::ObserveImage> ||
                   std::is_same_v<Command, cmd::ObserveBuffer>;
          },
          command);
    };
    if (!machine_ || pixel_ != reach.place.pixel || std::ranges::any_of(partlyDrawn_, isRead))
      return false;
    const auto between = std::span(commands).subspan(position_, reach.command - position_);
    if (!std::ranges::all_of(between, needsNoPixels)) return false;
    for (const cmd::Command& command : between) machine_->run(command);
    return true;
  }

  Timeline& timeline_;
  std::optional<Machine> machine_;
  std::size_t position_ = 0;
  glm::ivec2 pixel_{0};
  std::set<cmd::ImageId> partlyDrawn_;
};

Json jsonOfPlace(const cmd::List& list, const ImagePixel& place) {
  const glm::ivec2 pixel = upright(list, place.image, place.pixel);
  return {{"image", place.image}, {"layer", place.layer}, {"x", pixel.x}, {"y", pixel.y}};
}

}  // namespace

Json historyOf(Timeline& timeline, const ImagePixel& place) {
  const cmd::List& list = timeline.list();
  QuadReplay quads(timeline);
  Json events = Json::array();
  for (const Reach& reach : reachesOf(list, place)) {
    const std::string_view action = reach.action;
    Json event{
        {"command", reach.command}, {"action", action}, {"place", jsonOfPlace(list, reach.place)}};
    if (reach.from) event["from"] = jsonOfPlace(list, *reach.from);
    // A target may be larger than the others of its draw.
    const glm::ivec2 size(list.images.at(reach.place.image).size);
    if (glm::any(glm::greaterThanEqual(reach.place.pixel, size))) continue;
    if (action == "draw") {
      if (!quads.describe(reach, event)) continue;
    } else {
      event["before"] = samplesAt(timeline.seek(reach.command).memory(), reach.place);
      event["after"] = samplesAt(timeline.seek(reach.command + 1).memory(), reach.place);
      if (action == "store" && event["before"] == event["after"]) continue;
    }
    events.push_back(std::move(event));
  }
  return events;
}

Json fragmentsOf(Timeline& timeline, std::size_t command, const ImagePixel& place) {
  if (!std::holds_alternative<cmd::Draw>(timeline.list().commands.at(command)))
    return Json::array();
  Json event;
  QuadReplay(timeline).describe({command, "draw", place}, event);
  return event["fragments"];
}

}  // namespace rp::inspect
