#include "sim/simulate.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "plan/explain.h"
#include "plan/work_fetch/plan_fetch.h"
#include "plan/limits/suspend_reasons.h"
#include "state/lifecycle.h"
#include "plan/schedule/make_plan.h"
#include "state/new_work.h"
#include "sim/calendar.h"
#include "sim/fair_shares.h"
#include "sim/meter.h"
#include "sim/server.h"

namespace divvy {
namespace {

bool is_late(const Task& task, Time now) {
    return task.deadline != Time{} && task.deadline < now;
}

class Simulation {
public:
    explicit Simulation(Stage stage) : stage_{std::move(stage)} {
        for (const Project& project : stage_.state.projects) {
            report_.projects.push_back({project.url, project.display_name()});
        }
        for (const Conduct& conduct : stage_.conducts)
            report_.apps.push_back({conduct.project, conduct.build.app_name, conduct.resource});
        report_.assumptions = stage_.assumptions;
    }

    SimulationReport run_for(Seconds length) && {
        const Time end = stage_.start + length;
        while (now_ < end) {
            circumstances_ = calendar_.turn_to(now_);
            const Time until = std::min(end, circumstances_.until);
            if (circumstances_.is_off) {
                machine_.switch_off(now_);
                pass(until, Activity::off);
                stage_.state.started = now_;
            }
            while (now_ < until) step(until);
        }
        report_.length = length;
        conclude();
        return std::move(report_);
    }

private:
    World world() const {
        return {stage_.state,    stage_.config, stage_.preferences,    stage_.gpus,
                machine_.runs(), now_,          circumstances_.desktop};
    }

    // As the client does each time that something changes.
    void step(Time until) {
        for (Project& project : stage_.state.projects) advance_tasks(project, now_);
        const World before = world();
        const Forecast ahead = forecast(before);
        const Plan plan = make_plan(before, ahead);
        const FetchPlan fetch = plan_fetch(before, ahead);
        const Activity activity = activity_in(before);
        const bool has_learned = machine_.apply(reconcile(plan, before), now_);
        for (const Contact& each : fetch.contacts) contact(each);
        if (has_learned || !fetch.contacts.empty()) return;
        // The real clock moves on too, if only a little.
        const Time review =
            std::max(std::min(plan.valid_until, fetch.valid_until), now_ + Seconds{0.01});
        pass(std::min({until, review, machine_.next_change(now_)}), activity);
    }

    void pass(Time until, Activity activity) {
        meter_.watch(machine_, world(), activity, until);
        machine_.pass(now_, until);
        record_uptime(stage_.state.uptime, activity, until);
        now_ = until;
    }

    void contact(const Contact& contact) {
        Project& project = *stage_.state.project(contact.project_url);
        const auto index = static_cast<int>(&project - stage_.state.projects.data());
        const SchedulerReply reply =
            servers_.answer(index, contact, circumstances_.has_work[index], now_);
        for (const Task& task : project.tasks) {
            if (task.ready_to_report && is_late(task, now_)) ++report_.projects[index].missed;
        }
        accept_reply(project, reply, contact, now_, std::ldexp(random_(), -32));
        for (const std::string& name : reply.acknowledged) project.workunits.erase(name);
        machine_.find_tasks();

        report_.projects[index].fetched += static_cast<int>(reply.tasks.size());
        for (const auto& entry : contact.work) {
            const auto is_for_it = [&](const Task& task) {
                return project.version_of(task)->resource() == entry.first;
            };
            const auto count =
                std::ranges::count_if(std::span{project.tasks}.last(reply.tasks.size()), is_for_it);
            report_.requests.push_back({now_ - stage_.start, index, entry.first,
                                        entry.second.duration, entry.second.instances,
                                        static_cast<int>(count)});
        }
    }

    void conclude() {
        report_.at_end = Explainer{world()}.explanation();
        machine_.close_records(now_);
        std::ranges::stable_sort(report_.runs, {}, &RunRecord::start);
        calendar_.turn_to(stage_.start - Seconds{1});
        const std::vector<double> due = work_due(meter_.work(), stage_);
        const double total = std::max(1.0, std::reduce(due.begin(), due.end()));
        for (std::size_t i = 0; i < due.size(); ++i) {
            ProjectOutcome& outcome = report_.projects[i];
            outcome.due = due[i] / total;
            for (const std::vector<double>& on_device : meter_.work())
                outcome.got += on_device[i] / total;
            for (const Task& task : stage_.state.projects[i].tasks) {
                if (task.has_work_left()) ++outcome.on_hand;
                if (is_late(task, now_)) ++outcome.missed;
            }
        }
    }

    Stage stage_;
    SimulationReport report_;
    Calendar calendar_{stage_};
    Servers servers_{stage_};
    Machine machine_{stage_, report_};
    Meter meter_{stage_, report_};
    Circumstances circumstances_;
    Time now_ = stage_.start;
    std::mt19937 random_;  // with its fixed seed
};

}  // namespace

SimulationReport simulate(Stage stage, Seconds length) {
    return Simulation{std::move(stage)}.run_for(length);
}

}  // namespace divvy
