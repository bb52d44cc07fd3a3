#pragma once

#include <functional>

#include "frame/capture.hpp"

// The ways in which another renderer's matrices go wrong. It may keep its projection, view and
// model apart, or multiply any of them first, so one fault has several forms.
namespace rp {

using VisitFrame = std::function<void(Frame)>;

void forEachTransposition(const Capture& capture, const VisitFrame& visit);

// Nothing is visited unless float32 is too coarse for the frame's distance from the origin.
void forEachFloat32Product(const Capture& capture, const VisitFrame& visit);
bool isFarFromOrigin(const Capture& capture);

}  // namespace rp
