// divvy-gpu-use: prints each process's use of each GPU once a second, until its standard input
// ends. It has no arguments, and acts on nothing that it is sent, as the service runs it with the
// right to look at other users' processes.
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "helpers/gpu_use_service.h"
#include "host/process/terminal.h"
#include "sensors/system_sensors.h"
#include "wire/app/sensor_report.h"

int main() {
    using namespace divvy;
    using Clock = std::chrono::steady_clock;
    std::thread{[] {
        while (std::getchar() != EOF) {
        }
        std::_Exit(0);
    }}.detach();

    pass_on_services_samples();
    SensorSource users = gpu_users();
    for (;; std::this_thread::sleep_for(std::chrono::seconds{1}))
        show_now(write_sensor_sample(users(Clock::now().time_since_epoch())));
}
