// What BOINC's scheduler calls. A SCHEDULER_REQUEST has one Plugin as a member, so nothing lasts
// from one request to the next. adapter.h defines the functions.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "divvy/sched/decision.h"

struct APP_VERSION;
struct HOST_USAGE;
struct PLAN_CLASS_SPECS;
struct SCHEDULER_REQUEST;
struct WORKUNIT;
struct XML_PARSER;

namespace divvy::sched {

class Plugin {
public:
    // Takes the parser's current element if it is <divvy_gpus>, and says whether it was.
    bool parse(XML_PARSER& parser);

    // In place of `stock.check`, which alone answers a stock client.
    bool app_plan(PLAN_CLASS_SPECS& stock, SCHEDULER_REQUEST& request, const char* plan_class,
                  HOST_USAGE& usage, const WORKUNIT* job);

    // The scheduler replaces the speed that a plan class projects by an estimate of its own, which
    // is for a whole card. This scales that one too.
    void scale_estimate(HOST_USAGE& usage, const APP_VERSION& version) const;

    // Lines for inside the version's <app_version>, or none.
    std::string needs(const APP_VERSION& version) const;

private:
    const PlanClass* class_named(const char* name);
    void refuse(const char* plan_class, const Refusal& refusal);
    void stretch_request(SCHEDULER_REQUEST& request, int processor, double share);

    std::optional<std::vector<Card>> cards_;
    std::optional<Spec> spec_;
    std::map<std::pair<long, std::string>, Grant> grants_;  // by app and class
    std::set<std::string> told_;
    std::set<int> stretched_;
};

}  // namespace divvy::sched
