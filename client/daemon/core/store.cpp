#include "daemon/core/store.h"

#include "daemon/core/clock.h"
#include "host/system/files.h"
#include "host/system/memory.h"
#include "state/gpu/fallback.h"
#include "wire/records/crypto.h"
#include "wire/records/histories.h"
#include "wire/state/gpu_history_file.h"
#include "wire/state/hang_file.h"
#include "wire/state/journal.h"
#include "wire/state/learned_file.h"
#include "wire/state/retry_file.h"
#include "wire/state/state_file.h"

namespace divvy {
namespace {

constexpr const char* next_file = "client_state_next.xml";
constexpr const char* previous_file = "client_state_prev.xml";
constexpr Seconds save_delay{50};

}  // namespace

Result<> Store::load() {
    std::optional<State> salvaged;
    bool is_any_damaged = false;
    // A whole "next" file is the newest: the last client died just before it could rename it.
    for (const std::string name : {next_file, state_file, previous_file}) {
        if (!path_exists(context_.dir / name)) continue;
        const auto read = [&] { return read_file(context_.dir / name, longest_state_file); };
        Result<std::string> text = read();
        if (!text) return error_of(text);
        const std::string md5 = md5_hex(*text);
        Result<Parsed<State>> parsed = read_state(std::move(*text), name);
        if (parsed) {
            context_.log.report(parsed->problems);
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

Result<> Store::adopt_state(State state, const std::string& name, const std::string& md5) {
    context_.state = std::move(state);
    if (name == previous_file) {
        context_.log.alert("Going on from " + name);
        // The lost file may have been one contact ahead, and a number must never go back.
        for (Project& project : context_.state.projects) ++project.rpc_seqno;
    }
    const Result<std::string> journal =
        read_file_if_present(context_.dir / journal_file, longest_state_file);
    if (!journal) return error_of(journal);
    const Result<int> replayed = replay_journal(*journal, md5, context_.state);
    if (!replayed) return failure("cannot read {}: {}", journal_file, replayed.error());
    if (name == state_file && *replayed == 0) state_md5_ = md5;
    return {};
}

void Store::make_do_with(std::optional<State> salvaged) {
    if (salvaged) context_.state = std::move(*salvaged);
    context_.log.alert(
        fmt::format("No whole state file is left. {} tasks were saved from the damaged one; any "
                    "others are lost, "
                    "unless their projects send them again.",
                    context_.state.task_count()));
}

Result<> Store::keep_aside(const std::string& name, const std::string& cause) {
    const std::string aside =
        fmt::format("{}.damaged-{:.0f}", name, wall_clock().time_since_epoch().count());
    Result<> moved = move_file(context_.dir / name, context_.dir / aside);
    if (moved) context_.log.alert(fmt::format("{}; the file is kept as {}", cause, aside));
    return moved;
}

Result<> Store::keep_aside_if_damaged(const std::string& name, const StoredError& error) {
    if (error.fault == StoredFault::later_format) return failure("{}", error.text);
    return keep_aside(name, error.text);
}

Result<> Store::load_version_stats() {
    if (!path_exists(context_.dir / learned_file)) return {};
    const Result<std::string> text = read_file(context_.dir / learned_file);
    if (!text) return error_of(text);
    const auto read = read_learned(*text, context_.state);
    return read ? Result<>{} : keep_aside_if_damaged(learned_file, read.error());
}

Result<> Store::load_hangs() {
    if (!path_exists(context_.dir / hang_file)) return {};
    const Result<std::string> text = read_file(context_.dir / hang_file);
    if (!text) return error_of(text);
    const auto records = read_hangs(*text);
    if (!records) return keep_aside_if_damaged(hang_file, records.error());
    context_.state.hangs = *records;
    return {};
}

Result<> Store::load_retries() {
    saved_retries_ = write_retries({});
    if (!path_exists(context_.dir / retry_file)) return {};
    const Result<std::string> text = read_file(context_.dir / retry_file);
    if (!text) return error_of(text);
    const auto retries = read_retries(*text);
    if (!retries) return keep_aside_if_damaged(retry_file, retries.error());
    context_.state.retries = *retries;
    saved_retries_ = *text;
    return {};
}

Result<> Store::load_gpu_history() {
    if (!path_exists(context_.dir / gpu_history_file)) return {};
    const auto history = read_file(context_.dir / gpu_history_file).and_then(read_gpu_history_file);
    if (!history) return keep_aside(gpu_history_file, history.error());
    context_.state.gpu_history = *history;
    return {};
}

void Store::save_gpu_history() {
    history_saved_at_ = steady_clock();
    if (context_.state.gpu_history.empty()) return;
    const Result<> saved = replace_file(context_.dir / gpu_history_file,
                                        write_gpu_history_file(context_.state.gpu_history));
    if (!saved) context_.log.alert(saved.error());
}

void Store::save_version_stats() {
    std::string text = write_learned(context_.state);
    if (text == saved_version_stats_) return;
    const Result<> saved = replace_file(context_.dir / learned_file, text);
    if (!saved) return context_.log.alert(saved.error());
    saved_version_stats_ = std::move(text);
}

void Store::save_retries() {
    prune_retries(context_.state);
    std::string text = write_retries(context_.state.retries);
    if (text == saved_retries_) return;
    const Result<> saved = replace_file(context_.dir / retry_file, text);
    if (!saved) return context_.log.alert(saved.error());
    saved_retries_ = std::move(text);
}

void Store::save_credit(const Project& project) {
    XmlWriter out{credit_history_root};
    write_credit_history(out, project);
    const Result<> saved = replace_file(context_.dir.statistics(project.url), out.finish());
    if (!saved) context_.log.alert(project, saved.error());
}

void Store::save_traffic() {
    XmlWriter out{traffic_history_root};
    write_traffic_history(out, context_.state.traffic);
    std::string text = out.finish();
    if (context_.state.traffic.empty() || text == saved_traffic_) return;
    const Result<> saved = replace_file(context_.dir / traffic_history_file, text);
    if (!saved) return context_.log.alert(saved.error());
    saved_traffic_ = std::move(text);
}

Result<> Store::save() {
    Result<> done = claim().and_then([&] { return write_state_file(); });
    give_back_free_memory();
    if (!done) return done;
    save_version_stats();
    save_retries();
    save_traffic();
    if (steady_clock() - history_saved_at_ > std::chrono::hours{1}) save_gpu_history();
    return {};
}

Result<> Store::write_state_file() {
    const DataDir& dir = context_.dir;
    const std::string text = write_state(context_.state, context_.gpus);
    const Proxy& proxy = context_.state.proxy;
    const bool has_password = !proxy.http.password.empty() || !proxy.socks.password.empty();
    Result<> done =
        write_file(dir / next_file, text, has_password ? Access::owner_only : Access::anyone_reads,
                   Durability::on_disk);
    if (!done) remove_path(dir / next_file);
    if (done && path_exists(dir / state_file))
        done = move_file(dir / state_file, dir / previous_file);
    if (done) done = move_file(dir / next_file, dir / state_file);
    if (!done) return done;
    state_md5_ = md5_hex(text);
    journal_begun_ = false;
    save_timer_.cancel();
    // The journal may go only once the renaming is on disk.
    done = flush_to_disk(dir.root());
    if (done) remove_path(dir / journal_file);
    return done;
}

bool Store::save_or_pause() {
    const Result<> saved = save();
    if (!saved && disk_.is_sound()) disk_.pause(saved.error());
    return saved.has_value();
}

void Store::save_after_loading() {
    disk_.is_sound() && !state_md5_.empty() && claim() ? save_soon() : void(save_or_pause());
}

void Store::save_soon() {
    if (!save_timer_.is_set()) save_timer_.after(save_delay, [this] { save_or_pause(); });
}

// Nothing may follow an entry that was cut short.
bool Store::record(const Project& project, const Task& task, Durability durability) {
    if (!context_.state.disk_fault.empty()) return false;
    const Path path = context_.dir / journal_file;
    const std::string entry = journal_entry(project, task);
    const Result<> written =
        journal_begun_ ? append_to_file(path, entry, durability)
                       : replace_file(path, journal_header(state_md5_) + entry).and_then([&] {
                             return flush_to_disk(context_.dir.root());
                         });
    if (!written) return save_or_pause();
    journal_begun_ = true;
    save_soon();
    return true;
}

}  // namespace divvy
