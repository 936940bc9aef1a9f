#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "boinccmd/error_text.h"
#include "boinccmd/form.h"
#include "boinccmd/handlers.h"
#include "model/base/boinc_codes.h"
#include "model/base/version.h"

namespace divvy::boinccmd {
namespace {

constexpr int alert_priority = 2;

constexpr auto priorities = std::to_array<Phrase>(
    {{1, "low"}, {alert_priority, "user notification"}, {3, "internal error"}});

constexpr auto modes =
    std::to_array<Phrase>({{1, "always"}, {2, "according to prefs"}, {3, "never"}});

constexpr auto network_states = std::to_array<Phrase>({
    {0, "online"},
    {1, "need connection"},
    {2, "don't need connection"},
    {3, "reference site lookup pending"},
});

constexpr auto suspend_reasons = std::to_array<Phrase>({
    {1, "on batteries"},
    {2, "computer is in use"},
    {4, "user request"},
    {8, "time of day"},
    {16, "CPU benchmarks in progress"},
    {32, "need disk space - check preferences"},
    {128, "no recent user activity"},
    {256, "initial delay"},
    {512, "an exclusive app is running"},
    {1024, "CPU is busy"},
    {2048, "network transfer limit exceeded"},
    {4096, "requested by operating system"},
    {4097, "not connected to WiFi network"},
    {4098, "battery low"},
    {4099, "battery thermal protection"},
    {4100, "GUI not active"},
});

constexpr std::string_view proxy_layout = R"(HTTP server name: {http_server_name}
HTTP server port: {http_server_port:d}
HTTP user name: {http_user_name}
SOCKS server name: {socks_server_name}
SOCKS server port: {socks_server_port:d}
SOCKS5 user name: {socks5_user_name}
no proxy hosts: {no_proxy}
)";

constexpr std::string_view app_settings_layout = R"(    <app>
        <name>{name}</name>
        <max_concurrent>{max_concurrent:d}</max_concurrent>
        <gpu_versions>
            <gpu_usage>{gpu_usage:f}</gpu_usage>
            <cpu_usage>{cpu_usage:f}</cpu_usage>
        </gpu_versions>
        <fraction_done_exact>{fraction_done_exact:bit}</fraction_done_exact>
        <report_results_immediately>{report_results_immediately:bit}</report_results_immediately>
    </app>
)";

constexpr std::string_view version_settings_layout = R"(    <app_version>
        <app_name>{app_name}</app_name>
        <plan_class>{plan_class}</plan_class>
        <cmdline>{cmdline}</cmdline>
        <avg_ncpus>{avg_ncpus:f}</avg_ncpus>
        <ngpus>{ngpus:f}</ngpus>
    </app_version>
)";

constexpr std::string_view project_settings_layout =
    R"(    <project_max_concurrent>{project_max_concurrent:d}</project_max_concurrent>
    <report_results_immediately>{report_results_immediately:bit}</report_results_immediately>
</app_config>
)";

int code_in(const Form& form, const std::string& name) {
    return form.has(name) ? form.integer(name) : -1;
}

void print_mode(const Form& form, std::string_view title, const std::string& prefix) {
    fmt::print("{} status\n", title);
    if (const int reason = code_in(form, prefix + "_suspend_reason"); reason != 0) {
        fmt::print("    suspended: {}\n", phrase_for(reason, suspend_reasons, "unknown reason"));
    } else {
        fmt::print("    not suspended\n");
    }
    fmt::print("    current mode: {}\n    perm mode: {}\n    perm becomes current in {:.0f} sec\n",
               phrase_for(form.integer(prefix + "_mode"), modes),
               phrase_for(form.integer(prefix + "_mode_perm"), modes),
               form.number(prefix + "_mode_delay"));
}

XmlWriter request_after(std::string_view call, const std::string& number) {
    return request_for(call, {{"seqno", std::to_string(std::atoi(number.c_str()))}});
}

std::vector<XmlElement> messages_after(Session& session, const std::string& number) {
    return session.ask(request_after("get_messages", number)).child("msgs").children("msg");
}

}  // namespace

void show_version(Session& session) {
    XmlWriter request = request_for("exchange_versions");
    request.field("major", boinc_major);
    request.field("minor", boinc_minor);
    request.field("release", boinc_release);
    request.field("name", fmt::format("divvycmd {}", divvy_version));
    if (const XmlElement version =
            session.ask_for("server_version", std::move(request), status::unauthorized)) {
        Form{version}.print("Client version: {major:d}.{minor:d}.{release:d}\n");
    }
}

void show_modes(Session& session) {
    const XmlElement reply = session.ask("get_cc_status");
    if (!reply) return;
    const Form form{reply.child("cc_status")};
    fmt::print("network connection status: {}\n",
               phrase_for(code_in(form, "network_status"), network_states));
    print_mode(form, "CPU", "task");
    print_mode(form, "GPU", "gpu");
    print_mode(form, "Network", "network");
}

void show_proxy(Session& session) {
    if (const XmlElement proxy = session.ask_for("proxy_info", request_for("get_proxy_settings")))
        Form{proxy}.print(proxy_layout);
}

void show_app_config(Session& session) {
    const XmlElement reply =
        session.ask(request_for("get_app_config", {{"url", session.project_url()}}));
    if (!reply) return;
    if (reply.child("error")) {
        Form{reply}.print("get_app_config error: {error}\n");
        return session.set_status(status::refused);
    }
    const XmlElement config = reply.child("app_config");
    if (!config) return session.set_status(code::bad_xml);
    fmt::print("<app_config>\n");
    for (const XmlElement& app : config.children("app"))
        Form{app}.add(app.child("gpu_versions")).print(app_settings_layout);
    for (const XmlElement& version : config.children("app_version"))
        Form{version}.print(version_settings_layout);
    Form form{config};
    if (form.integer("project_max_concurrent") < 0) form.set("project_max_concurrent", "0");
    form.print(project_settings_layout);
}

void show_message_count(Session& session) {
    if (const XmlElement count = session.ask_for("seqno", request_for("get_message_count")))
        fmt::print("Greatest message sequence number: {}\n", std::atoi(count.text().c_str()));
}

void show_messages(Session& session) {
    for (const XmlElement& each : messages_after(session, session.operand(0))) {
        Form message{each};
        message.set("priority", phrase_for(message.integer("pri"), priorities));
        message.print("{seqno:d}: {time:stamp} ({priority}) [{project}] {body}\n");
    }
}

// The client lists the oldest first, after a mark with the number -1 if the list is whole.
void show_notices(Session& session) {
    std::vector<XmlElement> notices =
        session.ask(request_after("get_notices", session.operand(0))).child("notices").children();
    std::ranges::reverse(notices);
    for (const XmlElement& each : notices) {
        const Form notice{each};
        if (notice.integer("seqno") == -1) break;
        notice.print("{seqno:d}: ({create_time:stamp}) {description}\n");
    }
}

void show_alerts(Session& session) {
    const int outcome = session.status();
    for (const XmlElement& each : messages_after(session, "0")) {
        const Form message{each};
        if (message.integer("pri") == alert_priority && message.text("project").empty())
            fmt::print(stderr, "\nAlert from client: {}\n", message.text("body"));
    }
    session.set_status(outcome);
}

}  // namespace divvy::boinccmd
