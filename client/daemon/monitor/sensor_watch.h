// Samples each card's sensors and users while it has work or somebody looks, and tells the planner
// what follows from them.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "daemon/core/store.h"
#include "daemon/monitor/lineages.h"
#include "daemon/monitor/sensor_helper.h"
#include "daemon/monitor/sensor_notices.h"
#include "model/plan/gpu_report.h"
#include "plan/senses/card_senses.h"

namespace divvy {

class SensorWatch {
public:
    SensorWatch(EventLoop& loop, Log& log, Store& store, WatchedInputs& inputs,
                std::function<CardWork(const Gpu&)> work_on);

    // To be called before each plan, and after it.
    void keep_up();
    void follow(const Plan& plan);

    // Adds the readings. They are kept fresh for a while from now on.
    void complete(GpuReport& report);
    std::optional<double> watts_of(const Gpu& gpu) const;

private:
    struct Watched {
        std::unique_ptr<SensorHelper> helper;  // null for a card without an address
        CardSenses senses;
        SensorNotices notices;
        Targets targets;
        Share allowed;
        bool has_work = false;
        Seconds wanted_until{};
        bool is_sampled = false;
        bool has_answered = false;
        bool lists_own_users = false;
        int samples_without_others = 0;
    };

    Watched& watched(const Gpu& gpu);
    void want(const Gpu& gpu, Seconds time);
    void tick();
    void sample(const Gpu& gpu, Watched& card);
    CardFacts facts_of(const Gpu& gpu, const Watched& card) const;
    void take_readings(const std::string& gpu_id, const SensorSample& sample);
    void take_uses(const std::vector<CardUse>& uses);
    void say_what_fails(const Gpu& gpu, Watched& card, const CardFacts& facts);
    void publish();

    EventLoop& loop_;
    Log& log_;
    Store& store_;
    WatchedInputs& inputs_;
    std::function<CardWork(const Gpu&)> work_on_;
    std::map<std::string, Watched> cards_;  // by id
    SensorHelper users_;
    Lineages lineages_;
    Timer timer_;
};

}  // namespace divvy
