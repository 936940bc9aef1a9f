#include "sim/simulate.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "plan/explain.h"
#include "plan/limits/suspend_reasons.h"
#include "sim/calendar.h"
#include "sim/fair_shares.h"
#include "sim/meter.h"
#include "sim/server.h"
#include "sim/sim_senses.h"
#include "state/lifecycle.h"
#include "state/new_work.h"
#include "state/rules/usual_parts.h"

namespace divvy {
namespace {

bool is_late(const Task& task, Time now) {
    return task.deadline != Time{} && task.deadline < now;
}

class Simulation {
public:
    explicit Simulation(SimHost sim) : sim_{std::move(sim)} {
        for (const Project& project : sim_.state.projects) {
            report_.projects.push_back({project.url, project.display_name()});
        }
        for (const SimApp& sim_app : sim_.sim_apps)
            report_.apps.push_back({sim_app.project, sim_app.build.app_name, sim_app.resource});
        report_.assumptions = sim_.assumptions;
    }

    SimulationReport run_for(Seconds length) && {
        const Time end = sim_.start + length;
        while (now_ < end) {
            circumstances_ = calendar_.turn_to(now_);
            const Time until = std::min(end, circumstances_.until);
            if (circumstances_.is_off) {
                machine_.switch_off(now_);
                pass(until, Activity::off);
                sim_.state.started = now_;
            }
            while (now_ < until) step(until);
        }
        report_.length = length;
        conclude();
        return std::move(report_);
    }

private:
    World world() const {
        return {sim_.state,      sim_.config, sim_.preferences,       sim_.gpus,
                machine_.runs(), now_,        circumstances_.desktop, senses_};
    }

    // As the client does each time that something changes.
    void step(Time until) {
        apply(sim_.state, Advance{}, now_);
        senses_ = senses_at(sim_, circumstances_, now_);
        const World before = world();
        const auto [made, ahead, plan, fetch, steps] = Decisions{before};
        const Activity activity = activity_in(before);
        const bool has_learned = machine_.take_steps(steps, now_);
        for (const Contact& each : fetch.contacts) contact(each);
        if (has_learned || !fetch.contacts.empty()) return;
        // The real clock moves on too, if only a little.
        const Time review =
            std::max(std::min(plan.valid_until, fetch.valid_until), now_ + Seconds{0.01});
        const Time next = std::min({until, review, machine_.next_change(now_)});
        record_parts(sim_.state, plan.parts, next - now_);
        pass(next, activity);
    }

    void pass(Time until, Activity activity) {
        meter_.watch(machine_, world(), activity, until);
        machine_.pass(now_, until);
        record_uptime(sim_.state.uptime, activity, until, may_use_network(world()));
        now_ = until;
    }

    void contact(const Contact& contact) {
        Project& project = *sim_.state.project(contact.project_url);
        const auto index = static_cast<int>(&project - sim_.state.projects.data());
        const SchedulerReply reply =
            servers_.answer(index, contact, circumstances_.has_work[index], now_);
        for (const Task& task : project.tasks) {
            if (task.is_ready_to_report() && is_late(task, now_)) ++report_.projects[index].missed;
        }
        accept_reply(sim_.state, project, reply, contact, now_, std::ldexp(random_(), -32));
        for (const std::string& name : reply.acknowledged) project.workunits.erase(name);
        machine_.find_tasks();

        report_.projects[index].fetched += static_cast<int>(reply.tasks.size());
        for (const auto& entry : contact.work) {
            const auto is_for_it = [&](const Task& task) {
                return project.version_of(task)->resource() == entry.first;
            };
            const auto count =
                std::ranges::count_if(std::span{project.tasks}.last(reply.tasks.size()), is_for_it);
            report_.requests.push_back({now_ - sim_.start, index, entry.first,
                                        entry.second.duration, entry.second.instances,
                                        static_cast<int>(count)});
        }
    }

    void conclude() {
        report_.at_end = Explainer{world(), Decisions{world()}}.explanation();
        machine_.close_records(now_);
        std::ranges::stable_sort(report_.runs, {}, &RunRecord::start);
        calendar_.turn_to(sim_.start - Seconds{1});
        const std::vector<double> due = work_due(meter_.work(), meter_.cpu_ceilings(), sim_);
        const double total = std::max(1.0, std::reduce(due.begin(), due.end()));
        for (std::size_t i = 0; i < due.size(); ++i) {
            ProjectOutcome& outcome = report_.projects[i];
            outcome.due = due[i] / total;
            for (const std::vector<double>& on_device : meter_.work())
                outcome.got += on_device[i] / total;
            for (const Task& task : sim_.state.projects[i].tasks) {
                if (task.has_work_left()) ++outcome.on_hand;
                if (is_late(task, now_)) ++outcome.missed;
            }
        }
    }

    SimHost sim_;
    SimulationReport report_;
    Calendar calendar_{sim_};
    Servers servers_{sim_};
    Machine machine_{sim_, report_};
    Meter meter_{sim_, report_};
    Circumstances circumstances_;
    Senses senses_;
    Time now_ = sim_.start;
    std::mt19937 random_;  // with its fixed seed
};

}  // namespace

SimulationReport simulate(SimHost sim, Seconds length) {
    return Simulation{std::move(sim)}.run_for(length);
}

}  // namespace divvy
