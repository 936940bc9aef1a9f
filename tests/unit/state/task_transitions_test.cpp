// Where each event leads from each state of a task.
#include <gmock/gmock.h>

#include <map>
#include "effects_text.h"
#include "scenario.h"
#include "wire/state/journal.h"

namespace divvy::task_table {
namespace {

using namespace std::chrono_literals;
using namespace task_state;
using namespace task_event;

const std::map<std::string, TaskState>& states() {
    static const std::map<std::string, TaskState> all{
        {"Downloading", Downloading{{.progress = Progress{}}}},
        {"Ready", Ready{{.progress = Progress{}}}},
        {"Running", Running{Progress{}}},
        {"CheckingGpu", CheckingGpu{Progress{}}},
        {"Finishing", Finishing{Progress{}}},
        {"Uploading", Uploading{}},
        {"ReadyToReport", ReadyToReport{}},
        {"Reported", Reported{}}};
    return all;
}

// Each of these has some effect wherever it is taken.
std::map<std::string, TaskEvent> events(const Run& run) {
    return {{"FilesArrived", FilesArrived{}},
            {"FileLost", FileLost{}},
            {"Scheduled", Scheduled{}},
            {"RolledBack", RolledBack{}},
            {"Launched", Launched{}},
            {"NotLaunched", NotLaunched{"no room"}},
            {"Worked", Worked{.run = &run, .time = 1s, .rec_half_life = 1h}},
            {"StatusReceived", StatusReceived{{.fraction_done = 0.5}}},
            {"Measured", Measured{.cpu_time = 1s}},
            {"Exited", Exited{{.finish_status = 0}}},
            {"FoundFinished", FoundFinished{}},
            {"GpuChecked", GpuChecked{}},
            {"OutputsSealed", OutputsSealed{}},
            {"OutputLost", OutputLost{}},
            {"FilesSent", FilesSent{}},
            {"Acknowledged", Acknowledged{}},
            {"Aborted", Aborted{{203, "aborted"}}},
            {"Stranded", Stranded{{200, "late"}}},
            {"Suspended", Suspended{}}};
}

std::string picture_of(Scenario& scene) {
    const Task& task = scene.task("a_0");
    const Effort effort = task.progress() == nullptr ? Effort{} : task.progress()->current;
    const auto* const finishing = std::get_if<Finishing>(&task.state);
    return fmt::format("{} {} {} {} {} {}", task.state.index(),
                       journal_entry(scene.project("a"), task), effort.elapsed.count(),
                       effort.cpu_time.count(), effort.fraction_done,
                       finishing != nullptr && finishing->aborted);
}

// One line for each event that has any effect in that state.
std::vector<std::string> rows_of(const std::string& from) {
    const Run run;
    std::vector<std::string> rows;
    for (const auto& [name, event] : events(run)) {
        Scenario scene = Scenario{}.cpu_tasks("a", 1);
        scene.task("a_0").state = states().at(from);
        const std::string before = picture_of(scene);
        if (is_nothing(scene.send("a_0", event)) && picture_of(scene) == before) continue;
        for (const auto& [to, state] : states()) {
            if (state.index() == scene.task("a_0").state.index())
                rows.push_back(to == from ? name : fmt::format("{} -> {}", name, to));
        }
    }
    return rows;
}

using testing::UnorderedElementsAre;

TEST(TaskTable, IsTriedWithEveryStateAndEvent) {
    EXPECT_EQ(states().size(), std::variant_size_v<TaskState>);
    EXPECT_EQ(events({}).size(), std::variant_size_v<TaskEvent>);
}

TEST(TaskTable, FromDownloading) {
    EXPECT_THAT(
        rows_of("Downloading"),
        UnorderedElementsAre("FilesArrived -> Ready", "FoundFinished -> Finishing",
                             "Aborted -> ReadyToReport", "Stranded -> ReadyToReport", "Suspended"));
}

TEST(TaskTable, FromReady) {
    EXPECT_THAT(
        rows_of("Ready"),
        UnorderedElementsAre("FileLost -> Downloading", "Scheduled -> Running", "NotLaunched",
                             "FoundFinished -> Finishing", "Aborted -> ReadyToReport",
                             "Stranded -> ReadyToReport", "Suspended"));
}

TEST(TaskTable, FromRunning) {
    EXPECT_THAT(rows_of("Running"),
                UnorderedElementsAre("RolledBack", "Launched", "NotLaunched -> Ready", "Worked",
                                     "StatusReceived", "Measured", "Aborted", "Exited -> Finishing",
                                     "Suspended"));
}

TEST(TaskTable, FromCheckingGpu) {
    EXPECT_THAT(
        rows_of("CheckingGpu"),
        UnorderedElementsAre("GpuChecked -> Ready", "Aborted -> ReadyToReport", "Suspended"));
}

TEST(TaskTable, FromFinishing) {
    EXPECT_THAT(rows_of("Finishing"),
                UnorderedElementsAre("OutputsSealed -> Uploading", "Aborted", "Suspended"));
}

TEST(TaskTable, FromUploading) {
    EXPECT_THAT(
        rows_of("Uploading"),
        UnorderedElementsAre("FilesSent -> ReadyToReport", "OutputLost -> Downloading",
                             "Aborted -> ReadyToReport", "Stranded -> ReadyToReport", "Suspended"));
}

TEST(TaskTable, FromReadyToReport) {
    EXPECT_THAT(rows_of("ReadyToReport"),
                UnorderedElementsAre("Acknowledged -> Reported", "Suspended"));
}

TEST(TaskTable, FromReported) {
    EXPECT_THAT(rows_of("Reported"), UnorderedElementsAre("Suspended"));
}

}  // namespace
}  // namespace divvy::task_table
