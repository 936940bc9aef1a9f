// Joins the decision to the types of BOINC's scheduler. Their layout differs between versions, so
// the project compiles this: include it once, after the other headers of sched_customize.cpp.
#pragma once

#include "divvy/sched/plugin.h"
#include "divvy/sched/reply.h"

namespace divvy::sched {

inline Description describe(const COPROC& gpus, const COPROCS& all) {
    Description description;
    description.type = gpus.type;
    Figures& figures = description.figures;
    if (const int version = gpus.opencl_prop.opencl_device_version_int)
        figures["opencl_version"] = version;
    if (description.type != GPU_TYPE_NVIDIA) return description;
    figures["cuda_version"] = all.nvidia.cuda_version;
    figures["nvidia_compcap"] = 100.0 * all.nvidia.cuda_prop.major + all.nvidia.cuda_prop.minor;
    if (const int version = all.nvidia.display_driver_version) figures["driver_version"] = version;
    return description;
}

inline Host host_of(const SCHEDULER_REQUEST& request, const std::vector<Card>& cards) {
    Host host{request.core_client_version,
              request.host.os_version,
              request.host.p_vendor,
              request.host.p_model,
              request.host.p_features,
              capped_host_fpops(),
              {},
              cards};
    for (int i = 1; i < request.coprocs.n_rsc; ++i)
        host.descriptions.push_back(describe(request.coprocs.coprocs[i], request.coprocs));
    return host;
}

// The class for the scheduler's own check, which knows one card of each vendor: less what the real
// cards have settled, and with the fraction and the speed of the chosen one.
inline PLAN_CLASS_SPEC settled(PLAN_CLASS_SPEC spec, const Grant& grant, COPROCS& described) {
    if (spec.gpu_ram_used_mb == 0) spec.gpu_ram_used_mb = spec.min_gpu_ram_mb;
    spec.min_gpu_ram_mb = spec.min_gpu_peak_flops = spec.max_gpu_peak_flops = 0;
    spec.double_precision_fp = false;
    spec.ngpus = grant.fraction;
    spec.projected_flops_scale *= grant.share;
    const COPROC* const gpus = described.lookup_type(grant.gpu_type.c_str());
    if (gpus != nullptr && gpus->peak_flops > 0 && grant.peak_flops > 0)
        spec.gpu_peak_flops_scale *= grant.peak_flops / gpus->peak_flops;
    return spec;
}

bool Plugin::parse(XML_PARSER& parser) {
    if (!parser.match_tag("divvy_gpus")) return false;
    std::vector<char> content(BLOB_SIZE);
    if (parser.element_contents("</divvy_gpus>", content.data(), BLOB_SIZE) != 0) return true;
    Reading<std::vector<Card>> cards = read_cards(content.data());
    if (cards.error.empty()) {
        cards_ = std::move(cards.value);
    } else {
        log_messages.printf(MSG_NORMAL, "[divvy] %s\n", cards.error.c_str());
    }
    return true;
}

bool Plugin::app_plan(PLAN_CLASS_SPECS& stock, SCHEDULER_REQUEST& request, const char* plan_class,
                      HOST_USAGE& usage, const WORKUNIT* job) {
    const PlanClass* const ours = cards_ ? class_named(plan_class) : nullptr;
    const PLAN_CLASS_SPEC* theirs = nullptr;
    for (const PLAN_CLASS_SPEC& spec : stock.classes) {
        if (theirs == nullptr && ours != nullptr && ours->name == spec.name) theirs = &spec;
    }
    const APP* const app = job == nullptr ? nullptr : ssp->lookup_app(job->appid);
    if (theirs == nullptr || app == nullptr || !ours->uses_gpu())
        return stock.check(request, plan_class, usage, job);

    const Decision decision = decide(*ours, host_of(request, *cards_), app->name);
    if (const auto* const refusal = std::get_if<Refusal>(&decision)) {
        refuse(plan_class, *refusal);
        return false;
    }
    Grant grant = std::get<Grant>(decision);
    if (!settled(*theirs, grant, request.coprocs).check(request, usage, job)) {
        std::string names;
        for (const std::string& name : ours->left_to_server) names += " <" + name + '>';
        refuse(plan_class, {"condition", "a condition of the class is not met" +
                                             (names.empty() ? "" : ", among" + names)});
        return false;
    }
    // The user's <gpu_utilization_tag> has changed it, and the client is not to change it back.
    if (usage.gpu_usage != grant.fraction) grant.needs.units_used = 0;
    stretch_request(request, usage.proc_type, largest_share(*cards_, grant.gpu_type));
    if (config.debug_version_select) {
        log_messages.printf(MSG_NORMAL, "[divvy] %s: %g of %g of %s: %s\n", plan_class,
                            grant.fraction, grant.share, grant.gpu.c_str(), grant.basis.c_str());
    }
    grants_[{app->id, plan_class}] = std::move(grant);
    return true;
}

void Plugin::scale_estimate(HOST_USAGE& usage, const APP_VERSION& version) const {
    const auto grant = grants_.find({version.appid, version.plan_class});
    if (grant != grants_.end()) usage.projected_flops *= grant->second.share;
}

std::string Plugin::needs(const APP_VERSION& version) const {
    const auto grant = grants_.find({version.appid, version.plan_class});
    return grant == grants_.end() ? "" : needs_xml(grant->second);
}

// If the file has a mistake, every client gets the scheduler's own answer.
const PlanClass* Plugin::class_named(const char* name) {
    if (!spec_) {
        Reading<Spec> spec = load_spec(std::string{config.project_dir} + "/plan_class_spec.xml");
        if (!spec.error.empty())
            log_messages.printf(MSG_CRITICAL, "[divvy] %s\n", spec.error.c_str());
        spec_ = spec.error.empty() ? std::move(spec.value) : Spec{};
    }
    return find_class(*spec_, name);
}

// The user is told if no work is sent, but not of GPUs that the host lacks altogether.
void Plugin::refuse(const char* plan_class, const Refusal& refusal) {
    const std::string text = refusal_xml(plan_class, refusal);
    if (!told_.insert(text).second) return;
    if (refusal.code != "no_gpu") g_wreq->no_work_messages.emplace_back(text.c_str(), "low");
    if (config.debug_version_select)
        log_messages.printf(MSG_NORMAL, "[divvy] %s: %s\n", plan_class, refusal.reason.c_str());
}

// Divvy asks in seconds of a whole card, and the scheduler now counts those of a slice.
void Plugin::stretch_request(SCHEDULER_REQUEST& request, int processor, double share) {
    COPROC* const gpus = request.coprocs.proc_type_to_coproc(processor);
    if (gpus == nullptr || !stretched_.insert(processor).second) return;
    g_wreq->req_secs[processor] /= share;
    gpus->estimated_delay /= share;
}

}  // namespace divvy::sched
