/* Lets a BOINC app know its share of a GPU and keep its kernels short. Use it beside libboinc.
 * Under any other client, and standalone, the app has the whole device.
 *
 * Any thread may call these functions, but a DivvySizer serves one thread at a time. */
#ifndef DIVVY_APP_H
#define DIVVY_APP_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using): this is C */

/* The slice in which the task runs, together with any others of its batch. */
typedef struct DivvyShare {
    int is_managed;        /* 0 unless Divvy's gate is in the process; the next two are then 0 */
    int units;             /* the compute units that the task's kernels run on */
    int device_units;      /* those of the whole GPU */
    double time;           /* the part of the time in which they may run, up to 1 */
    double fraction;       /* of the whole GPU, up to 1 */
    double longest_launch; /* the desktop's latency budget, in seconds */
} DivvyShare;

DivvyShare divvy_share(void);

/* Brings `known` up to date, and says whether the units, time or fraction have changed. It is
 * cheap, so ask between any two kernels. */
int divvy_share_changed(DivvyShare* known);

/* Call it between kernels. It ends the task's turn if another is waiting, and sleeps until the
 * share and the desktop's frames allow more work. */
void divvy_yield(void);

/* Learns how long one kernel takes for each item. Keep it from one range to the next. */
typedef struct DivvySizer DivvySizer;

/* Null if there is no memory. */
DivvySizer* divvy_sizer_new(void);
void divvy_sizer_free(DivvySizer* sizer);

/* How many of the `remaining` items the next launch should have: a multiple of `granule`, or all
 * of them. A good granule is one work-group for each compute unit. */
size_t divvy_next_launch(DivvySizer* sizer, size_t remaining, size_t granule);

/* The same for one launch more, to be queued behind the one under way so that the device does not
 * idle between them. It gives 0 if there is no room for one just now. */
size_t divvy_launch_behind(DivvySizer* sizer, size_t remaining, size_t granule);

/* Call it as soon as the launch under way has ended. One behind it is then under way. */
void divvy_launch_done(DivvySizer* sizer);

/* Computes those items and waits for their end. Anything but 0 stops the range. */
typedef int (*DivvyLaunch)(size_t first, size_t count, void* data);

/* Cuts the items from 0 to `count` into launches. Gives 0, or what stopped it. */
int divvy_run_range(DivvySizer* sizer, size_t count, size_t granule, DivvyLaunch launch,
                    void* data);

struct CUctx_st;

/* Makes the task's CUDA context current on this thread, for the runtime's calls too, and gives it.
 * Call it after boinc_init. The result is a CUresult: 100 (no device) without a driver. */
int divvy_cuda_context(struct CUctx_st** context);

/* NOLINTEND(modernize-use-using) */

#ifdef __cplusplus
}
#endif

#endif
