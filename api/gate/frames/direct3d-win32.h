// What the frame hook needs of the versions of Direct3D that draw into a DXGI swap chain.
#pragma once

#include <dxgi.h>

namespace divvy::gate {

// `device` is what the chain was made for: in Direct3D 12, a queue.
void note_swap_chain(IDXGISwapChain* chain, IUnknown* device);

// Hooks the calls with which nearly every frame begins.
void watch_drawing(IDXGISwapChain* chain);

// Work may wait for something that the program does later, so this wait has an end.
void finish_drawing(IDXGISwapChain* chain);

}  // namespace divvy::gate
