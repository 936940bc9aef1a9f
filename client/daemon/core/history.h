// Writes and reads the history on another thread, one job at a time, so that a slow, locked or
// damaged file holds up no work.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "daemon/core/store.h"
#include "history/history_file.h"

namespace divvy {

class History {
public:
    History(EventLoop& loop, Log& log, Store& store, const Inputs& inputs);

    // Once the state is loaded. It takes up who held each GPU, also from the file of format 1.
    void open();

    // To be called whenever settings have been read.
    void note_settings();

    // Runs `query` once all that is known so far is stored, and gives `then` its result.
    template <class Query, class Then>
    void ask(Query query, Then then) {
        const auto answer = std::make_shared<std::invoke_result_t<Query, Database&>>();
        write();
        enqueue([this, answer, query, then] {
            run([answer, query](Database& database) { *answer = query(database); },
                [answer, then](const Result<>& done) {
                    then(done.map([&] { return std::move(*answer); }));
                });
        });
    }

    // That wait because the file cannot be written.
    int unsaved_tasks() const { return has_failed_ ? static_cast<int>(unsaved_.tasks.size()) : 0; }

    // Calls `then` once the stored history of the GPUs is in the state, or could not be read.
    void when_loaded(Handler then);

    // Stores all that is left, as background work. A second call does nothing.
    void close();

private:
    struct Unsaved {
        std::vector<std::pair<Time, std::vector<std::string>>> settings;
        std::vector<FinishedTask> tasks;
    };

    void add(FinishedTask task);
    void write_soon();
    void write();
    void load_gpus();
    void write_unsaved();
    void keep_for_later(Unsaved unsaved, const std::string& fault);
    void note_period();

    // A job has to end in one call of `run` or `next_job`.
    void enqueue(Handler job);
    void run(std::function<void(Database&)> work, std::function<void(const Result<>&)> then);
    void next_job();

    EventLoop& loop_;
    Log& log_;
    Store& store_;
    const Inputs& inputs_;
    std::shared_ptr<HistoryFile> file_;
    std::deque<Handler> jobs_;
    bool is_busy_ = false;

    Unsaved unsaved_;
    std::optional<std::vector<std::string>> settings_;
    Timer write_timer_{loop_};
    Timer period_timer_{loop_};
    Seconds next_write_{};
    Time gpus_saved_until_;
    bool has_loaded_gpus_ = false;
    bool are_gpus_due_ = false;
    bool has_old_file_ = false;
    bool has_failed_ = false;
    bool is_closed_ = false;
};

}  // namespace divvy
