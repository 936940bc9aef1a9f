#include "wire/account_file.h"

#include "model/gpu.h"
#include "model/names.h"
#include "model/text.h"
#include "wire/record_reader.h"
#include "wire/xml_writer.h"

namespace divvy {
namespace {

constexpr auto account_fields = [](auto& io, auto& account) {
    io.field("master_url", account.url);
    io.field("authenticator", account.authenticator);
    io.field("project_name", account.project_name);
    io.verbatim("project_preferences", account.preferences);
    io.rest(account.unknown);
};

}  // namespace

Result<Account> read_account(std::string text, const std::string& file) {
    const auto document = XmlDocument::from_boinc(std::move(text), "account", file);
    if (!document) return failure("{}", document.error().text());
    Problems problems;
    auto account = read_record<Account>(document->root(), problems, account_fields);
    if (account.url.empty()) {
        return failure("{}:{}: <account> lacks <master_url>", file, document->root().line());
    }
    account.url = canonical_url(account.url);
    return account;
}

std::string write_account(const Account& account) {
    XmlWriter out{"account"};
    account_fields(out, account);
    return out.finish();
}

ProjectPreferences read_project_preferences(std::string_view xml) {
    const auto document =
        XmlDocument::from_boinc(fmt::format("<p>{}</p>", xml), "p", "project preferences");
    if (!document) return {};
    const XmlElement root = document->root();
    ProjectPreferences preferences{parse_number(root.child("resource_share").text())};
    for (const auto& [name, resource] :
         {std::pair<const char*, std::string_view>{"no_cpu", cpu_resource},
          {"no_cuda", nvidia_type},
          {"no_ati", amd_type},
          {"no_intel_gpu", intel_type},
          {"no_apple_gpu", apple_type}}) {
        const XmlElement flag = root.child(name);
        if (flag && parse_flag(flag).value_or(false))
            preferences.resources_refused.emplace_back(resource);
    }
    for (const XmlElement& element : root.children("no_rsc")) {
        preferences.resources_refused.push_back(
            known_gpu_type(element.text()).value_or(element.text()));
    }
    return preferences;
}

}  // namespace divvy
