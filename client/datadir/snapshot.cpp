#include "datadir/snapshot.h"

#include "host/system/files.h"
#include "wire/config/cc_config.h"
#include "wire/records/crypto.h"
#include "wire/state/coproc_info.h"
#include "wire/state/journal.h"
#include "wire/state/own_files.h"
#include "wire/state/state_file.h"

namespace divvy {
namespace {

Result<> read_state_into(const DataDir& dir, Snapshot& snapshot) {
    if (!path_exists(dir / state_file)) return {};
    const Result<std::string> text = read_file(dir / state_file, longest_state_file);
    if (!text) return error_of(text);
    Result<Parsed<State>> parsed = read_state(*text, state_file);
    if (!parsed) return error_of(parsed);
    snapshot.state = std::move(parsed->value);
    for (const Problem& problem : parsed->problems) snapshot.complaints.push_back(problem.text());
    const Result<int> replayed =
        read_file_if_present(dir / journal_file).and_then([&](const std::string& journal) {
            return replay_journal(journal, md5_hex(*text), snapshot.state);
        });
    if (!replayed) return failure("cannot read {}: {}", journal_file, replayed.error());
    snapshot.knows_host = text->find("<p_ncpus>") != std::string::npos;
    if (!snapshot.knows_host) return {};
    return read_coprocs_of_state(*text, state_file).map([&](const auto& devices) {
        snapshot.devices = devices;
    });
}

Result<> read_config_into(const DataDir& dir, Snapshot& snapshot) {
    const Result<std::string> text = read_file_if_present(dir / cc_config_file);
    if (!text) return error_of(text);
    const Parsed<Config> parsed = read_cc_config(*text);
    for (const Problem& problem : parsed.problems) {
        if (problem.severity == Severity::error) return failure("{}", problem.text());
        snapshot.complaints.push_back(problem.text());
    }
    snapshot.config = parsed.value;
    return {};
}

}  // namespace

Result<Snapshot> read_snapshot(const DataDir& dir) {
    if (!std::filesystem::is_directory(dir.root()))
        return failure("{} is no directory", dir.root().string());
    Snapshot snapshot;
    Result<> read = read_state_into(dir, snapshot);
    if (read) read = read_config_into(dir, snapshot);
    if (read && path_exists(dir / coproc_info_file)) {
        read = read_file(dir / coproc_info_file)
                   .and_then(read_coproc_info)
                   .map([&](const auto& devices) { snapshot.devices = devices; });
    }
    if (!read) return error_of(read);

    const auto note = [&](const Complaints& more) {
        snapshot.complaints.insert(snapshot.complaints.end(), more.begin(), more.end());
    };
    note(load_preferences(dir, snapshot.state, snapshot.preferences));
    for (const DamagedFile& file : load_accounts(dir, snapshot.state)) note({file.cause});
    for (Project& project : snapshot.state.projects)
        note(load_app_info(dir, snapshot.state.host, project));
    if (const Result<std::string> text = read_file(dir / learned_file)) {
        if (const auto learned = read_learned(*text, snapshot.state); !learned)
            note({learned.error().text});
    }
    if (const Result<std::string> text = read_file(dir / temporary_file)) {
        const auto limits = read_temporary_limits(*text);
        limits ? void(snapshot.config.policy.temporary = *limits) : note({limits.error().text});
    }
    return snapshot;
}

}  // namespace divvy
