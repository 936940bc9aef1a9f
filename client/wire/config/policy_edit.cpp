#include "wire/config/policy_edit.h"

#include "model/base/names.h"
#include "model/base/text.h"
#include "wire/config/cc_config.h"
#include "wire/xml/xml_edit.h"
#include "wire/xml/xml_writer.h"

namespace divvy {
namespace {

// One value to write: a setting of a GPU, or of a project on it.
struct Setting {
    std::string project_url;
    std::string name;
    std::optional<std::string> value;  // absent: remove it
};

std::string percent_text(Share share) {
    return fmt::format("{:g}", share.percent());
}

std::vector<Setting> settings_in(const PolicyChange& change) {
    std::vector<Setting> settings;
    if (change.max_percent)
        settings.push_back({"", "max_percent", percent_text(*change.max_percent)});
    if (change.reserve_units) {
        settings.push_back({"", "reserve_compute_units", reserve_text(*change.reserve_units)});
    }
    if (change.sharing) settings.push_back({"", "sharing", std::string{name_of(*change.sharing)}});
    for (const auto& [url, percent] : change.projects) {
        settings.push_back(
            {url, "percent", percent ? std::optional{percent_text(*percent)} : std::nullopt});
    }
    return settings;
}

std::string element_text(std::string_view name, std::string_view value) {
    return fmt::format("<{0}>{1}</{0}>", name, xml_escape(value));
}

std::vector<std::string> block_text(std::string_view name, const std::string& first_child) {
    return {fmt::format("<{}>", name), '\t' + first_child, fmt::format("</{}>", name)};
}

// The elements in `scope` that may hold the setting. The last one has the last word.
std::vector<XmlElement> holders_in(const XmlElement& scope, const Setting& setting) {
    if (setting.project_url.empty()) return {scope};
    std::vector<XmlElement> projects = scope.children("project");
    std::erase_if(projects, [&](const XmlElement& project) {
        return !same_project(project.child("url").text(), setting.project_url);
    });
    return projects;
}

std::optional<std::string> correct(const std::string& source, const XmlElement& scope,
                                   const Setting& setting) {
    for (const XmlElement& holder : holders_in(scope, setting)) {
        for (const XmlElement& element : holder.children(setting.name)) {
            if (!setting.value) return without(source, element);
            if (element.text() != *setting.value) return with_text(source, element, *setting.value);
        }
    }
    return std::nullopt;
}

// The text after one more edit toward `setting`, or nothing if it holds already.
std::optional<std::string> next_edit(const XmlDocument& document, const Setting& setting,
                                     const Gpu* gpu) {
    const std::string& source = document.text();
    const XmlElement partition = document.root().child("gpu_partition");
    const XmlElement scope = gpu == nullptr ? partition : own_block(partition, *gpu);
    if (auto edited = correct(source, scope, setting)) return edited;
    if (gpu == nullptr) {
        for (const XmlElement& device : partition.children("device")) {
            if (auto edited = correct(source, device, setting)) return edited;
        }
    }
    if (!setting.value) return std::nullopt;

    if (!partition) return with_child(source, document.root(), {"<gpu_partition/>"});
    if (!scope && gpu != nullptr) {
        return with_child(source, partition, block_text("device", element_text("id", gpu->id)));
    }
    const std::vector<XmlElement> holders = holders_in(scope, setting);
    if (holders.empty()) {
        return with_child(source, scope,
                          block_text("project", element_text("url", setting.project_url)));
    }
    if (holders.back().child(setting.name)) return std::nullopt;
    return with_child(source, holders.back(), {element_text(setting.name, *setting.value)});
}

Result<std::string> with_setting(std::string text, const Setting& setting, const Gpu* gpu) {
    for (;;) {
        const auto document = XmlDocument::from_user(text, "cc_config", cc_config_file);
        if (!document) return error_of(document);
        std::optional<std::string> edited = next_edit(*document, setting, gpu);
        if (!edited) return text;
        if (*edited == text) return failure("cannot write <{}> in this file", setting.name);
        text = std::move(*edited);
    }
}

// No element says "no percentage", so one that `gpu` inherits is moved to each GPU that keeps it.
Result<std::string> without_inherited(const std::string& text, const Setting& removal,
                                      const Gpu& gpu, std::span<const Gpu> all_gpus) {
    const Policy policy = read_cc_config(text).value.policy;
    const auto percent_on = [&](const Gpu& each) {
        return policy.settings_for(each).rule_for(removal.project_url).percent;
    };
    if (!percent_on(gpu)) return text;
    Result<std::string> edited = with_setting(text, removal, nullptr);
    for (const Gpu& other : all_gpus) {
        const std::optional<Share> kept = percent_on(other);
        // Naming an unused card would put it to use.
        if (!edited || !kept || other.id == gpu.id || !other.is_used()) continue;
        edited =
            with_setting(*edited, {removal.project_url, removal.name, percent_text(*kept)}, &other);
    }
    return edited;
}

}  // namespace

XmlElement own_block(const XmlElement& partition, const Gpu& gpu) {
    XmlElement own;
    for (const XmlElement& block : partition.children("device")) {
        const DeviceMatch match{block.child("id").text(),
                                known_gpu_type(block.child("type").text()).value_or(""),
                                parse_integer(block.child("device_num").text())};
        if (!match.matches(gpu)) continue;
        own = !match.id.empty() || (!match.type.empty() && match.number) ? block : XmlElement{};
    }
    return own;
}

Result<std::string> edit_policy(std::string_view cc_config, const PolicyChange& change,
                                const Gpu* gpu, std::span<const Gpu> all_gpus) {
    Result<std::string> text{trim(cc_config).empty() ? "<cc_config>\n</cc_config>\n" : cc_config};
    for (const Setting& setting : settings_in(change)) {
        if (text) text = with_setting(*text, setting, gpu);
        if (text && gpu != nullptr && !setting.value)
            text = without_inherited(*text, setting, *gpu, all_gpus);
    }
    return text;
}

Result<std::string> with_policy_of(std::string_view old_file, std::string_view wanted) {
    const auto document = XmlDocument::from_user(wanted, "cc_config", cc_config_file);
    if (!document) return error_of(document);
    if (document->root().child("gpu_partition")) return document->text();
    std::vector<std::string> kept;
    if (const auto old = XmlDocument::from_user(old_file, "cc_config", cc_config_file)) {
        for (const XmlElement& block : old->root().children("gpu_partition"))
            kept.emplace_back(block.outer());
    } else if (contains(old_file, "<gpu_partition")) {
        return failure("nothing was changed, as <gpu_partition> would be lost: {}",
                       old.error().text());
    }
    return kept.empty() ? document->text() : with_child(document->text(), document->root(), kept);
}

}  // namespace divvy
