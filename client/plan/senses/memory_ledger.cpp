#include "plan/senses/memory_ledger.h"

#include <algorithm>
#include <utility>

namespace divvy {
namespace {

using Entry = MemoryLedger::Entry;

// Smaller changes are ignored, so that not every sample calls for a new plan.
constexpr Bytes grain{32 << 20};
constexpr Bytes real_growth{128 << 20};
constexpr Seconds longest_settling{60};
constexpr Seconds longest_setting_up{300};
constexpr Seconds shortage_length{300};

Bytes distance(Bytes a, Bytes b) {
    return std::max(a - b, b - a);
}

// Says whether any has left. What the card has got back then shows a lone leaver's true size.
bool close_entries(MemoryLedger& ledger, const MemorySample& sample) {
    std::vector<std::pair<TaskId, Entry>> gone;
    std::erase_if(ledger.tasks, [&](const auto& entry) {
        if (std::ranges::count(sample.tasks, entry.first, &TaskMemory::task) > 0) return false;
        gone.emplace_back(entry);
        return true;
    });
    for (auto& [task, entry] : gone) {
        if (gone.size() == 1 && !entry.is_listed && !sample.has_other_user)
            entry.peak = std::max(entry.peak, ledger.used - sample.used);
        if (entry.is_settled || entry.has_computed)
            ledger.findings.push_back(
                {task, entry.peak, sample.now - entry.began > longest_settling, entry.build});
    }
    return !gone.empty();
}

void note_taken(Entry& entry, Bytes taken, Seconds now) {
    if (distance(taken, entry.taken) > grain) entry.changed_at = now;
    entry.taken = taken;
}

// Gives what other programs hold.
Bytes share_out(MemoryLedger& ledger, const MemorySample& sample) {
    Bytes rest = sample.used;
    std::vector<Entry*> growing;
    for (const TaskMemory& task : sample.tasks) {
        Entry& entry = ledger.tasks.at(task.task);
        entry.is_listed = entry.is_listed || task.listed;
        if (entry.is_listed) note_taken(entry, task.listed.value_or(Bytes{}), sample.now);
        if (!entry.is_listed && !entry.is_settled) {
            growing.push_back(&entry);
        } else {
            rest = rest - entry.taken;
        }
    }
    rest = std::max(rest, Bytes{});
    const Bytes before = std::min(rest, ledger.others.value_or(rest));
    for (Entry* entry : growing)
        note_taken(*entry, {(rest - before).count / std::ssize(growing)}, sample.now);
    if (!growing.empty()) return before;
    for (const TaskMemory& task : sample.tasks) {
        Entry& entry = ledger.tasks.at(task.task);
        if (entry.is_listed || entry.taken >= task.expected) continue;
        const Bytes more = std::min(rest - before, task.expected - entry.taken);
        entry.taken += more;
        rest = rest - more;
    }
    return rest;
}

// An app has most of its memory by its first kernel. Without the gate that cannot be seen.
void note_findings(MemoryLedger& ledger, const MemorySample& sample) {
    const auto is_growing = [](const auto& each) {
        return !each.second.is_listed && !each.second.is_settled;
    };
    const bool is_shared_out = std::ranges::count_if(ledger.tasks, is_growing) > 1;
    for (const TaskMemory& task : sample.tasks) {
        Entry& entry = ledger.tasks.at(task.task);
        if (task.has_computed && !std::exchange(entry.has_computed, true))
            entry.changed_at = sample.now;
        const Seconds steady = sample.now - entry.changed_at;
        const bool seems_settled = task.has_gate && !entry.has_computed
                                       ? sample.now - entry.began > longest_setting_up
                                       : (entry.has_computed && steady > Seconds{1.5}) ||
                                             (entry.taken > grain && steady > Seconds{10}) ||
                                             sample.now - entry.began > longest_settling;
        const bool settles = !entry.is_settled && seems_settled;
        entry.is_settled = entry.is_settled || settles;
        // An equal part of what several have taken together says nothing of any one.
        const Bytes known =
            entry.is_listed || !is_shared_out ? entry.taken : std::min(entry.taken, task.expected);
        const bool has_grown = known > entry.peak + grain;
        if (has_grown || settles) entry.peak = std::max(entry.peak, known);
        if (entry.is_settled && (has_grown || settles))
            ledger.findings.push_back({task.task, entry.peak, false, entry.build});
    }
}

// A card that the tasks fill by themselves is short only once another program wants some of it.
void note_shortage(MemoryLedger& ledger, const MemorySample& sample) {
    const bool is_full =
        sample.total - sample.used < std::max(real_growth, sample.total.times(0.03));
    const bool is_wanted =
        sample.has_other_user || ledger.lasting_others > ledger.others_at_start + real_growth;
    if (is_full && is_wanted && !ledger.tasks.empty()) {
        ledger.short_until = sample.now + shortage_length;
        ledger.others_at_shortage = ledger.lasting_others;
    }
    if (!sample.yields || ledger.lasting_others + real_growth < ledger.others_at_shortage)
        ledger.short_until = {};
}

}  // namespace

VideoMemory room_beside(Bytes others, Bytes total, bool is_wanted_by_others, bool is_short) {
    const bool leaves_margin = is_wanted_by_others || is_short;
    const Bytes margin = leaves_margin ? std::max(Bytes{256 << 20}, total.times(0.05)) : Bytes{};
    return {.for_tasks = std::max(Bytes{}, total - others - margin),
            .may_try_alone = !leaves_margin && others <= total.times(0.25),
            .is_short = is_short};
}

MemoryLedger next_step(MemoryLedger ledger, const MemorySample& sample) {
    ledger.findings.clear();
    const bool has_lost_task = close_entries(ledger, sample);
    for (const TaskMemory& task : sample.tasks) {
        const Entry fresh{.build = task.build, .began = sample.now, .changed_at = sample.now};
        if (ledger.tasks.try_emplace(task.task, fresh).second)
            ledger.others_at_start = ledger.others.value_or(sample.used);
    }
    Bytes others = share_out(ledger, sample);
    // The sample may have been taken before that task's memory was freed.
    if (has_lost_task) others = std::min(others, ledger.others.value_or(others));
    // A task's figure and the card's are not of the same moment.
    ledger.lasting_others =
        ledger.tasks.empty() ? others : std::min(others, ledger.others.value_or(others));
    ledger.others = others;
    ledger.used = sample.used;
    note_findings(ledger, sample);
    note_shortage(ledger, sample);

    VideoMemory room = room_beside(ledger.lasting_others, sample.total, sample.has_other_user,
                                   sample.now < ledger.short_until);
    if (ledger.memory && distance(room.for_tasks, ledger.memory->for_tasks) <= grain)
        room.for_tasks = ledger.memory->for_tasks;
    ledger.memory = room;
    return ledger;
}

}  // namespace divvy
