// Finds the processes that have a GPU open, and follows what they use of it.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "sensors/drm_usage.h"
#include "sensors/hwmon.h"

namespace divvy {

// Reading every open file's fdinfo takes a tenth of a second on a desktop. So a new process is
// searched at once, and then ever more seldom, within a budget of time.
class ProcessScan {
public:
    explicit ProcessScan(Path proc = "/proc", Path pci_devices = pci_devices_folder)
        : proc_{std::move(proc)}, pci_devices_{std::move(pci_devices)} {}

    // About once a second. It has each card on which any process has been seen.
    std::vector<CardUse> read(Seconds now);

private:
    struct Handle {
        DrmClient client;
        ProgramUse use;
        Seconds read_at{};
    };
    struct Process {
        Seconds born{};
        Seconds search_at{};
        std::map<int, Handle> handles;  // by descriptor
    };

    void list_processes(Seconds now);
    void search(int pid, Process& process, Seconds now);
    void search_those_due(Seconds now);
    void read_handles(Seconds now);
    std::optional<DrmClient> client_of(int pid, int descriptor) const;
    std::vector<CardUse> sums() const;

    Path proc_;
    Path pci_devices_;
    std::map<int, Process> processes_;
    std::map<std::string, Seconds> cards_;  // by address: when one was last in use
    std::optional<Seconds> read_at_;
    Seconds budget_{};
    bool sees_all_users_ = false;
};

}  // namespace divvy
