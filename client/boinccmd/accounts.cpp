#include <chrono>
#include <cstdio>
#include <thread>

#include "boinccmd/error_text.h"
#include "boinccmd/form.h"
#include "boinccmd/handlers.h"
#include "model/base/boinc_codes.h"
#include "model/base/text.h"
#include "wire/records/crypto.h"

namespace divvy::boinccmd {
namespace {

// The server's answer, unless it is an error. boinccmd exits with 0 after a server's error.
XmlElement await_answer(Session& session, std::string_view call, std::string_view each_time = "") {
    for (;;) {
        fmt::print("{}", each_time);
        const std::vector<XmlElement> answers =
            session.ask(fmt::format("{}_poll", call)).children();
        if (answers.empty()) {
            if (session.status() == 0) session.set_status(code::bad_xml);
            return {};
        }
        const int error = Form{answers.front()}.integer("error_num");
        if (error == 0) return answers.front();
        fmt::print("poll status: {}\n", error_text(error));
        if (error != code::in_progress) return {};
        std::fflush(stdout);
        std::this_thread::sleep_for(std::chrono::seconds{1});
    }
}

void ask_for_key(Session& session, std::string_view call, std::initializer_list<Argument> more) {
    const std::string email = lower_case(session.operand(1));
    XmlWriter request = request_for(call, {{"url", session.project_url()},
                                           {"email_addr", email},
                                           {"passwd_hash", md5_hex(session.operand(2) + email)}});
    add_arguments(request, more);
    const bool has_asked = session.order(std::move(request));
    fmt::print("status: {}\n", error_text(session.status()));
    if (!has_asked) return;
    if (const XmlElement account = await_answer(session, call))
        Form{account}.print("account key: {authenticator}\n");
}

XmlWriter login_request(std::string url, std::string name, std::string password) {
    return request_for(
        "acct_mgr_rpc",
        {{"url", std::move(url)}, {"name", std::move(name)}, {"password", std::move(password)}});
}

// boinccmd exits with 0 even if the client refuses.
void contact_manager(Session& session, XmlWriter request) {
    if (!session.order(std::move(request))) return session.set_status(0);
    const XmlElement answer = await_answer(session, "acct_mgr_rpc", "polling for reply\n");
    const std::vector<XmlElement> messages = answer.children("message");
    if (!messages.empty()) fmt::print("Messages from account manager:\n");
    for (const XmlElement& each : messages) Form{each}.set("text", each.text()).print("{text}\n");
}

void show_manager(Session& session) {
    if (const XmlElement info = session.ask_for("acct_mgr_info", request_for("acct_mgr_info")))
        Form{info}.print(
            "Account manager info:\n   Name: {acct_mgr_name}\n   URL: {acct_mgr_url}\n");
}

}  // namespace

void show_project_config(Session& session) {
    if (!session.order(request_for("get_project_config", {{"url", session.project_url()}}))) return;
    const XmlElement config = await_answer(session, "get_project_config");
    if (!config) return;
    Form form{config};
    if (!form.has("min_passwd_length")) form.set("min_passwd_length", "6");
    form.print(
        "uses_username: {uses_username:bit}\nname: {name}\n"
        "min_passwd_length: {min_passwd_length:d}\n");
}

void look_up_account(Session& session) {
    ask_for_key(session, "lookup_account", {{"ldap_auth", "0"}});
}

void create_account(Session& session) {
    ask_for_key(session, "create_account", {{"user_name", session.operand(3)}, {"team_name", ""}});
}

void use_manager(Session& session) {
    const std::string operation = session.operand(0);
    if (!session.is_one_of(0, "attach|info|sync|detach")) {
        fmt::print("unknown operation {}\n", operation);
    } else if (operation == "info") {
        show_manager(session);
    } else if (operation == "detach") {
        leave_manager(session);
    } else if (operation == "sync") {
        XmlWriter request = request_for("acct_mgr_rpc");
        request.flag("use_config_file", true);
        contact_manager(session, std::move(request));
    } else if (session.operand_count() < 4) {
        fmt::print(stderr, "divvycmd: --acct_mgr attach takes URL NAME PASSWORD\n");
        session.set_status(status::misused);
    } else {
        contact_manager(session,
                        login_request(session.operand(1), session.operand(2), session.operand(3)));
        show_alerts(session);
    }
}

void join_manager(Session& session) {
    contact_manager(session,
                    login_request(session.operand(0), session.operand(1), session.operand(2)));
}

void leave_manager(Session& session) {
    session.order(login_request("", "", ""));
}

}  // namespace divvy::boinccmd
