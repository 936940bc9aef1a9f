#include "wire/app/sensor_report.h"

#include "wire/records/fields.h"

namespace divvy {
namespace {

constexpr auto program_fields = [](auto& io, auto& program) {
    io.field("pid", program.pid);
    io.field("compute", program.compute);
    io.field("video", program.video);
    io.field("memory", program.memory);
};

constexpr auto card_use_fields = [](auto& io, auto& use) {
    io.field("pci_address", use.pci_address);
    io.field("times", use.has_times);
    io.field("all_users", use.has_all_users);
    io.flag("sampled", use.is_sampled);
    io.field("memory_used", use.memory_used);
    io.record("program", use.programs, program_fields);
};

constexpr auto sample_fields = [](auto& io, auto& sample) {
    io.flag("asleep", sample.is_asleep);
    fields::sensor_readings(io, sample.readings);
    io.field("dedicated_memory", sample.dedicated_memory);
    io.record("card", sample.uses, card_use_fields);
};

}  // namespace

std::string write_sensor_request(const SensorRequest& request) {
    return fmt::format("read{}{}{}\n", request.lets_sleep ? " idle" : "",
                       request.wants_power ? " power" : "", request.wants_use ? " use" : "");
}

SensorRequest read_sensor_request(std::string_view line) {
    return {contains(line, "idle"), contains(line, "power"), contains(line, "use")};
}

std::string write_sensor_sample(const SensorSample& sample) {
    return record_text("sample", sample, sample_fields);
}

// A driver may print something of its own between the records.
std::vector<SensorSample> take_sensor_samples(std::string& output) {
    constexpr std::string_view closing = "</sample>";
    std::vector<SensorSample> samples;
    for (std::size_t end = 0; (end = output.find(closing)) != std::string::npos;) {
        const std::string text = output.substr(0, end + closing.size());
        output.erase(0, text.size());
        const std::size_t begin = std::min(text.rfind("<sample>"), text.size());
        if (auto sample =
                parse_record<SensorSample>(text.substr(begin), "sample", "", sample_fields))
            samples.push_back(std::move(*sample));
    }
    return samples;
}

}  // namespace divvy
