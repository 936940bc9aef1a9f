#include "model/state/app.h"

#include <algorithm>
#include <utility>

#include "model/base/text.h"

namespace divvy {

bool AppVersion::needs_virtualiser() const {
    return is_virtual() || std::ranges::any_of(files, [](const FileRef& ref) {
               return ref.main_program && (ref.file_name.starts_with("vboxwrapper") ||
                                           ref.file_name.starts_with("docker_wrapper"));
           });
}

bool AppVersion::api_at_least(int major, int minor) const {
    const std::string dotted = api_version + '.';
    const std::pair built_on{parse_integer(dotted.substr(0, dotted.find('.'))).value_or(0),
                             parse_integer(between(dotted, ".", ".").value_or("")).value_or(0)};
    return built_on >= std::pair{major, minor};
}

}  // namespace divvy
