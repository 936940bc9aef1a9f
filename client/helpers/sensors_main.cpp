// divvy-sensors: answers each line of its standard input with a sample, and ends with that input.
//
//     cpu                    the CPUs' temperature
//     card PCI_ADDRESS TYPE  one card's sensors
#include <cstdlib>
#include <iostream>

#include "host/process/terminal.h"
#include "model/config/gpu.h"
#include "sensors/card_reader.h"

namespace divvy {
namespace {

void answer_with(const std::function<SensorSample(const SensorRequest&, Seconds)>& read) {
    for (std::string line; std::getline(std::cin, line);) {
        const Seconds now = std::chrono::steady_clock::now().time_since_epoch();
        show_now(write_sensor_sample(read(read_sensor_request(line), now)));
    }
}

void run(std::vector<std::string> words) {
    words.resize(3);
    if (words[0] == "cpu") {
        SensorSource cpus = cpu_sensors();
        return answer_with([&](const SensorRequest&, Seconds now) { return cpus(now); });
    }
    CardReader card = CardReader::of(words[1], words[2] == nvidia_type);
    answer_with([&](const SensorRequest& request, Seconds now) { return card.read(request, now); });
    // Some drivers hang when they are closed.
    std::_Exit(0);
}

}  // namespace
}  // namespace divvy

int main(int argc, char** argv) {
    divvy::run({argv + 1, argv + argc});
}
