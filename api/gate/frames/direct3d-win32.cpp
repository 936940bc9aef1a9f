#include "gate/frames/direct3d-win32.h"

#include <d3d11.h>
#include <d3d12.h>

#include "gate/frames/com-win32.h"
#include "gate/frames/frame_link.h"
#include "gate/frames/method_hook.h"

namespace divvy::gate {
namespace {

constexpr Nanoseconds longest_finish = second / 4;

// Direct3D 12 has no way from a swap chain to its queue, so the chain holds it under this key.
constexpr GUID queue_key{0x6d1f3c52, 0x84b7, 0x4e0a, {0x9b, 0x31, 0xd1, 0x77, 0x79, 0x5e, 0x2c, 8}};

constexpr auto drawing = [](auto real, auto... arguments) {
    note_drawing();
    real(arguments...);
};

bool find_queue(IDXGISwapChain* chain, ID3D12CommandQueue** queue) {
    UINT size = sizeof(void*);
    return SUCCEEDED(chain->GetPrivateData(queue_key, &size, queue)) && *queue != nullptr;
}

bool find_context(IDXGISwapChain* chain, ID3D11DeviceContext** context) {
    Com<ID3D11Device> device;
    if (FAILED(chain->GetDevice(IID_PPV_ARGS(&device)))) return false;
    device->GetImmediateContext(context);
    return *context != nullptr;
}

void watch(ID3D11DeviceContext* context) {
    using Context = ID3D11DeviceContext;
    MethodHook<&Context::DrawIndexed, drawing>::install(context);
    MethodHook<&Context::Draw, drawing>::install(context);
    MethodHook<&Context::OMSetRenderTargets, drawing>::install(context);
    MethodHook<&Context::Dispatch, drawing>::install(context);
    MethodHook<&Context::RSSetViewports, drawing>::install(context);
    MethodHook<&Context::ClearRenderTargetView, drawing>::install(context);
    MethodHook<&Context::ClearDepthStencilView, drawing>::install(context);
    MethodHook<&Context::ExecuteCommandList, drawing>::install(context);
}

void await(FunctionRef<bool()> is_done) {
    const Nanoseconds deadline = monotonic_now() + longest_finish;
    while (!is_done() && monotonic_now() < deadline) nap(100 * microsecond);
}

// Present uses the immediate context too, so the program keeps its other threads off it meanwhile.
void finish(ID3D11DeviceContext* context) {
    Com<ID3D11Device> device;
    Com<ID3D11Query> query;
    const D3D11_QUERY_DESC event{D3D11_QUERY_EVENT, 0};
    context->GetDevice(&device);
    if (FAILED(device->CreateQuery(&event, &query))) return;
    context->End(query.get());
    context->Flush();
    await([&] { return context->GetData(query.get(), nullptr, 0, 0) != S_FALSE; });
}

// A fence that is still to be signalled may not be destroyed.
void finish(ID3D12CommandQueue* queue) {
    Com<ID3D12Device> device;
    Com<ID3D12Fence> fence;
    if (FAILED(queue->GetDevice(IID_PPV_ARGS(&device))) ||
        FAILED(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence))) ||
        FAILED(queue->Signal(fence.get(), 1))) {
        return;
    }
    await([&] { return fence->GetCompletedValue() != 0; });
    if (fence->GetCompletedValue() == 0) fence->AddRef();
}

}  // namespace

void note_swap_chain(IDXGISwapChain* chain, IUnknown* device) {
    Com<ID3D12CommandQueue> queue;
    if (device != nullptr && SUCCEEDED(device->QueryInterface(IID_PPV_ARGS(&queue))))
        chain->SetPrivateDataInterface(queue_key, queue.get());
}

void watch_drawing(IDXGISwapChain* chain) {
    if (Com<ID3D12CommandQueue> queue; find_queue(chain, &queue)) {
        MethodHook<&ID3D12CommandQueue::ExecuteCommandLists, drawing>::install(queue.get());
    } else if (Com<ID3D11DeviceContext> context; find_context(chain, &context)) {
        watch(context.get());
    }
}

void finish_drawing(IDXGISwapChain* chain) {
    if (Com<ID3D12CommandQueue> queue; find_queue(chain, &queue)) {
        finish(queue.get());
    } else if (Com<ID3D11DeviceContext> context; find_context(chain, &context)) {
        finish(context.get());
    }
}

}  // namespace divvy::gate
