#include "wire/hang_file.h"

#include "wire/record_reader.h"
#include "wire/xml_writer.h"

namespace divvy {
namespace {

constexpr int hangs_format = 1;

constexpr auto hang_fields = [](auto& io, auto& record) {
    io.field("project_url", record.project_url);
    io.field("app", record.app);
    io.field("gpu", record.gpu_id);
    io.field("strikes", record.strikes);
    io.field("doublings", record.doublings);
    io.field("last_hang", record.last_hang);
};

}  // namespace

tl::expected<std::vector<HangRecord>, StoredError> read_hangs(std::string text) {
    const auto refusal = [](StoredFault fault, std::string cause) {
        return tl::unexpected<StoredError>{{fault, std::move(cause)}};
    };
    const auto document = XmlDocument::from_boinc(std::move(text), "hangs", hang_file);
    if (!document) return refusal(StoredFault::damage, document.error().text());
    Problems problems;
    RecordReader in{document->root(), problems};
    int version = 0;
    std::vector<HangRecord> records;
    in.field("format", version);
    in.record("hang", records, hang_fields);
    if (version > hangs_format) {
        return refusal(
            StoredFault::later_format,
            fmt::format("{} is in format {}, from a later version of Divvy", hang_file, version));
    }
    if (!problems.empty()) return refusal(StoredFault::damage, problems.front().text());
    return records;
}

std::string write_hangs(const std::vector<HangRecord>& records) {
    XmlWriter out{"hangs"};
    out.field("format", hangs_format);
    out.record("hang", records, hang_fields);
    return out.finish();
}

}  // namespace divvy
