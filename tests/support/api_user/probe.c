/* A BOINC app in C that writes to "out" what the API tells it. Its argument is one of:
 *     share  the device's units and the share, and again whenever that changes, until it is ended
 *     frame  the latency budget, once that is below the usual
 *     grid   how many items of a three-dimensional range ran once, and in how many launches
 *     yield  the seconds that one long kernel took, and those of the yield after it
 *     cuda   the status, the device, and whether the context is the primary one */
#define CL_TARGET_OPENCL_VERSION 120
#include <divvy/opencl.h>

#include <boinc_api.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { width = 8, height = 6, depth = 4000, cells = width * height * depth };

static const char* source =
    "__kernel void visit(__global int* grid, int turns) {"
    "  size_t i = (get_global_id(2) - 10) * 48 + (get_global_id(1) - 2) * 8 + get_global_id(0) - 4;"
    "  float x = i;"
    "  for (int turn = 0; turn < turns; ++turn) x = x * 0.5f + 1;"
    "  grid[i] += x < 0 ? 2 : 1;"
    "}";
static const size_t offset[] = {4, 2, 10};
static const size_t global[] = {width, height, depth};
static const size_t local[] = {4, 2, 2};

typedef struct {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem buffer;
} Grid;

static cl_device_id find_device(void) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    if (divvy_opencl_device(&platform, &device) != CL_SUCCESS) boinc_finish(2);
    return device;
}

static Grid make_grid(int* values, int turns) {
    cl_device_id device = find_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "", NULL, NULL);
    Grid grid = {clCreateCommandQueue(context, device, 0, NULL),
                 clCreateKernel(program, "visit", NULL),
                 clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, cells * sizeof(int), values, NULL)};
    clSetKernelArg(grid.kernel, 0, sizeof grid.buffer, &grid.buffer);
    clSetKernelArg(grid.kernel, 1, sizeof turns, &turns);
    return grid;
}

static void tell_shares(FILE* said) {
    cl_uint units = 0;
    clGetDeviceInfo(find_device(), CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    for (DivvyShare share = divvy_share();;) {
        fprintf(said, "%u %d %d %d %.3f %.3f %.4f\n", units, share.is_managed, share.units,
                share.device_units, share.time, share.fraction, share.longest_launch);
        fflush(said);
        if (boinc_is_standalone()) return;
        while (!divvy_share_changed(&share)) usleep(10000);
    }
}

static void await_frames(FILE* said) {
    DivvyShare share = divvy_share();
    for (; share.longest_launch >= 0.015; share = divvy_share()) usleep(1000);
    fprintf(said, "%f\n", share.longest_launch);
}

static cl_int count_launch(cl_event launch, double done, void* launches) {
    ++*(int*)launches;
    return launch != NULL && done > 0 && done <= 1 ? CL_SUCCESS : CL_INVALID_VALUE;
}

static void visit_grid(FILE* said, int* values) {
    const Grid grid = make_grid(values, 1);
    DivvySizer* sizer = divvy_sizer_new();
    int launches = 0;
    int once = 0;
    if (divvy_opencl_run(sizer, grid.queue, grid.kernel, 3, offset, global, local, count_launch,
                         &launches) != CL_SUCCESS)
        boinc_finish(3);
    clEnqueueReadBuffer(grid.queue, grid.buffer, CL_TRUE, 0, cells * sizeof(int), values, 0, NULL,
                        NULL);
    for (int i = 0; i < cells; ++i) once += values[i] == 1;
    fprintf(said, "%d %d %d\n", once, launches,
            divvy_opencl_run(sizer, grid.queue, grid.kernel, 4, NULL, global, NULL, NULL, NULL));
    divvy_sizer_free(sizer);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void time_yield(FILE* said, int* values) {
    const Grid grid = make_grid(values, 300000);
    const double began = now();
    clEnqueueNDRangeKernel(grid.queue, grid.kernel, 3, offset, global, local, 0, NULL, NULL);
    clFinish(grid.queue);
    const double ended = now();
    divvy_yield();
    fprintf(said, "%f %f\n", ended - began, now() - ended);
}

static void tell_context(FILE* said) {
    struct CUctx_st* context = NULL;
    struct CUctx_st* primary = NULL;
    int device = -1;
    int (*current_device)(int*) = NULL;
    int (*retain_primary)(struct CUctx_st**, int) = NULL;
    const int status = divvy_cuda_context(&context);
    if (status == 0) {
        void* driver = dlopen("libcuda.so.1", RTLD_NOW);
        *(void**)&current_device = dlsym(driver, "cuCtxGetDevice");
        *(void**)&retain_primary = dlsym(driver, "cuDevicePrimaryCtxRetain");
        current_device(&device);
        retain_primary(&primary, device);
    }
    fprintf(said, "%d %d %d\n", status, device, context != NULL && context == primary);
}

int main(int argc, char** argv) {
    boinc_init();
    char path[4096];
    boinc_resolve_filename("out", path, sizeof path);
    FILE* said = fopen(path, "w");
    int* values = calloc(cells, sizeof(int));
    if (argc < 2 || said == NULL || values == NULL) return 1;
    if (strcmp(argv[1], "share") == 0) tell_shares(said);
    if (strcmp(argv[1], "frame") == 0) await_frames(said);
    if (strcmp(argv[1], "grid") == 0) visit_grid(said, values);
    if (strcmp(argv[1], "yield") == 0) time_yield(said, values);
    if (strcmp(argv[1], "cuda") == 0) tell_context(said);
    fclose(said);
    free(values);
    /* boinc_finish would do the same, and then sleep for two seconds. */
    FILE* finished = fopen("boinc_finish_called", "w");
    return finished != NULL && fputs("0\n", finished) >= 0 && fclose(finished) == 0 ? 0 : 1;
}
