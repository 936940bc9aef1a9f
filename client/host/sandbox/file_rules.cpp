#include "host/sandbox/file_rules.h"

#include <algorithm>
#include <charconv>
#include <sstream>
#include <string>

#include "model/base/text.h"

namespace divvy {
namespace {

struct Mount {
    std::string device;
    Path root;  // the folder of that file system which it shows
    Path point;
};

// The kernel writes a space, a tab, a new line and a backslash as in "\040".
Path mount_path(std::string text) {
    for (std::size_t at = 0; (at = text.find('\\', at)) != std::string::npos; ++at) {
        const std::string digits = text.substr(at + 1, 3);
        int code = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), code, 8);
        text.replace(at, 4, 1, static_cast<char>(code));
    }
    return text;
}

std::vector<Mount> mounts_in(std::string_view text) {
    std::vector<Mount> mounts;
    for (const std::string& line : split_lines(text)) {
        std::string id;
        std::string device;
        std::string root;
        std::string point;
        if (std::istringstream{line} >> id >> id >> device >> root >> point)
            mounts.push_back({device, mount_path(root), mount_path(point)});
    }
    return mounts;
}

Path moved(const Path& path, const Path& from, const Path& to) {
    return path == from ? to : to / path.lexically_relative(from);
}

bool is_within_any(const Path& path, const std::vector<Path>& folders) {
    return std::ranges::any_of(folders, [&](const Path& each) { return is_within(path, each); });
}

// The parts of file systems that are seen at or below the path, each with where it is seen.
std::vector<Mount> parts_shown_by(const Path& path, std::span<const Mount> mounts) {
    std::vector<Mount> parts;
    const Mount* holder = nullptr;
    for (const Mount& mount : mounts) {
        if (is_within(path, mount.point)) {
            if (holder == nullptr || is_within(mount.point, holder->point)) holder = &mount;
        } else if (is_within(mount.point, path)) {
            parts.push_back(mount);
        }
    }
    if (holder != nullptr)
        parts.push_back({holder->device, moved(path, holder->point, holder->root), path});
    return parts;
}

}  // namespace

bool FileRules::is_shut(const Path& path) const {
    return is_within_any(path, shut);
}

bool FileRules::leads_to_shut(const Path& path) const {
    return std::ranges::any_of(shut, [&](const Path& each) { return is_within(each, path); });
}

bool FileRules::may_change(const Path& path) const {
    return is_within_any(path, own) || (!is_shut(path) && !leads_to_shut(path));
}

std::vector<Path> other_places_of(std::span<const Path> paths, std::string_view mounts) {
    const std::vector<Mount> all = mounts_in(mounts);
    std::vector<Path> places;
    for (const Path& path : paths) {
        for (const Mount& part : parts_shown_by(path, all)) {
            for (const Mount& mount : all) {
                const bool shows_all = is_within(part.root, mount.root);
                if (mount.device != part.device || !(shows_all || is_within(mount.root, part.root)))
                    continue;
                Path place = shows_all ? moved(part.root, mount.root, mount.point) : mount.point;
                if (!is_within(place, path)) places.push_back(std::move(place));
            }
        }
    }
    return places;
}

}  // namespace divvy
