#include "wire/state/gpu_history_file.h"

#include "model/base/text.h"
#include "wire/gui_rpc/gpu_rpc.h"

namespace divvy {
namespace {

constexpr const char* gpu_history_root = "gpu_history";
constexpr int gpu_history_format = 1;

}  // namespace

Result<std::vector<GpuHistory>> read_gpu_history_file(std::string text) {
    const auto document =
        XmlDocument::from_boinc(std::move(text), gpu_history_root, gpu_history_file);
    if (!document) return error_of(document);
    if (parse_integer(document->root().child("format").text()) != gpu_history_format) {
        return failure("{} is in a format that this version of Divvy does not know",
                       gpu_history_file);
    }
    return read_gpu_histories(document->root());
}

std::string write_gpu_history_file(const std::vector<GpuHistory>& histories) {
    XmlWriter out{gpu_history_root};
    out.field("format", gpu_history_format);
    write_gpu_histories(out, histories);
    return out.finish();
}

}  // namespace divvy
