// The driver's functions that the gate stands in for.
#pragma once

#include "gate/cuda/driver.h"

namespace divvy::gate::cuda {

using Lookup = Status(const char*, void**, int, std::uint64_t);
using LookupWithStatus = Status(const char*, void**, int, std::uint64_t, int*);
using OfNothing = Status();
using OfFlags = Status(unsigned);
using OfDevice = Status(int);
using OfHandle = Status(Handle);
using OfTwoHandles = Status(Handle, Handle);
using LaunchCooperative = Status(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                                 unsigned, Handle, void**);
using LaunchConfigured = Status(const LaunchConfig*, Handle, void**, void**);
using LaunchGrid = Status(Handle, int, int);
using LaunchGridAsync = Status(Handle, int, int, Handle);
using Copy = Status(Address, Address, std::size_t);
using CopyAsync = Status(Address, Address, std::size_t, Handle);
using CopyPeer = Status(Address, Handle, Address, Handle, std::size_t);
using CopyPeerAsync = Status(Address, Handle, Address, Handle, std::size_t, Handle);
// An array, an offset and an address, in either order, are passed alike.
using CopyArray = Status(Address, Address, Address, std::size_t);
using CopyArrayAsync = Status(Address, Address, Address, std::size_t, Handle);
using CopyBetweenArrays = Status(Handle, std::size_t, Handle, std::size_t, std::size_t);
using CopyRegion = Status(const void*);
using CopyRegionAsync = Status(const void*, Handle);
template <class Value>
using Fill = Status(Address, Value, std::size_t);
template <class Value>
using FillAsync = Status(Address, Value, std::size_t, Handle);
template <class Value>
using FillRegion = Status(Address, std::size_t, Value, std::size_t, std::size_t);
template <class Value>
using FillRegionAsync = Status(Address, std::size_t, Value, std::size_t, std::size_t, Handle);
using CopyBatch = Status(void**, void**, std::size_t*, std::size_t, void*, std::size_t*,
                         std::size_t, Handle);
using OldCopyBatch = Status(void**, void**, std::size_t*, std::size_t, void*, std::size_t*,
                            std::size_t, std::size_t*, Handle);
using RegionBatch = Status(std::size_t, void*, std::uint64_t, Handle);
using OldRegionBatch = Status(std::size_t, void*, std::size_t*, std::uint64_t, Handle);
using BeginCapture = Status(Handle, int);
using BeginCaptureToGraph = Status(Handle, Handle, const void*, const void*, std::size_t, int);
using EndCapture = Status(Handle, Handle*);
using RecordWithFlags = Status(Handle, Handle, unsigned);
using ElapsedTime = Status(float*, Handle, Handle);

}  // namespace divvy::gate::cuda

// Each has: its exported name; the name and CUDA version by which cuGetProcAddress knows it;
// whether its default stream is per thread; its number of parameters; its type; its handler in
// calls.h.
// clang-format off
#define DIVVY_HOOKED_CUDA(each) \
    each(cuGetProcAddress, cuGetProcAddress, 11030, false, 4, Lookup, look_up) \
    each(cuGetProcAddress_v2, cuGetProcAddress, 12000, false, 5, LookupWithStatus, look_up) \
    each(cuInit, cuInit, 2000, false, 1, OfFlags, init) \
    each(cuLaunchKernel, cuLaunchKernel, 4000, false, 11, LaunchKernel, kernel) \
    each(cuLaunchKernel_ptsz, cuLaunchKernel, 7000, true, 11, LaunchKernel, kernel) \
    each(cuLaunchCooperativeKernel, cuLaunchCooperativeKernel, 9000, false, 10, LaunchCooperative, kernel) \
    each(cuLaunchCooperativeKernel_ptsz, cuLaunchCooperativeKernel, 9000, true, 10, LaunchCooperative, kernel) \
    each(cuLaunchKernelEx, cuLaunchKernelEx, 11060, false, 4, LaunchConfigured, configured_kernel) \
    each(cuLaunchKernelEx_ptsz, cuLaunchKernelEx, 11060, true, 4, LaunchConfigured, configured_kernel) \
    each(cuGraphLaunch, cuGraphLaunch, 10000, false, 2, OfTwoHandles, whole) \
    each(cuGraphLaunch_ptsz, cuGraphLaunch, 10000, true, 2, OfTwoHandles, whole) \
    each(cuLaunch, cuLaunch, 2000, false, 1, OfHandle, whole) \
    each(cuLaunchGrid, cuLaunchGrid, 2000, false, 3, LaunchGrid, whole) \
    each(cuLaunchGridAsync, cuLaunchGridAsync, 2000, false, 4, LaunchGridAsync, whole) \
    each(cuMemcpy, cuMemcpy, 4000, false, 3, Copy, host_copy) \
    each(cuMemcpy_ptds, cuMemcpy, 7000, true, 3, Copy, host_copy) \
    each(cuMemcpyAsync, cuMemcpyAsync, 4000, false, 4, CopyAsync, host_copy) \
    each(cuMemcpyAsync_ptsz, cuMemcpyAsync, 7000, true, 4, CopyAsync, host_copy) \
    each(cuMemcpyHtoD_v2, cuMemcpyHtoD, 3020, false, 3, Copy, host_copy) \
    each(cuMemcpyHtoD_v2_ptds, cuMemcpyHtoD, 7000, true, 3, Copy, host_copy) \
    each(cuMemcpyHtoDAsync_v2, cuMemcpyHtoDAsync, 3020, false, 4, CopyAsync, host_copy) \
    each(cuMemcpyHtoDAsync_v2_ptsz, cuMemcpyHtoDAsync, 7000, true, 4, CopyAsync, host_copy) \
    each(cuMemcpyDtoH_v2, cuMemcpyDtoH, 3020, false, 3, Copy, download) \
    each(cuMemcpyDtoH_v2_ptds, cuMemcpyDtoH, 7000, true, 3, Copy, download) \
    each(cuMemcpyDtoHAsync_v2, cuMemcpyDtoHAsync, 3020, false, 4, CopyAsync, host_copy) \
    each(cuMemcpyDtoHAsync_v2_ptsz, cuMemcpyDtoHAsync, 7000, true, 4, CopyAsync, host_copy) \
    each(cuMemcpyDtoD_v2, cuMemcpyDtoD, 3020, false, 3, Copy, device_copy) \
    each(cuMemcpyDtoD_v2_ptds, cuMemcpyDtoD, 7000, true, 3, Copy, device_copy) \
    each(cuMemcpyDtoDAsync_v2, cuMemcpyDtoDAsync, 3020, false, 4, CopyAsync, device_copy) \
    each(cuMemcpyDtoDAsync_v2_ptsz, cuMemcpyDtoDAsync, 7000, true, 4, CopyAsync, device_copy) \
    each(cuMemcpy2D_v2, cuMemcpy2D, 3020, false, 1, CopyRegion, whole) \
    each(cuMemcpy2D_v2_ptds, cuMemcpy2D, 7000, true, 1, CopyRegion, whole) \
    each(cuMemcpy2DUnaligned_v2, cuMemcpy2DUnaligned, 3020, false, 1, CopyRegion, whole) \
    each(cuMemcpy2DUnaligned_v2_ptds, cuMemcpy2DUnaligned, 7000, true, 1, CopyRegion, whole) \
    each(cuMemcpy3D_v2, cuMemcpy3D, 3020, false, 1, CopyRegion, whole) \
    each(cuMemcpy3D_v2_ptds, cuMemcpy3D, 7000, true, 1, CopyRegion, whole) \
    each(cuMemcpy2DAsync_v2, cuMemcpy2DAsync, 3020, false, 2, CopyRegionAsync, whole) \
    each(cuMemcpy2DAsync_v2_ptsz, cuMemcpy2DAsync, 7000, true, 2, CopyRegionAsync, whole) \
    each(cuMemcpy3DAsync_v2, cuMemcpy3DAsync, 3020, false, 2, CopyRegionAsync, whole) \
    each(cuMemcpy3DAsync_v2_ptsz, cuMemcpy3DAsync, 7000, true, 2, CopyRegionAsync, whole) \
    each(cuMemcpyPeer, cuMemcpyPeer, 4000, false, 5, CopyPeer, other_copy) \
    each(cuMemcpyPeer_ptds, cuMemcpyPeer, 7000, true, 5, CopyPeer, other_copy) \
    each(cuMemcpyPeerAsync, cuMemcpyPeerAsync, 4000, false, 6, CopyPeerAsync, other_copy) \
    each(cuMemcpyPeerAsync_ptsz, cuMemcpyPeerAsync, 7000, true, 6, CopyPeerAsync, other_copy) \
    each(cuMemcpy3DPeer, cuMemcpy3DPeer, 4000, false, 1, CopyRegion, whole) \
    each(cuMemcpy3DPeer_ptds, cuMemcpy3DPeer, 7000, true, 1, CopyRegion, whole) \
    each(cuMemcpy3DPeerAsync, cuMemcpy3DPeerAsync, 4000, false, 2, CopyRegionAsync, whole) \
    each(cuMemcpy3DPeerAsync_ptsz, cuMemcpy3DPeerAsync, 7000, true, 2, CopyRegionAsync, whole) \
    each(cuMemcpyHtoA_v2, cuMemcpyHtoA, 3020, false, 4, CopyArray, other_copy) \
    each(cuMemcpyHtoA_v2_ptds, cuMemcpyHtoA, 7000, true, 4, CopyArray, other_copy) \
    each(cuMemcpyHtoAAsync_v2, cuMemcpyHtoAAsync, 3020, false, 5, CopyArrayAsync, other_copy) \
    each(cuMemcpyHtoAAsync_v2_ptsz, cuMemcpyHtoAAsync, 7000, true, 5, CopyArrayAsync, other_copy) \
    each(cuMemcpyAtoH_v2, cuMemcpyAtoH, 3020, false, 4, CopyArray, other_copy) \
    each(cuMemcpyAtoH_v2_ptds, cuMemcpyAtoH, 7000, true, 4, CopyArray, other_copy) \
    each(cuMemcpyAtoHAsync_v2, cuMemcpyAtoHAsync, 3020, false, 5, CopyArrayAsync, other_copy) \
    each(cuMemcpyAtoHAsync_v2_ptsz, cuMemcpyAtoHAsync, 7000, true, 5, CopyArrayAsync, other_copy) \
    each(cuMemcpyDtoA_v2, cuMemcpyDtoA, 3020, false, 4, CopyArray, other_copy) \
    each(cuMemcpyDtoA_v2_ptds, cuMemcpyDtoA, 7000, true, 4, CopyArray, other_copy) \
    each(cuMemcpyAtoD_v2, cuMemcpyAtoD, 3020, false, 4, CopyArray, other_copy) \
    each(cuMemcpyAtoD_v2_ptds, cuMemcpyAtoD, 7000, true, 4, CopyArray, other_copy) \
    each(cuMemcpyAtoA_v2, cuMemcpyAtoA, 3020, false, 5, CopyBetweenArrays, other_copy) \
    each(cuMemcpyAtoA_v2_ptds, cuMemcpyAtoA, 7000, true, 5, CopyBetweenArrays, other_copy) \
    each(cuMemsetD8_v2, cuMemsetD8, 3020, false, 3, Fill<std::uint8_t>, fill) \
    each(cuMemsetD8_v2_ptds, cuMemsetD8, 7000, true, 3, Fill<std::uint8_t>, fill) \
    each(cuMemsetD8Async, cuMemsetD8Async, 3020, false, 4, FillAsync<std::uint8_t>, fill) \
    each(cuMemsetD8Async_ptsz, cuMemsetD8Async, 7000, true, 4, FillAsync<std::uint8_t>, fill) \
    each(cuMemsetD2D8_v2, cuMemsetD2D8, 3020, false, 5, FillRegion<std::uint8_t>, fill) \
    each(cuMemsetD2D8_v2_ptds, cuMemsetD2D8, 7000, true, 5, FillRegion<std::uint8_t>, fill) \
    each(cuMemsetD2D8Async, cuMemsetD2D8Async, 3020, false, 6, FillRegionAsync<std::uint8_t>, fill) \
    each(cuMemsetD2D8Async_ptsz, cuMemsetD2D8Async, 7000, true, 6, FillRegionAsync<std::uint8_t>, fill) \
    each(cuMemsetD16_v2, cuMemsetD16, 3020, false, 3, Fill<std::uint16_t>, fill) \
    each(cuMemsetD16_v2_ptds, cuMemsetD16, 7000, true, 3, Fill<std::uint16_t>, fill) \
    each(cuMemsetD16Async, cuMemsetD16Async, 3020, false, 4, FillAsync<std::uint16_t>, fill) \
    each(cuMemsetD16Async_ptsz, cuMemsetD16Async, 7000, true, 4, FillAsync<std::uint16_t>, fill) \
    each(cuMemsetD2D16_v2, cuMemsetD2D16, 3020, false, 5, FillRegion<std::uint16_t>, fill) \
    each(cuMemsetD2D16_v2_ptds, cuMemsetD2D16, 7000, true, 5, FillRegion<std::uint16_t>, fill) \
    each(cuMemsetD2D16Async, cuMemsetD2D16Async, 3020, false, 6, FillRegionAsync<std::uint16_t>, fill) \
    each(cuMemsetD2D16Async_ptsz, cuMemsetD2D16Async, 7000, true, 6, FillRegionAsync<std::uint16_t>, fill) \
    each(cuMemsetD32_v2, cuMemsetD32, 3020, false, 3, Fill<std::uint32_t>, fill) \
    each(cuMemsetD32_v2_ptds, cuMemsetD32, 7000, true, 3, Fill<std::uint32_t>, fill) \
    each(cuMemsetD32Async, cuMemsetD32Async, 3020, false, 4, FillAsync<std::uint32_t>, fill) \
    each(cuMemsetD32Async_ptsz, cuMemsetD32Async, 7000, true, 4, FillAsync<std::uint32_t>, fill) \
    each(cuMemsetD2D32_v2, cuMemsetD2D32, 3020, false, 5, FillRegion<std::uint32_t>, fill) \
    each(cuMemsetD2D32_v2_ptds, cuMemsetD2D32, 7000, true, 5, FillRegion<std::uint32_t>, fill) \
    each(cuMemsetD2D32Async, cuMemsetD2D32Async, 3020, false, 6, FillRegionAsync<std::uint32_t>, fill) \
    each(cuMemsetD2D32Async_ptsz, cuMemsetD2D32Async, 7000, true, 6, FillRegionAsync<std::uint32_t>, fill) \
    each(cuMemcpyBatchAsync, cuMemcpyBatchAsync, 12080, false, 9, OldCopyBatch, batched_copy) \
    each(cuMemcpyBatchAsync_ptsz, cuMemcpyBatchAsync, 12080, true, 9, OldCopyBatch, batched_copy) \
    each(cuMemcpyBatchAsync_v2, cuMemcpyBatchAsync, 13000, false, 8, CopyBatch, batched_copy) \
    each(cuMemcpyBatchAsync_v2_ptsz, cuMemcpyBatchAsync, 13000, true, 8, CopyBatch, batched_copy) \
    each(cuMemcpy3DBatchAsync, cuMemcpy3DBatchAsync, 12080, false, 5, OldRegionBatch, batched_regions) \
    each(cuMemcpy3DBatchAsync_ptsz, cuMemcpy3DBatchAsync, 12080, true, 5, OldRegionBatch, batched_regions) \
    each(cuMemcpy3DBatchAsync_v2, cuMemcpy3DBatchAsync, 13000, false, 4, RegionBatch, batched_regions) \
    each(cuMemcpy3DBatchAsync_v2_ptsz, cuMemcpy3DBatchAsync, 13000, true, 4, RegionBatch, batched_regions) \
    each(cuStreamBeginCapture, cuStreamBeginCapture, 10000, false, 1, OfHandle, capture_start) \
    each(cuStreamBeginCapture_ptsz, cuStreamBeginCapture, 10000, true, 1, OfHandle, capture_start) \
    each(cuStreamBeginCapture_v2, cuStreamBeginCapture, 10010, false, 2, BeginCapture, capture_start) \
    each(cuStreamBeginCapture_v2_ptsz, cuStreamBeginCapture, 10010, true, 2, BeginCapture, capture_start) \
    each(cuStreamBeginCaptureToGraph, cuStreamBeginCaptureToGraph, 12030, false, 6, BeginCaptureToGraph, capture_start) \
    each(cuStreamBeginCaptureToGraph_ptsz, cuStreamBeginCaptureToGraph, 12030, true, 6, BeginCaptureToGraph, capture_start) \
    each(cuStreamEndCapture, cuStreamEndCapture, 10000, false, 2, EndCapture, capture_end) \
    each(cuStreamEndCapture_ptsz, cuStreamEndCapture, 10000, true, 2, EndCapture, capture_end) \
    each(cuStreamDestroy_v2, cuStreamDestroy, 4000, false, 1, OfHandle, stream_end) \
    each(cuStreamSynchronize, cuStreamSynchronize, 2000, false, 1, OfHandle, stream_wait) \
    each(cuStreamSynchronize_ptsz, cuStreamSynchronize, 7000, true, 1, OfHandle, stream_wait) \
    each(cuEventSynchronize, cuEventSynchronize, 2000, false, 1, OfHandle, event_wait) \
    each(cuCtxSynchronize, cuCtxSynchronize, 2000, false, 0, OfNothing, context_wait) \
    each(cuCtxSynchronize_v2, cuCtxSynchronize, 13000, false, 1, OfHandle, context_wait) \
    each(cuEventRecord, cuEventRecord, 2000, false, 2, OfTwoHandles, event_record) \
    each(cuEventRecord_ptsz, cuEventRecord, 7000, true, 2, OfTwoHandles, event_record) \
    each(cuEventRecordWithFlags, cuEventRecordWithFlags, 11010, false, 3, RecordWithFlags, event_record) \
    each(cuEventRecordWithFlags_ptsz, cuEventRecordWithFlags, 11010, true, 3, RecordWithFlags, event_record) \
    each(cuEventElapsedTime, cuEventElapsedTime, 2000, false, 3, ElapsedTime, elapsed_time) \
    each(cuEventElapsedTime_v2, cuEventElapsedTime, 12080, false, 3, ElapsedTime, elapsed_time) \
    each(cuCtxSetCurrent, cuCtxSetCurrent, 4000, false, 1, OfHandle, context_choice) \
    each(cuCtxPushCurrent_v2, cuCtxPushCurrent, 4000, false, 1, OfHandle, context_choice) \
    each(cuCtxDestroy_v2, cuCtxDestroy, 4000, false, 1, OfHandle, context_end) \
    each(cuGreenCtxDestroy, cuGreenCtxDestroy, 12040, false, 1, OfHandle, context_end) \
    each(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease, 7000, false, 1, OfDevice, context_end) \
    each(cuDevicePrimaryCtxRelease_v2, cuDevicePrimaryCtxRelease, 11000, false, 1, OfDevice, context_end) \
    each(cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset, 7000, false, 1, OfDevice, context_end) \
    each(cuDevicePrimaryCtxReset_v2, cuDevicePrimaryCtxReset, 11000, false, 1, OfDevice, context_end)
// clang-format on
