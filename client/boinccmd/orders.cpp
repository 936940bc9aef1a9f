#include <cstdlib>

#include "boinccmd/handlers.h"
#include "model/base/text.h"

namespace divvy::boinccmd {
namespace {

// Unlike `canonical_url`, it keeps the host's case, from which a stock client names its folders.
std::string completed_url(const std::string& url) {
    const std::size_t scheme_end = url.find("://");
    std::string rest = url.substr(scheme_end == std::string::npos ? 0 : scheme_end + 3) + '/';
    while (contains(rest, "//")) rest = replace_all(rest, "//", "/");
    return (lower_case(url).starts_with("https://") ? "https://" : "http://") + rest;
}

}  // namespace

void change_task(Session& session) {
    if (!session.is_one_of(2, "suspend|resume|abort")) return;
    session.order(
        request_for(session.operand(2) + "_result",
                    {{"project_url", session.project_url()}, {"name", session.operand(1)}}));
}

void change_transfer(Session& session) {
    if (!session.is_one_of(2, "retry|abort")) return;
    session.order(
        request_for(session.operand(2) + "_file_transfer",
                    {{"project_url", session.project_url()}, {"filename", session.operand(1)}}));
}

void change_project(Session& session) {
    constexpr std::string_view operations =
        "reset|detach|update|suspend|resume|nomorework|allowmorework|detach_when_done|"
        "dont_detach_when_done";
    if (!session.is_one_of(1, operations)) return;
    session.order(request_for("project_" + session.operand(1),
                              {{"project_url", completed_url(session.project_url())}}));
}

void attach_project(Session& session) {
    session.order(request_for("project_attach", {{"project_url", completed_url(session.operand(0))},
                                                 {"authenticator", session.operand(1)},
                                                 {"project_name", ""}}));
    show_alerts(session);
}

void set_mode(Session& session, std::string_view call) {
    if (!session.is_one_of(0, "always|auto|never")) return;
    const std::string seconds = session.operand(1);
    XmlWriter request = request_for(call);
    request.flag(session.operand(0), true);
    request.field("duration", seconds.starts_with('-') ? 0 : std::atof(seconds.c_str()));
    session.order(std::move(request));
}

void set_proxy(Session& session) {
    const auto port = [&](std::size_t index) {
        return std::to_string(std::atoi(session.operand(index).c_str()));
    };
    XmlWriter request = request_for("set_proxy_settings");
    request.open("proxy_info");
    request.flag("use_http_proxy", !session.operand(0).empty());
    request.flag("use_socks_proxy", !session.operand(4).empty());
    request.flag("use_http_auth", !session.operand(2).empty());
    add_arguments(request, {{"http_server_name", session.operand(0)},
                            {"http_server_port", port(1)},
                            {"http_user_name", session.operand(2)},
                            {"http_user_passwd", session.operand(3)},
                            {"socks_server_name", session.operand(4)},
                            {"socks_server_port", port(5)},
                            {"socks5_user_name", session.operand(6)},
                            {"socks5_user_passwd", session.operand(7)},
                            {"socks5_remote_dns", "0"},
                            {"no_proxy", session.operand(8)}});
    session.order(std::move(request));
}

void set_product_name(Session& session) {
    XmlWriter request = request_for("set_host_info");
    request.open("host_info");
    add_arguments(request, {{"product_name", session.operand(0)}});
    session.order(std::move(request));
}

void reread_config(Session& session) {
    session.order("read_cc_config");
    fmt::print("retval {}\n", session.status());
}

}  // namespace divvy::boinccmd
