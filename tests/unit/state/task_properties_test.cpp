// Promises that hold for tasks through any events in any order, and through restarts between them.
#include <gmock/gmock.h>

#include <rapidcheck.h>
#include <map>
#include <random>
#include "scenario.h"
#include "state/file_transitions.h"
#include "state/gpu_check.h"
#include "state/lifecycle.h"
#include "state/new_work.h"
#include "state/repair.h"
#include "wire/state/journal.h"
#include "wire/state/state_file.h"

namespace divvy::task_properties {
namespace {

using namespace std::chrono_literals;
using namespace task_state;
using namespace task_event;

// A client that stores only what the effects tell it to, and a server that counts reports.
class Client {
public:
    explicit Client(unsigned seed) : random_{seed} {
        Project& project = scene_.project("a");
        for (Task& task : project.tasks) {
            const std::string in = task.name + "_in";
            const std::string out = task.name + "_out";
            project.files[in] = {.name = in, .download_urls = {"down"}};
            project.files[out] = {.name = out, .upload_urls = {"up"}};
            project.workunits.at(task.name).inputs = {{in}};
            task.outputs = {{out}};
            task.deadline = scene_.now + std::chrono::days{1 + pick(30)};
            task.state = Downloading{};
            reports_[task.name] = 0;
        }
        perform({.save = When::now});
    }

    // Half of the steps are those that a client would take, so that every state is reached.
    void take_any_step() {
        scene_.now += std::chrono::minutes{pick(90)};
        const std::string name = std::next(reports_.begin(), pick(task_count))->first;
        const int kind = pick(20);
        if (kind < 9) return help(name);
        if (kind < 16) return send(name, any_task_event(name));
        if (kind < 18)
            return send_to_file(name + (pick(2) == 0 ? "_in" : "_out"), any_file_event());
        kind == 18 ? report() : restart();
    }

    // Gives the task the event that it waits for.
    void help(const std::string& name) {
        const Task* const task = scene_.project("a").task(name);
        if (task == nullptr) return;
        if (task->is<Downloading>()) {
            send_to_file(name + "_in", file_event::Downloaded{});
        } else if (task->is<Ready>()) {
            send(name, Scheduled{next_slot_++});
        } else if (task->is<Running>()) {
            send(name, exit_with({.finish_status = 0}));
        } else if (task->is<CheckingGpu>()) {
            check_gpu(name);
        } else if (task->is<Finishing>()) {
            send(name, OutputsSealed{std::vector<Output>{{name + "_out"}}});
        } else {
            send_to_file(name + "_out", file_event::Sent{});
        }
        perform(apply(scene_.state, Advance{}, scene_.now));
    }

    // A server may acknowledge anything, also what it was never sent.
    void report() {
        Project& project = scene_.project("a");
        SchedulerReply reply;
        for (auto& [name, count] : reports_) {
            const Task* const task = project.task(name);
            if (task != nullptr && task->is_ready_to_report()) ++count;
            reply.acknowledged.push_back(name);
        }
        accept_reply(scene_.state, project, reply, {}, scene_.now, 0);
        perform(collect_garbage(project, scene_.now));
    }

    void check() {
        for (const auto& [name, count] : reports_) {
            const Task* const task = scene_.project("a").task(name);
            RC_ASSERT(count == (task == nullptr ? 1 : 0));
            if (task == nullptr) continue;
            // What has ended stays ended, and a report never changes.
            const auto ended = statuses_.find(name);
            if (ended != statuses_.end()) {
                RC_ASSERT(!task->has_work_left());
                if (ended->second.result != ResultState::uploading)
                    RC_ASSERT(task->status().exit_status == ended->second.exit_status &&
                              task->is_ready_to_report());
            }
            if (!task->has_work_left()) statuses_[name] = task->status();
        }
    }

    // From wherever they are, and with no help but what each waits for.
    void finish_all() {
        for (const auto& [name, count] : reports_) {
            for (std::size_t step = 0; step < std::variant_size_v<TaskState>; ++step) help(name);
        }
        report();
        check();
        RC_ASSERT(scene_.state.task_count() == 0U);
    }

private:
    static constexpr int task_count = 3;

    int pick(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }

    Exited exit_with(const ExitFacts& facts) {
        return {.facts = facts, .gpu = scene_.gpus.data(), .assignment = assignment_};
    }

    TaskEvent any_task_event(const std::string& name) {
        Exited hung = exit_with({.told_to_quit = true});
        hung.strike = pick(2) == 0 ? Strike::hang : Strike::lost_gpu;
        Exited on_bad_disk = exit_with({.exit_code = 1});
        on_bad_disk.is_disk_faulty = true;
        const std::vector<TaskEvent> events{
            FilesArrived{},
            FileLost{},
            Scheduled{next_slot_++},
            Launched{assignment_},
            RolledBack{Effort{}},
            OutputsSealed{.outputs = failure("cannot read"), .has_io_error = true},
            exit_with({.start_error = "no process", .lacks_resources = true}),
            NotLaunched{"no room"},
            Worked{.run = &run_, .time = 2h, .rec_half_life = 1h},
            StatusReceived{{1s, Seconds{pick(9)}, 0.5}, true},
            Measured{.memory = {pick(2)}},
            exit_with({}),
            exit_with({.exit_code = 1}),
            exit_with({.signal = 11}),
            exit_with({.signal = 9}),
            exit_with({.told_to_quit = true}),
            hung,
            on_bad_disk,
            FoundFinished{},
            GpuChecked{},
            OutputsSealed{failure("absent")},
            OutputsSealed{std::vector<Output>{{name + "_out"}}},
            OutputsSealed{.outputs = failure("full"), .is_disk_faulty = true},
            FilesSent{},
            Aborted{{203, "aborted"}},
            Stranded{{200, "late"}},
            Suspended{pick(2) == 0}};
        return events[pick(static_cast<int>(events.size()))];
    }

    FileEvent any_file_event() {
        const std::vector<FileEvent> events{
            file_event::TryFailed{},
            file_event::TryFailed{.facts = {.is_denied = true, .has_answer = true}, .code = -119},
            file_event::Refused{{-128}},
            file_event::Retried{},
            file_event::Abandoned{},
            file_event::Released{}};
        return events[pick(static_cast<int>(events.size()))];
    }

    void send(const std::string& name, const TaskEvent& event) {
        const Task* const task = scene_.project("a").task(name);
        const bool had_slot = task != nullptr && task->progress() != nullptr;
        const Effects effects = scene_.send(name, event);
        // No slot is left behind.
        if (had_slot && task->progress() == nullptr) RC_ASSERT(effects.slots.size() == 1U);
        perform(effects);
    }

    void send_to_file(const std::string& name, const FileEvent& event) {
        const File* const file = scene_.project("a").file(name);
        if (file == nullptr || (file->is<file_state::Absent>() && file->download_urls.empty()) ||
            (file->is_present() && file->upload_urls.empty()))
            return;
        perform(apply(scene_.state, FileId{Scenario::url("a"), name}, event, scene_.now));
    }

    void check_gpu(const std::string& name) {
        EndedTry ended{{Scenario::url("a"), name}, assignment_, scene_.now};
        if (pick(3) == 0) ended.fault = GpuFault{};
        perform(apply(
            scene_.state,
            GpuCheck{{ended}, pick(4) == 0 ? nullptr : scene_.gpus.data(), scene_.config.policy},
            scene_.now));
    }

    void perform(const Effects& effects) {
        for (const TaskId& id : effects.journal)
            journal_ += journal_entry(scene_.project("a"), *scene_.state.task(id));
        if (effects.save != When::now) return;
        state_file_ = write_state(scene_.state, {});
        journal_ = journal_header("md5");
    }

    // As after the client was killed.
    void restart() {
        const Parsed<State> read = read_state(state_file_, "state").value();
        RC_ASSERT(read.problems.empty());
        scene_.state = read.value;
        replay_journal(journal_, "md5", scene_.state).value();
        repair(
            scene_.state,
            {[](const Project&, const std::string&) { return Bytes{}; }, [](int) { return true; }},
            scene_.now);
        perform({.save = When::now});
    }

    std::mt19937 random_;
    Scenario scene_ = Scenario{}.gpu(4).gpu_tasks("a", task_count);
    GpuAssignment assignment_ = scene_.plan().placements.at(0).assignment.value();
    divvy::Run run_;
    int next_slot_ = 0;
    std::string state_file_;
    std::string journal_;
    std::map<std::string, int> reports_;
    std::map<std::string, ResultStatus> statuses_;
};

TEST(AnyEvents, LoseNoTaskReportNoneTwiceAndLeaveEachAWayOut) {
    EXPECT_TRUE(rc::check([] {
        Client client{*rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<unsigned>())};
        for (int step = 0; step < 40; ++step) {
            client.take_any_step();
            client.check();
            if (step % 4 == 3) Client{client}.finish_all();
        }
    }));
}

}  // namespace
}  // namespace divvy::task_properties
