#include "webgpu/lower.hpp"

#include <algorithm>

#include "webgpu/pass.hpp"
#include "webgpu/transfers.hpp"

namespace rp::webgpu {
namespace {

class Lowering {
 public:
  Lowering(const CallLog& log, DeviceContents contents, RejectedWork rejected)
      : contents_(contents), rejected_(rejected), transfers_(log, objects_.resources, writer_) {}

  void lower(const std::string& name, Field call) {
    if (name == "notModelled") throw NotModelled(call.at(1).text(""));
    if (name == "deviceContents") {
      if (contents_ == DeviceContents::Refused) {
        throw NotModelled(
            "The canonical image of a frame so late that its recording starts from what the device "
            "had computed");
      }
      warn(
          "Only the last few frames were judged: the recording starts from what the device had "
          "computed before them.");
      return;
    }
    if (name == "brokenRule") {
      warn("Some of the page's work had no effect, because " + call.at(1).text("") + ".");
      return;
    }
    if (name == "rejected") {
      if (rejected_ == RejectedWork::LeftOut)
        return warn("The device rejected some of the page's work, which is left out.");
      explainRejection(call.at(1).text(""), call.at(2));
      return;
    }
    if (create(name, call)) return;
    if (!pass_) {
      if (!beginPass(name, call) && !transfers_.lower(name, call)) {
        throw InputError("there is no such call outside a pass");
      }
    } else if (name == "end") {
      pass_->end();
      pass_.reset();
    } else if (!pass_->encode(name, call)) {
      throw InputError("there is no such call in this pass");
    }
  }

  cmd::List finish(Field header) {
    if (pass_) throw InputError("the last pass does not end");
    header["colorSpace"].choice("canvas colour space", "srgb", {"srgb"});
    header["toneMapping"].choice("canvas tone mapping", "standard", {"standard"});
    cmd::List& list = writer_.list;
    list.api = Api::WebGpu;
    list.canvasAlpha = static_cast<cmd::CanvasAlpha>(
        header["alphaMode"].choice("alpha mode", "opaque", {"opaque", "premultiplied"}));
    list.canvas = objects_.resources.image(header["canvas"], Aspect::Color, 0);
    const cmd::Image& canvas = list.images[list.canvas];
    if (canvas.samples != 1 || canvas.size.z != 1) throw InputError("the canvas is not one image");
    return std::move(list);
  }

 private:
  void warn(const std::string& sentence) {
    std::vector<std::string>& warnings = writer_.list.warnings;
    if (std::ranges::find(warnings, sentence) == warnings.end()) warnings.push_back(sentence);
  }

  bool hasInvalidShader(Field pipeline) {
    for (const auto& [member, stage] :
         {std::pair{"vertex", ir::Stage::Vertex}, std::pair{"fragment", ir::Stage::Fragment},
          std::pair{"compute", ir::Stage::Compute}}) {
      const ProgramStage program{stage, pipeline[member]};
      if (program.descriptor && !objects_.shaders.isValid(program)) return true;
    }
    return false;
  }

  // The device's word is not enough to leave work out, since a faulty one may reject valid work.
  void explainRejection(const std::string& message, Field pipelines) {
    for (std::size_t i = 0; i < pipelines.size(); ++i) {
      if (!hasInvalidShader(pipelines.at(i))) continue;
      warn("Some of the page's work had no effect, because it uses a shader that is not valid.");
      return;
    }
    throw InputError(
        "the device rejected work that the frame depends on, and whether the page or the device is "
        "at fault cannot be told. The device said: " +
        message);
  }

  // An object is written down before the first call that names it, which may be within a pass.
  bool create(const std::string& name, Field call) {
    const Field id = call.at(1);
    const Field descriptor = call.at(2);
    if (name == "createShaderModule") {
      objects_.shaders.add(id, descriptor);
    } else if (name == "createRenderPipeline") {
      objects_.renderPipelines.add(id, makeRenderPipeline(descriptor));
    } else if (name == "createComputePipeline") {
      objects_.computePipelines.add(
          id, {labelOf(descriptor), {ir::Stage::Compute, descriptor["compute"]}});
    } else if (name == "createRenderBundle") {
      objects_.bundles.add(id, call.at(3));
    } else {
      return objects_.resources.create(name, call);
    }
    return true;
  }

  bool beginPass(const std::string& name, Field call) {
    if (name == "beginRenderPass") pass_.emplace(objects_, Pass::Type::Render, call.at(1));
    if (name == "beginComputePass") pass_.emplace(objects_, Pass::Type::Compute, call.at(1));
    return pass_.has_value();
  }

  DeviceContents contents_;
  RejectedWork rejected_;
  ListWriter writer_;
  Objects objects_{writer_};
  Transfers transfers_;
  std::optional<Pass> pass_;
};

}  // namespace

cmd::List lower(const CallLog& log, DeviceContents contents, RejectedWork rejected) {
  Lowering lowering(log, contents, rejected);
  log.forEachCall(
      [&](const std::string& name, const Json& call) { lowering.lower(name, Field(call)); });
  try {
    return lowering.finish(Field(*log.header));
  } catch (const Json::exception&) {
    throw InputError("a value of the log's header has the wrong type");
  }
}

}  // namespace rp::webgpu
