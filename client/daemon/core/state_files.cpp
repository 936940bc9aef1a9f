#include "daemon/core/state_files.h"

#include "host/system/files.h"
#include "host/system/memory.h"
#include "state/gpu/fallback.h"
#include "wire/records/crypto.h"
#include "wire/records/histories.h"
#include "wire/state/journal.h"
#include "wire/state/own_files.h"
#include "wire/state/state_file.h"

namespace divvy {
namespace {

constexpr const char* next_file = "client_state_next.xml";
constexpr const char* previous_file = "client_state_prev.xml";

}  // namespace

Result<> StateFiles::load() {
    std::optional<State> salvaged;
    bool is_any_damaged = false;
    // A whole "next" file is the newest: the last client died just before it could rename it.
    for (const std::string name : {next_file, state_file, previous_file}) {
        if (!path_exists(dir_ / name)) continue;
        const auto read = [&] { return read_file(dir_ / name, longest_state_file); };
        Result<std::string> text = read();
        if (!text) return error_of(text);
        const std::string md5 = md5_hex(*text);
        Result<Parsed<State>> parsed = read_state(std::move(*text), name);
        if (parsed) {
            log_.report(parsed->problems);
            return adopt_state(std::move(parsed->value), name, md5);
        }
        if (name == next_file) continue;
        is_any_damaged = true;
        if (!salvaged) salvaged = salvage_state(read().value_or(""), name);
        if (Result<> kept = keep_aside(name, parsed.error()); !kept) return kept;
    }
    if (is_any_damaged) make_do_with(std::move(salvaged));
    return {};
}

Result<> StateFiles::adopt_state(State state, const std::string& name, const std::string& md5) {
    state_ = std::move(state);
    if (name == previous_file) {
        log_.alert("Going on from " + name);
        // The lost file may have been one contact ahead, and a number must never go back.
        for (Project& project : state_.projects) ++project.rpc_seqno;
    }
    const Result<std::string> journal =
        read_file_if_present(dir_ / journal_file, longest_state_file);
    if (!journal) return error_of(journal);
    const Result<int> replayed = replay_journal(*journal, md5, state_);
    if (!replayed) return failure("cannot read {}: {}", journal_file, replayed.error());
    if (name == state_file && *replayed == 0) state_md5_ = md5;
    return {};
}

void StateFiles::make_do_with(std::optional<State> salvaged) {
    if (salvaged) state_ = std::move(*salvaged);
    log_.alert(
        fmt::format("No whole state file is left. {} tasks were saved from the damaged one; any "
                    "others are lost, "
                    "unless their projects send them again.",
                    state_.task_count()));
}

Result<> StateFiles::keep_aside(const std::string& name, const std::string& cause) {
    const std::string aside =
        fmt::format("{}.damaged-{:.0f}", name, wall_clock().time_since_epoch().count());
    Result<> moved = move_file(dir_ / name, dir_ / aside);
    if (moved) log_.alert(fmt::format("{}; the file is kept as {}", cause, aside));
    return moved;
}

// `read` takes the file's text into the state.
Result<> StateFiles::load_own(const std::string& name, auto read) {
    if (!path_exists(dir_ / name)) return {};
    const Result<std::string> text = read_file(dir_ / name);
    if (!text) return error_of(text);
    const Stored<> taken = read(*text);
    if (taken) return {};
    if (taken.error().fault == StoredFault::later_format) return failure("{}", taken.error().text);
    return keep_aside(name, taken.error().text);
}

Result<> StateFiles::load_own_files() {
    const auto into = [](auto& value, auto read) {
        return [&value, read](const std::string& text) {
            return read(text).map([&](const auto& found) { value = found; });
        };
    };
    Result<> done = load_own(hang_file, into(state_.hangs, read_hangs));
    if (done) done = load_own(retry_file, into(state_.retries, read_retries));
    if (done) done = load_own(gpu_history_file, into(state_.gpu_history, read_gpu_history_file));
    if (done)
        done = load_own(learned_file,
                        [&](const std::string& text) { return read_learned(text, state_); });
    return done;
}

void StateFiles::save_own(const std::string& name, const std::string& text, bool is_blank) {
    const std::string md5 = md5_hex(text);
    if (saved_md5s_[name] == md5 || (is_blank && !path_exists(dir_ / name))) return;
    if (const Result<> saved = replace_file(dir_ / name, text); !saved)
        return log_.alert(saved.error());
    saved_md5s_[name] = md5;
}

void StateFiles::save_gpu_failures() {
    prune_retries(state_);
    const Retries& retries = state_.retries;
    save_own(retry_file, write_retries(retries), retries.tasks.empty() && retries.apps.empty());
    save_own(hang_file, write_hangs(state_.hangs), state_.hangs.empty());
}

void StateFiles::save_version_stats() {
    save_own(learned_file, write_learned(state_), false);
}

void StateFiles::save_gpu_history() {
    history_saved_at_ = steady_clock();
    save_own(gpu_history_file, write_gpu_history_file(state_.gpu_history),
             state_.gpu_history.empty());
}

Result<> StateFiles::save() {
    Result<> done = claim().and_then([&] { return write_state_file(); });
    give_back_free_memory();
    if (!done) return done;
    save_version_stats();
    save_gpu_failures();
    XmlWriter traffic{traffic_history_root};
    write_traffic_history(traffic, state_.traffic);
    save_own(traffic_history_file, traffic.finish(), state_.traffic.empty());
    if (steady_clock() - history_saved_at_ > std::chrono::hours{1}) save_gpu_history();
    return {};
}

Result<> StateFiles::write_state_file() {
    const std::string text = write_state(state_, gpus_);
    const Proxy& proxy = state_.proxy;
    const bool has_password = !proxy.http.password.empty() || !proxy.socks.password.empty();
    Result<> done =
        write_file(dir_ / next_file, text, has_password ? Access::owner_only : Access::anyone_reads,
                   Durability::on_disk);
    if (!done) remove_path(dir_ / next_file);
    if (done && path_exists(dir_ / state_file))
        done = move_file(dir_ / state_file, dir_ / previous_file);
    if (done) done = move_file(dir_ / next_file, dir_ / state_file);
    if (!done) return done;
    state_md5_ = md5_hex(text);
    journal_begun_ = false;
    // The journal may go only once the renaming is on disk.
    done = flush_to_disk(dir_.root());
    if (done) remove_path(dir_ / journal_file);
    return done;
}

Result<> StateFiles::journal(std::span<const TaskId> tasks, Durability durability) {
    std::string entries;
    for (const TaskId& id : tasks)
        entries += journal_entry(*state_.project(id.project_url), *state_.task(id));
    const Path path = dir_ / journal_file;
    if (journal_begun_) return append_to_file(path, entries, durability);
    return replace_file(path, journal_header(state_md5_) + entries)
        .and_then([&] { return flush_to_disk(dir_.root()); })
        .map([&] { journal_begun_ = true; });
}

}  // namespace divvy
