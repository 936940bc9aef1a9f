#include "divvy/sched/decision.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "conditions.h"
#include "fraction.h"
#include "pattern.h"

namespace divvy::sched {
namespace {

// A reply can state no less.
constexpr double least_share = 1e-6;

// These are in the order in which a card is checked.
constexpr auto card_codes = std::to_array<std::string_view>(
    {"excluded", "no_share", "needs_api", "needs_fp64", "gpu_too_small", "too_few_units",
     "gpu_speed", "gpu_is_split"});

const Description* description_for(const PlanClass& plan_class, const Host& host) {
    const auto found = std::ranges::find_if(host.descriptions, [&](const Description& each) {
        return plan_class.gpu_type.empty()
                   ? matches(plan_class.gpu_type_pattern, each.type).value_or(false)
                   : each.type == plan_class.gpu_type;
    });
    return found == host.descriptions.end() ? nullptr : &*found;
}

// The reason is to follow the card's name.
std::optional<Refusal> lack_of(const PlanClass& plan_class, const Card& card, double memory) {
    if (plan_class.opencl && !card.opencl) return Refusal{"needs_api", "lacks OpenCL"};
    if (plan_class.cuda && !card.cuda) return Refusal{"needs_api", "lacks CUDA"};
    if (plan_class.fp64 && card.fp64 == false)
        return Refusal{"needs_fp64", "lacks double precision"};
    if (card.memory && *card.memory < memory) {
        return Refusal{"gpu_too_small", fmt::format("has {} MiB, and {} are needed",
                                                    mebibytes(*card.memory), mebibytes(memory))};
    }
    if (card.slice_units && *card.slice_units < plan_class.least_units) {
        return Refusal{"too_few_units",
                       fmt::format("has {} compute units for this project, and {} are needed",
                                   *card.slice_units, plan_class.least_units)};
    }
    if (const auto how = breach(card.peak_flops, plan_class.peak_flops, "gpu_peak_flops"))
        return Refusal{"gpu_speed", "has a peak speed that " + *how};
    if (plan_class.gpus > 1 && card.is_split)
        return Refusal{"gpu_is_split", "is split between projects, and whole GPUs are needed"};
    return std::nullopt;
}

std::optional<Refusal> obstacle_on(const PlanClass& plan_class, const Card& card,
                                   std::string_view app) {
    if (card.is_excluded) return Refusal{"excluded", "is excluded"};
    if (std::ranges::count(card.excluded_apps, app) > 0)
        return Refusal{"excluded", fmt::format("is excluded for {}", app)};
    if (card.share < least_share) return Refusal{"no_share", "has no share for this project"};
    return lack_of(plan_class, card, std::max(plan_class.least_memory, plan_class.memory_used));
}

// A part of the operations is the CPU's and the rest the GPU's, one after the other.
Grant grant_on(const PlanClass& plan_class, const Host& host, const Card& card, std::string name,
               Fraction fraction) {
    const double cpu = host.cpu_flops > 0 ? host.cpu_flops : 1e9;
    const double gpu = plan_class.peak_flops_scale * fraction.value * card.peak_flops;
    const double whole =
        gpu > 0 ? 1 / (plan_class.cpu_part / cpu + (1 - plan_class.cpu_part) / gpu) : 0;
    return {.gpu_type = card.type,
            .gpu = std::move(name),
            .fraction = fraction.value,
            .share = card.share,
            .peak_flops = card.peak_flops,
            .projected_flops = whole * plan_class.projected_flops_scale * card.share,
            .basis = std::move(fraction.basis),
            .needs = {plan_class.fp64, plan_class.least_memory, plan_class.least_units,
                      plan_class.units_used}};
}

// The code is that of the card which passed the most checks.
void add_refusal(Refusal& all, const Card& card, const Refusal& own) {
    all.reason += fmt::format("{}{} {}", all.reason.empty() ? "" : "; ", card.label(), own.reason);
    const auto place = [](const std::string& code) { return std::ranges::find(card_codes, code); };
    if (all.code.empty() || place(own.code) > place(all.code)) all.code = own.code;
}

// The figures are for the card on which the project gets most done. The client fits the fraction
// to the others by the stated needs.
Decision decide_by_cards(const PlanClass& plan_class, const Host& host,
                         const std::vector<Card>& cards, const std::string& type,
                         std::string_view app) {
    std::vector<const Card*> fit;
    Refusal refusal;
    for (const Card& card : cards) {
        if (card.type != type) continue;
        if (const std::optional<Refusal> obstacle = obstacle_on(plan_class, card, app)) {
            add_refusal(refusal, card, *obstacle);
        } else {
            fit.push_back(&card);
        }
    }
    if (fit.empty() && refusal.code.empty())
        return Refusal{"no_gpu", "there is no " + type + " GPU"};
    if (fit.empty()) return refusal;
    if (static_cast<double>(fit.size()) < plan_class.gpus) {
        return Refusal{"needs_several_gpus",
                       fmt::format("{} GPUs are needed at once, and {} can be used",
                                   std::ceil(plan_class.gpus), fit.size())};
    }
    const Card& best =
        *std::ranges::max(fit, {}, [](const Card* card) { return card->peak_flops * card->share; });
    return grant_on(plan_class, host, best, best.label(), fraction_on(plan_class, best));
}

// BOINC's scheduler looks for double precision only in an OpenCL class, and knows the memory of
// only some vendors' cards in any other.
Decision decide_as_stock(const PlanClass& plan_class, const Host& host, const Description& gpus) {
    const bool by_opencl = plan_class.opencl || gpus.type == "ATI";
    const double memory = by_opencl ? gpus.opencl_memory : gpus.cuda_memory;
    const Card card{.type = gpus.type,
                    .memory = memory,
                    .fp64 = gpus.opencl_fp64 || !plan_class.opencl,
                    .peak_flops = gpus.peak_flops,
                    .opencl = gpus.opencl,
                    .cuda = true,
                    .share = 1};
    if (const std::optional<Refusal> lack = lack_of(plan_class, card, plan_class.least_memory))
        return Refusal{lack->code, fmt::format("the {} GPU {}", gpus.type, lack->reason)};
    return grant_on(plan_class, host, card, gpus.type, stock_fraction(plan_class, memory));
}

}  // namespace

Decision decide(const PlanClass& plan_class, const Host& host, std::string_view app) {
    const Description* const gpus =
        plan_class.uses_gpu() ? description_for(plan_class, host) : nullptr;
    if (plan_class.uses_gpu() && gpus == nullptr) {
        return Refusal{"no_gpu",
                       fmt::format("no {} GPU is in use",
                                   plan_class.gpu_type.empty() ? "matching" : plan_class.gpu_type)};
    }
    if (const std::optional<Refusal> unmet = unmet_condition(plan_class, host, gpus)) return *unmet;
    if (gpus == nullptr) return Grant{.basis = "the class uses no GPU"};
    return host.cards ? decide_by_cards(plan_class, host, *host.cards, gpus->type, app)
                      : decide_as_stock(plan_class, host, *gpus);
}

double largest_share(const std::vector<Card>& cards, std::string_view type) {
    double largest = 0;
    for (const Card& card : cards) {
        if (card.type == type && !card.is_excluded) largest = std::max(largest, card.share);
    }
    return largest;
}

}  // namespace divvy::sched
