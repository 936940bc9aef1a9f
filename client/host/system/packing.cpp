#include <zlib.h>

#include <fstream>

#include "host/system/file_calls.h"
#include "host/system/guarded_path.h"

namespace divvy {
namespace {

constexpr std::size_t block_size = 1 << 16;

}  // namespace

Result<> gzip(const Path& path, const Path& packed_path) {
    const Path packed = with_suffix(packed_path, ".gz.new");
    std::ifstream in = stream_of_file(path);
    gzFile out =
        in ? gzopen(GuardedPath{packed, GuardedPath::For::writing}.path().string().c_str(), "wbe")
           : nullptr;
    if (out == nullptr) return system_failure("compress", path);
    std::vector<char> block(block_size);
    bool written = true;
    while (written && in.read(block.data(), std::ssize(block)).gcount() > 0) {
        written = gzwrite(out, block.data(), static_cast<unsigned>(in.gcount())) > 0;
    }
    if (gzclose(out) == Z_OK && written && !in.bad()) return move_file(packed, packed_path);
    const int error = errno;
    remove_path(packed);
    return system_failure("compress", path, error);
}

Result<> gunzip(const Path& packed, const Path& path, Bytes most) {
    std::ofstream out{GuardedPath{path, GuardedPath::For::writing}.path(), std::ios::binary};
    gzFile in =
        out ? gzopen(GuardedPath{packed, GuardedPath::For::reading}.path().string().c_str(), "rbe")
            : nullptr;
    if (in == nullptr) return system_failure("unpack", packed);
    std::vector<char> block(block_size);
    int count = 0;
    while ((count = gzread(in, block.data(), block_size)) > 0 &&
           out.tellp() + std::streamoff{count} <= most.count) {
        out.write(block.data(), count);
    }
    if (gzclose(in) != Z_OK || count != 0)
        return failure("{} is damaged or too long", packed.filename().string());
    return out.flush() ? Result<>{} : system_failure("write", path);
}

}  // namespace divvy
