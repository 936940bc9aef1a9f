#include "cli/commands.h"
#include "cli/output/as_json.h"
#include "cli/overview_query.h"
#include "host/process/terminal.h"
#include "model/base/text.h"
#include "view/explanation_text.h"
#include "view/gpu_text.h"
#include "wire/gui_rpc/explanation_rpc.h"
#include "wire/gui_rpc/gpu_rpc.h"

namespace divvy {
namespace {

void print_gpus(const std::vector<GpuReport>& gpus, bool as_json) {
    std::vector<std::string> blocks;
    blocks.reserve(gpus.size());
    for (const GpuReport& gpu : gpus)
        blocks.push_back(join(render_gpu(gpu, {wants_colour()}), "\n"));
    const std::string text = gpus.empty() ? "No GPU was found." : join(blocks, "\n\n");
    fmt::print("{}\n", as_json ? gpus_as_json(gpus) : text);
}

}  // namespace

Result<> show_gpus(RpcClient& client, const Invocation& invocation) {
    return query_gpu_reports(client).map(
        [&](const auto& gpus) { print_gpus(gpus, invocation.json); });
}

Result<> set_gpu(RpcClient& client, const Invocation& invocation) {
    XmlWriter request = RpcClient::new_request();
    write_policy_change(request, invocation.change,
                        invocation.is_preview ? "preview_gpu_policy" : "set_gpu_policy");
    const Result<XmlDocument> reply = client.call(std::move(request));
    if (!reply) return error_of(reply);
    if (!invocation.is_preview) return show_gpus(client, invocation);
    if (!invocation.json) fmt::print("A preview: nothing has been changed.\n\n");
    print_gpus(read_gpu_reports(reply->root().child("gpus")), invocation.json);
    return {};
}

Result<> show_reasons(RpcClient& client, const Invocation& invocation) {
    const std::string task = invocation.operands.empty() ? "" : invocation.operands.front();
    XmlWriter request = RpcClient::new_request();
    write_explain_call(request, task);
    const Result<XmlDocument> reply = client.call(std::move(request));
    if (!reply) return error_of(reply);
    const Explanation explanation = read_explanation(reply->root().child("explanation"));
    const Style style{wants_colour()};
    if (invocation.json) {
        fmt::print("{}\n", explanation_as_json(explanation));
    } else if (task.empty()) {
        fmt::print("{}\n", join(render_explanation(explanation, style), "\n"));
    } else {
        for (const TaskExplanation& each : explanation.tasks) {
            fmt::print("{}\n",
                       join(render_task(each, std::chrono::system_clock::now(), style), "\n"));
        }
    }
    return {};
}

Result<> show_history(RpcClient& client, const Invocation& invocation) {
    const HistorySpan span = span_until(std::chrono::system_clock::now(), invocation.look_back);
    XmlWriter request = RpcClient::new_request();
    write_history_call(request, span.start);
    const Result<XmlDocument> reply = client.call(std::move(request));
    if (!reply) return error_of(reply);
    const std::vector<GpuHistory> gpus = read_gpu_histories(reply->root().child("gpu_history"));
    const int columns = terminal_size().value_or(TerminalSize{}).columns;
    std::vector<std::string> blocks;
    blocks.reserve(gpus.size());
    for (const GpuHistory& gpu : gpus)
        blocks.push_back(join(render_history(gpu, span, columns, {wants_colour()}), "\n"));
    const std::string text = gpus.empty() ? "No GPU has been used." : join(blocks, "\n\n");
    fmt::print("{}\n", invocation.json ? histories_as_json(gpus, span) : text);
    return {};
}

}  // namespace divvy
