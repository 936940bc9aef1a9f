#include "host/app/run_mark.h"

#include <span>
#include <sstream>

#include "host/app/slot.h"
#include "model/base/text.h"

namespace divvy {
namespace {

constexpr std::string_view run_mark_header = "divvy-run 1";

std::string checksums_of(const TaskPlaces& places) {
    std::string checksums = checksum_of(places.slot / slot_file::finish);
    for (const Path& output : places.outputs) checksums += ' ' + checksum_of(output);
    return checksums;
}

}  // namespace

// Each field ends with a zero byte, which no path holds.
Result<> write_run_mark(const RunMark& mark, Durability durability) {
    const Path path = mark.places.slot / slot_file::run_mark;
    std::string text = fmt::format("{1}{0}{2}{0}", '\0', run_mark_header, mark.client_pid);
    for (const Path& output : mark.places.outputs)
        text += (output.empty() ? "" : output.lexically_relative(mark.places.slot).string()) + '\0';
    return durability == Durability::on_disk ? replace_file(path, text) : write_file(path, text);
}

std::optional<RunMark> read_run_mark(const Path& slot) {
    if (!path_exists(slot / slot_file::run_mark)) return std::nullopt;
    std::istringstream in{text_of_file(slot / slot_file::run_mark)};
    std::vector<std::string> fields;
    for (std::string field; std::getline(in, field, '\0');) fields.push_back(field);
    if (fields.size() < 2 || fields[0] != run_mark_header) return RunMark{{slot}};
    RunMark mark{{slot}, parse_integer(fields[1]).value_or(0)};
    for (const std::string& output : std::span{fields}.subspan(2))
        mark.places.outputs.push_back(output.empty() ? Path{} : (slot / output).lexically_normal());
    return mark;
}

void close_run(const std::optional<RunMark>& mark) {
    if (!mark) return;
    const TaskPlaces& places = mark->places;
    if (path_exists(places.slot / slot_file::finish)) {
        append_to_file(places.slot / slot_file::run_mark, checksums_of(places));
    } else if (flush_task_files(places, list_task_files(places))) {
        remove_path(places.slot / slot_file::run_mark);
    }
}

bool is_finish_whole(const TaskPlaces& places, const std::vector<Path>& sealed) {
    TaskPlaces now = places;
    for (std::size_t i = 0; i < now.outputs.size(); ++i) {
        const Path unpacked = unpacked_output(places.slot, i);
        if (path_exists(unpacked)) {
            now.outputs[i] = unpacked;
        } else if (!path_exists(now.outputs[i])) {
            now.outputs[i] = sealed[i];
        }
    }
    return text_of_file(places.slot / slot_file::run_mark).ends_with('\0' + checksums_of(now));
}

}  // namespace divvy
