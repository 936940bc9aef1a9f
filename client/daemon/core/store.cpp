#include "daemon/core/store.h"

#include "daemon/core/slot_files.h"
#include "daemon/core/trickles.h"
#include "host/app/slot.h"
#include "host/computer/host_facts.h"
#include "model/base/names.h"
#include "state/disk_events.h"
#include "wire/app/app_messages.h"
#include "wire/xml/xml_writer.h"

namespace divvy {

State& Store::edit(Change change) {
    if (change == Change::statistic) save_soon();
    if (change == Change::circumstance || change == Change::setting) replan_(When::now);
    if (change == Change::setting) {
        has_new_setting_ = true;
        save_timer_.after(Seconds{0}, [this] { save_or_pause(); });
    }
    return state_;
}

Result<> Store::commit(const std::function<Result<>()>& command) {
    has_new_setting_ = false;
    return command().and_then([&] { return has_new_setting_ ? save() : Result<>{}; });
}

void Store::measure_disk(Change change) {
    State& state = edit(change);
    refresh_host(state.host, dir_.root());
    state.disk_used = {};
    for (Project& project : state.projects) {
        project.disk_used = size_of_folder(dir_.project(project.url));
        for (const Task& task : project.tasks) {
            if (task.progress())
                project.disk_used += size_of_folder(dir_.slot(task.progress()->slot));
        }
        state.disk_used += project.disk_used;
    }
}

void Store::look_for_room() {
    if (disk_.has_more_room()) send(RoomFound{disk_.room_in(dir_.slots())});
}

void Store::perform(const Effects& effects) {
    // Until a change is stored, a restart would go by the files. But a full disk may take the
    // change only once they are gone, and at worst the task is then computed again.
    const bool may_delete = write_down(effects) || state_.is_disk_full;
    for (const std::string& notice : effects.withdrawn_notices)
        log_.notices().withdraw(xml_escape(notice));
    for (const auto& [urgency, project, text] : effects.log) log_.add(urgency, project, text);
    for (const TaskId& id : effects.job_log) log_job(id);
    for (const FinishedTask& task : effects.finished) on_finished(task);
    for (const SlotChange& change : effects.slots) change_slot(change, may_delete);
    for (const auto& [url, name] : effects.unneeded_files) {
        if ((may_delete || effects.must_delete) && is_safe_file_name(name))
            remove_path(dir_.project(url) / name);
    }
    if (!effects.slots.empty() || !effects.unneeded_files.empty()) disk_.note_deletion();
    replan_(effects.replan);
}

bool Store::write_down(const Effects& effects) {
    if (effects.save == When::now) return save_or_pause();
    if (effects.saves_gpu_failures) files_.save_gpu_failures();
    if (effects.saves_version_stats) files_.save_version_stats();
    if (effects.save == When::soon || !effects.journal.empty()) save_soon();
    if (effects.journal.empty()) return true;
    // A journal that cannot be written gives way to a new state file.
    return files_.journal(effects.journal,
                          effects.must_sync ? Durability::on_disk : Durability::cached) ||
           (state_.disk_fault.empty() && save_or_pause());
}

void Store::change_slot(const SlotChange& change, bool may_delete) {
    const Path slot = dir_.slot(change.slot);
    const Project* const project = state_.project(change.task.project_url);
    const Task* const task = state_.task(change.task);
    if (task == nullptr) return release_slot(dir_, change.slot);
    switch (change.kind) {
        case SlotChange::Kind::checkpoint:
            if (const Result<> written = write_slot_record(dir_, *project, *task);
                !written && disk_.is_sound())
                log_.error(*project, written.error());
            return;
        case SlotChange::Kind::keep: return keep_slot(slot, change.note);
        case SlotChange::Kind::distrust:
            keep_slot(slot, change.note);
            return void(append_to_file(slot / slot_file::run_mark, ""));
        case SlotChange::Kind::discard:
            return discard_work(dir_, *project, *task, change.slot, change.note);
        case SlotChange::Kind::release:
            collect_trickle_up(*this, log_, change.task, slot);
            if (may_delete) release_slot(dir_, change.slot);
    }
}

void Store::log_job(const TaskId& id) {
    const Project& project = *state_.project(id.project_url);
    const Task& task = *project.task(id.name);
    const AppVersion* const version = project.version_of(task);
    if (version == nullptr) return;
    const double operations = project.workunit_of(task)->fpops_estimate;
    const Result<> logged = append_to_file(
        dir_.job_log(project.url),
        job_log_line(task, Seconds{operations / version->speed()}, operations, wall_clock()));
    log_.note_save(dir_.job_log(project.url), logged);
}

Result<> Store::save() {
    return files_.save().map([&] {
        save_timer_.cancel();
        has_new_setting_ = false;
    });
}

bool Store::save_or_pause() {
    const Result<> saved = save();
    if (!saved && disk_.is_sound()) disk_.pause(saved.error());
    return saved.has_value();
}

void Store::save_after_loading() {
    disk_.is_sound() && files_.can_journal() && files_.claim() ? save_soon()
                                                               : void(save_or_pause());
}

void Store::save_soon() {
    constexpr Seconds save_delay{50};
    if (!save_timer_.is_set()) save_timer_.after(save_delay, [this] { save_or_pause(); });
}

}  // namespace divvy
