#include "gpu/gpu_control.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <set>

namespace divvy {
namespace {

int lowest_not_in(const std::set<int>& taken) {
    int index = 0;
    while (taken.contains(index)) ++index;
    return index;
}

Seconds from_nanoseconds(std::int64_t count) {
    return std::chrono::nanoseconds{count};
}

}  // namespace

// The page has no name, so nothing of it is left after a crash. Gates open it through /proc.
Result<std::unique_ptr<GpuControl>> GpuControl::create(const Gpu& gpu) {
    const int file = memfd_create("divvy-control-page", MFD_CLOEXEC);
    void* memory = MAP_FAILED;
    if (file >= 0 && ftruncate(file, sizeof(gate::ControlPage)) == 0) {
        memory =
            mmap(nullptr, sizeof(gate::ControlPage), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    }
    if (memory == MAP_FAILED) {
        const auto error =
            failure("cannot make the control page of {}: {}", gpu.label(), std::strerror(errno));
        close(file);
        return error;
    }
    auto* const page = new (memory) gate::ControlPage{.layout = gate::ControlPage::current_layout};
    return std::unique_ptr<GpuControl>{new GpuControl{gpu, file, page}};
}

GpuControl::~GpuControl() {
    munmap(page_, sizeof(gate::ControlPage));
    close(file_);
}

Result<std::map<std::string, std::string>> GpuControl::admit(const TaskId& task,
                                                             const GpuSeat& seat) {
    std::set<int> taken;
    for (const auto& [id, seated] : seats_) taken.insert(seated.seat);
    const int index = lowest_not_in(taken);
    if (index >= gate::max_seats) {
        return failure("{} has {} tasks already", gpu_.label(), gate::max_seats);
    }
    page_->seats[index].proved_time_gate = false;
    page_->seats[index].proved_sub_device = false;
    seats_[task].seat = index;
    adjust(task, seat);

    namespace variable = gate::variable;
    std::map<std::string, std::string> environment{
        {variable::platform, gpu_.device.platform},
        {variable::device, std::to_string(gpu_.device.index)},
        {variable::unit_count, std::to_string(seat.lane.units.count)},
        {variable::page, fmt::format("/proc/{}/fd/{}", getpid(), file_)},
        {variable::seat, std::to_string(index)}};
    if (seat.lane.units != gpu_.all_units()) {
        environment[variable::first_unit] = std::to_string(seat.lane.units.first);
    }
    if (gpu_.is_posing) environment[variable::pose_vendor] = vendor_name(gpu_.type);
    return environment;
}

void GpuControl::adjust(const TaskId& task, const GpuSeat& seat) {
    const int index = lane_index(seat.lane, task);
    gate::Lane& lane = page_->lanes[index];
    // Neither debt nor credit from another budget carries over.
    if (lane.time.exchange(seat.time.millionths()) != seat.time.millionths()) {
        lane.paid_until = gate::monotonic_now();
    }
    Seated& seated = seats_.at(task);
    seated.lane = index;
    page_->seats[seated.seat].lane = index;
}

void GpuControl::release(const TaskId& task) {
    seats_.erase(task);
    sample();
}

void GpuControl::set_enforcing(bool enforcing) {
    page_->enforcing = enforcing;
}

void GpuControl::sample() {
    gate::sweep_dead_workers(*page_, file_, -1);
    const std::int64_t now = gate::monotonic_now();
    std::map<std::string, Seconds> used;
    for (int index = 0; index < gate::max_seats && lanes_[index].lane; ++index) {
        LaneUse& use = lanes_[index];
        // A long kernel counts while it runs, and not only when it is charged.
        const std::int64_t charged = page_->lanes[index].busy_total;
        const std::int64_t since = gate::uncharged_since(*page_, index);
        const std::int64_t total = charged + (since == 0 ? 0 : now - since);
        used[use.lane->slice_owner] +=
            from_nanoseconds(std::max<std::int64_t>(0, total - use.counted)) *
            use.lane->units.count / gpu_.units();
        use.counted = since == 0 ? total : std::max(total, use.counted);
    }
    for (const auto& [owner, time] : used) {
        if (time > Seconds{0}) meters_.try_emplace(owner);
    }
    for (auto& [owner, meter] : meters_) meter.record(from_nanoseconds(now), used[owner]);
}

std::optional<Share> GpuControl::measured(const std::string& slice_owner) const {
    const auto meter = meters_.find(slice_owner);
    return meter == meters_.end() ? std::nullopt : meter->second.share();
}

Enforcement GpuControl::proved(const TaskId& task) const {
    const gate::Seat& seat = page_->seats[seats_.at(task).seat];
    return {seat.proved_sub_device, seat.proved_time_gate && page_->enforcing};
}

// A lane keeps its entry, and with it its debt, from one task to the next.
int GpuControl::lane_index(const Lane& lane, const TaskId& asking) {
    auto* entry = std::ranges::find(lanes_, lane, &LaneUse::lane);
    if (entry == lanes_.end())
        entry = std::ranges::find(lanes_, std::optional<Lane>{}, &LaneUse::lane);
    if (entry == lanes_.end()) {
        std::set<int> in_use;
        for (const auto& [id, seated] : seats_) {
            if (id != asking) in_use.insert(seated.lane);
        }
        entry = &lanes_.at(lowest_not_in(in_use));
    }
    entry->lane = lane;
    return static_cast<int>(entry - lanes_.data());
}

}  // namespace divvy
