#include "wire/state/account_file.h"

#include <algorithm>
#include <cmath>
#include "model/base/names.h"
#include "model/base/text.h"
#include "model/config/gpu.h"
#include "wire/config/preferences.h"
#include "wire/xml/record_reader.h"
#include "wire/xml/xml_writer.h"

namespace divvy {
namespace {

constexpr auto account_fields = [](auto& io, auto& account) {
    io.field("master_url", account.url);
    io.field("authenticator", account.authenticator);
    io.label("project_name", account.project_name);
    io.verbatim("project_preferences", account.preferences);
    io.verbatim("gui_urls", account.links);
    io.rest(account.unknown);
};

}  // namespace

Result<Account> read_account(std::string text, const std::string& file) {
    const auto document = XmlDocument::from_disk(std::move(text), "account", file);
    if (!document) return error_of(document);
    Problems problems;
    auto account = read_record<Account>(document->root(), problems, account_fields);
    if (account.url.empty()) {
        return failure("{}:{}: <account> lacks <master_url>", file, document->root().line());
    }
    account.url = canonical_url(account.url);
    return account;
}

std::string write_account(const Account& account) {
    return record_text("account", account, account_fields);
}

ProjectPreferences read_project_preferences(std::string_view xml, std::string_view venue) {
    const auto document =
        XmlDocument::from_boinc(fmt::format("<p>{}</p>", xml), "p", "project preferences");
    if (!document) return {};
    const XmlElement block = block_for_venue(document->root(), venue);
    const XmlElement for_apps = block.child("project_specific");
    std::optional<double> share = parse_number(block.child("resource_share").text());
    if (share) share = usable_resource_share(*share);
    return {share, resources_refused_in(block),
            for_apps ? std::string{trim(for_apps.inner())} : ""};
}

std::optional<double> usable_resource_share(double share) {
    constexpr double largest_share = 1e7;
    if (share > largest_share) return std::nullopt;
    return std::round(std::max(share, 0.0) * 1e6) / 1e6;
}

std::vector<std::string> resources_refused_in(const XmlElement& block) {
    std::vector<std::string> resources;
    for (const auto& [name, resource] :
         {std::pair<const char*, std::string_view>{"no_cpu", cpu_resource},
          {"no_cuda", nvidia_type},
          {"no_ati", amd_type},
          {"no_intel_gpu", intel_type},
          {"no_apple_gpu", apple_type}}) {
        const XmlElement flag = block.child(name);
        if (flag && parse_flag(flag).value_or(false)) resources.emplace_back(resource);
    }
    for (const XmlElement& element : block.children("no_rsc")) {
        const std::string type = plain_name(element.text());
        if (!type.empty() && resources.size() < most_resources)
            resources.push_back(known_gpu_type(type).value_or(type));
    }
    return resources;
}

Result<Account> read_project_init(std::string_view bytes, const std::string& file) {
    const auto document = XmlDocument::from_user(bytes, "project_init", file);
    if (!document) return error_of(document);
    const XmlElement root = document->root();
    if (root.child("url").text().empty()) {
        return failure("{}:{}: <project_init> lacks <url>", file, root.line());
    }
    return Account{.url = canonical_url(root.child("url").text()),
                   .authenticator = root.child("account_key").text(),
                   .project_name = root.child("name").text()};
}

}  // namespace divvy
