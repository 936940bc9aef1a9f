// Transfers as stock BOINC's GUI RPCs show them.
#pragma once

#include <optional>
#include <string>

#include "model/state/project.h"
#include "wire/xml/xml_writer.h"

namespace divvy {

struct TransferProgress {
    Direction direction = Direction::download;
    Bytes done;
    // These describe the current attempt, if there is one.
    std::string url;
    Bytes offset;
    std::optional<Seconds> duration;
};

void write_transfer(XmlWriter& out, const Project& project, const File& file,
                    const TransferProgress& progress, Time now);

}  // namespace divvy
