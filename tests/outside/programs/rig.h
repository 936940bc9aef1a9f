// What the OpenCL programs of tests/outside share: a device, one kernel, and ways to queue it.
#pragma once

#include <CL/cl.h>

#include <array>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace outside {

using Events = std::vector<cl_event>;

// Ends the program unless the status is CL_SUCCESS.
void check(cl_int status, const char* action);
// Prints one line of the answer, which must be the same with and without the gate.
void say(const std::string& what, long long value);

template <class T, class Query, class Object>
T info(Query query, Object object, cl_uint name) {
    std::array<T, 1> value{};
    check(query(object, name, sizeof value, value.data(), nullptr), "query");
    return value[0];
}

template <class T>
cl_uint length_of(const std::vector<T>& list) {
    return static_cast<cl_uint>(list.size());
}

// The program's arguments of the form NAME=NUMBER.
class Options {
public:
    explicit Options(const std::vector<std::string>& words);
    int number(const std::string& name, int usual) const;

private:
    std::map<std::string, int> values_;
};

cl_platform_id first_platform();
cl_device_id first_device();
cl_program build_program(cl_context context, const std::vector<cl_device_id>& devices);

struct Rig {
    Rig();
    Rig(cl_context its_context, cl_device_id its_device, cl_program its_program);

    cl_command_queue queue(cl_command_queue_properties properties = 0) const;
    cl_mem buffer(std::size_t bytes) const;
    cl_event user_event() const;

    cl_device_id device;
    cl_context context;
    cl_program program;
};

// A kernel and the buffer that it changes. The answer depends on how many launches have run, on
// their lengths and on their order.
class Job {
public:
    // One CPU thread needs roughly that long for a launch.
    Job(const Rig& rig, int microseconds);

    // Changes only an argument of the kernel, and not its size.
    void shorten_to(int microseconds);
    void launch(cl_command_queue queue, const Events& after = {}, cl_event* event = nullptr) const;
    void launch_many(cl_command_queue queue, int count) const;
    cl_event launch_with_event(cl_command_queue queue, const Events& after = {}) const;
    // By a blocking read.
    cl_uint answer(cl_command_queue queue) const;

    cl_kernel kernel() const { return kernel_; }
    cl_mem buffer() const { return buffer_; }

private:
    std::size_t groups_ = 1;
    cl_kernel kernel_ = nullptr;
    cl_mem buffer_ = nullptr;
};

void finish(cl_command_queue queue);
void flush(cl_command_queue queue);
void wait_for(cl_event event);
void complete(cl_event user_event);
cl_int status_of(cl_event event);
// The driver calls it, on a thread of its choice, once the event is complete.
void on_completion(cl_event event, std::function<void()> action);

using Modes = std::map<std::string, void (*)(const Options&)>;

Modes user_event_modes();
Modes callback_modes();
Modes lifetime_modes();
Modes error_modes();
Modes device_modes();
Modes load_modes();

}  // namespace outside
