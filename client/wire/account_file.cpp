#include "wire/account_file.h"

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

std::optional<double> resource_share_in(std::string_view project_preferences) {
    const auto document = XmlDocument::from_boinc(fmt::format("<p>{}</p>", project_preferences),
                                                  "p", "project preferences");
    return document ? parse_number(document->root().child("resource_share").text()) : std::nullopt;
}

}  // namespace divvy
