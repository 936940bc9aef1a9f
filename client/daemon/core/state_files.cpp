#include "daemon/core/state_files.h"

#include "daemon/core/damaged_files.h"
#include "datadir/project_files.h"
#include "host/system/files.h"
#include "host/system/memory.h"
#include "state/gpu/fallback.h"
#include "state/stored_size.h"
#include "wire/records/crypto.h"
#include "wire/records/histories.h"
#include "wire/state/journal.h"
#include "wire/state/own_files.h"
#include "wire/state/state_file.h"
#include "wire/state/state_salvage.h"

namespace divvy {
namespace {

constexpr const char* next_file = "client_state_next.xml";
constexpr const char* previous_file = "client_state_prev.xml";

}  // namespace

// A whole "next" file is the newest: the last client died just before it could rename it.
Result<> StateFiles::load() {
    std::vector<std::string> damaged;
    for (const std::string name : {next_file, state_file, previous_file}) {
        if (!path_exists(dir_ / name)) continue;
        const auto read = [&] { return read_file(dir_ / name, longest_state_file); };
        Result<std::string> text = read();
        if (!text) return error_of(text);
        const std::string md5 = md5_hex(*text);
        Result<Parsed<State>> parsed = read_state(std::move(*text), name);
        if (parsed && damaged.empty()) {
            log_.report(parsed->problems);
            return adopt_state(std::move(parsed->value), name, md5);
        }
        if (name == next_file) continue;
        if (!(text = read())) return error_of(text);
        if (parsed) return salvage(damaged.front(), *text, true);
        note_damage(name, parsed.error());
        damaged.push_back(std::move(*text));
    }
    if (damaged.empty()) return {};
    damaged.resize(2);
    return salvage(damaged[0], damaged[1], false);
}

Result<> StateFiles::adopt_state(State state, const std::string& name, const std::string& md5) {
    state_ = std::move(state);
    is_next_newest_ = name == next_file;
    if (name == previous_file) {
        log_.alert("Going on from " + name);
        // The lost file may have been one contact ahead, and a number must never go back.
        for (Project& project : state_.projects) ++project.rpc_seqno;
    }

    const Result<std::string> journal = read_journal();
    if (!journal) return error_of(journal);
    const Result<int> replayed = name == previous_file
                                     ? replay_journal_after_salvage(*journal, state_)
                                     : replay_journal(*journal, md5, state_);
    if (!replayed) return failure("cannot read {}: {}", journal_file, replayed.error());
    if (name == state_file && *replayed == 0 && !is_damaged_journal(*journal)) state_md5_ = md5;
    return {};
}

Result<> StateFiles::salvage(const std::string& damaged, const std::string& earlier,
                             bool is_earlier_whole) {
    State accounts;
    load_accounts(dir_, accounts);
    std::vector<std::string> attached;
    attached.reserve(accounts.projects.size());
    for (const Project& project : accounts.projects) attached.push_back(project.url);
    state_ = salvage_state(damaged, earlier, attached);

    log_.alert(
        is_earlier_whole
            ? fmt::format(
                  "Going on from {} where the newer file is damaged. There are {} tasks; one that "
                  "only the damaged part held is lost, unless its project sends it again.",
                  previous_file, state_.task_count())
            : fmt::format("No whole state file is left. {} tasks were saved from the damaged one; "
                          "any others are lost, unless their projects send them again.",
                          state_.task_count()));
    const Result<int> replayed = read_journal().and_then(
        [&](const std::string& journal) { return replay_journal_after_salvage(journal, state_); });
    if (!replayed) return failure("cannot read {}: {}", journal_file, replayed.error());
    return {};
}

Result<std::string> StateFiles::read_journal() {
    Result<std::string> journal = read_file_if_present(dir_ / journal_file, longest_state_file);
    if (journal && is_damaged_journal(*journal)) {
        keep_copy_of_damaged(
            dir_ / journal_file,
            fmt::format("{} is damaged, so some tasks may be run or sent again", journal_file),
            log_);
    }
    return journal;
}

void StateFiles::note_damage(const std::string& name, const std::string& cause) {
    const Path& aside = damaged_[name] = name_for_damaged(dir_ / name);
    log_.alert(fmt::format("{}; the file is kept as {}", cause, aside.filename().string()));
}

// `read` takes the file's text into the state.
Result<> StateFiles::load_own(const std::string& name, auto read) {
    if (!path_exists(dir_ / name)) return {};
    const Result<std::string> text = read_file(dir_ / name);
    if (!text) return error_of(text);
    const Stored<> taken = read(*text);
    if (taken) return {};
    if (taken.error().fault == StoredFault::later_format) return failure("{}", taken.error().text);
    const Path aside = name_for_damaged(dir_ / name);
    const bool is_kept = move_file(dir_ / name, aside).has_value();
    log_.alert(is_kept ? fmt::format("{}; the file is kept as {}", taken.error().text,
                                     aside.filename().string())
                       : taken.error().text);
    salvage_own_file(*text, read);
    return {};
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

Result<std::vector<TemporaryLimit>> StateFiles::load_temporary_limits() {
    std::vector<TemporaryLimit> limits;
    const auto read = [&](const std::string& text) {
        return read_temporary_limits(text).map([&](const auto& found) { limits = found; });
    };
    return load_own(temporary_file, read).map([&] { return limits; });
}

void StateFiles::save_own(const std::string& name, const std::string& text, bool is_blank) {
    const std::string md5 = md5_hex(text);
    const bool is_due = saved_md5s_[name] != md5 && (!is_blank || path_exists(dir_ / name));
    const Result<> saved = is_due ? replace_file(dir_ / name, text) : Result<>{};
    if (is_due && saved) saved_md5s_[name] = md5;
    log_.note_save(name, saved);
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

Result<> StateFiles::save() {
    Result<> done = claim().and_then([&] { return write_state_file(); });
    give_back_free_memory();
    if (!done) return done;
    save_version_stats();
    save_gpu_failures();
    XmlWriter traffic{traffic_history_root};
    write_traffic_history(traffic, state_.traffic);
    save_own(traffic_history_file, traffic.finish(), state_.traffic.empty());
    return {};
}

Result<> StateFiles::write_state_file() {
    limit_stored_stderr(state_);
    const Result<Parsed<std::string>> checked = write_checked_state(state_, gpus_);
    if (!checked) return error_of(checked);
    for (const Problem& problem : checked->problems)
        log_.alert(fmt::format("{}: {}", problem.file, problem.cause));
    const std::string& text = checked->value;
    if (std::ssize(text) > longest_state_file.count) {
        return failure("{} would be longer than the limit of {} MiB", state_file,
                       longest_state_file.mebibytes());
    }
    // The file that was loaded must not be the one that is written over.
    Result<> done =
        is_next_newest_
            ? flush_to_disk(dir_ / next_file).and_then([&] { return put_next_in_place(); })
            : Result<>{};
    if (!done) return done;

    const Proxy& proxy = state_.proxy;
    const bool has_password = !proxy.http.password.empty() || !proxy.socks.password.empty();
    done =
        write_file(dir_ / next_file, text, has_password ? Access::owner_only : Access::anyone_reads,
                   Durability::on_disk);
    if (!done) remove_path(dir_ / next_file);
    if (done) done = put_next_in_place();
    if (!done) return done;
    state_md5_ = md5_hex(text);
    journal_begun_ = false;
    remove_path(dir_ / journal_file);
    return {};
}

// From its first renaming on, the older files no longer count. So no journal may follow on from
// one of them, and the journal may go only once the last renaming is on the disk.
Result<> StateFiles::put_next_in_place() {
    is_next_newest_ = true;
    state_md5_.clear();
    for (; !damaged_.empty(); damaged_.erase(damaged_.begin())) {
        const auto& [name, aside] = *damaged_.begin();
        if (Result<> moved = move_file(dir_ / name, aside); !moved) return moved;
    }
    Result<> done = path_exists(dir_ / state_file)
                        ? move_file(dir_ / state_file, dir_ / previous_file)
                        : Result<>{};
    if (done) done = move_file(dir_ / next_file, dir_ / state_file);
    is_next_newest_ = !done;
    return done.and_then([&] { return flush_to_disk(dir_.root()); });
}

Result<> StateFiles::journal(std::span<const TaskId> tasks, Durability durability) {
    std::string entries;
    for (const TaskId& id : tasks)
        entries += journal_entry(*state_.project(id.project_url), *state_.task(id));
    const Path path = dir_ / journal_file;
    if (!can_journal()) return failure("there is no state file for a journal to follow on from");
    if (!journal_begun_)
        return replace_file(path, journal_header(state_md5_) + entries).map([&] {
            journal_begun_ = true;
        });
    Result<> done = append_to_file(path, entries, durability);
    // Nothing may follow an entry that was cut short.
    if (!done) state_md5_.clear();
    return done;
}

}  // namespace divvy
