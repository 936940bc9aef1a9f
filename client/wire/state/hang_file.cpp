#include "wire/state/hang_file.h"

#include "wire/state/stored_records.h"
#include "wire/xml/xml_writer.h"

namespace divvy {
namespace {

constexpr StoredLayout hangs_layout{hang_file, "hangs", "hang", 1};

constexpr auto hang_fields = [](auto& io, auto& record) {
    io.field("project_url", record.project_url);
    io.field("app", record.app);
    io.field("gpu", record.gpu_id);
    io.field("strikes", record.strikes);
    io.field("doublings", record.doublings);
    io.field("last_hang", record.last_hang);
    io.field("task", record.tasks);
};

}  // namespace

tl::expected<std::vector<HangRecord>, StoredError> read_hangs(std::string text) {
    return read_stored_records<HangRecord>(std::move(text), hangs_layout, hang_fields);
}

std::string write_hangs(const std::vector<HangRecord>& records) {
    XmlWriter out{hangs_layout.root};
    out.field("format", hangs_layout.format);
    out.record(hangs_layout.record, records, hang_fields);
    return out.finish();
}

}  // namespace divvy
