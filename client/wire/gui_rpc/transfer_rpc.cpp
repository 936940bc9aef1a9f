// Transfers as stock BOINC's GUI RPCs show them.
#include "wire/gui_rpc/status_rpc.h"

#include <algorithm>

namespace divvy {

void write_transfer(XmlWriter& out, const Project& project, const File& file,
                    const TransferProgress& progress, Time now) {
    const auto real = [](Bytes bytes) { return static_cast<double>(bytes.count); };
    out.open("file_transfer");
    out.text("project_url", project.url);
    out.text("project_name", project.name);
    out.text("name", file.name);
    out.field("nbytes", real(file.size));
    out.field("max_nbytes", real(file.max_size));
    out.field("status", file.status());
    out.open("persistent_file_xfer");
    out.field("num_retries", file.backoff().failures);
    const Time since = file.backoff().failures > 0 ? file.backoff().since
                                                   : now - progress.duration.value_or(Seconds{});
    out.field("first_request_time", since);
    out.field("next_request_time", std::max(since, file.backoff().not_before));
    out.field("time_so_far", progress.duration.value_or(Seconds{}));
    out.field("last_bytes_xferred", real(progress.done));
    out.field("is_upload", progress.direction == Direction::upload);
    out.close();
    if (progress.duration) {
        const double moved = real(progress.done) - real(progress.offset);
        const double speed = moved > 0 ? moved / progress.duration->count() : 0;
        out.open("file_xfer");
        out.field("estimated_xfer_time_remaining",
                  speed > 0 ? std::max(0.0, real(file.size) - real(progress.done)) / speed : 0);
        out.field("bytes_xferred", real(progress.done));
        out.field("file_offset", real(progress.offset));
        out.field("xfer_speed", speed);
        out.text("url", progress.url);
        out.close();
    }
    const Seconds pause = project.transfers_paused_until(progress.direction) - now;
    if (pause > Seconds{0}) out.field("project_backoff", pause);
    out.close();
}

}  // namespace divvy
