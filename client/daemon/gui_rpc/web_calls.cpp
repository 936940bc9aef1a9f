#include "daemon/gui_rpc/web_calls.h"

#include <algorithm>
#include <array>

#include "model/base/boinc_codes.h"
#include "model/base/names.h"
#include "model/base/text.h"
#include "wire/server/reply_limits.h"
#include "wire/xml/record_reader.h"

namespace divvy {
namespace {

struct WebCall {
    std::string_view name;  // also of the page
    std::string_view answer_root;
};

constexpr auto web_calls = std::to_array<WebCall>({
    {"get_project_config", "project_config"},
    {"lookup_account", "account_out"},
    {"create_account", "account_out"},
});

const WebCall* find_web_call(std::string_view name) {
    if (name.ends_with("_poll")) name.remove_suffix(5);
    const auto* const found = std::ranges::find(web_calls, name, &WebCall::name);
    return found == web_calls.end() ? nullptr : found;
}

Result<HttpRequest> request_for(const XmlElement& call) {
    const auto text = [&](const char* name) { return call.child(name).text(); };
    const auto is_set = [&](const char* name) {
        return call.child(name) && parse_flag(call.child(name)).value_or(false);
    };
    if (text("url").empty()) return failure("Missing URL");
    HttpRequest request{.url = fmt::format("{}{}.php", canonical_url(text("url")), call.name()),
                        .most_bytes = {4 << 20}};
    if (call.is("get_project_config")) return request;
    if (is_set("ldap_auth") && !contains(text("email_addr"), "@")) {
        if (!request.url.starts_with("https:"))
            return failure("An LDAP password is sent only over HTTPS");
        request.query = {
            {"ldap_auth", "1"}, {"ldap_uid", text("email_addr")}, {"passwd", text("passwd_hash")}};
        return request;
    }
    for (const char* name : {"email_addr", "passwd_hash", "user_name", "team_name"}) {
        if (!text(name).empty()) request.query.emplace_back(name, text(name));
    }
    if (is_set("consented_to_terms")) {
        request.query.insert(request.query.end(), {{"consent_flag", "1"}, {"source", "Divvy"}});
    }
    return request;
}

std::string error_answer(int code, std::string_view cause) {
    return fmt::format("<error_num>{}</error_num>\n<error_msg>{}</error_msg>", code,
                       xml_escape(cause));
}

// PHP may put warnings before the document.
std::string answer_in(const HttpResponse& response, std::string_view root) {
    if (!response.error.empty()) return error_answer(code_of(response), response.error);
    for (const std::string_view name : {root, std::string_view{"error"}}) {
        const auto content =
            between(response.body, fmt::format("<{}>", name), fmt::format("</{}>", name));
        if (!content) continue;
        if (content->size() > longest_block) break;
        return foreign_xml(*content);
    }
    return error_answer(code::bad_xml, "that is not a BOINC project's answer");
}

}  // namespace

bool WebCalls::knows(std::string_view name) {
    return find_web_call(name) != nullptr;
}

Result<> WebCalls::answer(const XmlElement& call, XmlWriter& reply) {
    const WebCall& known = *find_web_call(call.name());
    std::shared_ptr<std::string>& answer = answers_[known.name];
    if (call.name() != known.name) {
        if (!answer) return failure("there was no {} on this connection", known.name);
        reply.verbatim(known.answer_root, *answer);
        return {};
    }
    const Result<HttpRequest> request = request_for(call);
    if (!request) return error_of(request);
    log_.info("Fetching " + request->url);
    answer =
        std::make_shared<std::string>(fmt::format("<error_num>{}</error_num>", code::in_progress));
    http_.start(*request, [answer, root = known.answer_root](const HttpResponse& response) {
        *answer = answer_in(response, root);
    });
    reply.flag("success", true);
    return {};
}

}  // namespace divvy
