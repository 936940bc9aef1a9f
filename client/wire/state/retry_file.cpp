#include "wire/state/retry_file.h"

#include <algorithm>

#include "wire/state/stored_records.h"
#include "wire/xml/xml_writer.h"

namespace divvy {
namespace {

constexpr StoredLayout retries_layout{.file = retry_file, .root = "retries", .format = 1};

constexpr auto task_retry_fields = [](auto& io, auto& retry) {
    io.field("project_url", retry.task.project_url);
    io.field("name", retry.task.name);
    io.field("fallback", retry.fallback);
    io.field("driver", retry.driver);
    io.field("strikes", retry.strikes);
    io.field("shared_losses", retry.shared_losses);
    io.field("runs_alone", retry.runs_alone);
    io.field("alone_until", retry.alone_until);
};

constexpr auto cure_fields = [](auto& io, auto& cure) {
    io.field("task", cure.task);
    io.field("fallback", cure.fallback);
    io.field("time", cure.time);
};

constexpr auto app_retries_fields = [](auto& io, auto& app) {
    io.field("project_url", app.project_url);
    io.field("name", app.build.app_name);
    io.field("version_num", app.build.version_num);
    io.field("plan_class", app.build.plan_class);
    io.field("platform", app.build.platform);
    io.field("driver", app.driver);
    io.field("fallback", app.fallback);
    io.field("confirmed", app.confirmed);
    io.record("cure", app.cures, cure_fields);
    io.field("futile", app.futile);
    io.field("unretried", app.unretried);
    io.field("last_futile", app.last_futile);
};

constexpr auto retries_fields = [](auto& io, auto& retries) {
    io.record("task", retries.tasks, task_retry_fields);
    io.record("app", retries.apps, app_retries_fields);
};

bool has_unknown_fallback(const Retries& retries) {
    const auto is_unknown = [](const auto& record) {
        return record.fallback < Fallback::none || record.fallback > Fallback::no_gate;
    };
    return std::ranges::any_of(retries.tasks, is_unknown) ||
           std::ranges::any_of(retries.apps, [&](const AppRetries& app) {
               return is_unknown(app) || std::ranges::any_of(app.cures, is_unknown);
           });
}

}  // namespace

tl::expected<Retries, StoredError> read_retries(std::string text) {
    auto retries = read_stored<Retries>(std::move(text), retries_layout, retries_fields);
    if (!retries || !has_unknown_fallback(*retries)) return retries;
    return tl::unexpected<StoredError>{StoredError{
        StoredFault::damage, fmt::format("{}: a <fallback> is not 0, 1 or 2", retry_file)}};
}

std::string write_retries(const Retries& retries) {
    XmlWriter out{retries_layout.root};
    out.field("format", retries_layout.format);
    retries_fields(out, retries);
    return out.finish();
}

}  // namespace divvy
