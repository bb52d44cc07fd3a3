#include "labs/micropoly/dicer.hpp"

#include <chrono>
#include <glm/geometric.hpp>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/trig.hpp"
#include "labs/micropoly/statistics.hpp"

namespace rp::micropoly {
namespace {

constexpr std::array kSteps = {"schedule", "plan", "dice", "project", "binAndSort", "raster"};
constexpr float kControlScale = 1.001F;

template <class Work>
double millisecondsOf(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

glm::dvec3 turned(const glm::dvec3& v, const glm::dvec3& axis, double degrees) {
  const auto [sin, cos] = sinCosDegrees(degrees);
  return v * cos + glm::cross(axis, v) * sin + axis * glm::dot(axis, v) * (1 - cos);
}

}  // namespace

Camera posed(Camera camera, const Pose& pose) {
  const glm::dvec3 up = glm::normalize(camera.up);
  const glm::dvec3 back = turned(camera.eye - camera.target, up, pose.yawDegrees);
  const glm::dvec3 left = glm::normalize(glm::cross(back, up));
  camera.up = turned(up, left, pose.pitchDegrees);
  if (camera.projection == Projection::Orthographic) camera.halfHeight *= pose.distance;
  const double distance = camera.projection == Projection::Orthographic ? 1 : pose.distance;
  camera.eye = camera.target + turned(back, left, pose.pitchDegrees) * distance;
  camera.far *= std::max(1.0, distance);
  if (const std::string reason = camera.degeneracy(); !reason.empty()) throw InputError(reason);
  return camera;
}

Dicer::Dicer(std::shared_ptr<const Surfaces> surfaces, const Settings& settings)
    : surfaces_(std::move(surfaces)), settings_(settings), scheduler_(surfaces_, settings) {
  const Capacity capacity(*surfaces_, settings);
  for (Outputs* each : {&outputs_, &last_}) {
    each->plans.reserve(capacity.tasks);
    each->vertices.reserve(capacity.vertices);
    each->descriptors.reserve(capacity.cells);
  }
  outputs_.screen.reserve(capacity.vertices);
  outputs_.lists.reserve(capacity.cells);
}

void Dicer::beginFrame(const Camera& camera) {
  stepsMs_[0] = millisecondsOf([&] { scheduler_.next(camera); });
  ++frames_;
}

void Dicer::simulate() {
  outputs_.plans.swap(last_.plans);
  outputs_.vertices.swap(last_.vertices);
  outputs_.descriptors.swap(last_.descriptors);
  const StageInputs in{*surfaces_, schedule(), last_};
  const Uniforms& frame = schedule().uniforms;
  stepsMs_[1] = millisecondsOf([&] { planTasks(in, outputs_); });
  stepsMs_[2] = millisecondsOf([&] { diceTasks(in, outputs_); });
  stepsMs_[3] = millisecondsOf([&] { projectVertices(frame, outputs_); });
  stepsMs_[4] = millisecondsOf([&] { binAndSort(frame, outputs_); });
  if (settings_.raster) stepsMs_[5] = millisecondsOf([&] { rasterizeLists(frame, outputs_); });
}

void Dicer::endFrame(const Counters& counters) {
  const bool changed = scheduler_.steer(counters);
  settled_ = !changed && (!settings_.reuse || counters.diced == 0);
}

void Dicer::settle(const Camera& camera) {
  do {
    beginFrame(camera);
    simulate();
    endFrame(outputs_.counters);
  } while (!settled_);
}

Frame Dicer::drawn(const Camera& seenFrom) const {
  return drawnFrame(*surfaces_, outputs_, emptyFrame(*surfaces_, seenFrom, settings_.size),
                    settings_.checker);
}

void Dicer::beginAudit(bool faultPlanted) {
  audit_.emplace();
  exact_.reset();
  faultPlanted_ = faultPlanted;
}

void Dicer::auditStages(Outputs device) {
  compare(outputs_, std::move(device), settings_.sort, audit_.value());
  // A device that has gone wrong may never settle.
  settled_ = settled_ || firstFailure(*audit_).has_value();
}

void Dicer::auditImage(const Camera& seenFrom, const DeviceProfile& profile, const Image& device) {
  if (firstFailure(audit_.value()) || outputs_.lists.empty()) return;
  if (device.size != settings_.size)
    throw InputError("the device's frame is not the size of the scene");
  const Prediction prediction(lower(drawn(seenFrom)), profile);
  exact_ = judgeExact(prediction, device);
  foreground_ = prediction.render().image.foregroundCount();
  StageResult& result = (*audit_)[static_cast<std::size_t>(Stage::Draw)];
  result = {device.size.pixelCount(), exact_->unexplained};
  if (exact_->unexplained > 0) {
    const PixelXy pixel =
        pixelAt(std::ranges::find(exact_->causes, Cause::Unexplained) - exact_->causes.begin(),
                device.size);
    result.first = "pixel " + std::to_string(pixel.x) + ", " + std::to_string(pixel.y);
  }
  Image control = device;
  for (glm::vec4& pixel : control.colorAndId)
    pixel *= glm::vec4(kControlScale, kControlScale, kControlScale, 1);
  controlRejected_ = exactFails(prediction, control);
}

std::pair<Verdict, std::string> Dicer::outcome(std::optional<std::size_t> openEdges) const {
  if (const auto stage = audit_ ? firstFailure(*audit_) : std::nullopt) {
    const StageResult& result = (*audit_)[static_cast<std::size_t>(*stage)];
    return {Verdict::Fail,
            "The " + std::string(nameOf(*stage)) + " stage differs from the simulator in " +
                std::to_string(result.mismatches) + " of " + std::to_string(result.compared) +
                " places, first at " + result.first + "."};
  }
  if (outputs_.counters.cells > settings_.budget)
    return {Verdict::Fail, "The frame passed its budget."};
  if (surfaces_->closed && openEdges > 0U)
    return {Verdict::Fail,
            "A closed surface was diced with " + std::to_string(*openEdges) + " open edges."};
  if (outputs_.lists.empty())
    return {Verdict::Error, "Nothing is in view, so there is nothing to verify."};
  if (!audit_) return {Verdict::Pass, "The simulator ran within its budget. No GPU was checked."};
  if (!exact_) return {Verdict::Error, "The device's image has not been judged."};
  if (2 * exact_->undetermined() > foreground_) {
    return {Verdict::Error,
            "Over half of the foreground is undetermined: only wide bounds accept it. Move the "
            "near plane out."};
  }
  if (faultPlanted_) return {Verdict::Error, "The planted fault changed nothing in this frame."};
  if (!controlRejected_)
    return {Verdict::Error,
            "A colour scale of 1.001 was not rejected, so a pass would prove nothing."};
  return {Verdict::Pass,
          "Every stage equals the simulator, and every pixel matches the prediction or has a "
          "demonstrated cause."};
}

std::string Dicer::report() const {
  const auto bad = settings_.cull ? DicedMesh::BadEdges{} : DicedMesh(outputs_).badEdges();
  const auto openEdges = settings_.cull ? std::nullopt : std::optional(bad.open);
  const auto [verdict, reason] = outcome(openEdges);
  const auto failed = audit_ ? firstFailure(*audit_) : std::nullopt;
  Json json = {{"verdict", nameOf(verdict)},
               {"reason", reason},
               {"failedStage", failed ? Json(nameOf(*failed)) : Json()}};
  json.update(statisticsOf(*this));
  json["closed"] = surfaces_->closed;
  json["openEdges"] = openEdges ? Json(*openEdges) : Json();
  json["frames"] = frames_;
  json["stages"] = Json::array();
  for (std::size_t i = 0; audit_ && i < audit_->size(); ++i) {
    const StageResult& result = (*audit_)[i];
    json["stages"].push_back(
        {{"name", namesOf(Stage{})[i]},
         {"verdict",
          nameOf(result.compared == 0 ? Verdict::NotApplicable : passIf(result.mismatches == 0))},
         {"compared", result.compared},
         {"mismatches", result.mismatches}});
  }
  json["exact"] = nullptr;
  if (exact_) {
    json["exact"] = {
        {"verdict", nameOf(exact_->verdict())},   {"unexplained", exact_->unexplained},
        {"undetermined", exact_->undetermined()}, {"idMismatches", exact_->idMismatches},
        {"maxColorError", exact_->maxColorError}, {"controlRejected", controlRejected_}};
  }
  for (std::size_t i = 0; i < kSteps.size(); ++i) json["simulatorMs"][kSteps[i]] = stepsMs_[i];
  json["settings"] = toJson(settings_);
  json["notes"] = surfaces_->stage.notes;
  if (const double area = meanAreaPx(outputs_); area < settings_.targetPixel / 2) {
    json["notes"].push_back(
        "The mean area is " + shortNumber(std::round(100 * area) / 100) +
        " px², well under the target of " + shortNumber(settings_.targetPixel) +
        ". A micropolygon is never larger than its patch, or than the limits on deviation and on "
        "the normal's turn allow. Raise those limits for larger ones.");
  }
  if (bad.doubled > 0)
    json["notes"].push_back(
        std::to_string(bad.doubled) +
        " edges have more than two faces, where surfaces coincide on the lattice.");
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace rp::micropoly
