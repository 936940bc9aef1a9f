#include "wire/state/slot_gpus.h"

#include "model/base/text.h"
#include "wire/xml/record_reader.h"
#include "wire/xml/xml_writer.h"

namespace divvy {
namespace {

constexpr int slot_gpus_format = 1;

struct Record {
    int format = 0;
    int client_pid = 0;
    std::vector<std::string> gpu_ids;
};

constexpr auto slot_gpus_fields = [](auto& io, auto& record) {
    io.field("format", record.format);
    io.field("client_pid", record.client_pid);
    io.field("gpu", record.gpu_ids);
};

}  // namespace

std::string write_slot_gpus(const std::vector<std::string>& gpu_ids, int client_pid) {
    XmlWriter out{"gpus"};
    const Record record{slot_gpus_format, client_pid, gpu_ids};
    slot_gpus_fields(out, record);
    return out.finish();
}

std::vector<std::string> read_slot_gpus(std::string record, std::string init_data,
                                        std::span<const Gpu> gpus) {
    const auto told =
        XmlDocument::from_boinc(std::move(init_data), "app_init_data", "init_data.xml");
    if (!told) return {};
    const auto value = [&](std::string_view name) { return told->root().child(name).text(); };
    if (const auto own = XmlDocument::from_boinc(std::move(record), "gpus", "divvy_gpus.xml")) {
        Problems problems;
        const auto read = read_record<Record>(own->root(), problems, slot_gpus_fields);
        if (read.format == slot_gpus_format &&
            read.client_pid == parse_integer(value("client_pid"))) {
            return read.gpu_ids;
        }
    }
    for (const Gpu& gpu : gpus) {
        if (gpu.type == value("gpu_type") && gpu.number == parse_integer(value("gpu_device_num"))) {
            return {gpu.id};
        }
    }
    return {};
}

}  // namespace divvy
