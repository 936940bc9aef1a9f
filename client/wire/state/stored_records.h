// Reading one of Divvy's own files that holds a <format> and then records.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/base/result.h"
#include "wire/state/stored_error.h"
#include "wire/xml/record_reader.h"

namespace divvy {

struct StoredLayout {
    const char* file = "";
    const char* root = "";
    const char* record = "";  // where the file is one list of like records
    int format = 0;
};

template <class T, class Fields>
tl::expected<T, StoredError> read_stored(std::string text, const StoredLayout& layout,
                                         Fields fields) {
    const auto refusal = [](StoredFault fault, std::string cause) {
        return tl::unexpected<StoredError>{StoredError{fault, std::move(cause)}};
    };
    const auto document = XmlDocument::from_boinc(std::move(text), layout.root, layout.file);
    if (!document) return refusal(StoredFault::damage, document.error().text());
    Problems problems;
    RecordReader in{document->root(), problems};
    int format = 0;
    T value;
    in.field("format", format);
    fields(in, value);
    if (format > layout.format) {
        return refusal(
            StoredFault::later_format,
            fmt::format("{} is in format {}, from a later version of Divvy", layout.file, format));
    }
    if (!problems.empty()) return refusal(StoredFault::damage, problems.front().text());
    return value;
}

template <class T, class Fields>
tl::expected<std::vector<T>, StoredError> read_stored_records(std::string text,
                                                              const StoredLayout& layout,
                                                              Fields fields) {
    return read_stored<std::vector<T>>(
        std::move(text), layout,
        [&](RecordReader& in, auto& records) { in.record(layout.record, records, fields); });
}

}  // namespace divvy
