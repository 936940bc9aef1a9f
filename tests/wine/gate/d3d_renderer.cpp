// Draws with Direct3D 11. Besides those in frame_loop.h it takes:
//
//     route  how it comes by its swap chain:
//              together  along with the device
//              parent    from the factory behind a device whose maker it looks up; it uses Present1
//              factory   from a factory of its own, for a device that it has by way of Direct3D 10
//
// Its `work` is milliseconds between a frame's first call and its Present.
#include <d3d11.h>
#include <dxgi1_2.h>

#include <algorithm>
#include <array>
#include <functional>

#include "programs/frame_loop.h"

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

DXGI_SWAP_CHAIN_DESC windowed() {
    return {.BufferDesc = {.Format = DXGI_FORMAT_R8G8B8A8_UNORM},
            .SampleDesc = {1, 0},
            .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
            .BufferCount = 1,
            .OutputWindow = open_window(),
            .Windowed = TRUE};
}

Scene open_together() {
    const DXGI_SWAP_CHAIN_DESC wanted = windowed();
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
    const DXGI_SWAP_CHAIN_DESC1 wanted{.Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                       .SampleDesc = {1, 0},
                                       .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                       .BufferCount = 1};
    IDXGISwapChain1* chain = nullptr;
    check(factory->CreateSwapChainForHwnd(device, open_window(), &wanted, nullptr, nullptr, &chain),
          "make a swap chain");
    const DXGI_PRESENT_PARAMETERS whole{};
    return {clearing(device, chain), [=] { return chain->Present1(0, 0, &whole); }};
}

Scene open_by_factory() {
    IDXGIFactory* factory = nullptr;
    ID3D10Device* older = nullptr;
    ID3D11Device* device = nullptr;
    IDXGISwapChain* chain = nullptr;
    DXGI_SWAP_CHAIN_DESC wanted = windowed();
    check(CreateDXGIFactory1(IID_PPV_ARGS(&factory)), "make a factory");
    check(D3D10CreateDevice(nullptr, D3D10_DRIVER_TYPE_HARDWARE, nullptr, 0, D3D10_SDK_VERSION,
                            &older),
          "make a device");
    check(older->QueryInterface(IID_PPV_ARGS(&device)), "get Direct3D 11's device");
    check(factory->CreateSwapChain(device, &wanted, &chain), "make a swap chain");
    return {clearing(device, chain), [=] { return chain->Present(0, 0); }};
}

}  // namespace

int main(int argc, char** argv) {
    const load::Options options{argc, argv};
    const std::string route = options.text("route", "together");
    const Scene scene = route == "factory"  ? open_by_factory()
                        : route == "parent" ? open_by_parent()
                                            : open_together();
    const std::chrono::milliseconds work{options.number("work", 20)};
    draw_frames(options, [&] {
        scene.begin();
        std::this_thread::sleep_for(work);
        check(std::min(scene.present(), S_OK), "present");
    });
}
