// Usage: history-filler DIR COUNT DAYS
// Fills a data directory's history with tasks of 20 apps on 4 devices, over the last days.
#include <fmt/core.h>

#include <span>

#include "history/history_file.h"
#include "history/task_tables.h"
#include "model/base/text.h"

namespace divvy {
namespace {

FinishedTask task_number(int number, Time finished) {
    const int app = number % 20;
    const std::string device = fmt::format("ATI {}", number / 20 % 4);
    const bool fails = number % 997 == 0;
    return {.name = fmt::format("h1_{:08x}_O3aC01Cl1In0__O3AS1a_{}", 2654435761U * number, number),
            .kind = {fmt::format("https://p{}.example/", app / 4), fmt::format("p{}", app / 4),
                     fmt::format("app{}", app), 100, "opencl", device, device, "A card"},
            .outcome = fails ? TaskOutcome::failed : TaskOutcome::succeeded,
            .exit_status = fails ? 1 : 0,
            .began = finished - Seconds{9.5},
            .finished = finished,
            .wall = Seconds{9.5},
            .weighted = Seconds{9.25},
            .cpu_time = Seconds{1.25},
            .gpu_time = Seconds{8.75},
            .device_time = Seconds{9.5},
            .share = Share::from_percent(97),
            .tasks_beside = 0.5,
            .peak_memory = Bytes{1 << 28},
            .peak_video_memory = Bytes{1 << 30},
            .joules = 1900.5,
            .credit = fails ? 0 : 23.5,
            .errors = std::string(4096, 'e')};
}

Result<> fill_history(const Path& dir, int count, Seconds length) {
    constexpr int changes = 100;
    const Time start = std::chrono::system_clock::now() - length;
    HistoryFile file{dir / history_file_name, [](const Path& path) { return path; }};
    Result<> done;
    for (int change = 0; change < changes && done; ++change) {
        std::vector<FinishedTask> tasks;
        for (int number = count / changes * change; number < count / changes * (change + 1);
             ++number)
            tasks.push_back(task_number(number, start + length * number / count));
        done = file.use([&](Database& database) {
            store_settings(database, start + length * change / changes,
                           {fmt::format("max_percent = {}", change)});
            store_tasks(database, tasks);
        });
    }
    return done;
}

}  // namespace
}  // namespace divvy

int main(int argc, char** argv) {
    using namespace divvy;
    const std::span words{argv, static_cast<std::size_t>(argc)};
    const Result<> done = argc == 4
                              ? fill_history(words[1], parse_integer(words[2]).value_or(0),
                                             std::chrono::days{parse_integer(words[3]).value_or(1)})
                              : failure("usage: history-filler DIR COUNT DAYS");
    if (!done) fmt::print(stderr, "{}\n", done.error());
    return done ? 0 : 1;
}
