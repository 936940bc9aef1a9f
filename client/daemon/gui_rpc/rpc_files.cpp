// The GUI RPCs that read and write the user's settings files. As in stock BOINC, what is written
// takes effect when the caller has it read.
#include <array>

#include "daemon/gui_rpc/rpc_calls.h"
#include "model/base/text.h"
#include "wire/config/app_config_file.h"
#include "wire/config/cc_config.h"
#include "wire/config/policy_edit.h"
#include "wire/config/preferences.h"
#include "wire/xml/record_reader.h"

namespace divvy {
namespace {

// In UTF-8, and without the declaration or a byte that would end the reply.
Result<> add_file(XmlWriter& reply, const Path& path, std::string_view root) {
    const Result<std::string> bytes = read_file(path);
    if (!bytes) return error_of(bytes);
    if (trim(*bytes).empty()) return {};
    const auto document = XmlDocument::from_user(*bytes, root, path.filename().string());
    if (!document) return failure("{}", document.error().text());
    reply.rest(replace_all(std::string{document->root().outer()}, "\x03", " "));
    return {};
}

// A caller is sent only the root element, so it cannot send back the comments around that.
std::string in_place_of_root(const Path& path, const std::string& text, std::string_view root) {
    const auto old = XmlDocument::from_user(text_of_file(path), root, "");
    if (!old || !text.starts_with(fmt::format("<{}", root))) return text + '\n';
    const TextSpan span = old->root().outer_span();
    return std::string{old->text()}.replace(span.begin, span.end - span.begin, text);
}

Result<> write_checked(const Path& path, const std::string& text, std::string_view root) {
    const auto document = XmlDocument::from_user(text, root, path.filename().string());
    if (!document) return failure("{}", document.error().text());
    return replace_file(path, in_place_of_root(path, text, root));
}

Result<> remove_for_good(const Path& path) {
    if (!remove_path(path)) return failure("cannot remove {}", path.filename().string());
    return flush_to_disk(path.parent_path());
}

Result<> get_cc_config(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    const Path path = daemon.dir() / cc_config_file;
    return path_exists(path) ? add_file(reply, path, "cc_config") : Result<>{};
}

Result<> set_cc_config(Daemon& daemon, const XmlElement& call) {
    const Path path = daemon.dir() / cc_config_file;
    const std::string_view wanted = trim(call.inner());
    const Result<std::string> text =
        read_file_if_present(path).and_then([&](const std::string& old) {
            return with_policy_of(old, wanted.empty() ? "<cc_config>\n</cc_config>" : wanted);
        });
    if (!text) return error_of(text);
    if (!wanted.empty() || contains(*text, "<gpu_partition"))
        return replace_file(path, in_place_of_root(path, *text, "cc_config"));
    return remove_for_good(path);
}

Result<> get_global_prefs_file(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    constexpr int cannot_open = -108;
    const Result<std::string> text = read_file(daemon.dir() / web_preferences_file);
    if (!text) return failure("{}", cannot_open);
    const Project* const source = daemon.state().project(daemon.inputs().preferences.source);
    reply.keep_empty_fields();
    write_preferences(reply,
                      read_web_preferences(
                          *text, source == nullptr ? daemon.state().venue : source->user_info.venue)
                          .value);
    return {};
}

Result<> get_global_prefs_working(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    reply.keep_empty_fields();
    write_preferences(reply, daemon.inputs().preferences);
    return {};
}

Result<> get_global_prefs_override(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    const Path path = daemon.dir() / own_preferences_file;
    if (!path_exists(path)) return failure("no prefs override file");
    return add_file(reply, path, "global_preferences");
}

Result<> set_global_prefs_override(Daemon& daemon, const XmlElement& call) {
    const Path path = daemon.dir() / own_preferences_file;
    const std::string text{trim(call.inner())};
    if (!text.empty()) return write_checked(path, text, "global_preferences");
    return remove_for_good(path);
}

Result<Path> app_config_for(Daemon& daemon, const XmlElement& call) {
    const Project* const project = daemon.state().project(call.child("url").text());
    if (project == nullptr) return failure("no such project");
    return daemon.dir().project(project->url) / app_config_file;
}

Result<> get_app_config(Daemon& daemon, const XmlElement& call, XmlWriter& reply) {
    return app_config_for(daemon, call).and_then([&](const Path& path) -> Result<> {
        if (!path_exists(path)) return failure("app_config.xml not found");
        return add_file(reply, path, "app_config");
    });
}

Result<> set_app_config(Daemon& daemon, const XmlElement& call) {
    if (!call.child("app_config")) return failure("XML parse failed");
    return app_config_for(daemon, call).and_then([&](const Path& path) {
        return write_checked(path, std::string{call.child("app_config").outer()}, "app_config");
    });
}

Result<> get_all_projects_list(Daemon& daemon, const XmlElement& /*call*/, XmlWriter& reply) {
    const std::string text = text_of_file(daemon.dir() / project_list_file);
    reply.open("projects");
    reply.rest(foreign_xml(between(text, "<projects>", "</projects>").value_or("")));
    return {};
}

}  // namespace

std::span<const RpcCall> file_calls() {
    constexpr auto password = RpcCall::Access::password;
    static constexpr auto calls = std::to_array<RpcCall>({
        {"get_cc_config", password, get_cc_config},
        {"set_cc_config", password, succeed<set_cc_config>},
        {"get_global_prefs_file", password, get_global_prefs_file},
        {"get_global_prefs_working", password, get_global_prefs_working},
        {"get_global_prefs_override", password, get_global_prefs_override},
        {"set_global_prefs_override", password, succeed<set_global_prefs_override>},
        {"get_app_config", password, get_app_config},
        {"set_app_config", password, succeed<set_app_config>},
        {"get_all_projects_list", RpcCall::Access::local, get_all_projects_list},
    });
    return calls;
}

}  // namespace divvy
