#pragma once

#include "labs/precision/own_function.hpp"
#include "shader/evaluator.hpp"

namespace rp::precision {

// An evaluator for a shader with nothing bound, on a device with the coarsest `mediump`.
struct OwnMachine {
  OwnMachine(const OwnFunction& function, Domain domain, ShaderObserver& observer)
      : memory(commands, domain),
        stage{.shader = function.shader},
        resources(stage, memory),
        evaluator(*function.shader, resources, device, domain, &observer) {}

  // `input` gives the range of a scalar in a lane.
  template <class Input>
  void run(std::size_t lanes, Input input) {
    const std::vector<ir::Port>& ports = stage.shader->inputs;
    for (std::size_t i = 0; i < ports.size(); ++i) {
      for (std::size_t lane = 0; lane < lanes; ++lane)
        evaluator.setInput(i, static_cast<int>(lane), input(ports[i].location, lane));
    }
    evaluator.start({.lanes = firstLanes(lanes)});
    evaluator.resume();
  }

  cmd::List commands;
  Memory memory;
  cmd::Stage stage;
  Resources resources;
  Device device{.mediumPrecision = MediumPrecision::Float16};
  Evaluator evaluator;
};

}  // namespace rp::precision
