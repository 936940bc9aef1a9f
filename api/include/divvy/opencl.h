/* The OpenCL part of Divvy's API. Include it before BOINC's headers, which hold a cut-down copy of
 * OpenCL's under the same guard. */
#ifndef DIVVY_OPENCL_H
#define DIVVY_OPENCL_H

#include <CL/cl.h>

#include "divvy/app.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The task's device, which is a sub-device where Divvy has cut one. A task that BOINC gave no GPU
 * gets a CPU device. Standalone it is the first GPU, or else the first device. Call it after
 * boinc_init. */
cl_int divvy_opencl_device(cl_platform_id* platform, cl_device_id* device);

/* Called after each launch, with its event and the part of the range that is done. Anything but 0
 * stops the range, though one more launch may have run. */
/* NOLINTNEXTLINE(modernize-use-using): this is C */
typedef cl_int (*DivvyProgress)(cl_event launch, double done, void* data);

/* Does what clEnqueueNDRangeKernel and a wait would, in launches that are cut along the last
 * dimension. get_global_id is as in one launch; get_group_id, get_num_groups, get_global_size and
 * get_global_offset are those of each part. `offset`, `local` and `progress` may be null. */
cl_int divvy_opencl_run(DivvySizer* sizer, cl_command_queue queue, cl_kernel kernel,
                        cl_uint dimensions, const size_t* offset, const size_t* global,
                        const size_t* local, DivvyProgress progress, void* data);

#ifdef __cplusplus
}
#endif

#endif
