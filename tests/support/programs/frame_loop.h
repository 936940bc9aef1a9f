// What the test renderers have in common. They take arguments of the form NAME=VALUE:
//
//     hz       frames a second, or 0 for as many as it can (60)
//     seconds  for how long (600)
//     work     how much each frame has to draw (20)
//     log      gets when each frame began, ended and was due to begin, in nanoseconds (frames)
//
// A frame that would begin a whole period late is dropped. A file "stop" ends it early.
#pragma once

#include "load.h"
#include "os.h"

template <class Draw>
void draw_frames(const load::Options& options, Draw draw) {
    using os::raw_now;
    const std::int64_t period =
        options.number("hz", 60) == 0 ? 1 : 1'000'000'000 / options.number("hz", 60);
    std::ofstream log{options.text("log", "frames"), std::ios::app};
    draw();
    const std::int64_t start = raw_now();
    const auto end =
        start + static_cast<std::int64_t>(1e9 * std::stod(options.text("seconds", "600")));
    for (std::int64_t due = start; due < end && !std::filesystem::exists("stop");
         due = std::max(due + period, raw_now() - (raw_now() - start) % period)) {
        std::this_thread::sleep_for(std::chrono::nanoseconds{due - raw_now()});
        const std::int64_t began = raw_now();
        draw();
        log << began << ' ' << raw_now() << ' ' << due << std::endl;
    }
}
