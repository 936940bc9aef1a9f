// The OpenCL functions through which the gate follows commands, each with its number of parameters.
#pragma once

// clang-format off
#define DIVVY_HOOKED_COMMANDS(each) \
    each(clEnqueueNDRangeKernel, 9) each(clEnqueueTask, 5) each(clEnqueueNativeKernel, 10) \
    each(clSetKernelArg, 4) each(clGetExtensionFunctionAddressForPlatform, 2) \
    each(clEnqueueReadBuffer, 9) each(clEnqueueWriteBuffer, 9) each(clEnqueueCopyBuffer, 9) \
    each(clEnqueueReadBufferRect, 14) each(clEnqueueWriteBufferRect, 14) \
    each(clEnqueueCopyBufferRect, 13) each(clEnqueueFillBuffer, 9) \
    each(clEnqueueReadImage, 11) each(clEnqueueWriteImage, 11) each(clEnqueueCopyImage, 9) \
    each(clEnqueueCopyImageToBuffer, 9) each(clEnqueueCopyBufferToImage, 9) \
    each(clEnqueueFillImage, 8) \
    each(clEnqueueMapBuffer, 10) each(clEnqueueMapImage, 12) each(clEnqueueUnmapMemObject, 6) \
    each(clEnqueueMigrateMemObjects, 7) \
    each(clEnqueueSVMMemcpy, 8) each(clEnqueueSVMMemFill, 8) each(clEnqueueSVMMap, 8) \
    each(clEnqueueSVMUnmap, 5) each(clEnqueueSVMFree, 8) each(clEnqueueSVMMigrateMem, 8) \
    each(clEnqueueMarkerWithWaitList, 4) each(clEnqueueBarrierWithWaitList, 4) \
    each(clEnqueueMarker, 2) each(clEnqueueBarrier, 1) each(clEnqueueWaitForEvents, 3) \
    each(clCreateUserEvent, 2) each(clSetUserEventStatus, 2) each(clSetEventCallback, 4) \
    each(clFinish, 1) each(clWaitForEvents, 2) each(clRetainCommandQueue, 1) \
    each(clReleaseCommandQueue, 1)
// clang-format on
