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
using CopyRegion = Status(const void*);
using CopyRegionAsync = Status(const void*, Handle);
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
    each(cuMemcpy, cuMemcpy, 4000, false, 3, Copy, blocking_copy) \
    each(cuMemcpy_ptds, cuMemcpy, 7000, true, 3, Copy, blocking_copy) \
    each(cuMemcpyAsync, cuMemcpyAsync, 4000, false, 4, CopyAsync, async_copy) \
    each(cuMemcpyAsync_ptsz, cuMemcpyAsync, 7000, true, 4, CopyAsync, async_copy) \
    each(cuMemcpyHtoD_v2, cuMemcpyHtoD, 3020, false, 3, Copy, blocking_copy) \
    each(cuMemcpyHtoD_v2_ptds, cuMemcpyHtoD, 7000, true, 3, Copy, blocking_copy) \
    each(cuMemcpyHtoDAsync_v2, cuMemcpyHtoDAsync, 3020, false, 4, CopyAsync, async_copy) \
    each(cuMemcpyHtoDAsync_v2_ptsz, cuMemcpyHtoDAsync, 7000, true, 4, CopyAsync, async_copy) \
    each(cuMemcpyDtoH_v2, cuMemcpyDtoH, 3020, false, 3, Copy, blocking_copy) \
    each(cuMemcpyDtoH_v2_ptds, cuMemcpyDtoH, 7000, true, 3, Copy, blocking_copy) \
    each(cuMemcpyDtoHAsync_v2, cuMemcpyDtoHAsync, 3020, false, 4, CopyAsync, async_copy) \
    each(cuMemcpyDtoHAsync_v2_ptsz, cuMemcpyDtoHAsync, 7000, true, 4, CopyAsync, async_copy) \
    each(cuMemcpyDtoD_v2, cuMemcpyDtoD, 3020, false, 3, Copy, async_copy) \
    each(cuMemcpyDtoD_v2_ptds, cuMemcpyDtoD, 7000, true, 3, Copy, async_copy) \
    each(cuMemcpyDtoDAsync_v2, cuMemcpyDtoDAsync, 3020, false, 4, CopyAsync, async_copy) \
    each(cuMemcpyDtoDAsync_v2_ptsz, cuMemcpyDtoDAsync, 7000, true, 4, CopyAsync, async_copy) \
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
