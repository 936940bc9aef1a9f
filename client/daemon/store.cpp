#include "daemon/store.h"

#include "daemon/clock.h"
#include "host/files.h"
#include "wire/crypto.h"
#include "wire/gpu_history_file.h"
#include "wire/histories.h"
#include "wire/journal.h"
#include "wire/learned_file.h"
#include "wire/state_file.h"

namespace divvy {
namespace {

constexpr const char* next_file = "client_state_next.xml";
constexpr const char* previous_file = "client_state_prev.xml";
constexpr Seconds save_delay{50};

}  // namespace

Result<> Store::load() {
    const DataDir& dir = context_.dir;
    // A whole "next" file is the newest: the last client died just before it could rename it.
    for (const std::string name : {next_file, state_file, previous_file}) {
        if (!path_exists(dir / name)) continue;
        const Result<std::string> text = read_file(dir / name);
        if (!text) return error_of(text);
        Result<Parsed<State>> parsed = read_state(*text, name);
        if (!parsed && name == next_file) continue;
        if (!parsed) {
            if (Result<> kept = keep_aside(name, parsed.error()); !kept) return kept;
            continue;
        }
        context_.log.report(parsed->problems);
        context_.state = std::move(parsed->value);
        if (name == previous_file) {
            context_.log.alert("Going on from " + name);
            // The lost file may have been one contact ahead, and a number must never go back.
            for (Project& project : context_.state.projects) ++project.rpc_seqno;
        }
        const Result<std::string> journal = read_file_if_present(dir / journal_file);
        if (!journal) return error_of(journal);
        const Result<int> replayed = replay_journal(*journal, md5_hex(*text), context_.state);
        if (!replayed) return failure("cannot read {}: {}", journal_file, replayed.error());
        break;
    }
    return {};
}

Result<> Store::keep_aside(const std::string& name, const std::string& cause) {
    const std::string aside =
        fmt::format("{}.damaged-{:.0f}", name, wall_clock().time_since_epoch().count());
    Result<> moved = move_file(context_.dir / name, context_.dir / aside);
    if (moved) context_.log.alert(fmt::format("{}; the file is kept as {}", cause, aside));
    return moved;
}

Result<> Store::load_lessons() {
    if (!path_exists(context_.dir / learned_file)) return {};
    const Result<std::string> text = read_file(context_.dir / learned_file);
    if (!text) return error_of(text);
    const auto read = read_learned(*text, context_.state);
    if (read) return {};
    if (read.error().fault == LearnedFault::later_format) return failure("{}", read.error().text);
    return keep_aside(learned_file, read.error().text);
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

void Store::save_lessons() {
    std::string text = write_learned(context_.state);
    if (text == saved_lessons_) return;
    const Result<> saved = replace_file(context_.dir / learned_file, text);
    if (!saved) return context_.log.alert(saved.error());
    saved_lessons_ = std::move(text);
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
    const DataDir& dir = context_.dir;
    const std::string text = write_state(context_.state, context_.gpus);
    const Proxy& proxy = context_.state.proxy;
    const bool has_password = !proxy.http.password.empty() || !proxy.socks.password.empty();
    Result<> done =
        write_file(dir / next_file, text, has_password ? Access::owner_only : Access::anyone_reads,
                   Durability::on_disk);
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
    save_lessons();
    save_traffic();
    if (steady_clock() - history_saved_at_ > std::chrono::hours{1}) save_gpu_history();
    return done;
}

bool Store::save_or_log() {
    const Result<> saved = save();
    if (!saved) {
        context_.log.alert("The state is not saved: " + saved.error());
        save_soon();
    }
    return saved.has_value();
}

void Store::save_soon() {
    if (!save_timer_.is_set()) save_timer_.after(save_delay, [this] { save_or_log(); });
}

void Store::record(const Project& project, const Task& task) {
    const Path path = context_.dir / journal_file;
    const std::string entry = journal_entry(project, task);
    const Result<> written = journal_begun_
                                 ? append_to_file(path, entry, Durability::on_disk)
                                 : replace_file(path, journal_header(state_md5_) + entry);
    if (!written) {
        save_or_log();
        return;
    }
    journal_begun_ = true;
    save_soon();
}

}  // namespace divvy
