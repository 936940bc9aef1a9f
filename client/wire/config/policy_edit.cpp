#include "wire/config/policy_edit.h"

#include "model/base/names.h"
#include "model/base/text.h"
#include "wire/config/cc_config.h"
#include "wire/xml/xml_edit.h"
#include "wire/xml/xml_writer.h"

namespace divvy {
namespace {

std::string element_text(std::string_view name, std::string_view value) {
    return fmt::format("<{0}>{1}</{0}>", name, xml_escape(value));
}

std::vector<std::string> block_text(std::string_view name, const std::string& first_child) {
    return {fmt::format("<{}>", name), '\t' + first_child, fmt::format("</{}>", name)};
}

DeviceMatch match_in(const XmlElement& device) {
    return {device.child("id").text(), known_gpu_type(device.child("type").text()).value_or(""),
            parse_integer(device.child("device_num").text())};
}

bool names_one_gpu(const DeviceMatch& match) {
    return !match.id.empty() || (!match.type.empty() && match.number);
}

// The elements in `scope` that may hold the option. The last one counts.
std::vector<XmlElement> holders_in(const XmlElement& scope, const OptionEdit& edit) {
    const BlockKind* const kind = block_of(*edit.option);
    if (kind == nullptr) return {scope};
    const auto is_same = kind->scope == OptionScope::project ? same_project : equal_ignoring_case;
    std::vector<XmlElement> blocks = scope.children(kind->name);
    std::erase_if(blocks, [&](const XmlElement& block) {
        return !is_same(block.child(kind->key).text(), edit.subject);
    });
    return blocks;
}

// The text after changing one element in `scope` that disagrees with the edit, if there is one.
std::optional<std::string> correct(const std::string& source, const XmlElement& scope,
                                   const OptionEdit& edit) {
    for (const XmlElement& holder : holders_in(scope, edit)) {
        // A <shrink_for> without its <percent> would be an error.
        if (!edit.value && holder.is("shrink_for")) return without(source, holder);
        for (const XmlElement& element : holder.children(edit.option->name)) {
            if (!edit.value) return without(source, element);
            const std::string wanted = value_text(*edit.value);
            if (element.text() != wanted) return with_text(source, element, wanted);
        }
    }
    return std::nullopt;
}

// The text after one more step toward `edit`, or nothing if it holds already.
std::optional<std::string> next_step(const XmlDocument& document, const OptionEdit& edit,
                                     const Gpu* gpu) {
    const std::string& source = document.text();
    const XmlElement partition = document.root().child("gpu_partition");
    const XmlElement scope = gpu == nullptr ? partition : own_block(partition, *gpu);
    if (auto edited = correct(source, scope, edit)) return edited;
    for (const XmlElement& device : partition.children("device")) {
        const DeviceMatch match = match_in(device);
        const bool is_meant =
            gpu == nullptr || (!edit.value && names_one_gpu(match) && match.matches(*gpu));
        if (auto edited = is_meant ? correct(source, device, edit) : std::nullopt) return edited;
    }
    if (!edit.value) return std::nullopt;

    if (!partition) return with_child(source, document.root(), {"<gpu_partition/>"});
    if (!scope && gpu != nullptr) {
        return with_child(source, partition, block_text("device", element_text("id", gpu->id)));
    }
    const std::vector<XmlElement> holders = holders_in(scope, edit);
    if (const BlockKind* const kind = block_of(*edit.option); kind != nullptr && holders.empty())
        return with_child(source, scope,
                          block_text(kind->name, element_text(kind->key, edit.subject)));
    const std::string_view name = edit.option->name;
    if (holders.back().child(name)) return std::nullopt;
    return with_child(source, holders.back(), {element_text(name, value_text(*edit.value))});
}

Result<std::string> with_edit(std::string text, const OptionEdit& edit, const Gpu* gpu) {
    for (;;) {
        const auto document = XmlDocument::from_user(text, "cc_config", cc_config_file);
        if (!document) return error_of(document);
        std::optional<std::string> edited = next_step(*document, edit, gpu);
        if (!edited) return text;
        if (*edited == text) return failure("cannot write <{}> in this file", edit.option->name);
        text = std::move(*edited);
    }
}

// No element says "no percentage", so one that `gpu` inherits is moved to each GPU that keeps it.
Result<std::string> without_inherited(const std::string& text, const OptionEdit& removal,
                                      const Gpu& gpu, std::span<const Gpu> all_gpus) {
    const Policy policy = read_cc_config(text).value.policy;
    const auto values_on = [&](const Gpu& each) {
        return removal.option->values_in(policy.settings_for(each).rule_for(removal.subject));
    };
    if (values_on(gpu).empty()) return text;
    Result<std::string> edited = with_edit(text, removal, nullptr);
    for (const Gpu& other : all_gpus) {
        const std::vector<OptionValue> kept = values_on(other);
        // A <device> for an unused GPU would put that GPU to use.
        if (!edited || kept.empty() || other.id == gpu.id || !other.is_used()) continue;
        edited = with_edit(*edited, {removal.option, kept.front(), removal.subject}, &other);
    }
    return edited;
}

}  // namespace

XmlElement own_block(const XmlElement& partition, const Gpu& gpu) {
    XmlElement own;
    for (const XmlElement& block : partition.children("device")) {
        const DeviceMatch match = match_in(block);
        if (match.matches(gpu)) own = names_one_gpu(match) ? block : XmlElement{};
    }
    return own;
}

Result<std::string> edit_policy(std::string_view cc_config, const PolicyChange& change,
                                const Gpu* gpu, std::span<const Gpu> all_gpus) {
    Result<std::string> text{trim(cc_config).empty() ? "<cc_config>\n</cc_config>\n" : cc_config};
    for (const OptionEdit& edit : change.edits) {
        if (text) text = with_edit(*text, edit, gpu);
        if (text && gpu != nullptr && edit.removes_inherited)
            text = without_inherited(*text, edit, *gpu, all_gpus);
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
