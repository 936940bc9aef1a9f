// The element names of those of Divvy's own records that several files or replies have.
#pragma once

#include <type_traits>

#include "model/base/units.h"
#include "wire/xml/record_reader.h"
#include "wire/xml/xml_writer.h"

namespace divvy::fields {

// Stock BOINC skips these.
inline constexpr auto tally = [](auto& io, auto& record) {
    if constexpr (std::is_const_v<std::remove_reference_t<decltype(record)>>) {
        if (record.ran == Seconds{0}) return;
    }
    io.field("divvy_began", record.began);
    io.field("divvy_earlier", record.earlier);
    io.field("divvy_ran", record.ran);
    io.field("divvy_redone", record.redone);
    io.field("divvy_share", record.share);
    io.field("divvy_beside", record.beside);
    io.field("divvy_batch", record.batch);
    io.field("divvy_mixed", record.mixed);
    io.field("divvy_device", record.device);
    io.field("divvy_busy", record.busy);
    io.field("divvy_batch_busy", record.batch_busy);
    io.field("divvy_joules", record.joules);
    io.field("divvy_metered", record.metered);
    io.field("divvy_video_memory", record.video_memory);
};

inline constexpr auto work_sums = [](auto& io, auto& sums) {
    io.field("tasks", sums.count);
    io.field("work", sums.work);
    io.field("time", sums.time);
    io.field("work_squares", sums.work_squares);
    io.field("time_squares", sums.time_squares);
    io.field("products", sums.products);
};

}  // namespace divvy::fields
