// Builds programs for the task's slice, and answers for it, whichever GPU the app names.
#include "gate/opencl/redirection.h"

namespace divvy::gate {
namespace {

template <class Owner>
RedirectedList list_for(Owner owner, const cl_device_id* devices, cl_uint count) {
    return {devices, count, [&](cl_device_id device) { return redirected(device, owner); }};
}

// For a function whose first arguments are a context or a program, and then a list of devices.
template <auto Entry, class Owner, class... Rest>
auto with_device_list(Owner owner, cl_uint count, const cl_device_id* devices, Rest... rest) {
    return (next().*Entry)(owner, count, list_for(owner, devices, count).data(), rest...);
}

template <auto Entry, class Owner, class... Rest>
cl_int with_one_device(Owner owner, cl_device_id device, Rest... rest) {
    return (next().*Entry)(owner, redirected(device, owner), rest...);
}

}  // namespace

void hook_programs(cl_icd_dispatch& hooks) {
// NOLINTBEGIN(bugprone-macro-parentheses): the name of a template takes none
#define REDIRECT(name, handler) \
    hooks.name = [](auto... all) { return handler<&cl_icd_dispatch::name>(all...); };
    // NOLINTEND(bugprone-macro-parentheses)
    REDIRECT(clCreateProgramWithBinary, with_device_list)
    REDIRECT(clCreateProgramWithBuiltInKernels, with_device_list)
    REDIRECT(clBuildProgram, with_device_list)
    REDIRECT(clCompileProgram, with_device_list)
    REDIRECT(clLinkProgram, with_device_list)
    REDIRECT(clGetProgramBuildInfo, with_one_device)
    REDIRECT(clGetKernelWorkGroupInfo, with_one_device)
    REDIRECT(clGetKernelSubGroupInfo, with_one_device)
#undef REDIRECT
}

}  // namespace divvy::gate
