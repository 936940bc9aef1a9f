// divvy-plan-class: what a plan class gives the host in a scheduler request.
#include <fmt/core.h>

#include <cstdio>
#include <nlohmann/json.hpp>
#include <span>

#include "divvy/sched/decision.h"

namespace divvy::sched {
namespace {

using Json = nlohmann::ordered_json;

enum ExitStatus { granted = 0, refused = 1, bad_input = 2 };

constexpr const char* usage = R"(usage: divvy-plan-class [--json] [--app NAME] SPEC REQUEST CLASS

Says what the class CLASS of the plan_class_spec.xml SPEC gives the host in the scheduler request
REQUEST. With --app, a GPU that the user has excluded for that app is left out.

Exits with 0 and the GPU fraction, with 1 and the reason for a refusal, or with 2 on bad input.
)";

struct Query {
    bool as_json = false;
    bool wants_help = false;
    std::string app;
    std::vector<std::string> operands;
    std::string error;
};

Query query_from(std::span<char*> words) {
    Query query;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string word = words[i];
        if (word == "--json")
            query.as_json = true;
        else if (word == "--help" || word == "-h")
            query.wants_help = true;
        else if (word == "--app" && i + 1 < words.size())
            query.app = words[++i];
        else if (word == "--app")
            query.error = "--app needs a name";
        else if (word.starts_with("--"))
            query.error = "there is no option " + word;
        else
            query.operands.push_back(word);
    }
    if (query.error.empty() && query.operands.size() != 3)
        query.error = "SPEC, REQUEST and CLASS are needed; see --help";
    return query;
}

void print_json(const Json& json) {
    std::puts(json.dump(2, ' ', false, Json::error_handler_t::replace).c_str());
}

int complain(const Query& query, const std::string& error) {
    if (query.as_json) print_json({{"error", error}});
    fmt::print(stderr, "divvy-plan-class: {}\n", error);
    return bad_input;
}

std::string joined(const std::vector<std::string>& names) {
    std::string text;
    for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
    return text;
}

Json json_of(const Decision& decision, const Host& host) {
    Json json{{"granted", std::holds_alternative<Grant>(decision)},
              {"client", host.cards ? "divvy" : "stock"}};
    if (const auto* const refusal = std::get_if<Refusal>(&decision)) {
        json.update({{"code", refusal->code}, {"reason", refusal->reason}});
        return json;
    }
    const auto& grant = std::get<Grant>(decision);
    json.update({{"fraction", grant.fraction}, {"basis", grant.basis}});
    if (grant.gpu.empty()) return json;
    json.update(
        {{"gpu", grant.gpu}, {"share", grant.share}, {"projected_flops", grant.projected_flops}});
    return json;
}

void print_grant(const Grant& grant, const Host& host, const PlanClass& plan_class) {
    fmt::print("{:g}\n  Set by: {}\n", grant.fraction, grant.basis);
    if (!grant.gpu.empty()) {
        if (host.cards) {
            fmt::print("  Slice: {:.4g}% of {}\n", 100 * grant.share, grant.gpu);
        } else {
            fmt::print("  Slice: none, as a stock client gets stock's answer\n");
        }
        fmt::print("  Projected speed: {:.4g} GFLOPS\n", grant.projected_flops / 1e9);
    }
    if (!plan_class.left_to_server.empty())
        fmt::print("  Left to the server: {}\n", joined(plan_class.left_to_server));
}

std::string no_such_class(const Query& query, const Spec& spec) {
    std::vector<std::string> names;
    for (const PlanClass& each : spec) names.push_back(each.name);
    return fmt::format("{} has no class {}; it has {}", query.operands[0], query.operands[2],
                       names.empty() ? "none" : joined(names));
}

int answer(const Query& query) {
    if (!query.error.empty()) return complain(query, query.error);
    const Reading<Spec> spec = load_spec(query.operands[0]);
    for (const std::string& warning : spec.warnings) fmt::print(stderr, "warning: {}\n", warning);
    if (!spec.error.empty()) return complain(query, spec.error);
    const PlanClass* const plan_class = find_class(spec.value, query.operands[2]);
    if (plan_class == nullptr) return complain(query, no_such_class(query, spec.value));
    const Reading<Host> host = load_request(query.operands[1]);
    if (!host.error.empty()) return complain(query, host.error);

    const Decision decision = decide(*plan_class, host.value, query.app);
    const auto* const grant = std::get_if<Grant>(&decision);
    if (query.as_json) {
        Json json = json_of(decision, host.value);
        json.update({{"left_to_server", plan_class->left_to_server}, {"warnings", spec.warnings}});
        print_json(json);
    } else if (grant != nullptr) {
        print_grant(*grant, host.value, *plan_class);
    } else {
        fmt::print("Refused: {}\n", std::get<Refusal>(decision).reason);
    }
    return grant != nullptr ? granted : refused;
}

}  // namespace
}  // namespace divvy::sched

int main(int argc, char** argv) {
    const auto query = divvy::sched::query_from(std::span{argv, argv + argc}.subspan(1));
    if (!query.wants_help) return divvy::sched::answer(query);
    std::fputs(divvy::sched::usage, stdout);
    return 0;
}
