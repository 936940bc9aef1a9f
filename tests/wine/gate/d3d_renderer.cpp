// Draws with Direct3D. Besides those in frame_loop.h it takes:
//
//     route  how it comes by its swap chain:
//              together  from Direct3D 11, along with the device
//              parent    from the factory behind a device of Direct3D 11, which it looks up; it
//              then
//                        calls Present1
//              twelve    from a factory of its own, for a queue of Direct3D 12
//
// Its `work` is milliseconds between a frame's first call and its Present.
#include <d3d11.h>
#include <d3d12.h>
#include <dxgi1_2.h>

#include <algorithm>
#include <array>
#include <functional>

#include "frame_loop.h"

namespace {

using load::check;

constexpr UINT side = 64;

struct Scene {
    std::function<void()> begin;
    std::function<HRESULT()> present;
};

HWND open_window() {
    return CreateWindowExW(0, L"STATIC", L"", WS_POPUP | WS_VISIBLE, 0, 0, side, side, nullptr,
                           nullptr, nullptr, nullptr);
}

std::function<void()> clearing(ID3D11Device* device, IDXGISwapChain* chain) {
    ID3D11Resource* buffer = nullptr;
    ID3D11RenderTargetView* view = nullptr;
    ID3D11DeviceContext* context = nullptr;
    check(chain->GetBuffer(0, IID_PPV_ARGS(&buffer)), "get the back buffer");
    check(device->CreateRenderTargetView(buffer, nullptr, &view), "make a view");
    device->GetImmediateContext(&context);
    return [=] { context->ClearRenderTargetView(view, std::array{0.F, 1.F, 0.F, 1.F}.data()); };
}

IDXGISwapChain1* chain_for(IDXGIFactory2* factory, IUnknown* device, DXGI_SWAP_EFFECT effect) {
    const DXGI_SWAP_CHAIN_DESC1 wanted{.Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                       .SampleDesc = {1, 0},
                                       .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                       .BufferCount = 2,
                                       .SwapEffect = effect};
    IDXGISwapChain1* chain = nullptr;
    check(factory->CreateSwapChainForHwnd(device, open_window(), &wanted, nullptr, nullptr, &chain),
          "make a swap chain");
    return chain;
}

Scene open_together() {
    const DXGI_SWAP_CHAIN_DESC wanted{.BufferDesc = {.Format = DXGI_FORMAT_R8G8B8A8_UNORM},
                                      .SampleDesc = {1, 0},
                                      .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                      .BufferCount = 1,
                                      .OutputWindow = open_window(),
                                      .Windowed = TRUE};
    IDXGISwapChain* chain = nullptr;
    ID3D11Device* device = nullptr;
    check(D3D11CreateDeviceAndSwapChain(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, nullptr, 0,
                                        D3D11_SDK_VERSION, &wanted, &chain, &device, nullptr,
                                        nullptr),
          "make a device");
    return {clearing(device, chain), [=] { return chain->Present(0, 0); }};
}

Scene open_by_parent() {
    const auto create =
        reinterpret_cast<PFN_D3D11_CREATE_DEVICE>(os::looked_up("d3d11.dll", "D3D11CreateDevice"));
    ID3D11Device* device = nullptr;
    IDXGIDevice* dxgi_device = nullptr;
    IDXGIAdapter* adapter = nullptr;
    IDXGIFactory2* factory = nullptr;
    check(create(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION,
                 &device, nullptr, nullptr),
          "make a device");
    check(device->QueryInterface(IID_PPV_ARGS(&dxgi_device)), "get DXGI's device");
    check(dxgi_device->GetAdapter(&adapter), "get the adapter");
    check(adapter->GetParent(IID_PPV_ARGS(&factory)), "get the factory");
    IDXGISwapChain1* const chain = chain_for(factory, device, DXGI_SWAP_EFFECT_DISCARD);
    const DXGI_PRESENT_PARAMETERS whole{};
    return {clearing(device, chain), [=] { return chain->Present1(0, 0, &whole); }};
}

Scene open_twelve() {
    IDXGIFactory2* factory = nullptr;
    ID3D12Device* device = nullptr;
    ID3D12CommandQueue* queue = nullptr;
    ID3D12CommandAllocator* allocator = nullptr;
    ID3D12GraphicsCommandList* list = nullptr;
    const D3D12_COMMAND_QUEUE_DESC direct{D3D12_COMMAND_LIST_TYPE_DIRECT};
    check(CreateDXGIFactory1(IID_PPV_ARGS(&factory)), "make a factory");
    check(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)),
          "make a device");
    check(device->CreateCommandQueue(&direct, IID_PPV_ARGS(&queue)), "make a queue");
    check(device->CreateCommandAllocator(direct.Type, IID_PPV_ARGS(&allocator)), "allocate");
    check(device->CreateCommandList(0, direct.Type, allocator, nullptr, IID_PPV_ARGS(&list)),
          "make a list");
    check(list->Close(), "close the list");
    IDXGISwapChain1* const chain = chain_for(factory, queue, DXGI_SWAP_EFFECT_FLIP_DISCARD);
    ID3D12CommandList* const commands = list;
    return {[=] { queue->ExecuteCommandLists(1, &commands); },
            [=] { return chain->Present(0, 0); }};
}

}  // namespace

int main(int argc, char** argv) {
    const load::Options options{argc, argv};
    const std::string route = options.text("route", "together");
    const Scene scene = route == "twelve"   ? open_twelve()
                        : route == "parent" ? open_by_parent()
                                            : open_together();
    const std::chrono::milliseconds work{options.number("work", 20)};
    draw_frames(options, [&] {
        scene.begin();
        std::this_thread::sleep_for(work);
        check(std::min(scene.present(), S_OK), "present");
    });
}
